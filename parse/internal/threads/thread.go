package threads

import (
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/java"
)

// A thread is what a dump states about one thread. Whatever it does not state is zero.
type thread struct {
	graph.Task // but for Group and Awaits, which the dumpBuilder works out

	stack graph.StackID
	kind  graph.TaskKind
	state state
	flags graph.Flags

	carrier      graph.TaskID // the thread that it is mounted on
	namesCarrier bool         // the dump would name the carrier if there were one

	awaited  lock
	waitMode waitMode
	held     []heldLock
	socket   *graph.SocketWait
}

// reset empties t but keeps its memory.
func (t *thread) reset() { *t = thread{held: t.held[:0]} }

// runsNoJava reports whether t is one of the runtime's own threads. One that is known to wait on an
// object, or for how long, is an ordinary thread whose stack was left out.
func (t *thread) runsNoJava() bool {
	return t.kind == graph.PlatformThread && t.stack == 0 && t.Age == 0 && t.awaited == lock{} && t.state != blocked &&
		!t.flags.Has(graph.Truncated|graph.Carrier)
}

// A state is a java.lang.Thread.State, or a dialect's nearest word for one.
type state uint8

const (
	unstated state = iota
	runnable
	inNative // Android tells this from runnable
	blocked
	waiting
	timedWaiting
	unstarted
	terminated
)

var runtimeStates = [...]graph.RuntimeState{
	runnable: graph.RuntimeStateNamed("RUNNABLE"), inNative: graph.RuntimeStateNamed("RUNNABLE"), blocked: graph.RuntimeStateNamed("BLOCKED"),
	waiting: graph.RuntimeStateNamed("WAITING"), timedWaiting: graph.RuntimeStateNamed("TIMED_WAITING"), unstarted: graph.RuntimeStateNamed("NEW"),
	terminated: graph.RuntimeStateNamed("TERMINATED"),
}

func parseState(word []byte) state {
	switch string(word) {
	case "RUNNABLE", "Runnable":
		return runnable
	case "Native", "NATIVE":
		return inNative
	case "BLOCKED", "Blocked", "MONITOR":
		return blocked
	case "WAITING", "Waiting", "WAIT", "VMWAIT", "Suspended", "SUSPENDED":
		return waiting
	case "TIMED_WAITING", "TimedWaiting", "Timed", "TIMED_WAIT", "Sleeping":
		return timedWaiting
	case "NEW":
		return unstarted
	case "TERMINATED", "Terminated":
		return terminated
	}
	return unstated
}

// A waitMode is the way in which a thread waits on an object.
type waitMode uint8

const (
	unknownMode  waitMode = iota
	entering              // its monitor
	notified              // in Object.wait, having let go of the monitor
	parking               // with the object as the blocker
	initializing          // for the class's initializer
)

// stackFacts is what a stack says about any thread that has it.
type stackFacts struct {
	java.StackWait
	virtual       bool
	carrying      bool
	inObjectWait  bool
	inInitializer bool
	runsJava      bool // the top frame has a line, so the thread has not come to a native wait
	writesDump    bool // it is the Attach Listener, at work on this very dump
}

// A stackReader works out the facts of each stack once.
type stackReader struct {
	stacks       java.PerID[graph.StackID, stackFacts]
	initializers java.PerID[graph.FrameID, bool]
	waits        java.WaitReader
}

func (r *stackReader) of(symbols *graph.Symbols, id graph.StackID) stackFacts {
	return r.stacks.Get(symbols, id, r.read)
}

func (r *stackReader) read(symbols *graph.Symbols, id graph.StackID) stackFacts {
	stack := symbols.Stack(id)
	facts := stackFacts{StackWait: r.waits.Read(symbols, stack)}
	if len(stack) == 0 {
		return facts
	}
	top, bottom := symbols.Function(stack[0]), symbols.Function(stack[len(stack)-1])
	facts.virtual = facts.Unmounted || facts.Pinned || bottom == "java.lang.VirtualThread.run"
	facts.carrying = top == "jdk.internal.vm.Continuation.run"
	facts.writesDump = strings.HasPrefix(bottom, "jdk.internal.vm.ThreadDumper.")
	facts.runsJava = symbols.Frame(stack[0]).Line > 0 && !facts.Unmounted && !facts.Pinned
	facts.inObjectWait = strings.HasPrefix(top, "java.lang.Object.wait")
	for _, frame := range stack {
		facts.inInitializer = facts.inInitializer || r.initializers.Get(symbols, frame, isInitializer)
	}
	return facts
}

func isInitializer(symbols *graph.Symbols, frame graph.FrameID) bool {
	return strings.HasSuffix(symbols.Function(frame), ".<clinit>")
}

// firstUnpinnedJDK is the release from which a monitor no longer pins a virtual thread.
const firstUnpinnedJDK = 24

// shape puts the thread's stated facts and its frames together. Its kind must be known by now.
func (t *thread) shape(facts stackFacts, jdk int) graph.Shape {
	if t.kind == graph.VirtualThread && facts.runsJava && (t.state == runnable || t.state == unstated) {
		facts.Wait = graph.UnknownWait // It is only on its way into a wait, or out of one.
	}
	shape := graph.Shape{Stack: t.stack, Object: t.awaited.class, Flags: t.flags, Kind: t.kind, Wait: t.wait(facts)}
	switch {
	case t.state == terminated:
		shape.Wait, shape.Flags = graph.UnknownWait, shape.Flags|graph.Stale
	case t.kind == graph.VirtualThread:
		t.placeVirtual(&shape, facts, jdk)
	case facts.carrying || t.flags.Has(graph.Carrier):
		// A carrier's own state describes neither it nor the thread that it carries.
		shape.Wait, shape.Object, shape.Flags = graph.UnknownWait, 0, shape.Flags|graph.Carrier
	case shape.Flags.Has(graph.System):
		// The JVM calls every thread that is outside Java code RUNNABLE, though these nearly always sleep.
		shape.Wait = graph.WaitRuntime
	}
	if t.kind == graph.PlatformThread {
		shape.Hold = graph.HoldsThread
	}
	if shape.Parked() && !shape.Flags.Has(graph.System) && t.state != blocked && (t.state == timedWaiting || facts.Timed) {
		shape.Flags |= graph.Timed
	}
	return shape
}

func (t *thread) wait(facts stackFacts) graph.Wait {
	switch {
	case t.waitMode == initializing:
		return graph.WaitClassInit
	case t.state == blocked, t.state == unstated && t.waitMode == entering:
		return graph.WaitMonitor
	case facts.Wait != graph.UnknownWait:
		return facts.Wait
	case t.state == runnable:
		return graph.NoWait
	case t.state == inNative:
		return graph.WaitNative
	case t.state == waiting, t.state == timedWaiting:
		return graph.WaitParked
	}
	return graph.UnknownWait
}

// placeVirtual says whether a virtual thread is on a carrier, off one, or queued for one.
func (t *thread) placeVirtual(shape *graph.Shape, facts stackFacts, jdk int) {
	switch {
	case t.carrier != 0 || facts.Pinned:
		shape.Hold = graph.HoldsCarrier
		if facts.Unmounted || t.stack == 0 { // It was caught between two frames of its scheduler.
			shape.Wait = graph.NoWait
		}
	case t.stack == 0 && t.flags.Has(graph.Truncated):
	case t.stack == 0:
		shape.Hold, shape.Wait, shape.Flags = graph.HoldsNothing, graph.WaitScheduler, shape.Flags|graph.Unstarted
	case t.namesCarrier || facts.Unmounted:
		shape.Hold = graph.HoldsNothing
		if t.state == runnable {
			shape.Wait = graph.WaitScheduler
		}
	case t.state == runnable, facts.inInitializer, t.state == unstated && jdk < firstUnpinnedJDK, facts.Wait.IsIO():
		shape.Hold = graph.HoldsCarrier
	case t.state != unstated || facts.inObjectWait:
		shape.Hold = graph.HoldsNothing
	}
}

// isStacklessByNature reports whether name is that of a platform thread that runs no Java code.
// Before JDK 25 nothing else tells one from a virtual thread that has not started.
func isStacklessByNature(stem string) bool {
	switch stem {
	case "Signal Dispatcher", "Notification Thread", "Attach Listener", "DestroyJavaVM", "Service Thread",
		"Monitor Deflation Thread", "AppKit Thread", "Thread-":
		return true
	}
	return strings.HasPrefix(stem, "JFR ") || strings.HasPrefix(stem, "JDWP ") || strings.HasPrefix(stem, "JVMCI")
}

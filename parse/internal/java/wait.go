// Package java holds what the JVM's formats share: the syntax of a frame, and what a stack says
// that its thread waits on.
package java

import (
	"slices"
	"strings"

	"taskdump/graph"
)

// A StackWait is what the innermost frames of a stack say.
type StackWait struct {
	Wait      graph.Wait // UnknownWait if the frames show no wait: the thread blocks, or enters a monitor
	Timed     bool       // the wait has a time limit
	Unmounted bool       // a virtual thread that has left its carrier
	Pinned    bool       // a virtual thread that is parked on its carrier
}

// WaitReader reads what stacks wait on. It looks at the name of each function once. The zero value is ready for use.
type WaitReader struct {
	methods PerID[graph.StringID, method]
}

// A method is what a function's name has to do with waiting.
type method struct {
	call
	inRuntime, inWaitPlumbing       bool
	pins, unmounts, timed, acquires bool
}

func readMethod(symbols *graph.Symbols, function graph.StringID) method {
	class, name := SplitFunction(symbols.String(function))
	plumbing := inWaitPlumbing(class)
	return method{
		call:           waitOf(class, name),
		inRuntime:      inRuntime(symbols.String(function)),
		inWaitPlumbing: plumbing,
		pins:           plumbing && (name == "parkOnCarrierThread" || strings.HasPrefix(name, "onPinned")),
		unmounts:       plumbing && unmounts(name),
		timed:          name == "parkNanos" || name == "parkUntil" || name == "timedRead",
		acquires:       strings.HasPrefix(name, "acquire"),
	}
}

// Read says what a stack waits on. Its top frame shows that the thread waits, and the JDK
// frames below it say for what: the outermost one that is known wins, so that a queue's take is a
// receive rather than the condition that it is built on.
func (w *WaitReader) Read(symbols *graph.Symbols, stack []graph.FrameID) StackWait {
	var reading StackWait
	var above method
	var caller string // the first function outside the JDK
	for depth, frame := range stack {
		m := w.methods.Get(symbols, symbols.FunctionID(frame), readMethod)
		if depth > 0 && !m.inRuntime {
			caller = symbols.Function(frame)
			break
		}
		reading.Pinned, reading.Timed = reading.Pinned || m.pins, reading.Timed || m.timed
		reading.Unmounted = reading.Unmounted || depth == 0 && m.unmounts

		switch {
		case reading.Wait == graph.UnknownWait && m.blocks:
			reading.Wait = m.on
		case reading.Wait == graph.UnknownWait && !reading.Pinned && !m.inWaitPlumbing:
			return StackWait{}
		case m.on == graph.UnknownWait, reading.Wait == graph.UnknownWait:
		case reading.Wait == graph.WaitLock && !m.on.IsLock():
			// A queue's own lock is still a lock.
		case m.on == graph.WaitCondition && above.acquires:
			// The condition's wait is over, and the thread needs its lock back.
			reading.Wait = graph.WaitLock
		case m.on == graph.WaitParked, m.on == graph.WaitSyscall && reading.Wait != graph.WaitParked:
		default:
			reading.Wait = m.on
		}
		above = m
	}
	if reading.Wait == graph.WaitNetwork && cannotBlock(symbols, stack, caller) {
		return StackWait{}
	}
	if (reading.Wait == graph.WaitParked || reading.Wait == graph.WaitCondition) && isFutureWait(caller) {
		reading.Wait = graph.WaitFuture
	}
	reading.Timed = reading.Timed || reading.Wait == graph.WaitSleep
	return reading
}

// isFutureWait recognizes the futures that libraries build on park or Object.wait, which all follow
// the JDK's naming.
func isFutureWait(function string) bool {
	class, method := SplitFunction(function)
	return (strings.Contains(class, "Future") || strings.Contains(class, "Promise")) && hasAnyPrefix(method, "get", "blockingGet", "join", "await")
}

// cannotBlock reports whether the stack is caught in a system call on a non-blocking socket. The
// sockets of virtual threads are such, and so are those of servers that are built on selectors.
func cannotBlock(symbols *graph.Symbols, stack []graph.FrameID, caller string) bool {
	top, bottom := symbols.Function(stack[0]), symbols.Function(stack[len(stack)-1])
	if !strings.HasPrefix(top, "sun.nio.ch.") {
		return false
	}
	return bottom == "java.lang.VirtualThread.run" || strings.Contains(top, "Dispatcher.") &&
		hasAnyPrefix(caller, "io.netty.buffer.", "io.netty.channel.socket.nio.", "org.apache.tomcat.util.net.NioChannel.",
			"org.eclipse.jetty.io.", "org.xnio.nio.")
}

// SplitFunction splits "pkg.Class.method".
func SplitFunction(function string) (class, method string) {
	dot := strings.LastIndexByte(function, '.')
	return function[:max(dot, 0)], function[dot+1:]
}

func inRuntime(function string) bool {
	return hasAnyPrefix(function, "java.", "jdk.", "sun.", "com.sun.", "libcore.", "kotlinx.coroutines.")
}

func hasAnyPrefix(function string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}

// inWaitPlumbing reports whether frames of class can lie above the frame that parks.
func inWaitPlumbing(class string) bool {
	return class == "jdk.internal.vm.Continuation" || class == "java.lang.VirtualThread" ||
		class == "java.lang.VirtualThread$VThreadContinuation"
}

// unmounts reports whether a virtual thread with this method on top has left its carrier.
func unmounts(method string) bool {
	return method == "park" || method == "parkNanos" || method == "tryYield" || strings.HasPrefix(method, "yield")
}

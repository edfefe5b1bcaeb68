package golang

import (
	"strings"

	"taskdump/graph"
)

// ReadWait returns the wait that the innermost frames of a stack stand for, or UnknownWait. It
// names the blocking call; whether the goroutine is parked in it is for each format to say.
func ReadWait(symbols *graph.Symbols, stack graph.StackID) graph.Wait {
	wait := graph.UnknownWait
	for _, frame := range symbols.Stack(stack) {
		function := symbols.Function(frame)
		call := waitOfCall(function)
		if wait == graph.UnknownWait || refines(call, wait) {
			wait = call
		}
		if call == graph.UnknownWait && !leadsToWait(function) {
			break
		}
	}
	return wait
}

// refines reports whether an outer call tells more about a wait than the inner call that it made.
func refines(outer, inner graph.Wait) bool {
	switch inner {
	case graph.WaitLock: // A read-write lock is built from a mutex and its semaphore.
		return outer == graph.WaitReadLock || outer == graph.WaitWriteLock
	case graph.WaitNetwork, graph.WaitSyscall:
		return outer == graph.WaitPoll
	case graph.WaitNative: // Windows makes its system calls through cgocall.
		return outer == graph.WaitSyscall
	}
	return false
}

// leadsToWait reports whether a function can stand between a blocking call and the scheduler.
func leadsToWait(function string) bool {
	return IsPlumbing(function) || hasAnyPrefix(function, "net.(*pollDesc).", "non-Go function")
}

func waitOfCall(function string) graph.Wait {
	switch strings.TrimPrefix(function, "internal/") {
	case "runtime.chansend", "runtime.chansend1", "reflect.chansend", "reflect.chansend0":
		return graph.WaitSend
	case "runtime.chanrecv", "runtime.chanrecv1", "runtime.chanrecv2", "reflect.chanrecv":
		return graph.WaitReceive
	case "runtime.selectgo", "runtime.selectgoImpl", "reflect.rselect":
		return graph.WaitSelect
	case "runtime.block":
		return graph.WaitForever
	case "time.Sleep", "runtime.timeSleep":
		return graph.WaitSleep
	case "sync.runtime_SemacquireMutex", "sync.(*Mutex).lockSlow", "sync.(*Mutex).Lock",
		"poll.(*fdMutex).rwlock":
		return graph.WaitLock
	case "sync.runtime_SemacquireRWMutexR", "sync.(*RWMutex).RLock":
		return graph.WaitReadLock
	case "sync.runtime_SemacquireRWMutex", "sync.(*RWMutex).Lock":
		return graph.WaitWriteLock
	case "sync.runtime_SemacquireWaitGroup", "sync.(*WaitGroup).Wait":
		return graph.WaitJoin
	case "sync.runtime_notifyListWait", "sync.(*Cond).Wait":
		return graph.WaitCondition
	case "runtime.netpollblock", "poll.runtime_pollWait", "poll.(*pollDesc).wait", "net.runtime_pollWait":
		return graph.WaitNetwork
	case "poll.(*FD).Accept", "net.(*netFD).accept", "os/signal.signal_recv",
		"syscall.EpollWait", "syscall.Kevent", "golang.org/x/sys/unix.EpollWait", "golang.org/x/sys/unix.Kevent":
		return graph.WaitPoll
	case "runtime.cgocall":
		return graph.WaitNative
	case "runtime.gcParkAssist", "runtime.gcWaitOnMark", "runtime.gcStart", "runtime.gcMarkDone",
		"runtime.stopTheWorld", "runtime.ReadTrace", "runtime/trace.Start.func1",
		"runtime/trace.(*traceMultiplexer).startLocked.func1", "runtime/pprof.readProfile":
		return graph.WaitRuntime
	}
	switch {
	case strings.Contains(function, "._Cfunc_"), strings.Contains(function, "._C2func_"):
		return graph.WaitNative
	case hasAnyPrefix(function, "syscall.", "golang.org/x/sys/unix.", "golang.org/x/sys/windows."):
		return graph.WaitSyscall
	}
	return graph.UnknownWait
}

// ParkedWait returns the wait of a goroutine that is known to be parked.
func ParkedWait(fromFrames graph.Wait) graph.Wait {
	if fromFrames == graph.UnknownWait || fromFrames == graph.WaitSyscall || fromFrames == graph.WaitNative {
		return graph.WaitParked
	}
	return fromFrames
}

// SyscallWait returns the wait of a goroutine that is known to be in a system call.
func SyscallWait(fromFrames graph.Wait) graph.Wait {
	switch fromFrames {
	case graph.WaitNative, graph.WaitPoll, graph.WaitRuntime:
		return fromFrames
	}
	return graph.WaitSyscall
}

// NewShape returns the shape of a goroutine with this stack and wait. It knows from them what the
// goroutine holds, short of a locked thread, and whether it is one of the runtime's own.
func NewShape(symbols *graph.Symbols, stack graph.StackID, wait graph.Wait) graph.Shape {
	shape := graph.Shape{Kind: graph.Goroutine, Stack: stack, Wait: wait, Hold: graph.HoldsNothing}
	switch wait {
	case graph.UnknownWait:
		shape.Hold = graph.UnknownHold
	case graph.NoWait, graph.WaitSyscall, graph.WaitNative:
		shape.Hold = graph.HoldsThread
	case graph.WaitPoll:
		for _, frame := range symbols.Stack(stack) {
			if symbols.Function(frame) == "os/signal.signal_recv" {
				shape.Hold = graph.HoldsThread
			}
		}
	}
	if IsSystem(symbols, stack) {
		shape.Flags = graph.System
		if shape.Parked() {
			shape.Wait = graph.WaitRuntime
		}
	}
	return shape
}

// IsSystem reports whether a stack is all the runtime's and starts at one of its own loops. A
// finalizer goroutine that is inside a program's finalizer is the program's.
func IsSystem(symbols *graph.Symbols, stack graph.StackID) bool {
	system := false
	for _, frame := range symbols.Stack(stack) {
		function := symbols.Function(frame)
		if !hasAnyPrefix(function, "runtime.", "internal/runtime/", "unique.") {
			return false
		}
		system = system || hasAnyPrefix(function, "runtime.forcegchelper", "runtime.bgsweep",
			"runtime.bgscavenge", "runtime.gcBgMarkWorker", "runtime.gcenable", "runtime.runfinq",
			"runtime.runFinalizers", "runtime.runCleanups", "runtime.updateMaxProcsGoroutine",
			"runtime.ensureSigM", "runtime.timerproc", "runtime.MHeap_Scavenger", "runtime.traceStartReadCPU",
			"runtime.(*traceAdvancerState)", "runtime.unique_runtime_", "unique.runtime_")
	}
	return system
}

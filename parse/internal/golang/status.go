package golang

import (
	"bytes"

	"taskdump/graph"
)

// A Status is what the runtime says of a goroutine's wait.
type Status struct {
	Wait   graph.Wait
	Locked bool // to its thread
	Leaked bool

	// Semaphore is the state "semacquire". Before Go 1.20 it stood for every sync wait.
	Semaphore bool
}

// WaitOfState returns the wait that the runtime means by a state such as "chan receive".
func WaitOfState(state []byte) graph.Wait {
	switch string(state) {
	case "running":
		return graph.NoWait
	case "runnable", "preempted", "copystack":
		return graph.WaitScheduler
	case "syscall":
		return graph.WaitSyscall
	case "chan receive":
		return graph.WaitReceive
	case "chan send":
		return graph.WaitSend
	case "select":
		return graph.WaitSelect
	case "chan receive (nil chan)", "chan send (nil chan)":
		return graph.WaitNilChannel
	case "select (no cases)":
		return graph.WaitForever
	case "sync.Mutex.Lock":
		return graph.WaitLock
	case "sync.RWMutex.RLock":
		return graph.WaitReadLock
	case "sync.RWMutex.Lock":
		return graph.WaitWriteLock
	case "sync.WaitGroup.Wait", "synctest.Run", "synctest.Wait":
		return graph.WaitJoin
	case "sync.Cond.Wait":
		return graph.WaitCondition
	case "IO wait":
		return graph.WaitNetwork
	case "sleep":
		return graph.WaitSleep
	case "idle", "dead", "???":
		return graph.UnknownWait
	case "garbage collection", "garbage collection scan", "wait for GC cycle", "force gc (idle)",
		"finalizer wait", "cleanup wait", "GOMAXPROCS updater (idle)", "trace reader (blocked)",
		"trace goroutine status", "trace proc status", "page trace flush", "flushing proc caches",
		"stopping the world", "dumping heap", "panicwait", "debug call", "timer goroutine (idle)",
		"waiting for cgo callback", "mark worker (idle)":
		return graph.WaitRuntime
	}
	if bytes.HasPrefix(state, []byte("GC ")) {
		return graph.WaitRuntime
	}
	return graph.WaitParked
}

// Shape combines the status with what the frames say, where the state alone is ambiguous.
func (s Status) Shape(symbols *graph.Symbols, stack graph.StackID) graph.Shape {
	wait, called := s.Wait, ReadWait(symbols, stack)
	switch {
	case wait == graph.WaitSyscall:
		wait = SyscallWait(called)
	case wait == graph.WaitLock && called == graph.WaitWriteLock,
		wait == graph.WaitNetwork && called == graph.WaitPoll,
		wait == graph.WaitParked && called != graph.UnknownWait && !called.IsIO():
		wait = called
	case s.Semaphore && len(symbols.Stack(stack)) > 0 && !IsPlumbing(symbols.Function(symbols.Stack(stack)[0])):
		wait = graph.WaitRuntime // The hidden frames are an allocation's, which is starting or ending a collection.
	}
	shape := NewShape(symbols, stack, wait)
	if (s.Locked || s.Wait == graph.WaitSyscall) && wait != graph.UnknownWait {
		shape.Hold = graph.HoldsThread
	}
	if s.Leaked {
		shape.Flags |= graph.Leaked
	}
	return shape
}

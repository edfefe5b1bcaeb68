package graph

// A TaskKind says what a task is. Every kind but a platform thread borrows a thread to run.
type TaskKind uint8

// The kinds of task.
const (
	UnknownKind TaskKind = iota
	Goroutine
	Coroutine
	VirtualThread
	PlatformThread
)

func (k TaskKind) String() string {
	return [...]string{"task", "goroutine", "coroutine", "virtual thread", "platform thread"}[k]
}

// A State is what a task is doing. It follows from the task's [Wait] and [Hold]; see [Shape.State].
type State uint8

// The states of a task.
const (
	UnknownState State = iota
	Running            // on a CPU, as far as the dump can tell
	Runnable           // ready, but queued for a CPU, carrier or dispatcher thread
	Waiting            // parked until an event: a message, a timer, data on a socket
	Blocked            // kept out by another task, or keeping a shared thread while it waits
)

func (s State) String() string {
	return [...]string{"unknown", "running", "runnable", "waiting", "blocked"}[s]
}

// A Wait is what a task waits on.
type Wait uint8

// The things that a task can wait on.
const (
	UnknownWait    Wait = iota // the dump does not even say whether it waits
	NoWait                     // it is running
	WaitScheduler              // a CPU, a carrier or a dispatcher thread
	WaitLock                   // a mutex, a ReentrantLock, a sync.Once
	WaitReadLock               // the read side of a read-write lock
	WaitWriteLock              // the write side of a read-write lock
	WaitMonitor                // entry to a synchronized block
	WaitClassInit              // another thread's class initializer
	WaitPermit                 // a semaphore
	WaitSend                   // room in a channel or queue
	WaitReceive                // an item from a channel, queue or flow
	WaitSelect                 // any of several channels
	WaitChannel                // a send, receive or select; the format does not say which
	WaitNilChannel             // a nil channel, which never wakes
	WaitForever                // nothing, on purpose: select {}, awaitCancellation
	WaitCondition              // a condition variable or Object.wait
	WaitJoin                   // other tasks: a WaitGroup, latch, barrier, thread, scope or runBlocking
	WaitFuture                 // the result of a future
	WaitSleep                  // a timer
	WaitNetwork                // a socket read, write or connect, or a name look-up
	WaitPoll                   // new work from outside: accept, a selector, a signal
	WaitSyscall                // any other system call, such as file I/O
	WaitNative                 // a call into C
	WaitRuntime                // the runtime's own affairs, such as the collector
	WaitParked                 // it is parked or suspended, and the dump does not say on what
)

var waitNames = [...]string{
	"unknown", "nothing", "scheduler", "lock", "read lock", "write lock", "monitor", "class init", "permit",
	"send", "receive", "select", "channel", "nil channel", "forever", "condition", "join", "future", "timer",
	"socket", "poll", "syscall", "native call", "runtime", "parked",
}

func (w Wait) String() string { return waitNames[w] }

// IsLock reports whether w ends only when one other task lets go of something.
func (w Wait) IsLock() bool { return WaitLock <= w && w <= WaitClassInit }

// IsIO reports whether w ends by an act from outside the process's own tasks.
func (w Wait) IsIO() bool { return w == WaitNetwork || w == WaitSyscall || w == WaitNative }

// A Hold answers the question that all runtimes share: when this task waits, what stops with it?
// For a running task it says what the task runs on.
type Hold uint8

// What a task can hold.
const (
	UnknownHold  Hold = iota
	HoldsNothing      // only the task waits
	HoldsThread       // an OS thread: any platform thread, or a goroutine in a system call
	HoldsWorker       // a dispatcher's thread, under a coroutine
	HoldsCarrier      // a carrier, under a virtual thread; if the task waits, it is pinned
)

func (h Hold) String() string {
	return [...]string{"unknown", "nothing", "thread", "worker", "carrier"}[h]
}

// Flags are further facts about a task.
type Flags uint16

// The flags of a task.
const (
	Leaked     Flags = 1 << iota // the runtime has proved that it can never wake
	Cancelling                   // it was told to stop and has not
	Unstarted                    // it has never run
	Stale                        // it ended while the dump was written; its frames are no evidence
	Timed                        // its wait has a time limit, or is one slice of a loop
	Carrier                      // a platform thread that is carrying a virtual thread
	System                       // it belongs to the runtime itself, such as a compiler thread
	Guest                        // it is shown inside another task's entry, and is not counted
	Truncated                    // its outer frames are missing
	Faulting                     // it is the task that crashed
	Estimated                    // it was read while it ran, so its innermost frames may be calls that had just returned
	Sending                      // it is in a select, of which a case is known to be a send
)

// Has reports whether any of the flags in other is set.
func (f Flags) Has(other Flags) bool { return f&other != 0 }

// A Shape is all that the tasks of one group have in common.
type Shape struct {
	Stack   StackID
	Creator StackID  // where the task was started: a go statement, a coroutine's creation stack
	Origin  StackID  // Go's ancestors end to end, nearest first; or a coroutine's own stack, if Stack is its thread's
	Object  StringID // the class of what it waits on; for WaitClassInit, the class to be initialized
	Flags   Flags
	Kind    TaskKind
	Wait    Wait
	Hold    Hold
}

// State returns the normalized state.
func (s Shape) State() State {
	switch {
	case s.Wait == UnknownWait:
		return UnknownState
	case s.Wait == NoWait:
		return Running
	case s.Wait == WaitScheduler:
		return Runnable
	case s.Wait.IsLock(), s.Wait == WaitPermit, s.Wait == WaitSyscall, s.Wait == WaitNative,
		s.Hold == HoldsWorker, s.Hold == HoldsCarrier:
		return Blocked
	}
	return Waiting
}

// Parked reports whether the task is known to be waiting or blocked.
func (s Shape) Parked() bool { return s.Wait > WaitScheduler }

// Pinned reports whether the task keeps a carrier while it waits.
func (s Shape) Pinned() bool { return s.Hold == HoldsCarrier && s.Parked() }

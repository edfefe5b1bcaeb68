package graph

// A RuntimeState is a task's state in its runtime's own words, such as "chan send" or TIMED_WAITING. It is
// kept so that people find what they saw in the dump; verdicts rest on [Wait]. Zero is none.
type RuntimeState uint8

var runtimeStateNames = [...]string{
	"",
	"running", "runnable", "preempted", "copystack", "syscall", "sleep", "IO wait", "select", "select (no cases)",
	"chan receive", "chan send", "chan receive (nil chan)", "chan send (nil chan)", "semacquire", "sync.Mutex.Lock",
	"sync.RWMutex.RLock", "sync.RWMutex.Lock", "sync.WaitGroup.Wait", "sync.Cond.Wait", "synctest.Run", "synctest.Wait", "coroutine",
	"GC worker (idle)", "GC worker (active)", "GC sweep wait", "GC scavenge wait", "GC assist wait", "GC assist marking",
	"GC mark termination", "force gc (idle)", "garbage collection", "wait for GC cycle", "stopping the world", "finalizer wait",
	"cleanup wait", "GOMAXPROCS updater (idle)", "trace reader (blocked)", "timer goroutine (idle)", "panicwait",
	"NEW", "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING", "TERMINATED",
	"CREATED", "RUNNING", "SUSPENDED",
}

var runtimeStates = func() map[string]RuntimeState {
	byName := make(map[string]RuntimeState, len(runtimeStateNames))
	for state, name := range runtimeStateNames {
		byName[name] = RuntimeState(state)
	}
	return byName
}()

// RuntimeStateNamed returns the state that is spelled so, or zero.
func RuntimeStateNamed[Text string | []byte](name Text) RuntimeState {
	return runtimeStates[string(name)]
}

// RuntimeStateNames returns the spelling of every state.
func RuntimeStateNames() []string { return append([]string{}, runtimeStateNames[1:]...) }

func (s RuntimeState) String() string { return runtimeStateNames[s] }

// UsualRuntimeState returns what the runtime calls such a task, for the formats that do not say, as a profile
// does not. It is zero for a thread, whose state does not follow from its wait.
func (s Shape) UsualRuntimeState() RuntimeState {
	switch {
	case s.Kind == Goroutine && s.Wait == WaitPoll && s.Hold == HoldsThread:
		return RuntimeStateNamed("syscall") // It waits for a signal.
	case s.Kind == Goroutine && int(s.Wait) < len(goroutineStates):
		return RuntimeStateNamed(goroutineStates[s.Wait])
	case s.Kind != Coroutine || s.Hold == UnknownHold:
		return 0
	case s.Flags.Has(Unstarted):
		return RuntimeStateNamed("CREATED")
	case s.Hold == HoldsNothing:
		return RuntimeStateNamed("SUSPENDED")
	}
	return RuntimeStateNamed("RUNNING")
}

var goroutineStates = [...]string{
	NoWait: "running", WaitScheduler: "runnable", WaitLock: "sync.Mutex.Lock", WaitReadLock: "sync.RWMutex.RLock",
	WaitWriteLock: "sync.RWMutex.Lock", WaitSend: "chan send", WaitReceive: "chan receive", WaitSelect: "select",
	WaitForever: "select (no cases)", WaitCondition: "sync.Cond.Wait", WaitJoin: "sync.WaitGroup.Wait", WaitSleep: "sleep",
	WaitNetwork: "IO wait", WaitPoll: "IO wait", WaitSyscall: "syscall", WaitNative: "syscall",
}

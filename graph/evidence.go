package graph

// Evidence is a set of things that an input is able to show. Without the evidence, finding nothing
// proves nothing.
type Evidence uint32

// The kinds of evidence. The first four say that every live task of that kind is listed; an
// excerpt, such as a panic's one goroutine or a watchdog's one stack, has none of them.
const (
	AllGoroutines Evidence = 1 << iota
	AllPlatformThreads
	AllVirtualThreads
	AllCoroutines

	Identities    // single tasks, with ids that hold from one dump to the next
	WaitAges      // how long tasks have waited; without it, a task that has no age need not be young
	Creators      // which task started which
	CPUTimes      // the CPU time of each thread
	MonitorOwners // who holds each monitor
	LockOwners    // who holds each ReentrantLock
	LeakVerdicts  // the runtime's own proof of leaks

	PinEvents  // pins that ended
	LockDelays // time lost waiting for locks
	Lifetimes  // the start and end of each virtual thread
	Scheduling // time spent runnable and in system calls

	Series // several snapshots of one process

	WaitTargets // the channel, lock or socket of each goroutine's wait, and the claims on them
)

// AllTasks is the evidence that any full dump gives some of.
const AllTasks = AllGoroutines | AllPlatformThreads | AllVirtualThreads | AllCoroutines

// Has reports whether any of the evidence in other is in e.
func (e Evidence) Has(other Evidence) bool { return e&other != 0 }

// AllListed returns the evidence that says that all tasks of this kind are listed.
func (k TaskKind) AllListed() Evidence {
	return [...]Evidence{0, AllGoroutines, AllCoroutines, AllVirtualThreads, AllPlatformThreads}[k]
}

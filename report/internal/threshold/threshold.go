// Package threshold names every number on which a verdict depends.
package threshold

import "time"

// Numbers of tasks.
const (
	Few           = 3   // the fewest that stand still together by more than chance
	Several       = 6   // the smallest queue or rise that a series can show to be real
	LongQueue     = 12  // a queue that one dump shows to be real, if its holder is slow
	VeryLongQueue = 24  // the same with no slow holder in sight; a rise that counts alone show to be real
	Many          = 48  // many tasks even for a wait that healthy tasks share
	VeryMany      = 100 // more copies of one background task than a program starts on purpose
	Vast          = 1000
)

// Lengths of waits. Go's ages are only as exact as its collections are frequent, and in a text dump start at a minute.
const (
	Hung     = 10 * time.Second // a call that lasts across dumps for this long is not just slow
	Long     = time.Minute      // too long for a request, or for a few tasks at once
	VeryLong = 3 * time.Minute  // too long even for one task
)

// Shares of a count.
const (
	Negligible = 0.1
	Minor      = 0.25
	Half       = 0.5
	Most       = 0.7
	NearlyAll  = 0.9
)

// Series.
const (
	TrendPoints     = 3 // snapshots that tell growth from warm-up
	ParkedCPUMillis = 1 // what a parked thread can seem to use between two dumps
)

// Recordings. A load is the mean number of tasks in a wait.
const (
	HintLoad      = 0.5
	AlarmLoad     = 3
	LoopLoad      = 0.25 // of an event loop or a carrier, which other tasks need
	PinnedShare   = 0.05 // of all carriers' time
	RunQueueLoad  = 4    // for each CPU
	BriefTotal    = 250 * time.Millisecond
	NotableTotal  = time.Second
	SlowWait      = 2 * time.Second
	LifetimeTotal = 10 * time.Second // in a profile that counts from the start of the process
	SlowLock      = 5 * time.Millisecond
	BusyLock      = 500 * time.Microsecond
)

// Fleets.
const (
	Siblings      = 3  // the fewest instances that have a median worth the name
	OutlierFactor = 10 // times that median
)

// Limits of the runtimes.
const (
	GoThreads      = 10_000 // Go ends the process at this many OS threads
	DispatcherSize = 64     // the least number of threads that Dispatchers.IO allows
	SpareCarriers  = 256    // the most carriers that the scheduler adds for Object.wait

	FirstJDKWithVirtualThreads = 21
	FirstJDKWithoutMonitorPins = 24 // JEP 491
	AgentJDK                   = 25 // a capture lists its virtual threads only through an agent
)

// Bounds on the work for a dump with a vast number of distinct stacks. The largest queues come first.
const (
	MaxStacks      = 5_000   // of one process; beyond that, similar ones are judged as one
	MaxQueues      = 200     // that are followed to their holders
	MaxCandidates  = 400     // for a holder, in each function, type or package
	MaxWaiterPaths = 8       // of one queue, that are compared with the candidates
	MaxComparisons = 100_000 // frames of candidates; after so many, a queue gets one path and FewCandidates
	FewCandidates  = 16
	MaxStalls      = 4 // of one series that have ended, and are diagnosed as they were
	MaxFleetSites  = 8 // of one process, that are compared with its siblings
)

// How far from its wait a stack is read, in frames that are not plumbing.
const (
	CallDepth   = 3 // they name what the task waits for
	DeepStack   = 7 // so many show an operation under way
	CallerDepth = 6 // they may hold what it waits for; beyond lie routers and filters
)

// Package rules names what a diagnosis can find, and holds the manual's text on each. A finding
// carries the name of one rule, which says by what evidence the fault was told.
package rules

import "embed"

// A Rule is one way in which a fault shows.
type Rule struct {
	Name    string
	Kind    Kind   // the kind of fault that it mostly finds
	Summary string // what it finds, in a few words
}

// The rules that name an end of the walk along the wait graph.
var (
	LockCycle        = &Rule{"lock-cycle", Deadlock, "tasks that wait for each other's locks, or for their own"}
	PinnedCarriers   = &Rule{"pinned-carriers", Pinning, "virtual threads that a dump shows waiting on their carriers"}
	SelfWaitingPool  = &Rule{"self-waiting-pool", Deadlock, "a pool or queue whose holders all wait for that pool or queue"}
	BlockedEventLoop = &Rule{"blocked-event-loop", Blocking, "a blocking call on an event loop, a UI thread or Dispatchers.Default"}
	LockQueue        = &Rule{"lock-queue", Contention, "a queue behind a lock whose holder is slow or stuck"}
	ResourceQueue    = &Rule{"resource-queue", Saturation, "a queue for a connection pool, a semaphore or a full channel"}
	SharedCall       = &Rule{"shared-call", Contention, "many tasks that wait for one slow call made on behalf of all"}
	RunQueue         = &Rule{"run-queue", Saturation, "tasks that are ready to run and find no CPU, carrier or dispatcher thread"}
	HeldThreads      = &Rule{"held-threads", Saturation, "OS threads held by goroutines in system calls or cgo"}
	FullPool         = &Rule{"full-pool", Saturation, "a pool with every worker busy"}
	StuckCall        = &Rule{"stuck-call", Leak, "calls or waits that ought to end soon, and do not"}
	BusyLoop         = &Rule{"busy-loop", Spin, "a task that burns CPU in one place and gets nowhere"}
	UnsharedClient   = &Rule{"unshared-client", Leak, "a client or executor made for each request and never closed"}
	Abandoned        = &Rule{"abandoned", Leak, "shapes in one dump that a healthy process does not produce"}
	PileUp           = &Rule{"pile-up", Leak, "tasks that keep coming and never leave, over a series"}
)

// The rules that need no wait graph.
var (
	Crashed             = &Rule{"crash", Crash, "a panic, fatal error or test time-out"}
	NeverWakes          = &Rule{"never-wakes", Leak, "tasks that provably cannot wake, or that outlived their tests"}
	IgnoredCancellation = &Rule{"ignored-cancellation", Blocking, "coroutines that were cancelled and do not stop"}
	PinnedTime          = &Rule{"pinned-time", Pinning, "carrier time lost to pins, in recordings and pin traces"}
	LockDelay           = &Rule{"lock-delay", Contention, "time lost to locks and pools, in profiles, traces and recordings"}
	SchedulerDelay      = &Rule{"scheduler-delay", Saturation, "a queue for CPUs or carriers, by the scheduler's own account"}
	NeverEnds           = &Rule{"never-ends", Leak, "threads that a recording sees start steadily and never end"}
	BusiestCall         = &Rule{"busiest-call", Saturation, "where most of the work in flight is, when no fault is found"}
	FleetOutlier        = &Rule{"fleet-outlier", Leak, "one instance with far more tasks in one place than its siblings"}
)

// All returns every rule. When two blame the same tasks, the earlier one names the fault.
func All() []*Rule {
	return []*Rule{
		Crashed, LockCycle, PinnedCarriers, PinnedTime, SelfWaitingPool, BlockedEventLoop, IgnoredCancellation, NeverWakes, BusyLoop,
		LockQueue, ResourceQueue, SharedCall, RunQueue, HeldThreads, FullPool, LockDelay, SchedulerDelay, StuckCall,
		UnsharedClient, Abandoned, PileUp, NeverEnds, BusiestCall, FleetOutlier,
	}
}

//go:embed doc
var docs embed.FS

// Doc returns, in Markdown, what the rule looks for and the remedy.
func (r *Rule) Doc() string {
	doc, _ := docs.ReadFile("doc/" + r.Name + ".md") // A test shows that every rule has one.
	return string(doc)
}

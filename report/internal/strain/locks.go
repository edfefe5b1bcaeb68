package strain

import (
	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/threshold"
)

// lock judges the waiters of a lock: first by how long they wait, and then by how many they are.
func (q queue) lock() Strain {
	var holder *cohort.Cohort
	if holders := q.holders(); len(holders) > 0 {
		holder = holders[0]
	}
	// Many locks with a waiter or two each are no queue.
	length, longQueue := q.Now()/q.Objects(), threshold.LongQueue*q.Objects()
	long := length >= threshold.LongQueue
	switch {
	case holder != nil && takeTurns(q.lead, holder):
		return Strain{}
	case holder == nil && q.standsBy():
		return Strain{HintIf(long), Backlogged}
	case q.Oldest >= threshold.VeryLong, q.Oldest >= threshold.Long && (q.Now() >= threshold.Few || q.awaited()), q.nobodyGetsTheLock():
		return Strain{Alarm, Stuck}
	case q.Size == progress.Draining && 2*q.Now() <= q.Counts[0]:
		return Strain{HintIf(long), Backlogged}
	case holder != nil && holder.Parked() && (long || q.Now() >= threshold.Many && length >= threshold.Few || q.persists(longQueue/2)):
		return Strain{Alarm, Backlogged}
	}
	// A dump can catch a hot lock at a bad instant, so it takes a longer queue, or one that is there every time.
	always := q.Points() > 1 && q.Least() >= longQueue
	vast := length >= threshold.VeryLongQueue && (q.Points() == 1 || q.Size == progress.Growing)
	return Strain{AlarmIf(always || vast, HintIf(long)), Backlogged}
}

// nobodyGetsTheLock reports whether a series shows the same waiters, and the same holder, throughout.
func (q queue) nobodyGetsTheLock() bool {
	if q.Motion != progress.Stuck || !q.Tracked || q.Left > 0 || q.Now() == 1 && !q.Trended() {
		return false
	}
	// With no carrier free, virtual threads stand still whatever they wait for.
	if q.lead.Kind == graph.VirtualThread && q.g.Carriers.Exhausted() {
		return false
	}
	// A library's loop that meets another's long polls at a lock is found there every time.
	if q.Now() == 1 && !q.awaited() && q.lead.Kind == graph.Goroutine && !q.lead.InApp() {
		return false
	}
	return len(q.holders()) == 0 || q.g.Progress(q.holders()).Motion == progress.Stuck
}

// takeTurns reports whether the waiters are workers that queue to be the one that waits for work.
func takeTurns(waiter, holder *cohort.Cohort) bool {
	if !holder.Resting() || holder.Flags.Has(graph.Carrier) || waiter.Duty == cohort.Request {
		return false
	}
	return holder.Wait == graph.WaitPoll || !waiter.InApp() || holder.Site.Func == waiter.Site.Func && holder.Kind != graph.Goroutine
}

// standsBy reports whether a library's own tasks wait for a lock that another process may rightly keep for
// good, as the candidates for a leadership do.
func (q queue) standsBy() bool {
	return !q.lead.Wait.IsLock() && q.lead.Parked() && !q.lead.InApp() && !q.awaited() && q.Tracked && q.Arrived == 0
}

package strain

import (
	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
)

// ofWorkers judges a full pool. Its queue is in no dump, and a pool that grows on demand is full at
// every peak, so it takes a known limit, requests, or workers that do not come back.
func ofWorkers(g *waitgraph.Graph, r *waitgraph.Resource) Strain {
	pool := r.Pool
	busy, main := len(pool.Tasks), pool.Dominant()
	lead, p := main[0], g.Progress(main)
	oneCall := float64(pool.Count(main)) >= threshold.Half*float64(busy) && lead.Parked()
	stillFull, single := g.StillFull(pool), len(g.Earlier(pool)) == 0
	owed := pool.Busy.Most(func(c *cohort.Cohort) bool { return c.AtWork() && c.Parked() })
	var sure bool
	switch {
	case pool.AtLimit():
		sure = oneCall || stillFull
	case pool.Serving():
		blocked := (single || p.Motion == progress.Stuck) && busy >= threshold.LongQueue && owed
		sure = blocked || stillFull && busy > threshold.Few && !lead.Resting()
	case !owed, lead.Is(catalog.Stream):
		return Strain{}
	case lead.Purpose == callstack.ForResult:
		return Strain{AlarmIf(waitsForItself(g, pool, lead, p), None), Full}
	case lead.Purpose.Outside():
		allHung := stillFull && p.Hung() && !p.Reused && p.Stuck >= pool.Count(main)
		sure = allHung && (busy >= threshold.Few || pool.Entry != nil && lead.Is(catalog.BlockingCall))
	}
	canGrow := pool.Entry != nil && pool.Entry.Limit > 0
	notable := (single || pool.Serving()) && busy > threshold.Few || stillFull && pool.Entry != nil
	return Strain{AlarmIf(sure, HintIf(oneCall && lead.Purpose.Outside() && !canGrow && notable)), Full}
}

// waitsForItself reports whether the results that a pool's workers wait for can come from that pool alone.
func waitsForItself(g *waitgraph.Graph, pool *cohort.Workers, lead *cohort.Cohort, p progress.Progress) bool {
	if relation := g.Holding(g.Awaited(lead)).Relation; relation != waitgraph.OwnPool || p.Motion == progress.Moving {
		return relation == waitgraph.Reentered && p.Motion != progress.Moving
	}
	busy, stuck := len(pool.Tasks), p.Motion == progress.Stuck
	// Only an executor runs a subtask. Anyone may complete other futures, even from outside.
	if lead.Passes(catalog.SubtaskWait) && (busy > 1 || stuck) {
		return true
	}
	lasts := busy > 1 && stuck && g.StillFull(pool)
	if g.Cohorts.Any((*cohort.Cohort).CompletesFutures) && !lead.Passes(catalog.FutureCallback) {
		return lasts && p.Hung() && !p.Reused
	}
	return lasts || busy > threshold.Few && lead.Wait == graph.WaitFuture
}

// ofEventLoop judges the tasks that one function keeps on threads that must not block.
func ofEventLoop(g *waitgraph.Graph, r *waitgraph.Resource) Strain {
	blocked := g.Holding(r).Holders
	lead, p := blocked[0], g.Progress(blocked)
	lasts := p.Oldest > 0 || p.Trended() && p.Throughout > 0
	switch {
	case !lead.Parked():
		// Coroutines are meant to compute on their dispatcher, and a busy loop is caught computing in every dump.
		coroutine := lead.Kind == graph.Coroutine || lead.Passes(catalog.CoroutineThread)
		oneJob := p.Oldest > 0 || p.CPUShare >= threshold.Half || lead.Kind == graph.Goroutine && lead.InApp() && p.Left == 0
		return Strain{AlarmIf(lasts && !coroutine && oneJob, None), Stuck}
	case lasts:
		return Strain{Alarm, Stuck}
	case lead.Purpose == callstack.ForLock:
		return Strain{}
	case lead.Wait == graph.WaitSyscall, lead.Wait.IsIO() && !lead.Is(catalog.BlockingCall) && lead.Top.Module == lead.Entry.Module:
		// A dump often catches a log line, or a read that does not block.
		return Strain{AlarmIf(p.Points() > 1 && p.Least() > 0 || blocked.Count() >= threshold.Few, None), Full}
	}
	return Strain{Alarm, Full}
}

// ofPin judges the carriers that one site keeps.
func ofPin(g *waitgraph.Graph, r *waitgraph.Resource) Strain {
	pinned := g.Holding(r).Holders
	count, p := pinned.Count()+r.Count(), g.Counts(pinned)
	if pinned[0].Passes(catalog.CompensatedWait) && !g.Starves(r) {
		return Strain{AlarmIf(count >= threshold.VeryLongQueue, Hint), Backlogged}
	}
	all := g.Carriers.Exhausted() && count >= g.Carriers.Busy
	return Strain{AlarmIf(g.Starves(r) || all || count > 1 && r.Pin.Cause != graph.PinClassWaiter || p.Points() > 1 && p.Least() > 0, Hint), Full}
}

// runQueue judges tasks that are ready to run. A burst of wake-ups looks the same for an instant.
func (q queue) runQueue() Strain {
	if q.Kind == waitgraph.CPUs {
		return Strain{AlarmIf(min(q.Now(), q.Before()) >= threshold.Many || q.Points() == 1 && q.preempted(), HintIf(q.Now() >= threshold.Many)), Backlogged}
	}
	occupants := q.holders()
	if len(occupants) == 0 || q.Now() < threshold.LongQueue {
		return Strain{}
	}
	// A healthy scheduler caught in a burst runs all sorts of things.
	main := occupants.Dominant()
	alike := 2*main.Count() >= occupants.Count() && main[0].InApp()
	growing := q.Size == progress.Growing
	lasting := q.Before() >= threshold.LongQueue && q.Size != progress.Draining
	sure := lasting && (alike || growing) || alike && (q.Points() == 1 && q.Now() >= threshold.VeryLongQueue || main[0].Parked() && (growing || q.Points() == 1))
	return Strain{AlarmIf(sure, Hint), Backlogged}
}

// preempted reports whether many requests have been stopped all over one computation. Those that were
// only just woken would stand at the few lines where they had waited.
func (q queue) preempted() bool {
	busiest := q.Waiters.Present().Dominant()
	lines := cohort.Split(busiest, func(c *cohort.Cohort) *callstack.Frame { return c.Top })
	return busiest.Count() >= threshold.VeryMany && busiest.Serving() && len(lines) >= threshold.Several
}

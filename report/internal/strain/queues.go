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

// canQueue reports whether something in the process could be keeping the tasks waiting.
func (q queue) canQueue() bool {
	return !q.lead.Resting() && q.Kind != waitgraph.Outside && q.Kind != waitgraph.Nothing
}

// length judges a queue for something bounded by its length.
func (q queue) length() Strain {
	switch {
	case q.fillsTwoPools(), q.answersBlocked(), q.waitsForOwnPool():
		return Strain{Alarm, Backlogged}
	case q.Now() < threshold.LongQueue && !q.persists(threshold.Several), !q.canQueue(), q.relation() == waitgraph.Started:
		return Strain{}
	case q.hasSpareWorkers():
		return Strain{}
	case q.Size == progress.Draining, q.isBatch(), q.paced():
		return Strain{HintIf(q.Kind == waitgraph.Permits && q.Now() >= threshold.LongQueue), Backlogged}
	}
	holders := q.holders().Count()
	if q.Kind == waitgraph.Signal && holders == 0 {
		// So many in the middle of one operation, and none at work on it.
		midway := q.lead.Wait == graph.WaitCondition && q.lead.Purpose == callstack.ForResult && q.lead.Kind == graph.PlatformThread
		return Strain{AlarmIf(midway && q.Points() == 1 && q.Now() >= threshold.VeryLongQueue, None), Backlogged}
	}
	if long := q.Now() >= max(threshold.LongQueue, holders/2) && q.lasts() || q.persists(threshold.Several); !long {
		return Strain{}
	}
	switch q.Kind {
	case waitgraph.Permits:
		// Workers may idle on a semaphore, and a limit on background work is there to be waited for.
		background := holders == 0 && q.lead.IsShallow() || holders > 0 && q.Motion == progress.Stuck && q.Arrived == 0
		return Strain{AlarmIf(q.awaited() || q.Entry != nil || q.Size == progress.Growing || !background, Hint), Backlogged}
	case waitgraph.Queue:
		outrun := holders > 0 && q.relation().Structural() && q.Arrived > 0 && q.Now() >= 2*holders
		behindOne := holders == 1 && q.relation() >= waitgraph.InsideTheCall && q.Now() >= threshold.Many && q.holders()[0].Purpose.Owed()
		allInCalls := q.Points() == 1 && q.Now() >= max(threshold.Many, 2*holders) && holders > 0 &&
			!q.holders().Any(func(c *cohort.Cohort) bool { return c.Purpose != callstack.ForReply })
		// A select or condition is known to be for room only by its function's name. If it keeps moving, it may be for an answer.
		served := q.lead.Wait != graph.WaitSend && q.Entry == nil && q.Motion == progress.Moving && q.Size != progress.Growing && !q.relation().Structural()
		return Strain{AlarmIf(q.awaited() && !served || outrun || behindOne || allInCalls, HintIf(holders > 0)), Backlogged}
	}
	return Strain{q.behindAFew(), Backlogged}
}

// behindAFew grades many tasks whose wait does not say that they queue. Only a steady few who are
// further on can show that.
func (q queue) behindAFew() Level {
	holders, relation := q.holders().Count(), q.relation()
	if q.Now() < 2*holders || !q.g.Counts(q.holders()).Bounded() {
		return None
	}
	fillDispatcher := holders >= threshold.DispatcherSize
	onThreads := q.lead.Suspended() && (relation.Structural() || fillDispatcher) &&
		q.holders().Most(func(c *cohort.Cohort) bool { return c.Hold == graph.HoldsWorker && c.Parked() })
	behindTheCall := q.Now() >= threshold.VeryLongQueue && relation >= waitgraph.HandedOver
	var sure bool
	switch {
	case q.Pool != nil:
		sure = q.Now() >= holders+threshold.LongQueue && q.lead.Purpose.Owed() || onThreads
	case onThreads:
		sure = fillDispatcher || behindTheCall && q.Motion != progress.Stuck
	case q.lead.Purpose.Owed():
		// A cold cache has many tasks behind one shared call for a moment.
		sure = q.Points() == 1 && q.Now() >= threshold.Many*holders && relation.Structural()
	default:
		queued := (q.awaited() || q.lead.Suspended()) && behindTheCall
		return AlarmIf(queued && (q.holders()[0].Parked() || q.awaited() && q.Hung()), HintIf(queued && q.awaited()))
	}
	return AlarmIf(sure, HintIf(relation.Structural()))
}

// answersBlocked reports whether many tasks wait for answers that a task of this very process blocks.
func (q queue) answersBlocked() bool {
	switch {
	case q.Now() < threshold.VeryLongQueue || q.lead.Resting():
		return false
	case q.relation() == waitgraph.Reentered:
		return q.Least() >= threshold.LongQueue && q.holders()[0].IsOwnTask()
	case q.Kind != waitgraph.Outside || !q.lead.Purpose.Owed():
		return false
	case q.relation() == waitgraph.PastTheCall:
		return q.Least() >= threshold.LongQueue
	}
	return q.Motion != progress.Moving && q.holders().Most(func(c *cohort.Cohort) bool { return c.Wait == graph.WaitSend })
}

// waitsForOwnPool reports whether all workers of a library's pool wait, inside their jobs, for results from that library.
func (q queue) waitsForOwnPool() bool {
	return q.lead.Purpose == callstack.ForResult && q.Motion != progress.Moving && q.g.FillsOwnPool(q.lead) && q.relation() == waitgraph.Reentered
}

// fillsTwoPools reports whether the waiters take up one pool, and those who serve them another.
func (q queue) fillsTwoPools() bool {
	if q.Kind != waitgraph.Queue && q.Kind != waitgraph.Permits || q.Now() < threshold.Several || !q.lasts() || q.Size == progress.Draining {
		return false
	}
	return q.holders().Most(func(c *cohort.Cohort) bool { return c.Purpose.Outside() }) && q.Pool != nil && q.g.PoolOf(q.Waiters) != nil
}

// hasSpareWorkers reports whether a pool that is known only by its name has idle workers. Its callers
// then wait for their results, not for a turn.
func (q queue) hasSpareWorkers() bool {
	return q.Kind == waitgraph.Permits && q.Entry == nil && !q.lead.Waiter.Does(catalog.AboutAcquire) && len(q.holders()) == 0 &&
		q.g.Cohorts.Any(func(c *cohort.Cohort) bool {
			beside := c.Top.Package == q.lead.Waiter.Package && c.Top.Enclosing != q.lead.Waiter.Enclosing // Not the wait's own helper.
			return c.Resting() && beside && !c.Top.IsRuntime() && (c.Top.BelongsTo(catalog.AboutWorker) || c.Count >= threshold.Few)
		})
}

// isBatch reports whether the waiters were all started at once by a task that now waits for them.
// The limit is then doing its job, and nobody else is kept waiting.
func (q queue) isBatch() bool {
	if q.awaited() || q.Arrived > 0 || q.Growth() > 0 || q.Motion == progress.Stuck && q.holdersStuck() {
		return false
	}
	lineage := q.g.Lineage(q.Waiters)
	return lineage.Parents == 1 && lineage.Living.Any(func(c *cohort.Cohort) bool { return c.Wait == graph.WaitJoin })
}

// paced reports whether a few background workers come back again and again to a limit that is there to slow them down.
func (q queue) paced() bool {
	if q.Kind != waitgraph.Permits || q.awaited() || q.Oldest > 0 || q.Growth() > 0 || q.Now() >= threshold.VeryLongQueue {
		return false
	}
	return q.lead.Is(catalog.RateLimit) || q.Now() == 1 && len(q.holders()) > 0 && !q.holdersStuck()
}

// backlog judges a queue that moves, but not as fast as it fills.
func (q queue) backlog() Strain {
	grows := q.Size == progress.Growing && q.Rise() >= threshold.LongQueue && float64(q.Rise()) >= threshold.Minor*float64(q.Counts[0])
	// A library that puts requests to sleep is pacing them.
	paced := q.lead.Purpose == callstack.ForTime && q.awaited() && q.lead.Callee() != nil && !q.lead.Callee().IsRuntime()
	if !grows || !q.canQueue() && !paced {
		return Strain{}
	}
	ownSubtasks := q.relation() == waitgraph.Started
	bounded := len(q.holders()) > 0 && !ownSubtasks && q.g.Counts(q.holders()).Bounded()
	behindHolders := bounded && q.relation().Structural() && (q.Trended() || !q.Tracked || q.Lasting() > 0)
	servedInOrder := q.OldestLeave && q.Lasting() > 0 && q.Points() >= threshold.TrendPoints && q.lead.Wait != graph.WaitReceive && !ownSubtasks &&
		(q.lead.Purpose.Owed() || q.Growth() >= q.Counts[0]) // Sessions of one length end in order too, while their number builds up.
	return Strain{AlarmIf(q.Kind == waitgraph.Queue && (q.Tracked || bounded) || behindHolders || servedInOrder, None), Backlog}
}

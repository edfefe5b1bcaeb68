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

// stuck judges waits that someone ought to have ended.
func (q queue) stuck() Strain {
	switch {
	case q.lead.Resting(), q.Kind == waitgraph.Nothing && !q.lead.Retries():
		return Strain{}
	case q.abandoned():
		return Strain{AlarmIf(q.Motion == progress.Stuck || q.g.Unwatched(q.Waiters) >= threshold.Many, Hint), Deserted}
	case q.Motion != progress.Stuck, q.Size == progress.Draining:
		return Strain{}
	}
	return Strain{q.standstill(), Stuck}
}

// abandoned reports whether many requests go on waiting after their clients have left.
func (q queue) abandoned() bool {
	if q.lead.Duty != cohort.Request || q.lead.Is(catalog.ClientIO) || q.Now() < threshold.LongQueue || q.Motion == progress.Moving {
		return false
	}
	stayed, owed := q.Motion == progress.Stuck && q.Accumulated(), q.lead.Purpose.Owed()
	if !stayed && !owed {
		return false
	}
	// If none at all is watched, the server may just not watch such requests.
	unwatched := q.g.Unwatched(q.Waiters)
	return 2*unwatched > q.Now() && (stayed || unwatched < q.Now())
}

// hung reports whether the waits are known to have lasted longer than a slow call does.
func (q queue) hung() bool {
	// Reused tasks may have begun other waits, but if those were short, others would pass through too.
	sameQueue := q.Trended() && q.Throughout >= threshold.LongQueue && float64(q.Throughout) >= threshold.NearlyAll*float64(q.Now())
	return q.Hung() && (!q.Reused || sameQueue || q.Size == progress.Growing || q.Kind == waitgraph.Permits)
}

// several reports whether more stand still together than chance explains.
func (q queue) several() bool { return q.Stuck >= threshold.Few }

// standstill grades waits that do not end by what they are for.
func (q queue) standstill() Level {
	hung := q.hung()
	switch purpose := q.lead.Purpose; {
	case q.lead.Is(catalog.ClientIO):
		return HintIf(q.Stuck >= threshold.Many) // Some clients are always slow.
	case purpose == callstack.ForReply, purpose == callstack.ForSystem:
		return AlarmIf(hung && q.unanswered(), HintIf(hung && q.lead.InApp() && !q.keepsProcessAlive()))
	case purpose == callstack.ForOutput:
		return AlarmIf(hung && (q.lead.Logs() || q.Stuck >= threshold.LongQueue), HintIf(hung))
	case purpose == callstack.ForPermit && (q.awaited() || q.Entry != nil):
		return AlarmIf((q.several() || hung) && !q.isBatch() && !q.paced(), None)
	case q.stalledMidway(), purpose == callstack.ForResult && q.callsBack():
		return AlarmIf(hung, None)
	case purpose == callstack.ForResult && q.lead.Closes() && q.lead.Site.Func != q.lead.Entry.Func:
		return AlarmIf(q.Oldest >= threshold.VeryLong || hung && (q.several() || q.awaited()), HintIf(hung))
	case purpose.Owed() && q.awaited():
		// A long poll is a timed wait in the application's own code.
		longPoll := q.lead.Flags.Has(graph.Timed) && purpose == callstack.ForResult && q.lead.Callee() == nil
		overdue := hung && !longPoll && (q.Stuck > 1 || q.lead.Duty == cohort.Bottleneck)
		return AlarmIf(overdue || q.several() && q.holdersStuck(), HintIf(hung))
	case purpose == callstack.ForPermit, purpose == callstack.ForRoom:
		return AlarmIf((q.several() || hung && q.Oldest > 0) && q.holdersStuck(), None)
	case purpose == callstack.ForTime:
		return AlarmIf(hung && q.awaited() && q.Stuck >= threshold.LongQueue, None)
	}
	return AlarmIf(q.awaited() && q.several() && hung && q.holdersStuck() && q.relation().Structural(), None)
}

// keepsProcessAlive reports whether this is main, in the call that runs the rest of the application, or waiting for a key.
func (q queue) keepsProcessAlive() bool {
	return q.lead.Site.IsMain && !q.lead.Site.IsClosure() && (!q.lead.ParksOn.IsIO() || q.lead.Purpose == callstack.ForSystem && q.lead.Callee() == nil)
}

// unanswered reports whether hung calls are more than one slow job or a set of long polls.
func (q queue) unanswered() bool {
	many := q.Stuck >= threshold.Several || q.several() && (q.Tracked || q.Oldest > threshold.Long)
	return (many || q.lead.Duty == cohort.Bottleneck || q.callsBack()) && !q.watchInStep()
}

// stalledMidway reports whether many tasks have stopped deep inside an operation, with nobody in sight to let it go on.
func (q queue) stalledMidway() bool {
	lead := q.lead
	// A library's call is not how a thread waits for work, or for a whole job.
	calls := lead.Purpose == callstack.ForResult && lead.Kind == graph.PlatformThread && lead.InApp() && lead.Callee() != nil && !lead.Callee().IsRuntime()
	if calls && q.Stuck >= threshold.Several && !q.Reused && q.relation() != waitgraph.Started && (len(q.holders()) == 0 || q.holdersStuck()) {
		return true
	}
	asks := lead.Purpose == callstack.ForPermit || lead.Purpose == callstack.ForResult && lead.Wait == graph.WaitCondition
	return asks && q.Stuck >= threshold.LongQueue && !lead.IsShallow() && len(q.holders()) == 0
}

// watchInStep reports whether these look like long polls: the loops of many objects, each in one call
// on a shared connection, for which nobody waits.
func (q queue) watchInStep() bool {
	loops := q.lead.Any(func(f *callstack.Frame) bool {
		return !f.IsRuntime() && f.Module != q.lead.Top.Module && f.Does(catalog.AboutIdle|catalog.AboutSubscribe|catalog.AboutRetry)
	})
	if q.awaited() || q.lead.ParksOn.IsIO() || q.Size == progress.Growing || !loops && q.Accumulated() {
		return false
	}
	lineage := q.g.Lineage(q.Waiters)
	return lineage.Parents >= threshold.Several && !lineage.Living.Any(func(parent *cohort.Cohort) bool {
		return parent.Purpose == callstack.ForResult || parent.Duty == cohort.Request
	})
}

// callsBack reports whether a library's own task waits, in a callback, for that library.
func (q queue) callsBack() bool {
	ownTask := q.lead.Entry.Module == q.lead.Top.Module && !q.lead.Top.InApp()
	return q.Kind == waitgraph.Signal && ownTask && q.lead.InApp() && q.relation() == waitgraph.Reentered
}

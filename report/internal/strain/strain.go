// Package strain says who suffers: for each resource, whether its waiters look as they cannot in a
// healthy process. It does not say whose fault that is.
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

// A Level is how far the evidence is from health.
type Level uint8

// The levels.
const (
	None  Level = iota
	Hint        // a healthy process can look the same
	Alarm       // it cannot
)

// AlarmIf returns Alarm if the condition holds, and otherwise the lower level.
func AlarmIf(condition bool, otherwise Level) Level {
	if condition {
		return Alarm
	}
	return otherwise
}

// HintIf returns Hint if the condition holds.
func HintIf(condition bool) Level {
	if condition {
		return Hint
	}
	return None
}

// A Sign is the evidence that a level rests on.
type Sign uint8

// The signs.
const (
	NoSign   Sign = iota
	Stuck         // waits that should be short do not end
	Crowded       // a long queue, or one that is there in every snapshot
	Backlog       // a queue that moves, and grows
	Piling        // tasks come and stay
	Deserted      // requests outlive their clients
	Orphaned      // those who started the tasks, and could end their wait, are gone
	Unclosed      // only a forgotten close leaves tasks there
	Copies        // far more of one background task than a program needs
	Full          // every thread is taken
	Spinning      // they keep a CPU busy in one place
)

// A Strain is the judgement of one resource.
type Strain struct {
	Level Level
	Sign  Sign
}

// A queue is one resource under judgement.
type queue struct {
	*waitgraph.Resource
	progress.Progress
	g    *waitgraph.Graph
	lead *cohort.Cohort
}

// Of judges a resource. It looks for holders only where the waiters leave a doubt.
func Of(g *waitgraph.Graph, r *waitgraph.Resource) Strain {
	switch {
	case r.Kind == waitgraph.Workers:
		return ofWorkers(g, r)
	case r.Kind == waitgraph.EventLoop:
		return ofEventLoop(g, r)
	case r.Pin.Site != nil:
		return ofPin(g, r)
	}
	q := queue{r, g.Waiting(r), g, r.Lead()}
	var worst Strain
	for _, judge := range judgesOf(r.Kind) {
		if s := judge(q); s.Level > worst.Level {
			if worst = s; s.Level == Alarm {
				break
			}
		}
	}
	return worst
}

func judgesOf(kind waitgraph.Kind) []func(queue) Strain {
	switch kind {
	case waitgraph.Lock:
		return []func(queue) Strain{queue.lock}
	case waitgraph.Permits:
		return []func(queue) Strain{queue.orphaned, queue.stuck, queue.crowded, queue.piling}
	case waitgraph.CPUs, waitgraph.Carriers, waitgraph.Dispatcher:
		return []func(queue) Strain{queue.runQueue}
	}
	return []func(queue) Strain{queue.unclosed, queue.spinning, queue.orphaned, queue.piling, queue.stuck, queue.crowded, queue.backlog, queue.copies}
}

// WorthJudging is a cheap test that passes every resource that can be under strain.
func WorthJudging(g *waitgraph.Graph, r *waitgraph.Resource) bool {
	lead, count := r.Lead(), r.Waiters.Count()
	switch {
	case r.Kind >= waitgraph.Workers, r.Kind == waitgraph.Lock, count >= threshold.Several:
		return true
	case lead.Purpose.Owed():
		return len(g.Moments) > 1 || r.Waiters.MaxAge() > 0
	}
	return lead.Purpose == callstack.Computing && (len(g.Moments) > 1 || lead.Is(catalog.Spins))
}

func (q queue) holders() cohort.Set { return q.g.Holding(q.Resource).Holders }

// awaited reports whether someone outside the process waits for these tasks.
func (q queue) awaited() bool { return q.Waiters.Serving() || q.lead.Duty == cohort.Gate }

// holdersStuck reports whether those who could let the waiters through are held up themselves.
func (q queue) holdersStuck() bool {
	holders := q.holders().Without(q.Waiters)
	return len(q.holders()) > len(holders) || holders.Most(func(c *cohort.Cohort) bool { return c.Purpose.Owed() || c.Duty == cohort.Request }) &&
		q.g.Progress(holders).Motion == progress.Stuck
}

// lasts reports whether the queue is no passing burst, as far as the dumps can tell.
func (q queue) lasts() bool {
	return q.Points() == 1 || q.Before() > 0 || q.Now() >= threshold.LargeCrowd
}

// persists reports whether every snapshot of a long enough series has at least count waiters.
func (q queue) persists(count int) bool {
	return q.Points() >= threshold.TrendPoints && q.Least() >= count
}

func (q queue) lock() Strain {
	holding := q.g.Holding(q.Resource)
	var holder *cohort.Cohort
	if len(holding.Holders) > 0 {
		holder = holding.Holders[0]
	}
	// Many locks with a waiter or two each are no queue.
	length, crowd := q.Now()/q.Objects(), threshold.Crowd*q.Objects()
	slow := holder != nil && holder.Parked()
	switch {
	case holder != nil && takeTurns(q.lead, holder):
		return Strain{}
	case q.Oldest >= threshold.VeryLong, q.Oldest >= threshold.Long && (q.Now() >= threshold.Few || q.awaited()):
		return Strain{Alarm, Stuck}
	case q.Motion == progress.Stuck && q.Tracked && q.Left == 0 && (q.Now() > 1 || q.Points() >= threshold.TrendPoints) && !q.starvedOfCarriers() &&
		(holder == nil || q.g.Progress(holding.Holders).Motion == progress.Stuck):
		return Strain{Alarm, Stuck}
	case q.Size == progress.Draining && 2*q.Now() <= q.Counts[0]:
		return Strain{HintIf(length >= threshold.Crowd), Crowded}
	case slow && (length >= threshold.Crowd || q.Now() >= threshold.Throng && length >= threshold.Few || q.persists(crowd/2)):
		return Strain{Alarm, Crowded}
	}
	// A dump can catch a hot lock at a bad instant, so it takes a longer queue, or one that is there every time.
	hot := q.Points() > 1 && q.Least() >= crowd || length >= threshold.LargeCrowd && (q.Points() == 1 || q.Size == progress.Growing)
	return Strain{AlarmIf(hot, HintIf(length >= threshold.Crowd)), Crowded}
}

// takeTurns reports whether the waiters are workers that queue to be the one that waits for work.
func takeTurns(waiter, holder *cohort.Cohort) bool {
	return holder.Resting() && !holder.Flags.Has(graph.Carrier) && waiter.Duty != cohort.Request &&
		(holder.Wait == graph.WaitPoll || !waiter.InApp() || holder.Site.Func == waiter.Site.Func && holder.Kind != graph.Goroutine)
}

// starvedOfCarriers reports whether the tasks would stand still whatever they wait for.
func (q queue) starvedOfCarriers() bool {
	return q.lead.Kind == graph.VirtualThread && q.g.Carriers.Exhausted()
}

// stuck judges waits that someone ought to have ended.
func (q queue) stuck() Strain {
	if q.lead.Resting() || q.Kind == waitgraph.Nothing && !q.lead.Retries() {
		return Strain{}
	}
	if q.lead.Duty == cohort.Request && !q.lead.Is(catalog.ClientIO) && q.Now() >= threshold.Crowd && (q.Motion == progress.Stuck || q.lead.Purpose.Owed()) &&
		q.Motion != progress.Moving && 2*q.g.Unwatched(q.Waiters) > q.Now() && (q.Motion == progress.Stuck && q.Accumulated() || q.lead.Purpose.Owed() && q.g.Unwatched(q.Waiters) < q.Now()) {
		return Strain{AlarmIf(q.Motion == progress.Stuck, Hint), Deserted}
	}
	if q.Motion != progress.Stuck || q.Size == progress.Draining {
		return Strain{}
	}
	several := q.Stuck >= threshold.Few
	hung := q.Hung() && (!q.Reused || q.Size == progress.Growing || q.Kind == waitgraph.Permits)
	switch purpose := q.lead.Purpose; {
	case q.lead.Is(catalog.ClientIO):
		return Strain{HintIf(q.Stuck >= threshold.Throng), Stuck} // Some clients are always slow.
	case purpose == callstack.ForReply, purpose == callstack.ForSystem:
		if q.watchInStep() {
			return Strain{HintIf(hung && q.lead.InApp()), Stuck}
		}
		return Strain{AlarmIf(hung && (q.callsBack() || q.Stuck >= threshold.Several || several && (q.Tracked || q.Oldest > threshold.Long) || q.lead.Duty == cohort.Gate), HintIf(hung && q.lead.InApp())), Stuck}
	case purpose == callstack.ForOutput:
		return Strain{AlarmIf(hung && (q.lead.Logs() || q.Stuck >= threshold.Crowd), HintIf(hung)), Stuck}
	case purpose == callstack.ForPermit && (q.awaited() || q.Entry != nil):
		return Strain{AlarmIf((several || hung) && !q.isBatch(), None), Stuck}
	case (purpose == callstack.ForPermit || purpose == callstack.ForResult && q.lead.Wait == graph.WaitCondition) && q.Stuck >= threshold.Crowd && !q.lead.IsShallow() && len(q.holders()) == 0,
		purpose == callstack.ForResult && q.callsBack():
		return Strain{AlarmIf(hung, None), Stuck}
	case purpose == callstack.ForResult && q.lead.Closes() && q.lead.Site.Func != q.lead.Entry.Func:
		return Strain{AlarmIf(q.Oldest >= threshold.VeryLong || hung && (several || q.awaited()), HintIf(hung)), Stuck}
	case purpose.Owed() && q.awaited():
		// A long poll is a timed wait in the application's own code.
		longPoll := q.lead.Flags.Has(graph.Timed) && purpose == callstack.ForResult && q.lead.Callee() == nil
		return Strain{AlarmIf(hung && !longPoll && (q.Stuck > 1 || q.lead.Duty == cohort.Gate) || q.holdersStuck() && several, HintIf(hung)), Stuck}
	case purpose == callstack.ForPermit, purpose == callstack.ForRoom:
		return Strain{AlarmIf(q.holdersStuck() && (several || hung && q.Oldest > 0), None), Stuck}
	case purpose == callstack.ForTime:
		return Strain{AlarmIf(hung && q.awaited() && q.Stuck >= threshold.Crowd, None), Stuck}
	}
	return Strain{AlarmIf(q.awaited() && several && hung && q.holdersStuck() && q.g.Holding(q.Resource).Clue.Structural(), None), Stuck}
}

// watchInStep reports whether these look like long polls: the loops of many objects, each in one call
// on a shared connection, for which nobody waits.
func (q queue) watchInStep() bool {
	loops := q.lead.Any(func(f *callstack.Frame) bool {
		return !f.IsRuntime() && f.Module != q.lead.Top.Module && f.Does(catalog.AboutIdle|catalog.AboutSubscribe|catalog.AboutRetry)
	})
	return !q.awaited() && !q.lead.ParksOn.IsIO() && q.Size != progress.Growing && (loops || !q.Accumulated()) && q.g.Lineage(q.Waiters).Parents >= threshold.Several &&
		!q.g.Lineage(q.Waiters).Living.Any(func(parent *cohort.Cohort) bool {
			return parent.Purpose == callstack.ForResult || parent.Duty == cohort.Request
		})
}

// callsBack reports whether a library's own task waits, in a callback, for that library.
func (q queue) callsBack() bool {
	return q.Kind == waitgraph.Signal && q.lead.Entry.Module == q.lead.Top.Module && !q.lead.Top.InApp() && q.lead.InApp() && q.g.Holding(q.Resource).Clue == waitgraph.Reentered
}

// crowded judges a queue for something bounded by its length.
func (q queue) crowded() Strain {
	if q.fillsTwoPools() {
		return Strain{Alarm, Crowded}
	}
	if q.Now() < threshold.Crowd && !q.persists(threshold.Several) || q.lead.Resting() || q.Kind == waitgraph.Outside || q.Kind == waitgraph.Nothing {
		return Strain{}
	}
	holding := q.g.Holding(q.Resource)
	holders := holding.Holders.Count()
	long := q.Now() >= max(threshold.Crowd, holders/2) && q.lasts() || q.persists(threshold.Several)
	onThreads := q.lead.Suspended() && (holding.Clue.Structural() || holders >= threshold.DispatcherSize) &&
		holding.Holders.Most(func(c *cohort.Cohort) bool { return c.Hold == graph.HoldsWorker && c.Parked() })
	var sure bool
	switch {
	case holding.Clue == waitgraph.Started:
		return Strain{}
	case q.Size == progress.Draining || q.isBatch():
		return Strain{HintIf(q.Kind == waitgraph.Permits && q.Now() >= threshold.Crowd), Crowded}
	case q.Kind == waitgraph.Permits:
		// Workers may idle on a semaphore, and a limit on background work is there to be waited for.
		background := holders == 0 && q.lead.IsShallow() || holders > 0 && q.Motion == progress.Stuck && q.Arrived == 0
		sure = q.awaited() || q.Entry != nil || q.Size == progress.Growing || !background
	case q.Kind == waitgraph.Queue:
		sure = q.awaited() || holders > 0 && holding.Clue.Structural() && q.Arrived > 0 && q.Now() >= 2*holders
	case holders == 0 && q.lead.Wait == graph.WaitCondition && q.lead.Purpose == callstack.ForResult:
		// So many in the middle of one operation, and none at work on it.
		return Strain{AlarmIf(q.Points() == 1 && q.Now() >= threshold.LargeCrowd && q.lead.Kind == graph.PlatformThread, None), Crowded}
	case holders == 0 || q.Now() < 2*holders || !q.g.Counts(holding.Holders).Bounded():
		return Strain{}
	case q.Pool != nil:
		sure = q.Now() >= holders+threshold.Crowd && q.lead.Purpose.Owed() || onThreads
	case onThreads:
		sure = holders >= threshold.DispatcherSize || q.Now() >= threshold.LargeCrowd && holding.Clue >= waitgraph.InsideTheCall && q.Motion != progress.Stuck
	case q.lead.Purpose.Owed():
		// A cold cache has a crowd behind one shared call for a moment.
		sure = q.Points() == 1 && q.Now() >= threshold.Throng*holders && holding.Clue.Structural()
	default:
		sure = (q.awaited() || q.lead.Suspended()) && q.Now() >= threshold.LargeCrowd && holding.Clue >= waitgraph.InsideTheCall && holding.Holders[0].Parked()
		return Strain{AlarmIf(sure && long, None), Crowded}
	}
	return Strain{AlarmIf(sure && long, HintIf(long && (holders > 0 || q.Kind == waitgraph.Permits) && (q.Kind != waitgraph.Signal || holding.Clue.Structural()))), Crowded}
}

// fillsTwoPools reports whether the waiters take up one pool, and those who serve them another.
func (q queue) fillsTwoPools() bool {
	return (q.Kind == waitgraph.Queue || q.Kind == waitgraph.Permits) && q.Now() >= threshold.Several && q.lasts() && q.Size != progress.Draining &&
		q.holders().Most(func(c *cohort.Cohort) bool { return c.Purpose.Outside() }) && q.Pool != nil && q.g.PoolOf(q.Waiters) != nil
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

// backlog judges a queue that moves, but not as fast as it fills.
func (q queue) backlog() Strain {
	grows := q.Size == progress.Growing && q.Growth() >= threshold.Crowd && float64(q.Growth()) >= threshold.Minor*float64(q.Counts[0])
	if !grows || q.lead.Resting() || q.Kind == waitgraph.Outside || q.Kind == waitgraph.Nothing {
		return Strain{}
	}
	holding := q.g.Holding(q.Resource)
	bounded := len(holding.Holders) > 0 && holding.Clue != waitgraph.Started && q.g.Counts(holding.Holders).Bounded()
	queues := q.OldestLeave && q.Lasting() > 0 && q.Points() >= threshold.TrendPoints && q.lead.Wait != graph.WaitReceive && holding.Clue != waitgraph.Started
	return Strain{AlarmIf(q.Kind == waitgraph.Queue && (q.Tracked || bounded) || bounded && holding.Clue.Structural() || queues, None), Backlog}
}

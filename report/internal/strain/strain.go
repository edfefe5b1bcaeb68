// Package strain says who suffers: for each resource, whether its waiters look as they cannot in a
// healthy process. It does not say whose fault that is.
package strain

import (
	"taskdump/report/catalog"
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
	NoSign     Sign = iota
	Stuck           // waits that should be short do not end
	Backlogged      // a long queue, or one that is there in every snapshot
	Backlog         // a queue that moves, and grows
	Piling          // tasks come and stay
	Deserted        // requests outlive their clients
	Orphaned        // those who started the tasks, and could end their wait, are gone
	Unclosed        // only a forgotten close leaves tasks there
	Copies          // far more of one background task than a program needs
	Full            // every thread is taken
	Spinning        // they keep a CPU busy in one place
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
		return []func(queue) Strain{queue.orphaned, queue.stuck, queue.length, queue.piling}
	case waitgraph.CPUs, waitgraph.Carriers, waitgraph.Dispatcher:
		return []func(queue) Strain{queue.runQueue}
	}
	return []func(queue) Strain{queue.unclosed, queue.spinning, queue.orphaned, queue.piling, queue.stuck, queue.length, queue.backlog, queue.copies}
}

// WorthJudging is a cheap test that passes every resource that can be under strain.
func WorthJudging(g *waitgraph.Graph, r *waitgraph.Resource) bool {
	lead, count := r.Lead(), r.Count()
	switch {
	case r.Kind >= waitgraph.Workers, r.Kind == waitgraph.Lock, count >= threshold.Several:
		return true
	case lead.Purpose.Owed():
		return len(g.Moments) > 1 || r.Waiters.Longest().Duration() >= threshold.Hung
	}
	return lead.Computes() && (len(g.Moments) > 1 || lead.Is(catalog.Spins))
}

func (q queue) holders() cohort.Set { return q.g.Holding(q.Resource).Holders }

func (q queue) relation() waitgraph.Relation { return q.g.Holding(q.Resource).Relation }

// awaited reports whether someone outside the process waits for these tasks.
func (q queue) awaited() bool { return q.Waiters.Serving() || q.lead.Duty == cohort.Bottleneck }

// holdersStuck reports whether those who could let the waiters through are blocked themselves.
func (q queue) holdersStuck() bool {
	holders := q.holders().Without(q.Waiters)
	return len(q.holders()) > len(holders) || holders.Most(func(c *cohort.Cohort) bool { return c.Purpose.Owed() || c.Duty == cohort.Request }) &&
		q.g.Progress(holders).Motion == progress.Stuck
}

// lasts reports whether the queue is no passing burst, as far as the dumps can tell.
func (q queue) lasts() bool {
	return q.Points() == 1 || q.Before() > 0 || q.Now() >= threshold.VeryLongQueue
}

// persists reports whether every snapshot of a long enough series has at least count waiters.
func (q queue) persists(count int) bool {
	return q.Trended() && q.Least() >= count
}

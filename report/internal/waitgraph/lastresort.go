package waitgraph

import (
	"slices"
	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/threshold"
)

// lastResort finds who blocks waiters that no code links to anyone.
func (g *Graph) lastResort(r *Resource) *Holding {
	lead := r.Lead()
	r.Pool = nil
	if r.Kind == Lock {
		return g.otherHolderlessLock(r)
	}
	if waiters := r.Waiters.Present(); r.Inlined() && len(waiters) == waiters.Count() && g.Waiting(r).Motion == progress.Stuck {
		return &Holding{Holders: waiters, Relation: SameType} // Lone coroutines stand still, each at a second Mutex.
	}
	if lead.Purpose != callstack.ForResult || lead.Site.IsRuntime() || g.mayEndFromOutside(r) {
		return &Holding{}
	}
	pool := g.PoolOf(r.Waiters)
	for _, own := range g.Workers(g.Last()) {
		allAwait := own.Spare == 0 && len(own.Tasks) > 0 && !own.Busy.Any(func(c *cohort.Cohort) bool { return c.Purpose != callstack.ForResult })
		if allAwait && own.Entry != nil && !own.Serving() && (own == pool || pool == nil || pool.Serving()) {
			r.Pool = own
			return &Holding{Holders: own.Busy, Relation: OwnPool}
		}
	}
	return &Holding{}
}

// mayEndFromOutside reports whether a peer's answer may complete what r's waiters wait for. A library's future
// may be such, unless no thread is there to take the answer.
func (g *Graph) mayEndFromOutside(r *Resource) bool {
	lead := r.Lead()
	switch {
	case lead.Waiter.InApp():
		return false
	case g.Cohorts.Any((*cohort.Cohort).CompletesFutures):
		return true
	case lead.Wait == graph.WaitFuture && g.Waiting(r).Hung():
		return false
	}
	return g.Cohorts.Any(func(c *cohort.Cohort) bool {
		listens := c.Wait == graph.WaitPoll || c.Purpose.Outside() || c.Computes()
		return listens && c.Any(func(f *callstack.Frame) bool { return f.Module == lead.Waiter.Module })
	})
}

// otherHolderlessLock pairs two locks that both stay held with no holder in sight. Each is then most
// likely held by the rarest waiter for the other.
func (g *Graph) otherHolderlessLock(r *Resource) *Holding {
	locks := slices.DeleteFunc(slices.Clone(g.Resources[:min(len(g.Resources), threshold.MaxQueues)]), func(other *Resource) bool {
		return other.Kind != Lock || g.Waiting(other).Motion != progress.Stuck
	})
	if len(locks) != 2 || !slices.Contains(locks, r) {
		return &Holding{}
	}
	other := locks[1-slices.Index(locks, r)]
	if waiters := other.Waiters.Present(); len(g.statedHolders(other).Holders) == 0 && len(g.candidates(other)) == 0 {
		return &Holding{Holders: waiters[len(waiters)-1:], Relation: OnlyStuck}
	}
	return &Holding{}
}

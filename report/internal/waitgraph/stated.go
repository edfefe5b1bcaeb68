package waitgraph

import (
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
)

// lockOwners is what the dump states of who holds each awaited lock.
type lockOwners struct {
	of    map[graph.TaskIndex]graph.Holding // by waiter
	cycle map[graph.TaskIndex][]graph.TaskIndex
}

// Owner returns the task that the dump says holds the lock that a task waits for.
func (g *Graph) Owner(waiter graph.TaskIndex) (graph.TaskIndex, bool) {
	holding, ok := g.lockOwners().of[waiter]
	return holding.Task, ok
}

func (g *Graph) lockOwners() *lockOwners {
	if g.owners == nil && len(g.Now.Claims) > 0 {
		g.owners = g.confirmedCycles()
	}
	if g.owners != nil {
		return g.owners
	}
	g.owners = &lockOwners{map[graph.TaskIndex]graph.Holding{}, map[graph.TaskIndex][]graph.TaskIndex{}}
	held := make(map[graph.Address]graph.Holding, len(g.Now.Holdings))
	for _, holding := range g.Now.Holdings {
		held[holding.Lock] = holding
	}
	delete(held, 0)
	var waiters []graph.TaskIndex
	for _, c := range g.Where(func(c *cohort.Cohort) bool { return c.Wait.IsLock() }) {
		var initializer graph.Holding
		if c.Wait == graph.WaitClassInit {
			initializer = g.initializerOf(g.Symbols.String(c.Object))
		}
		for _, task := range c.Tasks() {
			holding, ok := held[g.Now.Tasks[task].Awaits]
			if c.Wait == graph.WaitClassInit {
				holding, ok = initializer, initializer.Frame != 0
			}
			// A dump that is not atomic can show a thread as both waiting for a monitor and holding it.
			if ok && holding.Task != task {
				g.owners.of[task], waiters = holding, append(waiters, task)
			}
		}
	}
	g.owners.findCycles(waiters)
	return g.owners
}

// initializerOf returns the task that has a class's initializer on its stack.
func (g *Graph) initializerOf(class string) graph.Holding {
	for _, c := range g.Cohorts {
		depth := c.Index(func(f *callstack.Frame) bool {
			return f.IsInitializer && strings.TrimSuffix(f.Function, ".<clinit>") == class
		})
		if depth >= 0 && len(c.Tasks()) > 0 {
			return graph.Holding{Task: c.Tasks()[0], Frame: c.IDs[depth]}
		}
	}
	return graph.Holding{}
}

// findCycles walks each task once. A task waits for one owner at most, so a walk that meets itself has found a cycle.
func (o *lockOwners) findCycles(waiters []graph.TaskIndex) {
	reachedBy := make(map[graph.TaskIndex]int, len(waiters))
	var path []graph.TaskIndex
	for i, task := range waiters {
		waits := true
		for path = path[:0]; waits && reachedBy[task] == 0; {
			reachedBy[task], path = i+1, append(path, task)
			var holding graph.Holding
			holding, waits = o.of[task]
			task = holding.Task
		}
		if waits && reachedBy[task] == i+1 {
			cycle := slices.Clone(path[slices.Index(path, task):])
			for _, member := range cycle {
				o.cycle[member] = cycle
			}
		}
	}
}

// statedHolders returns the owners of a lock. An owner that waits at the same place for another
// object's lock is only a link, and the holder is the one at the end of that chain.
func (g *Graph) statedHolders(r *Resource) *Holding {
	owners := g.lockOwners()
	h := &Holding{Relation: Stated, Depths: map[*cohort.Cohort]int{}}
	votes := map[*cohort.Cohort]int{}
	for task := range r.Waiters.Tasks() {
		holding, ok := owners.of[task]
		if !ok {
			continue
		}
		holder := g.Of(holding.Task)
		if cycle := owners.cycle[holding.Task]; cycle != nil && h.Cycle == nil {
			h.Cycle = cycle
		} else if cycle == nil && g.awaited[holder] == r && holder.Wait != graph.WaitClassInit {
			continue
		}
		if votes[holder]++; votes[holder] == 1 {
			h.Holders = append(h.Holders, holder)
			h.Depths[holder] = slices.Index(holder.IDs, holding.Frame)
		}
	}
	slices.SortStableFunc(h.Holders, func(a, b *cohort.Cohort) int { return votes[b] - votes[a] })
	for _, holder := range h.Holders {
		if h.Depths[holder] < 0 { // jstack does not say which frame took a ReentrantLock.
			match := Compare(r.Waiters[0].Stack, holder.Stack)
			if h.Depths[holder] = match.Depth; match.Relation < SameType || !match.ShowsWhereTaken(holder.Stack) {
				delete(h.Depths, holder)
			}
		}
	}
	return h
}

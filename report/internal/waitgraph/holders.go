package waitgraph

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/threshold"
)

// findHolders is the one search for holders. What the dump states settles it. Otherwise the providers
// propose, what cannot be a holder is struck out, and the likeliest is taken with those like it.
func (g *Graph) findHolders(r *Resource) *Holding {
	if h := g.deferringHolders(r); h != nil {
		return h
	}
	lead := r.Lead()
	switch {
	case r.Kind == Lock:
		if h := g.statedHolders(r); len(h.Holders) > 0 {
			return h
		}
	case lead.Resting(), r.Kind == Nothing, lead.Is(catalog.RateLimit):
		return &Holding{}
	case r.Kind == Signal, lead.Kind == graph.Goroutine && (lead.WaitsOn(graph.WaitSelect, graph.WaitPermit) || lead.Wait == graph.WaitSend && !lead.InApp()):
		// Those who each open a connection of their own, or feed workers of their own, are no queue.
		if children := g.children(r); len(children) > 0 && (r.Kind != Permits || children.Most(connects) || r.Entry == nil && g.Lineage(r.Waiters).Known) && g.keepsPace(r, candidate{children[0], Match{}}) {
			return &Holding{Holders: children, Relation: Started}
		}
	}
	candidates := g.withAddressUsers(r, g.candidates(r))
	if len(candidates) == 0 {
		return g.lastResort(r)
	}
	candidates = g.withoutLatecomers(r, g.withoutBystanders(r, candidates))
	best := slices.MaxFunc(candidates, func(a, b candidate) int { return g.likelihood(r, a) - g.likelihood(r, b) })
	h := &Holding{Relation: best.Relation, Depths: map[*cohort.Cohort]int{}}
	for _, c := range candidates {
		if c.Cohort == best.Cohort || alike(r, best, c) {
			if h.Holders = append(h.Holders, c.Cohort); c.Depth != unknownDepth {
				h.Depths[c.Cohort] = c.Depth
			}
		}
	}
	h.Holders = cohort.Union(h.Holders)
	if pool := g.PoolOf(h.Holders); r.Kind != Lock && pool != nil && 2*pool.Count(h.Holders) > len(pool.Tasks) {
		r.Pool = pool
	}
	if !g.couldFill(r, h) {
		return g.lastResort(r)
	}
	return h
}

// withoutBystanders strikes out the odd task that cannot explain a queue. One is merely further on, perhaps at another
// object, while many ask for a second share. Or one is caught using a pool, while many keep it during another call.
// And a channel that its type's own goroutine reads is no semaphore, of which those further on would have a share.
func (g *Graph) withoutBystanders(r *Resource, all []candidate) []candidate {
	nested, using, past, served := 0, 0, 0, false
	for _, c := range all {
		switch {
		case c.Relation == Consumer && r.Kind == Queue && c.IsOwnTask():
			served = true
		case g.awaited[c.Cohort] == r && c.Relation.Structural():
			nested += c.Count
		case c.Relation == KnownUse:
			using += c.Count
		case c.Relation == PastTheCall && c.Purpose.Outside() && asksFrom(r, c.At(c.Depth).Func):
			past += c.Count
		}
	}
	return slices.DeleteFunc(all, func(c candidate) bool {
		further := c.Relation == PastTheCall && (served || float64(c.Count) < threshold.Minor*float64(nested))
		passing := c.Relation == KnownUse && using < threshold.Few && float64(using) < threshold.Minor*float64(past) && g.Progress(cohort.Set{c.Cohort}).Motion != progress.Stuck
		return g.awaited[c.Cohort] != r && (further || passing)
	})
}

// withoutLatecomers strikes out the tasks that began to wait long after a lock was taken, if another has waited all along.
// Only a stack that is past the very line of the lock outweighs that.
func (g *Graph) withoutLatecomers(r *Resource, all []candidate) []candidate {
	oldest := g.Waiting(r).Oldest
	allAlong := func(c candidate) bool {
		return c.MaxAge.Duration() >= oldest && c.Relation >= SameType && c.Purpose.Owed() && g.awaited[c.Cohort] != r
	}
	if r.Kind != Lock || oldest < threshold.Long || !slices.ContainsFunc(all, allAlong) {
		return all
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return c.MaxAge == 0 && c.Parked() && c.Relation < SameReceiver })
}

func connects(c *cohort.Cohort) bool { return c.Connects() }

// candidates returns each plausible holder once, with the strongest relation that can be true of it.
func (g *Graph) candidates(r *Resource) []candidate {
	var all []candidate
	place, others := map[*cohort.Cohort]int{}, map[*cohort.Cohort][]Match{}
	for _, provide := range providers {
		for _, c := range provide(g, r) {
			if i, ok := place[c.Cohort]; !ok && c.Relation != Unrelated {
				place[c.Cohort], all = len(all), append(all, c)
			} else if ok && c.Relation != Unrelated && c.Relation != all[i].Relation {
				if c.Relation > all[i].Relation {
					all[i].Match, c.Match = c.Match, all[i].Match
				}
				others[c.Cohort] = append(others[c.Cohort], c.Match)
			}
		}
	}
	// A consumer that waits for an item shows that its queue is not full, unless each has a queue of its own.
	starved, past := map[*callstack.Func]bool{}, map[*callstack.Func]int{}
	for _, c := range all {
		if c.Purpose == callstack.ForWork && c.Kind != graph.Coroutine && !c.Entry.IsRuntime() {
			starved[c.Entry.Func] = true
		} else if c.Relation == PastTheWait {
			past[c.At(c.Depth).Func] += c.Count
		}
	}
	for i, c := range all {
		// If more are past a lock than can hold it, the function has let go by then, or they are in other objects.
		if r.Kind == Lock && c.Relation == PastTheWait && len(r.Addresses) > 0 && past[c.At(c.Depth).Func] > 2*r.Objects()+1 && r.Lead().Wait != graph.WaitWriteLock {
			all[i].Relation = SameType
		}
	}
	ruledOut := func(c candidate) bool {
		self := cohort.Set{c.Cohort}
		spared := r.Kind != Lock && !c.Relation.Structural() && starved[c.Entry.Func] && g.PoolOf(self) == nil &&
			(c.Wait != graph.WaitSend && !c.InsideCallback(c.Depth) || c.Count > 1 || r.Count() < threshold.Many)
		return !g.plausible(r, c) || spared && (g.Waiting(r).Motion != progress.Stuck || g.Progress(self).Motion != progress.Stuck)
	}
	kept := all[:0]
	for _, c := range all {
		// A task that only waits in turn gets a second chance just for a callback: anything less would close false cycles.
		weaker := slices.DeleteFunc(others[c.Cohort], func(m Match) bool { return m.Relation != Reentered && c.Purpose.Owed() && !c.Purpose.Outside() })
		slices.SortStableFunc(weaker, func(a, b Match) int { return cmp.Compare(b.Relation, a.Relation) })
		for _, match := range append([]Match{c.Match}, weaker...) {
			if c := (candidate{c.Cohort, match}); !ruledOut(c) {
				kept = append(kept, c)
				break
			}
		}
	}
	return kept
}

// likelihood weighs a relation together with how well the candidate's own wait explains a queue: a task
// in a call that leaves the process outweighs a better relation to one that only waits in turn.
func (g *Graph) likelihood(r *Resource, c candidate) int {
	activity := 1
	switch {
	case g.awaited[c.Cohort] == r && !c.Relation.Structural():
		return 0 // Any other explanation is likelier than a cycle.
	case g.awaited[c.Cohort] == r:
		activity = -1
	case c.Resting(), c.Purpose == callstack.Unexplained && !c.Suspended():
		activity = -2
	case r.Kind == Signal && c.Purpose.Owed() && g.FillsOwnPool(c.Cohort):
		activity = 8 // Work that has threads to spare blocks only its own callers.
	case c.Purpose.Outside():
		activity = 7
	case c.Purpose == callstack.Computing, c.Purpose == callstack.ForTime, c.Purpose == callstack.ForScheduler:
		activity = 3
	}
	if c.Relation.Structural() {
		activity += 4
	}
	if c.MaxAge > 0 && c.MaxAge.Duration() >= g.Waiting(r).Oldest {
		activity += 2
	}
	return max(2*int(c.Relation)+activity, 1)
}

// alike reports whether c holds the resource just as the likeliest candidate does.
func alike(r *Resource, best, c candidate) bool {
	switch {
	case r.Kind == Lock:
		return c.Relation == best.Relation && c.Site == best.Site && c.Purpose == best.Purpose
	case best.Relation == KnownUse || best.Relation > KnownUse && c.Relation >= KnownUse:
		return c.Relation >= KnownUse
	case best.Relation.Structural():
		return c.Relation.Structural()
	}
	return c.Relation == best.Relation && (c.Entry.Func == best.Entry.Func && (!c.Entry.IsRuntime() || c.Site.Module == best.Site.Module) || c.Site.Func == best.Site.Func)
}

// PoolOf returns the full pool that most of some tasks are workers of, or nil.
func (g *Graph) PoolOf(s cohort.Set) *cohort.Workers {
	for _, pool := range g.Workers(g.Last()) {
		if pool.Limits() && 2*pool.Count(s) > s.Count() {
			return pool
		}
	}
	return nil
}

// FillsOwnPool reports whether c is most of a full pool that works for other tasks of the process, not for clients.
// Goroutines have no names, so a library's pool is all that start in the same function.
func (g *Graph) FillsOwnPool(c *cohort.Cohort) bool {
	if c.Kind == graph.Goroutine {
		if c.Count < threshold.Several || c.Duty == cohort.Request || c.Entry.InApp() || c.Entry.IsRuntime() {
			return false
		}
		return g.Where(func(other *cohort.Cohort) bool {
			return other.Entry.Func == c.Entry.Func && g.awaited[other] != g.awaited[c]
		}).Count() == 0
	}
	self := cohort.Set{c}
	pool := g.PoolOf(self)
	return pool != nil && pool.Spare == 0 && !pool.Serving() && pool.Size >= threshold.Few && 2*pool.Count(self) > pool.Size
}

// couldFill reports whether the holders can be all that a limit allows. A wait that does not say that
// it is a queue needs holders that are fewer than the waiters, and as many in every snapshot.
func (g *Graph) couldFill(r *Resource, h *Holding) bool {
	if r.Kind != Signal || h.Relation == Reentered && h.Holders[0].IsOwnTask() || h.Holders.Most(func(c *cohort.Cohort) bool {
		return c.Hold == graph.HoldsWorker || g.occupied[c] != nil || g.FillsOwnPool(c)
	}) {
		return true
	}
	waiting, holding := g.Waiting(r), g.Progress(h.Holders)
	// Tasks that merely pass through the same function get past; in a queue the waiters then do too.
	// If they only come back to the wait, it is the pause of a loop.
	passing := waiting.Motion == progress.Stuck && holding.Motion == progress.Moving && (waiting.Left == 0 || g.loopsBack(r, h.Holders))
	return !passing && (2*h.Holders.Count() <= r.Count() || holding.Motion == progress.Stuck && (r.Lead().Purpose.Owed() || r.Count() == 1))
}

// loopsBack reports whether some of a growing queue were among the holders in the snapshot before.
func (g *Graph) loopsBack(r *Resource, holders cohort.Set) bool {
	if !g.Waiting(r).Piling() || r.Lead().Kind != graph.Coroutine {
		return false // Other tasks are reused, and come back with the next job.
	}
	held, isHolder := map[graph.TaskID]bool{}, func(c *cohort.Cohort) bool { return holders.Any(c.SameWait) }
	for index, task := range g.Moments[g.Last()-1].Tasks {
		if c := g.At(g.Last()-1, graph.TaskIndex(index)); c.Kind == graph.Coroutine && isHolder(c) {
			held[task.ID] = true
		}
	}
	back := 0
	for task := range r.Waiters.Tasks() {
		if held[g.Now.Tasks[task].ID] {
			back++
		}
	}
	return 2*back > len(held)
}

// RestingBeside returns a lone task that waits for an event in a method of a lock's own type, or nil.
// It looks just like the object's background loop, and is not taken for the holder; but it may be.
func (g *Graph) RestingBeside(r *Resource) *cohort.Cohort {
	for _, c := range g.byCode(r) {
		if c.Relation >= SameType && c.Count == 1 && c.Resting() && !c.Idle() {
			return c.Cohort
		}
	}
	return nil
}

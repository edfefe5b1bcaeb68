package waitgraph

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/threshold"
)

// Go records no owners, but a process's memory shows who is yet to release a lock, and who has its address at hand.

// claimsOn returns the claims on an address.
func (g *Graph) claimsOn(address graph.Address) []graph.Claim {
	if g.claims == nil {
		g.claims = map[graph.Address][]graph.Claim{}
		for _, claim := range g.Now.Claims {
			g.claims[claim.Resource] = append(g.claims[claim.Resource], claim)
		}
	}
	return g.claims[address]
}

// deferredUnlocks returns the claims that make a goroutine the holder of a lock or a WaitGroup. If several are yet
// to unlock one mutex, some have let go by hand for a while, and nothing says which.
func (g *Graph) deferredUnlocks(address graph.Address) []graph.Claim {
	var exclusive, shared []graph.Claim
	for _, claim := range g.claimsOn(address) {
		switch {
		case claim.Basis == graph.LiveVariable, g.takesBack(claim):
		case claim.Basis == graph.DeferredUnlock:
			exclusive = append(exclusive, claim)
		default:
			shared = append(shared, claim)
		}
	}
	if len(exclusive) > 0 && !slices.ContainsFunc(exclusive, func(c graph.Claim) bool { return c.Task != exclusive[0].Task }) {
		return exclusive[len(exclusive)-1:]
	}
	return shared
}

// takesBack reports whether a goroutine may be waiting for a lock that it has let go of by hand: in the
// very function that has deferred the release, or for so short a time that a second read did not find it there.
func (g *Graph) takesBack(claim graph.Claim) bool {
	return g.Now.Tasks[claim.Task].Awaits == claim.Resource && (!claim.Confirmed || g.Of(claim.Task).Top.ID == claim.Frame)
}

// confirmedCycles returns the goroutines that wait for each other's locks, and still did at a second read.
func (g *Graph) confirmedCycles() *lockOwners {
	owners := &lockOwners{map[graph.TaskIndex]graph.Holding{}, map[graph.TaskIndex][]graph.TaskIndex{}}
	var waiters []graph.TaskIndex
	for _, claim := range g.Now.Claims {
		if !claim.Confirmed || !g.Of(claim.Task).Wait.IsLock() {
			continue
		}
		deferredUnlocks := g.deferredUnlocks(g.Now.Tasks[claim.Task].Awaits)
		if len(deferredUnlocks) == 1 && deferredUnlocks[0].Confirmed && deferredUnlocks[0].Basis == graph.DeferredUnlock && deferredUnlocks[0].Task != claim.Task {
			owners.of[claim.Task] = graph.Holding{Lock: deferredUnlocks[0].Resource, Task: deferredUnlocks[0].Task, Frame: deferredUnlocks[0].Frame}
			waiters = append(waiters, claim.Task)
		}
	}
	owners.findCycles(waiters)
	for _, task := range waiters {
		if owners.cycle[task] == nil {
			delete(owners.of, task)
		}
	}
	return owners
}

// awaitedAddresses returns how many of a resource's waiters want each lock, WaitGroup or channel, in the order
// of the addresses. Of a select only the sends count.
func (g *Graph) awaitedAddresses(r *Resource) ([]graph.Address, map[graph.Address]int) {
	waiters := map[graph.Address]int{}
	for task := range r.Waiters.Tasks() {
		waiters[g.Now.Tasks[task].Awaits]++
		for _, channel := range g.Now.ChannelsOf(task) {
			if channel.Address != g.Now.Tasks[task].Awaits && channel.IsSend() {
				waiters[channel.Address]++
			}
		}
	}
	delete(waiters, 0)
	return slices.Sorted(maps.Keys(waiters)), waiters
}

// deferringHolders returns the goroutines that are yet to release what r's waiters wait for, or nil.
func (g *Graph) deferringHolders(r *Resource) *Holding {
	if len(g.Now.Claims) == 0 || r.Kind != Lock && r.Lead().ParksOn != graph.WaitJoin {
		return nil
	}
	h := &Holding{Relation: Deferred, Depths: map[*cohort.Cohort]int{}}
	votes, explained := map[*cohort.Cohort]int{}, 0
	addresses, waiters := g.awaitedAddresses(r)
	for _, address := range addresses {
		kept := 0
		for _, claim := range g.deferredUnlocks(address) {
			holder, cycle := g.Of(claim.Task), g.lockOwners().cycle[claim.Task]
			if h.Cycle == nil {
				h.Cycle = cycle
			}
			if cycle == nil && !g.canKeep(r, claim) {
				continue
			}
			if _, seen := h.Depths[holder]; !seen {
				h.Holders, h.Depths[holder] = append(h.Holders, holder), max(slices.Index(holder.IDs, claim.Frame), 0)
			}
			votes[holder], kept = max(votes[holder], waiters[address]), waiters[address]
		}
		explained += kept
	}
	if len(h.Holders) == 0 || h.Cycle == nil && float64(explained) < threshold.Minor*float64(r.Count()) {
		return nil
	}
	// Of several readers, the one to blame is the one that will be the last to leave.
	slices.SortStableFunc(h.Holders, func(a, b *cohort.Cohort) int {
		return cmp.Or(votes[b]-votes[a], g.staying(r, b)-g.staying(r, a), cmp.Compare(b.MaxAge, a.MaxAge), b.Count-a.Count)
	})
	if r.Kind != Lock && len(h.Holders.Without(g.children(r))) == 0 {
		h.Relation = Started
	}
	return h
}

// canKeep strikes out a holder that is only a link to the next, or that cannot be what keeps the waiters.
func (g *Graph) canKeep(r *Resource, claim graph.Claim) bool {
	holder := g.Of(claim.Task)
	switch {
	case r.Kind != Lock:
		return !holder.Resting() && g.awaited[holder] != r
	case holder.Wait.IsLock() && !claim.Confirmed: // It has moved on since, and must close no cycle.
		return false
	case g.awaited[holder] == r:
		return g.Now.Tasks[claim.Task].Awaits == claim.Resource
	}
	// If the waiters get through while it stands still, it has let go by hand.
	return r.Objects() > 1 || holder.Count > 1 || g.Waiting(r).Motion != progress.Moving || g.Progress(cohort.Set{holder}).Oldest == 0
}

// staying ranks a holder by how unlikely it is to let go soon.
func (g *Graph) staying(r *Resource, c *cohort.Cohort) int {
	for i, stays := range [...]bool{g.awaited[c] == r, g.Progress(cohort.Set{c}).Motion == progress.Stuck, c.Purpose == callstack.ForLock, c.Parked()} {
		if stays {
			return -i
		}
	}
	return math.MinInt16
}

// withAddressUsers weighs the candidates by who has the address of r in a variable. If any does, those whom
// only nearby code links to the waiters are struck out.
func (g *Graph) withAddressUsers(r *Resource, candidates []candidate) []candidate {
	if len(g.Now.Claims) == 0 || r.Kind != Lock && r.Kind != Queue && r.Kind != Permits {
		return candidates
	}
	has := map[*cohort.Cohort]bool{}
	addresses, _ := g.awaitedAddresses(r)
	for _, address := range addresses {
		for _, claim := range g.claimsOn(address) {
			holder := g.Of(claim.Task)
			if _, seen := has[holder]; seen || g.awaited[holder] == r || len(has) == threshold.MaxCandidates {
				continue
			}
			c := candidate{holder, Match{HasAddress, max(slices.Index(holder.IDs, claim.Frame), 0)}}
			switch i := slices.IndexFunc(candidates, func(other candidate) bool { return other.Cohort == holder }); {
			case i >= 0:
				if has[holder] = true; candidates[i].Relation < SameType {
					candidates[i] = c
				}
			case r.Kind != Lock && holder.Wait == graph.WaitJoin: // It has only made the channel, and waits for its users.
				has[holder] = false
			default:
				if has[holder] = g.plausible(r, c); has[holder] {
					candidates = append(candidates, c)
				}
			}
		}
	}
	if !slices.ContainsFunc(candidates, func(c candidate) bool { return has[c.Cohort] }) {
		return candidates
	}
	return slices.DeleteFunc(candidates, func(c candidate) bool { return !has[c.Cohort] && c.Relation < HasAddress })
}

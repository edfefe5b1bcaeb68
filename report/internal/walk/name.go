package walk

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/rules"
)

// name says what kind of fault a trail ends in, and who and which line are to blame.
func name(g *waitgraph.Graph, t trail, root int, s strain.Strain) *fault.Fault {
	var f *fault.Fault
	switch r := t.resources[root]; {
	case t.cycle >= 0:
		f = nameCycle(g, t)
	case root < len(t.holders):
		f = nameHolders(g, r, t.holders[root], t.holders[len(t.holders)-1])
		// The way from the holders to the tasks that are blamed may be a mere guess.
		for _, link := range t.resources[root+1 : len(t.holders)] {
			if relation := g.Holding(link).Relation; relation < f.Weakest && !slices.Contains(t.holders[root], f.Cause[0]) {
				f.Weakest = relation
			}
		}
	default:
		if own := strain.Of(g, r); own.Level > strain.None {
			s.Sign = own.Sign
		}
		waiters := r.Waiters.Present()
		if root > 0 {
			waiters = cohort.Union(t.holders[root-1]).Where(func(c *cohort.Cohort) bool { return g.Awaited(c) == r })
		}
		if len(waiters) == 0 {
			waiters = r.Waiters.Present()
		}
		// A consumer that hands something on to nobody will never take the next item.
		f = nameWaiters(g, r, waiters, s.Sign)
		// A library's subtask has no line to change, but whoever started it has.
		for i := root - 1; i >= 0 && !f.Site.InApp() && g.Holding(t.resources[i]).Relation == waitgraph.Started; i-- {
			if starter := t.resources[i].Lead(); starter.InApp() {
				f.Site = starter.Site
			}
		}
		if root > 0 && r.Kind == waitgraph.Queue && t.resources[root-1].Kind != waitgraph.Workers && waiters[0].Wait == graph.WaitSend &&
			g.Waiting(r).Motion != progress.Moving && g.Waiting(t.resources[root-1]).Motion != progress.Moving {
			f.Rule, f.Kind = rules.StuckCall, rules.Deadlock
		}
	}
	f.Root, f.Sign = t.resources[root], s.Sign
	return f
}

func nameCycle(g *waitgraph.Graph, t trail) *fault.Fault {
	var cycle []*waitgraph.Resource
	var holders []cohort.Set
	for i, r := range t.resources[t.cycle:] {
		// A task that waits for its own subtask is no more than a link.
		if i > 0 && g.Holding(r).Relation == waitgraph.Started {
			holders[len(holders)-1] = t.holders[t.cycle+i]
		} else {
			cycle, holders = append(cycle, r), append(holders, t.holders[t.cycle+i])
		}
	}
	members, weakest, stated := cohort.Union(holders...), waitgraph.Stated, g.Holding(cycle[0]).Cycle
	if stated != nil {
		members, cycle = nil, nil
		for _, task := range stated {
			members = append(members, g.Of(task))
			if r := g.Awaited(g.Of(task)); !slices.Contains(cycle, r) {
				cycle = append(cycle, r)
			}
		}
		members = cohort.Union(members)
	}
	rule := rules.SelfWaitingPool
	for _, r := range cycle {
		if weakest = min(weakest, g.Holding(r).Relation); r.Kind == waitgraph.Lock {
			rule = rules.LockCycle
		}
	}
	// Any member would do. The order makes it the same in every dump, and one whose code can be changed.
	rank := func(c *cohort.Cohort) (rank int) {
		for _, r := range cycle {
			if h := g.Holding(r); h.Relation.Structural() && slices.Contains(h.Holders, c) && stated == nil {
				if rank = max(rank, 2*int(h.Relation)); h.Relation == waitgraph.Reentered {
					rank = 2 * int(waitgraph.Stated) // The callback is what differs from the usual way through.
				}
			}
		}
		if c.InApp() {
			rank++
		}
		if stated == nil && c.Count > len(cycle) && rank <= 1 {
			rank -= 2 // Most of a long queue are victims.
		}
		return rank
	}
	slices.SortStableFunc(members, func(a, b *cohort.Cohort) int { return cmp.Or(rank(b)-rank(a), a.Site.Compare(b.Site)) })
	f := fault.New(rule, strain.None, members)
	if depth := f.Stack.Index(func(frame *callstack.Frame) bool { return frame.IsInitializer }); depth >= 0 && members[0].Wait == graph.WaitClassInit {
		f.Site = f.Stack.At(depth)
	}
	if rule == rules.SelfWaitingPool {
		f.Site = ownStep(members[0], cycle[0].Waiters.Present().Without(members))
	}
	f.Cycle, f.Holders, f.Weakest, f.Proved = cycle, holders, weakest, stated != nil && weakest == waitgraph.Stated
	return f
}

// ownStep returns the innermost of a member's frames in the application that none of its victims has.
// The helper in which they all wait is not what closes the cycle.
func ownStep(member *cohort.Cohort, victims cohort.Set) *callstack.Frame {
	for depth, f := range member.Calls() {
		shared := victims.Any(func(c *cohort.Cohort) bool { return c.Site.Func == f.Func })
		if depth >= member.SiteDepth && depth < member.SiteDepth+threshold.CallDepth && f.InApp() && !shared && f.Func != member.Entry.Func && !f.IsMain {
			return f
		}
	}
	return member.Site
}

// nameHolders names a resource by its holders. doers are those, or the subtasks that they wait for.
func nameHolders(g *waitgraph.Graph, r *waitgraph.Resource, holders, doers cohort.Set) *fault.Fault {
	h, lead := g.Holding(r), holders[0]
	f := fault.New(rules.ResourceQueue, strain.None, doers)
	switch {
	case r.Kind == waitgraph.Lock:
		f = nameLockHolder(g, r, holders, doers[0])
	case r.Pin.Site != nil:
		f = fault.New(rules.PinnedCarriers, strain.None, h.Holders)
		f.Site = r.Pin.Site
	case r.Kind == waitgraph.EventLoop:
		f = fault.New(rules.BlockedEventLoop, strain.None, h.Holders)
	case r.Kind == waitgraph.Workers:
		// A pool with threads to spare has just grown by one for each close that never returns.
		if f.Rule = rules.FullPool; r.Pool.Spare > 0 && !r.Pool.AtLimit() && lead.Closes() {
			f.Kind = rules.Leak
		}
	case r.Kind == waitgraph.Carriers, r.Kind == waitgraph.Dispatcher:
		f.Rule = rules.RunQueue
	case r.Kind == waitgraph.Outside && h.Relation == waitgraph.PastTheCall:
		f = fault.New(rules.SharedCall, strain.None, holders)
	case r.Kind == waitgraph.Signal && h.Relation == waitgraph.HandedOver:
	case r.Kind == waitgraph.Signal && h.Relation.Structural() && holders.Count() == 1 && h.Holders.Count() < threshold.Few && (r.Lead().Purpose == callstack.ForResult || r.Lead().Suspended() || h.Relation == waitgraph.InsideTheCall):
		// Coroutines queue so at a Mutex, and the line to change is where that is held.
		if f = fault.New(rules.SharedCall, strain.None, holders); r.Lead().Suspended() && h.Relation == waitgraph.PastTheWait {
			f.Site = lead.SiteFor(h.Depths[lead])
		} else if h.Relation == waitgraph.InsideTheCall && g.Shares(lead, lead.Site) {
			f.Site = lead.SlowStep(h.Depths[lead]-1, func(step *callstack.Frame) bool { return g.Shares(lead, step) })
		}
	case r.Kind == waitgraph.Signal && r.Lead().Purpose.Owed() && h.Holders.Count() == 1 && r.Pool == nil:
		f.Kind = rules.Contention
	case lead.Is(catalog.Companion):
		f.Site = opener(g, lead)
	}
	if loop := g.LoopOf(f.Cause); loop != nil && f.Site == f.Stack.Site {
		f.Site = loop.Loop // The rest of the stack is wherever the last dump caught it.
		if p := g.Waiting(r); f.Rule == rules.ResourceQueue && h.Relation.Structural() && p.Trended() && p.Motion == progress.Stuck && p.Left == 0 {
			f.Kind = rules.Spin // It computes throughout, and finishes nobody's job.
		}
	}
	if f.Site == f.Stack.Site && f.Cause[0].Purpose == callstack.ForReply && r.Pin.Site == nil {
		f.Site = pastSharedClient(g, f.Cause[0])
	}
	if f.Site.IsInlinedCopy() && len(r.Waiters) > 0 && r.Lead().Site.Enclosing == f.Site.Enclosing {
		f.Site = r.Lead().Site
	}
	f.Weakest, f.Proved, f.Stalled = h.Relation, h.Relation == waitgraph.Stated && r.Kind != waitgraph.Workers && (lead.Parked() || r.Kind == waitgraph.Lock), cohort.Union(h.Holders, doers)
	if r.Kind >= waitgraph.Carriers || r.Entry != nil && r.Kind != waitgraph.Permits && lead.Passes(catalog.CoroutineThread) {
		f.Stalled = cohort.Union(f.Stalled, unscheduled(g, r, lead))
	}
	return f
}

func nameLockHolder(g *waitgraph.Graph, r *waitgraph.Resource, holders cohort.Set, doer *cohort.Cohort) *fault.Fault {
	f, holder := fault.New(rules.LockQueue, strain.None, holders), holders[0]
	if depth, known := g.Holding(r).Depths[holder]; known && (waitgraph.Match{Relation: g.Holding(r).Relation, Depth: depth}).ShowsWhereTaken(holder.Stack) {
		// The waiters are on that line too, so the lock is taken in the library that it calls.
		if holder.At(depth) == r.Lead().Site && !r.Lead().Top.InApp() && depth > holder.SiteDepth {
			depth--
		}
		f.Site = holder.SlowStep(depth, func(step *callstack.Frame) bool { return g.Shares(holder, step) })
	}
	// A wait in the application's own code can be ended only by another of its tasks, and those queue for the lock.
	inside := doer.Parked() && !doer.Purpose.Outside() && doer.Purpose != callstack.ForTime && (doer.Callee() == nil || doer.Callee().IsRuntime() || !doer.InApp()) &&
		(doer.Kind == graph.Goroutine || doer.Purpose != callstack.ForResult)
	switch stuck := g.Waiting(r).Motion == progress.Stuck; {
	case holder.Idle() && g.Holding(r).Relation == waitgraph.Stated:
		f = fault.New(rules.LockQueue, strain.None, r.Waiters.Present().Dominant())
		f.Kind = rules.Deadlock
	case stuck && inside:
		f.Kind, f.Site = rules.Deadlock, holder.Site
	case stuck && strain.Of(g, g.Awaited(holder)).Sign == strain.Spinning && holder.Is(catalog.Spins):
		f.Kind = rules.Spin
	}
	f.Doer = doer
	return f
}

// pastSharedClient returns the line from which a holder calls the application's own client package, if other
// code calls through that too. The client is not what keeps the resource.
func pastSharedClient(g *waitgraph.Graph, holder *cohort.Cohort) *callstack.Frame {
	inner := holder.Site
	for depth, f := range holder.Calls() {
		switch {
		case depth <= holder.SiteDepth:
		case f.Package == holder.Site.Package:
			inner = f
		case f.InApp() && !f.IsHandler && g.Shares(holder, inner):
			return f
		default:
			return holder.Site
		}
	}
	return holder.Site
}

// opener returns the application's line that opens what a watcher watches, if all who are seen to
// open one come from the same function. Otherwise the watcher is all that is known.
func opener(g *waitgraph.Graph, watcher *cohort.Cohort) *callstack.Frame {
	entry := watcher.Has(catalog.Companion)
	openers := g.Where(func(c *cohort.Cohort) bool { return c != watcher && c.InApp() && c.RelatedTo(entry) })
	if len(openers) == 0 || len(openers.Dominant()) < len(openers) {
		return watcher.Site
	}
	return openers[0].Site
}

// unscheduled returns the tasks that may only be waiting for a thread. One that has been woken looks
// just as it did asleep until it gets one.
func unscheduled(g *waitgraph.Graph, r *waitgraph.Resource, occupant *cohort.Cohort) cohort.Set {
	if occupant.Hold == graph.HoldsCarrier && !g.Carriers.Exhausted() {
		return nil
	}
	return g.Where(func(c *cohort.Cohort) bool {
		if occupant.Hold == graph.HoldsCarrier {
			return c.Kind == graph.VirtualThread || c.Kind == occupant.Kind
		}
		return c.Suspended() && (r.Kind != waitgraph.Workers || c.Entry.Func == occupant.Entry.Func || g.Waiting(g.Awaited(c)).Motion == progress.Moving)
	})
}

// nameWaiters names a wait for which nobody is seen to be to blame.
func nameWaiters(g *waitgraph.Graph, r *waitgraph.Resource, waiters cohort.Set, sign strain.Sign) *fault.Fault {
	lead, p := waiters[0], g.Waiting(r)
	f := fault.New(rules.StuckCall, strain.None, waiters)
	switch {
	case r.Kind == waitgraph.Lock:
		// Readers queue only behind a writer, which waits for a read lock that has not been released.
		if writers := r.Writers(); len(writers) > 0 && lead.Wait == graph.WaitReadLock {
			waiters = writers
		}
		if f = fault.New(rules.LockQueue, strain.None, waiters.Dominant()); p.Motion == progress.Stuck && sign == strain.Stuck && wouldShowHolder(g, waiters[0]) {
			f.Rule, f.Kind = rules.LockCycle, rules.Deadlock
		}
	case r.Kind == waitgraph.CPUs:
		// One computation is caught in many functions of a package, and goroutines that were just woken in a single one.
		busiest := cohort.Split(waiters, func(c *cohort.Cohort) string { return c.Site.Package })[0]
		f = fault.New(rules.RunQueue, strain.None, busiest).At(busiest.Dominant()[0].Stack)
	case sign == strain.Spinning:
		if f = fault.New(rules.BusyLoop, strain.None, waiters); r.Loop != nil {
			f.Site = r.Loop
		}
	case sign == strain.Copies && (lead.Idle() || !lead.InApp()), sign == strain.Piling && lead.Is(catalog.Client):
		f.Rule = rules.UnsharedClient
	case sign == strain.Orphaned, sign == strain.Unclosed, sign == strain.Copies:
		f.Rule = rules.Abandoned
	case lead.Kind == graph.Goroutine && lead.Hold == graph.HoldsThread && waiters.Count() >= threshold.VeryMany:
		f = fault.New(rules.HeldThreads, strain.None, waiters)
	case r.Kind == waitgraph.Permits, sign == strain.Backlog, r.Kind == waitgraph.Queue && sign != strain.Piling && (!p.Accumulated() || lead.Kind == graph.PlatformThread):
		f = fault.New(rules.ResourceQueue, strain.None, waiters.Dominant())
	case sign == strain.Piling && !lead.Purpose.Owed():
		f.Rule = rules.PileUp
	case lead.Purpose.Outside() && p.Size == progress.Steady && p.Arrived == 0 && areWorkers(g, waiters):
		f.Kind = rules.Saturation
	case lead.Kind == graph.PlatformThread && waiters.Count() > 1 && sign != strain.Piling:
		if f.Kind = rules.Saturation; lead.MayAwaitLock() {
			f.Kind = rules.Contention
		}
	}
	return f
}

// areWorkers reports whether a library has started the tasks at one go, and has called the application from them.
func areWorkers(g *waitgraph.Graph, tasks cohort.Set) bool {
	lead := tasks[0]
	ofLibrary := lead.Duty != cohort.Request && !lead.Entry.InApp() && !lead.Entry.IsRuntime()
	return ofLibrary && lead.InApp() && tasks.Count() > 1 && g.Lineage(tasks).Parents == 1
}

// wouldShowHolder reports whether the holder of the lock that c waits for would be seen. One who waits for a lock
// that other processes share wakes up now and then to ask again. A library's read lock may be kept by any
// request that has called it before, as by an open transaction.
func wouldShowHolder(g *waitgraph.Graph, c *cohort.Cohort) bool {
	inCall := func(other *cohort.Cohort) bool {
		return other.Duty == cohort.Request && other.Purpose == callstack.ForReply
	}
	if c.Wait == graph.WaitWriteLock && !c.Top.InApp() && g.Cohorts.Any(inCall) {
		return false
	}
	if c.Wait.IsLock() {
		return c.Wait != graph.WaitClassInit
	}
	return c.Kind == graph.PlatformThread && !c.Flags.Has(graph.Timed) && c.WaitsOn(graph.WaitJoin, graph.WaitCondition, graph.WaitPermit)
}

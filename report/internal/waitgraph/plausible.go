package waitgraph

import (
	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/threshold"
)

// plausible reports whether a candidate can be the holder, given what it does and how it fares.
func (g *Graph) plausible(r *Resource, c candidate) bool {
	switch {
	case g.queuesToo(r, c.Cohort):
		return g.canHoldWhileWaiting(r, c)
	case r.Kind != Lock && c.Kind == graph.Goroutine && c.Purpose == callstack.ForScheduler && c.Top == r.Lead().Top:
		return false // It has just been woken from the same wait.
	case c.Relation == KnownUse:
		return c.Wait != graph.WaitPoll // It would be at work if it could.
	case c.Wait == graph.WaitClassInit && c.Relation == InsideTheCall:
		return true
	case !g.keepsPace(r, c):
		return false
	case r.Kind == Lock:
		return g.canHoldLock(r, c)
	case r.Kind == Outside:
		return g.canAnswer(r, c)
	case r.mayBeNoQueue() && !r.outnumbers(c) && c.Hold != graph.HoldsWorker && !stuckTogether(r, c):
		return false
	case c.Relation.Structural():
		return canHoldShare(r, c)
	}
	return g.canServe(r, c)
}

// mayBeNoQueue reports whether the wait itself leaves open that the tasks are idle or in a delay.
func (r *Resource) mayBeNoQueue() bool {
	lead := r.Lead()
	return r.Kind == Signal && !lead.Purpose.Owed() || lead.Suspended() && lead.Top.InApp()
}

// stuckTogether reports whether a lone waiter is as old as a call that leaves the process.
func stuckTogether(r *Resource, c candidate) bool {
	return r.Count() == 1 && c.Purpose.Outside() && c.Purpose.Owed() && c.MaxAge > 0 && c.MaxAge >= r.Lead().MaxAge
}

// outnumbers reports whether there are at least two waiters for each task of a candidate.
func (r *Resource) outnumbers(c candidate) bool { return r.Count() >= 2*c.Count }

// queuesToo reports whether c waits for r itself, or in the very same way for its like.
func (g *Graph) queuesToo(r *Resource, c *cohort.Cohort) bool {
	lead := r.Lead()
	alike := c.Top == lead.Top && c.Purpose == lead.Purpose && !c.Top.IsRuntime()
	return g.awaited[c] == r || r.Kind != Lock && alike && (r.Kind != Outside || c.Count == 1 && !c.ParksOn.IsIO())
}

// canHoldWhileWaiting is for a waiter whose stack shows that it has the resource already. Such stacks
// are the rare ones, unless they are the very workers that serve it.
func (g *Graph) canHoldWhileWaiting(r *Resource, c candidate) bool {
	waiting := g.Waiting(r)
	switch {
	case c.Relation == Reentered && g.insideFramework(r, c):
		return false
	case c.Relation == Reentered && r.Kind != Lock && c.IsOwnTask():
		return !c.ParksOn.IsIO() && c.Purpose != callstack.ForInput && waiting.Motion != progress.Moving
	case c.Relation == Reentered && r.Kind != Lock && r.Kind != Outside:
		return waiting.Motion == progress.Stuck || (g.awaited[c.Cohort] == r && r.outnumbers(c) || g.FillsOwnPool(c.Cohort)) && (waiting.Motion != progress.Moving || c.Purpose.Owed())
	case g.awaited[c.Cohort] != r && c.Relation == PastTheCall && r.Kind == Signal:
		// It waits in the same way at a later step, with what it took at theirs.
		return waiting.Motion == progress.Stuck && waiting.Left == 0 && g.Waiting(g.awaited[c.Cohort]).Motion == progress.Stuck && r.outnumbers(c)
	case c.Relation < SameType, g.awaited[c.Cohort] != r, r.Kind == Outside:
		return false
	case c.Relation == PastTheCall && (r.Kind != Permits || !asksFrom(r, c.At(c.Depth).Func)):
		return false // Two branches of a dispatcher differ in just that way.
	case r.Kind == Lock && c.Kind != graph.Goroutine && c.Wait.IsLock() && c.Wait != graph.WaitWriteLock && len(r.Addresses) == 1 && !c.Relation.Structural():
		return false // The JVM's locks are reentrant but for an upgrade, and the other methods of its type are its wrappers.
	case r.Kind == Lock:
		// A rare few that each want a different lock, beside many that want the same ones, hold each other's.
		crossed := c.Count > 1 && c.Count == r.Objects() && len(g.addresses(cohort.Set{c.Cohort})) == c.Count && r.Count() >= threshold.VeryLongQueue
		// An object's own loop asks for its lock just as any caller does.
		nested := c.Relation.Structural() || c.At(c.Depth).Enclosing != c.Top.Enclosing && (c.At(c.Depth) != c.Entry || !c.Entry.Does(catalog.AboutIdle))
		secondRead := c.Wait == graph.WaitReadLock && c.Relation.Structural()
		return c.Count <= r.Objects()+1 && (crossed || nested) || secondRead
	case c.Relation == KnownUse, c.Relation == Consumer:
		return true
	case !r.outnumbers(c), !c.Relation.Structural() && r.Lead().Any(func(f *callstack.Frame) bool { return f == c.At(c.Depth) }):
		return false
	}
	// Holders are as many in every snapshot; a part of the queue grows with it.
	stuck := waiting.Motion == progress.Stuck && g.Counts(cohort.Set{c.Cohort}).Bounded()
	if r.Kind != Permits {
		return c.Relation >= InsideTheCall || stuck && waiting.Size == progress.Growing
	}
	return c.Relation.Structural() || stuck
}

// insideFramework reports whether what looks like a callback is just a framework that runs all the
// application's code, and has a client too. It keeps no task for itself that the wait could need.
func (g *Graph) insideFramework(r *Resource, c candidate) bool {
	own := r.Lead().Waiter
	ownWorkers := c.Entry.Module == own.Module && c.Duty != cohort.Request || g.FillsOwnPool(c.Cohort)
	return c.At(c.Depth).Owner != own.Owner && r.Lead().CalledFrom(own.Module) && !ownWorkers && !c.Reenters()
}

// asksFrom reports whether the function is the site of some of the waiters, where they ask for r.
func asksFrom(r *Resource, f *callstack.Func) bool {
	return r.Waiters.Any(func(w *cohort.Cohort) bool { return w.Count > 0 && w.Site.Func == f })
}

// keepsPace reports whether c fares as the holder of such a queue must: if nobody gets through, it is stuck too.
func (g *Graph) keepsPace(r *Resource, c candidate) bool {
	waiting := g.Waiting(r)
	// A first minute may be only just over, which a good relation outweighs.
	if old := waiting.Oldest > threshold.Long || waiting.Oldest == threshold.Long && r.Kind == Lock && c.Relation < SameType; old && c.MaxAge == 0 && c.Relation < SameReceiver && c.Parked() && c.Purpose != callstack.ForTime {
		return false
	}
	if r.Kind == Signal && c.Relation == InsideTheCall && waiting.Aged >= threshold.LongQueue && c.MaxAge == 0 && c.Purpose.Outside() {
		return false // A shared call began before those who wait for its result.
	}
	if waiting.Oldest >= threshold.Long && r.Kind != Lock && c.Relation <= SameType && c.Computes() {
		return false // Some task of a busy library is always running.
	}
	// A loop that never ends would let nobody through.
	if waiting.Motion == progress.Moving && waiting.Lasting() == 0 && !c.Relation.Structural() && c.Count == 1 && g.LoopOf(cohort.Set{c.Cohort}) != nil {
		return false
	}
	standstill := waiting.Motion == progress.Stuck && waiting.Tracked && waiting.Left == 0
	if !standstill || c.Relation >= PastTheWait {
		return true
	}
	// One that has only just come cannot have held them up all along.
	own := g.Progress(cohort.Set{c.Cohort})
	return (own.Motion != progress.Moving || g.oneTransfer(c.Cohort)) && (own.Before() > 0 || !c.Parked() && (r.Kind != Signal || c.Relation.Structural()))
}

func (g *Graph) canHoldLock(r *Resource, c candidate) bool {
	// An object's background loop shares its type and receiver, and a wait on a condition lets go of the lock.
	ownLoop := c.Resting() && (!c.Relation.Structural() || c.Relation == SameReceiver)
	if ownLoop || c.Wait == graph.WaitCondition && c.Relation != PastTheCall && c.Depth == c.TopDepth {
		return false
	}
	if g.queuesBehindWaiter(r, c.Cohort) {
		return false
	}
	// Those who have been through the lock and left it are further on in a caller too.
	bystanders := c.Relation == PastTheCall && !asksFrom(r, c.At(c.Depth).Func)
	if bystanders && (!c.Parked() || c.Purpose == callstack.Unexplained) {
		return false
	}
	manyLocks := len(r.Addresses) == 0 && c.Count < r.Count() && !bystanders
	few := c.Count <= r.Objects()+1 || manyLocks
	near := c.Relation > SamePackage || c.Relation == OnlyStuck || c.Relation == SamePackage && c.Purpose.Outside() && g.Waiting(r).Motion == progress.Stuck
	return (few || len(r.Writers()) > 0) && near && !g.inOtherObject(r, c)
}

// queuesBehindWaiter reports whether c asks for a lock in the very function in which one of r's waiters has got it.
// That waiter is then ahead of c, whatever their lines say.
func (g *Graph) queuesBehindWaiter(r *Resource, c *cohort.Cohort) bool {
	if !c.Wait.IsLock() || c.Count < threshold.Few || len(c.Tasks()) == 0 {
		return false
	}
	owner, stated := g.Owner(c.Tasks()[0])
	return stated && g.awaited[g.Of(owner)] == r && g.Of(owner).Any(func(f *callstack.Frame) bool { return f.Func == c.Waiter.Func })
}

// canAnswer is for a call through an asynchronous client. Its answer may be blocked in this very
// process: on the client's event loop, in the client's own task, or in a full pool of the same library's server.
func (g *Graph) canAnswer(r *Resource, c candidate) bool {
	lead := r.Lead()
	// A database's lock makes many wait in a call, behind a transaction that hangs further on.
	if c.Relation == PastTheCall && c.Count <= 2 && r.Count() >= threshold.VeryLongQueue && c.Purpose.Outside() && c.Top.Module != lead.Top.Module {
		return g.Progress(cohort.Set{c.Cohort}).Hung()
	}
	if lead.ParksOn.IsIO() || lead.Top.IsRuntime() && lead.Kind == graph.Goroutine || c.Resting() {
		return false
	}
	if loop := g.occupied[c.Cohort]; loop != nil {
		return loop.Kind == EventLoop && c.Parked() && lead.Callee() != nil && !lead.Callee().IsRuntime()
	}
	if c.Purpose == callstack.ForRoom && c.Wait == graph.WaitSend && c.Entry.Module == lead.Top.Module && c.Relation >= SamePackage {
		return r.outnumbers(c)
	}
	if c.Count == 1 && c.InApp() && c.Entry.Module == lead.Top.Module && c.Duty != cohort.Request && g.Waiting(r).Motion == progress.Stuck {
		return g.Progress(cohort.Set{c.Cohort}).Hung() // The client's own task hangs in a callback.
	}
	pool := g.PoolOf(cohort.Set{c.Cohort})
	return pool != nil && pool.Count(r.Waiters) == 0 && !lead.Top.IsRuntime() &&
		c.AnyCaller(func(f *callstack.Frame) bool { return f.Module == lead.Top.Module })
}

// canHoldShare is for a task whose stack is further on than the waiters'. If their wait does not say
// that it is a queue, they may as well be idle in a loop in which this one is writing to a slow client.
func canHoldShare(r *Resource, c candidate) bool {
	lead := r.Lead()
	if r.Kind == Permits {
		return true
	} else if c.Resting() || c.Is(catalog.ClientIO) && c.Purpose == callstack.ForOutput && r.Kind == Signal && c.Depth-c.SiteDepth < threshold.CallDepth {
		return false
	}
	// Any two tasks of one program share callers, so that relation needs support.
	sameJob := r.Kind == Queue && c.Entry.Func == lead.Entry.Func && c.Purpose != callstack.ForResult
	sameLibrary := lead.Purpose.Owed() && !c.At(c.Depth).InApp() && c.At(c.Depth).Module == lead.Top.Module
	return c.Relation != PastTheCall || sameJob || sameLibrary || lead.Suspended() && lead.Top.InApp() ||
		(lead.Suspended() || lead.MayAwaitLock()) && asksFrom(r, c.At(c.Depth).Func)
}

// canServe is for a task that only nearby code links to the waiters. It must be at work on something
// else, and not be one of those who wait for them, such as main.
func (g *Graph) canServe(r *Resource, c candidate) bool {
	lead := r.Lead()
	switch {
	case c.Resting(), c.Duty == cohort.Session, c.Entry.IsMain && !c.Entry.IsClosure():
		return false
	case r.Kind == Permits && c.Purpose == callstack.ForTime && c.IsShallow():
		return false // A pool's housekeeper sleeps between its rounds.
	case c.Suspended() && c.Top.InApp():
		// It may as well be in the delay of a loop, unless the queue moves or it is at a lock.
		return c.Relation >= SameType && (g.Waiting(r).Motion == progress.Moving || g.awaited[c.Cohort].Inlined())
	case c.Relation == Consumer:
		return c.Wait != graph.WaitJoin && c.AtWork() || c.Purpose == callstack.Unexplained && c.Top != c.Entry && c.Callee() != nil
	case c.Purpose.Outside() && c.InApp() && c.Depth > c.SiteDepth && !c.At(c.Depth).InApp() && !c.At(c.Depth).IsRuntime():
		return r.Kind != Queue || c.Entry.Func != lead.Entry.Func // The library is waiting for its callback, but not for a sender's.
	case c.Purpose == callstack.ForResult && c.Relation != OnlyStuck && !g.FillsOwnPool(c.Cohort), c.Purpose == callstack.ForTime && !c.InApp():
		return false
	case lead.Wait == graph.WaitSend && lead.Duty != cohort.Request && c.Purpose == callstack.ForOutput && c.Relation >= SamePackage && c.Count <= r.Count():
		return true // A stream's handler drains the queue that feeds it.
	case c.Entry.Func == lead.Entry.Func && !c.Entry.IsRuntime(), c.Duty == cohort.Request && c.Relation != OnlyStuck:
		// One request serves no other, though it may hold a permit in another method of their type.
		return r.Kind == Permits && c.Relation == SameType && c.Purpose != callstack.Unexplained
	}
	return c.Purpose.Owed() || c.Purpose == callstack.ForInput || c.Relation == SameType && c.Purpose != callstack.Unexplained || c.Relation == OnlyStuck
}

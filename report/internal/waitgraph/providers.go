package waitgraph

import (
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/threshold"
)

// A candidate is a cohort that may hold or serve a resource.
type candidate struct {
	*cohort.Cohort
	Match
}

// A provider proposes holders for a resource, from one kind of evidence. It serves every runtime.
type provider func(*Graph, *Resource) []candidate

var providers = []provider{(*Graph).byCatalog, (*Graph).byCode, (*Graph).byReceiver, (*Graph).bySubclass, (*Graph).byColleague, (*Graph).byWorkers, (*Graph).byElimination}

const unknownDepth = -1

// byCatalog finds the tasks whose frames are known to use a pool. The watcher of something that is
// open stands for its opener or, if that has moved on, for itself.
func (g *Graph) byCatalog(r *Resource) []candidate {
	if r.Kind != Permits || r.Entry == nil {
		return nil
	}
	var found []candidate
	for _, c := range g.Cohorts {
		depth := c.RelatedAt(r.Entry)
		switch {
		case depth < 0:
		case g.awaited[c] == r && !r.Waiters.Any(func(w *cohort.Cohort) bool { return w.Count > 0 && !w.RelatedTo(r.Entry) }) && !c.InsideCallback(depth):
			// The frame is just on the way to the wait.
		case !c.Is(catalog.Companion):
			found = append(found, candidate{c, Match{KnownUse, depth}})
		default:
			lineage := g.Lineage(cohort.Set{c})
			// If many more wait on a line than are open, it takes none to get there: earlier requests left these.
			openers := lineage.Living.Where(func(opener *cohort.Cohort) bool { return g.awaited[opener] != r || opener.Count <= 2*c.Count })
			if lineage.Orphaned || len(openers) == 0 {
				openers = cohort.Set{c}
			}
			for _, opener := range openers {
				found = append(found, candidate{opener, Match{KnownUse, unknownDepth}})
			}
		}
	}
	return found
}

// byCode compares the waiters' stacks with those of the tasks in the same functions, types and packages.
func (g *Graph) byCode(r *Resource) []candidate {
	var found []candidate
	for i, waiter := range r.Waiters[:min(len(r.Waiters), threshold.MaxWaiterPaths)] {
		if waiter.Count == 0 || i > 0 && g.compared > threshold.MaxComparisons {
			break
		}
		path := pathOf(waiter.Stack, waiter.Suspended())
		for _, other := range g.neighbours(waiter) {
			g.compared += len(other.IDs)
			match := path.compare(other.Stack, g.firstOwnFrame(r, other))
			if g.awaited[other] == r {
				match = reentry(other, match)
			}
			if r.Kind == Signal && match.Relation < Reentered && waiter.Purpose.Owed() && blockedInCallback(other, waiter.Waiter) {
				match = Match{Reentered, other.SiteDepth + 1}
			}
			if r.Kind == Lock && (match.Relation == Consumer || match.Relation == HandedOver) {
				match.Relation = SameType // Nobody serves a lock.
			}
			if depth := tookFastPath(waiter, other); r.Kind == Permits && depth >= 0 && match.Relation < InsideTheCall {
				match = Match{InsideTheCall, depth}
			}
			found = append(found, candidate{other, match})
		}
	}
	return found
}

// blockedInCallback reports whether c is a task of the library that own is of, which has called the
// application, and from there waits for one of that library's locks.
func blockedInCallback(c *cohort.Cohort, own *callstack.Frame) bool {
	ofLibrary := !own.InApp() && !own.IsRuntime() && c.Entry.Module == own.Module && c.Top.Module == own.Module
	return ofLibrary && c.InApp() && c.Purpose == callstack.ForLock && c.Count < threshold.Few && c.Duty != cohort.Request
}

// tookFastPath returns where other is in the very function at which waiter queues, and has called a
// job from there; or -1. A limiter often runs the job on an earlier line if it need not wait.
func tookFastPath(waiter, other *cohort.Cohort) int {
	depth := other.Index(func(f *callstack.Frame) bool { return f.Func == waiter.Top.Func })
	if depth <= other.TopDepth || !other.At(depth-1).IsClosure() || other.At(depth-1).Package == waiter.Top.Package {
		return -1
	}
	return depth
}

// firstOwnFrame returns the depth from which c's frames can show that it holds r. If it waits for r
// itself, the frames by which it asks are no evidence, unless it asks for another object's lock.
func (g *Graph) firstOwnFrame(r *Resource, c *cohort.Cohort) int {
	if !g.queuesToo(r, c) || r.Kind == Lock && c.Count <= r.Objects() && (r.Objects() > 1 || len(r.Addresses) == 0 && c.Kind != graph.Goroutine && c.Wait.IsLock()) {
		return 0
	}
	if r.Kind == Lock {
		return c.TopDepth + 1
	}
	return c.SiteDepth + 1
}

// reentry finds where a task is, further out on its own stack, in the very function in which it now
// waits, and at or past that point. So a sync.Once calls itself, and a transaction begins another.
func reentry(c *cohort.Cohort, otherwise Match) Match {
	asking, called := append(c.Inner(2), c.Site), c.Top
	for depth, f := range c.Calls() {
		again := f == c.Top && c.Kind == graph.Goroutine && c.Purpose == callstack.ForLock
		// An overload calls another of its name directly.
		past := depth > c.SiteDepth && f.Func != called.Func && c.InApp() && slices.ContainsFunc(asking, func(inner *callstack.Frame) bool {
			return f.Func == inner.Func && f.Line > inner.Line && !f.IsRuntime()
		})
		if depth > c.TopDepth && (again || past) && otherwise.Relation < InsideTheCall {
			return Match{InsideTheCall, depth}
		}
		called = f
	}
	return otherwise
}

// bySubclass finds who has begun to initialize a class whose initializer is on no stack. It waits first
// for the superclass, and so is among those whom the waiter's own initializer keeps out.
func (g *Graph) bySubclass(r *Resource) (found []candidate) {
	if r.Lead().Wait != graph.WaitClassInit {
		return nil
	}
	for task, c := range g.Where(func(c *cohort.Cohort) bool { return c.Wait == graph.WaitClassInit }).Tasks() {
		if owner, ok := g.Owner(task); ok && g.awaited[g.Of(owner)] == r {
			found = append(found, candidate{c, Match{InsideTheCall, c.TopDepth}})
		}
	}
	return found
}

// byColleague finds the odd one out among the tasks that do the same job as the waiters: they queue for
// a lock, and it is in a slow call. Layers of wrappers often leave no other trace of the holder.
func (g *Graph) byColleague(r *Resource) []candidate {
	if r.Kind != Lock || r.Count() < threshold.Several {
		return nil
	}
	var slow []*Resource
	for _, other := range g.Resources[:min(len(g.Resources), threshold.MaxQueues)] {
		c := other.Lead()
		if len(other.Waiters) == 0 || !c.Purpose.Outside() || c.Resting() || c.Duty == cohort.Session || g.Waiting(other).Motion == progress.Moving && !g.oneTransfer(c) {
			continue
		}
		colleague := r.Waiters.Any(func(w *cohort.Cohort) bool { return w.Entry.Func == c.Entry.Func && w.Duty == c.Duty })
		if colleague && (other.Count() <= r.Objects() || len(r.Writers()) > 0 && 2*other.Count() <= r.Count()) {
			slow = append(slow, other)
		}
	}
	if stuck := slices.DeleteFunc(slices.Clone(slow), func(other *Resource) bool { return g.Waiting(other).Motion != progress.Stuck }); len(stuck) > 0 {
		slow = stuck
	}
	if len(slow) != 1 {
		return nil
	}
	return withRelation(slow[0].Waiters.Present(), Colleague)
}

// oneTransfer reports whether one and the same task moves data in every snapshot. It uses CPU time, but gets no further.
func (g *Graph) oneTransfer(c *cohort.Cohort) bool {
	if c.Purpose != callstack.ForInput && c.Purpose != callstack.ForOutput || len(c.History) < threshold.TrendPoints || len(c.Tasks()) != 1 {
		return false
	}
	return !slices.ContainsFunc(c.History, func(here cohort.Presence) bool {
		return len(here.Tasks) != 1 || g.Moments[here.Moment].Tasks[here.Tasks[0]].ID != g.Now.Tasks[c.Tasks()[0]].ID
	})
}

// byWorkers finds a library's workers among a growing number of requests that nobody answers. They ask
// from inside a job for what only another job can give.
func (g *Graph) byWorkers(r *Resource) []candidate {
	if r.Kind != Signal && r.Kind != Queue || !r.Waiters.Serving() || !g.Waiting(r).Piling() {
		return nil
	}
	workers := r.Waiters.Where(func(c *cohort.Cohort) bool {
		return c.Duty != cohort.Request && c.InApp() && !c.Entry.InApp() && !c.Entry.IsRuntime()
	})
	if p := g.Progress(workers); workers.Count() == 0 || p.Growth() != 0 || p.Throughout < p.Now() {
		return nil
	}
	return withRelation(workers.Present(), Consumer)
}

func withRelation(s cohort.Set, relation Relation) (found []candidate) {
	for _, c := range s {
		found = append(found, candidate{c, Match{relation, unknownDepth}})
	}
	return found
}

// byElimination links a wait for a result to the other work that is blocked, since futures and
// callbacks leave no trace of who completes them.
func (g *Graph) byElimination(r *Resource) []candidate {
	lead := r.Lead()
	if r.Kind == Lock && (lead.Wait.IsLock() || !lead.Parked()) || r.Kind == Permits && r.Entry != nil && len(r.Entry.Related) > 0 {
		return nil
	}
	var found []candidate
	for _, other := range g.Resources[:min(len(g.Resources), threshold.MaxQueues)] {
		// A request completes nobody's future, but may hold a lock or a permit.
		holds := !other.Waiters.Serving() || r.Kind == Lock || r.Kind == Permits
		calls := other.Kind == Outside && other.Lead().Purpose.Owed() && other.Lead().InApp()
		// A library may hand out its channel, which leaves no frame of its own on the sender's stack.
		relays := r.Kind == Queue && other.Kind == Queue && lead.Top.InApp() && !other.Lead().InApp() && (other.Count() == 1 || 2*other.Count() <= r.Count())
		if other == r || !holds || !calls && !relays {
			continue
		}
		// Without a series or ages, only its being the one of its kind singles it out.
		if motion := g.Waiting(other).Motion; motion == progress.Stuck || relays && other.Count() == 1 && motion == progress.UnknownMotion {
			found = append(found, withRelation(other.Waiters.Present(), OnlyStuck)...)
		}
	}
	if r.Kind == Lock {
		return found
	}
	for _, loop := range g.loops {
		if loop.Count() == 1 && loop.Lead().InApp() && !loop.Waiters.Serving() && r.Waiters.Serving() {
			found = append(found, withRelation(loop.Waiters.Present(), OnlyStuck)...)
		}
	}
	for _, pool := range g.Workers(g.Last()) {
		if pool.Limits() && !pool.Serving() && pool.Count(r.Waiters) == 0 && pool.Busy.Most((*cohort.Cohort).AtWork) {
			found = append(found, withRelation(pool.Busy, OnlyStuck)...)
		}
	}
	for _, c := range g.parkedOnLoops {
		if c != lead && lead.Purpose.Owed() {
			found = append(found, candidate{c, Match{BlockedLoop, unknownDepth}})
		}
	}
	return found
}

// children returns the tasks that the waiters have started and now wait for. A profile names no
// parents, but a closure's name says which function started it.
func (g *Graph) children(r *Resource) cohort.Set {
	var children cohort.Set
	working := func(c *cohort.Cohort) bool {
		return !c.Resting() && c.Purpose != callstack.ForScheduler && g.awaited[c] != r
	}
	parents := 0
	if !g.Lineage(r.Waiters).Known {
		lead := r.Lead()
		near := lead.Inner(threshold.CallDepth)
		children = g.neighbours(lead).Where(func(c *cohort.Cohort) bool {
			return working(c) && c.Entry.Func != lead.Entry.Func && slices.ContainsFunc(near, func(f *callstack.Frame) bool {
				return !f.IsMain && (c.Starter.Func == f.Func || c.Entry.IsClosure() && c.Entry.Enclosing == f.Enclosing && c.Entry.Func != f.Func)
			})
		})
		parents = children.Count()
	}
	seen := map[*cohort.Cohort]bool{}
	for task := range r.Waiters.Tasks() {
		started := false
		for child := range g.Children(g.Last(), task) {
			if c := g.Of(child); working(c) {
				if started = true; !seen[c] {
					seen[c], children = true, append(children, c)
				}
			}
		}
		if started {
			parents++
		}
	}
	if float64(parents) < threshold.Half*float64(r.Count()) {
		return nil
	}
	return cohort.Union(children)
}

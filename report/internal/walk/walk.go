// Package walk follows waits from those who suffer to the task that waits for nothing else in the
// process, and names that end. All that lies upstream of it is a symptom.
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
)

// A trail is one walk: each resource's holders wait for the next.
type trail struct {
	resources []*waitgraph.Resource
	holders   []cohort.Set // of each resource that has any: those by whom the trail goes on
	cycle     int          // where in resources a cycle begins; -1 if there is none
}

// Faults walks from every resource that is under strain, and returns one fault for each end.
func Faults(g *waitgraph.Graph) []*fault.Fault {
	var faults []*fault.Fault
	byRoot := map[*waitgraph.Resource]*fault.Fault{}
	followed := 0
	for _, r := range g.Resources {
		if !strain.WorthJudging(g, r) || followed >= threshold.MaxQueues && r.Kind < waitgraph.Workers && r.Loop == nil {
			continue
		}
		followed++
		s := strain.Of(g, r)
		if s.Level == strain.None && r.Kind != waitgraph.Lock {
			continue
		}
		t := follow(g, r, s)
		if t.cycle >= 0 && t.provesItself(g) {
			s = strain.Strain{Level: strain.Alarm, Sign: max(s.Sign, strain.Stuck)}
		}
		if s.Level == strain.None {
			continue
		}
		root := t.root(g)
		f := byRoot[t.resources[root]]
		if f == nil {
			f = name(g, t, root, s)
			byRoot[f.Root], faults = f, append(faults, f)
			for _, member := range f.Cycle {
				byRoot[member] = f
			}
		}
		if f.Symptoms = append(f.Symptoms, fault.Symptom{Resource: r, Strain: s}); s.Level > f.Level || s.Level == f.Level && reach(t.resources[:root+1]) > reach(f.Path) {
			f.Level, f.Path = s.Level, t.resources[:root+1]
		}
	}
	return faults
}

// Blame returns the fault that there would be if a resource were under strain.
func Blame(g *waitgraph.Graph, r *waitgraph.Resource) *fault.Fault {
	s := strain.Strain{Level: strain.Alarm, Sign: strain.Backlogged}
	t := follow(g, r, s)
	root := t.root(g)
	f := name(g, t, root, s)
	f.Level, f.Path = s.Level, t.resources[:root+1]
	return f
}

func reach(path []*waitgraph.Resource) (tasks int) {
	for _, r := range path {
		tasks += r.Waiters.Count() + 1
	}
	return tasks
}

func follow(g *waitgraph.Graph, start *waitgraph.Resource, s strain.Strain) trail {
	t := trail{resources: []*waitgraph.Resource{start}, cycle: -1}
	if s.Sign == strain.Orphaned || s.Sign == strain.Copies || s.Sign == strain.Spinning {
		return t // The sign itself says that nobody else is involved.
	}
	for r := start; len(t.resources) <= threshold.MaxQueues; {
		h := g.Holding(r)
		// A guess may explain a fault, but must not make one.
		if len(h.Holders) == 0 || h.Relation < waitgraph.SameType && s.Level < strain.Alarm && r.Kind != waitgraph.Lock && !g.FillsOwnPool(h.Holders[0]) {
			break
		}
		holders := t.nextHolders(g, r, h)
		// That a library's own task is idle says less than where the application waits for it.
		if r.Kind == waitgraph.Permits && holders[0].Resting() && !holders[0].InApp() && !holders[0].Is(catalog.Companion) && r.Lead().InApp() {
			break
		}
		t.holders = append(t.holders, holders)
		if h.Cycle != nil {
			t.cycle = len(t.resources) - 1
			break
		}
		next := g.Awaited(holders[0])
		if occupied := g.Occupied(holders[0]); occupied != nil && atFaultAnyway(g, holders[0]) {
			if next = occupied; occupied == r {
				break
			}
		}
		if holders[0].Suspended() && r.Kind == waitgraph.Permits {
			next = cmp.Or(g.FullDispatcher(r), next)
		}
		if holders[0].Resting() {
			break
		}
		if at := slices.Index(t.resources, next); at >= 0 {
			if t.standsStill(g, at) {
				t.cycle = at
			}
			// A cycle begins at something that is held.
			if t.cycle == len(t.resources)-2 && g.Holding(next).Relation == waitgraph.Started {
				t.resources, t.holders, t.cycle = append(t.resources, next), append(t.holders, t.holders[at]), at+1
			}
			break
		}
		r, t.resources = next, append(t.resources, next)
	}
	return t.withoutGuessedCycle(g)
}

// withoutGuessedCycle ends a trail at the weakest edge of a cycle, if mere nearness in the code closes it. The
// stages of a pipeline are all near each other, and one that blocks stops those before it.
func (t trail) withoutGuessedCycle(g *waitgraph.Graph) trail {
	end := -1
	for i := t.cycle; t.cycle >= 0 && t.cycle < len(t.resources)-1 && i < len(t.resources); i++ {
		r := t.resources[i]
		if relation := g.Holding(r).Relation; r.Kind == waitgraph.Lock || relation == waitgraph.OwnPool || relation > waitgraph.SameType {
			continue
		}
		// A stage that only passes things on blocks in its own loop.
		if end < 0 || cmp.Or(cmp.Compare(g.Holding(t.resources[end]).Relation, g.Holding(r).Relation), len(r.Lead().IDs)-len(t.resources[end].Lead().IDs)) > 0 {
			end = i
		}
	}
	if end < 0 {
		return t
	}
	return trail{t.resources[:end+1], t.holders[:end], -1}
}

// nextHolders picks the holders to go on by. Any holder that finishes frees a pool, so those who lead back
// into the trail count only if there are no others.
func (t trail) nextHolders(g *waitgraph.Graph, r *waitgraph.Resource, h *waitgraph.Holding) cohort.Set {
	switch r.Kind {
	case waitgraph.Lock:
		return h.Holders.Where(func(c *cohort.Cohort) bool { return c.Site == h.Holders[0].Site })
	case waitgraph.Workers:
		return r.Pool.Dominant()
	}
	if h.Relation == waitgraph.Started && r.Lead().Purpose.Owed() {
		return h.Holders.Dominant() // A parent needs all of its subtasks.
	}
	if others := h.Holders.Where(func(c *cohort.Cohort) bool { return !slices.Contains(t.resources, g.Awaited(c)) }); len(others) > 0 {
		return others.Dominant()
	}
	return h.Holders.Dominant()
}

// atFaultAnyway reports whether c must not wait where it does, whatever for: on an event loop, or on
// a carrier that others need. A lock is different, since no code can avoid them all.
func atFaultAnyway(g *waitgraph.Graph, c *cohort.Cohort) bool {
	r := g.Occupied(c)
	if r.Kind == waitgraph.EventLoop {
		// The loop's own framework leaves the application no line to change, but a holder may.
		return c.Purpose != callstack.ForLock && c.Parked() && (c.InApp() || g.Holding(g.Awaited(c)).Relation != waitgraph.KnownUse)
	}
	return g.Starves(r) || !c.Passes(catalog.CompensatedWait) && c.Purpose != callstack.ForLock
}

// standsStill reports whether the cycle that begins at some place may be a deadlock.
func (t trail) standsStill(g *waitgraph.Graph, at int) bool {
	stated := true
	for i, r := range t.resources[at:] {
		holders := t.holders[at+i]
		stated = stated && r.Kind == waitgraph.Lock && g.Holding(r).Relation == waitgraph.Stated && holders[0].Wait != graph.WaitClassInit
		// With no carrier free, virtual threads would stand still without any cycle.
		if g.Progress(holders).Motion == progress.Moving || holders[0].Kind == graph.VirtualThread && g.Carriers.Exhausted() {
			return false
		}
	}
	return !stated // The owners would have shown it.
}

// provesItself reports whether a cycle is a fault however few wait behind it.
func (t trail) provesItself(g *waitgraph.Graph) bool {
	waiters, weakest := 0, waitgraph.Stated
	for _, r := range t.resources[t.cycle:] {
		// A wait that nothing explains may be a delay, unless it is seen to last.
		if r.Lead().Purpose == callstack.Unexplained && g.Waiting(r).Motion != progress.Stuck && !r.Inlined() {
			return false
		}
		waiters += r.Waiters.Count()
		if h := g.Holding(r); h.Relation != waitgraph.BlockedLoop {
			weakest = min(weakest, h.Relation)
		}
	}
	if weakest >= waitgraph.InsideTheCall || waiters >= threshold.LongQueue {
		return true
	}
	// One loop of a library can be found at a busy lock in every dump.
	first := t.resources[t.cycle]
	p := g.Waiting(first)
	lone := waiters == 1 && p.Oldest == 0 && !first.Lead().InApp()
	return weakest >= waitgraph.SameType && first.Kind == waitgraph.Lock && p.Motion == progress.Stuck && !p.Reused && !lone
}

// root returns the place in the trail of the resource to name: the last whose holders are seen. A lock
// or limit behind it that nobody is seen to hold is the deeper cause.
func (t trail) root(g *waitgraph.Graph) int {
	if t.cycle >= 0 {
		return t.cycle
	}
	root, last := -1, len(t.resources)-1
	for i := range t.holders {
		if !isLink(g, t.resources[i]) {
			root = i
		}
	}
	if root < 0 {
		return last
	}
	held, end := t.resources[root].Kind, t.resources[last].Kind
	if held != waitgraph.EventLoop && held != waitgraph.Carriers && (end == waitgraph.Lock || (end == waitgraph.Permits || end == waitgraph.Queue) && held != waitgraph.Lock) {
		return last
	}
	return root
}

// isLink reports whether tasks wait for other tasks to finish, rather than queue for anything.
func isLink(g *waitgraph.Graph, r *waitgraph.Resource) bool {
	h := g.Holding(r)
	// Senders that each have a receiver of their own are no queue either.
	paired := r.Kind == waitgraph.Queue && r.Count() >= threshold.Several && r.Count() <= h.Holders.Count() && !r.Lead().InApp()
	return h.Relation == waitgraph.Started || paired || r.Kind == waitgraph.Signal && r.Pool == nil && r.Count() <= h.Holders.Count() && r.Count() < threshold.Several
}

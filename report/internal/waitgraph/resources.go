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

// An identity tells resources apart: by the catalog's entry, or else by where the tasks wait.
type identity struct {
	purpose   callstack.Purpose
	kind      graph.TaskKind
	entry     *catalog.Entry
	top, site *callstack.Frame
	function  *callstack.Func
	lock      *cohort.Cohort
	line      graph.Frame
}

func (g *Graph) addAwaited() {
	sameLock := g.joinLocks(g.Ever.Where(func(c *cohort.Cohort) bool { return c.Purpose == callstack.ForLock }))
	for _, set := range g.partByPeer(cohort.Split(g.Ever, func(c *cohort.Cohort) identity { return identify(c, sameLock) })) {
		if set[0].Count == 0 {
			continue
		}
		r := &Resource{Kind: kindOf(set[0]), Entry: entryOf(set[0]), Waiters: set}
		for _, c := range set {
			g.awaited[c] = r
		}
		if r.Kind == Lock {
			r.Addresses = g.addresses(set)
		}
		if set.Any(func(c *cohort.Cohort) bool {
			return !c.Flags.Has(graph.System|graph.Carrier) && (!c.Flags.Has(graph.Stale) || c.Kind == graph.Coroutine)
		}) {
			g.Resources = append(g.Resources, r)
		}
	}
}

// partByPeer parts the calls that leave the process on one line, if those of some callers hang while the others
// get through. They share a helper, but not its other end.
func (g *Graph) partByPeer(sets []cohort.Set) []cohort.Set {
	var rest []cohort.Set
	for i, set := range sets[:min(len(sets), threshold.MaxQueues)] {
		if len(g.Moments) < 2 || len(set) < 2 || kindOf(set[0]) != Outside || set.Count() < threshold.LongQueue || g.Judge.Progress(set).Motion != progress.Moving {
			continue
		}
		callers := cohort.Split(set, func(c *cohort.Cohort) *callstack.Func { return c.Caller().Func })
		for _, calls := range callers[:min(len(callers), threshold.MaxWaiterPaths)] {
			if p := g.Judge.Progress(calls); len(callers) > 1 && p.Motion == progress.Stuck && p.Left == 0 && p.Stuck >= threshold.Several {
				rest = append(rest, set.Without(calls))
				sets[i] = calls
				break
			}
		}
	}
	for _, set := range rest {
		place, _ := slices.BinarySearchFunc(sets, set.Count(), func(other cohort.Set, count int) int { return count - other.Count() })
		sets = slices.Insert(sets, place, set)
	}
	return sets
}

func identify(c *cohort.Cohort, sameLock func(*cohort.Cohort) *cohort.Cohort) identity {
	id := identity{purpose: c.Purpose}
	switch entry := entryOf(c); {
	case c.Purpose == callstack.ForLock:
		id.lock = sameLock(c)
	case c.Purpose == callstack.ForScheduler:
		id.kind = c.Kind
	case c.Suspended() && c.Top.InApp() && c.Top.Line > 0 && c.Purpose != callstack.ForWork:
		// Kotlin gives every inlined withLock of a file the same line, past the file's end.
		id = identity{line: graph.Frame{Function: c.Top.Package, File: c.Top.File, Line: c.Top.Line}}
	case c.Purpose == callstack.ForPermit && entry != nil && len(entry.Related) > 0:
		id.entry = entry
	case c.Purpose == callstack.ForPermit && entry == nil:
		id.function = c.Waiter.Func
	case c.Purpose == callstack.Computing, c.Purpose == callstack.ForPermit:
		id.function, id.kind, id.entry = c.Site.Func, c.Kind, entry
	case c.Purpose == callstack.ForRoom && !c.Waiter.IsRuntime(), (c.MayAwaitLock() || c.Wait == graph.WaitCondition && c.Purpose == callstack.Unexplained) && c.Top.Origin == catalog.Library:
		id.top = c.Waiter
	case kindOf(c) == Outside && c.InApp():
		id.site, id.kind = c.Site, c.Kind
	default:
		id.top, id.site, id.kind = c.Top, c.Site, c.Kind
	}
	return id
}

func entryOf(c *cohort.Cohort) *catalog.Entry {
	return c.Has(catalog.PoolAcquire, catalog.RateLimit, catalog.BlockingCall, catalog.BlockingSend, catalog.ClientIO, catalog.Stream)
}

func kindOf(c *cohort.Cohort) Kind {
	switch c.Purpose {
	case callstack.ForLock:
		return Lock
	case callstack.ForPermit:
		return Permits
	case callstack.ForRoom:
		return Queue
	case callstack.Computing, callstack.ForTime:
		return Nothing
	case callstack.ForScheduler:
		return map[graph.TaskKind]Kind{graph.Goroutine: CPUs, graph.VirtualThread: Carriers, graph.Coroutine: Dispatcher}[c.Kind]
	}
	// A library's wait for an answer may be ended by a task of its own, unless it is known to leave the process.
	if c.Purpose.Outside() && (c.Wait.IsIO() || c.Wait == graph.WaitPoll || entryOf(c) != nil) {
		return Outside
	}
	return Signal
}

func (g *Graph) addresses(waiters cohort.Set) map[graph.Address]bool {
	addresses := map[graph.Address]bool{}
	var last graph.Address
	for task, c := range waiters.Tasks() {
		// A lock that is built from other waits parks each task on an object of its own.
		if address := g.Now.Tasks[task].Awaits; address != last && address != 0 && c.Wait.IsLock() {
			addresses[address], last = true, address
		}
	}
	return addresses
}

// joinLocks returns one cohort for all those that wait for the same locks. They share an address or,
// where the dump gives none, the type whose method takes the lock.
func (g *Graph) joinLocks(waiters cohort.Set) func(*cohort.Cohort) *cohort.Cohort {
	up := map[*cohort.Cohort]*cohort.Cohort{}
	root := func(c *cohort.Cohort) *cohort.Cohort {
		for up[c] != nil {
			if above := up[up[c]]; above != nil {
				up[c] = above
			}
			c = up[c]
		}
		return c
	}
	type name struct {
		address       graph.Address
		class         graph.StringID
		owner         string
		shared, built bool
	}
	first := map[name]*cohort.Cohort{}
	join := func(c *cohort.Cohort, n name) {
		if first[n] == nil {
			first[n] = c
		} else if a, b := root(first[n]), root(c); a != b {
			up[b] = a
		}
	}
	byCode := func(c *cohort.Cohort) name {
		n := name{owner: c.Waiter.Owner, built: !c.Wait.IsLock(), shared: c.WaitsOn(graph.WaitReadLock, graph.WaitWriteLock)}
		if c.Wait == graph.WaitClassInit {
			return name{class: c.Object}
		} else if n.owner == "" {
			n.owner = c.Waiter.Package
		}
		return n
	}
	var unaddressed cohort.Set
	for _, c := range waiters {
		addresses := g.addresses(cohort.Set{c})
		for address := range addresses {
			join(c, name{address: address})
		}
		if len(addresses) == 0 {
			unaddressed = append(unaddressed, c)
		} else if first[byCode(c)] == nil {
			first[byCode(c)] = c
		}
	}
	for _, c := range unaddressed {
		join(c, byCode(c))
	}
	if readers, writers := unpaired(unaddressed, root); len(readers) == 1 && len(writers) == 1 {
		up[readers[0]] = writers[0]
	}
	return root
}

// unpaired returns the read-write locks that only readers wait for, and those that only writers do. Readers
// wait only for a writer, so one of each are most likely the same lock, taken from two types.
func unpaired(waiters cohort.Set, lockOf func(*cohort.Cohort) *cohort.Cohort) (readers, writers cohort.Set) {
	for _, set := range cohort.Split(waiters.Present(), lockOf) {
		switch {
		case !set.Any(func(c *cohort.Cohort) bool { return c.Wait != graph.WaitReadLock }):
			readers = append(readers, lockOf(set[0]))
		case !set.Any(func(c *cohort.Cohort) bool { return c.Wait != graph.WaitWriteLock }):
			writers = append(writers, lockOf(set[0]))
		}
	}
	return readers, writers
}

// addThreads adds the resources whose holders the dump states by showing what runs on them.
func (g *Graph) addThreads() {
	for _, r := range g.Resources {
		switch {
		case r.Kind == CPUs:
			r.Waiters = g.Ever.Where(func(c *cohort.Cohort) bool {
				return c.Kind == graph.Goroutine && !c.Idle() && c.WaitsOn(graph.WaitScheduler, graph.NoWait)
			})
			if r.holding = (&Holding{}); len(r.Waiters) == 0 {
				r.Kind, r.Waiters = Nothing, g.Where(func(c *cohort.Cohort) bool { return g.awaited[c] == r })
			}
		case r.Kind == Carriers && g.Carriers.Exhausted():
			r.holding = &Holding{Holders: g.Carriers.Mounted, Relation: Stated}
		case r.Kind == Dispatcher:
			r.holding = &Holding{Relation: Stated, Holders: g.Where(func(c *cohort.Cohort) bool {
				return c.Kind == graph.Coroutine && c.Hold != graph.HoldsNothing && c.Purpose != callstack.ForScheduler && !c.Idle()
			})}
		case r.Kind == Carriers:
			r.holding = &Holding{}
		}
	}
	g.addLoops()
	g.addPins()
	type blocked struct {
		loop   *catalog.Entry
		site   *callstack.Func
		parked bool
	}
	onLoops := g.Where(func(c *cohort.Cohort) bool { return g.Loop(c) != nil })
	for _, set := range cohort.Split(onLoops, func(c *cohort.Cohort) blocked { return blocked{g.Loop(c), c.Site.Func, c.Parked()} }) {
		g.occupy(&Resource{Kind: EventLoop, Entry: g.Loop(set[0])}, set)
	}
	for _, pool := range g.Workers(g.Last()) {
		if pool.Limits() {
			g.Resources = append(g.Resources, &Resource{Kind: Workers, Entry: pool.Entry, Pool: pool, holding: &Holding{Holders: pool.Busy, Relation: Stated}})
		}
	}
}

func (g *Graph) occupy(r *Resource, occupants cohort.Set) {
	r.holding = &Holding{Holders: occupants, Relation: Stated}
	for _, c := range occupants {
		g.occupied[c] = r
	}
	g.Resources = append(g.Resources, r)
}

package cohort

import (
	"iter"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/threshold"
)

// A Key names a task across the series. Coroutines and threads number themselves apart.
type Key graph.TaskID

// KeyOf returns the key of the task of some kind that has an id.
func KeyOf(id graph.TaskID, kind graph.TaskKind) Key {
	if kind == graph.Coroutine {
		return ^Key(id)
	}
	return Key(id)
}

// families knows who started whom in one snapshot. Each index is that of a task plus one, or zero.
type families struct {
	parent, firstChild, nextSibling []graph.TaskIndex
}

func (p *Process) familiesAt(moment int) *families {
	if p.families[moment] == nil {
		p.families[moment] = newFamilies(p.Moments[moment])
	}
	return p.families[moment]
}

func newFamilies(snapshot *graph.Snapshot) *families {
	count := len(snapshot.Tasks)
	key := func(id graph.TaskID, i int) Key { return KeyOf(id, snapshot.Groups[snapshot.Tasks[i].Group].Kind) }
	parents := map[Key]graph.TaskIndex{}
	var highest graph.TaskID
	for i := range snapshot.Tasks {
		if id := snapshot.Tasks[i].Parent; id != 0 && (i == 0 || id != snapshot.Tasks[i-1].Parent) {
			parents[key(id, i)], highest = 0, max(highest, id)
		}
	}
	for i := range snapshot.Tasks {
		if id := snapshot.Tasks[i].ID; id <= highest {
			if _, ok := parents[key(id, i)]; ok {
				parents[key(id, i)] = graph.TaskIndex(i) + 1
			}
		}
	}
	f := &families{make([]graph.TaskIndex, count), make([]graph.TaskIndex, count), make([]graph.TaskIndex, count)}
	for i := range snapshot.Tasks {
		if id := snapshot.Tasks[i].Parent; i > 0 && id == snapshot.Tasks[i-1].Parent {
			f.parent[i] = f.parent[i-1]
		} else if id != 0 {
			f.parent[i] = parents[key(id, i)]
		}
		if parent := f.parent[i]; parent != 0 {
			f.nextSibling[i], f.firstChild[parent-1] = f.firstChild[parent-1], graph.TaskIndex(i)+1
		}
	}
	return f
}

// Parent returns the task of Now that started this one or owns its scope, if it is still alive.
func (p *Process) Parent(task graph.TaskIndex) (graph.TaskIndex, bool) {
	parent := p.familiesAt(p.Last()).parent[task]
	return parent - 1, parent != 0
}

// Children yields the tasks that a task of some moment has started.
func (p *Process) Children(moment int, task graph.TaskIndex) iter.Seq[graph.TaskIndex] {
	return func(yield func(graph.TaskIndex) bool) {
		f := p.familiesAt(moment)
		for child := f.firstChild[task]; child != 0 && yield(child-1); child = f.nextSibling[child-1] {
		}
	}
}

// Watcher returns the id of the companion that lives just as long as a task's present request, or zero.
func (p *Process) Watcher(moment int, task graph.TaskIndex) graph.TaskID {
	watched := p.At(moment, task).Landmark(catalog.WatchedRequest)
	if watched == nil {
		return 0
	}
	for child := range p.Children(moment, task) {
		if p.At(moment, child).RelatedTo(watched) {
			return p.Moments[moment].Tasks[child].ID
		}
	}
	return 0
}

// Unwatched returns how many requests of a set have nothing left that watches or reads their
// connection. That is so once the client has gone.
func (p *Process) Unwatched(s Set) int {
	if len(s) == 0 || !s[0].Passes(catalog.WatchedRequest) || !p.Now.Evidence.Has(graph.AllGoroutines) {
		return 0
	}
	watched := s[0].Landmark(catalog.WatchedRequest)
	watches := func(c *Cohort) bool {
		return c.RelatedTo(watched) || c.Purpose == callstack.ForInput && !c.Passes(catalog.FileIO)
	}
	if !p.Lineage(s).Known {
		return max(s.Count()-p.Where(watches).Count(), 0)
	}
	unwatched := 0
	for task := range s.Tasks() {
		unwatched++
		for child := range p.Children(p.Last(), task) {
			if watches(p.Of(child)) {
				unwatched--
				break
			}
		}
	}
	return unwatched
}

// A Lineage says what became of those who started some tasks.
type Lineage struct {
	Known    bool // the dump says who started them
	Parents  int  // distinct, dead or alive
	Orphaned bool // nearly all have lost their parent, or it has since gone idle
	Living   Set  // the cohorts of the other parents
}

// Lineage looks up the parents of a set.
func (p *Process) Lineage(s Set) Lineage {
	var living Set
	var listed, alive bitset
	var lastDead graph.TaskID
	dead, parents, orphans := map[graph.TaskID]bool{}, 0, 0
	for task := range s.Tasks() {
		parent, lives := p.Parent(task)
		if !lives {
			if orphans++; p.Now.Tasks[task].Parent != lastDead {
				lastDead = p.Now.Tasks[task].Parent
				dead[lastDead] = true
			}
			continue
		}
		if alive.add(int(parent)) {
			parents++
		}
		// A goroutine that served a request lives on with its connection, but that request is over.
		if c := p.Of(parent); c.Idle() && c.Wait != graph.WaitPoll {
			orphans++
		} else if listed.add(c.serial) {
			living = append(living, c)
		}
	}
	delete(dead, 0)
	parents += len(dead)
	slices.SortFunc(living, compare)
	l := Lineage{Known: parents > 0, Parents: parents, Living: living}
	if l.Orphaned = float64(orphans) >= threshold.Most*float64(s.Count()); !l.Known {
		// Before Go 1.21 a dump names the go statement, but not who ran it.
		starter := s[0].Starter
		l.Orphaned = starter.Known() && s[0].Kind == graph.Goroutine && !p.Cohorts.Any(func(c *Cohort) bool {
			return c.Any(func(f *callstack.Frame) bool { return f.Func == starter.Func })
		})
	}
	return l
}

// markInbound tells the readers of a server's connections from those of a client's, which look the same.
// The names may say, and otherwise a server is code that also accepts.
func (p *Process) markInbound() {
	accepts := map[string]bool{}
	for _, c := range p.Ever {
		if c.Wait == graph.WaitPoll && c.Any(func(f *callstack.Frame) bool { return f.Does(catalog.AboutAccept) }) {
			for _, f := range c.Calls() {
				accepts[f.Module] = !f.IsRuntime()
			}
		}
	}
	for _, c := range p.Ever {
		reads := c.Purpose == callstack.ForInput && c.Wait != graph.WaitSyscall || c.Wait == graph.WaitNetwork && c.Is(catalog.Connection)
		if c.Inbound = c.Duty == Session || c.Is(catalog.Idle) && (c.Wait == graph.WaitNetwork || c.Is(catalog.Handler)); c.Inbound || !reads {
			continue
		}
		serves := func(f *callstack.Frame) bool { return !f.IsPlumbing() && f.BelongsTo(catalog.AboutServer) }
		c.Inbound = c.Is(catalog.ClientIO) || c.Any(serves) || serves(c.Starter) || !c.Starter.Does(catalog.AboutConnect) &&
			(c.InApp() && c.Kind != graph.Goroutine || c.Entry.InApp() || c.Any(func(f *callstack.Frame) bool { return accepts[f.Module] }))
	}
	p.markRequests()
	p.Inbound = p.Ever.Where(func(c *Cohort) bool { return c.Inbound })
	p.Sessions = p.Inbound.Where(func(c *Cohort) bool { return !c.Is(catalog.Idle) || !c.Passes(catalog.WatchedRequest) }).Count()
}

// markRequests finds the requests of a server with a task for each connection, in any protocol. They run the
// same loop as the tasks that wait for their client to speak, but have been called away from it.
func (p *Process) markRequests() {
	loops := map[*callstack.Func]bool{}
	for _, c := range p.Ever {
		if !c.Inbound || !c.ParksOn.IsIO() || !c.Resting() {
			continue
		}
		// The outermost function may only be a wrapper that starts all sorts of tasks, unless it does the reading itself.
		if outer := c.Outer(threshold.CallDepth); len(outer) > 0 {
			loops[outer[len(outer)/2].Func] = true
			if len(outer) > 1 && outer[1].OnlyDoes(catalog.AboutRead) {
				loops[outer[0].Func] = true
			}
		}
	}
	for _, c := range p.Ever {
		if len(loops) == 0 || c.Duty != UnknownDuty || c.Inbound || !c.AtWork() || c.Pumps() {
			continue
		}
		if outer := c.Outer(threshold.CallDepth); len(outer) == threshold.CallDepth && (loops[outer[0].Func] || loops[outer[1].Func]) {
			c.Duty = Request
		}
	}
}

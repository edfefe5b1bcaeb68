package view

import (
	"cmp"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/catalog"
)

// A Cohort is the tasks that do the same thing: the same wait, reached by the same path through the
// application. Unlike a group it ignores the frames of libraries, and it spans the whole series.
type Cohort struct {
	*Stack
	Kind    graph.TaskKind
	Wait    graph.Wait // as the catalog reads it; see [Stack.Waits]
	Hold    graph.Hold
	Flags   graph.Flags
	Object  graph.StringID
	Starter graph.FrameID // where the tasks were started, if known
	Origin  graph.StackID
	Idle    bool // it waits for work, or is the runtime's own

	Count          int // in the newest snapshot
	MinAge, MaxAge graph.Seconds

	born    int        // its place in the order in which cohorts were made
	parksOn graph.Wait // the wait that the dump states
	history []presence // the moments that have any of these tasks, in order
}

type presence struct {
	moment, count int
	tasks         []graph.TaskIndex
}

type cohortKey struct {
	path    uint64
	starter graph.FrameID
	flags   graph.Flags
	kind    graph.TaskKind
	wait    graph.Wait
	hold    graph.Hold
}

// Has returns the entry that gives the cohort one of the roles, or nil.
func (c *Cohort) Has(roles ...catalog.Role) *catalog.Entry { return c.Role(c.parksOn, roles...) }

// Is reports whether the cohort has one of the roles.
func (c *Cohort) Is(roles ...catalog.Role) bool { return c.Has(roles...) != nil }

// Shape returns the cohort in the graph's vocabulary.
func (c *Cohort) Shape() graph.Shape {
	return graph.Shape{Kind: c.Kind, Wait: c.Wait, Hold: c.Hold, Flags: c.Flags}
}

// Parked reports whether the tasks are known to be waiting or blocked.
func (c *Cohort) Parked() bool { return c.Shape().Parked() }

// WaitsOn reports whether the cohort's wait is one of these.
func (c *Cohort) WaitsOn(waits ...graph.Wait) bool { return slices.Contains(waits, c.Wait) }

// Tasks returns the cohort's tasks in the newest snapshot. A profile has none.
func (c *Cohort) Tasks() []graph.TaskIndex {
	if c.Count == 0 {
		return nil
	}
	return c.history[len(c.history)-1].tasks
}

func (v *View) sortIntoCohorts() {
	v.cohortOf = make([][]*Cohort, len(v.Moments))
	index := cohortIndex{View: v, exact: make(map[cohortKey]*Cohort, len(v.Now.Groups)), loose: map[cohortKey]*Cohort{}}
	// The newest snapshot comes first, so that a cohort is described as it is now.
	for moment, snapshot := range slices.Backward(v.Moments) {
		v.cohortOf[moment] = make([]*Cohort, len(snapshot.Groups))
		for id := range snapshot.Groups {
			v.cohortOf[moment][id] = index.cohort(snapshot.Groups[id].Shape, snapshot == v.Now)
		}
	}
	for moment, snapshot := range v.Moments {
		v.addHistory(moment, snapshot)
	}
	v.gone = v.gone.Where(func(c *Cohort) bool { return c.Count == 0 })
	v.sortCohorts()
}

// sortCohorts decides most comparisons by keys that lie together, since there can be very many cohorts.
func (v *View) sortCohorts() {
	type keyed struct {
		count int
		start [4]int32 // the first frames of the path
		*Cohort
	}
	all := make([]keyed, len(v.Cohorts))
	for i, c := range v.Cohorts {
		all[i] = keyed{count: c.Count, Cohort: c}
		for depth, frame := range c.Path[:min(len(c.Path), len(all[i].start))] {
			all[i].start[depth] = v.frameOrder[frame] + 1
		}
	}
	slices.SortFunc(all, func(a, b keyed) int {
		if a.count != b.count {
			return b.count - a.count
		} else if a.start != b.start {
			return slices.Compare(a.start[:], b.start[:])
		}
		return v.compare(a.Cohort, b.Cohort)
	})
	for i := range all {
		v.Cohorts[i] = all[i].Cohort
	}
}

// A cohortIndex finds the cohort of a shape.
type cohortIndex struct {
	*View
	exact, loose map[cohortKey]*Cohort
}

func (x cohortIndex) cohort(shape graph.Shape, now bool) *Cohort {
	fresh := x.describe(shape)
	key := x.keyOf(&fresh)
	if c := x.exact[key]; c != nil {
		return c
	}
	// A format that only the newest moment has can add a leak verdict, or a coroutine's thread with
	// its outer frames. The tasks are still the same.
	loose, borrowed := key, shape.Kind == graph.Coroutine && shape.Hold == graph.HoldsWorker
	if loose.flags &^= graph.Leaked; borrowed {
		loose.path, loose.starter = uint64(fresh.Site), 0
	}
	if c := x.loose[loose]; c != nil && !now {
		return c
	}
	c := new(fresh)
	c.born = len(x.gone)
	x.exact[key], x.gone = c, append(x.gone, c)
	if now && (borrowed || shape.Flags.Has(graph.Leaked)) {
		x.loose[loose] = c
	}
	return c
}

func (v *View) addHistory(moment int, snapshot *graph.Snapshot) {
	cohorts := v.cohortOf[moment]
	for id, c := range cohorts {
		if len(c.history) == 0 || c.history[len(c.history)-1].moment != moment {
			c.history = append(c.history, presence{moment: moment})
		}
		c.history[len(c.history)-1].count += snapshot.Groups[id].Count
		if snapshot == v.Now {
			v.addToNow(c, snapshot.Groups[id])
		}
	}
	for index := range snapshot.Tasks {
		c := cohorts[snapshot.Tasks[index].Group]
		here := &c.history[len(c.history)-1]
		if here.tasks == nil {
			here.tasks = make([]graph.TaskIndex, 0, min(here.count, len(snapshot.Tasks)))
		}
		here.tasks = append(here.tasks, graph.TaskIndex(index))
	}
}

func (v *View) addToNow(c *Cohort, group graph.Group) {
	if c.Count == 0 {
		c.MinAge = group.MinAge
		v.Cohorts = append(v.Cohorts, c)
	}
	c.Count += group.Count
	c.MinAge, c.MaxAge = min(c.MinAge, group.MinAge), max(c.MaxAge, group.MaxAge)
}

func (v *View) describe(shape graph.Shape) Cohort {
	stack, creator := v.Stack(shape.Stack), v.Stack(shape.Creator)
	if shape.Kind == graph.Coroutine && !stack.InApp && creator.InApp {
		// A flow operator's coroutine, or one that never ran, is known only by where it was started.
		borrowed := *stack
		borrowed.Path, borrowed.Site, borrowed.InApp = creator.Path, creator.Site, true
		stack = &borrowed
	}
	if own := v.Stack(shape.Origin); shape.Kind == graph.Coroutine && own.InApp && own.Site == stack.Site {
		// A thread's stack ends where the coroutine was resumed, but the coroutine's own has its callers.
		whole := *stack
		whole.Path, stack = own.Path, &whole
	}
	c := Cohort{
		Stack: stack, Kind: shape.Kind, Wait: stack.Waits(shape.Wait), Hold: shape.Hold, Flags: shape.Flags,
		Object: shape.Object, Starter: creator.Site, Origin: shape.Origin, parksOn: shape.Wait,
	}
	stackless := shape.Stack == 0 && shape.Kind == graph.PlatformThread
	c.Idle = shape.Flags.Has(graph.System|graph.Carrier|graph.Stale) || stackless || shape.Wait == graph.WaitRuntime && !stack.InApp ||
		shape.Wait == graph.WaitPoll || c.Is(catalog.Idle, catalog.Client, catalog.Connection, catalog.Companion)
	return c
}

func (v *View) keyOf(c *Cohort) cohortKey {
	const prime = 1099511628211
	path := uint64(len(c.Path))
	for _, frame := range c.Path {
		path = (path^uint64(frame))*prime + path>>29
	}
	for _, hit := range c.Hits {
		for _, letter := range []byte(hit.Name) {
			path = (path ^ uint64(letter)) * prime
		}
	}
	return cohortKey{path, c.Starter, c.Flags &^ (graph.Truncated | graph.Timed), c.Kind, c.Wait, c.Hold}
}

// compare orders cohorts by size and then by their frames, so that the order of tasks in a dump
// decides nothing.
func (v *View) compare(a, b *Cohort) int {
	if a.Count != b.Count {
		return b.Count - a.Count
	}
	if order := slices.CompareFunc(a.Path, b.Path, v.CompareFrames); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Wait, b.Wait),
		cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Hold, b.Hold), cmp.Compare(a.Flags, b.Flags), v.CompareFrames(a.Starter, b.Starter), a.born-b.born)
}

// CompareFrames orders frames by function and line.
func (v *View) CompareFrames(a, b graph.FrameID) int { return int(v.frameOrder[a] - v.frameOrder[b]) }

func orderFrames(symbols *graph.Symbols) []int32 {
	frames, order := make([]graph.FrameID, symbols.Frames()), make([]int32, symbols.Frames())
	for i := range frames {
		frames[i] = graph.FrameID(i)
	}
	slices.SortFunc(frames, func(a, b graph.FrameID) int {
		x, y := symbols.Frame(a), symbols.Frame(b)
		return cmp.Or(strings.Compare(x.Function, y.Function), x.Line-y.Line, strings.Compare(x.File, y.File))
	})
	for place, frame := range frames {
		order[frame] = int32(place)
	}
	return order
}

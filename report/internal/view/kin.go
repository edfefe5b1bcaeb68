package view

import (
	"taskdump/graph"
	"taskdump/report/catalog"
)

// families sorts the tasks of Now by who started them. Family 0 is those of which that is not known.
type families struct {
	of      []uint32          // by task
	parents []graph.TaskIndex // by family: the parent's index plus one, or zero if it is gone
	seenIn  []uint32          // by family: the last walk that met it
	walk    uint32
}

func (v *View) families() *families {
	if v.kin != nil {
		return v.kin
	}
	// Coroutines and threads number themselves apart.
	key := func(id graph.TaskID, task *graph.Task) graph.TaskID {
		if v.Now.Groups[task.Group].Kind == graph.Coroutine {
			return ^id
		}
		return id
	}
	tasks := v.Now.Tasks
	v.kin = &families{of: make([]uint32, len(tasks))}
	byParent := map[graph.TaskID]uint32{}
	var highest graph.TaskID
	for i := range tasks {
		switch task := &tasks[i]; {
		case task.Parent == 0:
		case i > 0 && key(task.Parent, task) == key(tasks[i-1].Parent, &tasks[i-1]):
			v.kin.of[i] = v.kin.of[i-1]
		default:
			parent := key(task.Parent, task)
			if v.kin.of[i] = byParent[parent]; v.kin.of[i] == 0 {
				v.kin.of[i] = uint32(len(byParent) + 1)
				byParent[parent], highest = v.kin.of[i], max(highest, task.Parent)
			}
		}
	}
	v.kin.parents, v.kin.seenIn = make([]graph.TaskIndex, len(byParent)+1), make([]uint32, len(byParent)+1)
	for i := range tasks {
		if task := &tasks[i]; task.ID <= highest {
			if family := byParent[key(task.ID, task)]; family != 0 {
				v.kin.parents[family] = graph.TaskIndex(i) + 1
			}
		}
	}
	return v.kin
}

// meets reports whether a task is the first of its family in this walk.
func (f *families) meets(task graph.TaskIndex) bool {
	family := f.of[task]
	first := family != 0 && f.seenIn[family] != f.walk
	f.seenIn[family] = f.walk
	return first
}

// Parent returns the task of Now that started this one or owns its scope, if it is still alive.
func (v *View) Parent(task graph.TaskIndex) (graph.TaskIndex, bool) {
	kin := v.families()
	parent := kin.parents[kin.of[task]]
	return parent - 1, parent != 0
}

// A Lineage says what became of those who started some tasks.
type Lineage struct {
	Known   bool // the dump says who started them
	Parents int  // distinct, dead or alive
	Orphans int  // the tasks whose parent is gone, or has since gone idle
	Living  Set  // the cohorts of the other parents
}

// Orphaned reports whether nearly all of count tasks have lost their parent.
func (l Lineage) Orphaned(count int) bool { return l.Known && 5*l.Orphans >= 4*count }

// Lineage looks up the parents of a set.
func (v *View) Lineage(s Set) Lineage {
	var l Lineage
	living, kin := map[*Cohort]bool{}, v.families()
	kin.walk++
	for _, c := range s {
		for _, task := range c.Tasks() {
			first := kin.meets(task)
			if first {
				l.Known, l.Parents = true, l.Parents+1
			}
			// A goroutine that served a request lives on with its connection, but that request is over.
			if parent, alive := v.Parent(task); !alive || v.CohortOf(parent).Idle {
				l.Orphans++
			} else if first {
				living[v.CohortOf(parent)] = true
			}
		}
	}
	if len(living) > 0 {
		l.Living = v.Where(func(c *Cohort) bool { return living[c] })
	}
	return l
}

// Leader returns the cohort that c only serves or waits for, or nil if c stands alone: the handler
// of a connection's watcher, the subtasks of a scope's owner.
func (v *View) Leader(c *Cohort) *Cohort {
	if v.leaders == nil {
		v.findLeaders()
	}
	return v.leaders[c]
}

func (v *View) findLeaders() {
	v.leaders = map[*Cohort]*Cohort{}
	best := map[*Cohort]int{}
	offer := func(c, leader *Cohort, ties int) {
		if c != leader && 2*ties >= c.Count && ties > best[c] {
			v.leaders[c], best[c] = leader, ties
		}
	}
	for _, child := range v.Cohorts {
		for _, tie := range v.parentsOf(child) {
			switch {
			case follows(child, tie.parent) && 4*tie.parents >= tie.children:
				offer(child, tie.parent, tie.children)
			case awaits(tie.parent, child):
				offer(tie.parent, child, tie.parents)
			}
		}
	}
	served := map[*catalog.Entry]*Cohort{} // the largest cohort with each entry's Related frames
	for _, c := range v.Cohorts {
		for _, hit := range c.Hits {
			if hit.Related && served[hit.Entry] == nil {
				served[hit.Entry] = c
			}
		}
	}
	for _, c := range v.Cohorts {
		if leader := served[c.Has(catalog.Companion, catalog.Connection)]; leader != nil {
			offer(c, leader, leader.Count)
		}
	}
}

// follows reports whether child only keeps watch for a parent that is busy with something else.
func follows(child, parent *Cohort) bool {
	if child.Is(catalog.Companion) {
		return true
	}
	return child.WaitsOn(graph.WaitSelect, graph.WaitReceive) && !parent.Idle &&
		(parent.Wait.IsIO() || parent.Wait.IsLock() || parent.WaitsOn(graph.WaitSend, graph.WaitPermit))
}

// awaits reports whether parent's wait is of a kind that its child could end.
func awaits(parent, child *Cohort) bool {
	return !child.Idle && !parent.Idle &&
		parent.WaitsOn(graph.WaitJoin, graph.WaitFuture, graph.WaitReceive, graph.WaitSelect, graph.WaitParked)
}

// A tie counts the tasks of one cohort that have parents in another, and those parents.
type tie struct {
	parent            *Cohort
	children, parents int
}

func (v *View) parentsOf(child *Cohort) []tie {
	var ties []tie
	place := map[*Cohort]int{}
	kin, i := v.families(), 0
	kin.walk++
	for _, task := range child.Tasks() {
		parent, alive := v.Parent(task)
		if !alive {
			continue
		}
		if cohort := v.CohortOf(parent); len(ties) == 0 || ties[i].parent != cohort {
			var known bool
			if i, known = place[cohort]; !known {
				i, place[cohort] = len(ties), len(ties)
				ties = append(ties, tie{parent: cohort})
			}
		}
		ties[i].children++
		if kin.meets(task) {
			ties[i].parents++
		}
	}
	return ties
}

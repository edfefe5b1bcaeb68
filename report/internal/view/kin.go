package view

import (
	"taskdump/graph"
	"taskdump/report/catalog"
)

// Coroutines and threads number themselves apart.
type taskKey struct {
	id        graph.TaskID
	coroutine bool
}

// Parent returns the task of Now that started this one or owns its scope, if it is still alive.
func (v *View) Parent(task graph.TaskIndex) (graph.TaskIndex, bool) {
	id := v.Now.Tasks[task].Parent
	if id == 0 {
		return 0, false
	}
	if v.taskByID == nil {
		v.indexParents()
	}
	parent := v.taskByID[taskKey{id, v.CohortOf(task).Kind == graph.Coroutine}]
	return parent - 1, parent != 0
}

// indexParents maps only the ids that are someone's parent, which are usually few, to index + 1.
func (v *View) indexParents() {
	v.taskByID = map[taskKey]graph.TaskIndex{}
	var previous graph.TaskID
	for i, task := range v.Now.Tasks {
		if task.Parent != 0 && task.Parent != previous {
			v.taskByID[taskKey{task.Parent, v.CohortOf(graph.TaskIndex(i)).Kind == graph.Coroutine}] = 0
			previous = task.Parent
		}
	}
	for i, task := range v.Now.Tasks {
		key := taskKey{task.ID, v.CohortOf(graph.TaskIndex(i)).Kind == graph.Coroutine}
		if _, isParent := v.taskByID[key]; isParent {
			v.taskByID[key] = graph.TaskIndex(i) + 1
		}
	}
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
	parents := map[graph.TaskID]bool{}
	living := map[*Cohort]bool{}
	for _, c := range s {
		for _, task := range c.Tasks() {
			parents[v.Now.Tasks[task].Parent] = true
			// A goroutine that served a request lives on with its connection, but that request is over.
			if parent, alive := v.Parent(task); alive && !v.CohortOf(parent).Idle {
				living[v.CohortOf(parent)] = true
			} else {
				l.Orphans++
			}
		}
	}
	delete(parents, 0)
	l.Known, l.Parents = len(parents) > 0, len(parents)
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
	seen := map[graph.TaskIndex]bool{}
	for _, task := range child.Tasks() {
		parent, alive := v.Parent(task)
		if !alive {
			continue
		}
		cohort := v.CohortOf(parent)
		i, ok := place[cohort]
		if !ok {
			i, place[cohort] = len(ties), len(ties)
			ties = append(ties, tie{parent: cohort})
		}
		ties[i].children++
		if !seen[parent] {
			seen[parent] = true
			ties[i].parents++
		}
	}
	return ties
}

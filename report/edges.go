package report

import (
	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/rules"
)

// edges says who waits for whom: for a lock's holder, for the cause of a finding, or for subtasks.
func edges(v *view.View, groupOf map[*view.Cohort]int, causes []*cause) []Edge {
	e := edgeList{groupOf: groupOf, places: map[[2]int]int{}, linked: map[*view.Cohort]bool{}}
	if len(groupOf) == 0 {
		return nil
	}
	e.addLocks(v)
	deadlocked := map[int]bool{}
	for _, root := range causes {
		root.walk(func(c *cause) {
			if c.Kind == rules.Deadlock {
				for _, member := range c.Cause {
					deadlocked[groupOf[member]] = true
				}
				e.addCycle(c.Cause)
			}
			if len(c.Cause) > 0 && c.Kind != rules.Leak {
				e.addQueue(c.Victims.Without(c.Cause), c.Cause[0])
			}
		})
	}
	for _, c := range v.Cohorts {
		if leader := v.Leader(c); leader != nil && !c.Idle && c.WaitsOn(graph.WaitJoin, graph.WaitFuture) {
			e.addQueue(view.Set{c}, leader)
		}
	}
	for i := range e.all {
		e.all[i].Cycle = deadlocked[e.all[i].From] && deadlocked[e.all[i].To]
	}
	return e.all
}

type edgeList struct {
	groupOf map[*view.Cohort]int
	all     []Edge
	places  map[[2]int]int
	linked  map[*view.Cohort]bool // its wait is already accounted for, by surer evidence
}

func (e *edgeList) add(from, to *view.Cohort, tasks int, basis Basis) {
	e.linked[from] = true
	ends := [2]int{e.groupOf[from], e.groupOf[to]}
	place, ok := e.places[ends]
	if !ok {
		place, e.places[ends] = len(e.all), len(e.all)
		e.all = append(e.all, Edge{From: ends[0], To: ends[1], Via: waitName(from), Basis: basis})
	}
	e.all[place].Tasks += tasks
}

func (e *edgeList) addLocks(v *view.View) {
	queues := v.LockQueues()
	if len(queues) == 0 {
		return
	}
	owners := v.Owners()
	for _, q := range queues {
		for _, c := range q.Waiters {
			for _, task := range c.Tasks() {
				if owner, ok := owners[task]; ok {
					e.add(c, v.CohortOf(owner), 1, Proved)
				}
			}
		}
		if q.Holder != nil {
			e.addQueue(q.Waiters, q.Holder)
		}
	}
}

// addQueue adds the inferred edges to holder from those waiters that have none yet.
func (e *edgeList) addQueue(waiters view.Set, holder *view.Cohort) {
	for _, c := range waiters {
		if !e.linked[c] && c.Count > 0 && holder.Count > 0 {
			e.add(c, holder, c.Count, Inferred)
		}
	}
}

// addCycle closes a deadlock whose order of waits is not known, or that has one member.
func (e *edgeList) addCycle(members view.Set) {
	for i := range members {
		e.addQueue(members[i:i+1], members[(i+1)%len(members)])
	}
}

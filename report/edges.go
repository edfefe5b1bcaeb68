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
	var deadlocks []view.Set
	for _, root := range causes {
		root.walk(func(c *cause) {
			if c.Kind == rules.Deadlock {
				deadlocks = append(deadlocks, c.Cause)
				e.addCycle(c.Cause)
			}
			if c.Kind != rules.Leak {
				e.addQueue(c.Victims.Without(c.Cause), e.holders(c)...)
			}
		})
	}
	for _, c := range v.Cohorts {
		if leader := v.Leader(c); leader != nil && !c.Idle && c.WaitsOn(graph.WaitJoin, graph.WaitFuture) {
			e.addQueue(view.Set{c}, leader)
		}
	}
	for _, members := range deadlocks {
		e.markCycle(members)
	}
	return e.all
}

// maxHolders keeps the picture of one queue readable.
const maxHolders = 3

// holders returns a cohort from each of the first groups that a finding blames. A pool is freed by
// any of its holders, so its queue waits for them all.
func (e *edgeList) holders(c *cause) view.Set {
	if c.Kind == rules.Deadlock {
		return c.Cause[:min(len(c.Cause), 1)]
	}
	var holders view.Set
	for _, member := range c.Cause {
		if len(holders) < maxHolders && !holders.Any(func(h *view.Cohort) bool { return e.groupOf[h] == e.groupOf[member] }) {
			holders = append(holders, member)
		}
	}
	return holders
}

// markCycle marks the edges within one deadlock. An edge into it from another is no part of it.
func (e *edgeList) markCycle(members view.Set) {
	groups := map[int]bool{}
	for _, member := range members {
		groups[e.groupOf[member]] = true
	}
	for i, edge := range e.all {
		e.all[i].Cycle = edge.Cycle || groups[edge.From] && groups[edge.To]
	}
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
	if basis == Inferred {
		e.all[place].Basis = Inferred // An edge is only as sure as its least sure part.
	}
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

// addQueue adds the inferred edges to holders from those waiters that have none yet.
func (e *edgeList) addQueue(waiters view.Set, holders ...*view.Cohort) {
	for _, c := range waiters {
		if e.linked[c] || c.Count == 0 {
			continue
		}
		for _, holder := range holders {
			if holder.Count > 0 {
				e.add(c, holder, c.Count, Inferred)
			}
		}
	}
}

// addCycle closes a deadlock whose order of waits is not known, or that has one member.
func (e *edgeList) addCycle(members view.Set) {
	for i := range members {
		e.addQueue(members[i:i+1], members[(i+1)%len(members)])
	}
}

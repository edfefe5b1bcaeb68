package report

import (
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
)

// maxHolders keeps the picture of one queue readable.
const maxHolders = 3

// edges draws the wait graph between the report's groups: every resource on the way to a finding, and
// the locks, limits and subtasks that others wait for.
func (d *detailer) edges(causes []identified) []Edge {
	if len(d.groupIndex) == 0 {
		return nil
	}
	e := edgeList{detailer: d, places: map[edgeEnds]int{}, members: map[graph.TaskIndex]bool{}}
	drawn, inCycle := map[*waitgraph.Resource]bool{}, map[*waitgraph.Resource]bool{}
	for _, f := range causes {
		for _, r := range f.Path {
			drawn[r] = true
		}
		for _, s := range f.Symptoms {
			drawn[s.Resource] = true
		}
		for _, r := range f.Cycle {
			drawn[r], inCycle[r] = true, !f.Proved
			for _, member := range d.Holding(r).Cycle {
				e.members[member] = true
			}
		}
	}
	for i, r := range d.Resources {
		if len(r.Waiters) == 0 || !drawn[r] && (i >= threshold.MaxQueues || !r.Lead().Purpose.Owed() || !d.Holding(r).Clue.Structural()) {
			continue
		}
		if h := d.Holding(r); r.Kind == waitgraph.Lock && h.Clue == waitgraph.Stated {
			e.addOwners(r)
		} else {
			e.addHolders(r, h, inCycle[r], causes)
		}
	}
	return e.all
}

type edgeList struct {
	*detailer
	all     []Edge
	places  map[edgeEnds]int
	members map[graph.TaskIndex]bool // of the proved cycles
}

// A node is a group, or one task of it.
type node struct{ group, task int }

type edgeEnds struct{ from, to node }

const wholeGroup = -1

func (e *edgeList) addOwners(r *waitgraph.Resource) {
	nodeOf := func(task graph.TaskIndex) node {
		if e.members[task] {
			return node{e.groupIndex[e.Of(task)], int(task)}
		}
		return node{e.groupIndex[e.Of(task)], wholeGroup}
	}
	for task, c := range r.Waiters.Tasks() {
		if owner, ok := e.Owner(task); ok {
			e.add(edgeEnds{nodeOf(task), nodeOf(owner)}, r, c, 1, Proved, e.members[task])
		}
	}
}

// addHolders links each group of waiters to the first few groups of holders, since any of them frees a pool.
func (e *edgeList) addHolders(r *waitgraph.Resource, h *waitgraph.Holding, cycle bool, causes []identified) {
	basis := Inferred
	if h.Clue == waitgraph.Stated {
		basis = Proved
	}
	var holders []int
	for _, c := range h.Holders.Present() {
		if group := e.groupIndex[c]; len(holders) < maxHolders && !slices.Contains(holders, group) {
			holders = append(holders, group)
		}
	}
	isMember := func(*cohort.Cohort) bool { return false }
	if i := slices.IndexFunc(causes, func(f identified) bool { return cycle && slices.Contains(f.Cycle, r) }); i >= 0 {
		isMember = causes[i].Cause.Members()
	}
	for _, c := range r.Waiters.Present() {
		for _, holder := range holders {
			e.add(edgeEnds{node{e.groupIndex[c], wholeGroup}, node{holder, wholeGroup}}, r, c, c.Count, basis, isMember(c))
		}
	}
}

func (e *edgeList) add(ends edgeEnds, r *waitgraph.Resource, waiter *cohort.Cohort, tasks int, basis Basis, cycle bool) {
	place, ok := e.places[ends]
	if !ok {
		edge := Edge{From: ends.from.group, To: ends.to.group, Via: waitName(waiter), Basis: basis, Resource: e.ResourceLabel(r)}
		if ends.from.task != wholeGroup {
			edge.FromTask = &ends.from.task
		}
		if ends.to.task != wholeGroup {
			edge.ToTask = &ends.to.task
		}
		place, e.places[ends], e.all = len(e.all), len(e.all), append(e.all, edge)
	}
	e.all[place].Tasks += tasks
	e.all[place].Cycle = e.all[place].Cycle || cycle
}

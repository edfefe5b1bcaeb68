package detail

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/model"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/wording"
)

// A position is the place of tasks in a picture. Those with the same position and group share a node.
type position struct {
	role   model.Role
	awaits *waitgraph.Resource
	holds  uint64 // a bit for each of the subgraph's resources
	member int    // its place in a proved cycle, from 1
	behind int    // the same for the member at which its wait ends
}

// A taskNode is the tasks of one node.
type taskNode struct {
	position
	group, sites, count int
	cohorts             cohort.Set
	stacks, tasks       []int
}

// A drawing is a subgraph on its way to a [model.WaitGraph].
type drawing struct {
	*subgraph
	model.WaitGraph
	taskNodes []*taskNode

	cohortHolds map[*cohort.Cohort]uint64
	taskHolds   map[graph.TaskIndex]uint64
	members     map[graph.TaskIndex]int
	behind      map[graph.TaskIndex]int
}

func (s *subgraph) draw() model.WaitGraph {
	d := drawing{
		subgraph: s, WaitGraph: model.WaitGraph{Finding: s.fault.ID, Omitted: s.omitted}, cohortHolds: map[*cohort.Cohort]uint64{},
		taskHolds: map[graph.TaskIndex]uint64{}, members: map[graph.TaskIndex]int{}, behind: map[graph.TaskIndex]int{},
	}
	for i, task := range s.provedCycle() {
		d.members[task] = min(i+1, maxMembers)
	}
	d.gather(d.findHolders())
	d.mergeSmallNodes()
	for _, c := range d.taskNodes {
		d.addTaskNode(c)
	}
	d.joinCycle()
	for i := range d.resources {
		d.addResource(i)
	}
	// So far every edge that may be part of the deadlock is marked.
	for i, e := range d.Edges {
		d.Edges[i].Cycle = e.Cycle && d.leads(e.To, e.From)
	}
	return d.WaitGraph
}

// shownAs returns the place of the resource whose node stands for r: all carriers are one.
func (d *drawing) shownAs(r *waitgraph.Resource) int {
	return slices.IndexFunc(d.resources, func(other *waitgraph.Resource) bool {
		return other == r || r.Kind == waitgraph.Carriers && other.Kind == r.Kind
	})
}

// findHolders notes who holds each resource, and returns the cohorts whose tasks differ in that.
func (d *drawing) findHolders() (mixed cohort.Set) {
	for _, r := range d.resources {
		if !d.held[r] || d.inProvedCycle(r) {
			continue
		}
		bit, h := uint64(1)<<d.shownAs(r), d.Holding(r)
		tasks := d.statedOwners(r)
		if r.Kind == waitgraph.Workers {
			tasks = r.Pool.Tasks
		}
		for _, task := range tasks {
			d.taskHolds[task] |= bit
		}
		holders := h.Holders
		if len(tasks) > 0 {
			mixed = append(mixed, holders...)
			continue
		} else if r.Pin.Site != nil {
			holders = slices.Concat(holders, r.Waiters)
		}
		for _, c := range holders {
			d.cohortHolds[c] |= bit
		}
	}
	return cohort.Union(mixed)
}

func (d *drawing) inProvedCycle(r *waitgraph.Resource) bool {
	return len(d.members) > 0 && slices.Contains(d.fault.Cycle, r)
}

// memberAhead returns the member of the proved cycle at which a task's wait ends, or zero.
func (d *drawing) memberAhead(task graph.TaskIndex) int {
	var path []graph.TaskIndex
	member := 0
	for waits := true; waits; task, waits = d.Owner(task) {
		ahead, seen := d.behind[task]
		if member = cmp.Or(d.members[task], ahead); member > 0 || seen {
			break
		}
		d.behind[task], path = 0, append(path, task)
	}
	for _, link := range path {
		d.behind[link] = member
	}
	return member
}

// gather sorts the tasks that wait, hold or are at fault into taskNodes.
func (d *drawing) gather(mixed cohort.Set) {
	type key struct {
		position
		group int
	}
	taskNodes := map[key]*taskNode{}
	join := func(c *cohort.Cohort, stack int, s position, count int) *taskNode {
		s.role = d.roleOf(stack)
		k := key{s, d.groupIndex[c]}
		if s.member > 0 {
			k.group = 0
		}
		joined := taskNodes[k]
		if joined == nil {
			joined = &taskNode{position: s, group: d.groupIndex[c], sites: 1}
			taskNodes[k], d.taskNodes = joined, append(d.taskNodes, joined)
		}
		if joined.count += count; len(joined.cohorts) == 0 || joined.cohorts[len(joined.cohorts)-1] != c {
			joined.cohorts = append(joined.cohorts, c)
		}
		return joined
	}
	isMixed, atFault := mixed.Members(), d.fault.Cause.Members()
	for _, c := range d.Cohorts {
		whole := position{awaits: d.awaited[c], holds: d.cohortHolds[c]}
		switch {
		case whole == position{} && !isMixed(c) && !atFault(c):
		case len(c.Tasks()) == c.Count && (c.Count == 1 || isMixed(c) || d.inProvedCycle(whole.awaits)):
			for _, task := range c.Tasks() {
				stack := int(d.result.Tasks.Stack[task])
				// One that merely has the culprit's stack waits for the same, but has no part in the fault.
				bystander := position{}
				if atFault(c) {
					bystander.awaits = whole.awaits
				}
				if own := d.positionOf(task, whole); own != bystander || d.roleOf(stack) != "" {
					joined := join(c, stack, own, 1)
					joined.tasks = append(joined.tasks, int(task))
				}
			}
		default:
			for _, stack := range d.stacksOf[c] {
				joined := join(c, stack, whole, d.result.Stacks[stack].Tasks)
				joined.stacks = append(joined.stacks, stack)
			}
		}
	}
	// The fault comes first, and the members of a cycle in their order.
	rank := map[model.Role]int{model.Cause: 0, model.Victim: 1, "": 2}
	slices.SortStableFunc(d.taskNodes, func(a, b *taskNode) int {
		return cmp.Or(rank[a.role]-rank[b.role], a.member-b.member, b.count-a.count)
	})
}

func (d *drawing) roleOf(stack int) model.Role {
	switch s := &d.result.Stacks[stack]; {
	case slices.Contains(s.CauseOf, d.Finding):
		return model.Cause
	case slices.Contains(s.VictimOf, d.Finding):
		return model.Victim
	}
	return ""
}

func (d *drawing) positionOf(task graph.TaskIndex, s position) position {
	s.holds |= d.taskHolds[task]
	if s.member = d.members[task]; s.member == 0 && d.inProvedCycle(s.awaits) {
		s.behind = d.memberAhead(task)
	}
	if s.member > 0 || s.behind > 0 {
		s.awaits = nil
	}
	return s
}

// mergeSmallNodes leaves at most maxSites nodes with one position; the last takes in the rest. Those behind
// a member of a cycle get only one.
func (d *drawing) mergeSmallNodes() {
	alike := map[position][]*taskNode{}
	d.taskNodes = slices.DeleteFunc(d.taskNodes, func(c *taskNode) bool {
		if len(alike[c.position]) < maxSites && (c.behind == 0 || len(alike[c.position]) == 0) {
			alike[c.position] = append(alike[c.position], c)
			return false
		}
		last := alike[c.position][len(alike[c.position])-1]
		last.sites, last.count = last.sites+1, last.count+c.count
		last.cohorts, last.stacks, last.tasks = append(last.cohorts, c.cohorts...), append(last.stacks, c.stacks...), append(last.tasks, c.tasks...)
		return true
	})
}

func (d *drawing) addNode(words wording.Node) int {
	d.Nodes = append(d.Nodes, model.WaitNode{Title: words.Title, Notes: words.Notes, Verb: words.Verb})
	return len(d.Nodes) - 1
}

// addTaskNode must be called for the taskNodes in their order, so that each has its own index as a node.
func (d *drawing) addTaskNode(c *taskNode) {
	words := d.TasksNode(c.cohorts, c.count, c.sites)
	if cycle := d.provedCycle(); c.count == 1 && c.member > 0 {
		words = d.MemberNode(cycle[(c.member+len(cycle)-2)%len(cycle)], cycle[c.member-1])
	} else if c.count == 1 && len(c.tasks) == 1 {
		words = d.TaskNode(graph.TaskIndex(c.tasks[0]))
	}
	node := &d.Nodes[d.addNode(words)]
	node.Stacks, node.Tasks, node.Role = c.stacks, c.tasks, c.role
	if !c.cohorts.Any(func(other *cohort.Cohort) bool { return d.groupIndex[other] != c.group }) {
		node.Group = &c.group
	}
	if c.behind > 0 {
		node.Verb = "queued behind"
	}
}

// joinCycle links the members of a proved cycle to each other, and to those behind them.
func (d *drawing) joinCycle() {
	count := min(len(d.members), maxMembers)
	for from, c := range d.taskNodes {
		next := c.behind
		if c.member > 0 {
			next = c.member%count + 1
		}
		if to := slices.IndexFunc(d.taskNodes, func(other *taskNode) bool { return other.member == next }); next > 0 && to >= 0 {
			d.Edges = append(d.Edges, model.WaitEdge{From: from, To: to, Basis: model.Proved, Cycle: true})
		}
	}
}

// addResource adds a resource with the edges to and from it, unless it would have none.
func (d *drawing) addResource(place int) {
	r, node := d.resources[place], len(d.Nodes)
	inCycle := slices.Contains(d.fault.Cycle, r) || len(d.fault.Cycle) > 0 && d.Holding(r).Relation == waitgraph.Started
	var in, out []model.WaitEdge
	for i, c := range d.taskNodes {
		if c.awaits != nil && d.shownAs(c.awaits) == place {
			in = append(in, model.WaitEdge{From: i, To: node, Basis: model.Proved, Cycle: inCycle})
		}
		if c.holds>>place&1 != 0 {
			out = append(out, model.WaitEdge{From: node, To: i, Basis: model.Inferred, Cycle: inCycle})
			if d.Holding(r).Relation == waitgraph.Stated {
				out[len(out)-1].Basis = model.Proved
			}
		}
	}
	if len(in)+len(out) == 0 {
		return
	}
	d.addNode(d.ResourceNode(r, len(out) > 0))
	if len(in) == 0 && (r.Kind == waitgraph.Workers || r.Kind == waitgraph.EventLoop) {
		in = []model.WaitEdge{{From: d.addNode(wording.UnseenWaitersNode(r)), To: node, Basis: model.Inferred}}
	}
	d.Edges = slices.Concat(d.Edges, in, out)
}

// leads reports whether the edges of cycles lead from one node to another.
func (d *drawing) leads(from, to int) bool {
	reached := []int{from}
	for i := 0; i < len(reached); i++ {
		for _, e := range d.Edges {
			if e.Cycle && e.From == reached[i] && !slices.Contains(reached, e.To) {
				reached = append(reached, e.To)
			}
		}
	}
	return slices.Contains(reached, to)
}

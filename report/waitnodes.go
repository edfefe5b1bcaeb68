package report

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/wording"
)

// A standing is the place of tasks in a picture. Those with the same standing and group share a node.
type standing struct {
	role   Role
	awaits *waitgraph.Resource
	holds  uint64 // a bit for each of the subgraph's resources
	member int    // its place in a proved cycle, from 1
	behind int    // the same for the member at which its wait ends
}

// A crowd is the tasks of one node.
type crowd struct {
	standing
	group, sites, count int
	cohorts             cohort.Set
	stacks, tasks       []int
}

// A drawing is a subgraph on its way to a [WaitGraph].
type drawing struct {
	*subgraph
	WaitGraph
	crowds []*crowd

	cohortHolds map[*cohort.Cohort]uint64
	taskHolds   map[graph.TaskIndex]uint64
	members     map[graph.TaskIndex]int
	behind      map[graph.TaskIndex]int
}

func (s *subgraph) draw() WaitGraph {
	d := drawing{
		subgraph: s, WaitGraph: WaitGraph{Finding: s.fault.id, Omitted: s.omitted}, cohortHolds: map[*cohort.Cohort]uint64{},
		taskHolds: map[graph.TaskIndex]uint64{}, members: map[graph.TaskIndex]int{}, behind: map[graph.TaskIndex]int{},
	}
	for i, task := range s.provedCycle() {
		d.members[task] = min(i+1, maxMembers)
	}
	d.gather(d.findHolders())
	d.mergeSmallCrowds()
	for _, c := range d.crowds {
		d.addCrowd(c)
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

// gather sorts the tasks that wait, hold or are at fault into crowds.
func (d *drawing) gather(mixed cohort.Set) {
	type key struct {
		standing
		group int
	}
	crowds := map[key]*crowd{}
	join := func(c *cohort.Cohort, stack int, s standing, count int) *crowd {
		s.role = d.roleOf(stack)
		k := key{s, d.groupIndex[c]}
		if s.member > 0 {
			k.group = 0
		}
		joined := crowds[k]
		if joined == nil {
			joined = &crowd{standing: s, group: d.groupIndex[c], sites: 1}
			crowds[k], d.crowds = joined, append(d.crowds, joined)
		}
		if joined.count += count; len(joined.cohorts) == 0 || joined.cohorts[len(joined.cohorts)-1] != c {
			joined.cohorts = append(joined.cohorts, c)
		}
		return joined
	}
	isMixed, atFault := mixed.Members(), d.fault.Cause.Members()
	for _, c := range d.Cohorts {
		whole := standing{awaits: d.awaited[c], holds: d.cohortHolds[c]}
		switch {
		case whole == standing{} && !isMixed(c) && !atFault(c):
		case len(c.Tasks()) == c.Count && (c.Count == 1 || isMixed(c) || d.inProvedCycle(whole.awaits)):
			for _, task := range c.Tasks() {
				stack := int(d.result.Tasks.Stack[task])
				// One that merely has the culprit's stack waits for the same, but has no part in the fault.
				bystander := standing{}
				if atFault(c) {
					bystander.awaits = whole.awaits
				}
				if own := d.standingOf(task, whole); own != bystander || d.roleOf(stack) != "" {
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
	rank := map[Role]int{Cause: 0, Victim: 1, "": 2}
	slices.SortStableFunc(d.crowds, func(a, b *crowd) int {
		return cmp.Or(rank[a.role]-rank[b.role], a.member-b.member, b.count-a.count)
	})
}

func (d *drawing) roleOf(stack int) Role {
	switch s := &d.result.Stacks[stack]; {
	case slices.Contains(s.CauseOf, d.Finding):
		return Cause
	case slices.Contains(s.VictimOf, d.Finding):
		return Victim
	}
	return ""
}

func (d *drawing) standingOf(task graph.TaskIndex, s standing) standing {
	s.holds |= d.taskHolds[task]
	if s.member = d.members[task]; s.member == 0 && d.inProvedCycle(s.awaits) {
		s.behind = d.memberAhead(task)
	}
	if s.member > 0 || s.behind > 0 {
		s.awaits = nil
	}
	return s
}

// mergeSmallCrowds leaves at most maxSites nodes with one standing; the last takes in the rest. Those behind
// a member of a cycle get only one.
func (d *drawing) mergeSmallCrowds() {
	alike := map[standing][]*crowd{}
	d.crowds = slices.DeleteFunc(d.crowds, func(c *crowd) bool {
		if len(alike[c.standing]) < maxSites && (c.behind == 0 || len(alike[c.standing]) == 0) {
			alike[c.standing] = append(alike[c.standing], c)
			return false
		}
		last := alike[c.standing][len(alike[c.standing])-1]
		last.sites, last.count = last.sites+1, last.count+c.count
		last.cohorts, last.stacks, last.tasks = append(last.cohorts, c.cohorts...), append(last.stacks, c.stacks...), append(last.tasks, c.tasks...)
		return true
	})
}

func (d *drawing) addNode(words wording.Node) int {
	d.Nodes = append(d.Nodes, WaitNode{Title: words.Title, Notes: words.Notes, Verb: words.Verb})
	return len(d.Nodes) - 1
}

// addCrowd must be called for the crowds in their order, so that each has its own index as a node.
func (d *drawing) addCrowd(c *crowd) {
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
	for from, c := range d.crowds {
		next := c.behind
		if c.member > 0 {
			next = c.member%count + 1
		}
		if to := slices.IndexFunc(d.crowds, func(other *crowd) bool { return other.member == next }); next > 0 && to >= 0 {
			d.Edges = append(d.Edges, WaitEdge{From: from, To: to, Basis: Proved, Cycle: true})
		}
	}
}

// addResource adds a resource with the edges to and from it, unless it would have none.
func (d *drawing) addResource(place int) {
	r, node := d.resources[place], len(d.Nodes)
	inCycle := slices.Contains(d.fault.Cycle, r) || len(d.fault.Cycle) > 0 && d.Holding(r).Relation == waitgraph.Started
	var in, out []WaitEdge
	for i, c := range d.crowds {
		if c.awaits != nil && d.shownAs(c.awaits) == place {
			in = append(in, WaitEdge{From: i, To: node, Basis: Proved, Cycle: inCycle})
		}
		if c.holds>>place&1 != 0 {
			out = append(out, WaitEdge{From: node, To: i, Basis: Inferred, Cycle: inCycle})
			if d.Holding(r).Relation == waitgraph.Stated {
				out[len(out)-1].Basis = Proved
			}
		}
	}
	if len(in)+len(out) == 0 {
		return
	}
	d.addNode(d.ResourceNode(r, len(out) > 0))
	if len(in) == 0 && (r.Kind == waitgraph.Workers || r.Kind == waitgraph.EventLoop) {
		in = []WaitEdge{{From: d.addNode(wording.UnseenWaitersNode(r)), To: node, Basis: Inferred}}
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

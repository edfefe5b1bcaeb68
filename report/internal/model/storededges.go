package model

import (
	"cmp"
	"slices"

	"taskdump/report/internal/words"
)

// An Edge says that tasks of one group wait for those of another. Reports were stored with these
// before they had a [WaitGraph].
type Edge struct {
	From  int    `json:"from"` // in [Process.Groups]
	To    int    `json:"to"`
	Tasks int    `json:"tasks"`
	Via   string `json:"via"` // what they wait on, such as a monitor or a carrier
	Basis Basis  `json:"basis"`
	Cycle bool   `json:"cycle,omitzero"` // it is part of a deadlock

	Resource string `json:"resource,omitempty"` // whose lock or pool that is

	// The members of a proved cycle stand for themselves, not for their group. These are their places in [Detail.Tasks].
	FromTask *int `json:"from_task,omitempty"`
	ToTask   *int `json:"to_task,omitempty"`
}

// maxStoredEdges keeps the picture of a stored report readable.
const maxStoredEdges = 40

// WaitGraphs returns who waits for whom, also in a report that was stored with only [Detail.Edges].
// A graph may name a finding that the process's siblings have overruled.
func (p *Process) WaitGraphs() []WaitGraph {
	switch {
	case p.Detail == nil:
		return nil
	case len(p.Detail.Graphs) > 0 || len(p.Detail.Edges) == 0:
		return p.Detail.Graphs
	}
	var g WaitGraph
	places := map[[2]int]int{}
	place := func(group int, task *int) int {
		key := [2]int{group, *cmp.Or(task, new(-1))}
		if _, known := places[key]; !known {
			places[key], g.Nodes = len(g.Nodes), append(g.Nodes, p.storedNode(group, task))
		}
		return places[key]
	}
	edges := slices.Clone(p.Detail.Edges)
	slices.SortStableFunc(edges, func(a, b Edge) int {
		if a.Cycle != b.Cycle {
			return map[bool]int{true: -1, false: 1}[a.Cycle]
		}
		return b.Tasks - a.Tasks
	})
	g.Omitted = max(len(edges)-maxStoredEdges, 0)
	for _, e := range edges[:len(edges)-g.Omitted] {
		from, to := place(e.From, e.FromTask), place(e.To, e.ToTask)
		g.Edges, g.Nodes[from].Verb = append(g.Edges, WaitEdge{from, to, e.Basis, e.Cycle}), "behind"
		note := words.Number(e.Tasks) + words.Verb(e.Tasks, " waits for: ", " wait for: ") + cmp.Or(e.Resource, e.Via)
		if notes := &g.Nodes[from].Notes; !slices.Contains(*notes, note) {
			*notes = append(*notes, note)
		}
	}
	return []WaitGraph{g}
}

func (p *Process) storedNode(group int, task *int) WaitNode {
	g, d := &p.Groups[group], p.Detail
	if task != nil {
		return WaitNode{Title: cmp.Or(d.Tasks.Name(*task), words.Count(1, g.Kind)), Group: &group, Tasks: []int{*task}}
	}
	node := WaitNode{Title: words.Count(g.Tasks, g.Kind), Group: &group}
	for i := range d.Stacks {
		if d.Stacks[i].Group == group {
			node.Stacks = append(node.Stacks, i)
		}
	}
	return node
}

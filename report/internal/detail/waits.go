package detail

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/model"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/rules"
)

// What keeps one picture readable.
const (
	maxResources = 12 // on the way to a finding; as many again may link them
	maxSites     = 3  // of the tasks that have the same place in it
	maxMembers   = 12 // of a cycle
	maxLinks     = 4  // resources in a row that are under no strain themselves
)

// waitGraphs returns a graph for each finding that has tasks, and then for each other lock, limit or
// subtask that tasks are seen to wait for.
func (d *detailer) waitGraphs(causes []fault.Identified) []model.WaitGraph {
	var graphs []model.WaitGraph
	drawn := map[*waitgraph.Resource]bool{}
	draw := func(s *subgraph) {
		for _, r := range s.resources {
			drawn[r] = true
		}
		graphs = append(graphs, s.draw())
	}
	for _, f := range causes {
		if f.Cause.Count() > 0 {
			draw(d.subgraphOf(f))
		}
	}
	for _, r := range d.Resources[:min(len(d.Resources), threshold.MaxQueues)] {
		if !drawn[r] && r.Count() > 0 && r.Lead().Purpose.Owed() && d.Holding(r).Relation.Structural() && d.Holding(r).Holders.Count() > 0 {
			s := d.newSubgraph(fault.Identified{Fault: &fault.Fault{}})
			s.add(r, true)
			draw(s)
		}
	}
	return graphs
}

// A subgraph is the resources that one picture shows.
type subgraph struct {
	*detailer
	fault     fault.Identified
	resources []*waitgraph.Resource
	held      map[*waitgraph.Resource]bool // whether its holders are shown
	awaited   map[*cohort.Cohort]*waitgraph.Resource
	omitted   int
}

func (d *detailer) newSubgraph(f fault.Identified) *subgraph {
	return &subgraph{detailer: d, fault: f, held: map[*waitgraph.Resource]bool{}, awaited: map[*cohort.Cohort]*waitgraph.Resource{}}
}

func (s *subgraph) add(r *waitgraph.Resource, held bool) {
	if _, known := s.held[r]; !known {
		s.resources = append(s.resources, r)
	}
	s.held[r] = s.held[r] || held
	for _, c := range r.Waiters {
		// Those who stand behind a pinned thread keep carriers too, and do not wait for one.
		if r.Pin.Site == nil {
			s.awaited[c] = r
		}
	}
}

// subgraphOf takes the resources that the walk went by, those that link them, and what the cause itself waits for.
func (d *detailer) subgraphOf(f fault.Identified) *subgraph {
	s := d.newSubgraph(f)
	walked := slices.Clone(f.Path)
	slices.Reverse(walked)
	if walked = slices.Concat(f.Cycle, walked); f.Root != nil {
		walked = slices.Insert(walked, 0, f.Root)
	}
	for _, symptom := range f.Symptoms {
		walked = append(walked, symptom.Resource)
	}
	left := map[*waitgraph.Resource]bool{}
	for _, r := range walked {
		if _, known := s.held[r]; !known && len(s.resources) == maxResources {
			left[r] = true
		} else {
			onPath := slices.Contains(f.Path, r) || slices.Contains(f.Cycle, r)
			s.add(r, r == f.Root && f.Weakest != waitgraph.Unrelated || r != f.Root && onPath)
		}
	}
	s.omitted = len(left)

	ends := f.Cause.Present()
	if f.Doer != nil && !slices.Contains(ends, f.Doer) {
		s.link(s.Awaited(ends[0]), func(c *cohort.Cohort) bool { return c == f.Doer }, maxLinks)
		ends = cohort.Set{f.Doer}
	}
	atFault := f.Cause.Members()
	for _, r := range s.resources {
		// The walk ended at the cause, so it has not judged who holds what that waits for.
		if s.held[r] || r != f.Root && !r.Waiters.Any(atFault) {
			s.link(r, func(c *cohort.Cohort) bool { return atFault(c) || s.awaited[c] != nil && s.awaited[c] != r }, maxLinks)
		}
	}
	for _, set := range firstFew(cohort.Split(ends, s.Awaited)) {
		// A task that merely runs waits for nothing, unless running is its fault.
		if r := s.Awaited(set[0]); r != nil && (set[0].Parked() || f.Kind == rules.Spin) {
			s.addEnd(r, set)
		}
	}
	return s
}

// addEnd adds what the tasks at fault wait for, without the others that wait for the same.
func (s *subgraph) addEnd(r *waitgraph.Resource, waiters cohort.Set) {
	if _, known := s.held[r]; !known {
		s.resources, s.held[r] = append(s.resources, r), false
	}
	for _, c := range waiters {
		s.awaited[c] = cmp.Or(s.awaited[c], r)
	}
}

// link adds the resources by which the holders of r lead to some tasks, and reports whether they do.
func (s *subgraph) link(r *waitgraph.Resource, arrived func(*cohort.Cohort) bool, links int) bool {
	if r == nil || links < 0 || len(s.resources) >= 2*maxResources {
		return false
	}
	holders := s.Holding(r).Holders.Present()
	leads := holders.Any(arrived) || slices.ContainsFunc(firstFew(holders), func(c *cohort.Cohort) bool {
		return s.Awaited(c) != r && s.link(s.Awaited(c), arrived, links-1)
	})
	if leads && (r != s.fault.Root || s.held[r]) {
		s.add(r, true)
	}
	return leads
}

func firstFew[T any](items []T) []T { return items[:min(len(items), maxSites)] }

// provedCycle returns the tasks that the dump proves to wait for each other, in that order.
func (s *subgraph) provedCycle() []graph.TaskIndex {
	if len(s.fault.Cycle) == 0 {
		return nil
	}
	return s.Holding(s.fault.Root).Cycle
}

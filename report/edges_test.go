package report_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"taskdump/parse"
	"taskdump/report"
)

// The picture of the waits must agree with the findings beside it.
func TestEdgesAgreeWithFindings(t *testing.T) {
	cases, err := filepath.Glob("../fixtures/cases/*/input")
	if err != nil {
		t.Fatal(err)
	}
	deadlocks := 0
	for _, dumps := range cases {
		incident, err := parse.Paths(t.Context(), []string{dumps}, nil)
		if err != nil {
			t.Fatal(err)
		}
		r := report.Analyze(incident, report.Options{Detail: true})
		if len(r.Processes) != 1 || r.Processes[0].Tasks == 0 {
			continue
		}
		groups, edges := r.Processes[0].Groups, r.Processes[0].Detail.Edges
		for _, edge := range edges {
			if edge.Tasks < 1 || edge.Tasks > groups[edge.From].Tasks {
				t.Errorf("%s: %+v leaves a group of %d tasks", dumps, edge, groups[edge.From].Tasks)
			}
			if edge.Cycle && !leadsTo(edges, edge.To, edge.From) {
				t.Errorf("%s: %+v is marked, but is on no cycle", dumps, edge)
			}
		}
		if slices.ContainsFunc(r.Findings, func(f report.Finding) bool { 
			// A lock that nobody is seen to hold has no cycle to show.
			return f.Kind == "deadlock" && len(f.Chain) > 0 && strings.HasPrefix(f.Chain[len(f.Chain)-1], "cycle")
		}) {
			deadlocks++
			if !slices.ContainsFunc(edges, func(edge report.Edge) bool { return edge.Cycle }) {
				t.Errorf("%s: a deadlock has no cycle in %+v", dumps, edges)
			}
		}
	}
	if deadlocks == 0 {
		t.Error("no case has a deadlock")
	}
}

func leadsTo(edges []report.Edge, from, to int) bool {
	reached := []int{from}
	for i := 0; i < len(reached); i++ {
		for _, edge := range edges {
			if edge.From == reached[i] && !slices.Contains(reached, edge.To) {
				reached = append(reached, edge.To)
			}
		}
	}
	return slices.Contains(reached, to)
}

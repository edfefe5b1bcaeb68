package capture

import (
	"slices"
	"testing"

	"taskdump/graph"
	"taskdump/parse"
)

func TestURLKeepsLabels(t *testing.T) {
	address, _ := goService(t, "labels")
	result := captureOne(t, urlTarget(t, address), quick(2))
	check(t, result.Err)
	incident, err := parse.Paths(t.Context(), []string{result.Folder}, nil)
	check(t, err)
	p := incident.Processes[0]
	labelled := slices.ContainsFunc(p.Newest().Labels, func(l graph.Labelled) bool {
		return p.Symbols.String(l.Labels) == "tenant=acme" && l.Count == 3 && p.Newest().Groups[l.Group].Wait == graph.WaitSleep
	})
	if len(incident.Processes) != 1 || len(p.Snapshots) != 2 || len(p.Newest().Tasks) == 0 || !labelled {
		t.Errorf("got %d snapshots, the last with %d tasks and labels %v", len(p.Snapshots), len(p.Newest().Tasks), p.Newest().Labels)
	}
}

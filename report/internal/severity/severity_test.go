package severity_test

import (
	"testing"

	"taskdump/graph"
	"taskdump/report/internal/severity"
	"taskdump/report/internal/sketch"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/walk"
	"taskdump/report/rules"
)

func TestCriticalTakesASureEdgeAStandstillAndACrowd(t *testing.T) {
	for _, test := range []struct {
		name, waiters, holder string
		age                   graph.Seconds
		want                  rules.Severity
	}{
		{"all three", "10-60", "main.(*Cache).Get:14", 300, rules.Critical},
		{"a weak edge", "10-60", "main.(*Cache).Reload:30", 300, rules.Warning},
		{"an unseen holder", "10-60", "x.io/other.flush@v1", 300, rules.Warning},
		{"no sign of a standstill", "10-60", "main.(*Cache).Get:14", 0, rules.Warning},
		{"few tasks", "10-12", "main.(*Cache).Get:14", 300, rules.Warning},
		{"a hot lock at a bad instant", "10-24", "x.io/other.flush@v1", 0, rules.Info},
	} {
		g := waitgraph.New(sketch.Cohorts(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitLock, IDs: test.waiters, Age: test.age, Frames: "main.(*Cache).Get:10"},
			sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1", Age: test.age, Frames: "net.(*conn).Write " + test.holder}))
		if got := severity.Of(g, walk.Distinct(g, walk.Faults(g))[0]); got != test.want {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

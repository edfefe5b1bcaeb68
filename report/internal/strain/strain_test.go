package strain_test

import (
	"testing"

	"taskdump/graph"
	"taskdump/report/internal/sketch"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/waitgraph"
)

func TestWhoSuffers(t *testing.T) {
	const serve, call = " net/http.serverHandler.ServeHTTP", "net/http.(*persistConn).roundTrip main.tax"
	for _, test := range []struct {
		name  string
		tasks sketch.Tasks
		want  strain.Strain
	}{
		{"calls in flight", sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-80", Frames: call + serve}, strain.Strain{}},
		{"calls of minutes", sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-8", Age: 120, Frames: call + serve}, strain.Strain{Level: strain.Alarm, Sign: strain.Stuck}},
		{"calls that pile up", sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-10 | 1-20 | 1-30", Frames: call}, strain.Strain{Level: strain.Alarm, Sign: strain.Piling}},
		{"a load that rises", sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-10 | 11-30 | 31-70", Frames: call}, strain.Strain{}},
		{"streams of hours", sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-800", Age: 7200, Frames: "main.feed" + serve}, strain.Strain{}},
		{"a short queue for a lock", sketch.Tasks{Wait: graph.WaitLock, IDs: "1-5", Frames: "main.get"}, strain.Strain{}},
		{"a long one", sketch.Tasks{Wait: graph.WaitLock, IDs: "1-50", Frames: "main.get"}, strain.Strain{Level: strain.Alarm, Sign: strain.Backlogged}},
		{"senders whose creator is gone", sketch.Tasks{Wait: graph.WaitSend, IDs: "1-20", Age: 600, Parent: 99, Frames: "main.ask.func1"}, strain.Strain{Level: strain.Alarm, Sign: strain.Orphaned}},
		{"a batch job", sketch.Tasks{Wait: graph.NoWait, IDs: "1 | 1 | 1", Frames: "main.crunch"}, strain.Strain{Level: strain.Hint, Sign: strain.Spinning}},
		{"a request that spins", sketch.Tasks{Wait: graph.NoWait, IDs: "1 | 1 | 1", Frames: "main.crunch" + serve}, strain.Strain{Level: strain.Alarm, Sign: strain.Spinning}},
	} {
		g := waitgraph.New(sketch.Cohorts(graph.Goroutine, test.tasks))
		r := g.Resources[len(g.Resources)-1] // A loop comes after the lines in it.
		if got := strain.Of(g, r); got != test.want {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		} else if got.Level > strain.None && !strain.WorthJudging(g, r) {
			t.Errorf("%s would not be judged", test.name)
		}
	}
}

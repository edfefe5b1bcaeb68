package walk_test

import (
	"fmt"
	"testing"

	"taskdump/graph"
	"taskdump/report/internal/sketch"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/walk"
)

func TestEnds(t *testing.T) {
	const serve = " net/http.serverHandler.ServeHTTP"
	behindLock := sketch.Tasks{Wait: graph.WaitLock, IDs: "100-150", Age: 120, Awaits: 0xa0, Frames: "main.(*Cache).Get:10" + serve}
	holderInPool := sketch.Tasks{Wait: graph.WaitSelect, IDs: "1", Age: 120, Frames: "database/sql.(*DB).conn main.(*Cache).Get:14" + serve}
	for _, test := range []struct {
		name  string
		tasks []sketch.Tasks
		want  string // each fault, and its victims
	}{
		{"a lock's holder", []sketch.Tasks{behindLock,
			{Wait: graph.WaitNetwork, IDs: "1", Age: 120, Frames: "net.(*conn).Write main.(*Cache).Get:14" + serve},
		}, "contention main.(*Cache).Get 51;"},
		{"through a lock to a pool's holders", []sketch.Tasks{behindLock, holderInPool,
			{Wait: graph.WaitNetwork, IDs: "2-9", Age: 120, Frames: "net.(*conn).Read database/sql.withLock main.report:3"},
		}, "saturation main.report 52;"},
		{"a cycle of a lock and a pool", []sketch.Tasks{behindLock, holderInPool,
			{Wait: graph.WaitLock, IDs: "2-9", Age: 120, Awaits: 0xa0, Frames: "main.(*Cache).Get:10 main.scan:4 database/sql.withLock main.report:3"},
		}, "deadlock main.(*Cache).Get 51;"},
		{"a pipeline's last stage", []sketch.Tasks{
			{Wait: graph.WaitSend, IDs: "100-150", Age: 120, Frames: "x.io/mq.(*Producer).Publish@v1 main.post" + serve},
			{Wait: graph.WaitSend, IDs: "1", Age: 120, Frames: "x.io/mq.(*Result).finish@v1 x.io/mq.(*Producer).route@v1"},
			{Wait: graph.WaitSend, IDs: "2", Age: 120, Frames: "x.io/mq.(*Conn).read@v1"},
		}, "deadlock x.io/mq.(*Result).finish 52;"},
		{"two faults", []sketch.Tasks{behindLock,
			{Wait: graph.WaitSleep, IDs: "1", Age: 120, Frames: "time.Sleep main.(*Cache).Get:14" + serve},
			{Wait: graph.WaitSend, IDs: "10-40", Age: 600, Parent: 99, Frames: "main.ask.func1"},
		}, "contention main.(*Cache).Get 51;leak main.ask.func1 0;"},
	} {
		g, got := waitgraph.New(sketch.Cohorts(graph.Goroutine, test.tasks...)), ""
		for _, f := range walk.Distinct(g, walk.Faults(g)) {
			got += fmt.Sprintf("%s %s %d;", f.Kind, f.Site.Function, f.Victims().Count())
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

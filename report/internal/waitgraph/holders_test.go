package waitgraph_test

import (
	"testing"

	"taskdump/graph"
	"taskdump/report/internal/sketch"
	"taskdump/report/internal/waitgraph"
)

func TestRelations(t *testing.T) {
	lock := sketch.Tasks{Wait: graph.WaitLock, IDs: "10-40", Awaits: 0xa0, Frames: "main.(*Cache).Get:10 main.route:5"}
	pool := sketch.Tasks{Wait: graph.WaitSelect, IDs: "10-40", Frames: "database/sql.(*DB).conn main.list:10"}
	queue := sketch.Tasks{Wait: graph.WaitSend, IDs: "10-40", Frames: "main.(*Hub).post:10 main.route:5"}
	calls := func(frames string) sketch.Tasks {
		return sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1", Frames: "net.(*conn).Write " + frames}
	}
	for _, test := range []struct {
		name           string
		waiters, other sketch.Tasks
		want           waitgraph.Relation
	}{
		{"an owner", lock, sketch.Tasks{Wait: graph.WaitSleep, IDs: "1", Holds: 0xa0, Frames: "main.other"}, waitgraph.Stated},
		{"a later line", lock, calls("main.(*Cache).Get:14"), waitgraph.PastTheWait},
		{"another method", lock, calls("main.(*Cache).Reload:30"), waitgraph.SameType},
		{"the odd one out", lock, calls("main.(*Mail).send:3 main.route:5"), waitgraph.Colleague},
		{"other traffic through the router", lock, sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1-4", Frames: "net.(*conn).Write main.(*Mail).send:3 main.route:5"}, waitgraph.Unrelated},
		{"the object's idle loop", lock, sketch.Tasks{Wait: graph.WaitSelect, IDs: "1", Frames: "main.(*Cache).janitor:50"}, waitgraph.Unrelated},
		{"too many to hold one lock", lock, sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1-8", Frames: "net.(*conn).Write main.(*Cache).Get:14"}, waitgraph.Unrelated},
		{"a callback that locks again", lock, sketch.Tasks{Wait: graph.WaitLock, IDs: "1", Awaits: 0xa0, Frames: "main.(*Cache).Get:10 main.hook:2 main.(*Cache).Put:22"}, waitgraph.Reentered},
		{"the catalog", pool, calls("database/sql.withLock main.report:3"), waitgraph.KnownUse},
		{"the type's own goroutine", queue, calls("main.(*Hub).run:30"), waitgraph.Consumer},
	} {
		g := waitgraph.New(sketch.Cohorts(graph.Goroutine, test.waiters, test.other))
		if got := g.Holding(g.Resources[0]).Relation; got != test.want {
			t.Errorf("%s: relation %d, want %d", test.name, got, test.want)
		}
	}
}

func TestAChainOfStatedOwnersIsNoCycle(t *testing.T) {
	transfer := func(id string, holds, awaits graph.Address) sketch.Tasks {
		return sketch.Tasks{Wait: graph.WaitMonitor, IDs: id, Holds: holds, Awaits: awaits, Frames: "a.b.Bank.transfer:12"}
	}
	holding := func(last sketch.Tasks) *waitgraph.Holding {
		g := waitgraph.New(sketch.Cohorts(graph.PlatformThread, transfer("1", 0xa, 0xb), transfer("2", 0xb, 0xc), last))
		return g.Holding(g.Resources[0])
	}
	if h := holding(transfer("3", 0xc, 0xa)); len(h.Cycle) != 3 {
		t.Errorf("the cycle is %v", h.Cycle)
	}
	if h := holding(sketch.Tasks{Wait: graph.WaitSleep, IDs: "3", Holds: 0xc, Frames: "a.b.Bank.audit"}); h.Cycle != nil || h.Holders[0].Site.Function != "a.b.Bank.audit" {
		t.Errorf("got %+v", h)
	}
}

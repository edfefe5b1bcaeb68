package wording_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/report/internal/sketch"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/walk"
	"taskdump/report/internal/wording"
)

func describe(kind graph.TaskKind, tasks ...sketch.Tasks) wording.Text {
	g := waitgraph.New(sketch.Cohorts(kind, tasks...))
	return (&wording.Writer{Graph: g}).Describe(walk.Distinct(g, walk.Faults(g))[0])
}

func TestTheRemedyFollowsFromWhatTheHolderDoes(t *testing.T) {
	const serve = " net/http.serverHandler.ServeHTTP"
	pool := sketch.Tasks{Wait: graph.WaitSelect, IDs: "10-60", Age: 120, Frames: "database/sql.(*DB).conn main.list:10" + serve}
	lock := func(frames string) sketch.Tasks {
		return sketch.Tasks{Wait: graph.WaitLock, IDs: "10-60", Age: 120, Frames: frames + serve}
	}
	holder := func(wait graph.Wait, frames string) sketch.Tasks {
		return sketch.Tasks{Wait: wait, IDs: "1", Age: 120, Frames: frames}
	}
	for _, test := range []struct {
		tasks       []sketch.Tasks
		says, never string
	}{
		{[]sketch.Tasks{pool, holder(graph.WaitNetwork, "net.(*conn).Read database/sql.withLock database/sql.(*DB).QueryContext main.report:3")}, "the other end", "Close every"},
		{[]sketch.Tasks{pool}, "Close every", "the other end"},
		{[]sketch.Tasks{lock("log.(*Logger).output:10 main.get:4"), holder(graph.WaitSyscall, "os.(*File).Write log.(*Logger).output:12 main.put:8")}, "standard output", "out of the lock"},
		{[]sketch.Tasks{lock("main.(*Cache).Get:10"), holder(graph.WaitSelect, "net/http.(*persistConn).roundTrip main.(*Cache).Get:14")}, "deadline", "copy what it needs"},
	} {
		if said := fmt.Sprint(describe(graph.Goroutine, test.tasks...)); !strings.Contains(said, test.says) || strings.Contains(said, test.never) {
			t.Errorf("want %q and never %q in %s", test.says, test.never, said)
		}
	}
}

func TestViaShowsTheWayToTheWait(t *testing.T) {
	text := describe(graph.VirtualThread, sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1-10 | 1-20 | 1-30", Frames: "sun.nio.ch.NioSocketImpl.read a.b.Http.call:17 " +
		"java.util.concurrent.ConcurrentHashMap.computeIfAbsent a.b.Prices.price:27 jakarta.servlet.http.HttpServlet.service"})
	if want := []string{"HTTP request", "Prices.price:27", "ConcurrentHashMap.computeIfAbsent", "Http.call:17", "socket read"}; !slices.Equal(text.Via, want) {
		t.Errorf("got %q", text.Via)
	}
}

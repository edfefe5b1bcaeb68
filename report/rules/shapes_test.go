package rules_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/report"
)

// These tests draw shapes that real programs reach only by the luck of timing. Each has a near miss
// beside it, to show which part of the evidence the verdict rests on.

// A crowd is the tasks that are at one stack, as the ranges of ids in each snapshot: "1-5 9 | 1-20".
type crowd struct {
	wait   graph.Wait
	frames string // "function:line", innermost first
	ids    string
	age    graph.Seconds
}

func draw(kind graph.TaskKind, crowds ...crowd) *graph.Process {
	family, hold := graph.JVM, graph.HoldsNothing
	switch kind {
	case graph.Goroutine:
		family = graph.Go
	case graph.PlatformThread:
		hold = graph.HoldsThread
	}
	p := graph.NewProcess(family)
	for moment := range strings.Count(crowds[0].ids, "|") + 1 {
		b := graph.NewBuilder(kind.Census() | graph.Identities | graph.WaitAges)
		for _, c := range crowds {
			var frames []graph.FrameID
			for frame := range strings.FieldsSeq(c.frames) {
				function, number, _ := strings.Cut(frame, ":")
				line, _ := strconv.Atoi(number)
				frames = append(frames, p.Symbols.InternFrame(p.Symbols.InternString(function), p.Symbols.InternString("File"), line))
			}
			shape := graph.Shape{Stack: p.Symbols.InternStack(frames), Kind: kind, Wait: c.wait, Hold: hold}
			for span := range strings.FieldsSeq(strings.Split(c.ids, "|")[moment]) {
				var first, last graph.TaskID
				_, _ = fmt.Sscanf(span, "%d-%d", &first, &last) // A lone id has no last.
				for id := first; id <= max(first, last); id++ {
					b.AddTask(graph.Task{ID: id, Group: b.Group(shape), Age: c.age})
				}
			}
		}
		p.Snapshots = append(p.Snapshots, b.Snapshot)
	}
	return p
}

// expect checks the alarms, each as "kind function".
func expect(t *testing.T, p *graph.Process, want ...string) {
	t.Helper()
	var got []string
	for _, f := range report.Analyze(&graph.Incident{Processes: []*graph.Process{p}}, report.Options{}).Findings {
		if f.Severity >= report.Warning {
			got = append(got, string(f.Kind)+" "+f.Site.Function)
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFewHealthyCallsDoNotHideAPileOfHungOnes(t *testing.T) {
	calls := func(ids string) *graph.Process {
		return draw(graph.Goroutine, crowd{wait: graph.WaitSelect, ids: ids, frames: "net/http.(*persistConn).roundTrip main.forward:9 net/http.(*conn).serve"})
	}
	expect(t, calls("1-4 100-190 | 1-4 100-270 | 100-350"), "leak main.forward")
	expect(t, calls("100-190 | 200-290 | 300-390"))
}

func TestAPoolIsHeldByThoseWhoAskFromInsideAnotherMethod(t *testing.T) {
	const acquire = "com.zaxxer.hikari.util.ConcurrentBag.borrow com.zaxxer.hikari.pool.HikariPool.getConnection "
	pool := func(caller string) *graph.Process {
		return draw(graph.PlatformThread,
			crowd{wait: graph.WaitParked, ids: "1-30 | 1-30", frames: acquire + "a.b.Orders.list:9 a.b.Web.get:3"},
			crowd{wait: graph.WaitParked, ids: "31-37 | 31-37", frames: acquire + "a.b.Orders.audit:20 " + caller})
	}
	expect(t, pool("a.b.Orders.place:31 a.b.Web.post:5"), "deadlock a.b.Orders.audit")
	expect(t, pool("a.b.Web.post:5"), "saturation a.b.Orders.list")
}

func TestAnInlinedLineShowsAMutexTakenTwice(t *testing.T) {
	ledger := func(line string) *graph.Process {
		return draw(graph.Coroutine,
			crowd{wait: graph.WaitParked, ids: "2-40 | 2-80 | 2-120", frames: "a.b.Ledger.credit:70 a.b.Web$post$1.invokeSuspend:4"},
			crowd{wait: graph.WaitParked, ids: "1 | 1 | 1", frames: "a.b.Ledger.balance:" + line + " a.b.Ledger.settle:10 a.b.Web$put$1.invokeSuspend:8"})
	}
	expect(t, ledger("70"), "deadlock a.b.Ledger.balance")
	expect(t, ledger("25"), "leak a.b.Ledger.credit")
}

func TestCountAndAgeAloneAreNoFault(t *testing.T) {
	const day = 24 * 60 * 60
	expect(t, draw(graph.Goroutine,
		crowd{wait: graph.WaitNetwork, ids: "1-5000", age: day, frames: "net.(*conn).Read main.(*Client).listen:12"},
		crowd{wait: graph.WaitReceive, ids: "5001-9000", age: day, frames: "main.(*Pool).work:30"}))
}

func TestOneLongWaitForAMutexIsAFault(t *testing.T) {
	cache := func(age graph.Seconds) *graph.Process {
		return draw(graph.Goroutine,
			crowd{wait: graph.WaitLock, ids: "1", age: age, frames: "sync.(*Mutex).Lock main.(*Cache).Load:10"},
			crowd{wait: graph.WaitNetwork, ids: "2", age: age, frames: "net.(*conn).Read main.(*Cache).Load:14"})
	}
	expect(t, cache(600), "contention main.(*Cache).Load")
	expect(t, cache(0))
}

func TestGrowthThatLevelsOffIsWarmUp(t *testing.T) {
	workers := func(ids string) *graph.Process {
		return draw(graph.Goroutine, crowd{wait: graph.WaitSelect, ids: ids, frames: "main.(*Hub).watch:12"})
	}
	expect(t, workers("1-50 | 1-200 | 1-205"))
	expect(t, workers("1-50 | 1-200 | 1-350"), "leak main.(*Hub).watch")
}

package join

import (
	"fmt"
	"slices"
	"testing"

	"taskdump/graph"
)

const (
	jstack = graph.AllPlatformThreads | graph.CPUTimes | graph.MonitorOwners
	file   = graph.AllPlatformThreads | graph.AllVirtualThreads
)

// An entry is tasks in one function: those with ids, and some more that are only counted.
type entry struct {
	function string
	ids      []graph.TaskID
	counted  int
}

func in(function string, ids ...graph.TaskID) entry { return entry{function: function, ids: ids} }

func counted(function string, count int) entry { return entry{function: function, counted: count} }

// A process makes snapshots that share their symbols.
type process struct{ *graph.Process }

func newProcess() process { return process{graph.NewDump("test", graph.JVM).Process} }

func (p process) snapshot(evidence graph.Evidence, kind graph.TaskKind, entries ...entry) *graph.Snapshot {
	b := graph.NewBuilder(evidence)
	for _, e := range entries {
		frame := p.Symbols.InternFrame(p.Symbols.InternString(e.function), 0, 1)
		group := b.Group(graph.Shape{Kind: kind, Wait: graph.WaitLock, Stack: p.Symbols.InternStack([]graph.FrameID{frame})})
		for _, id := range e.ids {
			b.AddTask(graph.Task{ID: id, Group: group, Name: p.Symbols.InternName(fmt.Append(nil, "t-", id))})
		}
		b.AddCount(group, e.counted)
	}
	return b.Snapshot
}

func (p process) expect(t *testing.T, base, more *graph.Snapshot, want ...string) *graph.Snapshot {
	t.Helper()
	if !Fits(base, more) {
		t.Fatal("the snapshots do not fit")
	}
	joined := Snapshots(p.Symbols, base, more)
	p.Snapshots = []*graph.Snapshot{joined}
	if err := p.Validate(); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, g := range joined.Groups {
		text := fmt.Sprint(g.Count, " ", p.Symbols.Function(p.Symbols.Stack(g.Stack)[0]))
		if g.Flags.Has(graph.Leaked) {
			text += " leaked"
		}
		got = append(got, text)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	return joined
}

func TestThreadInBothDumpsHasTheStackOfTheMoreDetailed(t *testing.T) {
	for _, detailedFirst := range []bool{true, false} {
		p := newProcess()
		a := p.snapshot(jstack, graph.PlatformThread, in("now", 1, 2))
		b := p.snapshot(file, graph.PlatformThread, in("later", 2, 3))
		if !detailedFirst {
			a, b = b, a
		}
		if joined := p.expect(t, a, b, "1 later", "2 now"); joined.Evidence != jstack|file {
			t.Errorf("the evidence is %v", joined.Evidence)
		}
	}
}

func TestThreadsWithMadeUpIDsAreMatchedByName(t *testing.T) {
	p := newProcess()
	a, b := p.snapshot(jstack, graph.PlatformThread, in("now", 1)), p.snapshot(file, graph.PlatformThread, in("later", 1))
	a.Tasks[0].ID = 1 << 52
	p.expect(t, a, b, "1 now")
}

func TestCountedThreadsAreNeitherLostNorDoubled(t *testing.T) {
	p := newProcess()
	a := p.snapshot(file, graph.VirtualThread, in("main", 1), counted("worker", 500))
	b := p.snapshot(file, graph.VirtualThread, in("main", 1), counted("worker", 510))
	p.expect(t, a, b, "1 main", "510 worker")
}

func TestLockHasOneOwner(t *testing.T) {
	p := newProcess()
	a, b := p.snapshot(jstack, graph.PlatformThread, in("f", 1)), p.snapshot(file, graph.PlatformThread, in("f", 1, 2))
	a.Holdings, b.Holdings = []graph.Holding{{Lock: 0x10, Task: 0}}, []graph.Holding{{Lock: 0x10, Task: 1}}
	if s := p.expect(t, a, b, "2 f"); len(s.Holdings) != 1 || s.Tasks[s.Holdings[0].Task].ID != 1 {
		t.Errorf("the holdings are %+v", s.Holdings)
	}
}

func TestOfTwoGoroutineDumpsOneIsKept(t *testing.T) {
	p := newProcess()
	goroutines := func(e entry) *graph.Snapshot { return p.snapshot(graph.AllGoroutines, graph.Goroutine, e) }
	p.expect(t, goroutines(counted("profile", 3)), goroutines(in("dump", 1, 2)), "2 dump")
	p.expect(t, goroutines(in("cut dump", 1, 2)), goroutines(counted("profile", 300)), "300 profile")
}

func TestLeakProfileMarksNoMoreThanItProves(t *testing.T) {
	p := newProcess()
	dump := p.snapshot(graph.AllGoroutines, graph.Goroutine, in("send", 1, 2, 3), counted("wait", 5))
	leaks := p.snapshot(graph.LeakVerdicts, graph.Goroutine, counted("send", 2), counted("wait", 9), counted("new", 4))
	p.expect(t, dump, leaks, "1 send", "2 send leaked", "4 new leaked", "5 wait leaked")
}

func TestOtherRuntimesDoNotFit(t *testing.T) {
	p := newProcess()
	goroutines, threads := p.snapshot(graph.AllGoroutines, graph.Goroutine, in("f", 1)), p.snapshot(file, graph.PlatformThread, in("f", 1))
	if excerpt := p.snapshot(0, graph.PlatformThread, in("f", 1)); Fits(goroutines, threads) || Fits(threads, goroutines) || Fits(threads, excerpt) {
		t.Error("snapshots that are not one moment fit")
	}
}

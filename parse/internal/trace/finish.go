package trace

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	exptrace "golang.org/x/exp/trace"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
)

// finish completes the recording with the goroutines that are alive at its end.
func (r *replay) finish() *graph.Recording {
	r.recording.Window = r.last.Sub(r.first)
	r.recording.Snapshots = []*graph.Snapshot{r.snapshot()}
	r.recording.Lifetimes = r.lifetimes()
	return r.recording
}

func (r *replay) snapshot() *graph.Snapshot {
	builder := graph.NewBuilder(graph.AllGoroutines | graph.Identities | graph.WaitAges)
	if !r.recording.Start.IsZero() {
		builder.Time = r.recording.Start.Add(r.recording.Window)
	}
	for _, id := range slices.Sorted(maps.Keys(r.goroutines)) {
		g := r.goroutines[id]
		shape := golang.NewShape(r.stacks.symbols, g.stack.id, g.wait)
		shape.Creator = g.creator
		if g.state == exptrace.GoSyscall {
			shape.Hold = graph.HoldsThread
		}
		if g.state == exptrace.GoRunnable && g.created && g.since == g.born {
			shape.Flags |= graph.Unstarted
		}
		if g.parent != 0 {
			builder.Evidence |= graph.Creators
		}
		builder.AddTask(graph.Task{ID: graph.TaskID(id), Parent: g.parent, Group: builder.Group(shape), Age: r.age(g)})
	}
	return builder.Snapshot
}

// age rounds down, but up for a wait that is older than the trace, so that only such a wait is as
// long as the window.
func (r *replay) age(g *goroutine) graph.Seconds {
	if g.state == exptrace.GoRunning {
		return 0
	}
	waited := r.last.Sub(g.since)
	if g.early {
		waited += time.Second - 1
	}
	return graph.Seconds(min(max(waited/time.Second, 0), math.MaxUint32))
}

// lifetimes counts the goroutines created within the window. Those that ended have no stack.
func (r *replay) lifetimes() []graph.Lifetime {
	var all []graph.Lifetime
	for creator, count := range r.ended {
		all = append(all, graph.Lifetime{Kind: graph.Goroutine, Creator: creator, Ended: count})
	}
	open := map[[2]graph.StackID]int{}
	for _, g := range r.goroutines {
		if !g.created {
			continue
		}
		key := [2]graph.StackID{g.creator, g.stack.id}
		if _, ok := open[key]; !ok {
			open[key] = len(all)
			all = append(all, graph.Lifetime{Kind: graph.Goroutine, Creator: g.creator, Stack: g.stack.id})
		}
		family := &all[open[key]]
		family.Open++
		family.OpenByQuarter[min(max(g.born.Sub(r.first)/max(r.recording.Window/4, 1), 0), 3)]++
	}
	slices.SortFunc(all, func(a, b graph.Lifetime) int {
		return cmp.Or(cmp.Compare(a.Creator, b.Creator), cmp.Compare(a.Stack, b.Stack), cmp.Compare(a.Open, b.Open))
	})
	return all
}

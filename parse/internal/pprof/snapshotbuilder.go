package pprof

import (
	"taskdump/graph"
	"taskdump/parse/internal/golang"
	"taskdump/parse/internal/tasklimit"
)

// A snapshotBuilder is one dump, as it becomes a snapshot.
type snapshotBuilder struct {
	run          *processRun
	builder      *graph.Builder
	banner       *banner
	seen         idSet
	completeness completeness

	receivers []graph.Receiver // of the goroutine at hand

	ledByRunning bool
	first        graph.TaskID // the first goroutine, which a signal's dump can list again
	further      bool         // the next goroutine is that of a further thread
	again        *idSet       // those listed anew, if a signal's dump follows the crash's; otherwise nil

	// A goroutine without a stack waits here, since the section of its own thread may bring one.
	stackless   []stackless
	stacklessAt map[graph.TaskID]int
}

type stackless struct {
	task     graph.Task
	shape    graph.Shape
	replaced bool
}

func newSnapshotBuilder(r *processRun, b *banner) *snapshotBuilder {
	return &snapshotBuilder{run: r, builder: graph.NewBuilder(graph.Identities), banner: b}
}

func (sb *snapshotBuilder) count() int { return len(sb.builder.Tasks) + len(sb.stackless) }

// continuesWith reports whether a banner starts a further section of this dump. With
// GOTRACEBACK=crash each thread prints one, and a process ends its own crash with SIGABRT.
func (sb *snapshotBuilder) continuesWith(b *banner) bool {
	if sb.banner == nil {
		return false
	}
	return b.further || !sb.banner.signal && sb.again == nil && b.crash != nil && b.crash.Message == abortLine
}

// reprints reports whether this dump could list the goroutine although it has done so before.
func (sb *snapshotBuilder) reprints(g *goroutine) bool {
	return sb.further || sb.again != nil && !sb.again.has(g.id) ||
		sb.banner != nil && sb.banner.signal && g.id == sb.first && (g.id != 1 || !g.apart)
}

func (sb *snapshotBuilder) add(g *goroutine) {
	if b := g.banner; b != nil && b != sb.banner {
		if sb.further = b.further; !b.further {
			sb.again = &idSet{}
		}
	}
	if g.id == 0 {
		return
	}
	if sb.further = false; sb.again != nil {
		sb.again.add(g.id)
	}
	if sb.seen.has(g.id) {
		at, waiting := sb.stacklessAt[g.id]
		if g.id == sb.first {
			sb.first = 0
		}
		if !waiting || g.unavailable {
			return
		}
		sb.stackless[at].replaced = true
		delete(sb.stacklessAt, g.id)
	}
	sb.seen.add(g.id)

	read := sb.run.read(g)
	task := graph.Task{ID: g.id, Parent: g.parent, Awaits: read.awaited.apply(g), Age: g.age, RuntimeState: g.stated}
	if len(g.labels) > 0 {
		task.Name = sb.run.Symbols.InternName(g.labels)
	}
	if sb.count() == 0 {
		sb.ledByRunning = g.onCPU()
		if g.onCPU() || g.status.Wait == graph.WaitSyscall {
			sb.first = g.id
			if sb.banner.is(graph.Panic) || sb.banner.is(graph.FatalError) {
				read.shape.Flags |= graph.Faulting
			}
		}
	}
	if g.unavailable && sb.banner != nil {
		if sb.stacklessAt == nil {
			sb.stacklessAt = map[graph.TaskID]int{}
		}
		sb.stacklessAt[g.id] = len(sb.stackless)
		sb.stackless = append(sb.stackless, stackless{task: task, shape: read.shape})
		return
	}
	if index, group := sb.addTask(task, read.shape); group.Count <= golang.ReceiversPerGroup {
		sb.addReceivers(g, index)
	}
}

func (sb *snapshotBuilder) addTask(task graph.Task, shape graph.Shape) (graph.TaskIndex, *graph.Group) {
	// Go stamps waits only in its second and later collections, so until one shows, any may be old.
	if task.Age != 0 {
		sb.builder.Evidence |= graph.WaitAges
	}
	if task.Parent != 0 {
		sb.builder.Evidence |= graph.Creators
	}
	if shape.Flags.Has(graph.Leaked) {
		sb.builder.Evidence |= graph.LeakVerdicts
	}
	if task.Group = sb.builder.Group(shape); tasklimit.CountInstead(sb.builder, task) {
		return 0, &sb.builder.Groups[task.Group]
	}
	return sb.builder.AddTask(task), &sb.builder.Groups[task.Group]
}

func (sb *snapshotBuilder) addReceivers(g *goroutine, task graph.TaskIndex) {
	sb.receivers = sb.receivers[:0]
	for i := range g.calls {
		if s := g.calls[i].frame; s.hasReceiver {
			if address := g.argument(i); address != 0 {
				sb.receivers = append(sb.receivers, graph.Receiver{Address: address, Task: task, Frame: s.intern(sb.run.Symbols)})
			}
		}
	}
	sb.builder.Receivers.Add(sb.receivers...)
}

func (sb *snapshotBuilder) finish() *graph.Snapshot {
	for _, s := range sb.stackless {
		if !s.replaced {
			sb.addTask(s.task, s.shape)
		}
	}
	if len(sb.builder.Tasks) > 1 && !sb.banner.is(graph.TestsLeftTasks) || sb.banner.is(graph.AllAsleep) {
		sb.builder.Evidence |= graph.AllGoroutines
	}
	return sb.builder.Snapshot
}

package pprof

import (
	"taskdump/graph"
	"taskdump/parse/internal/crowd"
	"taskdump/parse/internal/golang"
)

// A moment is one dump, as it becomes a snapshot.
type moment struct {
	run     *run
	builder *graph.Builder
	banner  *banner
	seen    idSet
	extent  extent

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

func newMoment(r *run, b *banner) *moment {
	return &moment{run: r, builder: graph.NewBuilder(graph.Identities), banner: b}
}

func (m *moment) count() int { return len(m.builder.Tasks) + len(m.stackless) }

// continuesWith reports whether a banner starts a further section of this dump. With
// GOTRACEBACK=crash each thread prints one, and a process ends its own crash with SIGABRT.
func (m *moment) continuesWith(b *banner) bool {
	if m.banner == nil {
		return false
	}
	return b.further || !m.banner.signal && m.again == nil && b.crash != nil && b.crash.Message == abortLine
}

// reprints reports whether this dump could list the goroutine although it has done so before.
func (m *moment) reprints(g *goroutine) bool {
	return m.further || m.again != nil && !m.again.has(g.id) ||
		m.banner != nil && m.banner.signal && g.id == m.first && (g.id != 1 || !g.apart)
}

func (m *moment) add(g *goroutine) {
	if b := g.banner; b != nil && b != m.banner {
		if m.further = b.further; !b.further {
			m.again = &idSet{}
		}
	}
	if g.id == 0 {
		return
	}
	if m.further = false; m.again != nil {
		m.again.add(g.id)
	}
	if m.seen.has(g.id) {
		at, waiting := m.stacklessAt[g.id]
		if g.id == m.first {
			m.first = 0
		}
		if !waiting || g.unavailable {
			return
		}
		m.stackless[at].replaced = true
		delete(m.stacklessAt, g.id)
	}
	m.seen.add(g.id)

	read := m.run.read(g)
	task := graph.Task{ID: g.id, Parent: g.parent, Awaits: read.awaited.apply(g), Age: g.age, RuntimeState: g.stated}
	if len(g.labels) > 0 {
		task.Name = m.run.Symbols.InternName(g.labels)
	}
	if m.count() == 0 {
		m.ledByRunning = g.onCPU()
		if g.onCPU() || g.status.Wait == graph.WaitSyscall {
			m.first = g.id
			if m.banner.is(graph.Panic) || m.banner.is(graph.FatalError) {
				read.shape.Flags |= graph.Faulting
			}
		}
	}
	if g.unavailable && m.banner != nil {
		if m.stacklessAt == nil {
			m.stacklessAt = map[graph.TaskID]int{}
		}
		m.stacklessAt[g.id] = len(m.stackless)
		m.stackless = append(m.stackless, stackless{task: task, shape: read.shape})
		return
	}
	if index, group := m.addTask(task, read.shape); group.Count <= golang.ReceiversPerGroup {
		m.addReceivers(g, index)
	}
}

func (m *moment) addTask(task graph.Task, shape graph.Shape) (graph.TaskIndex, *graph.Group) {
	// Go stamps waits only in its second and later collections, so until one shows, any may be old.
	if task.Age != 0 {
		m.builder.Evidence |= graph.WaitAges
	}
	if task.Parent != 0 {
		m.builder.Evidence |= graph.Creators
	}
	if shape.Flags.Has(graph.Leaked) {
		m.builder.Evidence |= graph.LeakVerdicts
	}
	if task.Group = m.builder.Group(shape); crowd.Absorbs(m.builder, task) {
		return 0, &m.builder.Groups[task.Group]
	}
	return m.builder.AddTask(task), &m.builder.Groups[task.Group]
}

func (m *moment) addReceivers(g *goroutine, task graph.TaskIndex) {
	m.receivers = m.receivers[:0]
	for i := range g.calls {
		if s := g.calls[i].site; s.hasReceiver {
			if address := g.argument(i); address != 0 {
				m.receivers = append(m.receivers, graph.Receiver{Address: address, Task: task, Frame: s.intern(m.run.Symbols)})
			}
		}
	}
	m.builder.Receivers.Add(m.receivers...)
}

func (m *moment) finish() *graph.Snapshot {
	for _, s := range m.stackless {
		if !s.replaced {
			m.addTask(s.task, s.shape)
		}
	}
	if len(m.builder.Tasks) > 1 && !m.banner.is(graph.TestsLeftTasks) || m.banner.is(graph.AllAsleep) {
		m.builder.Evidence |= graph.AllGoroutines
	}
	return m.builder.Snapshot
}

// An idSet holds ids 64 to a word, since those of one dump lie close together. The zero value is empty.
type idSet struct {
	words map[graph.TaskID]uint64
	at    graph.TaskID // the word that was used last, which is kept outside the map
	word  uint64
}

func (s *idSet) turnTo(id graph.TaskID) {
	if id/64 == s.at {
		return
	}
	if s.words == nil {
		s.words = map[graph.TaskID]uint64{}
	}
	s.words[s.at] = s.word
	s.at, s.word = id/64, s.words[id/64]
}

func (s *idSet) has(id graph.TaskID) bool {
	s.turnTo(id)
	return s.word>>(id%64)&1 != 0
}

func (s *idSet) add(id graph.TaskID) {
	s.turnTo(id)
	s.word |= 1 << (id % 64)
}

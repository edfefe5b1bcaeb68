package pprof

import (
	"strconv"

	"taskdump/graph"
)

// A dumpSplitter sorts the goroutines of one stream into snapshots, and the snapshots into runs of the
// program. Only a dying process prints a banner; any other dump shows where it starts by a first
// goroutine that is running, and by repeating ids.
type dumpSplitter struct {
	dumps    []*graph.Dump
	run      *processRun
	snapshot *snapshotBuilder

	held     *goroutine // a running goroutine, which may turn out to start the next snapshot
	spare    *goroutine
	headless bool // the stream starts in the middle of a goroutine
}

// maxRuns keeps the log of a crash loop from filling memory. The latest runs are kept.
const maxRuns = 10_000

// add takes a complete entry, and returns one whose memory can be used for the next.
func (s *dumpSplitter) add(g *goroutine) *goroutine {
	if !s.bannerApplies(g) {
		g.banner = nil
	}
	s.release(g)
	if s.snapshot == nil || g.banner != nil || !g.onCPU() || s.snapshot.count() == 0 || s.snapshot.reprints(g) {
		s.place(g, s.startsSnapshot(g))
		return g
	}
	g.copyArguments()
	free := s.spare
	s.held, s.spare = g, nil
	if free == nil {
		free = &goroutine{}
	}
	return free
}

// bannerApplies tells the runtime's banner from a log line that only looks like one, and from the
// echo of a second thread that fails while the first is printing.
func (s *dumpSplitter) bannerApplies(g *goroutine) bool {
	switch b := g.banner; {
	case b == nil:
		return false
	case b.signal, b.is(graph.TestsLeftTasks), b.is(graph.AllAsleep), g.id == 0:
		return true
	case g.onCPU():
		return !g.printsStacks()
	}
	return !g.apart && (s.snapshot == nil || s.snapshot.seen.has(g.id))
}

// release places the held goroutine, now that its successor is known. The last has none.
func (s *dumpSplitter) release(next *goroutine) {
	g, sb := s.held, s.snapshot
	if g == nil {
		return
	}
	s.held, s.spare = nil, g
	alone := next == nil || next.banner != nil || next.onCPU()
	s.place(g, sb.seen.has(g.id) ||
		!alone && sb.seen.has(next.id) && !sb.reprints(next) ||
		(sb.ledByRunning || sb.banner != nil) && (g.printsStacks() || g.apart && (alone || sb.count() == 1)))
}

func (s *dumpSplitter) startsSnapshot(g *goroutine) bool {
	switch sb := s.snapshot; {
	case sb == nil:
		return true
	case g.banner != nil:
		return !sb.continuesWith(g.banner)
	default:
		return sb.seen.has(g.id) && !sb.reprints(g)
	}
}

func (s *dumpSplitter) place(g *goroutine, first bool) {
	if first {
		s.startSnapshot(g.banner)
	}
	s.snapshot.add(g)
	s.snapshot.completeness.add(g)
	if g.damage != "" {
		s.run.Lose(placeOf(g.id), g.damage)
	}
}

func placeOf(id graph.TaskID) string { return "goroutine " + strconv.FormatUint(uint64(id), 10) }

func (s *dumpSplitter) startSnapshot(b *banner) {
	// No process outlives its banner, so what follows one is a restarted program's.
	restarted := s.snapshot == nil || s.snapshot.banner != nil
	s.endSnapshot()
	if restarted {
		s.startRun()
	}
	if b != nil {
		s.run.Crash = b.crash
	}
	first := s.snapshot == nil
	s.snapshot = newSnapshotBuilder(s.run, b)
	s.snapshot.completeness.damaged = first && s.headless
}

func (s *dumpSplitter) startRun() {
	if s.run != nil {
		s.run.Ended = true
	}
	s.run = newProcessRun()
	s.dumps = append(s.dumps, s.run.Dump)
	if len(s.dumps) > maxRuns {
		s.dumps = s.dumps[1:]
		s.dumps[0].Lose("", "only the last 10,000 runs of the program were kept")
	}
	if s.headless && len(s.dumps) == 1 {
		s.run.Lose("", "the dump starts in the middle of a goroutine")
	}
}

func (s *dumpSplitter) endSnapshot() {
	if s.snapshot == nil {
		return
	}
	if snapshot := s.snapshot.finish(); len(snapshot.Tasks) > 0 {
		s.run.Snapshots = append(s.run.Snapshots, snapshot)
		s.snapshot.checkCompleteness()
	} else {
		s.run.Lose("", "the dump ends before its first goroutine")
	}
}

func (s *dumpSplitter) close() []*graph.Dump {
	s.release(nil)
	s.endSnapshot()
	if s.run == nil && s.headless {
		s.startRun()
	}
	return s.dumps
}

package pprof

import (
	"strconv"

	"taskdump/graph"
)

// A history sorts the goroutines of one stream into moments, and the moments into runs of the
// program. Only a dying process prints a banner; any other dump shows where it starts by a first
// goroutine that is running, and by repeating ids.
type history struct {
	dumps  []*graph.Dump
	run    *run
	moment *moment

	held     *goroutine // a running goroutine, which may turn out to start the next moment
	spare    *goroutine
	headless bool // the stream starts in the middle of a goroutine
}

// maxRuns keeps the log of a crash loop from filling memory. The latest runs are kept.
const maxRuns = 10_000

// add takes a complete entry, and returns one whose memory can be used for the next.
func (h *history) add(g *goroutine) *goroutine {
	if !h.bannerApplies(g) {
		g.banner = nil
	}
	h.release(g)
	if h.moment == nil || g.banner != nil || !g.onCPU() || h.moment.count() == 0 || h.moment.reprints(g) {
		h.place(g, h.startsMoment(g))
		return g
	}
	g.settle()
	free := h.spare
	h.held, h.spare = g, nil
	if free == nil {
		free = &goroutine{}
	}
	return free
}

// bannerApplies tells the runtime's banner from a log line that only looks like one, and from the
// echo of a second thread that fails while the first is printing.
func (h *history) bannerApplies(g *goroutine) bool {
	switch b := g.banner; {
	case b == nil:
		return false
	case b.signal, b.is(graph.TestsLeftTasks), b.is(graph.AllAsleep), g.id == 0:
		return true
	case g.onCPU():
		return !g.printsStacks()
	}
	return !g.apart && (h.moment == nil || h.moment.seen.has(g.id))
}

// release places the held goroutine, now that its successor is known. The last has none.
func (h *history) release(next *goroutine) {
	g, m := h.held, h.moment
	if g == nil {
		return
	}
	h.held, h.spare = nil, g
	alone := next == nil || next.banner != nil || next.onCPU()
	h.place(g, m.seen.has(g.id) ||
		!alone && m.seen.has(next.id) && !m.reprints(next) ||
		(m.ledByRunning || m.banner != nil) && (g.printsStacks() || g.apart && (alone || m.count() == 1)))
}

func (h *history) startsMoment(g *goroutine) bool {
	switch m := h.moment; {
	case m == nil:
		return true
	case g.banner != nil:
		return !m.continuesWith(g.banner)
	default:
		return m.seen.has(g.id) && !m.reprints(g)
	}
}

func (h *history) place(g *goroutine, first bool) {
	if first {
		h.startMoment(g.banner)
	}
	h.moment.add(g)
	h.moment.extent.add(g)
	if g.damage != "" {
		h.run.Lose(placeOf(g.id), g.damage)
	}
}

func placeOf(id graph.TaskID) string { return "goroutine " + strconv.FormatUint(uint64(id), 10) }

func (h *history) startMoment(b *banner) {
	// No process outlives its banner, so what follows one is a restarted program's.
	restarted := h.moment == nil || h.moment.banner != nil
	h.endMoment()
	if restarted {
		h.startRun()
	}
	if b != nil {
		h.run.Crash = b.crash
	}
	first := h.moment == nil
	h.moment = newMoment(h.run, b)
	h.moment.extent.damaged = first && h.headless
}

func (h *history) startRun() {
	if h.run != nil {
		h.run.Ended = true
	}
	h.run = newRun()
	h.dumps = append(h.dumps, h.run.Dump)
	if len(h.dumps) > maxRuns {
		h.dumps = h.dumps[1:]
		h.dumps[0].Lose("", "only the last 10,000 runs of the program were kept")
	}
	if h.headless && len(h.dumps) == 1 {
		h.run.Lose("", "the dump starts in the middle of a goroutine")
	}
}

func (h *history) endMoment() {
	if h.moment == nil {
		return
	}
	if snapshot := h.moment.finish(); len(snapshot.Tasks) > 0 {
		h.run.Snapshots = append(h.run.Snapshots, snapshot)
		h.moment.checkExtent()
	} else {
		h.run.Lose("", "the dump ends before its first goroutine")
	}
}

func (h *history) close() []*graph.Dump {
	h.release(nil)
	h.endMoment()
	if h.run == nil && h.headless {
		h.startRun()
	}
	return h.dumps
}

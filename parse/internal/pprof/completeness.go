package pprof

import "taskdump/graph"

// A completeness is what shows whether a traceback has all of its goroutines. No line says so, and a cut
// can fall exactly between two.
type completeness struct {
	size    int  // in bytes
	damaged bool // some entry is, and has been reported
	ended   bool // registers have followed it

	last      graph.TaskID
	lastIsCut bool // that entry stops short, which has not been reported
}

const (
	// debug2Cap is the size at which pprof's debug=2 stops, in the middle of a line and without a word.
	debug2Cap = 64 << 20
	capSlack  = 4 << 10 // for what is left of that line, and what is glued to it

	mainGoroutine = 1
)

func (e *completeness) add(g *goroutine) {
	e.size += g.size
	e.damaged = e.damaged || g.damage != "" && g.damage != tooDeep
	e.ended = e.ended || g.last
	e.last, e.lastIsCut = g.id, g.damage == "" && !g.isWhole()
}

// checkCompleteness settles whether a finished snapshot is partial, and gives the cause if no entry has.
func (sb *snapshotBuilder) checkCompleteness() {
	e, place, problem := &sb.completeness, "", ""
	switch signal := sb.banner != nil && sb.banner.signal; {
	case sb.banner == nil && debug2Cap-capSlack < e.size && e.size < debug2Cap+capSlack:
		problem = "the dump ends at 64 MB, where Go cuts every debug=2 dump, so the later goroutines are missing; debug=1 counts them all"
	case e.damaged, e.ended:
	case signal:
		problem = "the dump ends before the registers that follow a signal's last goroutine, so goroutines may be missing"
	case !sb.builder.Evidence.Has(graph.AllGoroutines):
	case e.lastIsCut:
		place, problem = placeOf(e.last), cutMidEntry
	case sb.banner == nil && !sb.ledByRunning && !sb.seen.has(mainGoroutine):
		problem = "the start of the dump is missing: it has neither goroutine 1 nor the one that printed it"
	}
	if problem != "" {
		sb.run.Lose(place, problem)
	}
	sb.builder.Partial, sb.run.Ended = e.damaged || problem != "", e.ended
}

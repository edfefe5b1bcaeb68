package coroutines

import (
	"slices"
	"strconv"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/java"
	"taskdump/parse/internal/tasklimit"
)

// A dumpBuilder turns coroutines and the frames below them into one dump.
type dumpBuilder struct {
	dump     *graph.Dump
	scanner  *java.Scanner
	facts    java.PerID[graph.StackID, stackFacts]
	waits    java.WaitReader
	marker   graph.StringID // the function of the frame that starts a creation stack
	snapshot *graph.Builder // nil between snapshots

	open   coroutine
	copies int // how many coroutines open stands for; zero if none is open
}

func (r *dumpBuilder) init(format string, line func([]byte) bool) {
	r.dump = graph.NewDump(format, graph.JVM)
	r.scanner = java.NewScanner(r.dump.Symbols, '{', line)
	r.marker = r.dump.Symbols.InternString(java.CreationMarker)
}

func (r *dumpBuilder) beginDump(evidence graph.Evidence, at time.Time) {
	r.endDump()
	r.snapshot = graph.NewBuilder(evidence)
	r.snapshot.Time, r.dump.Ended = at, false
	java.AddSnapshot(r.dump, r.snapshot.Snapshot)
}

func (r *dumpBuilder) endDump() {
	r.endCoroutine()
	r.snapshot = nil
}

func (r *dumpBuilder) beginCoroutine(j job, s state, copies int) {
	r.endCoroutine()
	symbols := r.dump.Symbols
	r.open = coroutine{class: symbols.InternBytes(j.class), status: j.status, state: s}
	r.open.ID, r.open.Name, r.copies = j.id, symbols.InternName(j.name), copies
	r.scanner.Begin()
}

func (r *dumpBuilder) endCoroutine() {
	if r.copies > 0 {
		symbols, frames := r.dump.Symbols, r.scanner.Stack
		var creator graph.StackID
		if at := slices.IndexFunc(frames, func(f graph.FrameID) bool { return symbols.FunctionID(f) == r.marker }); at >= 0 {
			frames, creator = frames[:at], symbols.InternStack(frames[at+1:])
		}
		stack := symbols.InternStack(frames)
		shape := r.open.shape(r.facts.Get(symbols, stack, r.readFacts))
		shape.Stack, shape.Creator = stack, creator
		r.open.Group = r.snapshot.Group(shape)
		if !tasklimit.CountInstead(r.snapshot, r.open.Task) {
			r.snapshot.AddTask(r.open.Task)
		}
		r.snapshot.AddCount(r.open.Group, r.copies-1)
	}
	if r.scanner.Damaged {
		r.lose("a line is cut short")
	}
	r.copies, r.scanner.Damaged = 0, false
	r.scanner.End()
}

// lose records damage at the last coroutine that was read, in which others may have been lost.
func (r *dumpBuilder) lose(message string) {
	place := ""
	if r.snapshot != nil {
		if r.snapshot.Partial = true; len(r.snapshot.Tasks) > 0 {
			place = "coroutine " + strconv.Itoa(len(r.snapshot.Tasks))
		}
	}
	r.dump.Lose(place, message)
}

// Close implements [text.Parser].
func (r *dumpBuilder) Close() []*graph.Dump {
	if r.endDump(); len(r.dump.Snapshots) == 0 {
		return nil
	}
	if !slices.ContainsFunc(r.dump.Snapshots, func(s *graph.Snapshot) bool { return len(s.Tasks) > 0 }) {
		r.dump.Snapshots = nil
		r.dump.Lose("", "the dump lists no coroutine: it is cut, or the debug probes were installed too late")
	}
	r.dump.Runtime.Version, r.dump.Runtime.Major = java.Version([]byte(r.scanner.Version))
	return []*graph.Dump{r.dump}
}

package pprof

import (
	"bytes"
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
	"taskdump/parse/internal/text"
)

// A textProfile is one profile that is being read.
type textProfile struct {
	dump    *graph.Dump // nil for a type of profile that is passed over
	records []record
	frames  map[string]graph.FrameID // by their line

	headless                bool
	total                   uint64
	cyclesPerSecond, period uint64
}

// A record is a sample as the text gives it.
type record struct {
	sample
	cycles  uint64
	firstPC [2]uint64
	hidden  int // the leading runtime frames that are not printed; negative if unknown
}

func (t *textProfile) frame(line []byte) (graph.FrameID, bool) {
	if frame, ok := t.frames[string(line)]; ok {
		return frame, true
	}
	function, rest, _ := bytes.Cut(line, []byte("+0x"))
	_, rest, ok := text.Uint(rest, 16)
	file, number, rest, found := splitFileLine(bytes.TrimSpace(rest))
	if !ok || !found || len(rest) > 0 {
		return 0, false
	}
	if len(t.frames) == maxSites {
		clear(t.frames)
	}
	frame := golang.InternFrame(t.dump.Symbols, string(bytes.TrimSpace(function)), string(file), number)
	t.frames[string(line)] = frame
	return frame, true
}

func (t *textProfile) addGoroutines() {
	readWaits(t.dump, t.records)
	samples := make([]sample, len(t.records))
	for i, r := range t.records {
		samples[i] = r.sample
	}
	if len(samples) == 0 && t.total > 0 {
		t.dump.Lose("", "the profile ends before its first stack")
		return
	}
	snapshot := addSnapshot(t.dump, samples)
	if listed := uint64(snapshot.Total()); t.headless {
		snapshot.Evidence = 0
		t.dump.Lose("", "the start of the profile is missing")
	} else if listed != t.total {
		t.dump.Lose("", fmt.Sprintf("the profile lists %d goroutines and gives its total as %d", listed, t.total))
	}
}

func (t *textProfile) addDelays() {
	if t.cyclesPerSecond == 0 {
		t.dump.Lose("", "the profile does not give its cycles per second, so its delays are unknown")
	}
	// Up to Go 1.19 the text of a mutex profile is not scaled. Scaled counts are multiples of the period.
	scale := int64(1)
	if period := int64(min(t.period, maxCount)); period > 1 &&
		slices.ContainsFunc(t.records, func(r record) bool { return r.count%period != 0 }) {
		scale = period
	}
	samples := make([]sample, len(t.records))
	for i, r := range t.records {
		samples[i] = sample{stack: r.stack, count: min(r.count, 1<<62/scale) * scale}
		if t.cyclesPerSecond > 0 {
			samples[i].delay = float64(r.cycles) * float64(scale) / float64(t.cyclesPerSecond) * 1e9
		}
	}
	if recording := addRecording(t.dump, samples); t.period > 0 {
		recording.Evidence = graph.LockDelays
	}
}

// readWaits works out what the goroutines of each record wait on. The text leaves out the leading
// runtime frames but keeps their program counters, and every parked stack starts with gopark's.
func readWaits(dump *graph.Dump, records []record) {
	symbols := dump.Symbols
	for i := range records {
		records[i].wait = golang.ReadWait(symbols, records[i].stack)
	}
	gopark := findGopark(records)
	for i := range records {
		r := &records[i]
		frames := symbols.Stack(r.stack)
		parked := dump.Format == formatLeak || gopark != 0 && r.firstPC[0] == gopark ||
			len(frames) > 0 && symbols.Function(frames[0]) == "runtime.gopark"
		switch {
		case !parked && (gopark != 0 || r.hidden == 0):
			r.wait = unparkedWait(symbols, r.stack)
		case !parked:
			if unparked := unparkedWait(symbols, r.stack); unparked != graph.WaitScheduler {
				r.wait = unparked
			}
		case r.wait != graph.UnknownWait:
			r.wait = golang.ParkedWait(r.wait)
		case r.hidden == 2: // gopark and selectgo
			r.wait = graph.WaitSelect
		case r.hidden == 3: // gopark, chansend or chanrecv, and its entry point
			r.wait = graph.WaitChannel
		default:
			r.wait = graph.WaitParked
		}
	}
}

// findGopark returns the program counter that parked stacks start with, or zero if none is proven.
func findGopark(records []record) uint64 {
	type candidate struct {
		witnesses  int // records whose printed frames are a call that parks
		goroutines int64
		caller     uint64
		callers    bool // it has several, which a preempted function seldom has
	}
	candidates := map[uint64]candidate{}
	var best, commonest uint64
	var total int64
	for _, r := range records {
		count := min(r.count, maxCount)
		if total += count; r.hidden <= 0 {
			continue
		}
		pc := r.firstPC[0]
		c := candidates[pc]
		if r.wait.IsLock() || r.wait == graph.WaitCondition || r.wait == graph.WaitJoin ||
			r.wait == graph.WaitSleep || r.wait == graph.WaitNetwork {
			c.witnesses++
		}
		c.goroutines += count
		c.callers, c.caller = c.callers || c.caller != 0 && c.caller != r.firstPC[1], r.firstPC[1]
		candidates[pc] = c
		if c.witnesses > candidates[best].witnesses {
			best = pc
		}
		if c.goroutines > candidates[commonest].goroutines {
			commonest = pc
		}
	}
	if c := candidates[commonest]; c.callers && c.goroutines*2 > total {
		return commonest
	}
	return best
}

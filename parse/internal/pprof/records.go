package pprof

import (
	"fmt"
	"slices"

	"taskdump/graph"
)

// A textProfile is one profile that is being read.
type textProfile struct {
	dump    *graph.Dump // nil for a type of profile that is passed over
	records []record

	headless                bool
	named                   bool // some frame has been
	gapped                  bool // a record has lacked frames, which has been reported
	total                   uint64
	cyclesPerSecond, period uint64
}

// A record is a sample as the text gives it.
type record struct {
	Sample
	cycles  uint64
	firstPC [2]uint64
	hidden  int // the leading runtime frames that are not printed; negative if unknown
}

func (t *textProfile) addGoroutines() {
	if t.headless && !t.named {
		return // A count and an address, without any frame, could be anything.
	}
	readWaits(t.dump, t.records)
	samples := make([]Sample, len(t.records))
	for i := range t.records {
		samples[i] = t.records[i].Sample
	}
	if len(samples) == 0 && (t.total > 0 || t.dump.Format == FormatGoroutine) {
		t.dump.Lose("", "the profile ends before its first stack")
		return
	}
	snapshot := AddSnapshot(t.dump, samples)
	listed := uint64(snapshot.Total())
	snapshot.Partial, t.dump.Ended = t.headless || listed != t.total, true
	if t.headless {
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
		slices.ContainsFunc(t.records, func(r record) bool { return r.Count%period != 0 }) {
		scale = period
	}
	samples := make([]Sample, len(t.records))
	for i, r := range t.records {
		samples[i] = Sample{Stack: r.Stack, Count: min(r.Count, 1<<62/scale) * scale}
		if t.cyclesPerSecond > 0 {
			samples[i].Delay = float64(r.cycles) * float64(scale) / float64(t.cyclesPerSecond) * 1e9
		}
	}
	if recording := AddRecording(t.dump, samples); t.period > 0 {
		recording.Evidence = graph.LockDelays
	}
}

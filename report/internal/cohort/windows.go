package cohort

import (
	"cmp"
	"slices"

	"taskdump/graph"
)

// Windows returns recordings whose waits may be added up. Go's block and mutex profiles count from
// the start of the process, so a series of them becomes the difference between the last and the first.
func (p *Process) Windows() []*graph.Recording {
	var windows []*graph.Recording
	var cumulative [2][]*graph.Recording
	for _, r := range p.Recordings {
		switch {
		case r.Window > 0 || len(r.Waits) == 0 || !p.IsGo():
			windows = append(windows, r)
		case r.Waits[0].Event == graph.EventUnlock:
			cumulative[0] = append(cumulative[0], r)
		default:
			cumulative[1] = append(cumulative[1], r)
		}
	}
	for _, series := range cumulative {
		if len(series) == 0 {
			continue
		}
		event := series[0].Waits[0].Event
		if slices.ContainsFunc(windows, func(r *graph.Recording) bool { return len(r.Waits) > 0 && r.Waits[0].Event == event }) {
			continue // A recent window says more than a total since start.
		}
		slices.SortStableFunc(series, func(a, b *graph.Recording) int { return cmp.Compare(total(a), total(b)) })
		windows = append(windows, difference(series[0], series[len(series)-1]))
	}
	return windows
}

func total(r *graph.Recording) (count int64) {
	for i := range r.Waits {
		count += r.Waits[i].Count
	}
	return count
}

// difference returns last itself unless both have a time, since two formats of one moment do not.
func difference(first, last *graph.Recording) *graph.Recording {
	if first.Start.IsZero() || last.Start.Sub(first.Start).Seconds() < 1 {
		return last
	}
	before := map[graph.WaitKey]*graph.TimedWait{}
	for i := range first.Waits {
		before[first.Waits[i].WaitKey] = &first.Waits[i]
	}
	since := *last
	since.Start, since.Window, since.Waits = first.Start, last.Start.Sub(first.Start), nil
	for _, w := range last.Waits {
		if old := before[w.WaitKey]; old != nil {
			w.Count, w.Total = w.Count-old.Count, w.Total-old.Total
		}
		if w.Count > 0 {
			since.Waits = append(since.Waits, w)
		}
	}
	return &since
}

package rules

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

// A delay is the recorded waits at one site.
type delay struct {
	stack  *view.Stack // of the waits that took longest
	waits  []*graph.TimedWait
	count  int64
	total  time.Duration
	most   time.Duration
	window time.Duration // zero if unknown
}

func (d *delay) mean() time.Duration { return d.total / time.Duration(max(d.count, 1)) }

// load returns how many tasks were waiting at once, on average.
func (d *delay) load() float64 {
	if d.window <= 0 {
		return 0
	}
	return d.total.Seconds() / d.window.Seconds()
}

// tasks is the load as a count, for ranking beside the findings from dumps.
func (d *delay) tasks() int { return int(math.Ceil(d.load())) }

// minorAmong reports whether d is under a tenth of the longest delay, and so more likely its echo.
func (d *delay) minorAmong(all []*delay) bool { return d.total < all[0].total/10 }

func (d *delay) String() string {
	text := fmt.Sprintf("%s took %s", words.Count(int(d.count), "wait"), words.Duration(d.total))
	if d.window > 0 {
		return fmt.Sprintf("%s in %s, so %s tasks waited at any moment", text, words.Duration(d.window), words.Decimal(d.load()))
	}
	return text + " since the process started"
}

// delays sums the chosen waits by function, the longest total first.
func (p *Pass) delays(chosen func(*graph.TimedWait) bool) []*delay {
	return p.delaysBy(chosen, func(w *graph.TimedWait) graph.FrameID { return p.Stack(w.Stack).Site })
}

func (p *Pass) delaysBy(chosen func(*graph.TimedWait) bool, site func(*graph.TimedWait) graph.FrameID) []*delay {
	var delays []*delay
	byFunction := map[graph.StringID]*delay{}
	var window time.Duration
	for _, recording := range p.Windows() {
		found := false
		for i := range recording.Waits {
			w := &recording.Waits[i]
			if !chosen(w) {
				continue
			}
			found = true
			function := p.Symbols.FunctionID(site(w))
			d := byFunction[function]
			if d == nil {
				d = &delay{}
				byFunction[function] = d
				delays = append(delays, d)
			}
			d.waits = append(d.waits, w)
			d.count, d.total, d.most = d.count+w.Count, d.total+w.Total, max(d.most, w.Max)
		}
		if found {
			window += recording.Window
		}
	}
	for _, d := range delays {
		slices.SortStableFunc(d.waits, func(a, b *graph.TimedWait) int { return cmp.Compare(b.Total, a.Total) })
		d.stack, d.window = p.Stack(d.waits[0].Stack), window
	}
	slices.SortStableFunc(delays, func(a, b *delay) int { return cmp.Compare(b.total, a.total) })
	return delays
}

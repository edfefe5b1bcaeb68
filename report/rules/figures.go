package rules

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

// longWait is the least age that Go's estimate can be trusted for: it errs by up to two minutes.
const longWait graph.Seconds = 3 * 60

// crowd is how many waiters make a queue worth a warning on the word of one snapshot.
const crowd = 12

// fewestArrivals is how many new waiters give a rate. Workers that take turns at a lock come back
// with the same ids, and would seem to have waited throughout.
const fewestArrivals = 5

func growthOf(t view.Trend) *Growth {
	if t.Points() < 2 || t.Growth() <= 0 {
		return nil
	}
	return newGrowth(t.Counts, t.Span())
}

func newGrowth(counts []int, span time.Duration) *Growth {
	g := &Growth{Counts: counts}
	if now := counts[len(counts)-1]; span > 0 {
		g.PerSecond = float64(now-counts[0]) / span.Seconds()
		g.Doubles = seconds(float64(now) / g.PerSecond)
	}
	return g
}

func seconds(s float64) time.Duration { return time.Duration(min(s, 1e9) * float64(time.Second)) }

func (g *Growth) String() string {
	if g.PerSecond == 0 {
		last := len(g.Counts) - 1
		return fmt.Sprintf("the count grows by %s a dump", words.Decimal(float64(g.Counts[last]-g.Counts[0])/float64(last)))
	}
	return fmt.Sprintf("the count grows by %s a minute and doubles in %s", words.Decimal(60*g.PerSecond), words.Duration(g.Doubles))
}

// asQueue fills in what a queue means for those in it.
func (p *Pass) asQueue(f Finding, waiters view.Set, resource string) Finding {
	t := p.Trend(waiters)
	f.Victims, f.Tasks, f.Growth = waiters, waiters.Count(), growthOf(t)
	f.So = fmt.Sprintf("%s for %s in %s%s", subject(waiters, "waits", "wait"), resource, p.sites(waiters), counts(t))
	if waiters[0].Site == 0 {
		f.So = fmt.Sprintf("%s for %s%s", subject(waiters, "waits", "wait"), resource, counts(t))
	}
	switch {
	case t.Frozen():
		f.So += "; none has got through"
	case t.Tracked && t.Arrived >= fewestArrivals && t.Lasting[t.Points()-2] > 0:
		// Little's law. It needs the arrivals, which are all seen only if waits outlast the gaps between dumps.
		intervals := float64(t.Now()) / (float64(t.Arrived) / float64(t.Points()-1))
		if f.Wait = seconds(intervals * t.Span().Seconds() / float64(t.Points()-1)); f.Wait > 0 {
			f.So += fmt.Sprintf("; at %s arrivals a second, each waits about %s", words.Decimal(float64(t.Arrived)/t.Span().Seconds()), words.Duration(f.Wait))
		} else {
			f.So += fmt.Sprintf("; each waits about %s times the gap between the dumps", words.Decimal(intervals))
		}
	}
	return f
}

// asLeak fills in what leaked tasks cost.
func (p *Pass) asLeak(f Finding, leaked view.Set) Finding {
	f.Cause, f.Growth = leaked, growthOf(p.Counts(leaked))
	for _, c := range leaked {
		f.Memory += int64(c.Count) * footprint(c.Kind, len(c.Frames))
	}
	f.So = leakCost(f.Memory, f.Growth)
	if f.Fix == "" {
		f.Fix = leakFix(leaked[0])
	}
	if f.Chain == nil {
		f.Chain = []string{tasks(leaked) + " in " + p.Short(leaked[0].Site)}
	}
	return f
}

func leakCost(memory int64, growth *Growth) string {
	cost := "their stacks alone hold an estimated " + humanize.Bytes(uint64(memory)) + ", and all that they refer to stays in memory"
	if growth != nil {
		return growth.String() + "; " + cost
	}
	return cost
}

// footprint estimates the bytes that a parked task takes, from the depth of its stack.
func footprint(kind graph.TaskKind, frames int) int64 {
	switch kind {
	case graph.Goroutine:
		// A stack starts at 2 KB and doubles.
		stack := int64(2048)
		for stack < 1024+256*int64(frames) {
			stack *= 2
		}
		return 500 + stack
	case graph.Coroutine:
		return 300 + 60*int64(frames)
	case graph.VirtualThread:
		return 600 + 100*int64(frames)
	}
	return 100_000 // The resident part of a stack that reserves 1 MB, and the JVM's own records.
}

// Package progress is the one judge of whether waits end. It reads ids, ages, CPU time and counts,
// and judges the wait rather than the task, since threads and some goroutines are reused.
package progress

import (
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/threshold"
)

// A Motion says whether tasks get through a wait.
type Motion uint8

// The motions.
const (
	UnknownMotion Motion = iota
	Moving
	Stuck
)

// A Size says how the number of tasks in a wait changes.
type Size uint8

// The sizes.
const (
	UnknownSize Size = iota
	Steady           // it keeps its level, wanders, or has levelled off after warm-up
	Growing
	Draining
)

// Progress is how some tasks fare, with the facts behind the judgement.
type Progress struct {
	Motion Motion
	Size   Size

	Counts []int         // one for each snapshot that could show these tasks, oldest first
	Cut    int           // further snapshots, which were cut and give no count
	Span   time.Duration // from the first of those to the last; zero if the dumps do not say

	Youngest, Oldest time.Duration // the ages that the runtime gives, in whole minutes; zero if it gives none
	Aged, AgedHung   int           // the tasks whose age is a minute or more, and those whose age is that of a hung call

	// Stuck counts the tasks that have been in one wait since an earlier snapshot, or whose age is that of a hung call.
	// For is the longest that any is known to have waited, and Throughout counts those seen in every snapshot.
	Stuck, Throughout int
	For               time.Duration

	// The rest needs task ids in two snapshots or more.
	Tracked     bool
	Arrived     int     // waits that began after the first snapshot
	Left        int     // waits that had ended by the last
	LeftLate    int     // of those, the ones that were seen at least twice
	OldestLeave bool    // they end in the order in which they began
	Reused      bool    // the tasks serve one job after another, and nothing shows whether it is still the same
	CPUShare    float64 // of one CPU, for each task seen in the last two snapshots; zero if unknown

	cutEnds int   // the cut snapshots before the first whole one, and after the last
	lasting []int // for each snapshot, its waits that still last
	times   []time.Time
}

// Points returns the number of snapshots.
func (p Progress) Points() int { return len(p.Counts) }

// Trended reports whether there were enough dumps to tell growth from warm-up. A cut one never breaks a trend.
func (p Progress) Trended() bool { return p.Points() > 1 && p.Points()+p.Cut >= threshold.TrendPoints }

// Time returns the time of a snapshot; it is zero if the dump does not say.
func (p Progress) Time(place int) time.Time { return p.times[place] }

// Now returns the last count.
func (p Progress) Now() int { return p.Counts[len(p.Counts)-1] }

// Before returns the count in the snapshot before the last, or zero if there is none.
func (p Progress) Before() int {
	if len(p.Counts) < 2 {
		return 0
	}
	return p.Counts[len(p.Counts)-2]
}

// Least returns the lowest count.
func (p Progress) Least() int { return slices.Min(p.Counts) }

// Growth returns the last count less the first.
func (p Progress) Growth() int { return p.Now() - p.Counts[0] }

// Rise returns the growth to judge by. A cut dump at either end of a series must not make it look small.
func (p Progress) Rise() int { return int(p.whole(float64(p.Growth()))) }

// whole scales what was measured over the whole dumps up to the series with its cut ones.
func (p Progress) whole(measured float64) float64 {
	if p.Points() < 2 {
		return measured
	}
	return measured * float64(p.Points()-1+p.cutEnds) / float64(p.Points()-1)
}

// Bounded reports whether the count is about the same in every snapshot, as that of a limit's holders is.
func (p Progress) Bounded() bool {
	return p.Least() > 0 && atLeast(p.Least(), threshold.Most, slices.Max(p.Counts))
}

// Lasting returns how many waits of the snapshot before the last still last.
func (p Progress) Lasting() int {
	if !p.Tracked {
		return 0
	}
	return p.lasting[len(p.lasting)-2]
}

// Hung reports whether the waits have lasted longer than a slow call does.
func (p Progress) Hung() bool {
	longSeries := p.Span == 0 && p.Trended() || p.cutEnds > 0 && p.whole(p.Span.Seconds()) >= threshold.Hung.Seconds()
	return p.Motion == Stuck && (p.For >= threshold.Hung || p.Throughout > 0 && longSeries)
}

// Piling reports whether the count grows because tasks come and stay.
func (p Progress) Piling() bool {
	return p.Size == Growing && p.Motion == Stuck && p.Tracked &&
		(p.Points() == 2 || atLeast(p.Lasting()-p.lasting[0], threshold.Half, p.Before()-p.Counts[0]))
}

// Accumulated reports whether the ages show tasks that came at different times and stayed.
func (p Progress) Accumulated() bool { return p.Oldest >= threshold.Long && p.Youngest < p.Oldest }

// ExpectedWait returns how long an arrival will queue, from the rate at which the queue is served, or zero if that is unknown.
// Every departure is seen only if the waits outlast the gaps between the dumps.
func (p Progress) ExpectedWait() time.Duration {
	if p.Motion != Moving || p.Reused || p.Lasting() == 0 || !p.OldestLeave || p.Left < threshold.Several {
		return 0
	}
	return time.Duration(float64(p.Span) * float64(p.Now()) / float64(p.Left))
}

func atLeast(part int, share float64, whole int) bool { return float64(part) >= share*float64(whole) }

// A Judge judges sets of one process's tasks.
type Judge struct{ *cohort.Process }

// Counts is [Judge.Progress] without following single tasks, which costs much less.
func (j Judge) Counts(s cohort.Set) Progress {
	p, _ := j.count(s)
	return p
}

// Recount returns the progress of something else that was counted in the same snapshots.
func (p Progress) Recount(counts []int) Progress {
	other := Progress{Counts: counts, Cut: p.Cut, cutEnds: p.cutEnds, times: make([]time.Time, len(counts))}
	if len(counts) == len(p.times) {
		other.times, other.Span = p.times, p.Span
	}
	other.Size = other.size()
	return other
}

// count also returns each moment's place in Counts, or -1 if it cannot be compared with Now.
func (j Judge) count(s cohort.Set) (Progress, []int) {
	if len(s) == 0 {
		return Progress{Counts: []int{0}, times: []time.Time{{}}}, nil
	}
	p := Progress{Cut: len(j.Cut()), cutEnds: j.CutEnds()}
	needed := s[0].Kind.AllListed() | graph.Identities
	places := make([]int, len(j.Moments))
	for moment, snapshot := range j.Moments {
		if places[moment] = -1; snapshot.Evidence&needed == j.Now.Evidence&needed {
			places[moment], p.times = len(p.times), append(p.times, snapshot.Time)
		}
	}
	p.Counts = make([]int, len(p.times))
	for _, c := range s {
		for _, here := range c.History {
			if place := places[here.Moment]; place >= 0 {
				p.Counts[place] += here.Count
			}
		}
	}
	youngest, oldest := s.Present().Ages()
	p.Youngest, p.Oldest, p.Span, p.Size = youngest.Duration(), oldest.Duration(), p.between(0, len(p.times)-1), p.size()
	return p, places
}

func (p Progress) between(from, to int) time.Duration {
	if p.times[from].IsZero() || p.times[to].IsZero() {
		return 0
	}
	return max(p.times[to].Sub(p.times[from]), 0)
}

func (p Progress) size() Size {
	last, dips := len(p.Counts)-1, 0
	for i := range last {
		dips += max(p.Counts[i]-p.Counts[i+1], 0)
	}
	switch {
	case last == 0:
		return UnknownSize
	case dips == -p.Growth() && atLeast(dips, threshold.Minor, p.Counts[0]) && dips > 0:
		return Draining
	case p.Growth() <= 0 || !atLeast(p.Growth(), 1/threshold.Minor, dips):
		return Steady
	case last == 1:
		return Growing
	}
	// The last third of the series must keep half the pace of what came before, or it was warm-up.
	split := last - max(last/3, 1)
	before, after := float64(split), float64(last-split)
	if p.between(0, split) > 0 && p.between(split, last) > 0 {
		before, after = p.between(0, split).Seconds(), p.between(split, last).Seconds()
	}
	early, late := float64(p.Counts[split]-p.Counts[0])/before, float64(p.Now()-p.Counts[split])/after
	if early > 0 && late >= threshold.Half*early {
		return Growing
	}
	return Steady
}

package view

import (
	"cmp"
	"slices"
	"time"

	"taskdump/graph"
)

// A Trend is how a set of tasks changed over a series.
type Trend struct {
	Counts []int       // one for each snapshot that could show these tasks, oldest first
	times  []time.Time // the same length

	// The rest needs task ids. Tracked is false without them, or with only one snapshot.
	Tracked     bool
	Arrived     int   // tasks first seen after the first snapshot
	Left        int   // tasks that had gone by the last
	LeftLate    int   // of those, the ones that were seen at least twice
	Lasting     []int // for each snapshot, its tasks that are still there in the last
	OldestLeave bool  // the tasks leave in the order in which they came
}

// Counts returns the trend of a set without following its tasks, which costs much less.
func (v *View) Counts(s Set) Trend {
	t, _ := v.count(s)
	return t
}

// count also returns each moment's place in the trend, or -1 if it cannot be compared with Now.
func (v *View) count(s Set) (Trend, []int) {
	var t Trend
	if len(s) == 0 {
		return Trend{Counts: []int{0}, times: []time.Time{{}}}, nil
	}
	needed := s[0].Kind.Census() | graph.Identities
	places := make([]int, len(v.Moments))
	for moment, snapshot := range v.Moments {
		places[moment] = -1
		if snapshot.Evidence&needed == v.Now.Evidence&needed {
			places[moment] = len(t.times)
			t.times = append(t.times, snapshot.Time)
		}
	}
	t.Counts = make([]int, len(t.times))
	for _, c := range s {
		for _, here := range c.history {
			if place := places[here.moment]; place >= 0 {
				t.Counts[place] += here.count
			}
		}
	}
	return t, places
}

// Trend follows the tasks of a set through the series.
func (v *View) Trend(s Set) Trend {
	t, places := v.count(s)
	if t.Tracked = len(t.Counts) > 1 && v.Now.Evidence.Has(graph.Identities); !t.Tracked {
		return t
	}
	stays := v.stays(s, places)
	last := len(t.Counts) - 1
	t.Lasting = make([]int, len(t.Counts))
	var founders []stay
	for _, st := range stays {
		if st.first > 0 {
			t.Arrived++
		} else {
			founders = append(founders, st)
		}
		switch {
		case st.last == last:
			t.Lasting[st.first]++
		case st.last > st.first:
			t.LeftLate++
			t.Left++
		default:
			t.Left++
		}
	}
	for i := range last {
		t.Lasting[i+1] += t.Lasting[i]
	}
	t.OldestLeave = oldestLeave(founders, last) && (last == 1 || t.LeftLate > 0)
	return t
}

// A stay is the first and last snapshot in which a task was seen, and its place in the order of birth.
type stay struct {
	first, last int
	born        uint64
}

func (v *View) stays(s Set, places []int) map[graph.TaskID]stay {
	stays := make(map[graph.TaskID]stay, s.Count())
	for _, c := range s {
		for _, here := range c.history {
			place := places[here.moment]
			if place < 0 {
				continue
			}
			for _, index := range here.tasks {
				id := v.Moments[here.moment].Tasks[index].ID
				born := uint64(id)
				if id >= 1<<32 {
					born = uint64(index) // The id is a hash, but coroutines are dumped oldest first.
				}
				st, seen := stays[id]
				if !seen || place < st.first {
					st.first, st.born = place, born
				}
				st.last = max(st.last, place)
				stays[id] = st
			}
		}
	}
	return stays
}

// oldestLeave reports whether those who left are nearer to being the oldest than a random pick is.
func oldestLeave(founders []stay, last int) bool {
	slices.SortFunc(founders, func(a, b stay) int { return cmp.Compare(a.born, b.born) })
	left, ranks := 0, 0
	for rank, st := range founders {
		if st.last < last {
			left++
			ranks += rank
		}
	}
	return left >= 2 && (left == len(founders) || 4*ranks < left*(left+len(founders)))
}

// WithCounts returns the trend of something else that was counted in the same snapshots.
func (t Trend) WithCounts(counts []int) Trend {
	if len(counts) != len(t.times) {
		return Trend{Counts: counts, times: make([]time.Time, len(counts))}
	}
	return Trend{Counts: counts, times: t.times}
}

// Points returns the number of snapshots.
func (t Trend) Points() int { return len(t.Counts) }

// Now returns the last count.
func (t Trend) Now() int { return t.Counts[len(t.Counts)-1] }

// Least returns the lowest count.
func (t Trend) Least() int { return slices.Min(t.Counts) }

// Growth returns the last count less the first.
func (t Trend) Growth() int { return t.Now() - t.Counts[0] }

// Span returns the time from the first snapshot to the last, or zero if the dumps do not say.
func (t Trend) Span() time.Duration { return t.between(0, len(t.times)-1) }

func (t Trend) between(from, to int) time.Duration {
	if t.times[from].IsZero() || t.times[to].IsZero() {
		return 0
	}
	return max(t.times[to].Sub(t.times[from]), 0)
}

// Growing reports whether the count rose all along and has not levelled off, as it does after warm-up.
func (t Trend) Growing() bool {
	last := len(t.Counts) - 1
	if last < 1 || t.Growth() <= 0 {
		return false
	}
	if last == 1 {
		return true
	}
	// The last third of the series must keep at least half the pace of what came before.
	split := last - max(last/3, 1)
	early, late := float64(t.Counts[split]-t.Counts[0]), float64(t.Now()-t.Counts[split])
	if before, after := t.between(0, split), t.between(split, last); before > 0 && after > 0 {
		early, late = early/before.Seconds(), late/after.Seconds()
	} else {
		early, late = early/float64(split), late/float64(last-split)
	}
	return early > 0 && late >= early/2 && 4*t.dips() <= t.Growth()
}

func (t Trend) dips() int {
	total := 0
	for i := 1; i < len(t.Counts); i++ {
		total += max(t.Counts[i-1]-t.Counts[i], 0)
	}
	return total
}

// Piling reports whether the count grows because tasks come and stay. Short-lived tasks that pass
// through the same line do not hide that.
func (t Trend) Piling() bool {
	if !t.Tracked || !t.Growing() || t.OldestLeave || 4*t.LeftLate > t.Growth() {
		return false
	}
	before := len(t.Counts) - 2
	if before == 0 {
		return t.Lasting[0] > 0 && 10*t.Lasting[0] >= 7*t.Counts[0]
	}
	return t.Lasting[before] > 0 && 2*(t.Lasting[before]-t.Lasting[0]) >= t.Counts[before]-t.Counts[0]
}

// Draining reports whether the count fell at every step, and by a fifth or more in all.
func (t Trend) Draining() bool {
	return len(t.Counts) > 1 && t.dips() == -t.Growth() && 5*t.Now() <= 4*t.Counts[0]
}

// Frozen reports whether there are tasks that were seen twice or more, and none has ever left.
func (t Trend) Frozen() bool {
	return t.Tracked && t.Left == 0 && t.Lasting[len(t.Lasting)-2] > 0
}

// Unchanged reports whether every snapshot has the very same tasks.
func (t Trend) Unchanged() bool { return t.Frozen() && t.Arrived == 0 }

// Constant reports whether a series has the same count throughout.
func (t Trend) Constant() bool { return len(t.Counts) > 1 && t.Least() == slices.Max(t.Counts) }

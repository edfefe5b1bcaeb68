package progress

import (
	"cmp"
	"slices"

	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/threshold"
)

// A Stretch is the snapshots over which some tasks were many, as places in a Progress's Counts.
type Stretch struct{ Start, Peak, End int }

// Stretch returns the snapshots round the highest count that have a fair share of it. Of equal
// counts the last is the peak, since it has the longest waits.
func (p Progress) Stretch() Stretch {
	var s Stretch
	for i, count := range p.Counts {
		if count >= p.Counts[s.Peak] {
			s.Peak = i
		}
	}
	high := func(i int) bool {
		return i >= 0 && i < len(p.Counts) && atLeast(p.Counts[i], threshold.Minor, p.Counts[s.Peak])
	}
	for s.Start = s.Peak; high(s.Start - 1); s.Start-- {
	}
	for s.End = s.Peak; high(s.End + 1); s.End++ {
	}
	return s
}

// EndedStalls returns the moments at which waits that have since ended were at their worst, the
// largest first. A burst in one snapshot is none.
func (j Judge) EndedStalls() []int {
	if len(j.Moments) < threshold.TrendPoints {
		return nil
	}
	tasks := map[int]int{} // by moment
	busy := j.Ever.Where(func(c *cohort.Cohort) bool { return !c.Resting() && len(c.History) > 1 })
	for _, set := range cohort.Split(busy, func(c *cohort.Cohort) *callstack.Frame { return c.Site }) {
		p, places := j.count(set)
		if s := p.Stretch(); s.End > s.Start && s.End < p.Points()-1 && (p.Counts[s.Peak] >= threshold.Few || set[0].Wait.IsLock()) {
			tasks[slices.Index(places, max(s.Peak, s.Start+1))] += p.Counts[s.Peak]
		}
	}
	var moments []int
	for moment := range j.Moments {
		if tasks[moment] > 0 {
			moments = append(moments, moment)
		}
	}
	slices.SortStableFunc(moments, func(a, b int) int { return cmp.Compare(tasks[b], tasks[a]) })
	return moments[:min(len(moments), threshold.MaxStalls)]
}

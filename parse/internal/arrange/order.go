package arrange

import (
	"cmp"
	"slices"

	"taskdump/graph"
)

// sort puts a track in time order, and says by what. File times are never used: a copy resets them.
func (t *track) sort() string {
	by := "their names"
	slices.SortStableFunc(t.moments, byName)
	if t.moments[0].path == t.moments[len(t.moments)-1].path {
		return "their place in the file"
	}
	switch {
	case timed(t.moments):
		slices.SortStableFunc(t.moments, byTime)
		by = "their times"
	case t.idsOverruleNames():
		slices.SortStableFunc(t.moments, byHighestID)
		by = "their goroutine ids"
	}
	if i := slices.IndexFunc(t.moments, func(m *moment) bool { return m.final }); i >= 0 {
		t.moments = moveLast(t.moments, i)
	}
	return by
}

// byName orders a series by words such as "before" and "after", and then naturally.
func byName(a, b *moment) int { return cmp.Or(cmp.Compare(a.stage, b.stage), Compare(a.path, b.path)) }

func moveLast(moments []*moment, i int) []*moment {
	m := moments[i]
	return append(slices.Delete(moments, i, i+1), m)
}

func timed(moments []*moment) bool {
	return !slices.ContainsFunc(moments, func(m *moment) bool { return m.Time.IsZero() })
}

func byTime(a, b *moment) int { return a.Time.Compare(b.Time) }

func byHighestID(a, b *moment) int { return cmp.Compare(a.highestID, b.highestID) }

func highestGoroutine(s *graph.Snapshot) graph.TaskID {
	var highest graph.TaskID
	if s.Evidence.Has(graph.AllGoroutines) {
		for _, task := range s.Tasks {
			highest = max(highest, task.ID)
		}
	}
	return highest
}

// idsOverruleNames decides between two guesses. The highest live id rises with time, but falls when
// a burst drains, so numbered names give way to it only where their order is proved wrong.
func (t *track) idsOverruleNames() bool {
	if slices.ContainsFunc(t.moments, func(m *moment) bool { return m.highestID == 0 || m.cut }) ||
		slices.IsSortedFunc(t.moments, byHighestID) {
		return false
	}
	for i, m := range t.moments[1:] {
		before := t.moments[i]
		if withoutDigits(before.path) != withoutDigits(m.path) || m.highestID < before.highestID && precedes(m, before) {
			return true
		}
	}
	return false
}

// precedes reports whether a was surely taken before b: it has a goroutine that b lacks, and that
// was started before one of b's. Each processor draws ids in batches, and only a batch is in order.
func precedes(a, b *moment) bool {
	const (
		batchSize  = 16
		maxBatches = 64 // This many may be part-used at a time, one for each processor.
	)
	alive := make(map[graph.TaskID]bool, len(b.Tasks))
	for _, task := range b.Tasks {
		alive[task.ID] = true
	}
	batches := map[graph.TaskID]bool{}
	for _, task := range a.Tasks {
		// Some dumps hide the runtime's own goroutines, and one of a finalizer comes and goes.
		if alive[task.ID] || len(alive) == 0 || a.Groups[task.Group].Flags.Has(graph.System) {
			continue
		}
		for id := task.ID; id%batchSize != 0; id++ {
			if alive[id+1] {
				return true
			}
		}
		batches[task.ID/batchSize] = true
	}
	return len(batches) > maxBatches
}

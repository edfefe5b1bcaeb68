package arrange

import (
	"cmp"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/identity"
)

const byNames = "their names"

// sort puts a series in time order. It says by what, if that was a guess. File times are never used:
// a copy resets them.
func (t *formatSeries) sort(process *graph.Process) (guessedBy string) {
	slices.SortStableFunc(t.entries, byName)
	switch {
	case t.entries[0].in.Path == t.entries[len(t.entries)-1].in.Path:
		return ""
	case timed(t.entries):
		slices.SortStableFunc(t.entries, byTime)
	case t.idsOverruleNames(process):
		slices.SortStableFunc(t.entries, byHighestID)
		guessedBy = "their goroutine ids"
	default:
		guessedBy = byNames
	}
	if i := slices.IndexFunc(t.entries, func(e *seriesEntry) bool { return e.final }); i >= 0 {
		t.entries = moveLast(t.entries, i)
	}
	return guessedBy
}

// date gives the times in their paths to the snapshots that state none, and share neither file nor time.
// A mere date, or a time far up the path, counts only if it tells each of them from the others.
func (t *formatSeries) date() {
	inFile, atTime := map[*file]int{}, map[time.Time]int{}
	for _, e := range t.entries {
		inFile[e.in]++
		atTime[e.in.Time.Time]++
	}
	telling := len(t.entries) > 1 && len(atTime) == len(t.entries)
	for _, e := range t.entries {
		if e.Time.IsZero() && inFile[e.in] == 1 && atTime[e.in.Time.Time] == 1 && (telling || e.in.Time.Clock && identity.IsDated(e.in.Path)) {
			e.Time = e.in.Time.Time
		}
	}
}

func byName(a, b *seriesEntry) int { return a.in.Compare(b.in.Name) }

func moveLast(entries []*seriesEntry, i int) []*seriesEntry {
	e := entries[i]
	return append(slices.Delete(entries, i, i+1), e)
}

func timed(entries []*seriesEntry) bool {
	return !slices.ContainsFunc(entries, func(e *seriesEntry) bool { return e.Time.IsZero() })
}

func byTime(a, b *seriesEntry) int { return a.Time.Compare(b.Time) }

func byHighestID(a, b *seriesEntry) int { return cmp.Compare(a.highestID, b.highestID) }

// idsOverruleNames decides between two guesses. The highest live id rises with time, but falls when
// a burst drains, so numbered names give way to it only where their order is proved wrong.
func (t *formatSeries) idsOverruleNames(process *graph.Process) bool {
	if slices.ContainsFunc(t.entries, func(e *seriesEntry) bool { return e.highestID == 0 || e.Partial }) ||
		slices.IsSortedFunc(t.entries, byHighestID) {
		return false
	}
	fingerprint := func(e *seriesEntry) *identity.Fingerprint { return identity.NewFingerprint(process, e.Snapshot, "") }
	for i, e := range t.entries[1:] {
		before := t.entries[i]
		if !identity.NumberedAlike(before.in.Path, e.in.Path) || e.highestID < before.highestID && fingerprint(e).Precedes(fingerprint(before)) {
			return true
		}
	}
	return false
}

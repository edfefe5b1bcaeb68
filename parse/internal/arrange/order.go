package arrange

import (
	"cmp"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/identity"
)

const byNames = "their names"

// sort puts a track in time order. It says by what, if that was a guess. File times are never used:
// a copy resets them.
func (t *track) sort(process *graph.Process) (guessedBy string) {
	slices.SortStableFunc(t.moments, byName)
	switch {
	case t.moments[0].in.Path == t.moments[len(t.moments)-1].in.Path:
		return ""
	case timed(t.moments):
		slices.SortStableFunc(t.moments, byTime)
	case t.idsOverruleNames(process):
		slices.SortStableFunc(t.moments, byHighestID)
		guessedBy = "their goroutine ids"
	default:
		guessedBy = byNames
	}
	if i := slices.IndexFunc(t.moments, func(m *moment) bool { return m.final }); i >= 0 {
		t.moments = moveLast(t.moments, i)
	}
	return guessedBy
}

// date gives the times in their paths to the snapshots that state none, and share neither file nor time.
// A mere date, or a time far up the path, counts only if it tells each of them from the others.
func (t *track) date() {
	inFile, atTime := map[*file]int{}, map[time.Time]int{}
	for _, m := range t.moments {
		inFile[m.in]++
		atTime[m.in.Time.Time]++
	}
	telling := len(t.moments) > 1 && len(atTime) == len(t.moments)
	for _, m := range t.moments {
		if m.Time.IsZero() && inFile[m.in] == 1 && atTime[m.in.Time.Time] == 1 && (telling || m.in.Time.Clock && identity.IsDated(m.in.Path)) {
			m.Time = m.in.Time.Time
		}
	}
}

func byName(a, b *moment) int { return a.in.Compare(b.in.Name) }

func moveLast(moments []*moment, i int) []*moment {
	m := moments[i]
	return append(slices.Delete(moments, i, i+1), m)
}

func timed(moments []*moment) bool {
	return !slices.ContainsFunc(moments, func(m *moment) bool { return m.Time.IsZero() })
}

func byTime(a, b *moment) int { return a.Time.Compare(b.Time) }

func byHighestID(a, b *moment) int { return cmp.Compare(a.highestID, b.highestID) }

// idsOverruleNames decides between two guesses. The highest live id rises with time, but falls when
// a burst drains, so numbered names give way to it only where their order is proved wrong.
func (t *track) idsOverruleNames(process *graph.Process) bool {
	if slices.ContainsFunc(t.moments, func(m *moment) bool { return m.highestID == 0 || m.Partial }) ||
		slices.IsSortedFunc(t.moments, byHighestID) {
		return false
	}
	fingerprint := func(m *moment) *identity.Fingerprint { return identity.NewFingerprint(process, m.Snapshot, "") }
	for i, m := range t.moments[1:] {
		before := t.moments[i]
		if !identity.NumberedAlike(before.in.Path, m.in.Path) || m.highestID < before.highestID && fingerprint(m).Precedes(fingerprint(before)) {
			return true
		}
	}
	return false
}

package arrange

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/parse/internal/join"
)

// A timeline is the snapshots of a process in all formats.
type timeline struct {
	symbols   *graph.Symbols
	entries   []*seriesEntry
	guessedBy string // what orders it, unless times or the places in a file do
}

// mergeTimelines sorts the series and joins them into one timeline.
func mergeTimelines(process *graph.Process, series []*formatSeries) *timeline {
	line := &timeline{symbols: process.Symbols}
	series = slices.DeleteFunc(slices.Clone(series), func(t *formatSeries) bool { return len(t.entries) == 0 })
	// The first series gives the joined snapshots their times.
	slices.SortStableFunc(series, func(a, b *formatSeries) int {
		return cmp.Or(cmp.Compare(a.role(), b.role()), cmp.Compare(len(b.entries), len(a.entries)), rank(isLocal(a.entries))-rank(isLocal(b.entries)))
	})
	for _, t := range series {
		t.date()
		line.guessedBy = cmp.Or(line.guessedBy, t.sort(process))
		line.add(t.entries)
	}
	line.keepLeakVerdicts()
	line.endWithFullDump()
	return line
}

// keepLeakVerdicts joins the newest leak profile to the last full dump, however far apart they are,
// unless that has later verdicts of its own. A leaked goroutine never ends.
func (l *timeline) keepLeakVerdicts() {
	last := func(role join.Role) int {
		for i, e := range slices.Backward(l.entries) {
			if join.RoleOf(e.Snapshot) == role {
				return i
			}
		}
		return -1
	}
	full, leaks := last(join.Goroutines), last(join.Leaks)
	if full < 0 || leaks < 0 || leaks < full && l.entries[full].Evidence.Has(graph.LeakVerdicts) {
		return
	}
	base := l.entries[full]
	base.Snapshot, base.joined = join.Snapshots(l.symbols, base.Snapshot, l.entries[leaks].Snapshot), true
	l.entries = slices.Delete(l.entries, leaks, leaks+1)
}

// endWithFullDump keeps an excerpt from hiding a full dump, since counts come from the newest
// snapshot. The task that crashed must be in it too, and is joined to the last full dump if it can be.
func (l *timeline) endWithFullDump() {
	if n := len(l.entries); n > 1 {
		base, last := l.entries[n-2], l.entries[n-1]
		if join.RoleOf(last.Snapshot) == join.Fault && join.Fits(base.Snapshot, last.Snapshot) {
			base.Snapshot, l.entries = join.Snapshots(l.symbols, base.Snapshot, last.Snapshot), l.entries[:n-1]
			base.joined = true
		}
	}
	for i, e := range slices.Backward(l.entries) {
		if e.final || e.Evidence.Has(graph.AllTasks) {
			l.entries = moveLast(l.entries, i)
			return
		}
	}
}

func (t *formatSeries) role() join.Role {
	role := join.Excerpt
	for _, e := range t.entries {
		role = min(role, join.RoleOf(e.Snapshot))
	}
	return role
}

func (l *timeline) add(more []*seriesEntry) {
	if len(l.entries) == 0 {
		l.entries = slices.Clone(more)
		return
	}
	partners := pair(l.entries, more)
	var single []*seriesEntry
	for i, e := range more {
		if base := partners[i]; base != nil && join.Fits(base.Snapshot, e.Snapshot) {
			base.Snapshot = join.Snapshots(l.symbols, base.Snapshot, e.Snapshot)
			base.final, base.joined = base.final || e.final, true
		} else {
			single = append(single, e)
		}
	}
	l.insert(single)
}

// insert merges entries that are in order into the timeline.
func (l *timeline) insert(more []*seriesEntry) {
	compare, by := byName, byNames
	if timed(l.entries) && timed(more) {
		compare, by = byTime, ""
	}
	if len(more) > 0 {
		l.guessedBy = cmp.Or(l.guessedBy, by)
	}
	var merged []*seriesEntry
	for _, e := range l.entries {
		for len(more) > 0 && !more[0].final && (e.final || compare(more[0], e) < 0) {
			merged, more = append(merged, more[0]), more[1:]
		}
		merged = append(merged, e)
	}
	l.entries = append(merged, more...)
}

package arrange

import (
	"cmp"
	"path"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/identity"
	"taskdump/parse/internal/join"
)

// How far apart two dumps in different formats can be and still be one moment. Dumps that show
// different tasks are of little use alone, so they get the time that it takes to type a command.
const (
	sameTasksWithin      = 5 * time.Second
	differentTasksWithin = 45 * time.Second
)

// A timeline is the snapshots of a process in all formats.
type timeline struct {
	symbols   *graph.Symbols
	moments   []*moment
	guessedBy string // what orders it, unless times or the places in a file do
}

// weave sorts the tracks and joins them into one timeline.
func weave(process *graph.Process, tracks []*track) *timeline {
	line := &timeline{symbols: process.Symbols}
	tracks = slices.DeleteFunc(slices.Clone(tracks), func(t *track) bool { return len(t.moments) == 0 })
	// The first track gives the joined snapshots their times.
	slices.SortStableFunc(tracks, func(a, b *track) int {
		return cmp.Or(cmp.Compare(a.role(), b.role()), cmp.Compare(len(b.moments), len(a.moments)), rank(isLocal(a.moments))-rank(isLocal(b.moments)))
	})
	for _, t := range tracks {
		t.date()
		line.guessedBy = cmp.Or(line.guessedBy, t.sort(process))
		line.add(t.moments)
	}
	line.keepLeakVerdicts()
	line.endWithFullDump()
	return line
}

// keepLeakVerdicts joins the newest leak profile to the last full dump, however far apart they are,
// unless that has later verdicts of its own. A leaked goroutine never ends.
func (l *timeline) keepLeakVerdicts() {
	last := func(role join.Role) int {
		for i, m := range slices.Backward(l.moments) {
			if join.RoleOf(m.Snapshot) == role {
				return i
			}
		}
		return -1
	}
	full, leaks := last(join.Goroutines), last(join.Leaks)
	if full < 0 || leaks < 0 || leaks < full && l.moments[full].Evidence.Has(graph.LeakVerdicts) {
		return
	}
	base := l.moments[full]
	base.Snapshot, base.joined = join.Snapshots(l.symbols, base.Snapshot, l.moments[leaks].Snapshot), true
	l.moments = slices.Delete(l.moments, leaks, leaks+1)
}

// endWithFullDump keeps an excerpt from hiding a full dump, since counts come from the newest
// snapshot. The task that crashed must be in it too, and is joined to the last full dump if it can be.
func (l *timeline) endWithFullDump() {
	if n := len(l.moments); n > 1 {
		base, last := l.moments[n-2], l.moments[n-1]
		if join.RoleOf(last.Snapshot) == join.Fault && join.Fits(base.Snapshot, last.Snapshot) {
			base.Snapshot, l.moments = join.Snapshots(l.symbols, base.Snapshot, last.Snapshot), l.moments[:n-1]
			base.joined = true
		}
	}
	for i, m := range slices.Backward(l.moments) {
		if m.final || m.Evidence.Has(graph.AllTasks) {
			l.moments = moveLast(l.moments, i)
			return
		}
	}
}

func (t *track) role() join.Role {
	role := join.Excerpt
	for _, m := range t.moments {
		role = min(role, join.RoleOf(m.Snapshot))
	}
	return role
}

func (l *timeline) add(more []*moment) {
	if len(l.moments) == 0 {
		l.moments = slices.Clone(more)
		return
	}
	partners := pair(l.moments, more)
	var single []*moment
	for i, m := range more {
		if base := partners[i]; base != nil && join.Fits(base.Snapshot, m.Snapshot) {
			base.Snapshot = join.Snapshots(l.symbols, base.Snapshot, m.Snapshot)
			base.final, base.joined = base.final || m.final, true
		} else {
			single = append(single, m)
		}
	}
	l.insert(single)
}

// insert merges moments that are in order into the timeline.
func (l *timeline) insert(more []*moment) {
	compare, by := byName, byNames
	if timed(l.moments) && timed(more) {
		compare, by = byTime, ""
	}
	if len(more) > 0 {
		l.guessedBy = cmp.Or(l.guessedBy, by)
	}
	var merged []*moment
	for _, m := range l.moments {
		for len(more) > 0 && !more[0].final && (m.final || compare(more[0], m) < 0) {
			merged, more = append(merged, more[0]), more[1:]
		}
		merged = append(merged, m)
	}
	l.moments = append(merged, more...)
}

// pair returns, for each of more, the one of bases that is the same moment, or nil.
func pair(bases, more []*moment) []*moment {
	var partners []*moment
	if len(bases) > 1 { // A bundle has a folder for each moment.
		partners = pairBy(bases, more, path.Dir)
	}
	switch {
	case partners != nil:
	case timed(bases) && timed(more):
		partners = pairByTime(bases, more)
	case len(bases) != len(more):
		partners = pairBy(bases, more, func(file string) string { return path.Dir(file) + "/" + identity.LastNumber(path.Base(file)) })
	}
	if partners == nil {
		partners = make([]*moment, len(more))
		for back := 1; back <= min(len(bases), len(more)); back++ {
			partners[len(more)-back] = bases[len(bases)-back]
		}
	}
	for i, base := range partners {
		if m := more[i]; base != nil && sameTasks(base, m) && !base.Partial && !m.Partial && join.FarApart(base.Snapshot, m.Snapshot) {
			partners[i] = nil
		}
	}
	return partners
}

func sameTasks(a, b *moment) bool { return a.Evidence&graph.AllTasks == b.Evidence&graph.AllTasks }

// pairBy pairs moments whose paths have the same key. It returns nil unless that settles all of more.
func pairBy(bases, more []*moment, key func(file string) string) []*moment {
	byKey := map[string]*moment{}
	for _, base := range bases {
		byKey[key(base.in.Path)] = base
	}
	if len(byKey) < len(bases) {
		return nil
	}
	partners := make([]*moment, len(more))
	for i, m := range more {
		if partners[i] = byKey[key(m.in.Path)]; partners[i] == nil {
			return nil
		}
		delete(byKey, key(m.in.Path))
	}
	return partners
}

// pairByTime pairs the moments that are each other's nearest.
func pairByTime(bases, more []*moment) []*moment {
	alignZones(bases, more)
	partners := make([]*moment, len(more))
	for i, m := range more {
		base, limit := nearest(bases, m.Time), differentTasksWithin
		if sameTasks(base, m) {
			limit = sameTasksWithin
		}
		if m.Time.Sub(base.Time).Abs() <= limit && nearest(more, base.Time) == m {
			partners[i] = base
		}
	}
	return partners
}

// nearest searches moments that are in time order.
func nearest(moments []*moment, at time.Time) *moment {
	i, _ := slices.BinarySearchFunc(moments, at, func(m *moment, at time.Time) int { return m.Time.Compare(at) })
	if i == len(moments) || i > 0 && at.Sub(moments[i-1].Time) < moments[i].Time.Sub(at) {
		i--
	}
	return moments[i]
}

// isLocal reports whether times are of a format that prints local time: those that print whole seconds.
func isLocal(moments []*moment) bool {
	return !slices.ContainsFunc(moments, func(m *moment) bool { return m.Time.Nanosecond() != 0 })
}

// alignZones moves local times to UTC, if a zone's offset makes them meet the other format's times.
func alignZones(a, b []*moment) {
	if isLocal(a) == isLocal(b) {
		return
	}
	if isLocal(b) {
		a, b = b, a
	}
	var best time.Duration
	bestMeetings := 0
	for size := time.Duration(0); size <= identity.MaxZone; size += identity.ZoneStep {
		for _, offset := range []time.Duration{size, -size} {
			meetings := 0
			for _, m := range a {
				if at := m.Time.Add(offset); nearest(b, at).Time.Sub(at).Abs() <= differentTasksWithin {
					meetings++
				}
			}
			if meetings > bestMeetings {
				best, bestMeetings = offset, meetings
			}
		}
	}
	for _, m := range a {
		m.Time = m.Time.Add(best)
	}
}

package arrange

import (
	"cmp"
	"path"
	"slices"
	"time"

	"taskdump/graph"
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
	orderedBy string
}

// weave sorts the tracks and joins them into one timeline.
func weave(symbols *graph.Symbols, tracks []*track) *timeline {
	line := &timeline{symbols: symbols}
	slices.SortStableFunc(tracks, func(a, b *track) int {
		return cmp.Or(cmp.Compare(a.role(), b.role()), cmp.Compare(len(b.moments), len(a.moments)))
	})
	for _, t := range tracks {
		if by := t.sort(); len(t.moments) > 1 {
			line.orderedBy = cmp.Or(line.orderedBy, by)
		}
		line.add(t.moments)
	}
	line.endWithFullDump()
	return line
}

// endWithFullDump keeps an excerpt from hiding a full dump, since counts come from the newest
// snapshot. The task that crashed must be in it too, and is joined to the last full dump if it can be.
func (l *timeline) endWithFullDump() {
	if n := len(l.moments); n > 1 {
		base, last := l.moments[n-2], l.moments[n-1]
		if join.RoleOf(last.Snapshot) == join.Fault && join.Fits(base.Snapshot, last.Snapshot) {
			base.Snapshot, l.moments = join.Snapshots(l.symbols, base.Snapshot, last.Snapshot), l.moments[:n-1]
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
			base.final = base.final || m.final
		} else {
			single = append(single, m)
		}
	}
	l.insert(single)
}

// insert merges moments that are in order into the timeline.
func (l *timeline) insert(more []*moment) {
	compare, by := byName, "their names"
	if timed(l.moments) && timed(more) {
		compare, by = byTime, "their times"
	}
	if len(more) > 0 {
		l.orderedBy = cmp.Or(l.orderedBy, by)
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
		partners = pairBy(bases, more, func(file string) string { return path.Dir(file) + "/" + lastNumber(path.Base(file)) })
	}
	if partners == nil {
		partners = make([]*moment, len(more))
		for back := 1; back <= min(len(bases), len(more)); back++ {
			partners[len(more)-back] = bases[len(bases)-back]
		}
	}
	for i, base := range partners {
		if m := more[i]; base != nil && sameTasks(base, m) && !base.cut && !m.cut && join.FarApart(base.Snapshot, m.Snapshot) {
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
		byKey[key(base.path)] = base
	}
	if len(byKey) < len(bases) {
		return nil
	}
	partners := make([]*moment, len(more))
	for i, m := range more {
		if partners[i] = byKey[key(m.path)]; partners[i] == nil {
			return nil
		}
		delete(byKey, key(m.path))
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

// alignZones moves local times to UTC, if a zone's offset makes them meet the other format's times.
// The formats that print local time are those that print whole seconds.
func alignZones(a, b []*moment) {
	const zoneStep, maxZone = 15 * time.Minute, 14 * time.Hour
	local := func(moments []*moment) bool {
		return !slices.ContainsFunc(moments, func(m *moment) bool { return m.Time.Nanosecond() != 0 })
	}
	if local(a) == local(b) {
		return
	}
	if local(b) {
		a, b = b, a
	}
	var best time.Duration
	bestMeetings := 0
	for size := time.Duration(0); size <= maxZone; size += zoneStep {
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

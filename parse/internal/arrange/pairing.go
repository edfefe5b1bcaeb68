package arrange

import (
	"path"
	"slices"
	"taskdump/graph"
	"taskdump/identity"
	"taskdump/parse/internal/join"
	"time"
)

// How far apart two dumps in different formats can be and still be one moment. Dumps that show
// different tasks are of little use alone, so they get the time that it takes to type a command.
const (
	sameTasksWithin      = 5 * time.Second
	differentTasksWithin = 45 * time.Second
)

// pair returns, for each of more, the one of bases that is the same moment, or nil.
func pair(bases, more []*seriesEntry) []*seriesEntry {
	var partners []*seriesEntry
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
		partners = make([]*seriesEntry, len(more))
		for back := 1; back <= min(len(bases), len(more)); back++ {
			partners[len(more)-back] = bases[len(bases)-back]
		}
	}
	for i, base := range partners {
		if e := more[i]; base != nil && sameTasks(base, e) && !base.Partial && !e.Partial && join.FarApart(base.Snapshot, e.Snapshot) {
			partners[i] = nil
		}
	}
	return partners
}

func sameTasks(a, b *seriesEntry) bool { return a.Evidence&graph.AllTasks == b.Evidence&graph.AllTasks }

// pairBy pairs snapshots whose paths have the same key. It returns nil unless that settles all of more.
func pairBy(bases, more []*seriesEntry, key func(file string) string) []*seriesEntry {
	byKey := map[string]*seriesEntry{}
	for _, base := range bases {
		byKey[key(base.in.Path)] = base
	}
	if len(byKey) < len(bases) {
		return nil
	}
	partners := make([]*seriesEntry, len(more))
	for i, e := range more {
		if partners[i] = byKey[key(e.in.Path)]; partners[i] == nil {
			return nil
		}
		delete(byKey, key(e.in.Path))
	}
	return partners
}

// pairByTime pairs the snapshots that are each other's nearest.
func pairByTime(bases, more []*seriesEntry) []*seriesEntry {
	alignZones(bases, more)
	partners := make([]*seriesEntry, len(more))
	for i, e := range more {
		base, limit := nearest(bases, e.Time), differentTasksWithin
		if sameTasks(base, e) {
			limit = sameTasksWithin
		}
		if e.Time.Sub(base.Time).Abs() <= limit && nearest(more, base.Time) == e {
			partners[i] = base
		}
	}
	return partners
}

// nearest searches entries that are in time order.
func nearest(entries []*seriesEntry, at time.Time) *seriesEntry {
	i, _ := slices.BinarySearchFunc(entries, at, func(e *seriesEntry, at time.Time) int { return e.Time.Compare(at) })
	if i == len(entries) || i > 0 && at.Sub(entries[i-1].Time) < entries[i].Time.Sub(at) {
		i--
	}
	return entries[i]
}

// isLocal reports whether times are of a format that prints local time: those that print whole seconds.
func isLocal(entries []*seriesEntry) bool {
	return !slices.ContainsFunc(entries, func(e *seriesEntry) bool { return e.Time.Nanosecond() != 0 })
}

// alignZones moves local times to UTC, if a zone's offset makes them meet the other format's times.
func alignZones(a, b []*seriesEntry) {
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
			for _, e := range a {
				if at := e.Time.Add(offset); nearest(b, at).Time.Sub(at).Abs() <= differentTasksWithin {
					meetings++
				}
			}
			if meetings > bestMeetings {
				best, bestMeetings = offset, meetings
			}
		}
	}
	for _, e := range a {
		e.Time = e.Time.Add(best)
	}
}

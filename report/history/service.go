package history

import (
	"slices"
	"time"
)

// A span is the first and the last of some times. Both are zero if there are none.
type span struct{ first, last time.Time }

func (s *span) cover(at time.Time) {
	if at.IsZero() {
		return
	}
	if s.first.IsZero() || at.Before(s.first) {
		s.first = at
	}
	if at.After(s.last) {
		s.last = at
	}
}

// A service is what is known of all its instances.
type service struct {
	name string
	span
	releases map[string]span

	dumped     map[day]int       // instances
	dumpedPast map[day]int       // the same, without the present
	programs   map[programOn]int // the same, by program
	live       int

	tracks map[trackKey]*track

	// These are worked out once, when the pass before is over.
	presentStart *time.Time
	absentTracks []*track
}

type programOn struct {
	program string
	day     day
}

// Hints are followed apart: an instance that only hints at a fault is not counted among those that have it.
type trackKey struct {
	id   string
	hint bool
}

func newService(name string) *service {
	return &service{
		name: name, releases: map[string]span{}, dumped: map[day]int{}, dumpedPast: map[day]int{},
		programs: map[programOn]int{}, tracks: map[trackKey]*track{},
	}
}

func (s *service) survey(instance []Observation) {
	for i := range instance {
		o := &instance[i]
		if s.cover(o.Time); o.Release != "" && !o.Time.IsZero() {
			release := s.releases[o.Release]
			release.cover(o.Time)
			s.releases[o.Release] = release
		}
	}
}

// present returns the time from which dumps show the service as it is now: its last round or day of
// dumps, but only since the last release was replaced.
func (s *service) present() time.Time {
	if s.presentStart != nil {
		return *s.presentStart
	}
	start := s.last.Add(-round)
	if midnight := s.last.Truncate(dayLength); midnight.Before(start) {
		start = midnight
	}
	for _, old := range s.releases {
		replaced := !old.last.Before(start) && s.last.Sub(old.last) >= rolloutPause
		successors := 0
		for _, other := range s.releases {
			if replaced && other.last.After(old.last) {
				successors, replaced = successors+1, other.first.After(old.first)
			}
		}
		if replaced && successors > 0 {
			start = old.last.Add(time.Nanosecond)
		}
	}
	s.presentStart = &start
	return start
}

// pastIn returns how many of an instance's observations are from before the present, or from before
// its last change of release. An instance whose dumps have no times is all present.
func (s *service) pastIn(instance []Observation) int {
	newest := &instance[len(instance)-1]
	if newest.Time.IsZero() {
		return 0
	}
	for i := range slices.Backward(instance) {
		if o := &instance[i]; !o.Time.IsZero() && (o.Time.Before(s.present()) || o.Release != "" && newest.Release != "" && o.Release != newest.Release) {
			return i + 1
		}
	}
	return 0
}

func (s *service) count(instance []Observation) (past int) {
	if past = s.pastIn(instance); past < len(instance) {
		s.live++
	}
	own := map[trackKey][]seen{}
	counted := map[programOn]bool{}
	for i := range instance {
		o := &instance[i]
		for j := range o.Sightings {
			key := trackKey{o.Sightings[j].ID, o.Sightings[j].isHint()}
			own[key] = append(own[key], seen{&o.Sightings[j], o, i >= past || o.Time.IsZero()})
		}
		if o.Time.IsZero() {
			continue
		}
		on := programOn{o.program(), dayOf(o.Time)}
		if i == 0 || instance[i-1].Time.IsZero() || dayOf(instance[i-1].Time) != on.day {
			if s.dumped[on.day]++; i < past {
				s.dumpedPast[on.day]++
			}
		}
		if !counted[on] {
			s.programs[on], counted[on] = s.programs[on]+1, true
		}
	}
	for key, sightings := range own {
		if s.tracks[key] == nil {
			s.tracks[key] = newTrack(s)
		}
		s.tracks[key].count(sightings)
	}
	return past
}

// absent returns the faults that some day's dumps lack, or the latest dumps.
func (s *service) absent() []*track {
	if s.absentTracks == nil {
		s.absentTracks = []*track{}
		for key, t := range s.tracks {
			if t.now.instances == 0 || !key.hint && (len(t.days) < len(s.dumped) || t.first.Time.After(s.first) && len(s.releases) > 1) {
				s.absentTracks = append(s.absentTracks, t)
			}
		}
	}
	return s.absentTracks
}

package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"taskdump/identity"
	"taskdump/report/internal/threshold"
	"taskdump/report/rules"
)

// A seen is a sighting with its observation.
type seen struct {
	*Sighting
	*Observation
	present bool
}

// compareInTime is a total order, so that the order of the instances decides nothing.
func compareInTime(a, b *Observation) int {
	if order := a.Time.Compare(b.Time); order != 0 {
		return order
	}
	return cmp.Or(identity.CompareNames(a.Release, b.Release), strings.Compare(a.Instance, b.Instance))
}

// A tally sums the worst sighting of each instance.
type tally struct {
	instances, tasks int
	severity         rules.Severity
}

func (t tally) add(other tally) tally {
	return tally{t.instances + other.instances, t.tasks + other.tasks, max(t.severity, other.severity)}
}

func (t tally) worst(s *Sighting) tally {
	return tally{1, max(t.tasks, s.Tasks), max(t.severity, s.Severity)}
}

func (t tally) count(on string, of int) Count {
	return Count{Day: on, Instances: t.instances, Of: of, Tasks: (t.tasks + t.instances/2) / max(t.instances, 1), Severity: t.severity}
}

// A track follows one fault through one service.
type track struct {
	service     *service
	first, last seen
	example     seen // the worst of the present, or else of its last day
	releases    map[string]bool

	days, pastDays map[day]tally
	now            tally

	absence
}

func newTrack(s *service) *track {
	return &track{service: s, releases: map[string]bool{}, days: map[day]tally{}, pastDays: map[day]tally{}, absence: absence{clearDays: map[day]bool{}}}
}

// count takes the sightings of one instance.
func (t *track) count(sightings []seen) {
	days, pastDays, now := map[day]tally{}, map[day]tally{}, tally{}
	for _, s := range sightings {
		t.remember(s)
		if s.present {
			now = now.worst(s.Sighting)
		}
		if s.Time.IsZero() {
			continue
		}
		on := dayOf(s.Time)
		if days[on] = days[on].worst(s.Sighting); !s.present {
			pastDays[on] = pastDays[on].worst(s.Sighting)
		}
	}
	for on := range days {
		if t.days[on] = t.days[on].add(days[on]); pastDays[on].instances > 0 {
			t.pastDays[on] = t.pastDays[on].add(pastDays[on])
		}
	}
	t.now = t.now.add(now)
}

func (t *track) remember(s seen) {
	if t.releases[s.Release] = true; t.first.Sighting == nil {
		t.first, t.last, t.example = s, s, s
	}
	dated, firstDated := !s.Time.IsZero(), !t.first.Time.IsZero()
	if dated && !firstDated || dated == firstDated && compareInTime(s.Observation, t.first.Observation) < 0 {
		t.first = s
	}
	if compareInTime(s.Observation, t.last.Observation) > 0 {
		t.last = s
	}
	e := t.example
	if s.present != e.present && s.present || s.present == e.present && cmp.Or(
		cmp.Compare(dayOf(s.Time), dayOf(e.Time)), cmp.Compare(s.Severity, e.Severity), cmp.Compare(s.Tasks, e.Tasks), compareInTime(s.Observation, e.Observation),
	) > 0 {
		t.example = s
	}
}

// fault is given the time of the newest dump of any service.
func (t *track) fault(newest time.Time) Fault {
	s, e := t.service, t.example
	f := Fault{
		ID: e.ID, Service: s.name, Kind: e.Kind, Severity: max(e.Severity, t.now.severity), Title: e.Title, Site: e.Site, Report: t.last.Report, OverDays: t.last.overDays,
		FirstSeen: t.first.Time, LastSeen: t.last.Time, FirstRelease: t.first.Release, MayBeOlder: !t.clearBefore,
		Now: t.now.count("", s.live), Days: t.listDays(),
	}
	if !s.last.IsZero() {
		f.Now.Day = dayOf(s.last).String()
	}
	past := slices.Sorted(maps.Keys(t.pastDays))
	if len(past) > 0 {
		f.Before = new(t.pastCount(past[len(past)-1]))
	}
	switch {
	case t.now.instances == 0:
		f.Change = Fixed
		if f.Fix, f.Doubt = t.verdict(); f.Doubt != nil {
			f.Change, f.Now.Unchecked = Unconfirmed, true
		}
	case !t.last.Time.IsZero() && dayOf(s.last) < dayOf(newest) && newest.Sub(s.last) > round:
		f.Change, f.Doubt = Unconfirmed, &Doubt{Missing, "the service has not been dumped since"}
	case len(past) == 0:
		f.Change = New
	case t.wasClearAfter(past[len(past)-1]):
		f.Change, f.Back = New, true
	default:
		f.Change = Steady
		if from, ok := t.worseThan(f.Now, past); ok {
			f.Change, f.Before = Worse, &from
		}
	}
	return f
}

func (t *track) pastCount(on day) Count {
	return t.pastDays[on].count(on.String(), t.service.dumpedPast[on])
}

// worseThan compares with the day before. If that is about the same, it goes back for as long as the
// counts rose, so that a slow climb is not called steady.
func (t *track) worseThan(now Count, past []day) (Count, bool) {
	before := t.pastCount(past[len(past)-1])
	spread := now.Instances > before.Instances && float64(now.Instances*before.Of) >= worseFactor*float64(before.Instances*now.Of)
	grew := func(from Count) bool {
		return now.Tasks-from.Tasks >= threshold.Several && float64(now.Tasks) >= worseFactor*float64(from.Tasks)
	}
	if now.Severity > before.Severity || spread || grew(before) {
		return before, true
	}
	low := now
	for _, on := range slices.Backward(past) {
		earlier := t.pastCount(on)
		if earlier.Tasks >= low.Tasks {
			break
		}
		low = earlier
	}
	return low, grew(low)
}

func (t *track) listDays() []Count {
	days := slices.Sorted(maps.Keys(t.service.dumped))
	counts := []Count{}
	for _, on := range days[max(len(days)-maxListedDays, 0):] {
		count := t.days[on].count(on.String(), t.service.dumped[on])
		count.Unchecked = count.Instances == 0 && !t.clearDays[on]
		counts = append(counts, count)
	}
	return counts
}

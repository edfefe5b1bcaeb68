package history

import (
	"fmt"

	"taskdump/report/internal/words"
)

// An absence is what the observations that lack a fault show. One is clear if it would have had the fault.
type absence struct {
	clearDays   map[day]bool
	clearBefore bool // than its first sighting

	// The rest is of the time since its last sighting.
	firstClear *Observation
	cleared    int        // instances
	recovered  int        // of those, the ones that had it on its last day
	veto       *objection // it stands against any number of clear instances
	doubt      *objection // the weightiest of all
}

// An objection is a later observation that is not clear.
type objection struct {
	comparison
	Reason
}

func (o *objection) or(other objection) *objection {
	if o == nil || other.Outweighs(o.Reason) || other.Reason == o.Reason && compareInTime(other.later, o.later) > 0 {
		return &other
	}
	return o
}

// check takes one instance, with the number of its observations that are past.
func (t *track) check(instance []Observation, past int) {
	var had, hadLastDay, cleared bool
	var newest objection
	var ageUnknownSince *Observation
	for i := range instance {
		o := &instance[i]
		if o.has(t.last.ID, t.last.isHint()) {
			had, hadLastDay, ageUnknownSince = true, dayOf(o.Time) == dayOf(t.last.Time), nil
			continue
		}
		if o.Time.IsZero() || !o.SameProgram(t.last.Observation) {
			continue
		}
		c := comparison{t.example.Sighting, t.example.Observation, o}
		reason := c.reason()
		// Dumps that give no age are taken at their word once the instance has been busy and clean in two rounds.
		if reason == UnknownAge && ageUnknownSince == nil {
			ageUnknownSince = o
		} else if reason == UnknownAge && o.Time.Sub(ageUnknownSince.Time) > round {
			reason = ""
		}
		if reason == "" {
			t.clearDays[dayOf(o.Time)] = true
			t.clearBefore = t.clearBefore || t.first.Time.Sub(o.Time) > round || o.Time.Before(t.first.Time) && t.isOfOtherRelease(o)
		}
		if !t.isLater(o) || !had && t.service.name == "" { // Only a service makes other instances its like.
			continue
		}
		if newest = (objection{c, reason}); reason != "" {
			continue
		}
		if cleared = true; t.firstClear == nil || compareInTime(o, t.firstClear) < 0 {
			t.firstClear = o
		}
	}
	if cleared {
		if t.cleared++; hadLastDay {
			t.recovered++
		}
	}
	if newest.Reason == "" {
		return
	}
	t.doubt = t.doubt.or(newest)
	unseen := had && !cleared && (newest.Reason == Cut || newest.Reason == Missing)
	if live := past < len(instance); live && (unseen || newest.Reason == Remains) {
		t.veto = t.veto.or(newest)
	}
}

// isLater reports whether o is far enough from the last sighting for the fault to have been fixed, and not just to have paused.
func (t *track) isLater(o *Observation) bool {
	return o.Time.Sub(t.last.Time) > round || o.Time.After(t.last.Time) && t.isOfOtherRelease(o)
}

func (t *track) isOfOtherRelease(o *Observation) bool {
	return o.Release != "" && t.last.Release != "" && !t.releases[o.Release]
}

func (t *track) wasClearAfter(last day) bool {
	for on := range t.clearDays {
		if on > last && t.days[on].instances == 0 {
			return true
		}
	}
	return false
}

// verdict judges a fault that the latest dumps lack. Instances come and go, so others can speak for
// those that had it, if they are at least half as many as ran the program then.
func (t *track) verdict() (*Fix, *Doubt) {
	lastDay := dayOf(t.last.Time)
	then := t.service.programs[programOn{t.last.program(), lastDay}]
	switch {
	case t.veto != nil:
		return nil, &Doubt{t.veto.Reason, t.veto.explain(t.veto.Reason)}
	case t.cleared > 0 && (t.recovered >= t.days[lastDay].instances || 2*t.cleared >= then):
		fix := &Fix{Since: t.firstClear.Time, Instances: t.cleared}
		if !t.releases[t.firstClear.Release] {
			fix.Release = t.firstClear.Release
		}
		return fix, nil
	case t.cleared > 0:
		return nil, &Doubt{Missing, fmt.Sprintf("only %s since could have shown it, and there were %s", words.Count(t.cleared, "instance"), words.Number(then))}
	case t.doubt != nil:
		return nil, &Doubt{t.doubt.Reason, t.doubt.explain(t.doubt.Reason)}
	case t.service.last.Sub(t.last.Time) <= round:
		return nil, &Doubt{Missing, "the later dumps are too close in time to tell a fix from a pause"}
	}
	return nil, &Doubt{Missing, "no later dump is of the same instance, or of the same program in the same service"}
}

package watch

import (
	"slices"
	"time"

	"taskdump/report"
)

// A fault is a finding of a service, followed over its instances and their restarts.
type fault struct {
	ID       string          `json:"id"`
	Kind     report.Kind     `json:"kind"`
	Severity report.Severity `json:"severity"` // the highest since it last began
	Title    string          `json:"title"`
	Site     report.Frame    `json:"site"`
	Fix      string          `json:"fix"`
	Involved []string        `json:"involved,omitempty"` // the functions at which its causes and victims wait

	Confirmed bool              `json:"confirmed"`         // by a full capture
	Targets   map[string]string `json:"targets,omitempty"` // the names of those that have it now, by their keys
	Episodes  int               `json:"episodes"`
	Began     time.Time         `json:"began"` // the last of them
	LastSeen  time.Time         `json:"last_seen"`
	Resolved  time.Time         `json:"resolved,omitzero"`
}

func (f *fault) isFiring() bool { return f.Resolved.IsZero() }

// match returns the fault that a finding is, or nil. An id is not enough: a profile, a longer series or a later
// dump may put the same fault at another of its tasks. But two findings of one report are two faults.
func match(faults []*fault, finding report.Finding, involved []string, beside []report.Finding) *fault {
	if i := slices.IndexFunc(faults, func(f *fault) bool { return f.ID == finding.ID }); i >= 0 {
		return faults[i]
	}
	for _, f := range faults {
		overlaps := slices.Contains(f.Involved, finding.Site.Function) || slices.Contains(involved, f.Site.Function)
		if overlaps && !slices.ContainsFunc(beside, func(other report.Finding) bool { return other.ID == f.ID }) {
			return f
		}
	}
	return nil
}

// A sighting is a fault as one diagnosis shows it.
type sighting struct {
	*fault
	finding report.Finding
	in      *diagnosis
}

// addSightings adds the faults of a diagnosis that are not among those found already.
func addSightings(found []sighting, d *diagnosis, confirmed bool) []sighting {
	var earlier []*fault
	for _, s := range found {
		earlier = append(earlier, s.fault)
	}
	for _, f := range d.faults() {
		if involved := d.involved(f); match(earlier, f, involved, d.present) == nil {
			found = append(found, sighting{
				&fault{ID: f.ID, Kind: f.Kind, Severity: f.Severity, Title: f.Title, Site: f.Site, Fix: f.Fix, Involved: involved, Confirmed: confirmed}, f, d,
			})
		}
	}
	return found
}

func (s sighting) among(faults []*fault) *fault {
	return match(faults, s.finding, s.Involved, s.in.present)
}

// seen records a sighting in a target, and reports whether the fault had been resolved.
func (f *fault) seen(s sighting, t Target, now time.Time) (again bool) {
	if again = !f.isFiring(); again || f.Episodes == 0 {
		f.Episodes, f.Began, f.Resolved, f.Severity = f.Episodes+1, now, time.Time{}, report.Warning
	}
	if s.Severity > f.Severity || again { // It is another alert from now on, so it can take another label.
		f.Kind = s.Kind
	}
	// The samples' guess gives way to a capture's finding, and otherwise the gravest sighting speaks.
	if s.Confirmed && !f.Confirmed || s.Severity >= f.Severity && s.Confirmed == f.Confirmed {
		f.Title, f.Site, f.Fix = s.Title, s.Site, s.Fix
	}
	for _, function := range s.Involved {
		if len(f.Involved) < maxInvolved && !slices.Contains(f.Involved, function) {
			f.Involved = append(f.Involved, function)
		}
	}
	if f.Targets == nil {
		f.Targets = map[string]string{}
	}
	f.Targets[t.Key()], f.LastSeen, f.Severity, f.Confirmed = t.Name(), now, max(f.Severity, s.Severity), f.Confirmed || s.Confirmed
	return again
}

// leftBy records that a target no longer has the fault, and reports whether it had.
func (f *fault) leftBy(key string, now time.Time) bool {
	_, had := f.Targets[key]
	if had {
		delete(f.Targets, key)
		f.LastSeen = now
	}
	return had
}

package report

import "slices"

// lastSightings holds, by id, the generations in which an instance had a fault, or a hint of it, and
// was not seen without it on a later occasion.
type lastSightings map[string]map[generation]bool

// add takes one instance's diagnoses, and the last of them to have each fault.
func (l lastSightings) add(history []*Diagnosis, last map[string]*Diagnosis) {
	for id, d := range last {
		g := generationOf(d)
		if slices.ContainsFunc(history, func(other *Diagnosis) bool { return g.isFollowedBy(generationOf(other)) }) {
			continue
		}
		if l[id] == nil {
			l[id] = map[generation]bool{}
		}
		l[id][g] = true
	}
}

// lapsed reports whether later dumps show a fault no more. Instances come and go, so others of the
// same service can vouch for one that is gone, if they are at least half as many as it had siblings.
func (l lastSightings) lapsed(id string, everyone populations) bool {
	for g := range l[id] {
		vouched, then := false, everyone.siblings(g).Instances()
		for period := range everyone[g.processKind] {
			later := generation{g.processKind, period}
			vouched = vouched || g.isFollowedBy(later) && 2*everyone.siblings(later).Instances() >= then
		}
		if !vouched || g.service == "" {
			return false
		}
	}
	return true
}

// isFollowedBy reports whether other is the same program on a later occasion, so that no sibling of
// one is a sibling of the other.
func (g generation) isFollowedBy(other generation) bool {
	return g.processKind == other.processKind && g.period != undated && other.period-g.period > 2
}

// ApplyFleetBaseline is [Report.ApplyBaseline] for merged reports, which go on listing a fault for as
// long as its dumps are kept. It is gone as soon as it has lapsed, and new again if it comes back.
func (r *Report) ApplyFleetBaseline(baseline *Report) {
	present := func(findings []Finding) *Report {
		return &Report{Findings: slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Lapsed })}
	}
	r.ApplyBaseline(baseline)
	now := present(r.Findings)
	now.ApplyBaseline(present(baseline.Findings))
	r.Gone = now.Gone
	for i := range r.Findings {
		if !r.Findings[i].Lapsed {
			r.Findings[i].Known, now.Findings = now.Findings[0].Known, now.Findings[1:]
		}
	}
}

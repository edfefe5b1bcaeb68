package report

import (
	"maps"
	"slices"
)

// lapses follows which faults later dumps show no more. Only a dump that was read whole shows that.
type lapses struct {
	// By id, the generations in which an instance had a fault, or a hint of it, and was not seen
	// without it on a later occasion.
	lastSightings map[string]map[generation]bool
	// The faults of an instance that has left nothing but damaged dumps since.
	obscured  map[string]bool
	witnesses map[generation]int // the instances whose dumps were whole
}

func newLapses() *lapses {
	return &lapses{map[string]map[generation]bool{}, map[string]bool{}, map[generation]int{}}
}

// add takes one instance's diagnoses, and the last of them to have each fault.
func (l *lapses) add(history []*Diagnosis, last map[string]*Diagnosis, lost damage) {
	whole, lastDamage := map[generation]bool{}, lost.lastFailure
	for _, d := range history {
		if !lost.touches(d) {
			whole[generationOf(d)] = true
		} else if d.LastSeen.After(lastDamage) {
			lastDamage = d.LastSeen
		}
	}
	for g := range whole {
		l.witnesses[g]++
	}
	for id, d := range last {
		g := generationOf(d)
		if slices.ContainsFunc(slices.Collect(maps.Keys(whole)), g.isFollowedBy) {
			continue
		}
		if l.lastSightings[id] == nil {
			l.lastSightings[id] = map[generation]bool{}
		}
		l.lastSightings[id][g], l.obscured[id] = true, l.obscured[id] || lastDamage.After(d.LastSeen)
	}
}

// lapsed reports whether later dumps show a fault no more. Instances come and go, so others of the
// same service can vouch for one that is gone, if they are at least half as many as it had siblings.
func (l *lapses) lapsed(id string, everyone populations) bool {
	for g := range l.lastSightings[id] {
		vouched, then := false, everyone.siblings(g).Instances()
		for period := range everyone[g.processKind] {
			later := generation{g.processKind, period}
			vouched = vouched || g.isFollowedBy(later) && 2*l.witnessesAround(later, everyone) >= then
		}
		if !vouched || g.service == "" {
			return false
		}
	}
	return !l.obscured[id]
}

func (l *lapses) witnessesAround(g generation, everyone populations) (count int) {
	for period := range everyone[g.processKind] {
		if sibling := (generation{g.processKind, period}); g.isSibling(sibling) {
			count += l.witnesses[sibling]
		}
	}
	return count
}

// isFollowedBy reports whether other is the same program on a later occasion, so that no sibling of
// one is a sibling of the other.
func (g generation) isFollowedBy(other generation) bool {
	return g.processKind == other.processKind && g.period != undated && other.period-g.period > 2
}

// ApplyFleetBaseline is [Report.ApplyBaseline] for merged reports, which go on listing a fault for as
// long as its dumps are kept. It is gone as soon as it has lapsed, and new again if it comes back.
func (r *Report) ApplyFleetBaseline(baseline *Report) {
	present := func(of *Report) *Report {
		return &Report{Findings: slices.DeleteFunc(slices.Clone(of.Findings), func(f Finding) bool { return f.Lapsed }), Redacted: of.Redacted}
	}
	r.ApplyBaseline(baseline)
	now := present(r)
	now.ApplyBaseline(present(baseline))
	// Those that are no longer listed at all have not lapsed, and so may only be hidden by damage.
	hidden := r.Unconfirmed
	r.Gone, r.Unconfirmed = nil, nil
	for _, gone := range now.Gone {
		if slices.ContainsFunc(hidden, func(other Gone) bool { return other.ID == gone.ID }) {
			r.Unconfirmed = append(r.Unconfirmed, gone)
		} else {
			r.Gone = append(r.Gone, gone)
		}
	}
	for i := range r.Findings {
		if !r.Findings[i].Lapsed {
			r.Findings[i].Known, now.Findings = now.Findings[0].Known, now.Findings[1:]
		}
	}
}

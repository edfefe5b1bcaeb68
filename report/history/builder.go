package history

import (
	"cmp"
	"slices"
	"strings"
)

// A Builder makes a [History] in three passes over the instances, in any order: [Builder.Survey],
// [Builder.Count] and [Builder.Check]. Each call takes all observations of one instance, in time
// order. Its memory follows the faults and the days, not the instances. The zero value is ready.
type Builder struct {
	services map[string]*service
}

// Survey learns when each service was dumped, and in which releases. It needs no sightings.
func (b *Builder) Survey(instance []Observation) {
	name := instance[0].Service
	if b.services == nil {
		b.services = map[string]*service{}
	}
	if b.services[name] == nil {
		b.services[name] = newService(name)
	}
	b.services[name].survey(instance)
}

// Count tallies the sightings. It returns how many of the observations are past: the rest show the
// instance as it is now. If all are past, the instance is no longer live.
func (b *Builder) Count(instance []Observation) (past int) {
	return b.services[instance[0].Service].count(instance)
}

// NeedsCheck reports whether any fault is missing from some dumps. If not, the last pass can be left out.
func (b *Builder) NeedsCheck() bool {
	for _, s := range b.services {
		if len(s.absent()) > 0 {
			return true
		}
	}
	return false
}

// NeedsCheckOf is [Builder.NeedsCheck] for the instances of one service.
func (b *Builder) NeedsCheckOf(service string) bool { return len(b.services[service].absent()) > 0 }

// Check weighs the observations that lack a fault.
func (b *Builder) Check(instance []Observation) {
	s := b.services[instance[0].Service]
	past := s.pastIn(instance)
	for _, t := range s.absent() {
		t.check(instance, past)
	}
}

// AddService makes all passes over the instances of one service, for a caller that holds them in
// memory. It sorts their observations, and finds their slow leaks.
func (b *Builder) AddService(observations []Observation) {
	slices.SortStableFunc(observations, func(a, b Observation) int {
		return cmp.Or(strings.Compare(a.Instance, b.Instance), a.Time.Compare(b.Time))
	})
	var instances [][]Observation
	for start, i := 0, 1; i <= len(observations); i++ {
		if i == len(observations) || observations[i].Instance != observations[start].Instance {
			// A copy, since a fault keeps some observations, and must not keep those of the whole service with them.
			instances, start = append(instances, slices.Clone(observations[start:i])), i
		}
	}
	for _, instance := range instances {
		AddSlowLeaks(instance)
		b.Survey(instance)
	}
	for _, instance := range instances {
		b.Count(instance)
	}
	for _, instance := range instances {
		b.Check(instance)
	}
}

// Live returns how many instances of a service are in its latest dumps.
func (b *Builder) Live(service string) int { return b.services[service].live }

// History returns the faults that are more than hints, and apart from those the hints.
func (b *Builder) History() (faults, hints *History) {
	faults, hints = &History{Faults: []Fault{}}, &History{Faults: []Fault{}}
	var newest span
	for _, s := range b.services {
		newest.cover(s.last)
	}
	for _, s := range b.services {
		for key, t := range s.tracks {
			into := faults
			if key.hint {
				into = hints
			}
			into.Faults = append(into.Faults, t.fault(newest.last))
		}
	}
	slices.SortFunc(faults.Faults, compareFaults)
	slices.SortFunc(hints.Faults, compareFaults)
	return faults, hints
}

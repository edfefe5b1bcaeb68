package report

import (
	"cmp"
	"slices"
	"strings"

	"taskdump/report/rules"
)

// A ranking makes one finding of each fault, whichever instances have it. Every choice in it
// follows a total order, so the order in which instances are added does not matter.
type ranking struct {
	populations  populations
	maxInstances int // that a finding lists; zero for all
	faults       map[faultKey]*tally
}

// Hints are summed apart: an instance that only hints at a fault is not counted among those that have it.
type faultKey struct {
	id   string
	hint bool
}

// A tally is the sum of the sightings of one finding.
type tally struct {
	worst       sighting
	seen        Seen
	instances   shortlist[Instance]
	services    map[string]*Service
	generations map[generation]int // the instances that have it
}

// A sighting is a finding in one process.
type sighting struct {
	*Finding
	in   *Diagnosis
	past bool // the service has been dumped since
}

func newRanking(maxInstances int) *ranking {
	return &ranking{populations{}, maxInstances, map[faultKey]*tally{}}
}

// settle returns the findings of each diagnosis, once all populations are counted.
func (r *ranking) settle(diagnoses []*Diagnosis) [][]Finding {
	findings := make([][]Finding, len(diagnoses))
	for i, d := range diagnoses {
		findings[i] = d.settle(r.populations.siblings(generationOf(d)))
	}
	return findings
}

// add takes the diagnoses of one instance in time order, their findings, and how many of them are past.
// The instance counts once for each fault, with its worst sighting; a present one goes before any that is past.
func (r *ranking) add(diagnoses []*Diagnosis, settled [][]Finding, past int) {
	sightings := map[faultKey][]sighting{}
	for n, d := range diagnoses {
		findings := settled[n]
		for i := range findings {
			key := faultKey{findings[i].ID, findings[i].Severity < Warning}
			sightings[key] = append(sightings[key], sighting{&findings[i], d, n < past && !d.LastSeen.IsZero()})
		}
		if d.Process.Detail != nil {
			d.Process.Detail.keepOnly(findings)
		}
	}
	for key, own := range sightings {
		worst := slices.MinFunc(own, compareSightings)
		f := r.faults[key]
		if f == nil {
			f = &tally{worst: worst, services: map[string]*Service{}, generations: map[generation]int{}}
			f.instances = shortlist[Instance]{limit: r.maxInstances, compare: compareInstances}
			r.faults[key] = f
		}
		f.add(worst, own)
	}
}

func (f *tally) add(worst sighting, own []sighting) {
	if compareSightings(worst, f.worst) < 0 {
		f.worst = worst
	}
	instance := worst.instance()
	for i, s := range own {
		instance.Cover(s.FirstSeen, s.LastSeen)
		if g := generationOf(s.in); i == 0 || g != generationOf(own[i-1].in) {
			f.generations[g]++
		}
	}
	f.instances.add(instance)
	f.seen.Cover(instance.FirstSeen, instance.LastSeen)
	serviceIn(f.services, instance.Service).add(instance.Tasks, instance.Seen)
}

func (s sighting) instance() Instance {
	return Instance{Process: s.in.Process.Name, Severity: s.Severity, Tasks: s.Tasks, Service: s.in.Service, Past: s.past}
}

// ranked returns the faults, the gravest first.
func (r *ranking) ranked() []*tally {
	var faults []*tally
	for key, f := range r.faults {
		if !key.hint || r.faults[faultKey{id: key.id}] == nil {
			faults = append(faults, f)
		}
	}
	for _, f := range faults {
		r.sum(f)
	}
	slices.SortFunc(faults, func(a, b *tally) int { return compare(a.worst.Finding, b.worst.Finding) })
	return faults
}

// sum turns the worst sighting into the finding of all instances.
func (r *ranking) sum(f *tally) {
	finding := f.worst.Finding
	finding.Tasks, finding.Instances = 0, f.instances.sorted()
	for _, service := range f.services {
		finding.Tasks += service.Tasks
	}
	home, affected := generationOf(f.worst.in), 0
	for g, instances := range f.generations {
		if home.isSibling(g) {
			affected += instances
		}
	}
	finding.Outlier = !finding.Unsettled && 2*affected <= r.populations.siblings(home).Instances()
}

func compareSightings(a, b sighting) int {
	return cmp.Or(compareInstances(a.instance(), b.instance()), b.LastSeen.Compare(a.LastSeen))
}

func compareInstances(a, b Instance) int {
	return cmp.Or(
		falseFirst(a.Past, b.Past),
		cmp.Compare(b.Severity, a.Severity),
		cmp.Compare(b.Tasks, a.Tasks),
		strings.Compare(a.Process, b.Process),
		strings.Compare(a.Service, b.Service),
	)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func compare(a, b *Finding) int {
	return cmp.Or(
		cmp.Compare(b.Severity, a.Severity),
		cmp.Compare(urgency(b), urgency(a)),
		cmp.Compare(b.Tasks, a.Tasks),
		cmp.Compare(b.LostSeconds, a.LostSeconds),
		strings.Compare(a.Site.Function, b.Site.Function),
		strings.Compare(a.ID, b.ID),
	)
}

// urgency puts a dead process above stopped work, that above slow work, and that above a leak,
// which is more often the symptom of one of the others than its cause.
func urgency(f *Finding) int {
	if f.Over != nil {
		return -1
	}
	switch f.Kind {
	case rules.Crash:
		return 4
	case rules.Deadlock:
		return 3
	case rules.Pinning, rules.Blocking, rules.Spin:
		return 2
	case rules.Leak:
		return 0
	}
	return 1
}

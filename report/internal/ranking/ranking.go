// Package ranking makes one finding of each fault across processes, and puts the root cause first.
package ranking

import (
	"cmp"
	"slices"
	"strings"

	"taskdump/report/internal/detail"
	"taskdump/report/internal/diagnosis"
	"taskdump/report/internal/model"
	"taskdump/report/internal/top"
	"taskdump/report/rules"
)

// A Ranking makes one finding of each fault, whichever instances have it. Every choice in it
// follows a total order, so the order in which instances are added does not matter.
type Ranking struct {
	populations  populations
	maxInstances int // that a finding lists; zero for all
	faults       map[Key]*tally
}

// A Key tells the findings that are summed as one. Hints are summed apart: an instance that only hints
// at a fault is not counted among those that have it.
type Key struct {
	ID   string
	Hint bool
}

// KeyOf returns the key of a finding.
func KeyOf(id string, severity rules.Severity) Key { return Key{id, severity < rules.Warning} }

// A tally is the sum of the sightings of one finding.
type tally struct {
	worst       sighting
	seen        model.Seen
	instances   top.List[model.Instance]
	services    Services
	generations map[generation]int // the instances that have it
}

// A sighting is a finding in one process.
type sighting struct {
	*model.Finding
	in   *diagnosis.Diagnosis
	past bool // the service has been dumped since
}

// New returns a ranking whose findings list so many instances, or all for zero.
func New(maxInstances int) *Ranking {
	return &Ranking{populations{}, maxInstances, map[Key]*tally{}}
}

// Incident returns the findings of the processes of one incident, root cause first.
func Incident(diagnoses []*diagnosis.Diagnosis) []model.Finding {
	r := New(0)
	for i, d := range diagnoses {
		if !d.Process.Restarted { // The runs of one process are not each other's siblings.
			r.Count(diagnoses[i : i+1])
		}
	}
	for i := range diagnoses {
		r.Add(diagnoses[i:i+1], r.Compare(diagnoses[i:i+1]), 0)
	}
	findings := []model.Finding{}
	for _, ranked := range r.Ranked() {
		// An incident is one occasion, so its findings have no history to tell.
		f := ranked.Finding
		f.Seen = model.Seen{}
		for i := range f.Instances {
			f.Instances[i].Seen = model.Seen{}
		}
		findings = append(findings, f)
	}
	return findings
}

// Count notes the diagnoses of one instance, in time order, as siblings of the others.
func (r *Ranking) Count(diagnoses []*diagnosis.Diagnosis) { r.populations.count(diagnoses) }

// Compare returns the findings of each diagnosis among its siblings, once all populations are counted.
func (r *Ranking) Compare(diagnoses []*diagnosis.Diagnosis) [][]model.Finding {
	findings := make([][]model.Finding, len(diagnoses))
	for i, d := range diagnoses {
		findings[i] = d.Among(r.populations.siblings(generationOf(d)))
	}
	return findings
}

// Add takes the diagnoses of one instance in time order, their findings, and how many of them are past.
// The instance counts once for each fault, with its worst sighting; a present one goes before any that is past.
func (r *Ranking) Add(diagnoses []*diagnosis.Diagnosis, compared [][]model.Finding, past int) {
	sightings := map[Key][]sighting{}
	for n, d := range diagnoses {
		findings := compared[n]
		for i := range findings {
			key := KeyOf(findings[i].ID, findings[i].Severity)
			sightings[key] = append(sightings[key], sighting{&findings[i], d, n < past && !d.LastSeen.IsZero()})
		}
		if d.Process.Detail != nil {
			detail.KeepOnly(d.Process.Detail, findings)
		}
	}
	for key, own := range sightings {
		worst := slices.MinFunc(own, compareSightings)
		f := r.faults[key]
		if f == nil {
			f = &tally{worst: worst, services: Services{}, generations: map[generation]int{}}
			f.instances = top.List[model.Instance]{Limit: r.maxInstances, Compare: compareInstances}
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
	f.instances.Add(instance)
	f.seen.Cover(instance.FirstSeen, instance.LastSeen)
	f.services.Add(instance.Service, instance.Tasks, instance.Seen)
}

func (s sighting) instance() model.Instance {
	return model.Instance{Process: s.in.Process.Name, Severity: s.Severity, Tasks: s.Tasks, Service: s.in.Service, Past: s.past}
}

// A Fault is one finding for all the instances that have it.
type Fault struct {
	Finding  model.Finding
	Worst    *diagnosis.Diagnosis // the one that Finding describes
	Services Services
}

// Ranked returns the faults, the gravest first.
func (r *Ranking) Ranked() []Fault {
	var faults []Fault
	for key, f := range r.faults {
		if !key.Hint || r.faults[Key{ID: key.ID}] == nil {
			r.sum(f)
			faults = append(faults, Fault{*f.worst.Finding, f.worst.in, f.services})
		}
	}
	slices.SortFunc(faults, func(a, b Fault) int { return compare(&a.Finding, &b.Finding) })
	return faults
}

// sum turns the worst sighting into the finding of all instances.
func (r *Ranking) sum(f *tally) {
	finding := f.worst.Finding
	finding.Tasks, finding.Instances, finding.Seen = 0, f.instances.Sorted(), f.seen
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

func compareInstances(a, b model.Instance) int {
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

func compare(a, b *model.Finding) int {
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
func urgency(f *model.Finding) int {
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

package report

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"taskdump/report/history"
)

// A Part is some of what goes into a merged report. All diagnoses of one instance, which are those
// with the same service and process name, must be in the same part.
type Part struct {
	Inputs    []Input
	Diagnoses []*Diagnosis
}

// MergeOptions adjusts [Merge]. The zero value is the default.
type MergeOptions struct {
	// All lists every input, instance and process, so that the report grows with the fleet.
	All bool
}

// How much a merged report lists by default. It counts everything.
const (
	maxListedInstances = 1000 // for each finding
	maxListedInputs    = 1000 // beside those that failed or are partial, which are all listed
	maxListedProcesses = 100  // beside the worst example of each finding and one for each gap and service
	maxExampleFiles    = 20
)

// Merge makes one report of the diagnoses of a fleet, in whatever order they come, and keeps only what
// it lists. It goes through the parts to learn what is typical, again to judge, and, if a fault is missing
// from some dumps, a third time to weigh those.
func Merge(parts iter.Seq2[Part, error], options MergeOptions) (*Report, error) {
	m := newMerger(options)
	pass := func(takeInputs func([]Input), takeInstance func([]*Diagnosis, damage)) error {
		for part, err := range parts {
			if err != nil {
				return err
			}
			takeInputs(part.Inputs)
			lost := damageOf(part.Inputs)
			for diagnoses := range part.instances() {
				takeInstance(diagnoses, lost)
			}
		}
		return nil
	}
	skip := func([]Input) {}
	err := pass(skip, m.survey)
	if err == nil {
		err = pass(m.addInputs, m.addInstance)
	}
	if err == nil && m.history.NeedsCheck() {
		err = pass(skip, m.check)
	}
	if err != nil {
		return nil, err
	}
	return m.report().numbered()
}

// instances yields the diagnoses of each instance, in time order.
func (p Part) instances() iter.Seq[[]*Diagnosis] {
	rest := slices.SortedFunc(slices.Values(p.Diagnoses), compareDiagnoses)
	return func(yield func([]*Diagnosis) bool) {
		for len(rest) > 0 {
			n := 1
			for n < len(rest) && rest[n].Service == rest[0].Service && rest[n].Process.Name == rest[0].Process.Name {
				n++
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

func compareDiagnoses(a, b *Diagnosis) int {
	if order := cmp.Or(
		strings.Compare(a.Process.Name, b.Process.Name),
		strings.Compare(a.Service, b.Service),
		a.LastSeen.Compare(b.LastSeen),
	); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Process.Run, b.Process.Run), slices.Compare(a.Process.sources(), b.Process.sources()), cmp.Compare(a.Process.Tasks, b.Process.Tasks))
}

func largestFirst(a, b *Diagnosis) int {
	if a.Process.Tasks != b.Process.Tasks {
		return cmp.Compare(b.Process.Tasks, a.Process.Tasks)
	}
	return compareDiagnoses(a, b)
}

type merger struct {
	ranking  *ranking
	history  history.Builder
	fleet    Fleet
	services map[string]*Service

	damaged, otherInputs shortlist[Input]
	largest              shortlist[*Diagnosis]
	gaps                 map[Gap]*Diagnosis    // an example of each, so that no gap goes untold
	latest               map[string]*Diagnosis // by service, for a baseline to be compared with
}

func newMerger(options MergeOptions) *merger {
	limit := func(most int) int {
		if options.All {
			return 0
		}
		return most
	}
	// A file that is no dump may be one that is damaged past recognition, so it goes before those that are well.
	byStatus := func(a, b Input) int { return cmp.Or(strings.Compare(b.Status, a.Status), compareInputs(a, b)) }
	return &merger{
		ranking: newRanking(limit(maxListedInstances)), services: map[string]*Service{}, gaps: map[Gap]*Diagnosis{},
		latest:      map[string]*Diagnosis{},
		damaged:     shortlist[Input]{compare: compareInputs},
		otherInputs: shortlist[Input]{limit: limit(maxListedInputs), compare: byStatus},
		largest:     shortlist[*Diagnosis]{limit: limit(maxListedProcesses), compare: largestFirst},
	}
}

func compareInputs(a, b Input) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message), strings.Compare(a.Format, b.Format))
}

func (m *merger) addInputs(inputs []Input) {
	for _, input := range inputs {
		if m.fleet.Inputs.Add(&input); !input.Damaged() {
			m.otherInputs.add(input)
		} else {
			m.damaged.add(input)
		}
	}
}

func (m *merger) survey(diagnoses []*Diagnosis, lost damage) {
	m.ranking.populations.count(diagnoses)
	m.history.Survey(observeInstance(diagnoses, nil, lost))
}

// judge returns the findings of each diagnosis of an instance, with the leaks that only its days together show.
func (m *merger) judge(diagnoses []*Diagnosis, lost damage) ([][]Finding, []history.Observation) {
	findings := m.ranking.settle(diagnoses)
	observations := observeInstance(diagnoses, findings, lost)
	for _, added := range history.AddSlowLeaks(observations) {
		f := slowLeakFinding(added.Leak, added.CandidateOn)
		f.Seen = diagnoses[added.Observation].Seen
		findings[added.Observation] = append(findings[added.Observation], f)
	}
	return findings, observations
}

func (m *merger) addInstance(diagnoses []*Diagnosis, lost damage) {
	findings, observations := m.judge(diagnoses, lost)
	m.ranking.add(diagnoses, findings, m.history.Count(observations))
	var seen Seen
	for _, d := range diagnoses {
		seen.Cover(d.FirstSeen, d.LastSeen)
	}
	newest := diagnoses[len(diagnoses)-1]
	m.fleet.Series += len(diagnoses)
	m.fleet.Cover(seen.FirstSeen, seen.LastSeen)
	serviceIn(m.services, newest.Service).add(newest.Process.Tasks, seen)
	m.largest.add(newest)
	if example := m.latest[newest.Service]; example == nil || cmp.Or(example.LastSeen.Compare(newest.LastSeen), largestFirst(newest, example)) < 0 {
		m.latest[newest.Service] = newest
	}
	for _, gap := range newest.Process.NotChecked {
		if example := m.gaps[gap]; example == nil || largestFirst(newest, example) < 0 {
			m.gaps[gap] = newest
		}
	}
}

func (m *merger) check(diagnoses []*Diagnosis, lost damage) {
	if m.history.NeedsCheckOf(diagnoses[0].Service) {
		_, observations := m.judge(diagnoses, lost)
		m.history.Check(observations)
	}
}

func (m *merger) report() *Report {
	r := &Report{Schema: Schema, IDVersion: IDVersion, Inputs: []Input{}, Processes: []Process{}, Findings: []Finding{}, Fleet: &m.fleet}
	m.fleet.Services, m.fleet.Instances, m.fleet.Tasks = m.listServices(m.services)
	for _, service := range m.fleet.Services {
		m.fleet.Live += service.Live
	}
	r.Inputs = append(append(r.Inputs, m.damaged.items...), m.otherInputs.sorted()...)
	slices.SortStableFunc(r.Inputs, compareInputs)

	var hints *history.History
	r.History, hints = m.history.History()
	changes := map[faultKey]history.Change{}
	for _, f := range slices.Backward(slices.Concat(r.History.Faults, hints.Faults)) { // The most pressing comes first, and so stays.
		changes[faultKey{f.ID, f.Severity < Warning}] = f.Change
	}
	listed := slices.Concat(m.largest.sorted(), slices.Collect(maps.Values(m.gaps)), slices.Collect(maps.Values(m.latest)))
	for _, t := range m.ranking.ranked() {
		f := m.finding(t)
		f.Change = changes[faultKey{f.ID, f.Severity < Warning}]
		f.Fixed = f.Change == history.Fixed
		r.Findings, listed = append(r.Findings, f), append(listed, t.worst.in)
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return falseFirst(a.Fixed, b.Fixed) })
	// An instance is listed once, as it was last seen among these.
	for diagnoses := range (Part{Diagnoses: listed}).instances() {
		r.Processes = append(r.Processes, diagnoses[len(diagnoses)-1].Process)
	}
	return r
}

func (m *merger) listServices(services map[string]*Service) (list []Service, instances, tasks int) {
	for name, service := range services {
		service.Live = m.history.Live(name)
	}
	return listServices(services)
}

func (m *merger) finding(t *tally) Finding {
	f := *t.worst.Finding
	f.Seen = t.seen
	f.Services, f.InstanceCount, _ = m.listServices(t.services)
	sources := t.worst.in.Process.sources()
	f.Example = sources[max(len(sources)-maxExampleFiles, 0):]
	return f
}

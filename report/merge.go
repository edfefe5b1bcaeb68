package report

import (
	"cmp"
	"iter"
	"slices"
	"strings"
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
	maxListedProcesses = 100  // beside the worst example of each finding and one for each gap
	maxExampleFiles    = 20
)

// Merge makes one report of the diagnoses of a fleet, in whatever order they come. It goes through
// the parts twice, first to learn what is typical and then to judge, and keeps only what it lists.
func Merge(parts iter.Seq2[Part, error], options MergeOptions) (*Report, error) {
	m := newMerger(options)
	for part, err := range parts {
		if err != nil {
			return nil, err
		}
		for history := range part.histories() {
			m.ranking.populations.count(history)
		}
	}
	for part, err := range parts {
		if err != nil {
			return nil, err
		}
		m.addInputs(part.Inputs)
		lost := damageOf(part.Inputs)
		for history := range part.histories() {
			m.addInstance(history, lost)
		}
	}
	return m.report().numbered()
}

// histories yields the diagnoses of each instance, in time order.
func (p Part) histories() iter.Seq[[]*Diagnosis] {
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
	return cmp.Or(cmp.Compare(a.Process.Run, b.Process.Run), slices.Compare(a.sources(), b.sources()), cmp.Compare(a.Process.Tasks, b.Process.Tasks))
}

func largestFirst(a, b *Diagnosis) int {
	if a.Process.Tasks != b.Process.Tasks {
		return cmp.Compare(b.Process.Tasks, a.Process.Tasks)
	}
	return compareDiagnoses(a, b)
}

type merger struct {
	ranking  *ranking
	lapses   *lapses
	fleet    Fleet
	services map[string]*Service

	damaged, otherInputs shortlist[Input]
	largest              shortlist[*Diagnosis]
	gaps                 map[Gap]*Diagnosis // an example of each, so that no gap goes untold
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
		lapses:      newLapses(),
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

func (m *merger) addInstance(history []*Diagnosis, lost damage) {
	m.lapses.add(history, m.ranking.add(history), lost)
	var seen Seen
	for _, d := range history {
		seen.Cover(d.FirstSeen, d.LastSeen)
	}
	newest := history[len(history)-1]
	m.fleet.Series += len(history)
	m.fleet.Cover(seen.FirstSeen, seen.LastSeen)
	serviceIn(m.services, newest.Service).add(newest.Process.Tasks, seen)
	m.largest.add(newest)
	for _, gap := range newest.Process.NotChecked {
		if example := m.gaps[gap]; example == nil || largestFirst(newest, example) < 0 {
			m.gaps[gap] = newest
		}
	}
}

func (m *merger) report() *Report {
	r := &Report{Schema: Schema, IDVersion: IDVersion, Inputs: []Input{}, Processes: []Process{}, Findings: []Finding{}, Fleet: &m.fleet}
	m.fleet.Services, m.fleet.Instances, m.fleet.Tasks = listServices(m.services)
	r.Inputs = append(append(r.Inputs, m.damaged.items...), m.otherInputs.sorted()...)
	slices.SortStableFunc(r.Inputs, compareInputs)

	listed := m.largest.sorted()
	for _, example := range m.gaps {
		listed = append(listed, example)
	}
	for _, t := range m.ranking.ranked() {
		r.Findings, listed = append(r.Findings, m.finding(t)), append(listed, t.worst.in)
	}
	// An instance is listed once, as it was last seen among these.
	for history := range (Part{Diagnoses: listed}).histories() {
		r.Processes = append(r.Processes, history[len(history)-1].Process)
	}
	return r
}

func (m *merger) finding(t *tally) Finding {
	f := *t.worst.Finding
	f.Seen = t.seen
	f.Services, f.InstanceCount, _ = listServices(t.services)
	sources := t.worst.in.sources()
	f.Example = sources[max(len(sources)-maxExampleFiles, 0):]
	f.Lapsed = m.lapses.lapsed(f.ID, m.ranking.populations)
	return f
}

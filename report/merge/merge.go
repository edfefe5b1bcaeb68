// Package merge makes one report of a fleet whose processes were diagnosed apart: on other machines, or on other nights.
package merge

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"

	"taskdump/report"
	"taskdump/report/history"
	"taskdump/report/internal/diagnosis"
	"taskdump/report/internal/observe"
	"taskdump/report/internal/ranking"
	"taskdump/report/internal/top"
	"taskdump/report/internal/wording"
	"taskdump/report/redact"
	"taskdump/report/rules"
)

// A Part is some of what goes into a merged report. All diagnoses of one instance, which are those
// with the same service and process name, must be in the same part.
type Part struct {
	Inputs    []report.Input
	Diagnoses []*Diagnosis
}

func (p Part) diagnoses() []*diagnosis.Diagnosis {
	all := make([]*diagnosis.Diagnosis, len(p.Diagnoses))
	for i, d := range p.Diagnoses {
		all[i] = d.inner
	}
	return all
}

// Options adjusts [Merge]. The zero value is the default.
type Options struct {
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
func Merge(parts iter.Seq2[Part, error], options Options) (*report.Report, error) {
	m := newMerger(options)
	pass := func(takeInputs func([]report.Input), takeInstance func([]*diagnosis.Diagnosis, observe.Damage)) error {
		for part, err := range parts {
			if err != nil {
				return err
			}
			takeInputs(part.Inputs)
			lost := observe.DamageOf(part.Inputs)
			for diagnoses := range byInstance(part.diagnoses()) {
				takeInstance(diagnoses, lost)
			}
		}
		return nil
	}
	skip := func([]report.Input) {}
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
	return numbered(m.report())
}

// byInstance yields the diagnoses of each instance, in time order.
func byInstance(all []*diagnosis.Diagnosis) iter.Seq[[]*diagnosis.Diagnosis] {
	rest := slices.SortedFunc(slices.Values(all), compareDiagnoses)
	return func(yield func([]*diagnosis.Diagnosis) bool) {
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

func compareDiagnoses(a, b *diagnosis.Diagnosis) int {
	if order := cmp.Or(
		strings.Compare(a.Process.Name, b.Process.Name),
		strings.Compare(a.Service, b.Service),
		a.LastSeen.Compare(b.LastSeen),
	); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Process.Run, b.Process.Run), slices.Compare(a.Process.Sources(), b.Process.Sources()), cmp.Compare(a.Process.Tasks, b.Process.Tasks))
}

func largestFirst(a, b *diagnosis.Diagnosis) int {
	if a.Process.Tasks != b.Process.Tasks {
		return cmp.Compare(b.Process.Tasks, a.Process.Tasks)
	}
	return compareDiagnoses(a, b)
}

type merger struct {
	ranking  *ranking.Ranking
	history  history.Builder
	fleet    report.Fleet
	services ranking.Services

	foundSlowLeak bool

	damaged, otherInputs top.List[report.Input]
	largest              top.List[*diagnosis.Diagnosis]
	gaps                 map[report.Gap]*diagnosis.Diagnosis // an example of each, so that no gap goes untold
	latest               map[string]*diagnosis.Diagnosis     // by service, for a baseline to be compared with
}

func newMerger(options Options) *merger {
	limit := func(most int) int {
		if options.All {
			return 0
		}
		return most
	}
	// A file that is no dump may be one that is damaged past recognition, so it goes before those that are well.
	byStatus := func(a, b report.Input) int { return cmp.Or(strings.Compare(b.Status, a.Status), compareInputs(a, b)) }
	return &merger{
		ranking: ranking.New(limit(maxListedInstances)), services: ranking.Services{}, gaps: map[report.Gap]*diagnosis.Diagnosis{},
		latest:      map[string]*diagnosis.Diagnosis{},
		damaged:     top.List[report.Input]{Compare: compareInputs},
		otherInputs: top.List[report.Input]{Limit: limit(maxListedInputs), Compare: byStatus},
		largest:     top.List[*diagnosis.Diagnosis]{Limit: limit(maxListedProcesses), Compare: largestFirst},
	}
}

func compareInputs(a, b report.Input) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message), strings.Compare(a.Format, b.Format))
}

func (m *merger) addInputs(inputs []report.Input) {
	for _, input := range inputs {
		if m.fleet.Inputs.Add(&input); !input.Damaged() {
			m.otherInputs.Add(input)
		} else {
			m.damaged.Add(input)
		}
	}
}

func (m *merger) survey(diagnoses []*diagnosis.Diagnosis, lost observe.Damage) {
	m.ranking.Count(diagnoses)
	m.history.Survey(observe.Instance(diagnoses, nil, lost))
}

// judge returns the findings of each diagnosis of an instance, with the leaks that only its days together show.
func (m *merger) judge(diagnoses []*diagnosis.Diagnosis, lost observe.Damage) ([][]report.Finding, []history.Observation) {
	findings := m.ranking.Compare(diagnoses)
	observations := observe.Instance(diagnoses, findings, lost)
	for _, added := range history.AddSlowLeaks(observations) {
		f := slowLeakFinding(added.Leak, added.CandidateOn)
		f.Seen, m.foundSlowLeak = diagnoses[added.Observation].Seen, true
		findings[added.Observation] = append(findings[added.Observation], f)
	}
	return findings, observations
}

func (m *merger) addInstance(diagnoses []*diagnosis.Diagnosis, lost observe.Damage) {
	findings, observations := m.judge(diagnoses, lost)
	m.ranking.Add(diagnoses, findings, m.history.Count(observations))
	var seen report.Seen
	for _, d := range diagnoses {
		seen.Cover(d.FirstSeen, d.LastSeen)
	}
	newest := diagnoses[len(diagnoses)-1]
	m.fleet.Series += len(diagnoses)
	m.fleet.Cover(seen.FirstSeen, seen.LastSeen)
	m.services.Add(newest.Service, newest.Process.Tasks, seen)
	m.largest.Add(newest)
	if example := m.latest[newest.Service]; example == nil || cmp.Or(example.LastSeen.Compare(newest.LastSeen), largestFirst(newest, example)) < 0 {
		m.latest[newest.Service] = newest
	}
	for _, gap := range newest.Process.NotChecked {
		if example := m.gaps[gap]; example == nil || largestFirst(newest, example) < 0 {
			m.gaps[gap] = newest
		}
	}
}

func (m *merger) check(diagnoses []*diagnosis.Diagnosis, lost observe.Damage) {
	if m.history.NeedsCheckOf(diagnoses[0].Service) {
		_, observations := m.judge(diagnoses, lost)
		m.history.Check(observations)
	}
}

func (m *merger) report() *report.Report {
	r := &report.Report{Schema: report.Schema, IDVersion: report.IDVersion, Inputs: []report.Input{}, Processes: []report.Process{}, Findings: []report.Finding{}, Fleet: &m.fleet}
	m.fleet.Services, m.fleet.Instances, m.fleet.Tasks = m.listServices(m.services)
	for _, service := range m.fleet.Services {
		m.fleet.Live += service.Live
	}
	r.Inputs = append(append(r.Inputs, m.damaged.Sorted()...), m.otherInputs.Sorted()...)
	slices.SortStableFunc(r.Inputs, compareInputs)

	var hints *history.History
	r.History, hints = m.history.History()
	changes := map[ranking.Key]history.Change{}
	for _, f := range slices.Backward(slices.Concat(r.History.Faults, hints.Faults)) { // The most pressing comes first, and so stays.
		changes[ranking.KeyOf(f.ID, f.Severity)] = f.Change
	}
	listed := slices.Concat(m.largest.Sorted(), slices.Collect(maps.Values(m.gaps)), slices.Collect(maps.Values(m.latest)))
	var fixed []report.Finding
	for _, fault := range m.ranking.Ranked() {
		f, sources := fault.Finding, fault.Worst.Process.Sources()
		f.Services, f.InstanceCount, _ = m.listServices(fault.Services)
		f.Example = sources[max(len(sources)-maxExampleFiles, 0):]
		f.Change = changes[ranking.KeyOf(f.ID, f.Severity)]
		if f.Fixed = f.Change == history.Fixed; f.Fixed {
			fixed = append(fixed, f)
		} else {
			r.Findings = append(r.Findings, f)
		}
		listed = append(listed, fault.Worst)
	}
	r.Findings = append(r.Findings, fixed...)
	// An instance is listed once, as it was last seen among these.
	for diagnoses := range byInstance(listed) {
		p := diagnoses[len(diagnoses)-1].Process
		if m.foundSlowLeak {
			p.NotChecked = besideSlowLeak(p.NotChecked)
		}
		r.Processes = append(r.Processes, p)
	}
	return r
}

// besideSlowLeak keeps a report that shows growth over days from saying that growth was not checked.
func besideSlowLeak(gaps []report.Gap) []report.Gap {
	gaps = slices.Clone(gaps)
	for i := range gaps {
		gaps[i].What = strings.Replace(gaps[i].What, wording.GrowthOverTime, wording.GrowthWithinMinutes, 1)
	}
	return gaps
}

func (m *merger) listServices(services ranking.Services) (list []report.Service, instances, tasks int) {
	for name, service := range services {
		service.Live = m.history.Live(name)
	}
	return services.List()
}

// slowLeakFinding describes a slow leak as it was on one of its days.
func slowLeakFinding(leak *history.SlowLeak, on history.CandidateOn) report.Finding {
	s := leak.Sighting(on)
	return report.Finding{
		ID: s.ID, Kind: s.Kind, Severity: s.Severity, Title: s.Title, Tasks: s.Tasks, Site: report.Frame(s.Site), Rule: rules.PileUp.Name, Basis: report.Inferred,
		StartedAt: (*report.Frame)(on.StartedAt), Why: []string{leak.Why()}, So: leak.So(), Growth: &report.Growth{Counts: leak.Counts()},
		Fix: "Give each task a way out, and end it when its owner is done. For their whole stacks, run taskdump analyze on the dumps.",
	}
}

// numbered returns a merged report with numbers for its placeholders. It goes by way of JSON, which
// reaches every string and leaves the diagnoses as they are.
func numbered(r *report.Report) (*report.Report, error) {
	text, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	text, found := redact.NumberPlaceholders(text)
	if !found {
		return r, nil
	}
	var numbered report.Report
	return &numbered, json.Unmarshal(text, &numbered)
}

package diagnosis

import (
	"slices"
	"strconv"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/checks"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/detail"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/findingid"
	"taskdump/report/internal/fleet"
	"taskdump/report/internal/model"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/walk"
	"taskdump/report/internal/wording"
	"taskdump/report/redact"
)

// An analysis is one process on its way from the graph to a [Diagnosis]:
//
//	cohorts → progress → resources and edges → strain → one walk → severity → words
type analysis struct {
	*wording.Writer
	gone map[*callstack.Frame]cohort.Set
}

// Run diagnoses a process, and does not change it. In a fleet it also works out what a comparison with its siblings would change.
func Run(process *graph.Process, options Options, inFleet bool) *Diagnosis {
	a := &analysis{Writer: &wording.Writer{Redacts: options.Redact, StandIns: new(redact.StandIns)}}
	g := waitgraph.New(cohort.New(process, callstack.NewReader(process, options.Catalog, options.App), cohort.Moments(process)))
	a.Graph = g
	// The processes of a fleet share their advice.
	if !inFleet && process.Target != "" {
		a.Target = process.Target
	} else if !inFleet && process.Runtime.PID != 0 && !g.IsGo() {
		a.Target = "--pid " + strconv.Itoa(process.Runtime.PID)
	}
	var briefPins []*fault.Fault
	if options.EveryPin {
		briefPins = checks.BriefPins(g)
	}
	faults := findFaults(g, briefPins...)

	d := &Diagnosis{Seen: span(process), Process: a.summarize(a.Gaps(faults))}
	d.Process.Activity, d.Process.LeakCandidates = a.activity(d.Process.Groups), a.leakCandidates(faults)
	found := findingid.Assign(faults, options.Redact)
	for _, f := range found {
		d.Findings = append(d.Findings, a.describe(f))
	}
	for _, f := range a.elsewhere(d.Findings) {
		// A hint of the same fault gives way.
		if i := slices.IndexFunc(d.Findings, func(other model.Finding) bool { return other.ID == f.ID }); i >= 0 {
			d.Findings[i] = f
		} else {
			d.Findings = append(d.Findings, f)
		}
	}
	if inFleet {
		d.TaskCounts = fleet.CountTasks(g.Process)
		for _, s := range fleet.Suppose(g, faults) {
			supposed := findingid.Assign([]*fault.Fault{s.Fault}, options.Redact)[0]
			if d.Revisions = append(d.Revisions, a.revise(s, supposed, faults)); !slices.ContainsFunc(found, func(f fault.Identified) bool { return f.ID == supposed.ID }) {
				found = append(found, supposed)
			}
		}
	}
	if options.Detail {
		d.Process.Detail = detail.Of(a.Writer, a.groupSets(), found)
	}
	return d
}

// of returns the analysis of some of the process's snapshots.
func (a *analysis) of(moments []*graph.Snapshot) *analysis {
	writer := *a.Writer
	writer.Graph = waitgraph.New(cohort.New(a.Process.Process, a.Reader, moments))
	return &analysis{Writer: &writer}
}

func findFaults(g *waitgraph.Graph, more ...*fault.Fault) []*fault.Fault {
	faults := slices.Concat(checks.Faults(g), walk.Faults(g), more)
	if !slices.ContainsFunc(faults, func(f *fault.Fault) bool { return f.Level == strain.Alarm }) {
		faults = append(faults, checks.Busiest(g)...)
	}
	return walk.Distinct(g, faults)
}

func (a *analysis) revise(s fleet.Supposition, supposed fault.Identified, faults []*fault.Fault) Revision {
	r := Revision{If: s.If, Add: []model.Finding{a.describe(supposed)}}
	if why := &r.Add[0].Why; s.If.Claim != fleet.Usual && !slices.Contains(*why, wording.PendingEvidence) {
		*why = append(*why, wording.PendingEvidence)
	}
	for _, replaced := range s.Replaces {
		r.Drop = append(r.Drop, slices.Index(faults, replaced))
	}
	return r
}

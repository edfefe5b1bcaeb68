package report

import (
	"slices"
	"strconv"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/checks"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/fleet"
	"taskdump/report/internal/redact"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/walk"
	"taskdump/report/internal/wording"
)

// An analysis is one process on its way from the graph to a [Diagnosis]:
//
//	cohorts → progress → resources and edges → strain → one walk → severity → words
type analysis struct {
	*wording.Writer
	gone map[*callstack.Frame]cohort.Set
}

// An identified is a fault with the id of its finding.
type identified struct {
	*fault.Fault
	id string
}

func diagnose(process *graph.Process, options Options, inFleet bool) *Diagnosis {
	reader := callstack.NewReader(process, options.Catalog, options.App)
	g := waitgraph.New(cohort.New(process, reader, cohort.Moments(process)))
	a := &analysis{Writer: &wording.Writer{Graph: g, Redacts: options.Redact, StandIns: new(redact.StandIns)}}
	// The processes of a fleet share their advice.
	if a.Target = options.Target; a.Target == "" && !inFleet && process.Runtime.PID != 0 && !g.IsGo() {
		a.Target = "--pid " + strconv.Itoa(process.Runtime.PID)
	}
	faults := findFaults(g)

	d := &Diagnosis{Seen: span(process), Process: a.summarize(a.Gaps(faults))}
	found := identify(faults)
	for _, f := range found {
		d.Findings = append(d.Findings, a.describe(f))
	}
	if inFleet {
		d.Census = fleet.CensusOf(g.Process)
		for _, s := range fleet.Suppose(g, faults) {
			supposed := identify([]*fault.Fault{s.Fault})[0]
			if d.Revisions = append(d.Revisions, a.revise(s, supposed, faults)); !slices.ContainsFunc(found, func(f identified) bool { return f.id == supposed.id }) {
				found = append(found, supposed)
			}
		}
	}
	if options.Detail {
		d.Process.Detail = a.detail(found)
	}
	return d
}

func findFaults(g *waitgraph.Graph) []*fault.Fault {
	faults := slices.Concat(checks.Faults(g), walk.Faults(g))
	if !slices.ContainsFunc(faults, func(f *fault.Fault) bool { return f.Level == strain.Alarm }) {
		faults = append(faults, checks.Busiest(g)...)
	}
	return walk.Distinct(g, faults)
}

func (a *analysis) revise(s fleet.Supposition, supposed identified, faults []*fault.Fault) revision {
	r := revision{If: s.If, Add: []Finding{a.describe(supposed)}}
	if why := &r.Add[0].Why; s.If.Claim != fleet.Usual && !slices.Contains(*why, wording.PendingEvidence) {
		*why = append(*why, wording.PendingEvidence)
	}
	for _, replaced := range s.Replaces {
		r.Drop = append(r.Drop, slices.Index(faults, replaced))
	}
	return r
}

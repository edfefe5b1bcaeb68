// Package baseline compares a report with an earlier one, to tell new findings from known ones, and fixed from unconfirmed.
package baseline

import (
	"slices"
	"strings"
	"sync"

	"taskdump/report"
	"taskdump/report/history"
	"taskdump/report/internal/observe"
	"taskdump/report/redact"
)

// Apply marks the findings that baseline has too as Known, and lists its others as Gone, or as
// Unconfirmed if r's dumps are cut, could not show them, or are of a fresh or idle process. A finding
// that is more severe than it was is not known: what was accepted was the milder fault.
func Apply(r, baseline *report.Report) {
	later := sync.OnceValue(func() []history.Observation { return observe.Report(r) })
	apply(r, baseline, func(f *report.Finding) *history.Doubt { return doubtOf(r, f, baseline, later()) })
}

func apply(r, baseline *report.Report, doubtOf func(*report.Finding) *history.Doubt) {
	before := map[string]report.Severity{}
	for i := range baseline.Findings {
		f := &baseline.Findings[i]
		f.ID = idIn(baseline, r, f)
		before[f.ID] = f.Severity
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Known = before[f.ID] >= f.Severity
		delete(before, f.ID)
	}
	r.HasBaseline, r.Gone, r.Unconfirmed = true, nil, nil
	for i := range baseline.Findings {
		if f := &baseline.Findings[i]; before[f.ID] >= report.Warning {
			gone := report.Gone{ID: f.ID, Kind: f.Kind, Title: f.Title, Site: f.Site, Doubt: doubtOf(f)}
			if r.Redacted {
				gone = redacted(gone, baseline)
			}
			if gone.Doubt != nil {
				r.Unconfirmed = append(r.Unconfirmed, gone)
			} else {
				r.Gone = append(r.Gone, gone)
			}
		}
	}
}

// doubtOf returns why a finding of the baseline, which r lacks, may still be there. It is gone if one of r's
// processes would have had it, and none keeps its tasks. Of a fleet, only those of its own services count.
func doubtOf(r *report.Report, f *report.Finding, baseline *report.Report, later []history.Observation) *history.Doubt {
	had := &report.Process{}
	if at := slices.IndexFunc(baseline.Processes, func(p report.Process) bool { return len(f.Instances) > 0 && p.Name == f.Instances[0].Process }); at >= 0 {
		had = &baseline.Processes[at]
	}
	worst := *f
	if len(f.Instances) > 0 {
		worst.Tasks = f.Instances[0].Tasks
	}
	then := observe.Process(had, []report.Finding{worst})
	if mayHaveLost(r, f) {
		return then.Sightings[0].Doubt(&then, &history.Observation{Cut: true})
	}
	// The user has chosen what to compare, so another program counts unless the same one is there too.
	hasSame := slices.ContainsFunc(later, func(o history.Observation) bool { return o.SameProgram(&then) })
	var weightiest *history.Doubt
	cleared := false
	for i := range later {
		o := later[i]
		inService := func(s report.Service) bool { return strings.HasPrefix(o.Instance, s.Name) }
		if r.Fleet != nil && len(f.Services) > 0 && !slices.ContainsFunc(f.Services, inService) || hasSame && !o.SameProgram(&then) {
			continue
		}
		o.Cut = false // Damage that could matter has been weighed.
		if doubt := then.Sightings[0].Doubt(&then, &o); doubt == nil {
			cleared = true
		} else if weightiest == nil || doubt.Reason.Outweighs(weightiest.Reason) {
			weightiest = doubt
		}
	}
	switch {
	case cleared && (weightiest == nil || weightiest.Reason != history.Remains):
		return nil
	case weightiest == nil:
		return &history.Doubt{Reason: history.Missing, Text: "no later dump is of its service"}
	}
	return weightiest
}

// redacted is what a redacted report may say of a finding of a baseline. The title goes if it can
// quote a name, or has a stand-in, which means something only in its own report.
func redacted(g report.Gone, baseline *report.Report) report.Gone {
	g.Site.File = redact.WithoutHome(g.Site.File)
	if baseline.Redacted && !redact.HasStandIn(g.Title) {
		return g
	}
	g.Site.Function = redact.WithoutHome(g.Site.Function)
	if g.Title = "A finding of the kind " + string(g.Kind); g.Site.Function != "" {
		g.Title += " in " + g.Site.Function
	}
	return g
}

// idIn returns the id that one of an upgraded report's faults has among the findings of now. Its site
// may since have moved along its stack, which only the dumps could have told.
func idIn(r, now *report.Report, old *report.Finding) string {
	has := func(r *report.Report, id string) bool {
		return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.ID == id })
	}
	passes := func(f *report.Finding, site report.Frame) bool {
		return slices.ContainsFunc(f.Stack, func(frame report.Frame) bool { return frame.Function == site.Function })
	}
	if !r.Upgraded || old.Severity < report.Warning || has(now, old.ID) {
		return old.ID
	}
	for i := range now.Findings {
		if f := &now.Findings[i]; f.Severity >= report.Warning && !has(r, f.ID) && passes(f, old.Site) && passes(old, f.Site) {
			return f.ID
		}
	}
	return old.ID
}

// mayHaveLost reports whether a finding of a baseline could be in what r could not read. Of a
// fleet, only the files of the finding's own services count.
func mayHaveLost(r *report.Report, f *report.Finding) bool {
	return slices.ContainsFunc(r.Inputs, func(input report.Input) bool {
		inService := func(service report.Service) bool {
			return !slices.ContainsFunc(strings.Split(service.Name, "/"), func(name string) bool { return !strings.Contains(input.Path, name) })
		}
		return input.Damaged() && (r.Fleet == nil || len(f.Services) == 0 || slices.ContainsFunc(f.Services, inService))
	})
}

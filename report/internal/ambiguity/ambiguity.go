// Package ambiguity keeps a guess at which dumps are of one process from deciding a verdict.
package ambiguity

import (
	"context"
	"maps"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/diagnosis"
	"taskdump/report/internal/model"
	"taskdump/report/internal/ranking"
	"taskdump/report/rules"
)

// A Caveat is what a doubt about a process's grouping changes in its findings. The zero value changes nothing.
type Caveat struct {
	doubt   *graph.Doubt
	guessed map[string]bool // by id, the faults that are not found if the dumps are one series
	hints   []model.Finding // those that are found only then
}

// Resolve returns the processes to diagnose, each with its caveat. Where both ways of a [graph.Doubt] give
// the same warnings, the one that the names suggest stands. Otherwise the parts do: what each shows alone
// stays, and what rests on either guess is a hint.
func Resolve(ctx context.Context, processes []*graph.Process, options diagnosis.Options) (resolved []*graph.Process, caveats []Caveat) {
	options.Detail, options.StandIns = false, nil
	for _, p := range processes {
		doubt := p.Doubt
		if doubt == nil || p != doubt.Whole && p != doubt.Parts[len(doubt.Parts)-1] {
			resolved, caveats = append(resolved, p), append(caveats, Caveat{})
			continue
		}
		together, apart := alarmsOf(ctx, options, doubt.Whole), alarmsOf(ctx, options, doubt.Parts...)
		hints, caveat, standing := seriesHints(doubt, together, apart), Caveat{}, []*graph.Process{p}
		if guessed := missing(apart, together); p == doubt.Whole && len(hints)+len(guessed) > 0 {
			caveat, standing = Caveat{doubt: doubt, guessed: guessed}, doubt.Parts
		}
		for _, part := range standing {
			resolved, caveats = append(resolved, part), append(caveats, caveat)
		}
		caveats[len(caveats)-1].hints = hints
	}
	return resolved, caveats
}

// alarmsOf returns the warnings and worse that some processes give, by id.
func alarmsOf(ctx context.Context, options diagnosis.Options, processes ...*graph.Process) map[string]model.Finding {
	shown, origin := make([]*graph.Process, len(processes)), diagnosis.Origin(options)
	for i, p := range processes {
		shown[i] = origin.Process(p)
	}
	alarms := map[string]model.Finding{}
	for _, f := range ranking.Incident(diagnosis.Each(ctx, shown, options)) {
		if f.Severity >= rules.Warning {
			alarms[f.ID] = f
		}
	}
	return alarms
}

// missing returns the ids of the alarms that others lack.
func missing(alarms, others map[string]model.Finding) map[string]bool {
	ids := map[string]bool{}
	for id := range alarms {
		if _, confirmed := others[id]; !confirmed {
			ids[id] = true
		}
	}
	return ids
}

func seriesHints(doubt *graph.Doubt, together, apart map[string]model.Finding) []model.Finding {
	condition := ", if the files are of one process"
	if doubt.Runs {
		condition = ", if it did not restart"
	}
	var hints []model.Finding
	for _, id := range slices.Sorted(maps.Keys(missing(together, apart))) {
		hints = append(hints, asHint(together[id], condition, doubt.Question))
	}
	return hints
}

func asHint(f model.Finding, condition, question string) model.Finding {
	f.Severity, f.Unsettled, f.Title = rules.Info, true, f.Title+condition
	f.Why = append(slices.Clone(f.Why), strings.ToLower(question[:1])+strings.TrimSuffix(question[1:], "."))
	return f
}

// Apply makes the doubt show in the diagnosis of the process.
func (c Caveat) Apply(d *diagnosis.Diagnosis) {
	for i := range d.Findings {
		if f := &d.Findings[i]; c.guessed[f.ID] && f.Severity >= rules.Warning {
			f.Why = append(f.Why, "if the files are one unbroken series, the others do not bear it out")
		}
	}
	for _, r := range d.Revisions {
		for i, f := range r.Add {
			if c.guessed[f.ID] && f.Severity >= rules.Warning {
				r.Add[i] = asHint(f, ", if the files are of replicas", c.doubt.Question)
			}
		}
	}
	for _, hint := range c.hints {
		// Revisions refer to findings by their places.
		if i := slices.IndexFunc(d.Findings, func(f model.Finding) bool { return f.ID == hint.ID }); i >= 0 {
			d.Findings[i] = hint
		} else {
			d.Findings = append(d.Findings, hint)
		}
	}
}

package report

import (
	"maps"
	"slices"
	"strings"

	"taskdump/graph"
)

// A Subject is a process to diagnose, with what a doubt about its grouping changes in its findings.
type Subject struct {
	*graph.Process

	doubt   *graph.Doubt
	guessed map[string]bool // by id, the faults that are not found if the dumps are one series
	hints   []Finding       // those that are found only then
}

// ResolveDoubts returns the processes to diagnose, so that no guess at a grouping decides a verdict.
// Where both ways of a [graph.Doubt] give the same warnings, the one that the names suggest stands.
// Otherwise the parts do: what each shows alone stays, and what rests on either guess is a hint.
func ResolveDoubts(processes []*graph.Process, options Options) []Subject {
	options.Detail, options.StandIns = false, nil
	var subjects []Subject
	for _, p := range processes {
		switch doubt := p.Doubt; {
		case doubt == nil:
			subjects = append(subjects, Subject{Process: p})
		case p == doubt.Whole:
			subjects = append(subjects, resolveSeries(doubt, options)...)
		case p == doubt.Parts[len(doubt.Parts)-1]:
			hints := seriesHints(doubt, alarmsOf(options, doubt.Whole), alarmsOf(options, doubt.Parts...))
			subjects = append(subjects, Subject{Process: p, hints: hints})
		default:
			subjects = append(subjects, Subject{Process: p})
		}
	}
	return subjects
}

// Diagnose is the function [Diagnose] for a subject.
func (s Subject) Diagnose(service string, options Options) *Diagnosis {
	return s.qualify(Diagnose(s.Process, service, options))
}

// resolveSeries is for dumps that their names suggest to be a series.
func resolveSeries(doubt *graph.Doubt, options Options) []Subject {
	together, apart := alarmsOf(options, doubt.Whole), alarmsOf(options, doubt.Parts...)
	hints, guessed := seriesHints(doubt, together, apart), map[string]bool{}
	for id := range apart {
		if _, confirmed := together[id]; !confirmed {
			guessed[id] = true
		}
	}
	if len(hints)+len(guessed) == 0 {
		return []Subject{{Process: doubt.Whole}}
	}
	subjects := make([]Subject, len(doubt.Parts))
	for i, part := range doubt.Parts {
		subjects[i] = Subject{Process: part, doubt: doubt, guessed: guessed}
	}
	subjects[len(subjects)-1].hints = hints
	return subjects
}

// alarmsOf returns the warnings and worse that some processes give, by id.
func alarmsOf(options Options, processes ...*graph.Process) map[string]Finding {
	subjects, concealer := make([]Subject, len(processes)), options.forReport()
	for i, p := range processes {
		subjects[i].Process = concealer.process(p)
	}
	alarms := map[string]Finding{}
	for _, f := range rankIncident(diagnoseEach(subjects, options)) {
		if f.Severity >= Warning {
			alarms[f.ID] = f
		}
	}
	return alarms
}

func seriesHints(doubt *graph.Doubt, together, apart map[string]Finding) []Finding {
	condition := ", if the files are of one process"
	if doubt.Runs {
		condition = ", if it did not restart"
	}
	var hints []Finding
	for _, id := range slices.Sorted(maps.Keys(together)) {
		if _, confirmed := apart[id]; !confirmed {
			hints = append(hints, asHint(together[id], condition, doubt.Question))
		}
	}
	return hints
}

func asHint(f Finding, condition, question string) Finding {
	f.Severity, f.Unsettled, f.Title = Info, true, f.Title+condition
	f.Why = append(slices.Clone(f.Why), strings.ToLower(question[:1])+strings.TrimSuffix(question[1:], "."))
	return f
}

// qualify makes the doubt show in a diagnosis of the subject.
func (s Subject) qualify(d *Diagnosis) *Diagnosis {
	for i := range d.Findings {
		if f := &d.Findings[i]; s.guessed[f.ID] && f.Severity >= Warning {
			f.Why = append(f.Why, "if the files are one unbroken series, the others do not bear it out")
		}
	}
	for _, r := range d.Revisions {
		for i, f := range r.Add {
			if s.guessed[f.ID] && f.Severity >= Warning {
				r.Add[i] = asHint(f, ", if the files are of replicas", s.doubt.Question)
			}
		}
	}
	for _, hint := range s.hints {
		// Revisions refer to findings by their places.
		if i := slices.IndexFunc(d.Findings, func(f Finding) bool { return f.ID == hint.ID }); i >= 0 {
			d.Findings[i] = hint
		} else {
			d.Findings = append(d.Findings, hint)
		}
	}
	return d
}

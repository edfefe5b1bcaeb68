// Package report diagnoses a task-state graph: it walks from the tasks that wait to those that block
// them, and ranks what it finds. [Analyze] gives one [Report], which package render writes in any format.
package report

import (
	"context"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/ambiguity"
	"taskdump/report/internal/diagnosis"
	"taskdump/report/internal/ranking"
	"taskdump/report/redact"
)

// Options adjusts an analysis. The zero value is the default.
type Options struct {
	Catalog *catalog.Catalog // nil for the built-in one

	// App says which frames are the application's: those whose function begins with one of these
	// prefixes. Without any, all code that is not known as a runtime's or a library's is.
	App []string
	// Detail asks for whole stacks and single tasks, in [Process].Detail.
	Detail bool
	// EveryPin reports even the recorded pins that cost too little to matter, for a build that allows none.
	EveryPin bool
	// Redact puts stand-ins for the names of tasks, labels, messages, the writers of a log and the
	// user's name in paths. It changes no verdict and no id.
	Redact bool
	// StandIns is shared by reports that are to be compared. If it is nil, the report has its own.
	StandIns *redact.StandIns
}

// Analyze diagnoses every process of an incident. It does not change the incident.
func Analyze(incident *graph.Incident, options Options) *Report {
	report, _ := AnalyzeContext(context.Background(), incident, options) // Only cancellation makes it fail.
	return report
}

// AnalyzeContext is [Analyze] for work that may cease to be wanted. Once ctx is done it begins no further
// process, and returns the cause.
func AnalyzeContext(ctx context.Context, incident *graph.Incident, options Options) (*Report, error) {
	processes, caveats := ambiguity.Resolve(ctx, incident.Processes, diagnosis.Options(options))
	origin := diagnosis.Origin(diagnosis.Options(options))
	report := &Report{Schema: Schema, IDVersion: IDVersion, Inputs: diagnosis.Inputs(origin.Inputs(incident.Inputs)), Processes: []Process{}, Redacted: options.Redact}
	for i, p := range processes {
		processes[i] = origin.Process(p)
	}
	diagnoses := diagnosis.Each(ctx, processes, diagnosis.Options(options))
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	for i, d := range diagnoses {
		caveats[i].Apply(d)
	}
	report.Findings = ranking.Incident(diagnoses)
	for _, d := range diagnoses {
		report.Processes = append(report.Processes, d.Process)
	}
	return report, nil
}

package report

import (
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
	"taskdump/report/rules"
)

// Options adjusts an analysis. The zero value is the default.
type Options struct {
	Catalog *catalog.Catalog // nil for the built-in one

	// App says which frames are the application's: those whose function begins with one of these
	// prefixes. Without any, all code that is not known as a runtime's or a library's is.
	App []string
	// Detail asks for whole stacks and single tasks, in [Process.Detail].
	Detail bool
	// Redact puts stand-ins for the names of tasks, labels, messages and the user's name in paths.
	// It changes no verdict and no id.
	Redact bool
}

// Analyze diagnoses every process of an incident. It does not change the incident.
func Analyze(incident *graph.Incident, options Options) *Report {
	count := len(incident.Processes)
	views, censuses := make([]*view.View, count), make([]view.Census, count)
	inParallel(count, func(i int) {
		views[i] = view.New(incident.Processes[i], view.Options{Catalog: options.Catalog, App: options.App, Redact: options.Redact})
		if count > 1 {
			censuses[i] = views[i].Census()
		}
	})
	fleet := view.NewFleet(censuses)

	report := &Report{Schema: Schema, Inputs: inputs(incident), Processes: make([]Process, count)}
	sightings := make([][]sighting, count)
	inParallel(count, func(i int) {
		v, siblings := views[i], fleet.Siblings(views[i])
		found, gaps := rules.Run(v, siblings)
		report.Processes[i] = summarize(v, gaps)
		causes := fold(v, found)
		for _, cause := range causes {
			sightings[i] = append(sightings[i], sighting{describe(v, cause), siblings.Instances})
		}
		if options.Detail {
			report.Processes[i].Detail = detail(v, causes)
		}
		views[i] = nil
	})
	report.Findings = rank(sightings)
	if report.Redacted = options.Redact; report.Redacted {
		report.redactPaths()
	}
	return report
}

func inParallel(count int, work func(int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait() // The work returns no errors.
}

func inputs(incident *graph.Incident) []Input {
	all := make([]Input, len(incident.Inputs))
	for i, input := range incident.Inputs {
		problems := make([]string, len(input.Problems))
		for j, problem := range input.Problems {
			problems[j] = problem.String()
		}
		all[i] = Input{input.Path, input.Format, input.Status.String(), strings.Join(problems, "; "), input.Events}
	}
	return all
}

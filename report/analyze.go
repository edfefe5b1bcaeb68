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
}

// Analyze diagnoses every process of an incident. It does not change the incident.
func Analyze(incident *graph.Incident, options Options) *Report {
	count := len(incident.Processes)
	views, censuses := make([]*view.View, count), make([]view.Census, count)
	inParallel(count, func(i int) {
		views[i] = view.New(incident.Processes[i], options.Catalog)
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
		for _, cause := range fold(v, found) {
			sightings[i] = append(sightings[i], sighting{describe(v, cause), siblings.Instances})
		}
		views[i] = nil
	})
	report.Findings = rank(sightings)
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

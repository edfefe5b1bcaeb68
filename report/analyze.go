package report

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/sync/errgroup"

	"taskdump/graph"
	"taskdump/report/catalog"
)

// Options adjusts an analysis. The zero value is the default.
type Options struct {
	Catalog *catalog.Catalog // nil for the built-in one

	// App says which frames are the application's: those whose function begins with one of these
	// prefixes. Without any, all code that is not known as a runtime's or a library's is.
	App []string
	// Detail asks for whole stacks and single tasks, in [Process.Detail].
	Detail bool
	// EveryPin reports even the recorded pins that cost too little to matter, for a build that allows none.
	EveryPin bool
	// Redact puts stand-ins for the names of tasks, labels, messages, the writers of a log and the
	// user's name in paths. It changes no verdict and no id.
	Redact bool
	// StandIns is shared by reports that are to be compared. If it is nil, the report has its own.
	StandIns *StandIns

	cancelled <-chan struct{} // nil if the analysis cannot be
}

// Analyze diagnoses every process of an incident. It does not change the incident.
func Analyze(incident *graph.Incident, options Options) *Report {
	report, _ := AnalyzeContext(context.Background(), incident, options) // Only cancellation makes it fail.
	return report
}

// AnalyzeContext is [Analyze] for work that may cease to be wanted. Once ctx is done it begins no further
// process, and returns the cause.
func AnalyzeContext(ctx context.Context, incident *graph.Incident, options Options) (*Report, error) {
	options.cancelled = ctx.Done()
	subjects, concealer := ResolveDoubts(incident.Processes, options), options.forReport()
	report := &Report{Schema: Schema, IDVersion: IDVersion, Inputs: inputs(concealer.inputs(incident.Inputs)), Processes: []Process{}, Redacted: options.Redact}
	for i := range subjects {
		subjects[i].Process = concealer.process(subjects[i].Process)
	}
	diagnoses := diagnoseEach(subjects, options)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	report.Findings = rankIncident(diagnoses)
	for _, d := range diagnoses {
		report.Processes = append(report.Processes, d.Process)
	}
	return report, nil
}

func diagnoseEach(subjects []Subject, options Options) []*Diagnosis {
	diagnoses := make([]*Diagnosis, len(subjects))
	inParallel(len(subjects), func(i int) {
		select {
		case <-options.cancelled:
			diagnoses[i] = &Diagnosis{}
		default:
			diagnoses[i] = subjects[i].qualify(diagnose(subjects[i].Process, options, len(subjects) > 1))
		}
	})
	return diagnoses
}

// rankIncident returns the findings of the processes of one incident, root cause first.
func rankIncident(diagnoses []*Diagnosis) []Finding {
	ranking := newRanking(0)
	for i, d := range diagnoses {
		if !d.Process.Restarted { // The runs of one process are not each other's siblings.
			ranking.populations.count(diagnoses[i : i+1])
		}
	}
	for i := range diagnoses {
		ranking.add(diagnoses[i:i+1], ranking.settle(diagnoses[i:i+1]), 0)
	}
	findings := []Finding{}
	for _, t := range ranking.ranked() {
		// An incident is one occasion, so its findings have no history to tell.
		f := *t.worst.Finding
		f.Seen = Seen{}
		for i := range f.Instances {
			f.Instances[i].Seen = Seen{}
		}
		findings = append(findings, f)
	}
	return findings
}

// inParallel passes a panic on to its caller's goroutine, where a server can recover from it.
func inParallel(count int, work func(int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() (err error) {
			defer func() {
				if bug := recover(); bug != nil {
					err = fmt.Errorf("%v\n\n%s", bug, debug.Stack())
				}
			}()
			work(i)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
}

// Inputs says how much of each of an incident's files could be read, for a [Part].
func Inputs(incident *graph.Incident, options Options) []Input {
	return inputs(options.forMerge().inputs(incident.Inputs))
}

func inputs(read []graph.Input) []Input {
	all := make([]Input, len(read))
	for i, input := range read {
		problems := make([]string, len(input.Problems))
		for j, problem := range input.Problems {
			problems[j] = problem.String()
		}
		all[i] = Input{input.Path, input.Format, input.Status.String(), strings.Join(problems, "; "), input.Events}
	}
	return all
}

package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/report"
)

// A diagnosis is the report on a series.
type diagnosis struct {
	series
	*report.Report
	present    []report.Finding // those that the newest snapshot's process still has, root cause first
	tasks      int              // in that snapshot
	release    string           // that process's own, if the dumps name it
	listsTasks bool             // it has single tasks with ids, which a profile lacks
}

// analyze reads the dumps of one target, and says what they are able to show.
func (w *Watcher) analyze(ctx context.Context, target string, dumps func() files, options report.Options) (r *report.Report, shown graph.Evidence, err error) {
	if err := w.diagnosing.Acquire(ctx, 1); err != nil {
		return nil, 0, err
	}
	defer w.diagnosing.Release(1)
	defer func() {
		if bug := recover(); bug != nil { // One target's dumps must not end the watch over all.
			err = fmt.Errorf("internal error, please report it: %v", bug)
		}
	}()
	incident, err := dumps().parse(ctx)
	if err != nil {
		return nil, 0, err
	}
	switch len(incident.Processes) {
	case 0:
		return nil, 0, errors.New("no tasks could be read from the dumps")
	case 1: // Several come of a restart or a load balancer, and keep the names that tell them apart.
		incident.Processes[0].Name, incident.Processes[0].Grouping = target, nil
	}
	for _, p := range incident.Processes {
		shown |= p.Evidence()
	}
	r, err = report.AnalyzeContext(ctx, incident, options)
	return r, shown, err
}

// diagnose keeps the stacks and tasks only if detail is asked for.
func (w *Watcher) diagnose(ctx context.Context, target string, s series, detail bool) (*diagnosis, error) {
	options := w.Analysis
	options.Detail = detail
	r, shown, err := w.analyze(ctx, target, s.dumps, options)
	if err != nil {
		return nil, err
	}
	d := &diagnosis{series: s, Report: r, listsTasks: shown.Has(graph.Identities)}
	current := slices.MaxFunc(d.Processes, func(a, b report.Process) int { return endOf(a).Compare(endOf(b)) })
	d.tasks, d.release = current.Tasks, current.Release
	// Where task ids put the dumps in another order than our clock, they are of several runs, and show no trend.
	if !slices.IsSortedFunc(current.Snapshots, func(a, b report.Snapshot) int { return a.Time.Compare(b.Time) }) {
		return d, nil
	}
	for _, f := range d.Findings {
		if f.Over == nil && slices.ContainsFunc(f.Instances, func(i report.Instance) bool { return i.Process == current.Name }) {
			d.present = append(d.present, f)
		}
	}
	return d, nil
}

// labelled gives a target the release of its build, unless the user has named one.
func (d *diagnosis) labelled(t Target) Target {
	t.Release = cmp.Or(t.Release, d.release)
	return t
}

func endOf(p report.Process) time.Time {
	var seen report.Seen
	for _, s := range p.Snapshots {
		seen.Cover(s.Time)
	}
	return seen.LastSeen
}

// faults returns the present findings that are more than hints.
func (d *diagnosis) faults() []report.Finding {
	return slices.DeleteFunc(slices.Clone(d.present), func(f report.Finding) bool { return f.Severity < report.Warning })
}

// maxInvolved bounds the record of a fault that blocks a whole program.
const maxInvolved = 200

// involved returns the functions at which a finding's causes and victims wait. It needs a diagnosis with detail.
func (d *diagnosis) involved(f report.Finding) []string {
	var functions []string
	for _, p := range d.Processes {
		if p.Detail == nil {
			continue
		}
		for _, stack := range p.Detail.Stacks {
			site := p.Groups[stack.Group].Site
			if site != nil && len(functions) < maxInvolved && !slices.Contains(functions, site.Function) &&
				(slices.Contains(stack.CauseOf, f.ID) || slices.Contains(stack.VictimOf, f.ID)) {
				functions = append(functions, site.Function)
			}
		}
	}
	slices.Sort(functions)
	return functions
}

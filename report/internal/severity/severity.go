// Package severity is the one place that says how much a fault should alarm.
package severity

import (
	"taskdump/graph"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/rules"
)

// Of grades a fault by its weakest edge, its motion and the tasks that it affects. It is critical if it
// is proved or nearly so, and work has stopped or will.
func Of(g *waitgraph.Graph, f *fault.Fault) rules.Severity {
	switch {
	case f.Level == strain.None:
		return rules.Latent
	case f.Level == strain.Hint:
		return rules.Info
	case isCritical(g, f):
		return rules.Critical
	}
	for _, other := range f.Also {
		if other.Kind == f.Kind && other.Level == strain.Alarm && isCritical(g, other) {
			return rules.Critical
		}
	}
	return rules.Warning
}

func isCritical(g *waitgraph.Graph, f *fault.Fault) bool {
	switch {
	case f.Rule == rules.PinnedTime:
		return f.Delay.Load() >= threshold.Half*float64(f.Delay.Capacity)
	case f.Rule == rules.NeverWakes:
		return f.Cause[0].Flags.Has(graph.Leaked)
	case f.Root == nil:
		return f.Rule == rules.Crashed || f.Rule == rules.HeldThreads
	case f.Weakest == waitgraph.Unrelated:
		// An unseen holder is never critical. A leak needs none.
		p := g.Waiting(f.Root)
		return f.Kind == rules.Leak && p.Piling() && p.Trended() && p.Now() >= threshold.Vast ||
			f.Rule == rules.HeldThreads && 2*p.Now() >= threshold.GoThreads
	case !f.Weakest.Structural():
		return false
	}
	stopped := g.Progress(f.Cause).Motion == progress.Stuck
	switch {
	case len(f.Cycle) > 0:
		return g.Holding(f.Root).Cycle != nil || stopped
	case f.Root.Pin.Site != nil:
		return g.Starves(f.Root) && (g.Carriers.Queued >= threshold.LongQueue || stopped)
	case f.Root.Kind == waitgraph.Workers:
		return f.Root.Pool.Serving() && f.Root.Pool.AtLimit() && g.StillFull(f.Root.Pool)
	}
	return stopped && f.Victims().Count() >= threshold.LongQueue
}

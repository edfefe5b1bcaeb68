package rules

import (
	"fmt"

	"taskdump/graph"
	"taskdump/report/internal/view"
)

var ignoredCancellation = &Rule{
	Name: "ignored-cancellation", Kind: Blocking, Summary: "coroutines that were cancelled and do not stop",
	Needs: graph.AllCoroutines,
	Run: func(p *Pass) {
		cancelling := p.Where(func(c *view.Cohort) bool {
			return c.Flags.Has(graph.Cancelling) && !c.Flags.Has(graph.Unstarted) && !c.Idle
		})
		// A suspended one mostly waits for a child that runs on.
		culprits := cancelling.Where(func(c *view.Cohort) bool { return c.Hold != graph.HoldsNothing })
		if len(culprits) == 0 {
			culprits = cancelling
		}
		// A loop is caught on a different line each time, so follow it by where it began.
		for _, set := range view.Split(culprits, p.entryOf) {
			t := p.Trend(p.Ever(func(c *view.Cohort) bool { return c.Flags.Has(graph.Cancelling) && p.entryOf(c) == p.entryOf(set[0]) }))
			lasts := t.Tracked && t.Lasting[t.Points()-2] > 0
			if t.Tracked && !lasts {
				continue // New ones each time are churn.
			}
			f := Finding{
				Severity: severityIf(lasts, Warning, Info), Proved: lasts, Firm: true, Cause: set, Tasks: set.Count(),
				Title: fmt.Sprintf("%s cancelled but still in %s", subject(set, "is", "are"), p.Short(set[0].Site)),
				Why:   []string{"one dump cannot tell whether they are just about to stop; a second one can"},
				So:    "they keep their thread or resources, and whoever joins them or their scope waits too",
				Fix:   "Call ensureActive() or yield() in the loop, and wrap a blocking call in runInterruptible.",
				Chain: []string{tasks(set) + " that ignore cancellation", p.Short(set[0].Site)},
			}
			if set[0].Hold == graph.HoldsNothing {
				f.Fix = "Bound the work under NonCancellable with withTimeout, and never swallow CancellationException."
			}
			if lasts {
				f.Why = []string{"the same coroutines are Cancelling in successive snapshots" + counts(t)}
				f.Stalled = view.Union(cancelling.Without(culprits), p.Where(func(c *view.Cohort) bool {
					return c.Hold == graph.HoldsNothing && c.Site != 0 && p.Compare(c.Stack, set[0].Stack, true) != view.NoClue
				}))
			}
			p.Report(f)
		}
	},
}

// entryOf returns the function in which a cohort's own code begins.
func (p *Pass) entryOf(c *view.Cohort) graph.StringID {
	if len(c.Path) == 0 {
		return 0
	}
	return p.Symbols.FunctionID(c.Path[len(c.Path)-1])
}

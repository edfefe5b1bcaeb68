package checks

import (
	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/rules"
)

func ignoredCancellation(g *waitgraph.Graph) (faults []*fault.Fault) {
	cancelling := g.Ever.Where(func(c *cohort.Cohort) bool {
		return c.Flags.Has(graph.Cancelling) && !c.Flags.Has(graph.Unstarted) && !c.Idle()
	})
	// A suspended one mostly waits for a child that runs on.
	culprits := cancelling.Where(func(c *cohort.Cohort) bool { return !c.Suspended() })
	if culprits.Count() == 0 {
		culprits = cancelling
	}
	waiting := cancelling.Present().Where((*cohort.Cohort).Suspended)
	// A loop is caught on a different line each time, so it is followed by where it began.
	for _, set := range cohort.Split(culprits, func(c *cohort.Cohort) *callstack.Func { return c.Entry.Func }) {
		p := g.Progress(set)
		if set.Count() == 0 || p.Tracked && p.Lasting() == 0 {
			continue // New ones each time are churn.
		}
		f := fault.New(rules.IgnoredCancellation, strain.AlarmIf(p.Tracked, strain.Hint), set.Present())
		if f.Proved = p.Tracked; len(faults) < threshold.MaxQueues {
			f.Stalled = cohort.Union(waiting, g.Beside(set[0]).Where((*cohort.Cohort).Suspended))
		}
		faults = append(faults, f)
	}
	return faults
}

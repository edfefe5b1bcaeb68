package checks

import (
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/rules"
)

// InFlight returns the requests of a process or, if it shows none, all tasks that are owed something.
func InFlight(g *waitgraph.Graph) cohort.Set {
	if requests := g.Where(func(c *cohort.Cohort) bool { return c.Duty == cohort.Request }); requests.Count() >= threshold.Few {
		return requests
	}
	return g.Where(func(c *cohort.Cohort) bool { return c.Purpose.Owed() && !c.Idle() && c.InApp() })
}

// Busiest says where most of the work in flight is. Someone who finds no fault still has an incident.
func Busiest(g *waitgraph.Graph) []*fault.Fault {
	inFlight := InFlight(g)
	waiting := inFlight.Where(func(c *cohort.Cohort) bool {
		return c.Purpose.Owed() && !c.Is(catalog.ClientIO) || c.Purpose == callstack.ForTime
	}).Dominant()
	calls := newRecordings(g).calls()
	var faults []*fault.Fault
	if waiting.Count() >= threshold.Several && 2*waiting.Count() > inFlight.Count() {
		faults = append(faults, fault.New(rules.BusiestCall, strain.Hint, waiting))
	}
	for _, d := range calls {
		if d.Window > 0 && d.Load() >= 1 && d.Stack.InApp() && d.Purpose.Owed() {
			return append(faults, recorded(rules.BusiestCall, strain.Hint, d))
		}
	}
	return faults
}

package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/view"
)

// maxSuspects is how many of a process's most crowded sites are compared with its siblings.
const maxSuspects = 8

var fleetOutlier = &Rule{
	Name: "fleet-outlier", Kind: Leak, Summary: "one instance with far more tasks in one place than its siblings",
	Needs: graph.AllTasks,
	Run: func(p *Pass) {
		if !p.inFleet {
			return
		}
		var connections []view.Tally
		for _, set := range top(p.Where(readsConnection).BySite()) {
			connections = append(connections, p.Tally(set))
		}
		sets := p.Where(func(c *view.Cohort) bool { return !c.Idle && c.Site != 0 && !readsConnection(c) }).BySite()
		for _, set := range sets[:min(len(sets), maxSuspects)] {
			if set.Count() < 4*crowd {
				continue
			}
			if t := p.Counts(set); t.Points() > 1 && t.Growth() <= 0 {
				continue
			}
			f := p.asLeak(Finding{
				Severity: severityIf(set[0].Parked(), Warning, Info),
				Title:    fmt.Sprintf("%s wait in %s, far more than in other instances", tasks(set), p.Short(set[0].Site)),
				Why:      slices.Concat([]string{PendingEvidence}, waited(set)),
			}, set)
			p.suppose(Comparison{Extreme, p.Tally(set), connections}, f)
			// A leader, or the instance that runs a batch, differs too; but it starts its workers at once.
			if lineage := p.Lineage(set); lineage.Parents == 1 && len(lineage.Living) > 0 && !set.Most(isHandler) {
				f.Severity = Info
			}
			p.suppose(Comparison{Unique, p.Tally(set), connections}, f)
		}
	},
}

// standsOut allows for load: an instance with more clients has more of everything that serves a client.
func (c *Comparison) standsOut(typical int, siblings view.Siblings) bool {
	if c.Tasks < 10*typical {
		return false
	}
	extraConnections := 0
	for _, readers := range c.Connections {
		extraConnections += max(readers.Tasks-siblings.Typical(readers.Place), 0)
	}
	return 3*extraConnections < c.Tasks
}

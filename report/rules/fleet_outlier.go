package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var fleetOutlier = &Rule{
	Name: "fleet-outlier", Kind: Leak, Summary: "one instance with far more tasks in one place than its siblings",
	Needs: graph.AllTasks,
	Run: func(p *Pass) {
		if p.Siblings.Instances < 3 {
			return
		}
		// An instance with more clients has more of everything that serves a client.
		extraConnections := 0
		for _, set := range p.Where(readsConnection).BySite() {
			extraConnections += max(set.Count()-p.Siblings.Typical(set[0]), 0)
		}
		for _, set := range top(p.Where(func(c *view.Cohort) bool { return !c.Idle && c.Site != 0 && !readsConnection(c) }).BySite()) {
			count, typical := set.Count(), p.Siblings.Typical(set[0])
			t := p.Trend(set)
			if count < 4*crowd || count < 10*typical || 3*extraConnections >= count || t.Points() > 1 && t.Growth() <= 0 {
				continue
			}
			// A leader, or the instance that runs a batch, differs too; but it starts its workers at once.
			lineage := p.Lineage(set)
			byDesign := lineage.Parents == 1 && len(lineage.Living) > 0 && !set.Most(isHandler) && typical == 0
			p.Report(p.asLeak(Finding{
				Severity: severityIf(byDesign || !set[0].Parked(), Info, Warning),
				Title:    fmt.Sprintf("%s wait in %s, far more than in other instances", tasks(set), p.Short(set[0].Site)),
				Why: slices.Concat([]string{fmt.Sprintf("the median of %d instances is %s", p.Siblings.Instances, words.Number(typical))},
					waited(set)),
			}, set))
		}
	},
}

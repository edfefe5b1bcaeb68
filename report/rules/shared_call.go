package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/view"
)

var sharedCall = &Rule{
	Name: "shared-call", Kind: Contention, Summary: "a crowd that waits for one slow call made on behalf of all",
	Needs: graph.AllTasks,
	Run: func(p *Pass) {
		followers := p.Where(func(c *view.Cohort) bool { return !c.Idle && c.InApp && c.WaitsOn(graph.WaitJoin, graph.WaitFuture) })
		for _, waiters := range top(followers.BySite()) {
			if waiters.Count() < crowd {
				continue
			}
			// A leader is inside the very call in which the rest wait.
			var leaders view.Set
			for _, s := range p.Suspects(waiters) {
				if s.Busy() && s.Parked() && s.Kind == waiters[0].Kind && slices.Contains(s.Path, waiters[0].Site) {
					leaders = append(leaders, s.Cohort)
				}
			}
			if leaders = view.Union(leaders); len(leaders) > 0 && 4*leaders.Count() <= waiters.Count() {
				p.reportSharedCall(waiters, leaders)
			}
		}
	},
}

func (p *Pass) reportSharedCall(waiters, leaders view.Set) {
	t, led := p.Trend(waiters), p.Trend(leaders)
	// A cold cache looks the same for a moment.
	stuck := leaders.MaxAge() >= longWait || t.Frozen() && led.Frozen()
	site := p.Short(leaders[0].Site)
	p.Report(p.asQueue(Finding{
		Severity: severityIf(stuck || t.Points() == 1 && waiters.Count() >= 4*crowd*leaders.Count(), Warning, Info), Cause: p.Main(leaders),
		Title: fmt.Sprintf("%s for the result that %s is fetching for them all", subject(waiters, "waits", "wait"), site),
		Why: slices.Concat([]string{fmt.Sprintf("%s in %s, inside the same call in %s where the rest wait",
			subject(leaders, "is", "are"), doing(leaders[0]), p.at(waiters[0].Site))}, waited(waiters)),
		Fix:   "Give the shared call a time-out, let each waiter give up by its own deadline, and serve the last value while a refresh runs.",
		Chain: []string{tasks(waiters), "one shared call", site},
	}, waiters, "it"))
}

package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
)

var neverWakes = &Rule{
	Name: "never-wakes", Kind: Leak, Summary: "tasks that provably cannot wake, or that outlived their tests",
	Run: func(p *Pass) {
		leftOver := p.Crash != nil && p.Crash.Cause == graph.TestsLeftTasks
		for _, set := range p.Cohorts.BySite() {
			if proved := set.Where(func(c *view.Cohort) bool { return c.Flags.Has(graph.Leaked) }); len(proved) > 0 {
				f := p.neverWakes(proved, Critical, "the runtime has proved that nothing can reach what they wait on")
				// Earlier snapshots may have no verdicts, so the rate is that of all who wait here.
				f.Growth = growthOf(p.Counts(set))
				f.So = leakCost(f.Memory, f.Growth)
				p.Report(f)
				continue
			}
			others := set.Where(func(c *view.Cohort) bool { return c.Kind == graph.Goroutine && !p.Calls(c.Stack, "main.main") })
			switch {
			case len(others) == 0:
			case leftOver && !others[0].Is(catalog.Companion):
				p.Report(p.neverWakes(others, Warning, "the tests have ended, and the leak check still found them"))
			case others[0].Wait == graph.WaitNilChannel:
				// One goroutine that waits for a context that cannot be cancelled is common, and harmless.
				p.Report(p.neverWakes(others, severityIf(others.Count() > 1 || others.Any(isHandler), Warning, Info), "a nil channel is never ready"))
			case others[0].Wait == graph.WaitForever && others.Count() >= crowd:
				p.Report(p.neverWakes(others, Warning, "a select without cases never returns"))
			}
		}
	},
}

func (p *Pass) neverWakes(set view.Set, severity Severity, why string) Finding {
	fate := "will never return from"
	if p.Crash != nil && p.Crash.Cause == graph.TestsLeftTasks {
		fate = "outlived the tests, in"
	}
	return p.asLeak(Finding{
		Severity: severity, Proved: true, Firm: true,
		Title: fmt.Sprintf("%s %s %s", tasks(set), fate, p.Short(set[0].Site)),
		Why:   slices.Concat([]string{why}, waited(set)),
	}, set)
}

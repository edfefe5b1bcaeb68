package checks

import (
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/rules"
)

func crash(g *waitgraph.Graph) []*fault.Fault {
	if g.Crash == nil || g.Crash.Cause == graph.TestsLeftTasks {
		return nil
	}
	f := faulting(g)
	held := g.Where(func(c *cohort.Cohort) bool { return c.Hold == graph.HoldsThread && c.Parked() && !c.Idle() })
	switch {
	case g.Crash.Cause == graph.TestTimeout:
		f = timedOut(g)
	case g.Crash.Cause == graph.AllAsleep:
		f = allAsleep(g)
	case g.Crash.Cause == graph.OutOfThreads && g.IsGo() && len(held) > 0:
		f = fault.New(rules.HeldThreads, strain.Alarm, held.Dominant())
	}
	f.Proved = true
	return []*fault.Fault{f}
}

func faulting(g *waitgraph.Graph) *fault.Fault {
	f := fault.New(rules.Crashed, strain.Alarm, g.Where(func(c *cohort.Cohort) bool { return c.Flags.Has(graph.Faulting) }))
	if len(f.Cause) == 0 {
		return f.At(g.Stack(0))
	}
	// A deferred function that panics again lies on top of the fault.
	for depth := f.Stack.LandmarkDepth(catalog.GoPanic); depth >= 0; depth = f.Stack.LandmarkDepth(catalog.GoPanic) {
		f.At(f.Stack.From(depth + 1))
	}
	return f
}

func timedOut(g *waitgraph.Graph) *fault.Fault {
	isTest := func(f *callstack.Frame) bool {
		return slices.ContainsFunc(g.Crash.Tests, func(test string) bool {
			test, _, _ = strings.Cut(test, "/")
			return strings.HasSuffix(f.Enclosing, "."+test)
		})
	}
	stuck := g.Where(func(c *cohort.Cohort) bool { return !c.Idle() && c.Site.Known() })
	culprits := stuck.Where(func(c *cohort.Cohort) bool {
		return c.Any(isTest) || len(g.Crash.Tests) == 0 && c.Passes(catalog.GoTest)
	})
	if len(culprits) == 0 {
		culprits = stuck.Where((*cohort.Cohort).InApp)
	}
	f := fault.New(rules.Crashed, strain.Alarm, nil).At(g.Stack(0))
	if f.Stalled = g.Cohorts; len(culprits) > 0 {
		// The one that has got deepest is what the others wait for.
		deepest := slices.MaxFunc(culprits, func(a, b *cohort.Cohort) int { return len(a.IDs) - a.SiteDepth - len(b.IDs) + b.SiteDepth })
		f.Cause = cohort.Set{deepest}
		if depth := deepest.LandmarkDepth(catalog.GoTest); f.At(deepest.Stack).Site.IsRuntime() && depth > 0 {
			f.Site = deepest.At(depth - 1)
		}
	}
	return f
}

func allAsleep(g *waitgraph.Graph) *fault.Fault {
	asleep := g.Where(func(c *cohort.Cohort) bool { return !c.Idle() })
	// Idle workers are asleep too, but only for want of work.
	if stuck := asleep.Where(func(c *cohort.Cohort) bool { return c.Wait.IsLock() || c.WaitsOn(graph.WaitSend, graph.WaitNilChannel) }); len(stuck) > 0 {
		asleep = stuck
	}
	f := fault.New(rules.Crashed, strain.Alarm, asleep)
	if f.Kind, f.Stalled = rules.Deadlock, g.Cohorts; len(asleep) == 0 {
		f.At(g.Stack(0))
	}
	return f
}

// neverWakes finds the tasks that the runtime, the language or the end of the tests proves to be leaked.
func neverWakes(g *waitgraph.Graph) (faults []*fault.Fault) {
	leftOver := g.Crash != nil && g.Crash.Cause == graph.TestsLeftTasks
	doomed := g.Where(func(c *cohort.Cohort) bool {
		return c.Flags.Has(graph.Leaked) || c.Kind == graph.Goroutine && (!c.Entry.IsMain || c.Entry.IsClosure()) &&
			(leftOver && !c.Is(catalog.Companion) || c.WaitsOn(graph.WaitNilChannel, graph.WaitForever))
	})
	for _, set := range doomed.BySite() {
		level := strain.Alarm
		switch {
		case leftOver || set[0].Flags.Has(graph.Leaked):
		case set[0].Wait == graph.WaitForever:
			level = strain.AlarmIf(set.Count() >= threshold.LongQueue, strain.None)
		default: // A few goroutines that wait for a context that cannot be cancelled are common, and harmless.
			few := set.Count() == 1 || !set[0].InApp() && set.Count() < threshold.Many && g.Counts(set).Growth() <= 0
			level = strain.AlarmIf(!few || set.Serving(), strain.HintIf(set[0].InApp()))
		}
		f := fault.New(rules.NeverWakes, level, set)
		f.Proved, faults = true, append(faults, f)
	}
	return faults
}

package rules

import (
	"fmt"
	"maps"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

// manyClients is more clients or executors of one sort than a program makes on purpose.
const manyClients = 50

var unsharedClient = &Rule{
	Name: "unshared-client", Kind: Leak, Summary: "a client or executor made for each request and never closed",
	Needs: graph.AllTasks,
	Run: func(p *Pass) {
		clients := p.Where(func(c *view.Cohort) bool { return c.Is(catalog.Client) })
		for _, set := range view.Split(clients, func(c *view.Cohort) *catalog.Entry { return c.Has(catalog.Client) }) {
			name := set[0].Has(catalog.Client).Name
			t := p.Trend(set)
			if severity := unsharedSeverity(t); severity != Latent {
				p.reportUnshared(t, set[0], p.asLeak(Finding{
					Severity: severity,
					Title:    fmt.Sprintf("%s %s objects are open", number(set), name),
					Why:      []string{"each keeps one task here until it is closed, and programs need only a few" + counts(t)},
					Fix:      remedy(set[0].Has(catalog.Client), "Make one and share it, or close each when its work is done."),
					// Such a client often has a pool of its own.
					Stalled: p.Where(func(c *view.Cohort) bool { return c.Idle && c.Is(catalog.PoolWorker) && len(p.Pools()) >= set.Count() }),
				}, set))
			}
		}
		p.reportUnsharedPools()
	},
}

func multiplying(t view.Trend) bool {
	return t.Growing() && t.Growth() >= crowd && (!t.Tracked || t.Piling()) && (t.Points() > 2 || t.Now() >= manyClients)
}

// reportUnshared takes the same count on every instance for configuration.
func (p *Pass) reportUnshared(t view.Trend, member *view.Cohort, f Finding) {
	if p.Report(f); p.inFleet && f.Severity == Warning && !multiplying(t) {
		p.excuseIfUsual(member)
	}
}

// unsharedSeverity judges a count of clients. A steady count is configuration.
func unsharedSeverity(t view.Trend) Severity {
	switch {
	case multiplying(t):
		return Warning
	case t.Now() < manyClients:
		return Latent
	case t.Points() > 1 && t.Growth() <= 0 && t.Now() < 10*manyClients:
		return Info
	}
	return Warning
}

// reportUnsharedPools counts the idle executors whose threads have the same name but for its numbers.
func (p *Pass) reportUnsharedPools() {
	if !p.Now.Evidence.Has(graph.AllPlatformThreads) {
		return
	}
	var history []map[string]*view.Executors
	for moment, snapshot := range p.Moments {
		if snapshot.Evidence.Has(graph.AllPlatformThreads) {
			history = append(history, p.IdleExecutors(moment))
		}
	}
	now := history[len(history)-1]
	for _, family := range slices.Sorted(maps.Keys(now)) {
		pools := make([]int, len(history))
		for i, then := range history {
			if then[family] != nil {
				pools[i] = then[family].Pools
			}
		}
		sample := now[family].Sample
		t := p.Counts(view.Set{sample}).WithCounts(pools)
		severity := unsharedSeverity(t)
		if severity == Latent {
			continue
		}
		f := Finding{
			Severity: severity, Subject: family, Tasks: now[family].Threads, Doing: "an idle worker",
			Stack: sample.Stack, Starter: p.recordedStarter(family), Stalled: view.Set{sample},
			Growth: growthOf(t), Memory: int64(now[family].Threads) * footprint(sample.Kind, len(sample.Frames)),
			Title: fmt.Sprintf(`%s with threads named "%s" were never shut down`, words.Count(t.Now(), "executor"), p.Quote(view.TaskName, family)),
			Why:   []string{"each keeps its threads though it has no work" + counts(t)},
			Fix:   "Make one executor and share it, or shut each down in a finally block or with try-with-resources.",
		}
		if p.IsApplication(f.Starter) {
			f.Site, f.Starter, f.Doing = f.Starter, 0, "where their threads were started"
		}
		f.So = leakCost(f.Memory, f.Growth)
		p.reportUnshared(t, sample, f)
	}
}

// recordedStarter returns where a recording saw the threads of a family being started.
func (p *Pass) recordedStarter(family string) graph.FrameID {
	var starter graph.FrameID
	most := 0
	for _, recording := range p.Recordings {
		for _, l := range recording.Lifetimes {
			if stem := p.Symbols.String(l.Name); l.Open > most && view.PoolFamily(stem) == family {
				starter, most = p.Stack(l.Creator).Site, l.Open
			}
		}
	}
	return starter
}

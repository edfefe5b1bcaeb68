package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var resourceQueue = &Rule{
	Name: "resource-queue", Kind: Saturation, Summary: "a queue for a connection pool, a semaphore or a full channel",
	Needs: graph.AllTasks,
	Run: func(p *Pass) {
		waiters := p.Where(func(c *view.Cohort) bool { return !c.Idle && c.Wait == graph.WaitPermit })
		for _, set := range top(view.Split(waiters, p.resourceOf)) {
			p.reportPermitQueue(set)
		}
		// A channel is often a semaphore, and a suspended coroutine does not show what it waits for.
		unsure := p.Where(func(c *view.Cohort) bool {
			return !c.Idle && c.Site != 0 && c.Hold == graph.HoldsNothing && !c.Flags.Has(graph.Unstarted|graph.Leaked) &&
				c.WaitsOn(graph.WaitSend, graph.WaitSelect, graph.WaitReceive, graph.WaitChannel, graph.WaitCondition, graph.WaitParked) ||
				!c.Idle && c.Kind == graph.PlatformThread && c.WaitsOn(graph.WaitSend, graph.WaitReceive, graph.WaitCondition)
		})
		for _, set := range top(unsure.BySite()) {
			if set.Count() >= crowd {
				p.reportHiddenQueue(set)
			}
		}
	},
}

// top bounds the work on a dump with a vast number of sites, by keeping the most crowded.
func top(sets []view.Set) []view.Set { return sets[:min(len(sets), 100)] }

// resourceOf tells pools apart by their library, and plain semaphores by the type that takes them.
func (p *Pass) resourceOf(c *view.Cohort) string {
	if pool := c.Has(catalog.PoolAcquire); pool != nil && len(pool.Related) > 0 {
		return pool.Name
	}
	if owner := p.Owner(c.Site); owner != "" {
		return owner
	}
	return p.Enclosing(c.Site)
}

func resourceName(pool *catalog.Entry) string {
	if pool == nil {
		return "a permit"
	}
	return the(pool.Name)
}

func (p *Pass) reportPermitQueue(waiters view.Set) {
	pool := waiters[0].Has(catalog.PoolAcquire)
	holders, clue := p.holdersOf(waiters, pool)
	if len(holders) == 0 {
		holders, clue = p.holdersAmong(waiters, pool)
	}
	t := p.Trend(waiters)
	f := p.queueFinding(waiters, holders, clue, resourceName(pool))
	f.Fix = remedy(pool, f.Fix)
	switch stuck := waiters.MaxAge() >= longWait || t.Frozen() && t.Now() > 2; {
	case t.Draining() || !stuck && p.isBatch(waiters, t):
		f.Severity = severityIf(t.Now() >= crowd, Info, Latent)
	case stuck && t.Now() >= crowd:
		f.Severity = Critical
	case stuck && t.Now() > 2, t.Now() >= max(crowd, holders.Count()/2) && (t.Points() == 1 || t.Counts[t.Points()-2] > 0 || t.Now() >= 2*crowd),
		t.Points() > 2 && t.Least() >= crowd/2:
		f.Severity = Warning
	}
	if open := holders.Where(func(c *view.Cohort) bool { return c.Is(catalog.Companion) }); len(open) > 0 && open[0] == f.Cause[0] {
		f.Title = fmt.Sprintf("All of %s is taken by %s that nobody closed; %s", resourceName(pool), open[0].Has(catalog.Companion).Name, subject(waiters, "waits", "wait"))
		f.Why[0] = fmt.Sprintf("%d are open, and the tasks that opened them have moved on", open.Count())
		f.Doing = "the watcher of what was left open"
	} else if len(holders) > 0 && holders.Without(waiters).Count() == 0 {
		f.Kind = Deadlock
		f.Title = fmt.Sprintf("%s in %s for %s while %s some already", subject(holders, "waits", "wait"), p.Short(f.Cause[0].Site),
			resourceName(pool), verb(holders, "it holds", "they hold"))
		f.Why[0] = "no task outside the queue holds any, and these seem to: " + clue.String()
		f.Fix = "Give back the first before asking for a second: read all rows first, use the open transaction, or start nested work outside the limit."
		if lasted, _ := p.standstill(holders); lasted {
			f.Severity = Critical
		}
		if clue == view.Nested {
			f.Fix += " If that caller holds none, look for a path that never gives one back."
		}
	}
	p.Report(f)
}

// isBatch reports whether the waiters were all started at once by a task that now waits for them.
// The limit is then doing its job, and nobody else is kept waiting.
func (p *Pass) isBatch(waiters view.Set, t view.Trend) bool {
	lineage := p.Lineage(waiters)
	return !waiters.Any(isHandler) && t.Arrived == 0 && t.Growth() <= 0 && lineage.Parents == 1 &&
		lineage.Living.Any(func(c *view.Cohort) bool { return c.Wait == graph.WaitJoin })
}

func isHandler(c *view.Cohort) bool { return c.Is(catalog.Handler, catalog.ServerWorker) }

// holdersOf returns the tasks that seem to hold what the waiters want.
func (p *Pass) holdersOf(waiters view.Set, pool *catalog.Entry) (view.Set, view.Clue) {
	suspects := slices.DeleteFunc(p.Suspects(waiters), func(s view.Suspect) bool {
		return s.Clue == view.SameType && !s.Busy() || s.Wait == graph.WaitPermit && s.Has(catalog.PoolAcquire) == pool && pool != nil
	})
	for _, c := range p.Cohorts {
		switch {
		case pool == nil || !c.RelatedTo(pool):
		case !c.Is(catalog.Companion):
			if c.Wait != graph.WaitPermit {
				suspects = append(suspects, view.Suspect{Cohort: c, Clue: view.KnownUse})
			}
		case p.Lineage(view.Set{c}).Orphaned(c.Count) || !p.Now.Evidence.Has(graph.Creators):
			suspects = append(suspects, view.Suspect{Cohort: c, Clue: view.KnownUse})
		default:
			for _, opener := range p.Lineage(view.Set{c}).Living {
				// If more wait on that line than are open, it takes none to get there: an earlier request left these.
				if opener.Wait == graph.WaitPermit && opener.Count > 2*c.Count {
					opener = c
				}
				suspects = append(suspects, view.Suspect{Cohort: opener, Clue: view.KnownUse})
			}
		}
	}
	return strongest(suspects)
}

// holdersAmong returns the waiters that hold some already, for a queue that has no other holders.
func (p *Pass) holdersAmong(waiters view.Set, pool *catalog.Entry) (view.Set, view.Clue) {
	if using := waiters.Where(func(c *view.Cohort) bool { return pool != nil && c.RelatedTo(pool) }); len(using) > 0 {
		return using, view.KnownUse
	}
	nested, clue := p.Nested(waiters)
	if clue == view.PastTheWait {
		return view.Set{nested}, clue
	}
	// Those who took the last ones came before all the rest, and are as many as the limit.
	for _, c := range slices.Backward(waiters[1:]) {
		rest := waiters.Without(view.Set{c})
		first := c.MinAge > 0 && c.MinAge >= rest.MaxAge() && c.MinAge == c.MaxAge || p.Trend(view.Set{c}).Unchanged() && !p.Trend(rest).Unchanged()
		if c.Count > 1 && (first || pool != nil && c.Count == pool.Limit) {
			return view.Set{c}, view.CameFirst
		}
	}
	// A pool that stays empty with no holder in sight is likely held by the few that ask from inside another method.
	if pool != nil && nested != nil && nested.Count > 1 && 2*nested.Count <= waiters.Count() && p.Trend(waiters).Frozen() {
		return view.Set{nested}, clue
	}
	return nil, view.NoClue
}

// strongest keeps the suspects with the best sort of clue: a sure one if there is any, else a likely one.
func strongest(suspects []view.Suspect) (view.Set, view.Clue) {
	best := view.NoClue
	for _, s := range suspects {
		best = max(best, s.Clue)
	}
	least := view.SameType
	if best >= view.KnownUse {
		least = view.KnownUse
	} else if best >= view.SameCaller {
		least = view.SameCaller
	}
	var holders view.Set
	for _, s := range suspects {
		if s.Clue >= least {
			holders = append(holders, s.Cohort)
		}
	}
	return view.Union(holders), best
}

// queueFinding describes a queue for something bounded. The caller gives it a severity.
func (p *Pass) queueFinding(waiters, holders view.Set, clue view.Clue, resource string) Finding {
	f := Finding{
		Cause: p.Main(waiters),
		Title: fmt.Sprintf("%s for %s in %s", subject(waiters, "waits", "wait"), resource, p.Short(waiters[0].Site)),
		Why:   []string{"no task is seen to hold one, so they may have been taken and never given back"},
		Fix:   holderFix(nil, "Raise the limit only if what it guards has room."),
		Chain: []string{tasks(waiters), bare(resource) + " in " + p.Short(waiters[0].Site)},
	}
	if len(holders) > 0 {
		f.Cause = p.Main(holders)
		site := p.Short(f.Cause[0].Site)
		f.Title = fmt.Sprintf("%s for %s, held by %s in %s", subject(waiters, "waits", "wait"), resource, tasks(holders), site)
		f.Why = []string{fmt.Sprintf("%s of %s %s in %s (told by this: %s)",
			number(f.Cause), words.Count(holders.Count(), "holder"), verb(f.Cause, "is", "are"), doing(f.Cause[0]), clue)}
		f.Fix = holderFix(f.Cause[0], "Raise the limit only if what it guards has room.")
		f.Chain = []string{tasks(waiters), fmt.Sprintf("%s (%d of %[2]d)", bare(resource), holders.Count()), site}
		f.Stalled = holders
	}
	f.Why = append(f.Why, waited(waiters)...)
	return p.asQueue(f, waiters, "it")
}

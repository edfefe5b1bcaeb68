package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/view"
)

// This file is the part of resource-queue that finds deadlocks among suspended coroutines. Their
// stacks show neither Mutex nor channel, so each takes a pile that grows while nobody gets through.

// reportMutexCycle looks for the oldest coroutine of a pile that is stuck one call deeper in the same
// functions: it holds the Mutex, and waits for it again or for another whose holder waits for it.
func (p *Pass) reportMutexCycle(waiters, holders view.Set) bool {
	piles := p.Where(func(c *view.Cohort) bool {
		return c.Kind == graph.Coroutine && c.Wait == graph.WaitParked && !c.Flags.Has(graph.Unstarted) && c.Site != 0 && p.Counts(view.Set{c}).Growth() > 0
	})
	// Each withLock is inlined, and all of them in a file get lines past its end.
	atLock := func(c *view.Cohort) bool {
		here := p.Symbols.Frame(c.Site)
		return piles.Any(func(pile *view.Cohort) bool {
			there := p.Symbols.Frame(pile.Site)
			return here.File == there.File && here.Line == there.Line
		})
	}
	near := view.Union(holders, waiters).Members()
	members := p.Where(func(c *view.Cohort) bool {
		if c.Kind != graph.Coroutine || c.Count > 2 {
			return false
		}
		inside := len(c.Path) > 1 && piles.Any(func(pile *view.Cohort) bool {
			// Two functions share a line only if it is inlined; then any method of the same type may hold the Mutex.
			inlined := p.Function(c.Site) != p.Function(pile.Site) && p.Owner(c.Site) == p.Owner(pile.Site)
			return slices.ContainsFunc(c.Path[1:], func(frame graph.FrameID) bool {
				return p.Function(frame) == p.Function(pile.Site) ||
					inlined && p.Owner(frame) == p.Owner(pile.Site) && p.Enclosing(frame) != p.Enclosing(c.Site)
			})
		})
		return c.Wait == graph.WaitParked && inside && atLock(c) && p.Trend(view.Set{c}).Unchanged() && (near(c) || p.Owner(c.Site) == p.Owner(waiters[0].Site))
	})
	if len(members) == 0 {
		return p.reportMutexPair(waiters) || p.reportSelfRequest(waiters)
	}
	victims := piles.Where(func(c *view.Cohort) bool {
		return c.Count > 2 && members.Any(func(m *view.Cohort) bool { return p.Compare(c.Stack, m.Stack, true) >= view.Nested })
	})
	site := p.Short(members[0].Site)
	p.Report(p.asQueue(Finding{
		Kind: Deadlock, Severity: Critical, Firm: true, Cause: members,
		Title: fmt.Sprintf("%s waits for a Mutex while its caller %s holds one", site, p.Short(members[0].Path[1])),
		Why: []string{"the same coroutine is suspended there in every snapshot, one call deeper than all the rest",
			"the rest stop at the entry of those functions, and none gets through"},
		Fix:   "A Mutex is not reentrant. Lock once, and call a variant that expects it held; take two in one order only.",
		Chain: []string{tasks(victims), "Mutex", site},
	}, view.Union(victims, waiters), "the Mutex"))
	return true
}

// reportMutexPair looks beside a pile for two lone coroutines that stand still in different methods of
// its type but on one line. Only an inlined call, such as a second withLock, gives them the same line.
func (p *Pass) reportMutexPair(waiters view.Set) bool {
	owner := p.Owner(waiters[0].Site)
	still := p.Where(func(c *view.Cohort) bool {
		return c.Kind == graph.Coroutine && c.Wait == graph.WaitParked && c.Count == 1 && p.Owner(c.Site) == owner && p.Trend(view.Set{c}).Unchanged()
	})
	for _, pair := range view.Split(still, func(c *view.Cohort) int { return p.Symbols.Frame(c.Site).Line }) {
		if len(p.Main(pair)) == len(pair) {
			continue
		}
		p.Report(p.asQueue(Finding{
			Kind: Deadlock, Severity: Critical, Firm: true, Cause: pair, Fix: lockOrderFix,
			Title: fmt.Sprintf("%s wait for each other's Mutex in %s", tasks(pair), p.sites(pair)),
			Why:   []string{"in every snapshot the same coroutines are suspended in the same inlined call, and the rest pile up in that class"},
			Chain: []string{tasks(waiters), "cycle in " + p.sites(pair)},
		}, waiters, "a Mutex"))
		return true
	}
	return false
}

// reportSelfRequest looks in a pile for the one coroutine that came to that line from other methods
// of the same type: an actor that asks its own mailbox, or a holder that locks again.
func (p *Pass) reportSelfRequest(waiters view.Set) bool {
	nested, _ := p.Nested(waiters)
	if nested == nil || nested.Count > 1 || len(nested.Path) < 2 || !p.Trend(view.Set{nested}).Unchanged() {
		return false
	}
	site, caller := p.Short(nested.Site), p.Short(nested.Path[1])
	p.Report(p.asQueue(Finding{
		Kind: Deadlock, Severity: Warning, Firm: true, Cause: view.Set{nested},
		Title: fmt.Sprintf("%s seems to wait in %s for something that only its own coroutine can give", caller, site),
		Why:   []string{"one coroutine came there from other methods of the same class, was there from the first snapshot, and none has got past since"},
		Fix:   "Inside the Mutex or the actor, use the state directly: a Mutex is not reentrant, and an actor cannot answer itself.",
		Chain: []string{tasks(waiters), site, caller},
	}, waiters, "it"))
	return true
}

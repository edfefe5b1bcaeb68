package rules

import (
	"fmt"
	"math"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var pileUp = &Rule{
	Name: "pile-up", Kind: Leak, Summary: "tasks that keep coming and never leave, over a series",
	Needs: graph.Series,
	Run: func(p *Pass) {
		var piles []pile
		rest := p.Where(func(c *view.Cohort) bool {
			return c.Site != 0 && !c.Flags.Has(graph.System|graph.Carrier|graph.Stale) && c.Wait != graph.WaitScheduler &&
				!c.Is(catalog.Client) && (!c.Idle || !c.Is(catalog.PoolWorker, catalog.ServerWorker))
		})
		// A leak may be spread over many paths to one line, hide on one path among busy ones, or be a
		// loop that is caught on a different line each time.
		for _, split := range []func(view.Set) []view.Set{
			view.Set.BySite,
			func(s view.Set) []view.Set { return view.Split(s, func(c *view.Cohort) *view.Cohort { return c }) },
			p.byLoop,
		} {
			var found view.Set
			for _, set := range split(rest) {
				if set.Count() < leastGrowth || p.Counts(set).Growth() < leastGrowth {
					continue
				}
				t := p.Trend(set)
				if severity, why := p.judgePile(set, t); severity != Latent {
					piles, found = append(piles, pile{set, t, severity, why, nil}), append(found, set...)
				}
			}
			rest = rest.Without(found)
		}
		for _, one := range p.joinTwins(piles[:min(len(piles), 100)]) {
			p.reportPile(one)
		}
	},
}

// leastGrowth is the smallest rise that is worth following.
const leastGrowth = 6

type pile struct {
	set      view.Set
	trend    view.Trend
	severity Severity
	why      string
	twins    view.Set
}

func (p *Pass) byLoop(s view.Set) []view.Set {
	own := s.Where(func(c *view.Cohort) bool {
		return c.InApp && !c.Is(catalog.PoolWorker, catalog.ServerWorker, catalog.Handler)
	})
	return slices.DeleteFunc(view.Split(own, p.entryOf), func(set view.Set) bool { return len(set) == 1 })
}

func (p *Pass) judgePile(set view.Set, t view.Trend) (Severity, string) {
	lead := set[0]
	// Nothing healthy waits long to hand over a result, or for one that it is owed.
	owed := lead.WaitsOn(graph.WaitSend, graph.WaitFuture, graph.WaitJoin) || lead.Is(catalog.BlockingCall, catalog.Stranded)
	if lead.Wait.IsIO() && 10*t.Left <= t.Growth() {
		// A server's oldest handlers are its kept-alive connections, whose healthy calls pass through the same line.
		t.OldestLeave = false
	}
	switch {
	case !t.Growing() || t.Tracked && !t.Piling():
		return Latent, ""
	case lead.Is(catalog.Companion):
		return Latent, ""
	case lead.Idle && !lead.Is(catalog.Connection):
		return severityIf(t.Growth() >= 4*crowd, Info, Latent), "they are idle, so this may only be clients that connect and stay"
	case t.Tracked && t.Points() > 2:
		why := "none that was seen twice has left"
		if t.LeftLate > 0 {
			why = fmt.Sprintf("of those that were seen twice, only %s left", words.Number(t.LeftLate))
		}
		return severityIf(t.Growth() >= crowd || owed, Warning, Info), why
	case t.Tracked:
		sure := t.Growth() >= crowd && t.Counts[0] >= leastGrowth && (owed || t.Left == 0 && !p.growsWithConnections(t) && !lead.Idle)
		return severityIf(sure, Warning, Info), "those of the first snapshot are still there; a third would rule out warm-up"
	case t.Growth() < 2*crowd || 4*t.Growth() < t.Counts[0]:
		return Latent, ""
	case p.growsWithConnections(t) && !owed:
		return Info, "the count rises, but so does the number of connections; profiles cannot show whether any leave"
	}
	return severityIf(t.Points() > 2 || owed && t.Counts[0] > 0, Warning, Info), "the count rises at every step while the rest of the process does not"
}

// growsWithConnections reports whether open connections rose enough to explain a trend.
func (p *Pass) growsWithConnections(t view.Trend) bool {
	return 3*p.Counts(p.Ever(readsConnection)).Growth() >= t.Growth()
}

// joinTwins makes one pile of those that the same code starts in step, such as a connection's reader
// and writer, or a task and the one that waits for it.
func (p *Pass) joinTwins(piles []pile) []pile {
	slices.SortStableFunc(piles, func(a, b pile) int { return blame(b.set[0]) - blame(a.set[0]) })
	var joined []pile
	for _, next := range piles {
		i := slices.IndexFunc(joined, func(lead pile) bool { return inStep(lead.trend, next.trend) && p.related(lead.set[0], next.set[0]) })
		if i < 0 {
			joined = append(joined, next)
			continue
		}
		if p.startedBy(next.set[0], joined[i].set[0]) && blame(next.set[0]) == blame(joined[i].set[0]) {
			next.twins, joined[i].twins = joined[i].twins, nil
			joined[i], next = next, joined[i]
		}
		joined[i].twins = view.Union(joined[i].twins, next.set)
		joined[i].severity = max(joined[i].severity, next.severity)
	}
	return joined
}

// blame ranks waits by how likely they are to be what the others wait for.
func blame(c *view.Cohort) int {
	switch {
	case c.Idle, c.Wait == graph.WaitJoin:
		return 0
	case c.Wait.IsIO(), c.Wait.IsLock(), c.WaitsOn(graph.WaitSend, graph.WaitPermit):
		return 2
	}
	return 1
}

// inStep reports whether one count grows by a whole multiple of the other.
func inStep(a, b view.Trend) bool {
	ratio := float64(max(a.Growth(), b.Growth())) / float64(min(a.Growth(), b.Growth()))
	return ratio < 16 && math.Abs(ratio-math.Round(ratio)) <= 0.05*ratio && ratio-math.Round(ratio) < 0.15
}

func (p *Pass) related(a, b *view.Cohort) bool {
	sameStarter := a.Starter != 0 && p.IsApplication(a.Starter) && p.Enclosing(a.Starter) == p.Enclosing(b.Starter)
	sameType := p.Owner(a.Site) != "" && p.Owner(a.Site) == p.Owner(b.Site)
	return sameStarter && a.Kind == graph.Goroutine || sameType || p.startedBy(a, b) || p.startedBy(b, a)
}

// startedBy reports whether child begins in a closure, or at a go statement, of a function that parent is in.
func (p *Pass) startedBy(child, parent *view.Cohort) bool {
	entry := child.Path[len(child.Path)-1]
	return p.entryOf(child) != p.entryOf(parent) && slices.ContainsFunc(parent.Path[:min(len(parent.Path), 2)], func(frame graph.FrameID) bool {
		return !view.IsCoroutineBody(p.Function(frame)) && p.Enclosing(frame) == p.Enclosing(entry) ||
			child.Starter != 0 && p.Function(frame) == p.Function(child.Starter)
	})
}

func (p *Pass) reportPile(one pile) {
	set, t := one.set, one.trend
	if one.severity == Warning && t.Tracked && t.Points() > 2 && t.Now() >= 1000 {
		one.severity = Critical
	}
	p.Report(p.asLeak(Finding{
		Severity: one.severity, Victims: one.twins, Tasks: set.Count(),
		Title: fmt.Sprintf("%s have piled up in %s", tasks(set), p.Short(set[0].Site)),
		Why:   slices.Concat([]string{fmt.Sprintf("%s: %s", words.Series(t.Counts), one.why)}, waited(set)),
	}, set))
}

package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var abandoned = &Rule{
	Name: "abandoned", Kind: Leak, Summary: "shapes in one dump that a healthy process does not produce",
	Needs: graph.AllTasks,
	Run: func(p *Pass) {
		hinted := false
		for _, set := range top(p.Where(func(c *view.Cohort) bool { return !c.Idle && !c.Wait.IsLock() }).BySite()) {
			t := p.Trend(set)
			if t.Draining() || t.Tracked && set.MaxAge() < longWait && 2*t.Lasting[t.Points()-2] < t.Counts[t.Points()-2] {
				continue // The series shows that they do leave.
			}
			what, why := p.abandonedShape(set)
			severity := Warning
			if what == "" {
				if hinted || t.Points() > 1 || !p.couldBeLeak(set) {
					continue
				}
				hinted, severity = true, Info
				what, why = verb(set, "waits", "wait"), "one dump cannot tell a leak from sound long-lived tasks; a series can"
			}
			fix := ""
			if p.writesToPipe(set[0]) {
				fix = "Close the pipe's reader on every path, with CloseWithError if the read failed; that ends the write."
			}
			p.Report(p.asLeak(Finding{
				Severity: severity, Fix: fix,
				Title: fmt.Sprintf("%s %s in %s", tasks(set), what, p.Short(set[0].Site)),
				Why:   slices.Concat([]string{why + counts(t)}, waited(set)),
			}, set))
		}
	},
}

// abandonedShape says what is wrong with a set and how that shows, or nothing if health can look the same.
func (p *Pass) abandonedShape(set view.Set) (what, why string) {
	lead, count := set[0], set.Count()
	youngest, oldest := set.Ages()
	old := oldest >= longWait
	switch {
	case lead.Is(catalog.Stranded):
		// A body that is being read looks the same, but has a reader.
		shape := lead.Has(catalog.Stranded)
		inUse := p.Where(func(c *view.Cohort) bool { return c.RelatedTo(shape) }).Count()
		if unread := count - inUse; unread >= 2*crowd || unread >= crowd/2 && old {
			return "each keep an unclosed " + shape.Name, "this wait ends only when it is closed, and no task is using them"
		}
	case lead.Kind == graph.Goroutine && (lead.Wait == graph.WaitSend || p.writesToPipe(lead)):
		if why := p.whyAbandonedSenders(set); why != "" {
			return verb(set, "is", "are") + " stuck sending", why
		}
	case lead.Wait == graph.WaitJoin && old && count >= crowd && p.Now.Evidence.Has(graph.Creators) && !p.hasChildren(set):
		return "wait for tasks that have ended", "no goroutine that they started is still alive"
	case lead.Is(catalog.BlockingCall) && lead.Wait == graph.WaitNetwork && old && youngest < oldest && count >= crowd:
		return "wait for an answer that does not come", "they began at different times, and none has timed out"
	case lead.WaitsOn(graph.WaitSelect, graph.WaitReceive, graph.WaitSleep) && count >= 1000 && oldest == 0:
		// Their waits never age while others' do, so something wakes them: a ticker.
		if p.Cohorts.MaxAge() >= longWait && p.Lineage(set).Orphaned(count) && !p.hasConnections(count) {
			return "loop on a timer with no owner left", "they keep waking, their creators are gone, and there are no connections that they could serve"
		}
	}
	return "", ""
}

// writesToPipe reports whether a select is a send in all but name.
func (p *Pass) writesToPipe(c *view.Cohort) bool { return p.Calls(c.Stack, "io.(*pipe).write") }

func (p *Pass) whyAbandonedSenders(set view.Set) string {
	count := set.Count()
	youngest, oldest := set.Ages()
	lineage := p.Lineage(set)
	orphaned := lineage.Orphaned(count) || !lineage.Known && set[0].Starter != 0 && !p.isOnAStack(set[0].Starter)
	switch {
	case set.Most(isHandler):
		if oldest >= longWait && count > 1 {
			return "they are request handlers, so clients are waiting"
		}
	case orphaned && count >= crowd/2 && (oldest >= longWait || youngest < oldest && count >= crowd):
		return "the goroutines that started them are gone, and they have piled up over time"
	case orphaned && count >= 4*crowd && lineage.Parents >= crowd:
		return "each was started for a call that has since returned, by " + words.Count(lineage.Parents, "goroutine") + " in all"
	case oldest >= longWait && youngest < oldest && count >= 4*crowd && lineage.Living.MaxAge() == 0:
		// A goroutine that serves a connection outlives its requests.
		return "they have piled up over minutes, and the goroutines that started them have moved on"
	case oldest >= longWait && count > 1 && lineage.Living.Any(func(parent *view.Cohort) bool {
		// Senders that a live main started once are generators, unless it waits for them to end.
		return parent.MaxAge >= longWait && (parent.Wait == graph.WaitJoin || parent.Wait.IsLock() || lineage.Parents >= crowd/2)
	}):
		return "the goroutines that started them have been waiting just as long"
	}
	return ""
}

func (p *Pass) isOnAStack(frame graph.FrameID) bool {
	function := p.Symbols.FunctionID(frame)
	return p.Cohorts.Any(func(c *view.Cohort) bool {
		return slices.ContainsFunc(c.Frames, func(f graph.FrameID) bool { return p.Symbols.FunctionID(f) == function })
	})
}

func (p *Pass) hasChildren(set view.Set) bool {
	in := set.Members()
	return p.Cohorts.Any(func(c *view.Cohort) bool {
		return !c.Is(catalog.Companion) && slices.ContainsFunc(c.Tasks(), func(task graph.TaskIndex) bool {
			parent, alive := p.Parent(task)
			return alive && in(p.CohortOf(parent))
		})
	})
}

// readsConnection reports whether c waits for a peer to speak, rather than for the answer to a call.
func readsConnection(c *view.Cohort) bool {
	return c.Wait == graph.WaitNetwork && !c.Is(catalog.BlockingCall, catalog.Companion, catalog.Connection) || c.Idle && c.Is(catalog.Handler)
}

// hasConnections reports whether there are enough open connections for count tasks to belong to them.
func (p *Pass) hasConnections(count int) bool { return 4*p.Where(readsConnection).Count() >= count }

// couldBeLeak reports whether a crowd is worth a hint: it waits for something that is owed to it, or
// it has gathered over time with nobody left to end it.
func (p *Pass) couldBeLeak(set view.Set) bool {
	youngest, oldest := set.Ages()
	count := set.Count()
	vast := count >= 1000*crowd && !set[0].Wait.IsIO() && !p.hasConnections(count)
	return count >= 4*crowd && set[0].InApp && (vast || set[0].WaitsOn(graph.WaitSend, graph.WaitFuture, graph.WaitJoin) ||
		youngest < oldest && !set[0].Wait.IsIO() && p.Lineage(set).Orphaned(count) && !p.hasConnections(count))
}

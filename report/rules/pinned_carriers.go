package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var pinnedCarriers = &Rule{
	Name: "pinned-carriers", Kind: Pinning, Summary: "virtual threads that a dump shows waiting on their carriers",
	Needs: graph.AllPlatformThreads | graph.AllVirtualThreads | graph.AllCoroutines,
	Run: func(p *Pass) {
		carriers := p.Carriers()
		// File I/O always keeps the carrier, and the scheduler makes up for it.
		pinned := carriers.Mounted.Where(func(c *view.Cohort) bool { return c.Parked() && !c.Idle && c.Wait != graph.WaitSyscall })
		if len(carriers.Mounted) == 0 {
			p.reportHiddenPins(carriers)
		}
		// Those who wait for a pinned thread's monitor or class are pinned by the same fault.
		leaders := pinned.Where(func(c *view.Cohort) bool { return !c.WaitsOn(graph.WaitMonitor, graph.WaitClassInit) })
		if len(leaders) == 0 {
			leaders = pinned
		}
		for _, set := range view.Split(leaders, func(c *view.Cohort) graph.StringID {
			return p.Symbols.FunctionID(p.pinInDump(c, carriers).site)
		}) {
			p.reportPinned(set, p.behindPins(set, carriers.Mounted.Without(leaders)), pinned, carriers)
		}
	},
}

// pinInDump looks for the frame that holds the monitor: the dump or a recording may name it, or other
// mounted threads may be stopped in that same function, trying to enter.
func (p *Pass) pinInDump(c *view.Cohort, carriers view.Carriers) pin {
	if c.Wait == graph.WaitClassInit {
		return p.pinOf(c.Stack, 0, graph.PinClassWaiter)
	}
	var holder graph.FrameID
	for _, other := range carriers.Mounted {
		if other != c && other.WaitsOn(graph.UnknownWait, graph.WaitMonitor) && len(other.Frames) > 0 && other.Frames[0] == other.Site {
			if i := slices.IndexFunc(c.Path, func(frame graph.FrameID) bool { return p.Function(frame) == p.Function(other.Site) }); i >= 0 {
				holder = c.Path[i]
			}
		}
	}
	for _, recording := range p.Recordings {
		for i := range recording.Waits {
			if w := &recording.Waits[i]; w.Event == graph.EventPinned && w.Holder != 0 && p.Function(p.Stack(w.Stack).Site) == p.Function(c.Site) {
				if i := slices.IndexFunc(c.Path, func(frame graph.FrameID) bool { return p.Function(frame) == p.Function(w.Holder) }); i >= 0 {
					return p.pinOf(c.Stack, c.Path[i], graph.UnknownPin)
				}
			}
		}
	}
	return p.pinOf(c.Stack, holder, graph.UnknownPin)
}

// behindPins returns the mounted threads that wait for the pinned ones. No dump before JDK 25 shows
// a wait for a monitor, and none shows a virtual thread's wait for a class; but they stand still in
// code that leads to the pin.
func (p *Pass) behindPins(pinned, others view.Set) view.Set {
	return others.Where(func(c *view.Cohort) bool {
		return c.WaitsOn(graph.WaitMonitor, graph.WaitClassInit) || !c.Parked() && pinned.Any(func(leader *view.Cohort) bool {
			clue := p.Compare(c.Stack, leader.Stack, false)
			return clue >= view.Nested || clue == view.SameType && c.Wait == graph.UnknownWait
		})
	})
}

func (p *Pass) reportPinned(set, behind, allPinned view.Set, carriers view.Carriers) {
	lead := set[0]
	n := p.pinInDump(lead, carriers)
	all := view.Union(set, behind)
	total := carriers.Busy + carriers.Spare
	count := min(all.Count(), max(carriers.Busy, 1))
	t := p.Trend(set)
	site := p.Short(n.site)
	f := Finding{
		Proved: true, Firm: true, Cause: set, Victims: behind, Site: n.site, Doing: n.doing(lead.Wait),
		Title: fmt.Sprintf("%d of %s %s pinned in %s", count, words.Count(total, "carrier"), words.Verb(count, "is", "are"), site),
		Why:   []string{fmt.Sprintf("%s parked on %s%s", subject(set, "is", "are"), words.Verb(set.Count(), "its carrier", "their carriers"), counts(t))},
		So:    "each takes a carrier from all other virtual threads for as long as it waits",
		Fix:   p.pinFix(n, lead.Wait),
		Chain: []string{words.Count(count, "pinned thread"), site},
	}
	if len(behind) > 0 {
		f.Why = append(f.Why, fmt.Sprintf("%s more %s for the same monitor or class in %s",
			words.Number(behind.Count()), words.Verb(behind.Count(), "waits", "wait"), p.sites(behind)))
	}
	if t.Unchanged() {
		f.Why = append(f.Why, fmt.Sprintf("they are the same in all %d snapshots", t.Points()))
	}
	// The scheduler adds a carrier for each thread in Object.wait, up to 256.
	spared := p.Calls(lead.Stack, "Object.wait0")
	mostly := 2*view.Union(allPinned, behind).Count() >= carriers.Busy
	switch {
	case carriers.Exhausted() && carriers.Queued > 0 && mostly && (!spared || all.Count() >= crowd):
		f.Severity = severityIf(carriers.Queued >= crowd || t.Frozen(), Critical, Warning)
		f = p.asStarved(f, carriers, count)
	case spared:
		f.Severity = severityIf(all.Count() >= 2*crowd, Warning, Info)
		f.So = "the scheduler adds an OS thread for each, and stops doing so at 256"
	case all.Count() > 1 && n.cause != graph.PinClassWaiter, t.Points() > 1 && t.Least() > 0, carriers.Exhausted() && count == total:
		f.Severity = Warning
	default:
		f.Severity = Info
	}
	if carriers.Exhausted() {
		// A virtual thread that is woken looks just as it did asleep until it gets a carrier.
		f.Stalled = p.Where(func(c *view.Cohort) bool {
			return (c.Kind == graph.VirtualThread || c.Kind == lead.Kind) && c.Hold != graph.HoldsCarrier || c.Wait == graph.WaitScheduler
		})
	}
	p.Report(f)
}

// asStarved rewrites a pin that has left no carrier free.
func (p *Pass) asStarved(f Finding, carriers view.Carriers, count int) Finding {
	site := p.Short(f.Site)
	queued := words.Count(carriers.Queued, "virtual thread")
	if len(carriers.Waiters) > 0 {
		behind := f.Victims
		f = p.asQueue(f, carriers.Waiters, "a carrier")
		f.Victims, queued = view.Union(behind, carriers.Waiters), words.Count(carriers.Queued, noun(carriers.Waiters))
	} else {
		f.So = queued + " wait for a carrier"
	}
	if count == carriers.Busy && count > 1 {
		f.Title = fmt.Sprintf("All %d carriers are pinned in %s", count, site)
	}
	f.Title += "; " + queued + " cannot run"
	f.Tasks = count + carriers.Queued
	f.Chain = []string{queued, fmt.Sprintf("carriers (%d of %d pinned)", count, carriers.Busy), site}
	return f
}

// reportHiddenPins reads a jstack of JDK 21, which shows that carriers are taken but not by what.
func (p *Pass) reportHiddenPins(carriers view.Carriers) {
	if !carriers.Exhausted() || carriers.Busy < 2 || p.Now.Evidence.Has(graph.AllVirtualThreads) || p.Evidence().Has(graph.PinEvents) {
		return
	}
	same := len(p.Moments) > 1 && len(p.Now.Mounts) > 0 && slices.Equal(p.Moments[len(p.Moments)-2].Mounts, p.Now.Mounts)
	f := Finding{
		Severity: severityIf(same, Warning, Info), Tasks: carriers.Busy, Subject: "carriers",
		Title: fmt.Sprintf("All %d carriers are taken", carriers.Busy),
		Why:   []string{"no carrier is idle, and this dump does not show the virtual threads on them"},
		So:    "if they are pinned, no other virtual thread can run",
		Fix:   "See what they do: " + jsonDump,
	}
	if same {
		f.Why = append(f.Why, "each carries the same virtual thread as in the snapshot before")
	}
	p.Report(f)
}

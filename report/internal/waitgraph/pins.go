package waitgraph

import (
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/threshold"
)

// MonitorsPin reports whether a virtual thread keeps its carrier inside synchronized.
func (g *Graph) MonitorsPin() bool { return g.Runtime.Major < threshold.FirstJDKWithoutMonitorPins }

// addPins makes one resource of the carriers that each site keeps. Those who wait for a pinned
// thread's monitor or class are its waiters.
func (g *Graph) addPins() {
	mounted := g.Carriers.Mounted
	// File I/O always keeps the carrier, and the scheduler makes up for it.
	pinned := mounted.Where(func(c *cohort.Cohort) bool { return c.Parked() && !c.Idle() && c.Wait != graph.WaitSyscall })
	leaders := pinned.Where(func(c *cohort.Cohort) bool { return !c.WaitsOn(graph.WaitMonitor, graph.WaitClassInit) })
	if len(leaders) == 0 {
		leaders = pinned
	}
	for _, set := range cohort.Split(leaders, func(c *cohort.Cohort) *callstack.Func { return g.pinOf(c).Site.Func }) {
		behind := mounted.Without(leaders).Where(func(c *cohort.Cohort) bool {
			return g.occupied[c] == nil && (c.WaitsOn(graph.WaitMonitor, graph.WaitClassInit) || set.Any(func(leader *cohort.Cohort) bool { return awaitsMonitorOf(c, leader) >= 0 }))
		})
		r := &Resource{Kind: Carriers, Waiters: behind, Pin: g.pinOf(set[0])}
		g.occupy(r, set)
		for _, c := range behind {
			g.occupied[c] = r
		}
	}
}

// pinOf looks for the frame that holds the monitor: the dump or a recording may name it, or other
// mounted threads may be stopped in that same function, trying to enter.
func (g *Graph) pinOf(c *cohort.Cohort) callstack.Pin {
	var holder *callstack.Frame
	for _, other := range g.Carriers.Mounted {
		if depth := awaitsMonitorOf(other, c); depth >= 0 {
			holder = c.At(depth)
		}
	}
	for _, recording := range g.Recordings {
		for i := range recording.Waits {
			w := &recording.Waits[i]
			if frame := g.Frame(w.Holder); w.Event == graph.EventPinned && frame.Known() && g.Stack(w.Stack).Site.Func == c.Site.Func &&
				c.Any(func(f *callstack.Frame) bool { return f.Func == frame.Func }) {
				holder = frame
			}
		}
	}
	pin := c.Pin(c.Wait, holder, graph.UnknownPin, g.MonitorsPin())
	if pin.Holder == nil && pin.Site == c.Site {
		pin.Site = g.pastUnpinned(c)
	}
	return pin
}

// pastUnpinned returns the innermost line of the application that c does not share with virtual threads that
// wait at the same site off their carriers. What pins it cannot be on the shared lines.
func (g *Graph) pastUnpinned(c *cohort.Cohort) *callstack.Frame {
	free := g.Where(func(other *cohort.Cohort) bool {
		return other.Site == c.Site && other.Kind == graph.VirtualThread && other.Hold == graph.HoldsNothing && other.Parked()
	})
	for depth, f := range c.Calls() {
		if depth >= c.SiteDepth && f.InApp() && !free.Any(func(other *cohort.Cohort) bool { return slices.Contains(other.IDs, f.ID) }) {
			return f
		}
	}
	return c.Site
}

// awaitsMonitorOf returns where on holder's stack the monitor is that c is trying to enter, or -1. No
// dump before JDK 25 shows that wait, but c then stands still in code that leads to the pin.
func awaitsMonitorOf(c, holder *cohort.Cohort) int {
	if c == holder || !c.WaitsOn(graph.UnknownWait, graph.NoWait, graph.WaitMonitor) || len(c.IDs) == 0 || c.At(0).IsPlumbing() {
		return -1
	}
	door := c.At(0)
	if depth := holder.Index(func(f *callstack.Frame) bool { return f.Func == door.Func }); depth >= 0 || c.Wait == graph.NoWait {
		return depth
	}
	return holder.Index(func(f *callstack.Frame) bool { return f.Owner == door.Owner })
}

// Starves reports whether pins leave other virtual threads without a carrier. The scheduler adds one
// for each thread in Object.wait, so a few of those do not.
func (g *Graph) Starves(pin *Resource) bool {
	pinned := g.Carriers.Mounted.Where(func(c *cohort.Cohort) bool { return g.occupied[c] != nil }).Count()
	spared := pin.holding.Holders[0].Passes(catalog.CompensatedWait) && pinned < threshold.LongQueue
	return g.Carriers.Exhausted() && g.Carriers.Queued > 0 && 2*pinned >= g.Carriers.Busy && !spared
}

package checks

import (
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/rules"
)

// isPin reports whether a recorded wait kept a carrier. Before JDK 24 only parks are recorded as
// pins, though waiting for a monitor pins too.
func (r recordings) isPin(w *graph.TimedWait) bool {
	return w.Event == graph.EventPinned || w.Kind == graph.VirtualThread && r.MonitorsPin() && is(graph.EventMonitorEnter, graph.EventMonitorWait)(w)
}

func (r recordings) pinOf(w *graph.TimedWait) callstack.Pin {
	return r.Stack(w.Stack).Pin(w.Wait, r.Frame(w.Holder), w.Pin, r.MonitorsPin())
}

func waitsForAnother(w *graph.TimedWait) bool {
	return w.Pin == graph.PinClassWaiter || w.Event == graph.EventMonitorEnter || w.Wait == graph.WaitMonitor
}

// pins sums the carrier time that each site took. Those who wait for a monitor or a class are charged
// to the pinned thread that holds it, which is the one to mend.
func (r recordings) pins() (faults []*fault.Fault) {
	own := func(w *graph.TimedWait) *callstack.Frame { return r.pinOf(w).Site }
	leaders := r.sum(func(w *graph.TimedWait) bool { return w.Event == graph.EventPinned && !waitsForAnother(w) }, own)
	site := func(w *graph.TimedWait) *callstack.Frame {
		for _, leader := range leaders[:min(len(leaders), threshold.MaxWaiterPaths)] {
			if site := own(leader.Waits[0]); w.Pin == graph.PinClassWaiter && strings.HasPrefix(site.Function, r.Symbols.String(w.Object)+".") ||
				waitsForAnother(w) && w.Pin != graph.PinClassWaiter && waitgraph.Compare(r.Stack(w.Stack), leader.Stack).Relation >= waitgraph.SameType {
				return site
			}
		}
		return own(w)
	}
	for _, d := range r.sum(r.isPin, site) {
		lead := d.Waits[max(slices.IndexFunc(d.Waits, func(w *graph.TimedWait) bool { return !waitsForAnother(w) }), 0)]
		d.Stack, d.Purpose, d.Wait, d.Pin, d.Capacity = r.Stack(lead.Stack), r.purpose(lead), lead.Wait, r.pinOf(lead), r.carriers()
		f := recorded(rules.PinnedTime, r.pinLevel(d), d)
		f.Site, f.Proved, faults = site(d.Waits[0]), true, append(faults, f)
	}
	for _, d := range r.sum(is(graph.EventSubmitFailed), r.site) {
		f := recorded(rules.SchedulerDelay, strain.Alarm, d)
		f.Subject, f.Proved, faults = "submit", true, append(faults, f)
	}
	return faults
}

// BriefPins returns, as hints, the pins that [Faults] leaves out for being short but that can recur.
func BriefPins(g *waitgraph.Graph) (brief []*fault.Fault) {
	for _, f := range newRecordings(g).pins() {
		if f.Level == strain.None && !pinsOnce(f.Delay) {
			f.Level, brief = strain.Hint, append(brief, f)
		}
	}
	return brief
}

// pinsOnce reports whether the pins are in a class's initializer, where only a slow one matters.
func pinsOnce(d *fault.Delay) bool {
	return d.Pin.Cause == graph.PinClassInit || d.Pin.Cause == graph.PinClassWaiter
}

func (r recordings) pinLevel(d *fault.Delay) strain.Level {
	once := pinsOnce(d)
	switch {
	case d.Total == 0: // A pin trace has no durations.
		return strain.AlarmIf(!once && slices.ContainsFunc(d.Waits, func(w *graph.TimedWait) bool {
			return w.Wait.IsIO() || r.purpose(w) > callstack.ForLock || w.Wait == graph.WaitSleep
		}), strain.Hint)
	case once && d.Longest < threshold.SlowWait, d.Total < threshold.NotableTotal:
		return strain.HintIf(d.Total >= threshold.BriefTotal)
	}
	return strain.AlarmIf(d.Load() >= min(threshold.PinnedShare*float64(d.Capacity), threshold.LoopLoad) || d.Longest >= threshold.SlowWait, strain.Hint)
}

// carriers estimates the scheduler's parallelism, which no event gives.
func (r recordings) carriers() int {
	if r.Scheduler != nil && r.Scheduler.Parallelism > 0 {
		return r.Scheduler.Parallelism
	}
	seen := r.Carriers.Busy + r.Carriers.Spare
	for _, recording := range r.Recordings {
		seen = max(seen, recording.Carriers)
	}
	return max(seen, r.cpus())
}

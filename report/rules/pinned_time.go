package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var pinnedTime = &Rule{
	Name: "pinned-time", Kind: Pinning, Summary: "carrier time lost to pins, in recordings and pin traces",
	Needs: graph.PinEvents,
	Run: func(p *Pass) {
		site := p.pinSites()
		for _, d := range p.delaysBy(p.pins, site) {
			p.reportPinnedTime(d, site(d.waits[0]))
		}
		for _, d := range p.delays(func(w *graph.TimedWait) bool { return w.Event == graph.EventSubmitFailed }) {
			p.Report(Finding{
				Kind: Saturation, Severity: Warning, Proved: true, Stack: d.stack, Subject: "submit",
				Title: words.Count(int(d.count), "virtual thread") + " could not be handed to the scheduler",
				Why:   []string{"the recording has jdk.VirtualThreadSubmitFailed events"},
				So:    "those threads did not start or did not wake",
				Fix:   "The scheduler was out of memory or threads; look at the process's limits and at what holds its carriers.",
			})
		}
	},
}

// pinSites returns where to charge each pin. Those who wait for a monitor or a class are charged to
// the pinned thread that holds it, which is the one to mend.
func (p *Pass) pinSites() func(*graph.TimedWait) graph.FrameID {
	own := func(w *graph.TimedWait) graph.FrameID { return p.pinOf(p.Stack(w.Stack), w.Holder, w.Pin).site }
	leaders := p.delaysBy(func(w *graph.TimedWait) bool { return w.Event == graph.EventPinned && !waitsForAnother(w) }, own)
	leaders = leaders[:min(len(leaders), 20)]
	return func(w *graph.TimedWait) graph.FrameID {
		if !waitsForAnother(w) {
			return own(w)
		}
		for _, leader := range leaders {
			site := own(leader.waits[0])
			if w.Pin == graph.PinClassWaiter && strings.HasPrefix(p.Function(site), p.Symbols.String(w.Object)+".") ||
				w.Pin != graph.PinClassWaiter && p.Compare(p.Stack(w.Stack), leader.stack, false) >= view.SameType {
				return site
			}
		}
		return own(w)
	}
}

func waitsForAnother(w *graph.TimedWait) bool {
	return w.Pin == graph.PinClassWaiter || w.Event == graph.EventMonitorEnter || w.Wait == graph.WaitMonitor
}

func (p *Pass) reportPinnedTime(d *delay, site graph.FrameID) {
	lead := d.waits[max(slices.IndexFunc(d.waits, func(w *graph.TimedWait) bool { return !waitsForAnother(w) }), 0)]
	n := p.pinOf(p.Stack(lead.Stack), lead.Holder, lead.Pin)
	f := Finding{
		Proved: true, Firm: true, Stack: n.stack, Site: site, Doing: n.doing(lead.Wait),
		Title: "Virtual threads are pinned in " + p.Short(site),
		Fix:   p.pinFix(n, lead.Wait),
	}
	if d.total == 0 {
		slow := slices.ContainsFunc(d.waits, func(w *graph.TimedWait) bool {
			return w.Wait.IsIO() || slices.Contains([]graph.Wait{graph.WaitSleep, graph.WaitFuture, graph.WaitJoin, graph.WaitPermit},
				p.Stack(w.Stack).Waits(w.Wait)) || p.Stack(w.Stack).Waits(w.Wait).IsIO()
		})
		f.Severity = severityIf(slow && n.cause != graph.PinClassInit, Warning, Info)
		f.Why = []string{"a pin trace shows this on " + words.Count(len(d.waits), "path") + "; it gives no counts or durations"}
		f.So = "each such call takes a carrier from all other virtual threads until it returns"
		p.Report(f)
		return
	}
	carriers := p.recordedCarriers()
	share := d.load() / float64(carriers)
	f.Severity = pinnedTimeSeverity(d, n.cause, share)
	f.Tasks = d.tasks()
	f.Title += " for " + words.Percent(share) + " of carrier time"
	f.Why = []string{fmt.Sprintf("%s took %s in %s, the longest %s", words.Count(int(d.count), "pin"),
		words.Duration(d.total), words.Duration(d.window), words.Duration(d.most))}
	f.So = fmt.Sprintf("on average %s of %s could run nothing else", words.Decimal(min(d.load(), float64(carriers))), words.Count(carriers, "carrier"))
	if f.Severity == Info {
		f.Title = "Virtual threads are briefly pinned in " + p.Short(site)
	}
	p.Report(f)
}

func pinnedTimeSeverity(d *delay, cause graph.PinCause, share float64) Severity {
	// Classes are initialized once, so only a slow one matters.
	once := cause == graph.PinClassInit || cause == graph.PinClassWaiter
	switch {
	case once && d.most < 2*time.Second, d.total < time.Second:
		return severityIf(d.total >= 250*time.Millisecond, Info, Latent)
	case share >= 0.5:
		return Critical
	case share >= 0.05 || d.load() >= 0.25 || d.most >= 2*time.Second:
		return Warning
	}
	return Info
}

// recordedCarriers estimates the scheduler's parallelism, which no event gives.
func (p *Pass) recordedCarriers() int {
	if p.Scheduler != nil && p.Scheduler.Parallelism > 0 {
		return p.Scheduler.Parallelism
	}
	carriers := p.Carriers()
	seen, cpus := carriers.Busy+carriers.Spare, 1
	for _, recording := range p.Recordings {
		seen, cpus = max(seen, recording.Carriers), max(cpus, recording.CPUs)
	}
	return max(seen, cpus)
}

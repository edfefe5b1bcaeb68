package rules

import (
	"fmt"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var lockDelay = &Rule{
	Name: "lock-delay", Kind: Contention, Summary: "time lost to locks and pools, in profiles, traces and recordings",
	Needs: graph.LockDelays,
	Run: func(p *Pass) {
		// A mutex profile blames holders, so it makes a block profile's view of the same locks needless.
		released := p.delays(func(w *graph.TimedWait) bool { return w.Event == graph.EventUnlock })
		for _, d := range released {
			p.reportDelay(d, d.stack, "the profile charges the delay to the holder", true, d.minorAmong(released))
		}
		waited := p.delays(func(w *graph.TimedWait) bool {
			waits := p.Stack(w.Stack).Waits(w.Wait)
			return slices.Contains([]graph.Event{graph.EventBlock, graph.EventPark, graph.EventMonitorEnter}, w.Event) &&
				(waits.IsLock() && len(released) == 0 || waits == graph.WaitPermit) && !p.pins(w) && !p.idles(w)
		})
		for _, d := range waited {
			holder, why := p.recordedHolder(d)
			p.reportDelay(d, holder, why, false, d.minorAmong(waited))
		}
	},
}

func (p *Pass) idles(w *graph.TimedWait) bool {
	return p.Stack(w.Stack).Role(w.Wait, catalog.Idle, catalog.Client, catalog.Connection) != nil
}

// recordedHolder returns the task that ended the waits, or else one that spent its time where the
// waiters were going, or else the waiters' own stack.
func (p *Pass) recordedHolder(d *delay) (*view.Stack, string) {
	wakers := map[graph.StackID]time.Duration{}
	var waker graph.StackID
	for _, w := range d.waits {
		if wakers[w.Waker] += w.Total; wakers[w.Waker] > wakers[waker] {
			waker = w.Waker
		}
	}
	if waker != 0 {
		return p.Stack(waker), "this is where the waits were ended"
	}
	pool := d.stack.Role(d.waits[0].Wait, catalog.PoolAcquire)
	for _, slow := range p.delays(func(w *graph.TimedWait) bool {
		return w.Event == graph.EventSocket || w.Event == graph.EventSleep
	}) {
		clue := p.Compare(d.stack, slow.stack, false)
		if pool != nil && slow.stack.RelatedTo(pool) {
			clue = view.KnownUse
		}
		if clue >= view.Nested || clue != view.NoClue && slow.load() >= 0.5 {
			return slow.stack, fmt.Sprintf("the likely holder spent %s in %s: %s", words.Duration(slow.total), describeWait(slow.waits[0].Wait), clue)
		}
	}
	return d.stack, "the recording does not show the holder"
}

func (p *Pass) reportDelay(d *delay, holder *view.Stack, why string, stated, minor bool) {
	severity := p.delaySeverity(d)
	if severity == Latent {
		return
	}
	if minor {
		severity = Info
	}
	site := p.Short(holder.Site)
	f := Finding{
		Severity: severity, Proved: stated, Firm: stated, Stack: holder, Tasks: d.tasks(), Lost: d.total, Doing: "where the lock is held",
		Title: fmt.Sprintf("Tasks lost %s waiting for a lock held in %s", words.Duration(d.total), site),
		Why:   []string{d.String(), why},
		So:    "every call that needs the lock is slowed by " + words.Duration(d.mean()) + " on average when it has to wait",
		Fix:   "Do the slow part outside the lock, split the lock by key, or let readers share it.",
		// A dump of the same fault shows these tasks.
		Stalled: p.Where(func(c *view.Cohort) bool {
			return c.Wait.IsLock() && p.Compare(c.Stack, d.stack, false) >= view.SameType
		}),
	}
	if holder == d.stack && !stated {
		f.Title, f.Doing = fmt.Sprintf("Tasks lost %s waiting for a lock in %s", words.Duration(d.total), site), "where the lock is taken"
	}
	if wait := d.waits[0].Wait; d.stack.Waits(wait) == graph.WaitPermit {
		pool := d.stack.Role(wait, catalog.PoolAcquire)
		f.Kind, f.Doing = Saturation, ""
		f.Title = fmt.Sprintf("Tasks lost %s waiting for %s in %s", words.Duration(d.total), resourceName(pool), p.Short(d.stack.Site))
		f.So = "each call that finds none free waits " + words.Duration(d.mean()) + " on average"
		f.Fix = remedy(pool, "Hold each permit for less time, or raise the limit if what it guards has room.")
		f.Stalled = p.Where(func(c *view.Cohort) bool { return c.Site == d.stack.Site })
	}
	p.Report(f)
}

func (p *Pass) delaySeverity(d *delay) Severity {
	if d.window > 0 {
		switch load := d.load(); {
		case load >= 3 && d.total >= 2*time.Second:
			return Warning
		case load >= 0.5 && d.total >= time.Second:
			return Info
		}
		return Latent
	}
	// A cumulative profile gives no uptime, and weeks of tiny waits add up. Long waits are a fault at
	// any uptime, unless a dump shows that they are over.
	long := d.total >= 10*time.Second && d.mean() >= 5*time.Millisecond || d.total >= time.Minute && d.mean() >= time.Millisecond/2
	over := p.Now.Evidence.Has(graph.AllTasks) && !p.Cohorts.Any(func(c *view.Cohort) bool {
		return c.Wait.IsLock() || c.Wait == graph.WaitPermit
	})
	if long && !over {
		return Warning
	}
	return severityIf(d.total >= 10*time.Second, Info, Latent)
}

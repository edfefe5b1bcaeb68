package wording

import (
	"fmt"
	"math"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/words"
	"taskdump/report/redact"
	"taskdump/report/rules"
)

// recorded words a fault that rests on a sum of recorded waits.
func (w *Writer) recorded(f *fault.Fault) Text {
	d, site := f.Delay, short(f.Site)
	t := Text{Why: []string{w.delayText(d)}, Doing: delayActivity(d)}
	switch {
	case f.Rule == rules.PinnedTime:
		t = w.pinnedTime(f)
	case f.Rule == rules.LockDelay:
		t = w.lockDelay(f)
	case f.Rule == rules.BlockedEventLoop:
		t.Title = fmt.Sprintf("%s blocks %s", site, the(d.Loop.Name))
		t.So, t.Fix = "everything else that such a thread serves waits for "+words.Duration(d.Mean())+" each time", remedy(d.Loop, "Move the call to a worker pool.")
	case f.Rule == rules.BusiestCall:
		t.Title = fmt.Sprintf("The call that took the most time in the recording is in %s", site)
		t.So = "this is no fault by itself; but if the service is slow, this is where its time goes"
		t.Fix = "If it is: " + unblockDelay(d)
	case d.Holder != nil:
		t.Title, t.Doing = fmt.Sprintf("Goroutines queue for %s, kept busy by %s", words.Count(d.Capacity, "CPU"), site), "a computation"
		t.Why = append(t.Why, fmt.Sprintf("%s ran for %s of the CPUs' time", site, words.Percent(d.Holder.Load()/float64(d.Capacity))))
		t.So, t.Fix = "a goroutine that becomes ready waits "+words.Duration(d.Mean())+" on average before it runs", busyCPUFix
	default:
		t = Text{
			Title: words.Count(int(d.Count), "virtual thread") + " could not be handed to the scheduler",
			Why:   []string{"there are jdk.VirtualThreadSubmitFailed events"}, So: "those threads did not start or did not wake",
			Fix: "The scheduler was out of memory or threads; look at the process's limits and at what holds its carriers.",
		}
	}
	t.Tasks = int(math.Ceil(d.Load()))
	return t
}

func delayActivity(d *fault.Delay) string { return doing(d.Stack, d.Wait, d.Purpose, d.Waits[0].Kind) }

func unblockDelay(d *fault.Delay) string {
	return unblockStack(d.Stack, d.Wait, d.Purpose, d.Waits[0].Kind)
}

func (w *Writer) delayText(d *fault.Delay) string {
	text := words.Count(int(d.Count), "wait")
	if peer := d.Waits[0].Peer; peer != 0 && len(d.Peers()) == 1 {
		text += " for " + w.Quote(redact.Peer, w.Symbols.String(peer))
	} else if peer != 0 {
		text += ", the most for " + w.Quote(redact.Peer, w.Symbols.String(d.Peers()[0])) + ","
	}
	if text += " took " + words.Duration(d.Total); d.Window <= 0 {
		return text + " since the process started"
	}
	if text += " in " + words.Duration(d.Window); d.Longest > 0 {
		text += ", the longest " + words.Duration(d.Longest)
	}
	return text + ", or " + words.Decimal(d.Load()) + " at once on average"
}

func (w *Writer) pinnedTime(f *fault.Fault) Text {
	d := f.Delay
	t := Text{Title: "Virtual threads are pinned in " + short(f.Site), Doing: delayActivity(d) + pinnedBy(d.Pin), Fix: w.unpin(d.Pin)}
	if d.Total == 0 {
		t.Why = []string{"a pin trace shows this on " + words.Count(len(d.Waits), "path") + "; it gives no counts or durations"}
		t.So = "each such call takes a carrier from all other virtual threads until it returns"
		return t
	}
	if t.Title += " for " + words.Percent(d.Load()/float64(d.Capacity)) + " of carrier time"; f.Level < strain.Alarm {
		t.Title = "Virtual threads are briefly pinned in " + short(f.Site)
	}
	t.Why = []string{fmt.Sprintf("%s took %s in %s, the longest %s", words.Count(int(d.Count), "pin"), words.Duration(d.Total), words.Duration(d.Window), words.Duration(d.Longest))}
	t.So = fmt.Sprintf("on average %s of %s could run nothing else", words.Decimal(min(d.Load(), float64(d.Capacity))), words.Count(d.Capacity, "carrier"))
	return t
}

func (w *Writer) lockDelay(f *fault.Fault) Text {
	d, lost := f.Delay, "Tasks lost "+words.Duration(f.Delay.Total)+" waiting for "
	resource := "a lock"
	if top := d.Stack.Top; !top.InApp() && top.Known() && !top.IsPlumbing() {
		resource += " in " + short(top)
	}
	pool := d.Stack.Role(d.Wait, catalog.PoolAcquire, catalog.RateLimit)
	t := Text{
		Lost: d.Total, Doing: "where the lock is held", Why: []string{w.delayText(d)},
		So:  "a call that has to wait is slowed by " + words.Duration(d.Mean()) + " on average",
		Fix: "Do the slow part outside the lock, split the lock by key, or let readers share it.",
	}
	switch {
	case d.Purpose == callstack.ForPermit:
		if resource, t.Fix = limitName(d.Stack), sentences("Hold each for less time.", raise(pool)); pool != nil {
			resource = the(pool.Name)
		}
	case d.Stack.Logs():
		t.Fix = "The lock is the logger's. Check what takes the log's output, such as the reader of standard output or the disk; log less, or asynchronously."
	case !d.Stack.Top.InApp():
		t.Fix = "The lock is the library's own: call it less often, use several instances, or look for a release that holds it for less time."
	}
	t.Title = lost + resource + ", held in " + short(f.Site)
	switch {
	case f.Proved:
		t.Why = append(t.Why, "the profile charges the delay to the holder")
	case d.Relation == waitgraph.Stated:
		t.Why = append(t.Why, "this is where the waits were ended")
	case d.Holder != nil:
		t.Doing = delayActivity(d.Holder)
		t.Why = append(t.Why, "the holder is inferred: "+relationText(d.Relation), "there, "+w.delayText(d.Holder))
		if d.Purpose == callstack.ForPermit {
			t.Fix = sentences(unblockDelay(d.Holder), raise(pool))
		} else if d.Holder.Wait != graph.WaitSleep {
			t.Fix = sentences(t.Fix, unblockDelay(d.Holder))
		}
	default:
		t.Title, t.Doing = lost+resource+", called from "+short(f.Site), "where it is asked for"
		if d.Stack.Top == f.Site {
			t.Title = lost + resource + " in " + short(f.Site)
		}
		t.Why = append(t.Why, "the recording does not show the holder")
	}
	return t
}

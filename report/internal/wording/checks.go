package wording

import (
	"fmt"

	"taskdump/graph"
	"taskdump/report/internal/checks"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/words"
	"taskdump/report/redact"
	"taskdump/report/rules"
)

// checked words the faults that need no wait graph and no recorded waits.
func (w *Writer) checked(f *fault.Fault) Text {
	switch f.Rule {
	case rules.Crashed:
		return w.crash(f)
	case rules.HeldThreads:
		return w.heldThreads(f)
	case rules.NeverWakes:
		return w.neverWakes(f)
	case rules.IgnoredCancellation:
		return w.ignoredCancellation(f)
	case rules.UnsharedClient:
		return w.unsharedExecutors(f)
	case rules.NeverEnds:
		return w.neverEnds(f)
	case rules.BusiestCall:
		return w.busiest(f)
	case rules.FleetOutlier:
		return w.outlier(f)
	}
	return w.busyCarriers(f)
}

func (w *Writer) neverWakes(f *fault.Fault) Text {
	lead, fate, why := f.Cause[0], "will never return from", "a select without cases never returns"
	switch {
	case lead.Flags.Has(graph.Leaked):
		why = "the runtime has proved that nothing can reach what they wait on"
	case w.Crash != nil && w.Crash.Cause == graph.TestsLeftTasks:
		fate, why = "outlived the tests, in", "the tests have ended, and the leak check still found them"
	case lead.Wait == graph.WaitNilChannel:
		why = "a nil channel is never ready"
	}
	// Earlier snapshots may have no verdicts, so the rate is that of all who wait here.
	p := w.Counts(w.Ever.Where(func(c *cohort.Cohort) bool { return c.Site == lead.Site }))
	return leak(Text{
		Tasks: f.Cause.Count(), Title: fmt.Sprintf("%s %s %s", tasks(f.Cause), fate, short(f.Site)),
		Why: []string{why, motion(w.Progress(f.Cause), party(f.Cause, "goroutine"))}, Fix: release(lead),
	}, lead.Kind, len(lead.IDs), growthOf(p))
}

func (w *Writer) ignoredCancellation(f *fault.Fault) Text {
	t := Text{
		Title: fmt.Sprintf("%s cancelled but still in %s", subject(f.Cause, "is", "are"), short(f.Site)),
		Why:   []string{"one dump cannot tell whether they are just about to stop; a second one can"},
		So:    "they keep their thread or resources, and whoever joins them or their scope waits too",
		Fix:   "Call ensureActive() or yield() in the loop, and wrap a blocking call in runInterruptible.",
	}
	if f.Cause[0].Suspended() {
		t.Fix = "Bound the work under NonCancellable with withTimeout, and never swallow CancellationException."
	}
	if f.Level == strain.Alarm {
		t.Why[0] = "the same coroutines are Cancelling in successive snapshots"
	}
	return t
}

func (w *Writer) unsharedExecutors(f *fault.Fault) Text {
	e := f.Executors
	p := w.Counts(f.Stalled).Recount(e.Pools)
	t := Text{
		Tasks: e.Threads, Doing: "an idle worker",
		Title: fmt.Sprintf(`%s with threads named "%s" are open`, words.Count(p.Now(), "executor"), w.Quote(redact.TaskName, e.Pattern)),
		Why:   []string{"each keeps its threads though it has no work, and programs need only a few" + counts(p)},
		Fix:   "Make one executor or client and share it, or shut each down in a finally block or with try-with-resources.",
	}
	if f.Site == e.Starter {
		t.Doing = "where their threads were started"
	}
	return leak(t, f.Stalled[0].Kind, len(f.Stack.IDs), growthOf(p))
}

func (w *Writer) neverEnds(f *fault.Fault) Text {
	l, q := f.Lifetime, f.Lifetime.OpenByQuarter
	rising := []int{0, q[0], q[0] + q[1], q[0] + q[1] + q[2], l.Open}
	t := Text{
		Tasks: l.Open, Doing: "where they were last seen", Title: words.Count(l.Open, l.Kind.String()) + " started and never ended",
		Why: []string{fmt.Sprintf("they started throughout the %s of the recording (%s), while %s of the same name ended",
			words.Duration(l.Window), words.Series(rising), words.Number(l.Ended))},
		Fix: "End the task when its owner is done: interrupt it, close its scope or executor, or wait with a time-out.",
	}
	if f.Stack == w.Stack(l.Creator) {
		if t.Doing = "where they were started"; f.Stack.Callee() != nil {
			t.Doing += ", by " + short(f.Stack.Callee())
			t.Fix = "Make one such object and share it, or close each when its work is done."
		}
	}
	if f.Site.Known() {
		t.Title += ", in " + short(f.Site)
	} else {
		t.Fix += " To see where they wait: " + w.virtualThreadCapture()
	}
	return leak(t, l.Kind, len(f.Stack.IDs), newGrowth(rising, l.Window))
}

func (w *Writer) busyCarriers(f *fault.Fault) Text {
	t := Text{
		Tasks: w.Carriers.Busy, Title: fmt.Sprintf("All %d carriers are taken", w.Carriers.Busy),
		Why: []string{"no carrier is idle, and this dump does not show the virtual threads on them"},
		So:  "if they are pinned, no other virtual thread can run",
		Fix: "See whether the carriers are pinned or computing: " + w.virtualThreadCapture(),
	}
	if s := w.Scheduler; f.Rule == rules.SchedulerDelay {
		t.Tasks, t.Title = s.Queued, fmt.Sprintf("%s wait for %s", words.Count(s.Queued, "virtual thread"), words.Count(s.Parallelism, "busy carrier"))
		t.Why[0], t.So = "the scheduler reports that every carrier is active", "no virtual thread runs until those before it have had their turn"
	} else if f.Level == strain.Alarm {
		t.Why = append(t.Why, "each carries the same virtual thread as in the snapshot before")
	}
	return t
}

func (w *Writer) busiest(f *fault.Fault) Text {
	all, lead := checks.InFlight(w.Graph), f.Cause[0]
	p := w.Progress(w.Ever.Where(func(c *cohort.Cohort) bool {
		return c.Site.Func == lead.Site.Func && c.Purpose == lead.Purpose && c.Duty == lead.Duty
	}))
	name := "waiting task"
	if all.Serving() {
		name = "request in flight"
	}
	title := share(f.Cause.Count(), all.Count(), name) + " in " + short(f.Site)
	return Text{
		Title: words.Capitalized(title),
		Why:   []string{"they are in " + w.activity(lead) + counts(p), motion(p, party(f.Cause, noun(f.Cause)))},
		So:    "this is no fault by itself; but if the service is slow, this is where its time goes",
		Fix:   "If it is: " + unblock(lead),
	}
}

// PendingEvidence stands in an outlier's evidence until its siblings are known.
const PendingEvidence = "its siblings have far fewer"

// SiblingEvidence says what the siblings of an outlier show.
func SiblingEvidence(instances, median int) string {
	return fmt.Sprintf("the median of %s instances is %s", words.Number(instances), words.Number(median))
}

func (w *Writer) outlier(f *fault.Fault) Text {
	lead, p := f.Cause[0], w.Progress(f.Cause)
	return leak(Text{
		Tasks: f.Cause.Count(), Fix: release(lead), Why: []string{PendingEvidence, motion(p, party(f.Cause, noun(f.Cause)))},
		Title: fmt.Sprintf("%s wait in %s, far more than in other instances", tasks(f.Cause), short(f.Site)),
	}, lead.Kind, len(lead.IDs), growthOf(p))
}

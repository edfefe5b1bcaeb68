package wording

import (
	"fmt"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/words"
	"taskdump/report/rules"
)

// share returns "all 8 holders are" or "5 of 8 holders are".
func share(part, whole int, name string) string {
	switch {
	case whole == 1:
		return "the " + name + " is"
	case part >= whole:
		return "all " + words.Count(whole, name) + " are"
	}
	return fmt.Sprintf("%s of %s %s", words.Number(part), words.Count(whole, name), words.Verb(part, "is", "are"))
}

// heldResource words a queue for permits, for room or for a result, whose holders are seen.
func (w *Writer) heldResource(f *fault.Fault) Text {
	r, h, lead := f.Root, w.Holding(f.Root), f.Cause[0]
	waiters, resource, site := subject(r.Waiters.Without(h.Holders), "waits", "wait"), w.resourceName(r), short(f.Site)
	role := "holder"
	t := Text{
		Title: fmt.Sprintf("%s for %s, held by %s in %s", waiters, resource, tasks(f.Cause), site),
		Fix:   sentences(unblock(lead), raise(r.Entry)),
	}
	if r.Kind == waitgraph.Permits && r.Entry != nil && len(r.Entry.Related) > 0 && !lead.RelatedTo(r.Entry) && lead.Parked() && !lead.Uses(r.Lead().Waiter.Module) {
		t.Fix = sentences("The holders are not seen to use it during this call, so give it back first.", t.Fix)
	}
	switch {
	case lead.Is(catalog.Companion):
		open := lead.Has(catalog.Companion)
		t.Title = fmt.Sprintf("%s for %s, taken by %s that nobody ended", waiters, resource, words.Count(h.Holders.Count(), open.Name))
		t.Why, t.Doing = []string{"each has a watcher, and the tasks that began them have moved on", motion(w.Progress(f.Cause), party(f.Cause, "watcher"))}, "the watcher of what was left open"
		if t.Fix = remedy(open, remedy(r.Entry, "")); f.Site != lead.Site {
			t.Doing = "the only function that is seen to begin one"
		}
		return w.queue(t, f, r)
	case r.Kind == waitgraph.Permits && f.Cause.Most(func(c *cohort.Cohort) bool { return c.Connects() && c.Purpose.Outside() }):
		t.Title, t.Fix, role = fmt.Sprintf("%s for %s, which is still opening a connection in %s", waiters, resource, site), unblock(lead), "task that could serve them"
	case r.Kind == waitgraph.Outside && h.Relation == waitgraph.PastTheCall:
		t.Title = fmt.Sprintf("%s in %s, while %s further on %s in %s", waiters, sites(r.Waiters), tasks(f.Cause), verb(f.Cause, "hangs", "hang"), site)
		t.Fix = sentences(unblock(lead), "It seems to hold a lock at the other end, as an open transaction does, so make this call outside of that.")
	case f.Rule == rules.SharedCall:
		t.Title = fmt.Sprintf("%s behind one call in %s", waiters, site)
		if t.Fix = sentences(unblock(lead), "Let each waiter give up by its own deadline."); lead.Suspended() {
			t.Fix = "Find out why this call does not return, such as a consumer that has stopped reading, and bound it with withTimeout. Make it outside any Mutex."
		}
	case r.Kind == waitgraph.Queue && h.Relation <= waitgraph.Consumer:
		t.Title, role = fmt.Sprintf("%s for %s, whose %s in %s", waiters, resource, verb(h.Holders, "consumer is", "consumers are"), site), "consumer"
		t.Fix = sentences(unblock(lead), "Let the senders give up, or shed load, when the queue is full.")
	case !h.Relation.Structural(), h.Relation == waitgraph.HandedOver && r.Kind == waitgraph.Signal:
		t.Title, role = fmt.Sprintf("%s in %s, behind %s in %s", waiters, sites(r.Waiters), tasks(f.Cause), site), "worker"
		if t.Fix = unblock(lead); h.Holders.Count() == 1 && r.Kind == waitgraph.Signal {
			t.Fix += " One task does this for all of them, so keep slow calls off it."
		}
	case r.Kind == waitgraph.Signal && r.Pool == nil:
		t.Title = fmt.Sprintf("%s in %s for %s turn, behind %s in %s", waiters, short(r.Lead().Waiter), verb(r.Waiters, "its", "their"), tasks(f.Cause), site)
		if lead.Top == r.Lead().Top {
			t.Fix = "Those ahead wait in the same way at a later step, so each may hold what another wants. Take keys or locks in one order, and give the operation a time-out."
		}
	}
	if f.Kind == rules.Spin {
		t.Fix = endLoop(lead)
	} else if r.Pool != nil && r.Entry == nil && r.Pool.Size > 1 {
		t.Fix = sentences(unblock(lead), raise(r.Pool.Entry))
	}
	t.Why = []string{
		fmt.Sprintf("%s in %s", share(f.Cause.Count(), max(h.Holders.Count(), f.Cause.Count()), role), w.activity(lead)),
		"the link is inferred: " + relationText(f.Weakest), motion(w.Progress(f.Cause), party(f.Cause, role)),
	}
	if pool := w.PoolOf(f.Cause); pool != nil && !pool.Serving() && (pool.Size > 1 || !lead.Passes(catalog.CoroutineThread)) {
		t.Why = append(t.Why, fmt.Sprintf("%s on %s, which has no thread to spare", verb(f.Cause, "it runs", "they run"), w.poolName(pool)))
	}
	return w.queue(t, f, r)
}

// unheldResource words a queue whose holders or consumers no stack shows.
func (w *Writer) unheldResource(f *fault.Fault) Text {
	r, p := f.Root, w.Waiting(f.Root)
	t := Text{Title: fmt.Sprintf("%s for %s", subject(r.Waiters, "waits", "wait"), w.resourceName(r))}
	if r.Entry != nil {
		t.Title += " in " + short(f.Site)
	} else if r.Lead().Waiter != f.Site {
		t.Title += ", called from " + short(f.Site)
	}
	switch {
	case r.Entry != nil && r.Entry.Role == catalog.RateLimit:
		t.Why = []string{"a rate limit has no holder: the calls come faster than it lets them pass"}
		t.Fix = remedy(r.Entry, "Send less, refuse calls that would wait too long, or raise the rate if the other end allows it.")
	case r.Kind == waitgraph.Permits && r.Entry != nil && r.Entry.Setting != "":
		t.Why = []string{"no task is seen to use one, so they may have been taken and never given back"}
		t.Fix = remedy(r.Entry, "Look for a path that takes one and never gives it back.")
	case r.Kind == waitgraph.Permits:
		t.Why = []string{"no task is seen to hold a share of it, so the shares have leaked or are freed from outside"}
		t.Fix = remedy(r.Entry, "If it is freed by a peer or a consumer, find out why that is slow or has stopped. If callers give it back, look for a path that never does.")
	default:
		t.Why = []string{"what serves this queue is not seen"}
		if t.Fix = release(r.Lead()); p.Motion == progress.Moving {
			t.Fix = "Find what serves this queue and make it faster or add more, or shed load before it."
		}
	}
	if p.Motion == progress.Moving && p.OldestLeave {
		t.Why = append(t.Why, "the oldest leave as new ones come, by their turn or by a time-out")
	}
	return w.queue(t, f, r)
}

func (w *Writer) fullPool(f *fault.Fault) Text {
	pool, lead := f.Root.Pool, f.Cause[0]
	busy, name, here := len(pool.Tasks), w.poolName(pool), pool.Count(f.Cause)
	t := Text{
		Tasks: busy, Chain: w.chain(f),
		Title: fmt.Sprintf("%s of %s are busy, %s in %s", words.Count(busy, "worker"), name, words.Number(here), short(f.Site)),
		Why:   []string{fmt.Sprintf("%s in %s", share(here, busy, "busy worker"), w.activity(lead)), motion(w.Progress(f.Cause), party(f.Cause, "worker"))},
		So:    "any new work for this pool waits in its queue, which no dump shows",
		Fix:   sentences(unblock(lead), raise(pool.Entry)),
	}
	if pool.Spare > 0 {
		t.So = "new work has " + words.Count(pool.Spare, "idle thread") + " left, and then waits unless the pool can grow"
	}
	switch {
	case here == 0:
		t.Title, t.Why[0] = fmt.Sprintf("%s of %s wait for their subtasks in %s", words.Count(busy, "worker"), name, short(f.Site)), "those are in "+w.activity(lead)
	case busy == 1:
		t.Title = fmt.Sprintf("The only worker of %s is busy in %s", name, short(f.Site))
	case here == busy && pool.Spare > 0:
		t.Title = fmt.Sprintf("%d of %s of %s are busy in %s", busy, words.Count(pool.Size, "thread"), name, short(f.Site))
	case here == busy:
		t.Title = fmt.Sprintf("All %s of %s are busy in %s", words.Count(busy, "worker"), name, short(f.Site))
	}
	if pool.AtLimit() {
		t.Why = append(t.Why, fmt.Sprintf("the pool's default limit is %d", pool.Entry.Limit))
	}
	if w.StillFull(pool) {
		t.Why = append(t.Why, "it was full in the snapshot before too")
	}
	if lead.Kind == graph.VirtualThread {
		t.Fix = "Do not pool virtual threads: use Executors.newVirtualThreadPerTaskExecutor(), with a Semaphore if what they call needs a limit."
	}
	return t
}

func (w *Writer) blockedLoop(f *fault.Fault) Text {
	lead, loop, p := f.Cause[0], f.Root.Entry, w.Progress(f.Cause)
	t := Text{
		Title: short(f.Site) + " blocks " + threadsOf(loop, f.Cause),
		Why:   []string{fmt.Sprintf("%s in %s on a thread that must not block%s", subject(f.Cause, "is", "are"), w.activity(lead), counts(p)), motion(p, party(f.Cause, "thread"))},
		So:    "everything else that those threads serve waits until the call returns",
		Fix:   remedy(loop, "Move the call to a worker pool, or use a non-blocking client."),
		Chain: w.chain(f),
	}
	if !lead.Parked() {
		t.Fix = remedy(lead.Has(catalog.Spins), "It keeps running there, on the CPU. If that is a loop, check its way out; if it is real work, move it to a worker pool.")
	} else if lead.Passes(catalog.RunBlocking) {
		t.Fix = "Make the function suspend, and drop runBlocking."
	} else if p.Motion == progress.Stuck && lead.Purpose.Outside() {
		t.Fix = sentences(t.Fix, unblock(lead))
	}
	return t
}

// runQueue words a scheduler that never takes a thread away from a task.
func (w *Writer) runQueue(f *fault.Fault) Text {
	occupants, lead, thread := w.Holding(f.Root).Holders, f.Cause[0], withoutArticle(w.resourceName(f.Root))
	t := Text{
		Title: fmt.Sprintf("%s %s taken by %s; %s cannot run", words.Count(f.Cause.Count(), thread), verb(f.Cause, "is", "are"), short(f.Site), tasks(f.Root.Waiters)),
		Why:   []string{fmt.Sprintf("%s in %s, and nothing takes a %s away from a task", share(f.Cause.Count(), occupants.Count(), "task on one"), w.activity(lead), thread)},
		Fix:   "Run this work on a limitedParallelism view smaller than the dispatcher, and call yield() in long loops.",
	}
	switch {
	case lead.Kind == graph.VirtualThread && lead.Purpose == callstack.Computing && shortWait(lead.Stack, lead.Wait, lead.Kind) != "native call":
		t.Fix = "Run this work on a bounded pool of platform threads; virtual threads are for waiting, and get no time slices."
	case lead.Kind == graph.VirtualThread:
		t.Fix = sentences(unblock(lead), "Such a call keeps its carrier on every JDK, so make it on a bounded pool of platform threads.")
	case lead.Wait == graph.WaitFuture:
		t.Fix = "Make the function suspend, and await the future instead of blocking on it."
	case lead.Parked():
		t.Fix = sentences(unblock(lead), "Give blocking calls a Dispatchers.IO.limitedParallelism(n) of their own, sized for what they call.")
	}
	return w.queue(t, f, f.Root)
}

const busyCPUFix = "Bound how many run at once (a worker pool, or errgroup.SetLimit), make the work cheaper, or give the process more CPUs."

func (w *Writer) busyCPUs(f *fault.Fault) Text {
	ready, p := f.Root.Waiters, w.Waiting(f.Root)
	t := Text{
		Tasks: ready.Count(), Growth: growthOf(p), Fix: busyCPUFix, Chain: append(w.chain(f), short(f.Site)),
		Title: fmt.Sprintf("%s for a CPU or use one, %s of them in %s", subject(ready, "waits", "wait"), words.Number(f.Cause.Count()), short(f.Site)),
		Why:   []string{"they are runnable or running" + counts(p)},
		So:    "every goroutine, however little it needs, waits its turn behind them",
	}
	if len(f.Cause.Dominant()) < len(f.Cause) {
		t.Title += " or elsewhere in its package"
	}
	if p.Points() == 1 && f.Level == strain.Alarm {
		t.Why = append(t.Why, "they stand at many different lines of one computation, so they were not just woken")
	} else if p.Points() == 1 {
		t.Why = append(t.Why, "one dump cannot tell a burst of wake-ups from a lasting queue; a second one can")
	}
	return t
}

func (w *Writer) pinnedCount(r *waitgraph.Resource) int {
	return min(w.Holding(r).Holders.Count()+r.Waiters.Count(), max(w.Carriers.Busy, 1))
}

func pinnedBy(pin callstack.Pin) string {
	switch {
	case pin.Cause == graph.PinClassInit:
		return ", in a class initializer"
	case pin.Cause == graph.PinNative:
		return ", above a native frame"
	case pin.Cause != graph.PinMonitor:
		return ""
	case pin.Holder != nil && pin.Holder != pin.Site:
		return ", under a monitor of " + short(pin.Holder)
	}
	return ", under a monitor"
}

func (w *Writer) pinned(f *fault.Fault) Text {
	r, lead, carriers := f.Root, f.Cause[0], w.Carriers
	count, p := w.pinnedCount(r), w.Progress(f.Cause)
	t := Text{
		Tasks: count, Doing: w.activity(lead) + pinnedBy(r.Pin), Fix: w.unpin(r.Pin), Chain: w.chain(f),
		Title: fmt.Sprintf("%d of %s %s pinned in %s", count, words.Count(carriers.Busy+carriers.Spare, "carrier"), words.Verb(count, "is", "are"), short(f.Site)),
		Why:   []string{fmt.Sprintf("%s parked on %s%s", subject(f.Cause, "is", "are"), verb(f.Cause, "its carrier", "their carriers"), counts(p))},
		So:    "each takes a carrier from all other virtual threads for as long as it waits",
	}
	if len(r.Waiters) > 0 {
		t.Why = append(t.Why, fmt.Sprintf("%s more %s still in %s, as at the entry of the same monitor or class", words.Number(r.Waiters.Count()), verb(r.Waiters, "stands", "stand"), sites(r.Waiters)))
	}
	if p.Motion == progress.Stuck {
		t.Why = append(t.Why, motion(p, party(f.Cause, "pinned thread")))
	}
	if lead.Purpose.Outside() && (p.Motion == progress.Stuck || p.Motion == progress.UnknownMotion && w.Starves(r)) {
		t.Fix = sentences(t.Fix, unblock(lead))
	}
	switch queued := words.Count(carriers.Queued, "virtual thread"); {
	case w.Starves(r):
		if count == carriers.Busy && count > 1 {
			t.Title = fmt.Sprintf("All %d carriers are pinned in %s", count, short(f.Site))
		}
		waiting := w.Progress(carriers.Waiters)
		t.Title, t.So = t.Title+"; "+queued+" cannot run", queued+" wait for a carrier"+counts(waiting)
		t.Tasks, t.Growth, t.Chain = count+carriers.Queued, growthOf(waiting), []string{queued, w.ResourceLabel(r), short(f.Site)}
	case lead.Passes(catalog.CompensatedWait):
		t.So = "the scheduler adds an OS thread for each, and stops doing so at " + words.Number(threshold.SpareCarriers)
	}
	return t
}

package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var blockedEventLoop = &Rule{
	Name: "blocked-event-loop", Kind: Blocking, Summary: "a blocking call on an event loop, a UI thread or Dispatchers.Default",
	Run: func(p *Pass) {
		onLoops := p.Where(func(c *view.Cohort) bool { return !c.Idle && p.loopUnder(c) != nil })
		for _, set := range view.Split(onLoops, func(c *view.Cohort) [2]string {
			return [2]string{p.loopUnder(c).Name, fmt.Sprint(p.Symbols.FunctionID(c.Site), c.Parked())}
		}) {
			p.reportBlockedLoop(set, onLoops)
		}
	},
}

// loopUnder returns the event loop that c runs on, unless c is the loop's own code.
func (p *Pass) loopUnder(c *view.Cohort) *catalog.Entry {
	for _, hit := range c.Hits {
		if hit.Role != catalog.MustNotBlock || hit.Related || c.Hold == graph.HoldsNothing {
			continue
		}
		named := len(hit.Threads) == 0 || slices.ContainsFunc(c.Tasks(), func(task graph.TaskIndex) bool {
			return hit.AllowsThread(p.Symbols.Name(p.Now.Tasks[task].Name))
		})
		if named && (c.InApp && c.Depth < hit.Depth || c.Wait.IsIO() && c.Is(catalog.BlockingCall)) {
			return hit.Entry
		}
	}
	return nil
}

func (p *Pass) reportBlockedLoop(set, onLoops view.Set) {
	lead, loop := set[0], p.loopUnder(set[0])
	t := p.Trend(set)
	// Coroutines are meant to compute on Dispatchers.Default; run-queue says when that is too much.
	computes := !lead.Parked() && (lead.Kind == graph.Coroutine || p.Calls(lead.Stack, "CoroutineScheduler.runSafely"))
	lasts := set.MaxAge() > 0 || t.Points() > 2 && t.Lasting != nil && t.Lasting[0] > 0
	severity := Warning
	switch {
	case computes || !lead.Parked() && !lasts:
		return
	case lasts:
	case lead.Wait.IsLock() || lead.Wait == graph.WaitSyscall || p.Calls(lead.Stack, "SocketChannelImpl.write", "SocketChannelImpl.read"):
		// A dump often catches a brief lock, a log line, or a read that does not block.
		severity = severityIf(t.Points() > 1 && t.Least() > 0 && !lead.Wait.IsLock(), Warning, Latent)
	}
	site := p.Short(lead.Site)
	f := Finding{
		Severity: severity, Proved: lead.Parked(), Firm: !lead.Wait.IsLock(), Cause: set,
		Title: fmt.Sprintf("%s blocks %s of %s", site, words.Count(set.Count(), "thread"), the(loop.Name)),
		Why:   slices.Concat([]string{fmt.Sprintf("%s in %s on a thread that must not block%s", subject(set, "is", "are"), doing(lead), counts(t))}, waited(set)),
		So:    "everything else that those threads serve waits until the call returns",
		Fix:   remedy(loop, "Move the call to a worker pool, or use a non-blocking client."),
		Chain: []string{fmt.Sprintf("%s (%d blocked)", loop.Name, set.Count()), site},
	}
	if queued := p.undispatched(); len(queued) > 0 && lead.Kind == graph.Coroutine && severity == Warning {
		f = p.asQueue(f, queued, "a thread")
		f.Tasks, f.Stalled = set.Count()+queued.Count(), p.heldUpCoroutines(onLoops)
		f.Chain = slices.Insert(f.Chain, 0, tasks(queued))
		f.Severity = severityIf(queued.Count() >= crowd, Critical, Warning)
		if set.Most(func(c *view.Cohort) bool { return p.Calls(c.Stack, "BlockingCoroutine.joinBlocking") }) && t.Unchanged() {
			f.Kind = Deadlock
			f.Title = fmt.Sprintf("All threads of %s wait in runBlocking, in %s, for coroutines that need one of them", the(loop.Name), site)
			f.Why = append(f.Why, fmt.Sprintf("they are the same in all %d snapshots", t.Points()))
		}
	}
	p.Report(f)
}

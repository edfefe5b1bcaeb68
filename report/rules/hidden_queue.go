package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
)

// This file is the half of resource-queue for waits that do not say that they are a queue. The same
// stack can be a leak, an idle worker or a step in a healthy pipeline, so it takes more evidence.

func (p *Pass) reportHiddenQueue(waiters view.Set) {
	lead := waiters[0]
	t := p.Trend(waiters)
	holders, clue := p.hiddenHolders(waiters)
	held := p.Trend(holders)
	// Tasks that merely pass through the same function get past; in a queue the waiters then do too.
	if len(holders) > 0 && t.Frozen() && held.Left > 0 {
		holders = nil
	}
	if lead.Kind == graph.Coroutine && t.Frozen() && t.Growing() && p.reportMutexCycle(waiters, holders) {
		return
	}
	severity := p.hiddenQueueSeverity(waiters, holders, clue, t)
	if severity == Latent {
		return
	}
	resource, mutex := "a permit", false
	switch {
	case lead.Kind == graph.Coroutine && len(holders) > 0 && p.atInlinedCall(lead, holders[0]):
		resource, mutex = "a Mutex or permit", holders.Count() == 1
	case lead.Kind == graph.Coroutine && len(holders) > 0 && (clue == view.SameType || clue == view.Nested):
		resource = "room in a channel or flow"
	case lead.Kind == graph.Coroutine && holders.Most(func(c *view.Cohort) bool { return c.Hold == graph.HoldsWorker }):
		resource = "a dispatcher thread or permit"
	case lead.Kind == graph.Coroutine && holders.Count() == 1:
		resource, mutex = "a Mutex or permit", holders[0].Hold == graph.HoldsNothing
	case clue < view.PastTheWait || len(holders) == 0:
		resource = byRuntime(lead.Kind, "room in a channel", "room in a queue", "something bounded")
	}
	f := p.queueFinding(waiters, holders, clue, resource)
	f.Severity = severity
	switch {
	case len(holders) == 0:
		f.Why[0] = "the oldest leave as new ones come, so this is a queue and not a leak; what serves it is not visible"
		f.Fix = "Find what takes from this queue and make it faster or add more, or shed load before it."
	case !holders.Any((*view.Cohort).Busy) && lead.Kind != graph.Coroutine && (holders.MaxAge() >= longWait || t.Frozen() && held.Frozen()) &&
		holders.Most(func(c *view.Cohort) bool {
			return c.WaitsOn(graph.WaitSend, graph.WaitJoin, graph.WaitFuture, graph.WaitReceive)
		}):
		f.Kind, f.Severity = Deadlock, Critical
		f.Title = fmt.Sprintf("%s for %s that %s, stuck itself, will never free", subject(waiters, "waits", "wait"), resource, p.Short(f.Cause[0].Site))
		f.Why[0] = fmt.Sprintf("those who could let them through have long been in %s: %s", doing(f.Cause[0]), clue)
		f.Fix = "A consumer must not wait on its own queue, or for anything that does: handle this in place, or hand it to another task."
	case clue < view.PastTheWait:
		f.Title = fmt.Sprintf("%s for %s behind %s in %s", subject(waiters, "waits", "wait"), resource, tasks(holders), p.Short(f.Cause[0].Site))
		f.Why[0] = fmt.Sprintf("the likely consumers are all in %s: %s", doing(f.Cause[0]), clue)
		f.Fix = holderFix(f.Cause[0], "Add consumers, or shed load when the queue is full.")
	case mutex:
		f.Kind = Contention
		f.Fix = "Do the slow part outside withLock, and lock again to store the result."
	case holders[0].Hold == graph.HoldsWorker:
		f.Fix = remedy(holders[0].Has(catalog.PoolWorker), f.Fix)
		f.Stalled = view.Union(f.Stalled, p.heldUpCoroutines(holders))
	}
	p.Report(f)
}

// hiddenHolders returns the few tasks that are past the wait or, for senders, the busy consumers.
func (p *Pass) hiddenHolders(waiters view.Set) (view.Set, view.Clue) {
	lead := waiters[0]
	sends := lead.WaitsOn(graph.WaitSend, graph.WaitSelect, graph.WaitChannel) || lead.Kind == graph.Coroutine
	all := p.Suspects(waiters)
	// A consumer that waits for an item shows that the senders' channel is not full.
	starved := slices.ContainsFunc(all, func(s view.Suspect) bool { return s.Clue == view.SameType && s.Wait == graph.WaitReceive })
	holders, clue := strongest(slices.DeleteFunc(all, func(s view.Suspect) bool {
		switch {
		case s.Count >= waiters.Count() && s.Hold != graph.HoldsWorker:
			return true
		case s.Clue == view.PastTheWait:
			// One that waits in the same way on the same line has not passed anything.
			return s.Site == lead.Site && s.Wait == lead.Wait
		case s.Clue == view.SameCaller:
			return !s.Busy() && s.Kind != graph.Coroutine
		}
		// One slow collector of a SharedFlow holds up the emitters, however idle the others are.
		broadcast := s.Busy() && p.Calls(s.Stack, "SharedFlowImpl.collect$suspendImpl")
		return !sends || starved && !broadcast || !s.Busy() && !s.Wait.IsLock() && s.Wait != graph.WaitPermit && s.Wait != graph.WaitSend && s.Kind != graph.Coroutine
	}))
	if holders.Count() > waiters.Count() && !holders.Most(func(c *view.Cohort) bool { return c.Hold == graph.HoldsWorker }) {
		return nil, view.NoClue
	}
	if clue == view.PastTheWait && holders.Most(func(c *view.Cohort) bool { return c.WaitsOn(graph.WaitReceive, graph.WaitSelect, graph.WaitFuture) }) {
		// Those who got through may only wait for the work that they handed over, in a closure of the same function.
		workers := p.Beside(lead).Where(func(c *view.Cohort) bool {
			return c.Busy() && len(c.Path) > 0 && c.Kind == lead.Kind && p.Enclosing(c.Path[len(c.Path)-1]) == p.Enclosing(lead.Site)
		})
		if count := workers.Count(); count <= holders.Count()+1 && 2*count > holders.Count() {
			return workers, clue
		}
	}
	return holders, clue
}

func (p *Pass) hiddenQueueSeverity(waiters, holders view.Set, clue view.Clue, t view.Trend) Severity {
	lead := waiters[0]
	sends := lead.Wait == graph.WaitSend
	grows := t.Growing() && t.Growth() >= crowd && 4*t.Growth() >= t.Counts[0]
	if len(holders) == 0 {
		moves := t.OldestLeave && (sends || t.Lasting[t.Points()-2] > 0 && lead.Wait != graph.WaitReceive)
		return severityIf(grows && moves && (sends || t.Points() > 2), Warning, Latent)
	}
	held := p.Counts(holders)
	bounded := held.Least() > 0 && (held.Constant() || 4*held.Least() >= 3*slices.Max(held.Counts))
	onThreads := holders.Most(func(c *view.Cohort) bool { return c.Hold == graph.HoldsWorker && c.Parked() })
	switch {
	case t.Draining() || p.isBatch(waiters, t):
		return Latent
	case grows && bounded && clue == view.PastTheWait && onThreads && t.Left >= holders.Count():
		return Warning // Some do get through, to the few places that there are.
	case grows && bounded && t.Piling():
		// Nobody gets through: only holders that are stuck themselves explain that.
		return severityIf(p.Trend(holders).Frozen() && (clue == view.PastTheWait || sends || onThreads), Warning, Latent)
	case grows && bounded && (t.Tracked || clue == view.PastTheWait):
		return severityIf(sends || clue == view.PastTheWait || t.OldestLeave && t.Lasting[t.Points()-2] > 0, Warning, Latent)
	case !bounded || waiters.Count() < 2*holders.Count():
		return Latent
	case clue == view.PastTheWait && waiters.Count() >= 2*crowd && lead.Kind == graph.Coroutine && p.atInlinedCall(lead, holders[0]):
		return Warning
	case clue == view.PastTheWait && onThreads:
		// The rest may as well be idle in the same function, unless the few are exactly some limit.
		atLimit := holders.Count() >= ioDispatcherLimit || held.Constant() && !t.Unchanged() || p.fillExecutor(holders)
		// Or unless the few run the block of the very call at which the rest are suspended.
		sameCall := waiters.Count() >= 2*crowd && holders.Most(func(c *view.Cohort) bool { return slices.Contains(c.Path, lead.Site) })
		return severityIf(atLimit || sameCall, Warning, Info)
	case sends && waiters.Most(isHandler), clue == view.PastTheWait && holders.Most((*view.Cohort).Busy) &&
		(sends && !t.Unchanged() && t.Points() > 1 || waiters.Most(isHandler) && waiters.Count() >= 2*crowd):
		return Warning
	case sends && clue == view.PastTheWait:
		return Info
	}
	return Latent
}

// atInlinedCall reports whether a coroutine is suspended in an inlined function, as withLock and
// withPermit are and delay and receive are not. Kotlin gives such code lines past the end of the
// file, so another function then lies between that line and the holder's in the same function.
func (p *Pass) atInlinedCall(waiter, holder *view.Cohort) bool {
	wait := p.Symbols.Frame(waiter.Site)
	i := slices.IndexFunc(holder.Path, func(frame graph.FrameID) bool { return p.Function(frame) == wait.Function })
	return i >= 0 && holder.Hold == graph.HoldsWorker && slices.ContainsFunc(holder.Path, func(frame graph.FrameID) bool {
		other := p.Symbols.Frame(frame)
		return other.File == wait.File && p.Symbols.Frame(holder.Path[i]).Line < other.Line && other.Line < wait.Line &&
			p.Enclosing(frame) != p.Enclosing(waiter.Site)
	})
}

// ioDispatcherLimit is the least number of threads that Dispatchers.IO allows.
const ioDispatcherLimit = 64

// fillExecutor reports whether the holders take every thread of a pool that would show an idle one.
func (p *Pass) fillExecutor(holders view.Set) bool {
	return slices.ContainsFunc(p.Pools(), func(pool *view.Pool) bool {
		return pool.Entry.Limit == 0 && pool.Count(holders) == pool.Size && pool.Size == holders.Count()
	})
}

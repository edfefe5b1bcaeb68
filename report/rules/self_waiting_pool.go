package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var selfWaitingPool = &Rule{
	Name: "self-waiting-pool", Kind: Deadlock, Summary: "a pool whose workers all wait for tasks queued on that pool",
	Needs: graph.AllPlatformThreads | graph.AllVirtualThreads,
	Run: func(p *Pass) {
		for _, pool := range p.Pools() {
			waitsForTasks := func(c *view.Cohort) bool { return c.WaitsOn(graph.WaitFuture, graph.WaitJoin) && c.InApp }
			if pool.Spare > 0 || len(pool.Busy) == 0 || len(pool.Busy.Where(waitsForTasks)) < len(pool.Busy) {
				continue
			}
			if p.Calls(pool.Busy[0].Stack, "BlockingCoroutine.joinBlocking") {
				p.reportBlockedDispatcher(pool)
				continue
			}
			if !p.nobodyElseCouldFinish(pool) {
				continue
			}
			t := p.Trend(pool.Busy)
			frozen := t.Unchanged() && wasFull(p.History(pool)) && !p.usedCPU(pool)
			// Only an executor runs a FutureTask. Anyone may complete other futures, even from outside.
			sure := pool.Busy.Most(func(c *view.Cohort) bool { return p.Calls(c.Stack, "FutureTask.get") })
			if t.Tracked && !frozen || !frozen && (pool.Size == 1 && !sure || pool.Busy[0].Wait == graph.WaitJoin) || !sure && !p.awaitsItsOwn(pool) {
				continue
			}
			site := p.Short(pool.Busy[0].Site)
			f := Finding{
				Severity: severityIf(frozen, Critical, Warning), Firm: true, Cause: pool.Busy, Tasks: pool.Size,
				Victims: p.Where(func(c *view.Cohort) bool {
					return c.Wait == graph.WaitFuture && pool.Count(view.Set{c}) == 0 && p.couldComplete(pool.Busy[0], c)
				}),
				Title: fmt.Sprintf("Every worker of %s waits in %s for a task that needs one of them", p.poolName(pool), site),
				Why:   []string{fmt.Sprintf("%s in %s, and no other thread is running a task that could end it", subject(pool.Busy, "is", "are"), doing(pool.Busy[0]))},
				So:    "the subtasks are queued behind their own parents, so the pool will never run anything again",
				Fix:   "Run the subtasks on another pool or on virtual threads, or chain the futures instead of waiting for them.",
				Chain: []string{fmt.Sprintf("%s (%d of %[2]d)", bare(p.poolName(pool)), pool.Size), site, "the same pool"},
			}
			if frozen {
				f.Why = append(f.Why, "nothing has changed in "+words.Count(t.Points(), "snapshot"))
			}
			p.Report(f)
		}
	},
}

// reportBlockedDispatcher covers a dispatcher whose threads all sit in runBlocking inside a coroutine.
func (p *Pass) reportBlockedDispatcher(pool *view.Pool) {
	lead := pool.Busy[0]
	if !p.Calls(lead.Stack, "BaseContinuationImpl.resumeWith") {
		return // A plain task may call into coroutines.
	}
	waiters := view.Union(p.undispatched(), p.Where(func(c *view.Cohort) bool {
		return c.Kind == graph.Coroutine && c.Wait == graph.WaitParked && p.Compare(c.Stack, lead.Stack, true) != view.NoClue
	}))
	// An idle thread of Dispatchers.IO is not part of the pool, so its being full says little.
	full := pool.Entry.Limit == 0 && pool.Size > 1 || atLimit(pool)
	frozen := p.Trend(pool.Busy).Unchanged()
	if !full && (!frozen || waiters.Count() <= pool.Size) {
		return
	}
	site := p.Short(lead.Site)
	f := Finding{
		Severity: severityIf(frozen, Critical, Warning), Firm: true, Cause: pool.Busy, Stalled: p.heldUpCoroutines(pool.Busy),
		Title: fmt.Sprintf("Every thread of %s waits in runBlocking in %s", p.poolName(pool), site),
		Why:   []string{subject(pool.Busy, "blocks", "block") + " the dispatcher's thread from inside a coroutine"},
		So:    "whatever they wait for can never run if it needs this dispatcher",
		Fix:   "Make the function suspend and drop runBlocking.",
		Chain: []string{fmt.Sprintf("%s (%d of %[2]d)", bare(p.poolName(pool)), pool.Size), site, "the same dispatcher"},
	}
	if len(waiters) > 0 {
		f = p.asQueue(f, waiters, "a thread")
	}
	if t := p.Trend(pool.Busy); t.Left > 0 {
		f.Kind = Blocking // They do get through.
	}
	p.Report(f)
}

// nobodyElseCouldFinish reports whether no thread outside the pool is working on what it waits for.
func (p *Pass) nobodyElseCouldFinish(pool *view.Pool) bool {
	waiter := pool.Busy[0]
	// Programs do not submit tasks to a server's own pool, so any other that is stuck may have them.
	if pool.Entry.Role == catalog.ServerWorker && slices.ContainsFunc(p.Pools(), func(other *view.Pool) bool {
		return other != pool && other.Spare == 0 && len(other.Busy) > 0
	}) {
		return false
	}
	return !p.Cohorts.Without(pool.Busy).Any(func(c *view.Cohort) bool {
		if c.Idle || c.Wait == graph.WaitFuture && !c.Is(catalog.PoolWorker) {
			return false
		}
		if waiter.Wait == graph.WaitJoin {
			return c.Busy() && c.InApp && (c.Is(catalog.PoolWorker) || c.Kind != graph.PlatformThread) || c.Kind == graph.Coroutine
		}
		return p.couldComplete(c, waiter) && c.Wait != graph.WaitFuture
	})
}

// awaitsItsOwn reports whether each worker waits for an object of its own, as a parent does for its
// subtasks, rather than all for one signal; and no client library could be the one to complete it.
func (p *Pass) awaitsItsOwn(pool *view.Pool) bool {
	objects := map[graph.Address]bool{}
	for _, task := range pool.Tasks {
		objects[p.Now.Tasks[task].Awaits] = true
	}
	async := p.Cohorts.Any(func(c *view.Cohort) bool {
		return c.Is(catalog.MustNotBlock, catalog.Client) && c.Wait == graph.WaitPoll
	})
	ownLatch := len(objects) == pool.Size && pool.Size > 1
	return ownLatch && pool.Busy[0].Wait == graph.WaitJoin || pool.Busy[0].Wait == graph.WaitFuture && !async && pool.Entry.Role != catalog.ServerWorker
}

// idleCPUMillis is what a parked thread can seem to use between two dumps.
const idleCPUMillis = 1

// usedCPU reports whether any busy worker has run since the snapshot before. A thread can be on the
// same line in every dump and yet have served a thousand tasks in between.
func (p *Pass) usedCPU(pool *view.Pool) bool {
	if len(p.Moments) < 2 || !p.Moments[len(p.Moments)-2].Evidence.Has(graph.CPUTimes) {
		return false
	}
	now := map[graph.TaskID]uint32{}
	for _, index := range pool.Tasks {
		now[p.Now.Tasks[index].ID] = p.Now.Tasks[index].CPUMillis
	}
	for _, before := range p.Moments[len(p.Moments)-2].Tasks {
		if used, ok := now[before.ID]; ok && used > before.CPUMillis+idleCPUMillis {
			return true
		}
	}
	return false
}

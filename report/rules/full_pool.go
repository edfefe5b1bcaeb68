package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var fullPool = &Rule{
	Name: "full-pool", Kind: Saturation, Summary: "a thread pool with every worker busy and work waiting",
	Needs: graph.AllPlatformThreads | graph.AllVirtualThreads,
	Run: func(p *Pass) {
		awaited := p.awaitedPools()
		for _, pool := range p.Pools() {
			if pool.Spare == 0 && len(pool.Busy) > 0 {
				p.reportFullPool(pool, awaited[pool])
			}
		}
	},
}

// awaitedPools gives the tasks that wait for a future to the full pool that most likely owes it.
// Each running task has one waiter at most, so any further waiters are queued.
func (p *Pass) awaitedPools() map[*view.Pool]view.Set {
	awaited := map[*view.Pool]view.Set{}
	waiters := p.Where(func(c *view.Cohort) bool { return c.Wait == graph.WaitFuture && !c.Idle })
	for _, set := range top(waiters.BySite()) {
		var best *view.Pool
		bestClue := view.NoClue
		for _, pool := range p.Pools() {
			if pool.Spare > 0 || len(pool.Busy) == 0 || pool.Count(set) > 0 || !p.couldComplete(pool.Busy[0], set[0]) {
				continue
			}
			if clue := p.Compare(set[0].Stack, pool.Busy[0].Stack, false); best == nil || clue > bestClue {
				best, bestClue = pool, clue
			}
		}
		if best != nil {
			awaited[best] = view.Union(awaited[best], set)
		}
	}
	return awaited
}

// couldComplete reports whether worker runs the sort of task whose future waiter holds.
func (p *Pass) couldComplete(worker, waiter *view.Cohort) bool {
	switch {
	case worker.WaitsOn(graph.WaitReceive):
		return false // A loop that was submitted once and runs for good.
	case p.Calls(waiter.Stack, "CompletableFuture.get", "CompletableFuture.join"):
		// Without an executor, supplyAsync queues on the common pool, behind whatever blocks that.
		return worker.Wait.IsIO() && p.Calls(worker.Stack, "ForkJoinWorkerThread.run") ||
			p.Calls(worker.Stack, "$AsyncSupply.run", "$AsyncRun.run", "CompletableFuture$Completion.run", "CompletableFuture$Completion.exec")
	case p.Calls(waiter.Stack, "FutureTask.get", "ExecutorCompletionService.take"):
		return p.Calls(worker.Stack, "FutureTask.run")
	}
	return p.Calls(worker.Stack, "ForkJoinTask.doExec", "FutureTask.run")
}

func (p *Pass) reportFullPool(pool *view.Pool, waiters view.Set) {
	main := slices.MaxFunc(view.Split(pool.Busy, func(c *view.Cohort) graph.StringID { return p.Symbols.FunctionID(c.Site) }),
		func(a, b view.Set) int { return pool.Count(a) - pool.Count(b) })
	lead, busy := main[0], len(pool.Tasks)
	site, name := p.Short(lead.Site), p.poolName(pool)
	f := Finding{
		Cause: main, Stalled: pool.Busy, Tasks: busy,
		Title: fmt.Sprintf("All %s of %s are busy in %s", words.Count(busy, "worker"), name, site),
		Why:   []string{fmt.Sprintf("no worker is idle, and %s of %s are in %s", words.Number(pool.Count(main)), words.Number(busy), doing(lead))},
		So:    "new work waits in the pool's queue, which no dump shows",
		Fix:   holderFix(lead, remedy(pool.Entry, "Enlarge the pool only if what it calls has room.")),
		Chain: []string{fmt.Sprintf("%s (%d of %[2]d)", bare(name), busy), site},
	}
	if busy == 1 {
		f.Title = fmt.Sprintf("The only worker of %s is busy in %s", name, site)
	}
	if lead.Kind == graph.VirtualThread {
		f.Fix = "Do not pool virtual threads: use Executors.newVirtualThreadPerTaskExecutor(), with a Semaphore if what they call needs a limit."
	}
	history := p.History(pool)
	stillFull := wasFull(history)
	oneCall := 3*pool.Count(main) >= 2*busy && (lead.Parked() || stillFull)
	t := p.Counts(waiters)
	switch queued := waiters.Count() - busy; {
	case queued >= crowd && !t.Draining() || queued > 2 && stillFull && t.Least() > busy && t.Growing():
		f = p.asQueue(f, waiters, "its results")
		f.Severity = Warning
		f.Title += "; " + subject(waiters, "waits", "wait")
		f.Chain = slices.Insert(f.Chain, 0, tasks(waiters))
	case atLimit(pool) && (oneCall || stillFull):
		f.Severity = severityIf(stillFull && pool.Entry.Role == catalog.ServerWorker, Critical, Warning)
		f.Why = append(f.Why, fmt.Sprintf("%d is the pool's default limit", pool.Entry.Limit))
		f.Stalled = view.Union(f.Stalled, p.heldUpCoroutines(main))
	case pool.Entry.Role == catalog.ServerWorker && oneCall && (stillFull && busy >= crowd/3 || len(history) == 1 && busy >= crowd):
		f.Severity = Warning
		f.Why = append(f.Why, "this pool adds threads on demand, so with none to spare it is probably at its limit")
	case busy >= crowd/3 && pool.Entry.Limit == 0 && oneCall && lead.Busy() && (len(history) == 1 || stillFull):
		f.Severity = Info
		f.So = "if work is waiting in the pool's queue, which no dump shows, this is the bottleneck"
	default:
		return
	}
	if stillFull {
		f.Why = append(f.Why, "it was full in the snapshot before too")
	}
	p.Report(f)
}

// atLimit allows for the few threads that a server lends to its acceptors under another name.
func atLimit(pool *view.Pool) bool {
	limit := pool.Entry.Limit
	return pool.Size <= limit && pool.Size >= limit-limit/25
}

func (p *Pass) poolName(pool *view.Pool) string {
	if pool.Entry.Role == catalog.ServerWorker || pool.Entry.Limit > 0 || pool.Name == "" {
		return the(pool.Entry.Name)
	}
	return fmt.Sprintf(`the %s "%s"`, pool.Entry.Name, p.Quote(view.TaskName, pool.Name+"N"))
}

// wasFull reports whether the pool had no spare worker, and was no smaller, in the snapshot before.
func wasFull(history []*view.Pool) bool {
	last := len(history) - 1
	return last > 0 && history[last-1].Spare == 0 && history[last-1].Size >= history[last].Size
}

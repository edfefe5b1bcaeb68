package strain

import (
	"time"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/threshold"
)

// spinning judges tasks that run in one function in every snapshot. A batch job looks the same.
func (q queue) spinning() Strain {
	if !q.lead.Computes() || q.lead.Wait == graph.UnknownWait && q.lead.Kind != graph.VirtualThread || !q.lead.Site.Known() {
		return Strain{}
	}
	known := q.Waiters.Present().Most(func(c *cohort.Cohort) bool { return c.Is(catalog.Spins) })
	if q.Loop == nil && q.Points() > 1 && !q.Piling() {
		return Strain{} // They are judged with the rest of their loop.
	}
	if q.Points() == 1 {
		return Strain{AlarmIf(known && q.Now() > 1 && q.eachHasComputedFor(threshold.Hung), None), Spinning}
	}
	cpus, computes := q.CPUShare*float64(q.Now()), q.Trended()
	if q.g.Now.Evidence.Has(graph.CPUTimes) {
		computes = cpus >= threshold.Negligible/2
	}
	if q.Motion != progress.Stuck || q.Throughout == 0 && !q.Piling() || !computes {
		return Strain{}
	}
	// A thread that serves request after request in one hot function may be caught there twice, but hardly three times
	// and nearly alone. Its share of a CPU says little, since a quota or a busy host can make that small.
	alone := q.Left == 0 && (q.lead.Kind != graph.PlatformThread || cpus >= threshold.Half) || q.Left <= 1 && q.Trended() && q.Throughout < threshold.Few
	oneRequest := (q.awaited() || q.lead.CalledByServer() || q.requestWaitsForIt()) && alone && q.Hung() &&
		q.Now() < threshold.Many // So many share the CPUs that any costly request takes this long.
	return Strain{AlarmIf(known || oneRequest || q.fillsAServersPool() || q.Piling() && q.Growth() >= threshold.Few, Hint), Spinning}
}

// requestWaitsForIt reports whether a request has started these tasks, and has stood still ever since.
func (q queue) requestWaitsForIt() bool {
	starters := q.g.Lineage(q.Waiters.Present()).Living.Where(func(c *cohort.Cohort) bool { return c.Duty == cohort.Request && c.Parked() })
	return len(starters) > 0 && q.g.Progress(starters).Hung()
}

func (q queue) eachHasComputedFor(least time.Duration) bool {
	for task := range q.Waiters.Tasks() {
		if int64(q.g.Now.Tasks[task].CPUMillis) < least.Milliseconds() {
			return false
		}
	}
	return true
}

// fillsAServersPool reports whether one computation has every worker of a pool throughout, in a process that has clients.
func (q queue) fillsAServersPool() bool {
	pool := q.g.PoolOf(q.Waiters)
	if pool == nil || pool.Entry == nil || !q.Trended() || float64(q.Least()) < threshold.Most*float64(pool.Size) || pool.Size <= threshold.Few {
		return false
	}
	return q.g.Cohorts.Any(func(c *cohort.Cohort) bool { return c.Wait == graph.WaitPoll })
}

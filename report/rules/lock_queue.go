package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/view"
)

var lockQueue = &Rule{
	Name: "lock-queue", Kind: Contention, Summary: "a queue behind a lock whose holder is slow or stuck",
	Run: func(p *Pass) {
		for _, q := range p.LockQueues() {
			if q.Holder == nil {
				p.reportCrowdedLock(q)
			} else if !takeTurns(q) {
				p.reportHeldLock(q)
			}
		}
	},
}

// takeTurns reports whether the waiters are workers that queue to be the one that waits for work.
func takeTurns(q *view.LockQueue) bool {
	h := q.Holder
	return h.Idle && !h.Flags.Has(graph.Carrier) && (h.Wait == graph.WaitPoll || !q.Waiters[0].InApp)
}

func (p *Pass) reportHeldLock(q *view.LockQueue) {
	holder := view.Set{q.Holder}
	waiters := q.Waiters
	if others := waiters.Without(holder); len(others) > 0 {
		waiters = others
	}
	queue, held := p.Trend(waiters), p.Trend(holder)
	// A pool's threads come back to the same lock again and again, so the holder must be the same too.
	stuck := waiters.MaxAge() >= longWait ||
		queue.Frozen() && held.Frozen() && (q.Holder.Parked() || queue.Points() > 2) && (queue.Now() > 1 || queue.Points() > 2)
	site := p.Short(q.Holder.Site)
	f := p.asQueue(Finding{
		Severity: lockQueueSeverity(q, queue, stuck), Proved: q.Clue == view.Stated, Cause: holder,
		Title: fmt.Sprintf("%s for a lock held in %s", subject(waiters, "waits", "wait"), site),
		Why:   append([]string{fmt.Sprintf("the holder is in %s: %s", doing(q.Holder), q.Clue)}, waited(waiters)...),
		Fix:   "Do the slow part outside the lock: copy what it needs, unlock, and lock again to store the result.",
		Chain: []string{tasks(waiters), describeLock(waiters[0]), site},
	}, waiters, "it")
	if taker := p.Taker(q); taker != 0 && p.Short(taker) != site {
		f.Title = fmt.Sprintf("%s for a lock that %s holds while it calls %s", subject(waiters, "waits", "wait"), p.Short(taker), site)
		f.Doing = doing(q.Holder) + " under the lock taken in " + p.at(taker)
		f.Chain = slices.Insert(f.Chain, 2, p.Short(taker))
	}
	switch {
	case q.Holder.Idle:
		f.Kind, f.Cause = Deadlock, p.Main(waiters)
		f.Title = fmt.Sprintf("%s in %s for a lock that an idle thread never released", subject(waiters, "waits", "wait"), p.sites(waiters))
		f.Why[0] = "the owner has finished its task and waits for the next: " + q.Clue.String()
		f.Fix = "Unlock in a finally block, so that no exception or early return leaves the lock held."
		f.Severity = Critical
	case stuck && !q.Holder.Busy() && !q.Holder.WaitsOn(graph.WaitPermit):
		f.Kind = Deadlock
		f.Title = fmt.Sprintf("%s holds a lock through a wait that does not end; %s", site, subject(waiters, "is stuck", "are stuck"))
		f.Fix = "Release the lock before this wait. Whoever could end the wait probably needs the lock first."
	case !q.Holder.Parked():
		f.Fix = "Do less under this lock, split it by key, or let readers share it."
	}
	if held.Tracked && held.Left > 0 {
		f.Why = append(f.Why, "the holder changes between snapshots, so the queue moves")
	} else if held.Frozen() {
		f.Why = append(f.Why, "the holder is the same from one snapshot to the next")
	}
	p.Report(f)
}

func lockQueueSeverity(q *view.LockQueue, t view.Trend, stuck bool) Severity {
	// Many locks with a waiter or two each are no queue.
	length := t.Now() / q.Locks
	switch {
	case stuck:
		return severityIf(t.Now() >= crowd, Critical, Warning)
	case t.Draining() && 2*t.Now() <= t.Counts[0]:
		return severityIf(length >= crowd, Info, Latent)
	case q.Holder.Parked() && (length >= crowd || t.Now() >= 4*crowd && length > 2):
		return Warning
	case q.Holder.Parked() && t.Points() > 2 && t.Least() >= crowd/2*q.Locks:
		return Warning
	}
	return hotLockSeverity(t, q.Locks)
}

// hotLockSeverity judges a queue whose holder is not seen to wait. A dump can catch a hot lock at a
// bad instant, so it takes a longer queue, or one that is there every time.
func hotLockSeverity(t view.Trend, locks int) Severity {
	switch length := t.Now() / locks; {
	case t.Points() > 1 && t.Least() >= crowd*locks, t.Points() == 1 && length >= 2*crowd, t.Growing() && length >= 2*crowd:
		return Warning
	case length >= crowd:
		return Info
	}
	return Latent
}

func (p *Pass) reportCrowdedLock(q *view.LockQueue) {
	severity := hotLockSeverity(p.Counts(q.Waiters), q.Locks)
	if severity == Latent {
		return
	}
	site := p.Short(q.Waiters[0].Site)
	p.Report(p.asQueue(Finding{
		Severity: severity, Cause: p.Main(q.Waiters),
		Title: fmt.Sprintf("%s for one lock in %s", subject(q.Waiters, "waits", "wait"), site),
		Why:   append([]string{"the dump names no holder, and no other task is in code that takes this lock"}, waited(q.Waiters)...),
		Fix:   "If the queue moves, do less under this lock or split it by key. If not, look for a path that returns with it held.",
		Chain: []string{tasks(q.Waiters), describeLock(q.Waiters[0]) + " in " + site},
	}, q.Waiters, "it"))
}

func describeLock(waiter *view.Cohort) string {
	if waiter.Wait == graph.WaitClassInit {
		return "class initializer"
	}
	return waiter.Wait.String()
}

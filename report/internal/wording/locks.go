package wording

import (
	"fmt"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/words"
	"taskdump/report/rules"
)

const (
	lockOrderFix    = "Take these locks in one order everywhere, or release the first before taking the second."
	unreleasedFix   = "Look for a path that returns or throws with this lock held, or that leaves open a session or stream that holds it. Release it in a finally block."
	releaseFirstFix = "Release the lock before this wait, or bound the wait. Whoever could end it may need the lock first."
	callbackFix     = "Do not wait there: return from the callback first, or make the call from another task, or give the nested work workers of its own."
)

func (w *Writer) heldLock(f *fault.Fault) Text {
	r, h := f.Root, w.Holding(f.Root)
	holder, lock := h.Holders[0], w.resourceName(r)
	if f.Cause[0] != holder && holder.Idle() {
		return w.queue(Text{
			Title: fmt.Sprintf("%s in %s for %s that an idle thread never released", subject(r.Waiters, "waits", "wait"), sites(r.Waiters), lock),
			Why:   []string{"the dump names as its owner a thread that has finished its task and waits for the next"},
			Fix:   "Unlock in a finally block, so that no exception or early return leaves the lock held.",
		}, f, r)
	}
	doer := f.Doer
	t := Text{
		Title: fmt.Sprintf("%s for %s, held by %s during %s", subject(r.Waiters.Without(f.Cause), "waits", "wait"), lock, short(f.Site), w.activity(doer)),
		Doing: "holds the lock during " + w.activity(doer),
		Why:   []string{holderEvidence(h.Relation), motion(w.Progress(f.Cause), party(f.Cause, "holder"))},
	}
	if doer.Site != f.Site {
		t.Doing += ", in " + at(doer.Site)
	}
	switch ownLock := r.Lead().Top.InApp(); {
	case f.Kind == rules.Deadlock && ownLock:
		t.Fix = releaseFirstFix
	case f.Kind == rules.Deadlock:
		t.Fix = "Find out why nothing ends the holder's wait. The lock is the library's own, so look for a release of it that mends this."
	case r.Lead().Wait == graph.WaitClassInit:
		t.Fix = sentences(unblock(doer), "Take the slow work out of the static initializer.")
	case doer.Computes() && w.Progress(f.Cause).Motion == progress.Stuck:
		t.Fix = remedy(doer.Has(catalog.Spins), "The holder has not stopped computing there: check the loop's way out. If it is real work, do it outside the lock.")
	case !ownLock, doer.Purpose == callstack.ForOutput && r.Lead().Logs():
		t.Fix = unblock(doer)
		if doer.InApp() && doer.SiteDepth < h.Depths[holder] && !holder.At(h.Depths[holder]).InApp() {
			t.Fix += " The library holds its lock while it calls your code, so do the slow work before or after that call."
		}
	case doer.Computes():
		t.Fix = "Do less under this lock, split it by key, or let readers share it."
	case w.Progress(f.Cause).Motion == progress.Stuck && doer.Purpose.Owed():
		t.Fix = sentences(unblock(doer), "Then move the call out of the lock, so that it blocks only its own caller.")
	case doer.Purpose == callstack.ForResult && !callsLibrary(doer):
		t.Fix = releaseFirstFix
	default:
		t.Fix = "Do the slow part outside the lock: copy what it needs, unlock, and lock again to store the result."
		if doer.Purpose.Owed() || doer.Purpose == callstack.ForInput || callsLibrary(doer) && doer.Purpose == callstack.Unexplained {
			t.Fix = sentences(t.Fix, unblock(doer))
		}
	}
	return w.queue(t, f, r)
}

func holderEvidence(relation waitgraph.Relation) string {
	if relation == waitgraph.Stated {
		return "the dump names the holder"
	}
	return "it is taken for the holder because " + relationText(relation)
}

func (w *Writer) unheldLock(f *fault.Fault) Text {
	r := f.Root
	where := " in " + short(f.Site) // The lock may be named by just that.
	t := Text{
		Title: fmt.Sprintf("%s for %s%s", subject(r.Waiters, "waits", "wait"), strings.TrimSuffix(w.resourceName(r), where), where),
		Why:   []string{"the dump names no holder, and no task can be told to be it"},
		Fix:   "If the queue moves, do less under this lock or split it by key. If not, look for a path that returns with it held.",
	}
	if lead := r.Lead(); !lead.Wait.IsLock() && lead.Parked() {
		t.Why[0] = "no task is seen to hold it; a lock of this sort can belong to an open transaction, a client or another process"
		t.Fix = "Ask the library or server who holds the lock, and end that holder or make it let go sooner. Wait for it with a time-out."
	}
	if f.Kind == rules.Deadlock {
		t.Title += ", and nobody is seen to hold it"
		t.Fix = byRuntime(f.Cause[0].Kind, "Look for a path that returns or panics with this lock held, and unlock in a defer. Look also for a caller that already holds it.",
			unreleasedFix, unreleasedFix)
		if readers := r.Waiters.Without(r.Writers()); f.Cause[0].Wait == graph.WaitWriteLock && readers.Count() > 0 {
			t.Title = fmt.Sprintf("%s waits to write under %s, which nobody is seen to hold; %s behind it", short(f.Site), w.lockName(f.Cause[0]), subject(readers, "waits", "wait"))
			t.Fix = "Look for a read or write lock that is never released: an early return, or an iterator or transaction that is not closed. Look also for a reader that asks for the lock again, to read or to write."
		}
		if resting := w.RestingBeside(r); resting != nil {
			t.Why[0] = fmt.Sprintf("no task is seen to hold the lock, unless it is the one in %s at %s", w.activity(resting), at(resting.Site))
			t.Fix = "See whether " + short(resting.Site) + " waits with the lock held. If not: " + t.Fix
		}
	}
	return w.queue(t, f, r)
}

func (w *Writer) deadlock(f *fault.Fault) Text {
	t := Text{Chain: w.chain(f), Tasks: cohort.Union(f.Cause, f.Victims()).Count()}
	members := f.Cause.Count()
	if stated := w.Holding(f.Root).Cycle; stated != nil {
		members, t.Fix = len(stated), lockOrderFix
		t.Title = fmt.Sprintf("%s wait for each other's locks in %s", words.Count(members, noun(f.Cause)), sites(f.Cause))
		for _, task := range stated[:min(len(stated), maxSentences)] {
			owner, _ := w.Owner(task)
			t.Why = append(t.Why, fmt.Sprintf("%s waits at %s for %s, which %s holds", w.taskName(task), at(w.Of(task).Site), w.lockName(w.Of(task)), w.taskName(owner)))
		}
		if f.Cause.Any(func(c *cohort.Cohort) bool { return !c.Top.InApp() }) {
			t.Fix = "One of these locks is a library's. Do not call it while you hold a lock that its callbacks need; if both are its own, look for a release that mends this."
		}
	} else {
		t.Title, t.Fix = w.inferredCycle(f)
		for i, r := range f.Cycle[:min(len(f.Cycle), maxSentences)] {
			t.Why = append(t.Why, fmt.Sprintf("%s seems to depend on %s at %s, in %s: %s",
				w.resourceName(r), tasks(f.Holders[i]), at(f.Holders[i][0].Site), w.activity(f.Holders[i][0]), relationText(w.Holding(r).Relation)))
		}
		t.Why = append(t.Why, motion(w.Progress(f.Cause), party(f.Cause, "member")+" of the cycle"))
	}
	if f.Cause[0].Wait == graph.WaitClassInit {
		t.Fix = "Do not let two classes use each other, or a class its subclass, in their static initializers; move those constants to a holder class."
	}
	if t.So = "nothing in the cycle can go on"; t.Tasks > members {
		t.So += fmt.Sprintf(", and %s %s queued behind it", words.Count(t.Tasks-members, noun(cohort.Union(f.Cause, f.Victims()))), words.Verb(t.Tasks-members, "is", "are"))
	}
	return t
}

func (w *Writer) inferredCycle(f *fault.Fault) (title, fix string) {
	r, lead, site := f.Cycle[0], f.Cause[0], short(f.Site)
	inCallback := !lead.Suspended() && lead.InApp() && !lead.Entry.InApp() && !lead.Entry.IsRuntime()
	onlyLocks := !slices.ContainsFunc(f.Cycle, func(r *waitgraph.Resource) bool { return r.Kind != waitgraph.Lock })
	holds := "holds"
	if !f.Weakest.Structural() {
		holds = "seems to hold"
	}
	switch {
	case len(f.Cycle) > 1 && !onlyLocks:
		var names []string
		for _, r := range f.Cycle {
			names = append(names, w.resourceName(r))
		}
		return fmt.Sprintf("%s wait for each other in %s", tasks(f.Cause), sites(f.Cause)),
			"Each holds one of these while it waits for another: " + words.List(names, maxListed) + ". Let go of one before waiting, or take them in one order. A higher limit only makes it rarer."
	case lead.Wait == graph.WaitClassInit:
		return fmt.Sprintf("Class initializers wait for each other in %s", site), ""
	case len(f.Cycle) > 1:
		return fmt.Sprintf("%s wait for each other's locks in %s", tasks(f.Cause), sites(f.Cause)), lockOrderFix
	case lead.Wait == graph.WaitReadLock && len(r.Writers()) > 0:
		return site + " takes a read lock again while a writer waits",
			"Take the read lock once: a waiting writer keeps new readers out, even one that already holds the lock."
	case lead.Wait == graph.WaitWriteLock && r.Objects() == 1 && r.Waiters.Any(func(c *cohort.Cohort) bool { return c.Wait == graph.WaitReadLock }):
		return site + " asks for the write lock while its caller " + holds + " that read-write lock",
			"A read lock cannot be upgraded, nor a write lock of Go's taken twice. Release the lock first, then take the write lock and check the state again."
	case onlyLocks && inCallback && !lead.Wait.IsLock():
		return fmt.Sprintf("%s waits for %s in a callback from %s, which must return before that lock can be granted", site, w.resourceName(r), short(lead.Entry)), callbackFix
	case onlyLocks && (r.Objects() > 1 || lead.Kind != graph.Goroutine): // The JVM's locks are reentrant.
		return site + " takes a second lock while it holds one that others need first", lockOrderFix
	case onlyLocks:
		return fmt.Sprintf("%s waits for %s that its own caller %s", site, w.resourceName(r), holds),
			"The lock is not reentrant. Do not call back into code that takes it: use a variant that expects it held, or make the call after it is released."
	case r.Pool != nil:
		return fmt.Sprintf("Every worker of %s waits in %s for work that needs one of them", w.poolName(r.Pool), site),
			byRuntime(lead.Kind, "", "Run the subtasks on another pool or on virtual threads, or chain the futures instead of waiting for them.",
				"Make the function suspend, so that it frees its thread while it waits.")
	case r.Kind == waitgraph.Signal && lead.Reenters() && lead.Entry.Module != lead.Waiter.Module:
		return fmt.Sprintf("%s waits in %s, from inside a callback that the same code is waiting for", site, short(lead.Callee())),
			"Do not call it from its own callback, as a loader that reads its cache does. Two callbacks that need each other's result, or one that needs its own, never end."
	case r.Kind != waitgraph.Permits && inCallback:
		return fmt.Sprintf("%s waits, in a callback from %s, for work that needs the %s that runs it", site, short(lead.Entry), noun(cohort.Set{lead})), callbackFix
	case inCallback && lead.Entry.Module == lead.Waiter.Module && lead.Duty != cohort.Request:
		return fmt.Sprintf("%s in %s for %s, and %s that pool's own %s", subject(f.Cause, "waits", "wait"), site, w.resourceName(r), verb(f.Cause, "is", "are"), verb(f.Cause, "worker", "workers")),
			"Do not submit to a pool from its own jobs: do the nested work in place, or give it a pool or queue of its own."
	case lead.Suspended():
		return site + " waits for something that its own caller holds or serves",
			"Do not ask again for what the caller already has: pass its connection, permit or state down. A Mutex is not reentrant, and an actor cannot answer itself. Take two Mutexes in one order only."
	}
	return fmt.Sprintf("%s in %s for %s, which only %s can free", subject(f.Cause, "waits", "wait"), site, w.resourceName(r), verb(f.Cause, "it", "they")),
		"Do not ask for more while holding one: give back the first, do the nested work in place, or give it a pool or queue of its own."
}

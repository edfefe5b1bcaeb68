package rules

import (
	"fmt"
	"maps"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var lockCycle = &Rule{
	Name: "lock-cycle", Kind: Deadlock, Summary: "tasks that wait for each other's locks, or for their own",
	Run: func(p *Pass) {
		p.reportStatedCycles()
		p.reportInferredCycles()
		p.reportHolderlessLocks()
		p.reportClassCycle()
	},
}

const lockOrderFix = "Take these locks in one order everywhere, or release the first before taking the second."

// cycles returns the cycles of a graph in which each node has at most one edge out.
func cycles[Node comparable](starts []Node, next func(Node) (Node, bool)) [][]Node {
	var found [][]Node
	walk := map[Node]int{} // which walk reached the node first
	for i, node := range starts {
		var path []Node
		ok := true
		for ; ok && walk[node] == 0; node, ok = next(node) {
			walk[node] = i + 1
			path = append(path, node)
		}
		if ok && walk[node] == i+1 {
			found = append(found, path[slices.Index(path, node):])
		}
	}
	return found
}

func (p *Pass) reportStatedCycles() {
	if len(p.LockQueues()) == 0 {
		return
	}
	owners := p.Owners()
	// Many cycles can be one fault, met by many pairs of tasks.
	reported := map[*view.Cohort]bool{}
	var both []graph.TaskIndex // Only a task that both holds and waits can be in a cycle.
	for owner := range maps.Values(owners) {
		if _, waits := owners[owner]; waits {
			both = append(both, owner)
		}
	}
	slices.Sort(both)
	for _, cycle := range cycles(slices.Compact(both), func(task graph.TaskIndex) (graph.TaskIndex, bool) {
		owner, ok := owners[task]
		return owner, ok
	}) {
		var members view.Set
		for _, task := range cycle {
			members = append(members, p.CohortOf(task))
		}
		if !members.Any(func(c *view.Cohort) bool { return !reported[c] }) {
			continue
		}
		f := p.cycleOf(members, len(cycle))
		f.Severity, f.Proved = Critical, true
		for i, task := range cycle[:min(len(cycle), 4)] {
			f.Why = append(f.Why, fmt.Sprintf("%s waits at %s for %s, which %s holds",
				p.taskName(task), p.at(members[i].Site), p.lockName(task), p.taskName(owners[task])))
		}
		for _, c := range members {
			reported[c] = true
		}
		p.Report(f)
	}
}

func (p *Pass) taskName(index graph.TaskIndex) string {
	task := p.Now.Tasks[index]
	if name := p.Symbols.Name(task.Name); name != "" {
		return `"` + p.Quote(view.TaskName, name) + `"`
	}
	return fmt.Sprintf("#%d", task.ID)
}

func (p *Pass) lockName(index graph.TaskIndex) string {
	shape := p.Now.Groups[p.Now.Tasks[index].Group]
	switch class := simpleName(p.Symbols.String(shape.Object)); {
	case shape.Wait == graph.WaitClassInit:
		return "the initializer of " + class
	case shape.Wait == graph.WaitMonitor && class != "":
		return "the monitor of " + indefinite(class)
	}
	return "a " + shape.Wait.String()
}

// cycleOf starts the finding for a cycle of size tasks, and finds those queued behind it.
func (p *Pass) cycleOf(members view.Set, size int) Finding {
	members = view.Union(members)
	slices.SortStableFunc(members, func(a, b *view.Cohort) int { return p.CompareFrames(a.Site, b.Site) })
	isMember := members.Members()
	var queued []view.Set
	for _, q := range p.LockQueues() {
		if q.Holder != nil && isMember(q.Holder) || q.Waiters.Any(isMember) {
			queued = append(queued, q.Waiters)
		}
	}
	f := Finding{
		Firm: true, Cause: members, Victims: view.Union(queued...), Fix: lockOrderFix,
		Title: fmt.Sprintf("%s wait for each other's locks in %s", words.Count(size, noun(members)), p.sites(members)),
		So:    "they will never go on, and nor will anything else that needs those locks",
		Chain: []string{"cycle in " + p.sites(members)},
	}
	if behind := f.Victims.Count() - size; behind > 0 {
		queue := words.Count(behind, noun(f.Victims))
		f.So = fmt.Sprintf("they will never go on, and %s %s queued behind them", queue, words.Verb(behind, "is", "are"))
		f.Chain = slices.Insert(f.Chain, 0, queue)
	}
	return f
}

func (p *Pass) reportInferredCycles() {
	queues := p.LockQueues()
	queueOf := map[*view.Cohort]*view.LockQueue{}
	for _, q := range queues {
		for _, c := range q.Waiters {
			queueOf[c] = q
		}
	}
	for _, cycle := range cycles(queues, func(q *view.LockQueue) (*view.LockQueue, bool) {
		return queueOf[q.Holder], queueOf[q.Holder] != nil
	}) {
		var members, waiters view.Set
		var why []string
		weakest := view.Stated
		for _, q := range cycle {
			members, waiters = append(members, q.Holder), view.Union(waiters, q.Waiters)
			weakest = min(weakest, q.Clue)
			why = append(why, fmt.Sprintf("the lock wanted in %s seems held by the waiter at %s: %s", p.sites(q.Waiters), p.at(q.Holder.Site), q.Clue))
		}
		lasted, moved := p.standstill(members)
		if weakest == view.Stated || moved || !lasted && weakest < view.Nested && waiters.Count() < crowd {
			continue
		}
		f := p.cycleOf(members, members.Count())
		f.Severity = severityIf(lasted, Critical, Warning)
		f.Why = slices.Concat(why[:min(len(why), 4)], p.standstillEvidence(members))
		p.Report(f)
	}
}

// standstill says whether tasks have provably waited for long, or provably got through.
func (p *Pass) standstill(s view.Set) (lasted, moved bool) {
	if s[0].Kind == graph.VirtualThread && p.Carriers().Exhausted() {
		return false, true // With no carrier free, they would stand still without any cycle.
	}
	t := p.Trend(s)
	return s.MaxAge() >= longWait || t.Frozen(), t.Left > 0 && s.MaxAge() < longWait
}

func (p *Pass) standstillEvidence(s view.Set) []string {
	why := waited(s)
	if t := p.Trend(s); t.Frozen() {
		why = append(why, fmt.Sprintf("none has got the lock in %d snapshots", t.Points()))
	}
	return why
}

// reportHolderlessLocks finds locks that stay held though nobody but their waiters could hold them.
func (p *Pass) reportHolderlessLocks() {
	var suspects, queued, undecided view.Set
	var locks int
	for _, q := range p.LockQueues() {
		if q.Holder != nil || q.Waiters[0].Wait == graph.WaitClassInit || !p.Now.Evidence.Has(q.Waiters[0].Kind.Census()) {
			continue
		}
		lasted, moved := p.standstill(q.Waiters)
		nested, clue := p.Nested(q.Waiters)
		switch {
		case moved:
		case nested != nil && (lasted || p.plainlyReenters(q, nested)):
			p.reportReentry(q, nested, clue, lasted)
		case lasted:
			suspects, queued = append(suspects, q.Waiters[len(q.Waiters)-1]), view.Union(queued, q.Waiters)
			locks += q.Locks
		default:
			undecided = view.Union(undecided, q.Waiters)
		}
	}
	p.reportRarePair(undecided)
	if len(suspects) == 0 {
		return
	}
	f := p.cycleOf(suspects, suspects.Count())
	f.Severity = Critical
	f.Why = append([]string{"no task outside the queues is in code that could hold the lock"}, p.standstillEvidence(queued)...)
	if len(suspects) == 1 || suspects.Count() > locks {
		f.Title = fmt.Sprintf("%s in %s for a lock that nobody will release", subject(queued, "waits", "wait"), p.sites(queued))
		f.So = "the holder has returned without unlocking, or is one of the waiters; they will never go on"
		f.Fix = "Look for a path that returns with this lock held, and unlock in a defer or finally. Look also for a caller that already holds it."
		f.Chain = []string{tasks(queued), "a lock that is never released in " + p.Short(f.Cause[0].Site)}
		f.Cause = view.Union(p.Main(queued), suspects)
	}
	// A task that waits in a method of its own looks just like the object's idle background loop.
	if resting, _ := strongest(p.Suspects(queued)); len(resting) > 0 && resting.Count() <= locks+1 {
		f.Why[0] = fmt.Sprintf("no task is seen to hold the lock, unless it is the one in %s at %s", doing(resting[0]), p.at(resting[0].Site))
		f.Fix = "See whether " + p.Short(resting[0].Site) + " waits with the lock held. If not: " + f.Fix
	}
	p.Report(f)
}

// reportRarePair finds a cycle in one snapshot: a crowd waits for a few locks that nobody is seen to
// hold, and beside it a rare few on a path of their own each wait for a different one.
func (p *Pass) reportRarePair(waiters view.Set) {
	const most = 4
	addresses := func(s view.Set) map[graph.Address]bool {
		all := map[graph.Address]bool{}
		for _, c := range s {
			for _, task := range c.Tasks() {
				all[p.Now.Tasks[task].Awaits] = true
			}
		}
		delete(all, 0)
		return all
	}
	var rare view.Set
	for _, set := range waiters.BySite() {
		if set[0].InApp && set.Count() <= most {
			rare = append(rare, set...)
		}
	}
	locks := len(addresses(rare))
	if waiters.Count() < 2*crowd+rare.Count() || locks < 2 || locks > most || locks != len(addresses(waiters)) {
		return
	}
	f := p.cycleOf(rare, locks)
	f.Severity = Warning
	f.Why = []string{"no task outside the queues is in code that could hold these locks",
		fmt.Sprintf("%s on a rarer path, for %d different ones", subject(rare, "waits", "wait"), locks)}
	p.Report(f)
}

// plainlyReenters reports whether one snapshot is enough: a crowd waits, and only a rare few came
// to the lock from inside it. Readers block only while a writer waits.
func (p *Pass) plainlyReenters(q *view.LockQueue, nested *view.Cohort) bool {
	if nested.Wait == graph.WaitReadLock {
		return q.Waiters.Any(func(c *view.Cohort) bool { return c.Wait == graph.WaitWriteLock }) &&
			(q.Waiters.Count() >= crowd || q.Waiters.MaxAge() > 0)
	}
	return q.Waiters.Count() >= crowd && nested.Count <= q.Locks
}

func (p *Pass) reportReentry(q *view.LockQueue, nested *view.Cohort, clue view.Clue, lasted bool) {
	f := p.cycleOf(view.Set{nested}, min(nested.Count, q.Locks))
	f.Severity = severityIf(lasted, Critical, Warning)
	f.Title = fmt.Sprintf("%s waits for a lock that its caller already holds", p.Short(nested.Site))
	f.Fix = "Take the lock once, and call a variant of this function that expects it held. If two objects are locked, fix their order."
	f.Why = append([]string{
		"no task outside the queue is in code that could hold the lock",
		fmt.Sprintf("the waiter at %s seems to hold it: %s", p.at(nested.Site), clue),
	}, p.standstillEvidence(q.Waiters)...)
	switch {
	case nested.Wait == graph.WaitReadLock:
		f.Title = fmt.Sprintf("%s takes a read lock again while a writer waits", p.Short(nested.Site))
		f.Fix = "Take the read lock once: a waiting writer keeps new readers out, even one that already holds the lock."
	case q.Locks > 1 && len(q.Waiters) > 1 && clue == view.PastTheWait, p.isJVM() && nested.WaitsOn(graph.WaitLock, graph.WaitMonitor):
		// The JVM's locks are reentrant, so there this must be another lock.
		if others := q.Waiters.Where(func(c *view.Cohort) bool { return p.Enclosing(c.Site) != p.Enclosing(nested.Site) }); len(others) > 0 {
			f.Why = append(f.Why, "the other lock may be held by the waiter at "+p.at(others[len(others)-1].Site))
		}
		f.Title = fmt.Sprintf("%s takes a second lock while it holds one that others need first", p.Short(nested.Site))
		f.Fix = lockOrderFix
	}
	p.Report(f)
}

// reportClassCycle finds the cycle through a subclass. Its initialization has begun but has no frame,
// because it first waits for the superclass, whose initializer in turn needs the subclass.
func (p *Pass) reportClassCycle() {
	for _, q := range p.LockQueues() {
		if h := q.Holder; q.Clue == view.Stated && q.Waiters[0].Wait == graph.WaitClassInit && h.Wait == graph.WaitClassInit {
			if _, named := p.Owners()[h.Tasks()[0]]; named {
				continue
			}
			f := p.cycleOf(view.Set{h}, 2)
			wanted := simpleName(p.Symbols.String(h.Object))
			f.Severity = Critical
			f.Title = fmt.Sprintf("The initializers of %s and %s wait for each other", simpleName(p.Symbols.String(q.Waiters[0].Object)), wanted)
			f.Why = []string{fmt.Sprintf("%s waits for %s, whose initializer is on no stack, so the thread that began it is one of those that wait in turn", p.at(h.Site), wanted)}
			f.Fix = "Do not use a subclass in a class's static initializer; move those constants to a holder class."
			p.Report(f)
		}
	}
}

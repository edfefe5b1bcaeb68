package view

import (
	"slices"
	"strings"

	"taskdump/graph"
)

// A LockQueue is the tasks that wait for one lock, or for the same lock of many objects.
type LockQueue struct {
	Waiters Set
	Locks   int     // how many distinct locks they wait for; 1 if the dump gives no addresses
	Holder  *Cohort // nil if none is visible
	Clue    Clue

	addresses map[graph.Address]bool
}

// LockQueues returns the queues of Now, the longest first.
func (v *View) LockQueues() []*LockQueue {
	if v.locks != nil {
		return v.locks
	}
	v.locks = []*LockQueue{}
	waiters := v.Where(func(c *Cohort) bool { return c.Wait.IsLock() && !c.Idle })
	if len(waiters) == 0 {
		return v.locks
	}
	owners := v.Owners()
	for _, set := range v.sameLock(waiters) {
		q := &LockQueue{Waiters: set, addresses: map[graph.Address]bool{}}
		votes := map[*Cohort]int{}
		var last graph.Address
		for _, c := range set {
			for _, task := range c.Tasks() {
				if address := v.Now.Tasks[task].Awaits; address != last {
					q.addresses[address], last = true, address
				}
				if owner, ok := owners[task]; ok {
					holder := v.CohortOf(owner)
					if votes[holder]++; q.Holder == nil || votes[holder] > votes[q.Holder] {
						q.Holder, q.Clue = holder, Stated
					}
				}
			}
		}
		delete(q.addresses, 0)
		q.Locks = max(len(q.addresses), 1)
		if q.Holder == nil && len(v.locks) < maxInferredQueues {
			v.inferHolder(q)
		}
		v.locks = append(v.locks, q)
	}
	return v.locks
}

const maxInferredQueues = 200

// Owners maps each task of Now that waits for a lock to the task that the dump says holds it. A class
// that is being initialized is held by the task that has its initializer on the stack.
func (v *View) Owners() map[graph.TaskIndex]graph.TaskIndex {
	if v.owners == nil {
		v.owners = v.findOwners()
	}
	return v.owners
}

func (v *View) findOwners() map[graph.TaskIndex]graph.TaskIndex {
	held := make(map[graph.Address]graph.TaskIndex, len(v.Now.Holdings))
	for _, holding := range v.Now.Holdings {
		held[holding.Lock] = holding.Task
	}
	owners := map[graph.TaskIndex]graph.TaskIndex{}
	var initializers map[string]graph.TaskIndex
	for _, c := range v.Cohorts {
		if c.Wait == graph.WaitClassInit && initializers == nil {
			initializers = v.initializers()
		}
		if !c.Wait.IsLock() {
			continue
		}
		for _, index := range c.Tasks() {
			task := v.Now.Tasks[index]
			owner, ok := held[task.Awaits]
			if c.Wait == graph.WaitClassInit {
				owner, ok = initializers[v.Symbols.String(v.Now.Groups[task.Group].Object)]
			} else if task.Awaits == 0 {
				continue
			}
			// A dump that is not atomic can show a thread as both waiting for a monitor and holding it.
			if ok && owner != index {
				owners[index] = owner
			}
		}
	}
	return owners
}

func (v *View) initializers() map[string]graph.TaskIndex {
	byClass := map[string]graph.TaskIndex{}
	for _, c := range v.Cohorts {
		for _, frame := range c.Frames {
			if class, ok := strings.CutSuffix(v.Function(frame), ".<clinit>"); ok && len(c.Tasks()) > 0 {
				byClass[class] = c.Tasks()[0]
			}
		}
	}
	return byClass
}

// sameLock joins the cohorts that share an address. Those that have none, such as Go's readers,
// join the others that wait in the same type.
func (v *View) sameLock(waiters Set) []Set {
	up := map[*Cohort]*Cohort{}
	root := func(c *Cohort) *Cohort {
		for up[c] != nil {
			if above := up[up[c]]; above != nil {
				up[c] = above
			}
			c = up[c]
		}
		return c
	}
	join := func(a, b *Cohort) {
		if a, b = root(a), root(b); a != b {
			up[b] = a
		}
	}
	byAddress := map[graph.Address]*Cohort{}
	var unaddressed Set
	byName := map[string]*Cohort{}
	for _, c := range waiters {
		addressed := false
		for _, task := range c.Tasks() {
			if address := v.Now.Tasks[task].Awaits; address != 0 {
				addressed = true
				if first := byAddress[address]; first == nil {
					byAddress[address] = c
				} else if first != c {
					join(first, c)
				}
			}
		}
		if !addressed {
			unaddressed = append(unaddressed, c)
		} else if name := v.lockName(c); byName[name] == nil {
			byName[name] = c
		}
	}
	for _, c := range unaddressed {
		if name := v.lockName(c); byName[name] == nil {
			byName[name] = c
		} else {
			join(byName[name], c)
		}
	}
	return Split(waiters, root)
}

// lockName is the best guess at which lock a cohort wants when the dump gives no address.
func (v *View) lockName(c *Cohort) string {
	if c.Wait == graph.WaitClassInit {
		return "class " + v.Symbols.String(c.Object)
	}
	name := v.facts(c.Site).owner
	if name == "" {
		name, _ = cutLast(v.facts(c.Site).enclosing)
	}
	if c.WaitsOn(graph.WaitReadLock, graph.WaitWriteLock) {
		return "shared " + name
	}
	return name
}

// inferHolder picks the suspect with the strongest clue and, among equals, the one that is at work.
func (v *View) inferHolder(q *LockQueue) {
	suspects := v.Suspects(q.Waiters)
	inside, elsewhere := v.byReceiver(q)
	for _, c := range inside {
		suspects = append(suspects, Suspect{c, SameReceiver})
	}
	shared := q.Waiters.Any(func(c *Cohort) bool { return c.Wait == graph.WaitWriteLock })
	best := 0
	for _, s := range suspects {
		tooMany := !shared && s.Count > q.Locks+1 && (len(q.addresses) > 0 || s.Count > q.Waiters.Count())
		// Every request shares the router, and the holder cannot have come after waiters of some minutes.
		latecomer := s.Clue == SameCaller && s.MaxAge == 0 && q.Waiters.MaxAge() > 2*60
		if tooMany || latecomer || s.Clue < PastTheWait && (elsewhere[s.Cohort] || v.isBackgroundLoop(s.Cohort, q)) {
			continue
		}
		if score := 4*int(s.Clue) + activity(s.Cohort); score > best {
			best, q.Holder, q.Clue = score, s.Cohort, s.Clue
		}
	}
}

// activity is how well a wait explains a lock that stays held, on the scale of about two clues.
func activity(c *Cohort) int {
	switch {
	case c.Wait.IsIO():
		return 9
	case c.Busy():
		return 7
	case c.WaitsOn(graph.WaitReceive, graph.WaitSelect, graph.WaitCondition, graph.WaitChannel):
		return 0
	}
	return 5
}

// isBackgroundLoop reports whether c looks like the loop that an object runs beside its methods. It
// shares their type and receiver, but waits for its next turn without the lock.
func (v *View) isBackgroundLoop(c *Cohort, q *LockQueue) bool {
	resting := c.WaitsOn(graph.WaitReceive, graph.WaitSelect, graph.WaitChannel, graph.WaitSleep, graph.WaitForever)
	alone := !slices.ContainsFunc(c.Path, func(frame graph.FrameID) bool {
		return v.facts(frame).enclosing != v.facts(c.Site).enclosing && frame != c.Path[len(c.Path)-1]
	})
	// One that has not woken for as long as the lock has been awaited may hold it after all.
	stuck := c.MaxAge > 0 && c.MaxAge >= q.Waiters.MaxAge() && c.Count == q.Locks
	return c.Wait == graph.WaitCondition || resting && alone && len(c.Path) == 1 && !stuck
}

// lockOffset is how far into an object its mutex is looked for.
const lockOffset = 256

// byReceiver returns the cohorts that are in a method of the object that holds the lock, and those
// that are only in methods of other objects of its type.
func (v *View) byReceiver(q *LockQueue) (inside Set, elsewhere map[*Cohort]bool) {
	isWaiter := q.Waiters.Members()
	owner := v.facts(q.Waiters[0].Site).owner
	near := func(object graph.Address) bool {
		for offset := graph.Address(0); offset < lockOffset; offset += 8 {
			if q.addresses[object+offset] {
				return true
			}
		}
		return false
	}
	elsewhere = map[*Cohort]bool{}
	embedded := false // the waiters show that the lock lies inside their receiver
	for _, r := range v.Now.Receivers {
		c := v.CohortOf(r.Task)
		switch {
		case c.Idle || owner == "" || v.facts(r.Frame).owner != owner:
		case isWaiter(c):
			embedded = embedded || near(r.Address)
		case near(r.Address):
			inside = append(inside, c)
		default:
			elsewhere[c] = c.Count == 1
		}
	}
	for _, c := range inside {
		delete(elsewhere, c)
	}
	if !embedded {
		elsewhere = nil
	}
	return inside, elsewhere
}

// Taker returns the frame of the holder in which it took the lock, or zero if nothing shows that.
func (v *View) Taker(q *LockQueue) graph.FrameID {
	if v.holdings == nil {
		v.holdings = map[*Cohort][]graph.Holding{}
		for _, holding := range v.Now.Holdings {
			v.holdings[v.CohortOf(holding.Task)] = append(v.holdings[v.CohortOf(holding.Task)], holding)
		}
	}
	for _, holding := range v.holdings[q.Holder] {
		if q.addresses[holding.Lock] && v.IsApplication(holding.Frame) {
			return holding.Frame
		}
	}
	for _, frame := range q.Holder.Path {
		if owner := v.facts(frame).owner; q.Waiters.Any(func(c *Cohort) bool {
			return v.passes(frame, c.Site, false) || owner != "" && owner == v.facts(c.Site).owner
		}) {
			return frame
		}
	}
	return 0
}

// Nested returns the rarest waiter that seems to hold already what it waits for: it is further along
// in a function where others wait, or came through a second method of the same type.
func (v *View) Nested(waiters Set) (*Cohort, Clue) {
	var found *Cohort
	best := NoClue
	for _, c := range waiters[max(len(waiters)-maxNeighbours, 0):] {
		clue := NoClue
		owner := v.facts(c.Site).owner
		for depth, frame := range c.Path {
			if caller := v.facts(frame); depth > 0 && owner != "" && caller.owner == owner && !caller.entry && caller.enclosing != v.facts(c.Site).enclosing {
				clue = max(clue, Nested)
			}
			for _, other := range waiters[:min(len(waiters), maxWaiterPaths)] {
				if frame != other.Site && v.passes(frame, other.Site, false) {
					clue = PastTheWait
				}
			}
		}
		if clue != NoClue && clue >= best {
			found, best = c, clue
		}
	}
	return found, best
}

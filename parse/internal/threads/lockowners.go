package threads

import "taskdump/graph"

// A lock is an object that a thread holds or waits on.
type lock struct {
	address graph.Address // where it is, or its identity hash
	class   graph.StringID
}

type heldLock struct {
	lock
	frame graph.FrameID // zero for an ownable synchronizer
}

// An owner is how one thread's entry refers to another thread.
type owner struct {
	id   graph.TaskID
	name graph.Name
}

// A lockOwners collects who holds which lock in one snapshot. A thread may list its own locks, or be
// named as the owner by a waiter that comes before it; either way there is one holding.
type lockOwners struct {
	holdings map[graph.Address]int // the index of each lock's latest holding
	claims   []claim
}

type claim struct {
	lock
	owner
}

// addHeld records the locks that t lists, innermost first.
func (l *lockOwners) addHeld(snapshot *graph.Snapshot, index graph.TaskIndex, t *thread) {
	released := t.awaited.address
	if t.waitMode == parking {
		released = 0
	}
	for _, held := range t.held {
		if held.address == 0 || held.address == released {
			continue
		}
		if i, ok := l.holdings[held.address]; ok && snapshot.Holdings[i].Task == index {
			// The outermost frame took the monitor; the others entered it again.
			if held.frame != 0 {
				snapshot.Holdings[i].Frame = held.frame
			}
			continue
		}
		l.hold(snapshot, graph.Holding{Lock: held.address, Class: held.class, Task: index, Frame: held.frame})
	}
}

func (l *lockOwners) hold(snapshot *graph.Snapshot, holding graph.Holding) {
	if l.holdings == nil {
		l.holdings = map[graph.Address]int{}
	}
	l.holdings[holding.Lock] = len(snapshot.Holdings)
	snapshot.Holdings = append(snapshot.Holdings, holding)
}

// claim records that somebody says who holds a lock.
func (l *lockOwners) claim(held lock, by owner) {
	next := claim{held, by}
	if held.address != 0 && by != (owner{}) && (len(l.claims) == 0 || l.claims[len(l.claims)-1] != next) {
		l.claims = append(l.claims, next)
	}
}

// resolveClaims turns the claims into holdings, now that all threads are known. A claim is dropped if its
// owner is not in the dump, or goes only by a name that several threads have.
func (l *lockOwners) resolveClaims(snapshot *graph.Snapshot) {
	if len(l.claims) == 0 {
		return
	}
	const absent, ambiguous = -1, -2
	found := map[owner]int{}
	for _, c := range l.claims {
		found[owner{id: c.id}], found[owner{name: c.name}] = absent, absent
	}
	delete(found, owner{})
	for i, task := range snapshot.Tasks {
		for _, key := range [...]owner{{id: task.ID}, {name: task.Name}} {
			if index, wanted := found[key]; index == absent {
				found[key] = i
			} else if wanted {
				found[key] = ambiguous
			}
		}
	}
	for _, c := range l.claims {
		for _, key := range [...]owner{{id: c.id}, {name: c.name}} {
			_, held := l.holdings[c.address]
			if index, ok := found[key]; ok && index >= 0 && !held {
				l.hold(snapshot, graph.Holding{Lock: c.address, Class: c.class, Task: graph.TaskIndex(index)})
			}
		}
	}
}

// Package waitgraph says who waits for what, and who holds it. Every cohort waits for one resource;
// a resource's holders are looked for only when someone asks. Nothing here says what is a fault.
package waitgraph

import (
	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/threshold"
)

// A Kind is a sort of resource.
type Kind uint8

// The kinds of resource.
const (
	Nothing Kind = iota // the tasks compute or sleep
	Signal              // a future, condition or channel that another task is to complete
	Outside             // a peer, a disk or the kernel
	Lock
	Permits // a pool of connections, a semaphore or any other limit
	Queue   // room in a channel or queue

	Workers    // the threads of a pool; its own queue is in no dump
	EventLoop  // the same for threads that must not block
	Carriers   // as far as pinned or computing virtual threads keep them
	Dispatcher // the threads under coroutines
	CPUs
)

// A Resource is something that tasks wait for, or the same thing of many objects.
type Resource struct {
	Kind    Kind
	Entry   *catalog.Entry // nil if the catalog does not know it
	Waiters cohort.Set     // empty if no dump can show them

	Addresses map[graph.Address]bool // of a lock, as far as they are known
	Pool      *cohort.Workers        // the threads that it is, or that serve it
	Loop      *callstack.Frame       // the function that tasks who compute are in throughout
	Pin       callstack.Pin          // why the carriers are kept

	count    int
	embedded bool // the lock is known to lie inside the object whose method asks for it
	holding  *Holding
	progress *progress.Progress
}

// Count returns the number of waiters.
func (r *Resource) Count() int {
	if r.count == 0 {
		r.count = r.Waiters.Count()
	}
	return r.count
}

// Objects returns how many distinct locks the waiters are known to want; at least 1.
func (r *Resource) Objects() int { return max(len(r.Addresses), 1) }

// Writers returns those who want a read-write lock for themselves. Any number of readers may hold it then.
func (r *Resource) Writers() cohort.Set {
	return r.Waiters.Where(func(c *cohort.Cohort) bool { return c.Count > 0 && c.Wait == graph.WaitWriteLock })
}

// Inlined reports whether coroutines wait on one line in several functions, which only an inlined call does.
func (r *Resource) Inlined() bool {
	return len(r.Waiters) > 0 && r.Lead().Suspended() && r.Lead().Top.InApp() && r.Waiters.Any(func(c *cohort.Cohort) bool { return c.Top.Func != r.Lead().Top.Func })
}

// Lead returns the largest cohort of waiters, or else of holders.
func (r *Resource) Lead() *cohort.Cohort {
	if len(r.Waiters) > 0 {
		return r.Waiters[0]
	}
	return r.holding.Holders[0]
}

// A Holding is the edges from a resource to the tasks that hold or serve it.
type Holding struct {
	Holders  cohort.Set // empty if none is seen
	Relation Relation
	Depths   map[*cohort.Cohort]int // where on a holder's stack it took the resource, if that is known

	// Cycle is the tasks that the dump proves to wait for each other's locks, in that order.
	Cycle []graph.TaskIndex
}

// A Graph is the resources of one process.
type Graph struct {
	progress.Judge
	Resources []*Resource // the most awaited first, and then those that are threads
	Carriers  cohort.Carriers

	awaited  map[*cohort.Cohort]*Resource
	occupied map[*cohort.Cohort]*Resource
	followed map[*cohort.Cohort]progress.Progress
	loops    []*Resource
	code     *codeIndex
	owners   *lockOwners
	claims   map[graph.Address][]graph.Claim
	compared int // the frames of candidates so far
	objects  *lockObjects

	parkedOnLoops cohort.Set // those that keep an event loop while they wait
}

// New finds the resources that the tasks of a process wait for.
func New(p *cohort.Process) *Graph {
	g := &Graph{
		Judge: progress.Judge{Process: p}, Carriers: p.Carriers(),
		awaited: make(map[*cohort.Cohort]*Resource, len(p.Cohorts)), occupied: map[*cohort.Cohort]*Resource{},
		followed: map[*cohort.Cohort]progress.Progress{},
	}
	g.addAwaited()
	g.addThreads()
	g.parkedOnLoops = g.Where(func(c *cohort.Cohort) bool {
		return g.occupied[c] != nil && g.occupied[c].Kind == EventLoop && c.Parked()
	})
	return g
}

// Awaited returns the resource that a cohort waits for.
func (g *Graph) Awaited(c *cohort.Cohort) *Resource { return g.awaited[c] }

// Occupied returns the event loop or the carriers that a cohort keeps while it waits, or nil.
func (g *Graph) Occupied(c *cohort.Cohort) *Resource { return g.occupied[c] }

// Waiting returns the progress of a resource's waiters.
func (g *Graph) Waiting(r *Resource) progress.Progress {
	if r.progress == nil {
		r.progress = new(g.Judge.Progress(r.Waiters))
	}
	return *r.progress
}

// Holding returns who holds or serves a resource.
func (g *Graph) Holding(r *Resource) *Holding {
	if r.holding == nil {
		r.holding = g.findHolders(r)
	}
	return r.holding
}

// FullDispatcher returns the queue for a dispatcher whose threads all wait for r, or nil. A coroutine
// that holds r looks suspended in its own call, but may only lack a thread.
func (g *Graph) FullDispatcher(r *Resource) *Resource {
	for _, other := range g.Resources[:min(len(g.Resources), threshold.MaxQueues)] {
		if other.Kind == Dispatcher && other.Waiters.Count() >= threshold.LongQueue && !other.holding.Holders.Any(func(c *cohort.Cohort) bool { return g.awaited[c] != r }) &&
			len(other.holding.Holders) > 0 {
			return other
		}
	}
	return nil
}

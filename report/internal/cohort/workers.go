package cohort

import (
	"cmp"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/threshold"
)

// Workers are the threads of one pool at one moment, in any library: those that share a container or
// the stem of a name, and start in the same function.
type Workers struct {
	Name  string         // the stem of their names
	Entry *catalog.Entry // nil if the catalog does not know the pool
	Size  int
	Spare int // those that wait for work
	Idle  Set // the cohorts of those, and of any that are lent to a selector
	Busy  Set // the cohorts of the others; another pool may share them

	Tasks  []graph.TaskIndex // the busy workers
	grew   bool              // it has more threads than in the snapshot before
	start  *callstack.Func
	counts map[*Cohort]int
}

// Pattern returns the threads' name with an N for their number, which follows the stem unless that has one inside.
func (w *Workers) Pattern() string {
	if strings.HasSuffix(strings.TrimRight(w.Name, ")]"), "N") {
		return w.Name
	}
	return w.Name + "N"
}

// Count returns how many of the workers are in the set.
func (w *Workers) Count(s Set) int {
	count := 0
	for _, c := range s {
		count += w.counts[c]
	}
	return count
}

// Full reports whether all are busy, but for the few that a large pool keeps in reserve.
func (w *Workers) Full() bool {
	return len(w.Tasks) > 0 && (w.Spare == 0 || (w.AtLimit() || w.Size >= threshold.Many) && float64(len(w.Tasks)) >= threshold.NearlyAll*float64(w.Size))
}

// Limits reports whether the workers are full, and are a pool rather than a thread that runs on its own.
// One that grows and has idle threads too just makes as many as it needs.
func (w *Workers) Limits() bool {
	return w.Full() && (w.Entry != nil || w.Size > 1) && (!w.grew || w.Spare == 0 || w.AtLimit())
}

// AtLimit reports whether the pool has grown to its default limit. A server lends a few of its threads
// to acceptors, under another name.
func (w *Workers) AtLimit() bool {
	return w.Entry != nil && w.Size <= w.Entry.Limit && float64(w.Size) > threshold.NearlyAll*float64(w.Entry.Limit)
}

// Serving reports whether the workers serve requests.
func (w *Workers) Serving() bool {
	return w.Entry != nil && w.Entry.Role == catalog.ServerWorker || w.Busy.Most(func(c *Cohort) bool {
		return c.Duty == Request || c.AtWork() && c.CalledByServer()
	})
}

// Workers returns the pools of one moment, the largest first.
func (p *Process) Workers(moment int) []*Workers {
	if pools, ok := p.workers[moment]; ok || moment < 0 || p.IsGo() {
		return pools
	}
	type key struct {
		container graph.PoolID
		name      string
		entry     *catalog.Entry
		start     *callstack.Func
	}
	var pools []*Workers
	byKey := map[key]*Workers{}
	for index, task := range p.Moments[moment].Tasks {
		c := p.cohortOf[moment][task.Group]
		if c.Hold == graph.HoldsNothing && c.Kind == graph.Coroutine || c.Flags.Has(graph.Carrier|graph.System) {
			continue
		}
		k := key{container: task.Pool, entry: cmp.Or(c.Has(catalog.ServerWorker), c.Has(catalog.PoolWorker))}
		if k.entry == nil {
			if k.start = c.Entry.Func; c.Kind != graph.PlatformThread || len(c.IDs) == 0 {
				continue
			}
		}
		name := p.Stem(task.Name)
		if task.Pool == 0 || k.entry == nil {
			k.name = name
		}
		pool := byKey[k]
		if pool == nil {
			pool = &Workers{Name: name, Entry: k.entry, start: k.start, counts: map[*Cohort]int{}}
			byKey[k], pools = pool, append(pools, pool)
		}
		pool.add(c, graph.TaskIndex(index))
	}
	pools = joinSingleThreadPools(pools)
	for _, pool := range pools {
		slices.SortFunc(pool.Busy, func(a, b *Cohort) int { return cmp.Or(pool.counts[b]-pool.counts[a], compare(a, b)) })
	}
	slices.SortStableFunc(pools, func(a, b *Workers) int { return cmp.Or(b.Size-a.Size, strings.Compare(a.Name, b.Name)) })
	p.workers[moment] = pools
	for _, pool := range pools {
		if moment == p.Last() && pool.Full() {
			earlier := p.Earlier(pool)
			pool.grew = len(earlier) > 0 && earlier[len(earlier)-1].Size < pool.Size
		}
	}
	return pools
}

// joinSingleThreadPools makes one pool of lone threads whose names have two numbers, as in stripe-7-#8. Where
// most of them are idle, each may be all that is left of a client, and they stay apart.
func joinSingleThreadPools(pools []*Workers) []*Workers {
	type key struct {
		pattern string
		start   *callstack.Func
	}
	loners := map[key][]*Workers{}
	for _, pool := range pools {
		if pool.Entry == nil && pool.Size == 1 {
			k := key{callstack.NamePattern(pool.Name), pool.start}
			loners[k] = append(loners[k], pool)
		}
	}
	for k, all := range loners {
		busy := 0
		for _, pool := range all {
			busy += len(pool.Tasks)
		}
		if len(all) == 1 || 2*busy <= len(all) {
			continue
		}
		joined := all[0]
		for _, pool := range all[1:] {
			joined.Name, joined.Size, joined.Spare, pool.Size = k.pattern, joined.Size+1, joined.Spare+pool.Spare, 0
			joined.Idle, joined.Busy, joined.Tasks = Union(joined.Idle, pool.Idle), Union(joined.Busy, pool.Busy), append(joined.Tasks, pool.Tasks...)
			for c := range pool.counts {
				joined.counts[c]++
			}
		}
	}
	return slices.DeleteFunc(pools, func(pool *Workers) bool { return pool.Size == 0 })
}

func (w *Workers) add(c *Cohort, task graph.TaskIndex) {
	if w.Size++; (c.Idle() || c.Purpose == callstack.ForWork) && !slices.Contains(w.Idle, c) {
		w.Idle = append(w.Idle, c)
	}
	switch {
	case c.Idle() && c.Wait == graph.WaitPoll && !c.Is(catalog.MustNotBlock), c.Passes(catalog.Reserve): // It is lent to a selector.
	case c.Idle(), w.Entry == nil && c.Inbound && c.Purpose == callstack.ForInput, c.Purpose == callstack.ForWork && (w.Entry == nil || c.Duty != Session),
		c.Purpose == callstack.Unexplained && c.Duty != Request && (w.Entry == nil || !c.InApp()):
		w.Spare++
	default:
		if w.counts[c]++; w.counts[c] == 1 {
			w.Busy = append(w.Busy, c)
		}
		w.Tasks = append(w.Tasks, task)
	}
}

// Stem returns what the names of one pool's threads have in common. A running coroutine adds its own
// name to its thread's, and so does some work.
func (p *Process) Stem(name graph.Name) string {
	stem := p.Symbols.String(name.Stem)
	for _, mark := range [...]string{" @", " [", " - /"} {
		thread, _, renamed := strings.Cut(stem, mark)
		if pool := strings.TrimRight(thread, "0123456789"); renamed && (pool != thread || mark == " @") {
			return pool
		}
	}
	if _, numbered := name.Serial(); !numbered {
		return callstack.NamePattern(stem)
	}
	return stem
}

// Earlier returns the same pool at each earlier moment that shows it, oldest first.
func (p *Process) Earlier(w *Workers) []*Workers {
	var earlier []*Workers
	for moment := range p.Last() {
		pools := p.Workers(moment)
		if i := slices.IndexFunc(pools, func(old *Workers) bool { return old.Name == w.Name && old.Entry == w.Entry && old.start == w.start }); i >= 0 {
			earlier = append(earlier, pools[i])
		}
	}
	return earlier
}

// Carriers is the state of the virtual-thread scheduler.
type Carriers struct {
	Busy, Spare int
	Mounted     Set // the tasks on the busy ones, if the dump shows them
	Queued      int // the virtual threads that are known to wait for one
	Waiters     Set // their cohorts
}

// Exhausted reports whether no carrier is free.
func (c Carriers) Exhausted() bool { return c.Busy > 0 && c.Spare == 0 }

// Carriers counts the carriers of Now. Their number is in no dump, but an idle one is a sibling of a
// busy one in the same fork-join pool.
func (p *Process) Carriers() Carriers {
	carriers := Carriers{Mounted: p.Where(func(c *Cohort) bool { return c.Hold == graph.HoldsCarrier && !c.Flags.Has(graph.Carrier) })}
	carriers.Waiters = p.Where(func(c *Cohort) bool { return c.Wait == graph.WaitScheduler && c.Kind == graph.VirtualThread })
	names := map[string]bool{}
	for task := range p.Where(func(c *Cohort) bool { return c.Flags.Has(graph.Carrier) }).Tasks() {
		carriers.Busy++
		names[p.Stem(p.Now.Tasks[task].Name)] = true
	}
	if carriers.Busy > 0 {
		for _, pool := range p.Workers(p.Last()) {
			if names[pool.Name] {
				carriers.Spare += pool.Spare
			}
		}
	}
	if !p.Now.Evidence.Has(graph.AllPlatformThreads) && len(carriers.Mounted) > 0 {
		// A coroutine dump shows only the coroutines that are pinned, and those that cannot start.
		carriers.Busy = carriers.Mounted.Count()
		if carriers.Waiters = p.Where(func(c *Cohort) bool { return c.Wait == graph.WaitScheduler }); len(carriers.Waiters) == 0 {
			carriers.Spare = 1
		}
	}
	carriers.Queued = carriers.Waiters.Count()
	if s := p.Scheduler; s != nil {
		carriers.Queued = max(carriers.Queued, s.Queued)
		carriers.Spare = max(carriers.Spare, s.Parallelism-max(s.Active, carriers.Busy))
	}
	return carriers
}

// Dominant returns the cohorts in the function where most of the busy workers are.
func (w *Workers) Dominant() Set {
	parts := Split(w.Busy, func(c *Cohort) *callstack.Func { return c.Site.Func })
	return slices.MaxFunc(parts, func(a, b Set) int { return w.Count(a) - w.Count(b) })
}

// StillFull reports whether a pool was full, and no smaller, in the snapshot before.
func (p *Process) StillFull(w *Workers) bool {
	earlier := p.Earlier(w)
	return len(earlier) > 0 && earlier[len(earlier)-1].Full() && earlier[len(earlier)-1].Size >= w.Size
}

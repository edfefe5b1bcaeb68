package view

import (
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/catalog"
)

// A Pool is the worker threads of one executor at one moment.
type Pool struct {
	Name  string // the stem of its threads' names
	Entry *catalog.Entry
	Size  int
	Spare int // workers that wait for work
	Busy  Set // the cohorts of the others; another pool may share them

	Tasks  []graph.TaskIndex // the busy workers
	counts map[*Cohort]int
}

// Count returns how many of the pool's workers are in the set.
func (p *Pool) Count(s Set) int {
	count := 0
	for _, c := range s {
		count += p.counts[c]
	}
	return count
}

// Pools returns the pools of Now, the largest first.
func (v *View) Pools() []*Pool { return v.PoolsAt(len(v.Moments) - 1) }

// PoolsAt returns the pools of one of the moments. Threads belong together if they share a
// container or, where the dump has none, a name but for its last number.
func (v *View) PoolsAt(moment int) []*Pool {
	if pools, ok := v.pools[moment]; ok || moment < 0 || v.Runtime.Family != graph.JVM {
		return pools
	}
	type key struct {
		container graph.PoolID
		name      string
		entry     *catalog.Entry
	}
	var pools []*Pool
	byKey := map[key]*Pool{}
	for index, task := range v.Moments[moment].Tasks {
		c := v.cohortOf[moment][task.Group]
		entry := c.Has(catalog.ServerWorker)
		if entry == nil {
			entry = c.Has(catalog.PoolWorker)
		}
		if entry == nil || c.Flags.Has(graph.Carrier) {
			continue
		}
		name := v.poolName(task.Name)
		k := key{task.Pool, name, entry}
		if task.Pool != 0 {
			k.name = ""
		}
		pool := byKey[k]
		if pool == nil {
			pool = &Pool{Name: name, Entry: entry, counts: map[*Cohort]int{}}
			byKey[k] = pool
			pools = append(pools, pool)
		}
		pool.add(c, graph.TaskIndex(index))
	}
	for _, pool := range pools {
		slices.SortFunc(pool.Busy, func(a, b *Cohort) int {
			if more := pool.counts[b] - pool.counts[a]; more != 0 {
				return more
			}
			return v.compare(a, b)
		})
	}
	slices.SortStableFunc(pools, func(a, b *Pool) int {
		if a.Size != b.Size {
			return b.Size - a.Size
		}
		return strings.Compare(a.Name, b.Name)
	})
	v.pools[moment] = pools
	return pools
}

func (p *Pool) add(c *Cohort, task graph.TaskIndex) {
	p.Size++
	switch {
	case c.Idle && c.Wait == graph.WaitPoll: // It is lent to a selector for good.
	case c.Idle:
		p.Spare++
	default:
		if p.counts[c]++; p.counts[c] == 1 {
			p.Busy = append(p.Busy, c)
		}
		p.Tasks = append(p.Tasks, task)
	}
}

// poolName drops the number, and the suffix that a running coroutine gives its thread's name.
func (v *View) poolName(name graph.Name) string {
	stem := v.Symbols.String(name.Stem)
	if thread, _, renamed := strings.Cut(stem, " @"); renamed {
		return strings.TrimRight(thread, digits)
	}
	return stem
}

// IdleExecutors counts, for each family of thread names, the pools and event loop groups that have an
// idle thread at one moment.
func (v *View) IdleExecutors(moment int) map[string]*Executors {
	type key struct {
		container graph.PoolID
		stem      graph.StringID
	}
	families := map[string]*Executors{}
	seen := map[key]*Executors{}
	for _, task := range v.Moments[moment].Tasks {
		c := v.cohortOf[moment][task.Group]
		if !c.Idle || !c.Is(catalog.PoolWorker, catalog.ServerWorker, catalog.MustNotBlock) {
			continue
		}
		k := key{task.Pool, task.Name.Stem}
		if seen[k] == nil {
			name := PoolFamily(v.Symbols.Name(task.Name))
			if families[name] == nil {
				families[name] = &Executors{Sample: c}
			}
			seen[k] = families[name]
			seen[k].Pools++
		}
		seen[k].Threads++
	}
	return families
}

// Executors is the pools that one piece of code made.
type Executors struct {
	Pools, Threads int
	Sample         *Cohort
}

// History returns the same pool at each moment that shows it, oldest first and ending with p.
func (v *View) History(p *Pool) []*Pool {
	var history []*Pool
	for moment := range len(v.Moments) - 1 {
		pools := v.PoolsAt(moment)
		if i := slices.IndexFunc(pools, func(old *Pool) bool { return old.Name == p.Name && old.Entry == p.Entry }); i >= 0 {
			history = append(history, pools[i])
		}
	}
	return append(history, p)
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
func (v *View) Carriers() Carriers {
	var carriers Carriers
	names := map[string]bool{}
	for _, c := range v.Cohorts {
		switch {
		case c.Flags.Has(graph.Carrier):
			carriers.Busy += c.Count
			for _, task := range c.Tasks() {
				names[v.poolName(v.Now.Tasks[task].Name)] = true
			}
		case c.Hold == graph.HoldsCarrier:
			carriers.Mounted = append(carriers.Mounted, c)
		case c.Wait == graph.WaitScheduler && c.Kind == graph.VirtualThread:
			carriers.Waiters = append(carriers.Waiters, c)
		}
	}
	if carriers.Busy > 0 {
		for _, pool := range v.Pools() {
			if names[pool.Name] {
				carriers.Spare += pool.Spare
			}
		}
	}
	carriers.Queued = carriers.Waiters.Count()
	if !v.Now.Evidence.Has(graph.AllPlatformThreads) {
		// A coroutine dump shows only the coroutines that are pinned, and those that cannot start.
		carriers.Busy = carriers.Mounted.Count()
		carriers.Waiters = v.Where(func(c *Cohort) bool { return c.Wait == graph.WaitScheduler })
		if carriers.Queued = carriers.Waiters.Count(); carriers.Queued == 0 {
			carriers.Spare = 1
		}
	}
	if s := v.Scheduler; s != nil {
		carriers.Queued = max(carriers.Queued, s.Queued)
		carriers.Spare = max(carriers.Spare, s.Parallelism-max(s.Active, carriers.Busy))
	}
	return carriers
}

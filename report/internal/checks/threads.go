package checks

import (
	"cmp"
	"maps"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/rules"
)

// unsharedExecutors counts the idle pools whose threads have the same name but for its numbers.
func unsharedExecutors(g *waitgraph.Graph) (faults []*fault.Fault) {
	byPattern, samples, points := map[string]*fault.Executors{}, map[string]cohort.Set{}, 0
	for moment, snapshot := range g.Moments {
		if !snapshot.Evidence.Has(graph.AllPlatformThreads) || !g.Now.Evidence.Has(graph.AllPlatformThreads) {
			continue
		}
		points++
		for _, pool := range g.Workers(moment) {
			// One that runs a lasting task is in use, even if that task waits.
			if len(pool.Idle) == 0 || pool.Entry != nil && !pool.Idle.Any((*cohort.Cohort).Idle) {
				continue
			}
			pattern := callstack.NamePattern(pool.Name + "1")
			if byPattern[pattern] == nil {
				byPattern[pattern] = &fault.Executors{Pattern: pattern}
			}
			e := byPattern[pattern]
			e.Pools = append(e.Pools, make([]int, points-len(e.Pools))...)
			if e.Pools[points-1]++; snapshot == g.Now {
				e.Threads, samples[pattern] = e.Threads+pool.Size, append(samples[pattern], pool.Idle...)
			}
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(samples)) {
		e, idle := byPattern[pattern], cohort.Union(samples[pattern])
		f := fault.New(rules.UnsharedClient, executorsLevel(g.Counts(idle).Recount(e.Pools)), nil).At(idle[0].Stack)
		if f.Level == strain.None {
			continue
		}
		f.Subject, f.Executors, f.Stalled = pattern, e, idle
		if e.Starter = recordedStarter(g, pattern); e.Starter.InApp() {
			f.Site = e.Starter
		}
		faults = append(faults, f)
	}
	return faults
}

// executorsLevel takes a count that does not change for configuration.
func executorsLevel(p progress.Progress) strain.Level {
	multiplies := p.Size == progress.Growing && p.Rise() >= threshold.LongQueue && p.Trended()
	if !multiplies && p.Now() < threshold.Many {
		return strain.None
	}
	return strain.AlarmIf(p.Points() == 1 || p.Growth() > 0 || p.Now() >= threshold.Vast/2, strain.Hint)
}

// recordedStarter returns where a recording saw threads with such names being started.
func recordedStarter(g *waitgraph.Graph, pattern string) *callstack.Frame {
	starter, most := g.Frame(0), 0
	for _, recording := range g.Recordings {
		for _, l := range recording.Lifetimes {
			if l.Open > most && callstack.NamePattern(g.Symbols.String(l.Name)+"1") == pattern {
				starter, most = g.Stack(l.Creator).Site, l.Open
			}
		}
	}
	return starter
}

// neverEnds finds the threads that a recording sees start all along, and not end. A trace is too short to judge goroutines by.
func neverEnds(g *waitgraph.Graph) (faults []*fault.Fault) {
	for _, recording := range g.Recordings {
		for _, l := range byName(recording.Lifetimes) {
			// Threads in flight are all from the last quarter, and those of start-up from the first. If older
			// ones end as new ones start, the population is only being renewed.
			q := l.OpenByQuarter
			steady := threshold.Few*min(q[1], q[2]) >= max(q[0], q[1], q[2]) && threshold.Few*q[3] >= q[2] && q[0]+q[1] > 0
			if l.Kind == graph.Goroutine || q[0]+q[1]+q[2] < threshold.VeryLongQueue || !steady || 2*l.EndedOlder >= l.Open {
				continue
			}
			stack, creator := g.Stack(l.Stack), g.Stack(l.Creator)
			if !stack.InApp() && creator.InApp() {
				stack = creator
			}
			// A pool that fills up starts threads just so, as does a server with a thread for each connection.
			ordinary := l.Kind == graph.PlatformThread && (!creator.InApp() || creator.Passes(catalog.PoolGrowth) ||
				threshold.Few*g.Counts(g.Inbound).Growth() >= l.Open)
			f := fault.New(rules.NeverEnds, strain.AlarmIf(!ordinary, strain.Hint), nil).At(stack)
			f.Lifetime = &fault.Lifetime{Lifetime: l, Window: recording.Window}
			if name := g.Symbols.String(l.Name); !stack.Site.Known() {
				f.Subject = name
			} else if l.Kind == graph.PlatformThread {
				f.Subject = callstack.NamePattern(name)
			}
			faults = append(faults, f)
		}
	}
	return faults
}

// byName merges lifetimes. Each keeps its most common stack and creator.
func byName(lifetimes []graph.Lifetime) []graph.Lifetime {
	var merged []graph.Lifetime
	place := map[graph.Lifetime]int{}
	for _, l := range slices.SortedStableFunc(slices.Values(lifetimes), func(a, b graph.Lifetime) int { return b.Open - a.Open }) {
		name := graph.Lifetime{Kind: l.Kind, Name: l.Name}
		i, ok := place[name]
		if !ok {
			i, place[name], merged = len(merged), len(merged), append(merged, name)
		}
		m := &merged[i]
		m.Stack, m.Creator = cmp.Or(m.Stack, l.Stack), cmp.Or(m.Creator, l.Creator)
		m.Open, m.Ended, m.EndedOlder = m.Open+l.Open, m.Ended+l.Ended, m.EndedOlder+l.EndedOlder
		for quarter, open := range l.OpenByQuarter {
			m.OpenByQuarter[quarter] += open
		}
	}
	return merged
}

// busyCarriers reads what jstack and the scheduler say of the carriers when no dump lists the virtual threads.
func busyCarriers(g *waitgraph.Graph) []*fault.Fault {
	if g.Evidence().Has(graph.AllVirtualThreads) {
		return nil
	}
	var f *fault.Fault
	switch s, carriers := g.Scheduler, g.Carriers; {
	case s != nil && s.Active >= s.Parallelism && s.Queued >= threshold.LongQueue:
		// A burst of submissions looks the same for an instant.
		f = fault.New(rules.SchedulerDelay, strain.AlarmIf(s.Queued >= threshold.Many*s.Parallelism, strain.Hint), nil)
		f.Proved, f.Stalled = true, carriers.Mounted
	case len(carriers.Mounted) == 0 && carriers.Exhausted() && carriers.Busy > 1 && !g.Evidence().Has(graph.PinEvents):
		same := len(g.Moments) > 1 && len(g.Now.Mounts) > 0 && slices.Equal(g.Moments[g.Last()-1].Mounts, g.Now.Mounts)
		f = fault.New(rules.PinnedCarriers, strain.AlarmIf(same, strain.Hint), nil)
	default:
		return nil
	}
	f.Subject = "carriers"
	return []*fault.Fault{f.At(g.Stack(0))}
}

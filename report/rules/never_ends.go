package rules

import (
	"cmp"
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var neverEnds = &Rule{
	Name: "never-ends", Kind: Leak, Summary: "threads that a recording sees start steadily and never end",
	Run: func(p *Pass) {
		for _, recording := range p.Recordings {
			for _, family := range families(recording) {
				p.reportNeverEnds(family, recording)
			}
		}
	},
}

// families merges the lifetimes of threads by name. Each keeps its most common stack and creator.
// A trace is too short to judge goroutines by.
func families(recording *graph.Recording) []graph.Lifetime {
	lifetimes := slices.Clone(recording.Lifetimes)
	slices.SortStableFunc(lifetimes, func(a, b graph.Lifetime) int { return b.Open - a.Open })
	var merged []graph.Lifetime
	place := map[graph.Lifetime]int{}
	for _, l := range lifetimes {
		if l.Kind == graph.Goroutine {
			continue
		}
		family := graph.Lifetime{Kind: l.Kind, Name: l.Name}
		i, ok := place[family]
		if !ok {
			i, place[family] = len(merged), len(merged)
			merged = append(merged, family)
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

func (p *Pass) reportNeverEnds(l graph.Lifetime, recording *graph.Recording) {
	// Threads in flight are all from the last quarter, and those of start-up from the first. If older
	// ones end as new ones start, the population is only being renewed.
	q := l.OpenByQuarter
	steady := 3*min(q[1], q[2]) >= max(q[0], q[1], q[2]) && 3*q[3] >= q[2] && q[0]+q[1] > 0
	if early := q[0] + q[1] + q[2]; early < 2*crowd || !steady || 2*l.EndedOlder >= l.Open {
		return
	}
	stack, creator := p.Stack(l.Stack), p.Stack(l.Creator)
	if !stack.InApp && creator.InApp {
		stack = creator
	}
	// A pool that fills up starts threads just so; unshared-client tells whether the pools multiply.
	// So does a server with a thread for each connection, while clients are connecting.
	ordinary := l.Kind == graph.PlatformThread && (!creator.InApp || p.Calls(creator, "ThreadPoolExecutor.addWorker", "ForkJoinPool.createWorker") ||
		3*p.Counts(p.Ever(readsConnection)).Growth() >= l.Open)
	rising := []int{0, q[0], q[0] + q[1], q[0] + q[1] + q[2], l.Open}
	f := Finding{
		Severity: severityIf(ordinary, Info, Warning), Stack: stack, Starter: creator.Site, Tasks: l.Open, Growth: newGrowth(rising, recording.Window),
		Memory: int64(l.Open) * footprint(l.Kind, len(stack.Frames)), Doing: "where they were last seen",
		Title: words.Count(l.Open, l.Kind.String()) + " started and never ended",
		Why: []string{fmt.Sprintf("they started throughout the %s of the recording (%s), while %s of the same name ended",
			words.Duration(recording.Window), words.Series(rising), words.Number(l.Ended))},
		Fix: leakFix(&view.Cohort{Stack: stack, Kind: l.Kind}),
	}
	if stack == creator {
		f.Doing, f.Starter = "where they were started", 0
	}
	if l.Kind == graph.PlatformThread {
		f.Subject = view.PoolFamily(p.Symbols.String(l.Name))
	}
	if stack.Site != 0 {
		f.Title += ", in " + p.Short(stack.Site)
	} else {
		f.Subject = p.Symbols.String(l.Name)
		f.Fix += " To see where they wait: " + jsonDump
	}
	f.So = leakCost(f.Memory, f.Growth)
	p.Report(f)
}

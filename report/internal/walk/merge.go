package walk

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/rules"
)

// Distinct returns each fault once. Several walks and checks can blame the same tasks: a slow call may
// hold a lock, a connection and a worker at once. The earliest rule then names the fault.
func Distinct(g *waitgraph.Graph, faults []*fault.Fault) []*fault.Fault {
	order := rules.All()
	place := func(f *fault.Fault) int {
		// A lock that a few wait for does not name a call that keeps many waiting for something else.
		if f.Rule == rules.LockQueue && f.Kind == rules.Contention && reach(f.Path) < threshold.VeryLongQueue {
			return slices.Index(order, rules.SharedCall)
		}
		return slices.Index(order, f.Rule)
	}
	slices.SortStableFunc(faults, func(a, b *fault.Fault) int {
		return cmp.Or(cmp.Compare(b.Level, a.Level), cmp.Compare(certainty(b), certainty(a)), place(a)-place(b), reach(b.Path)-reach(a.Path))
	})
	var kept []*fault.Fault
	explained := map[*cohort.Cohort]*fault.Fault{}
	for _, f := range faults {
		first := explainer(explained, f)
		if first == nil {
			if i := slices.IndexFunc(kept, func(other *fault.Fault) bool { return sameSite(f, other) || follows(g, f, other) }); i >= 0 {
				first = kept[i]
			}
		}
		if first == nil || f.Kind == rules.Crash {
			first, kept = f, append(kept, f)
		} else {
			first.Symptoms, first.Also = append(first.Symptoms, f.Symptoms...), append(first.Also, f)
		}
		for _, c := range slices.Concat(f.Cause, f.Victims(), f.Stalled) {
			if explained[c] == nil && (f.Level == strain.Alarm || first.Level < strain.Alarm) {
				explained[c] = first
			}
		}
	}
	return kept
}

// certainty puts the faults whose holders are seen before those that only name their waiters, and
// those before piles of tasks that are owed nothing.
func certainty(f *fault.Fault) int {
	switch {
	case f.Executors != nil:
		return -2
	case f.Root == nil || f.Weakest.Structural():
		return 4
	case f.Weakest != waitgraph.Unrelated:
		return 3
	case f.Cause[0].Purpose.Owed() && f.Cause[0].InApp():
		return 2
	case f.Cause[0].Purpose.Owed():
		return 1
	case f.Cause[0].Idle() && f.Rule != rules.UnsharedClient:
		return -3
	case f.Site.IsRuntime():
		return -1 // A library's task says more of whose they are than the runtime's timer beside it.
	}
	return 0
}

// explainer returns the fault that accounts for most of the tasks that f blames or, if it blames none, blocks.
func explainer(explained map[*cohort.Cohort]*fault.Fault, f *fault.Fault) *fault.Fault {
	tasks := f.Cause
	if len(tasks) == 0 {
		tasks = f.Stalled
	}
	covered, half := map[*fault.Fault]int{}, tasks.Count()/2
	for _, c := range tasks {
		if other := explained[c]; other != nil {
			// One pin does not explain another.
			if covered[other] += c.Count; covered[other] > half && (f.Kind != rules.Pinning || other.Kind != rules.Pinning || len(f.Cause) == 0) {
				return other
			}
		}
	}
	return nil
}

func sameSite(a, b *fault.Fault) bool {
	if a.Subject != "" || b.Subject != "" {
		return strings.TrimSuffix(a.Subject, "N") == strings.TrimSuffix(b.Subject, "N") // A recording keeps no thread's number.
	}
	return a.Site.Enclosing == b.Site.Enclosing && (a.Site.InApp() || a.Site == b.Site) && (a.Site.Func == b.Site.Func || !a.Site.IsMain)
}

// follows reports whether f is tasks that only keep company with those of another fault: they
// were started by them, or by the same code, or grow in step with them.
func follows(g *waitgraph.Graph, f, other *fault.Fault) bool {
	if f.Executors != nil && other.Executors != nil { // One client may have several pools.
		return inStep(f.Executors.Pools[len(f.Executors.Pools)-1], other.Executors.Pools[len(other.Executors.Pools)-1]) &&
			firstWord(f.Executors.Pattern) == firstWord(other.Executors.Pattern)
	}
	if other.Executors != nil && f.Kind == rules.Leak && len(f.Cause) > 0 && !f.Cause[0].InApp() && !f.Cause[0].Purpose.Owed() {
		return follows(g, other, f)
	}
	if f.Executors != nil && other.Kind == rules.Leak && len(other.Cause) > 0 {
		pools, name := f.Executors.Pools, ""
		for task := range other.Cause[:1].Tasks() {
			name = g.Symbols.Name(g.Now.Tasks[task].Name)
		}
		return firstWord(f.Executors.Pattern) == firstWord(name) || inStep(pools[len(pools)-1]-pools[0], g.Counts(other.Cause).Growth())
	}
	if f.Root == nil || f.Weakest.Structural() || len(other.Cause) == 0 {
		return false
	}
	lead, involved := f.Cause[0], cohort.Union(other.Cause, other.Victims())
	// A library's callers and its own tasks are blocked by one thing, and no stack links them.
	cause := other.Cause[0]
	sameLibrary := !lead.Top.IsRuntime() && !lead.Top.InApp() && lead.Top.Module == cause.Top.Module
	if sameLibrary && lead.Purpose.Owed() && (!lead.InApp() || !cause.InApp()) || f.Rule == rules.StuckCall && sameClient(lead, cause) {
		return true
	} else if f.Kind != rules.Leak {
		return false
	}
	if living := g.Lineage(f.Cause).Living; living.Most(involved.Members()) && (!lead.Purpose.Owed() || other.Kind != rules.Leak) {
		return true
	}
	growth, librarysOwn := g.Counts(f.Cause).Growth(), !lead.Purpose.Owed() && (!lead.InApp() || lead.Kind == graph.PlatformThread && lead.IsShallow())
	if librarysOwn && inStep(growth, g.Counts(involved).Growth()) {
		return true
	}
	return slices.ContainsFunc(involved.BySite(), func(set cohort.Set) bool {
		related := related(lead, set[0])
		if growth == 0 {
			return related && inStep(f.Cause.Count(), set.Count())
		}
		return (related || librarysOwn) && inStep(growth, g.Counts(set).Growth()) || related && lead.Idle()
	})
}

// sameClient reports whether two cohorts wait for answers through one library, and so most likely from one peer.
func sameClient(a, b *cohort.Cohort) bool {
	asks := func(c *cohort.Cohort) bool {
		return c.Purpose == callstack.ForReply && c.Callee() != nil && !c.Callee().IsRuntime()
	}
	return asks(a) && asks(b) && a.Callee().Module == b.Callee().Module && a.Top == b.Top
}

func firstWord(name string) string {
	word, _, _ := strings.Cut(name, "-")
	return word
}

// related reports whether two cohorts belong to one library, starter or type, or one runs the other's function.
func related(a, b *cohort.Cohort) bool {
	return !a.InApp() && (a.Site.Module == b.Site.Module || b.Callee() != nil && a.Entry.Package == b.Callee().Package) ||
		a.Kind == graph.Goroutine && a.Starter.Known() && a.Starter.Enclosing == b.Starter.Enclosing ||
		a.Site.Owner != "" && a.Site.Owner == b.Site.Owner ||
		a.Entry.Enclosing == b.Site.Enclosing || b.Entry.Enclosing == a.Site.Enclosing || b.Starter.Known() && b.Starter.Enclosing == a.Site.Enclosing
}

// inStep reports whether one number is about a small whole multiple of the other.
func inStep(a, b int) bool {
	ratio := float64(max(a, b)) / float64(max(min(a, b), 1))
	return min(a, b) >= threshold.Several && ratio < threshold.LongQueue && math.Abs(ratio-math.Round(ratio)) <= threshold.Negligible*ratio
}

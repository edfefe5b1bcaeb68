package waitgraph

import (
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/threshold"
)

// A codeIndex lists the cohorts that are in each function, type, package and library. The smallest
// come first, since holders are few and the rare stack is the one that matters.
type codeIndex struct{ byName map[string]*cohort.Set }

func namesOf(f *callstack.Func) []string {
	if f.IsGeneric() {
		return []string{f.Enclosing}
	}
	return []string{f.Enclosing, f.OuterClass(), f.Package + " ", f.Module + "/"}
}

func (g *Graph) index() *codeIndex {
	if g.code != nil {
		return g.code
	}
	g.code = &codeIndex{byName: map[string]*cohort.Set{}}
	lists := make([][]*cohort.Set, g.Functions())
	for _, c := range slices.Backward(g.Cohorts) {
		if c.Flags.Has(graph.System | graph.Carrier | graph.Stale | graph.Unstarted) {
			continue
		}
		for _, f := range c.Calls() {
			if lists[f.Serial()] == nil {
				lists[f.Serial()] = g.code.listsOf(f.Func)
			}
			for _, list := range lists[f.Serial()] {
				if n := len(*list); n == 0 || n < threshold.MaxCandidates && (*list)[n-1] != c {
					*list = append(*list, c)
				}
			}
		}
	}
	delete(g.code.byName, "")
	return g.code
}

func (x *codeIndex) listsOf(f *callstack.Func) []*cohort.Set {
	var lists []*cohort.Set
	for _, name := range namesOf(f) {
		if x.byName[name] == nil {
			x.byName[name] = &cohort.Set{}
		}
		lists = append(lists, x.byName[name])
	}
	return lists
}

// neighbours returns the cohorts that share code with the frames by which c waits, c among them.
func (g *Graph) neighbours(c *cohort.Cohort) cohort.Set {
	var lists []cohort.Set
	wide, most := true, threshold.MaxCandidates
	if g.compared > threshold.MaxComparisons {
		most = threshold.FewCandidates
	}
	for _, f := range c.Inner(threshold.CallerDepth + c.SiteDepth - c.TopDepth) {
		names := namesOf(f.Func)
		if !wide {
			names = names[:1]
		}
		wide = wide && f.IsGeneric()
		for _, name := range names {
			if list := g.index().byName[name]; list != nil {
				lists = append(lists, (*list)[:min(len(*list), most)])
			}
		}
	}
	return cohort.Union(lists...)
}

// Beside returns the cohorts that wait in a function or type that c is in.
func (g *Graph) Beside(c *cohort.Cohort) cohort.Set {
	var lists []cohort.Set
	for _, f := range c.Calls() {
		if list := g.index().byName[f.OuterClass()]; list != nil && !f.IsGeneric() {
			lists = append(lists, *list)
		}
	}
	return cohort.Union(lists...).Where(func(other *cohort.Cohort) bool {
		return pathOf(other.Stack, true).compare(c.Stack, 0).Relation >= SameType
	})
}

// Shares reports whether tasks that came by another way than c are in the function of one of its frames.
func (g *Graph) Shares(c *cohort.Cohort, f *callstack.Frame) bool {
	callerIn := func(s *callstack.Stack) *callstack.Func {
		return s.At(min(s.Index(func(other *callstack.Frame) bool { return other.Enclosing == f.Enclosing })+1, len(s.IDs)-1)).Func
	}
	list := g.index().byName[f.Enclosing]
	return list != nil && list.Any(func(other *cohort.Cohort) bool { return callerIn(other.Stack) != callerIn(c.Stack) })
}

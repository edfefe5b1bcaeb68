package waitgraph

import (
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/threshold"
)

// addLoops follows the tasks that compute in every snapshot. Each is caught in another function every
// time, so they are sorted by the innermost one that they never leave.
func (g *Graph) addLoops() {
	computing := g.Ever.Where(func(c *cohort.Cohort) bool { return c.Computes() && !c.Idle() && c.Site.Known() })
	if len(g.Moments) < 2 || !g.Now.Evidence.Has(graph.Identities) || computing.Count() > threshold.Vast {
		return
	}
	seenIn := map[cohort.Key]cohort.Set{}
	for _, c := range computing {
		for _, here := range c.History {
			for _, task := range here.Tasks {
				key := cohort.KeyOf(g.Moments[here.Moment].Tasks[task].ID, c.Kind)
				seenIn[key] = append(seenIn[key], c)
			}
		}
	}
	var loops []*Resource
	for task, c := range computing.Tasks() {
		seen := seenIn[cohort.KeyOf(g.Now.Tasks[task].ID, c.Kind)]
		if len(seen) < min(len(g.Moments), threshold.TrendPoints) {
			continue
		}
		if loop := commonFrame(c, seen); loop != nil && !slices.ContainsFunc(loops, func(r *Resource) bool { return r.Loop.Func == loop.Func }) {
			loops = append(loops, &Resource{Kind: Nothing, Loop: loop})
		}
	}
	// A few tasks are caught in one helper every time by chance, so the outermost loop takes them all.
	for _, r := range loops {
		r.Waiters = computing.Where(func(c *cohort.Cohort) bool { return withinJob(c, r.Loop.Func) })
	}
	slices.SortStableFunc(loops, func(a, b *Resource) int { return b.Waiters.Count() - a.Waiters.Count() })
	var taken cohort.Set
	for _, r := range loops[:min(len(loops), threshold.MaxQueues)] {
		if r.Waiters.Without(taken).Count() > 0 {
			g.Resources, g.loops, taken = append(g.Resources, r), append(g.loops, r), cohort.Union(taken, r.Waiters)
		}
	}
}

// commonFrame returns the innermost frame of c, from its site on, whose function is within the job of all the others; or nil.
func commonFrame(c *cohort.Cohort, others cohort.Set) *callstack.Frame {
	for depth, f := range c.Calls() {
		if depth >= c.SiteDepth && f.InApp() == c.InApp() && !f.IsRuntime() && !others.Any(func(other *cohort.Cohort) bool { return !withinJob(other, f.Func) }) {
			return f
		}
	}
	return nil
}

// withinJob reports whether c is in a function, other than a distant entry, which takes one job after another.
func withinJob(c *cohort.Cohort, function *callstack.Func) bool {
	depth := c.Index(func(f *callstack.Frame) bool { return f.Func == function })
	return depth >= 0 && (depth < c.SiteDepth+threshold.CallerDepth || function != c.Entry.Func)
}

// LoopOf returns the loop that all of some tasks compute in, or nil.
func (g *Graph) LoopOf(s cohort.Set) *Resource {
	if i := slices.IndexFunc(g.loops, func(r *Resource) bool { return len(s.Without(r.Waiters)) == 0 }); i >= 0 {
		return g.loops[i]
	}
	return nil
}

// Progress is [progress.Judge.Progress], but a task that stays in a loop gets nowhere, though its stack changes.
func (g *Graph) Progress(s cohort.Set) progress.Progress {
	if loop := g.LoopOf(s); loop != nil && s.Count() == loop.Count() {
		s = loop.Waiters
	}
	if len(s) != 1 {
		return g.Judge.Progress(s)
	}
	// One cohort is a candidate for many resources.
	p, known := g.followed[s[0]]
	if !known {
		p = g.Judge.Progress(s)
		g.followed[s[0]] = p
	}
	return p
}

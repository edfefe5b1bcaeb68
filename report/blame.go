package report

import (
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/waitgraph"
)

// A blame says which findings blame which tasks, and which they block.
type blame struct {
	blamed, blocked map[*cohort.Cohort][]string

	// Where the dump names the tasks at fault, the others with the same stack are not blamed.
	singled map[graph.TaskIndex][]string
}

func (a *analysis) blame(causes []identified) *blame {
	b := &blame{map[*cohort.Cohort][]string{}, map[*cohort.Cohort][]string{}, map[graph.TaskIndex][]string{}}
	for _, f := range causes {
		named := a.namedCulprits(f)
		for _, task := range named {
			b.singled[task] = append(b.singled[task], f.id)
		}
		for _, c := range f.Cause {
			if len(named) == 0 {
				b.blamed[c] = append(b.blamed[c], f.id)
			} else if r := a.Awaited(c); r == f.Root || slices.Contains(f.Cycle, r) {
				b.blocked[c] = append(b.blocked[c], f.id)
			}
		}
		for _, c := range f.Victims() {
			b.blocked[c] = append(b.blocked[c], f.id)
		}
	}
	return b
}

// roles returns the findings that blame some tasks of a cohort, and those that block them.
func (b *blame) roles(c *cohort.Cohort, singling []string) (causeOf, victimOf []string) {
	for _, id := range b.blocked[c] {
		if !slices.Contains(singling, id) {
			victimOf = append(victimOf, id)
		}
	}
	return slices.Concat(b.blamed[c], singling), victimOf
}

// namedCulprits returns the members of a proved cycle, or the stated owners of the lock at fault.
func (a *analysis) namedCulprits(f identified) []graph.TaskIndex {
	switch {
	case f.Root == nil:
		return nil
	case len(f.Cycle) > 0:
		return a.Holding(f.Root).Cycle
	}
	atFault := f.Cause.Members()
	return slices.DeleteFunc(a.statedOwners(f.Root), func(task graph.TaskIndex) bool { return !atFault(a.Of(task)) })
}

// statedOwners returns the tasks that the dump says hold a lock. One that waits at the same place for
// another object's lock is only a link in the queue.
func (a *analysis) statedOwners(r *waitgraph.Resource) []graph.TaskIndex {
	if r.Kind != waitgraph.Lock || a.Holding(r).Relation != waitgraph.Stated {
		return nil
	}
	holds := a.Holding(r).Holders.Members()
	var owners []graph.TaskIndex
	for task := range r.Waiters.Tasks() {
		if owner, ok := a.Owner(task); ok && holds(a.Of(owner)) {
			owners = append(owners, owner)
		}
	}
	slices.Sort(owners)
	return slices.Compact(owners)
}

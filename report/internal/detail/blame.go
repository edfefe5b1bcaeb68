package detail

import (
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/model"
	"taskdump/report/internal/waitgraph"
)

// A blame says which findings blame which tasks, and which they block.
type blame struct {
	blamed, blocked map[*cohort.Cohort][]string

	// Where the dump names the tasks at fault, the others with the same stack are not blamed.
	singled map[graph.TaskIndex][]string
}

func (d *detailer) blame(causes []fault.Identified) *blame {
	b := &blame{map[*cohort.Cohort][]string{}, map[*cohort.Cohort][]string{}, map[graph.TaskIndex][]string{}}
	for _, f := range causes {
		named := d.namedCulprits(f)
		for _, task := range named {
			b.singled[task] = append(b.singled[task], f.ID)
		}
		for _, c := range f.Cause {
			if len(named) == 0 {
				b.blamed[c] = append(b.blamed[c], f.ID)
			} else if r := d.Awaited(c); r == f.Root || slices.Contains(f.Cycle, r) {
				b.blocked[c] = append(b.blocked[c], f.ID)
			}
		}
		for _, c := range f.Victims() {
			b.blocked[c] = append(b.blocked[c], f.ID)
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
func (d *detailer) namedCulprits(f fault.Identified) []graph.TaskIndex {
	switch {
	case f.Root == nil:
		return nil
	case len(f.Cycle) > 0:
		return d.Holding(f.Root).Cycle
	}
	atFault := f.Cause.Members()
	return slices.DeleteFunc(d.statedOwners(f.Root), func(task graph.TaskIndex) bool { return !atFault(d.Of(task)) })
}

// statedOwners returns the tasks that the dump says hold a lock. One that waits at the same place for
// another object's lock is only a link in the queue.
func (d *detailer) statedOwners(r *waitgraph.Resource) []graph.TaskIndex {
	if r.Kind != waitgraph.Lock || d.Holding(r).Relation != waitgraph.Stated {
		return nil
	}
	holds := d.Holding(r).Holders.Members()
	var owners []graph.TaskIndex
	for task := range r.Waiters.Tasks() {
		if owner, ok := d.Owner(task); ok && holds(d.Of(owner)) {
			owners = append(owners, owner)
		}
	}
	slices.Sort(owners)
	return slices.Compact(owners)
}

// KeepOnly takes out the mentions of supposed findings that did not stand.
func KeepOnly(d *model.Detail, findings []model.Finding) {
	prune := func(ids []string) []string {
		var kept []string
		for _, id := range ids {
			if slices.ContainsFunc(findings, func(f model.Finding) bool { return f.ID == id }) {
				kept = append(kept, id)
			}
		}
		return kept
	}
	for i := range d.Stacks {
		stack := &d.Stacks[i]
		stack.CauseOf, stack.VictimOf = prune(stack.CauseOf), prune(stack.VictimOf)
	}
}

package join

import "taskdump/graph"

// A copier copies the parts of one snapshot into a builder, and keeps their references in step.
type copier struct {
	*graph.Snapshot
	to     *graph.Builder
	pools  []graph.PoolID    // the new id of each pool
	copied []graph.TaskIndex // the new index of each task, plus one; zero if it was left out
}

func newCopier(from *graph.Snapshot, to *graph.Builder) *copier {
	d := &copier{Snapshot: from, to: to, pools: make([]graph.PoolID, max(len(from.Pools), 1)), copied: make([]graph.TaskIndex, len(from.Tasks))}
	for i := 1; i < len(from.Pools); i++ {
		d.pools[i] = to.AddPool(from.Pools[i])
	}
	return d
}

func (d *copier) shape(i int) graph.Shape { return d.Groups[d.Tasks[i].Group].Shape }

// task returns task i with its pool renumbered for the builder.
func (d *copier) task(i int) graph.Task {
	task := d.Tasks[i]
	task.Pool = d.pools[task.Pool]
	return task
}

// add adds a task that takes the place of task i, and so has its locks and receivers.
func (d *copier) add(i int, task graph.Task, shape graph.Shape) {
	task.Group = d.to.Group(shape)
	d.copied[i] = d.to.AddTask(task) + 1
}

func (d *copier) copy(i int) { d.add(i, d.task(i), d.shape(i)) }

// unlisted returns, for each group, how many of its tasks are only counted.
func (d *copier) unlisted() []int {
	counts := make([]int, len(d.Groups))
	for i, group := range d.Groups {
		counts[i] = group.Count
	}
	for _, task := range d.Tasks {
		counts[task.Group]--
	}
	return counts
}

func (d *copier) copyUnlisted() {
	for i, count := range d.unlisted() {
		addCount(d.to, d.Groups[i].Shape, count)
	}
}

func addCount(to *graph.Builder, shape graph.Shape, count int) {
	if count > 0 {
		to.AddCount(to.Group(shape), count)
	}
}

// copyEdges copies the holdings, receivers and targets of the tasks that were added.
func (d *copier) copyEdges() {
	d.to.AppendRenumbered(d.Targets, d.copied)
	for _, holding := range d.Holdings {
		if index := d.copied[holding.Task]; index != 0 {
			holding.Task = index - 1
			d.to.Holdings = append(d.to.Holdings, holding)
		}
	}
	d.to.Receivers.AddChanged(&d.Receivers, func(r *graph.Receiver) bool {
		index := d.copied[r.Task]
		r.Task = index - 1
		return index != 0
	})
}

package arrange

import (
	"fmt"
	"slices"
	"strings"

	"taskdump/graph"
)

// An instance is clusters that belong together: one alone, the runs of a process that restarted, or
// those that are either replicas or a series.
type instance struct {
	clusters []*cluster
	restarts []string // for runs, what to say of each after the first
	apart    bool     // in doubt, the names suggest replicas

	name      string
	partNames []string // for those in doubt
}

func (i *instance) inDoubt() bool { return len(i.clusters) > 1 && i.restarts == nil }

// finish puts the instance's processes together.
func (i *instance) finish() []*graph.Process {
	processes := make([]*graph.Process, len(i.clusters))
	for at, c := range i.clusters {
		if i.restarts != nil || i.inDoubt() && !i.apart {
			c.apartBecause = "" // There is more to be said.
		}
		processes[at] = c.finish()
	}
	switch {
	case i.restarts != nil:
		for at, sentence := range i.restarts {
			processes[at+1].Grouping = slices.Insert(processes[at+1].Grouping, 0, sentence)
		}
		numberRuns(processes, i.name)
	case i.inDoubt():
		return i.finishInDoubt(processes)
	default:
		processes[0].Name = i.name
		processes[0].Doubt = doubtRestart(processes[0])
	}
	return processes
}

func (i *instance) finishInDoubt(parts []*graph.Process) []*graph.Process {
	doubt := doubtReplicas(parts)
	whole := doubt.Whole
	whole.Name, whole.Grouping = i.name, []string{fmt.Sprintf("%d files are taken for one process: their names differ only in a number.", len(i.files()))}
	for at, part := range parts {
		if part.Name = i.partNames[at]; i.apart {
			part.Doubt = doubt
		} else {
			part.Grouping = slices.Insert(part.Grouping, 0, doubt.Question)
		}
	}
	if i.apart {
		return parts
	}
	if !countsSnapshots(i.clusters) {
		whole.Doubt = doubt
	}
	return []*graph.Process{whole}
}

func (i *instance) files() []*file {
	var files []*file
	for _, c := range i.clusters {
		files = append(files, c.files...)
	}
	return files
}

func numberRuns(runs []*graph.Process, name string) {
	for i, run := range runs {
		run.Name, run.Run, run.Restarted = fmt.Sprintf("%s (run %d)", name, i+1), i+1, i+1 < len(runs)
	}
}

func (c *cluster) finish() *graph.Process {
	p := c.process
	line := mergeTimelines(p, c.series)
	for _, e := range line.entries {
		p.Snapshots = append(p.Snapshots, e.Snapshot)
	}
	p.Recordings = mergeChunks(p.Recordings)
	p.Writer, p.Grouping = strings.TrimSpace(c.writer), c.explain(line)
	return p
}

package arrange

import "taskdump/graph"

// A formatSeries is the dumps of a process in one format.
type formatSeries struct {
	format  form
	subject subject
	entries []*seriesEntry // none for recordings

	// A new dump is compared with the first and the latest. Comparing it with all would make a long series quadratic.
	first, latest processFingerprint
}

// A seriesEntry is a snapshot and what is known of its place in a series.
type seriesEntry struct {
	*graph.Snapshot
	in        *file
	highestID graph.TaskID // of a full goroutine dump; otherwise zero
	final     bool         // the process died with this dump
	joined    bool
}

func (t *formatSeries) absorb(other *formatSeries) {
	if t.entries = append(t.entries, other.entries...); t.subject.name == "" {
		t.subject = other.subject
	}
	if other.latest.Detail() >= t.latest.Detail() {
		t.latest = other.latest
	}
}

// A long series keeps single tasks only at its ends, where rules compare them; all of it keeps its groups.
const (
	maxListedTasks = 1 << 20
	keptOldest     = 1
	keptNewest     = 3
)

func (c *cluster) dropMiddleTasks() {
	for _, t := range c.series {
		if c.listed <= maxListedTasks || len(t.entries) <= keptOldest+keptNewest {
			continue
		}
		t.date()
		t.sort(c.process)
		for _, e := range t.entries[keptOldest : len(t.entries)-keptNewest] {
			if len(e.Tasks) > 0 && c.listed > maxListedTasks {
				c.listed -= len(e.Tasks)
				e.Tasks, e.Holdings, e.Receivers, e.Mounts, e.Targets = nil, nil, graph.Receivers{}, nil, graph.Targets{}
				e.Evidence &^= graph.Identities | graph.Creators | graph.CPUTimes | graph.MonitorOwners | graph.LockOwners | graph.WaitTargets
				c.countsOnly++
			}
		}
	}
}

package progress

import (
	"taskdump/graph"
	"taskdump/report/internal/cohort"
)

// Counted returns the snapshots that the [Judge.Counts] of a set are from.
func (j Judge) Counted(s cohort.Set) []*graph.Snapshot {
	_, places := j.count(s)
	var snapshots []*graph.Snapshot
	for moment, place := range places {
		if place >= 0 {
			snapshots = append(snapshots, j.Moments[moment])
		}
	}
	return snapshots
}

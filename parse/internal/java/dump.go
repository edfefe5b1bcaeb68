package java

import (
	"slices"

	"taskdump/graph"
)

// MadeUpID turns a hash into the id of a task whose dump gives it none. It lies above any id that
// a runtime hands out, and is still exact as a JSON number.
func MadeUpID(hash uint64) graph.TaskID {
	const bit = 1 << 52
	return graph.TaskID(bit | hash&(bit-1))
}

// maxSnapshots bounds the snapshots of one process in one stream. A watchdog can log one a second
// for days.
const maxSnapshots = 2000

// AddSnapshot appends a snapshot to dump. Past the limit it takes the last one's place, so that
// both the start of a trouble and its present state are kept.
func AddSnapshot(dump *graph.Dump, snapshot *graph.Snapshot) {
	const message = "there are more than 2,000 dumps; only the earliest ones and the last are kept"
	if len(dump.Snapshots) < maxSnapshots {
		dump.Snapshots = append(dump.Snapshots, snapshot)
		return
	}
	dump.Snapshots[maxSnapshots-1] = snapshot
	LoseOnce(dump, message)
}

// LoseOnce records a loss that is not about any one place, unless it is on record already.
func LoseOnce(dump *graph.Dump, message string) {
	if !slices.Contains(dump.Problems, graph.Problem{Message: message}) {
		dump.Lose("", message)
	}
}

// Package tasklimit keeps a snapshot of any size within a few hundred megabytes.
package tasklimit

import "taskdump/graph"

const (
	// MaxListed is the number of tasks past which a snapshot only counts those that join a large group.
	MaxListed = 2_000_000

	largeGroup = 1000 // A smaller group may hold the one task that all others wait for.
)

// CountInstead counts a task in its group without listing it, if the snapshot is full and the group is a
// large group. Otherwise the caller must add it.
func CountInstead(b *graph.Builder, task graph.Task) bool {
	if len(b.Tasks) < MaxListed {
		return false
	}
	group := &b.Groups[task.Group]
	if group.Count < largeGroup {
		return false
	}
	group.Count++
	group.MinAge, group.MaxAge = min(group.MinAge, task.Age), max(group.MaxAge, task.Age)
	return true
}

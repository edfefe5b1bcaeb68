package tasklimit

import (
	"testing"

	"taskdump/graph"
)

func TestFullSnapshotStillListsRareTasks(t *testing.T) {
	b := graph.NewBuilder(graph.Identities)
	b.Tasks = make([]graph.Task, 0, MaxListed+1)
	many, rare := b.Group(graph.Shape{Kind: graph.Goroutine}), b.Group(graph.Shape{Kind: graph.Goroutine, Wait: graph.WaitLock})
	add := func(task graph.Task) {
		if !CountInstead(b, task) {
			b.AddTask(task)
		}
	}
	for range MaxListed {
		add(graph.Task{Group: many})
	}
	add(graph.Task{Group: many, Age: 60})
	add(graph.Task{Group: rare, ID: 7})
	if b.Total() != MaxListed+2 || len(b.Tasks) != MaxListed+1 || b.Tasks[MaxListed].ID != 7 || b.Groups[many].MaxAge != 60 {
		t.Errorf("%d of %d tasks are listed, in the groups %+v", len(b.Tasks), b.Total(), b.Groups)
	}
}

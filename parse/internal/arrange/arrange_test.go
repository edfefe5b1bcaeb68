package arrange

import (
	"fmt"
	"testing"

	"taskdump/graph"
)

func TestLongSeriesKeepsTasksOnlyAtItsEnds(t *testing.T) {
	const dumps, tasks = 8, maxListedTasks / 4
	var sorter Sorter
	for i := range dumps {
		dump, builder := graph.NewDump("test", graph.Go), graph.NewBuilder(graph.AllGoroutines|graph.Identities)
		group := builder.Group(graph.Shape{Kind: graph.Goroutine})
		for id := range tasks + i {
			builder.AddTask(graph.Task{ID: graph.TaskID(id + 1), Group: group})
		}
		dump.Snapshots = append(dump.Snapshots, builder.Snapshot)
		sorter.Add(Piece{Dump: dump, Path: fmt.Sprint("dump-", i)})
	}
	for i, s := range sorter.Processes()[0].Snapshots {
		kept := i < keptOldest || i >= dumps-keptNewest
		if s.Total() != tasks+i || (len(s.Tasks) > 0) != kept || s.Evidence.Has(graph.Identities) != kept {
			t.Errorf("snapshot %d counts %d tasks and lists %d", i, s.Total(), len(s.Tasks))
		}
	}
}

package arrange

import (
	"fmt"
	"slices"
	"testing"

	"taskdump/graph"
)

func TestCompare(t *testing.T) {
	if names := []string{"a", "a.txt", "a-02.txt", "a-2.txt", "a-10.txt", "b1/9", "b01/10"}; !slices.IsSortedFunc(names, Compare) {
		t.Errorf("got %q", slices.SortedFunc(slices.Values(names), Compare))
	}
}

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

func TestSubjects(t *testing.T) {
	for same, pairs := range map[bool][][2]string{
		true: {
			{"dump.txt", "dump2.txt"}, {"a.txt", "b.txt"}, {"cart-first.txt", "cart-second.txt"}, {"cartBefore.prof", "cartAfter.prof"},
			{"cart-1.debug2.txt", "cart-2.debug2.txt.gz"}, {"cart-0s.txt", "cart-5min.txt"}, {"cart_10-59-58.txt", "cart_11-00-08.txt"},
			{"goroutine.txt", "goroutine (1).txt"}, {"t0.pb.gz", "t1.pb.gz"}, {"pprof.cart.goroutine.001.pb.gz", "pprof.cart.goroutine.002.pb.gz"},
			{"cart-x2kqp-20260502T100000Z.txt", "cart-x2kqp-20260502T100030Z.txt"}, {"jstack_1_1777000000", "jstack_2_1777000010"},
			{"javacore.20260317.094107.4120.0001.txt", "javacore.20260317.094137.4120.0002.txt"}, {"cart-10h59.txt", "cart-11h04.txt"},
		},
		false: {
			{"web-6d9f7-c7tzn.goroutine.txt", "web-6d9f7-x2kqp.goroutine.txt"}, {"cart.txt", "search.txt"}, {"node1.txt", "node2.txt"},
			{"pod-a.txt", "pod-b.txt"}, {"10.0.3.7.txt", "10.0.3.8.txt"}, {"web-0-20260502-100000", "web-1-20260502-100001"},
			{"previous.log", "current.log"}, {"pods/a/g-1.txt", "pods/b/g-2.txt"},
		},
	} {
		for _, pair := range pairs {
			if a, b := subjectOf(pair[0]), subjectOf(pair[1]); (a == b) != same {
				t.Errorf("%q have the subjects %q and %q", pair, a, b)
			}
		}
	}
}

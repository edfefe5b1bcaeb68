package graph_test

import (
	"fmt"

	"taskdump/graph"
)

// A parser interns each stack, and adds its tasks to a snapshot by shape.
func ExampleBuilder() {
	symbols := graph.NewSymbols()
	reserve := symbols.InternFrame(symbols.InternString("stock.Warehouse.reserve"), symbols.InternString("Warehouse.java"), 41)
	shape := graph.Shape{
		Stack: symbols.InternStack([]graph.FrameID{reserve}),
		Kind:  graph.VirtualThread, Wait: graph.WaitNetwork, Hold: graph.HoldsCarrier,
	}

	builder := graph.NewBuilder(graph.AllVirtualThreads | graph.Identities)
	for id := range graph.TaskID(4) {
		builder.AddTask(graph.Task{ID: 100 + id, Group: builder.Group(shape)})
	}

	for _, group := range builder.Groups {
		fmt.Println(group.Count, group.State(), "on a", group.Wait, "in", symbols.Function(symbols.Stack(group.Stack)[0]), "- pinned:", group.Pinned())
	}
	// Output: 4 blocked on a socket in stock.Warehouse.reserve - pinned: true
}

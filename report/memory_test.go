package report_test

import (
	"testing"

	"taskdump/graph"
	"taskdump/report/internal/sketch"
)

// These shapes have the facts that only a Go process's memory gives.

func TestAgesInSecondsShowAHungCallInOneSnapshot(t *testing.T) {
	const query = "net.(*conn).Read example.org/db.(*Conn).Query@v1:40 main.(*Shop).price:12 main.(*Shop).ServeHTTP:8 net/http.(*conn).serve"
	calls := func(hung, fresh string) *graph.Process {
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitNetwork, IDs: hung, Age: 25, Frames: query},
			sketch.Tasks{Wait: graph.WaitNetwork, IDs: fresh, Age: 2, Frames: query})
	}
	expect(t, calls("1-20", "21-25"), "leak main.(*Shop).price")
	expect(t, calls("1-3", "4-40"))
}

func TestASelectThatIsKnownToSendIsLeftByItsCreator(t *testing.T) {
	results := func(flags graph.Flags) *graph.Process {
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitSelect, Flags: flags, IDs: "10-30", Parent: 2, Age: 200, Frames: "main.search.func1:12"})
	}
	expect(t, results(graph.Sending), "leak main.search.func1")
	expect(t, results(0))
}

package report_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"taskdump/graph"
	"taskdump/report"
	"taskdump/report/internal/sketch"
)

func analyze(p *graph.Process) *report.Report {
	return report.Analyze(&graph.Incident{Processes: []*graph.Process{p}}, report.Options{})
}

func ids(p *graph.Process) (all []string) {
	for _, f := range analyze(p).Findings {
		all = append(all, f.ID)
	}
	return all
}

func TestTheSameMistakeInAnotherFunctionHasAnotherID(t *testing.T) {
	unended := func(function string) []string {
		return ids(sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitSelect, IDs: "20-80", Age: 240, Frames: "database/sql.(*DB).conn database/sql.(*DB).BeginTx " + function + " net/http.serverHandler.ServeHTTP"},
			sketch.Tasks{Wait: graph.WaitReceive, IDs: "10-17", Age: 300, Parent: 5, Frames: "database/sql.(*Tx).awaitDone"},
		))
	}
	post, moved, other := unended("main.post:27"), unended("main.post:31"), unended("main.transfer:27")
	if len(post) != 1 || !slices.Equal(post, moved) || len(other) != 1 || post[0] == other[0] {
		t.Errorf("got %v, on another line %v, and in another function %v", post, moved, other)
	}
}

// recording draws a flight recording of virtual threads that were pinned on these stacks.
func recording(stacks ...string) *graph.Process {
	tasks := []sketch.Tasks{{IDs: "1"}}
	for _, frames := range stacks {
		tasks = append(tasks, sketch.Tasks{IDs: "1", Frames: frames})
	}
	p := sketch.Process(graph.VirtualThread, tasks...)
	r := &graph.Recording{Evidence: graph.PinEvents | graph.LockDelays, Window: 3 * time.Second, Carriers: 2}
	for _, group := range p.Snapshots[0].Groups[1:] {
		key := graph.WaitKey{Stack: group.Stack, Event: graph.EventPinned, Kind: graph.VirtualThread, Wait: graph.WaitSleep}
		r.Waits = append(r.Waits, graph.TimedWait{WaitKey: key, Count: 15, Total: 1500 * time.Millisecond, Max: 100 * time.Millisecond})
	}
	p.Snapshots, p.Recordings = nil, []*graph.Recording{r}
	return p
}

func pinnedIn(function string) string {
	return "java.lang.Thread.sleep a.b.Shop.fetch:3 a.b.Shop.lambda$" + function + "$0:8 java.util.concurrent.ConcurrentHashMap.computeIfAbsent a.b.Shop." + function + ":8"
}

func TestASecondPinThroughTheSameHelperHasItsOwnID(t *testing.T) {
	one, two := ids(recording(pinnedIn("price"))), ids(recording(pinnedIn("price"), pinnedIn("stock")))
	if len(one) != 1 || len(two) != 2 || two[0] == two[1] || !slices.Contains(two, one[0]) {
		t.Errorf("one site gives %v, and two give %v", one, two)
	}
}

func TestARecordingCannotClearVirtualThreadsOfLockDelay(t *testing.T) {
	r := analyze(recording())
	if v := r.Verdict(); v.Clear || !slices.ContainsFunc(r.Processes[0].NotChecked, func(gap report.Gap) bool {
		return strings.Contains(gap.What, "lock delay of virtual threads")
	}) {
		t.Errorf("%q, and not checked: %v", v.Text, r.Processes[0].NotChecked)
	}
}

func TestAGoDumpWithoutAgesSaysSo(t *testing.T) {
	for age, want := range map[graph.Seconds]bool{0: true, 60: false} {
		gaps := analyze(sketch.Process(graph.Goroutine, sketch.Tasks{Wait: graph.WaitReceive, IDs: "1", Age: age, Frames: "main.wait:3"})).Processes[0].NotChecked
		if slices.ContainsFunc(gaps, func(gap report.Gap) bool { return strings.Contains(gap.What, "how long the waits") }) != want {
			t.Errorf("with an age of %d s, not checked: %v", age, gaps)
		}
	}
}

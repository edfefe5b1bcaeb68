package report_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"taskdump/graph"
	"taskdump/report"
	"taskdump/report/internal/sketch"
	"taskdump/report/internal/threshold"
)

func TestACancelledAnalysisGivesItsCauseAndNoReport(t *testing.T) {
	idle := sketch.Process(graph.Goroutine, sketch.Tasks{Wait: graph.WaitReceive, IDs: "1-5", Frames: "main.work:3"})
	ctx, cancel := context.WithCancelCause(t.Context())
	gone := errors.New("the client has gone")
	cancel(gone)
	if r, err := report.AnalyzeContext(ctx, &graph.Incident{Processes: []*graph.Process{idle}}, report.Options{}); r != nil || !errors.Is(err, gone) {
		t.Errorf("got %v, %v", r, err)
	}
}

// The holder waits on the same line as thousands of bystanders, and only a caller further out tells it from them.
func TestTheHolderIsFoundAmongAVastNumberOfStacks(t *testing.T) {
	const read = "net.(*conn).Read main.fetch:5 "
	var all []sketch.Tasks
	for i := 1; i <= threshold.MaxStacks; i++ {
		id := fmt.Sprint(1000 + i)
		all = append(all, sketch.Tasks{Wait: graph.WaitNetwork, IDs: id, Frames: read + "main.route:" + id + " main.serve:2"})
	}
	all = append(all,
		sketch.Tasks{Wait: graph.WaitLock, IDs: "1-40", Frames: "sync.(*Mutex).Lock main.(*Rates).get:10 main.route:7 main.serve:2"},
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "41", Frames: read + "main.(*Rates).get:14 main.route:7 main.serve:2"})
	expect(t, sketch.Process(graph.Goroutine, all...), "contention main.(*Rates).get")
	r := report.Analyze(&graph.Incident{Processes: []*graph.Process{sketch.Process(graph.Goroutine, all...)}}, report.Options{})
	if site := r.Findings[0].Site; site.Line != 14 || r.Processes[0].Groups[0].Tasks != threshold.MaxStacks+1 {
		t.Errorf("got line %d and groups %+v", site.Line, r.Processes[0].Groups)
	}
}

package progress_test

import (
	"slices"
	"testing"
	"time"

	"taskdump/graph"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/sketch"
)

func judge(kind graph.TaskKind, tasks sketch.Tasks) progress.Progress {
	tasks.Wait, tasks.Frames = max(tasks.Wait, graph.WaitLock), "a.b.Orders.place"
	j := progress.Judge{Process: sketch.Cohorts(kind, tasks)}
	return j.Progress(j.Ever)
}

func TestMotionAndSize(t *testing.T) {
	for _, test := range []struct {
		name   string
		tasks  sketch.Tasks
		motion progress.Motion
		size   progress.Size
	}{
		{"one dump", sketch.Tasks{IDs: "1-9"}, progress.UnknownMotion, progress.UnknownSize},
		{"one dump with ages", sketch.Tasks{IDs: "1-9", Age: 60}, progress.Stuck, progress.UnknownSize},
		{"a pile", sketch.Tasks{IDs: "1-10 | 1-20 | 1-30"}, progress.Stuck, progress.Growing},
		{"a pile among short waits", sketch.Tasks{IDs: "1-10 90-95 | 1-20 70-75 | 1-30 80-85"}, progress.Stuck, progress.Growing},
		{"a queue", sketch.Tasks{IDs: "1-20 | 11-40 | 21-60"}, progress.Moving, progress.Growing},
		{"churn", sketch.Tasks{IDs: "1-10 | 11-20 | 21-30"}, progress.Moving, progress.Steady},
		{"warm-up", sketch.Tasks{IDs: "1-10 | 1-40 | 1-41"}, progress.Stuck, progress.Steady},
		{"a backlog that drains", sketch.Tasks{IDs: "1-30 | 11-30 | 21-30"}, progress.Moving, progress.Draining},
		{"absent from the middle dump", sketch.Tasks{IDs: "1-9 | 10 | 1-9"}, progress.Moving, progress.Steady},
		{"CPU time in an untimed wait", sketch.Tasks{IDs: "1-9 | 1-9 | 1-9", CPU: 5}, progress.Moving, progress.Steady},
		{"CPU time in a timed loop", sketch.Tasks{IDs: "1-9 | 1-9 | 1-9", CPU: 5, Flags: graph.Timed}, progress.Stuck, progress.Steady},
	} {
		if p := judge(graph.PlatformThread, test.tasks); p.Motion != test.motion || p.Size != test.size {
			t.Errorf("%s: motion %d and size %d, want %d and %d", test.name, p.Motion, p.Size, test.motion, test.size)
		}
	}
}

func TestTheExpectedWaitComesFromTheRateOfService(t *testing.T) {
	// One leaves each second, whatever arrives.
	if got := judge(graph.VirtualThread, sketch.Tasks{IDs: "1-30 | 11-60 | 21-120"}).ExpectedWait(); got != 100*time.Second {
		t.Errorf("got %v", got)
	}
	if got := judge(graph.VirtualThread, sketch.Tasks{IDs: "1-30 | 1-60 | 1-120"}).ExpectedWait(); got != 0 {
		t.Errorf("a queue that nobody leaves has an expected wait of %v", got)
	}
}

func TestEndedStalls(t *testing.T) {
	for ids, want := range map[string][]int{
		"| 1-20 | 1-40 | |": {2},
		"| | 1-40 | |":      nil, // A burst.
		"| | 1-20 | 1-40":   nil, // It has not ended.
	} {
		j := progress.Judge{Process: sketch.Cohorts(graph.Goroutine, sketch.Tasks{Wait: graph.WaitLock, Frames: "main.get", IDs: ids})}
		if got := j.EndedStalls(); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", ids, got, want)
		}
	}
}

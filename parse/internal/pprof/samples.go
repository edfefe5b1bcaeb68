package pprof

import (
	"math"
	"strings"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
)

// A sample is one record of a profile, in either encoding.
type sample struct {
	stack     graph.StackID
	labels    graph.StringID
	count     int64
	delay     float64    // nanoseconds, in a block or mutex profile
	wait      graph.Wait // in a goroutine or leak profile
	truncated bool
}

// maxCount keeps sums from overflowing. No process has this many goroutines.
const maxCount = math.MaxInt32

// addSnapshot adds the samples of a goroutine or leak profile to dump.
func addSnapshot(dump *graph.Dump, samples []sample) *graph.Snapshot {
	builder := graph.NewBuilder(graph.AllGoroutines)
	if dump.Format == formatLeak {
		builder.Evidence = graph.LeakVerdicts
	}
	labelled := map[graph.Labelled]int{}
	for _, s := range samples {
		if s.count <= 0 {
			continue
		}
		if dump.Format == formatLeak && s.wait <= graph.WaitScheduler {
			s.wait = graph.WaitParked
		}
		shape := golang.NewShape(dump.Symbols, s.stack, s.wait)
		if dump.Format == formatLeak {
			shape.Flags |= graph.Leaked
		}
		if s.truncated {
			shape.Flags |= graph.Truncated
		}
		if s.stack == 0 && s.wait == graph.WaitScheduler {
			shape.Flags |= graph.Unstarted
		}
		group, count := builder.Group(shape), int(min(s.count, maxCount))
		builder.AddCount(group, count)
		if s.labels != 0 {
			key := graph.Labelled{Group: group, Labels: s.labels}
			if _, ok := labelled[key]; !ok {
				labelled[key] = len(builder.Labels)
				builder.Labels = append(builder.Labels, key)
			}
			builder.Labels[labelled[key]].Count += count
		}
	}
	dump.Snapshots = append(dump.Snapshots, builder.Snapshot)
	return builder.Snapshot
}

// addRecording adds the samples of a block or mutex profile to dump.
func addRecording(dump *graph.Dump, samples []sample) *graph.Recording {
	recording := &graph.Recording{}
	index := map[graph.StackID]int{}
	for _, s := range samples {
		if s.count <= 0 && s.delay <= 0 {
			continue
		}
		if _, ok := index[s.stack]; !ok {
			key := graph.WaitKey{Stack: s.stack, Kind: graph.Goroutine, Event: graph.EventUnlock, Wait: graph.WaitLock}
			if dump.Format == formatBlock {
				key.Event, key.Wait = graph.EventBlock, golang.ParkedWait(golang.ReadWait(dump.Symbols, s.stack))
			}
			index[s.stack] = len(recording.Waits)
			recording.Waits = append(recording.Waits, graph.TimedWait{WaitKey: key})
		}
		wait := &recording.Waits[index[s.stack]]
		wait.Count += min(max(s.count, 0), math.MaxInt64-wait.Count)
		wait.Total = time.Duration(min(float64(wait.Total)+max(s.delay, 0), 1<<62))
		recording.Evidence = graph.LockDelays
	}
	dump.Recordings = append(dump.Recordings, recording)
	return recording
}

// unparkedWait returns the wait of a profile's goroutine that is known not to be parked. The world
// is stopped for a profile, so as in a traceback only the goroutine that takes it is running.
func unparkedWait(symbols *graph.Symbols, stack graph.StackID) graph.Wait {
	for _, frame := range symbols.Stack(stack) {
		switch function := symbols.Function(frame); {
		case function == "runtime/pprof.writeRuntimeProfile", function == "runtime.GoroutineProfile":
			return graph.NoWait
		case function == "os/signal.signal_recv":
			return graph.WaitPoll
		case function == "runtime.notetsleepg", function == "runtime/pprof.readProfile":
			if golang.ReadWait(symbols, stack) != graph.WaitPoll {
				return graph.WaitRuntime
			}
		case strings.HasPrefix(function, "runtime.asyncPreempt"):
			return graph.WaitScheduler
		}
	}
	if wait := golang.ReadWait(symbols, stack); wait == graph.WaitSyscall || wait == graph.WaitNative {
		return wait
	}
	return graph.WaitScheduler
}

// topFunction returns the innermost function of a stack, or "" if it has none.
func topFunction(symbols *graph.Symbols, stack graph.StackID) string {
	if frames := symbols.Stack(stack); len(frames) > 0 {
		return symbols.Function(frames[0])
	}
	return ""
}

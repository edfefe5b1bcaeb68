package pprof

import (
	"math"
	"strings"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
)

// A Sample is one record of a profile, in either encoding.
type Sample struct {
	Stack     graph.StackID
	Labels    graph.StringID
	Count     int64
	Delay     float64    // nanoseconds, in a block or mutex profile
	Wait      graph.Wait // in a goroutine or leak profile
	Truncated bool
}

// maxCount keeps sums from overflowing. No process has this many goroutines.
const maxCount = math.MaxInt32

// ShallowestLimit is how many frames of a profile's stack Go keeps up to version 1.22.
const ShallowestLimit = 32

// AddSnapshot adds the samples of a goroutine or leak profile to dump.
func AddSnapshot(dump *graph.Dump, samples []Sample) *graph.Snapshot {
	builder := graph.NewBuilder(graph.AllGoroutines)
	if dump.Format == FormatLeak {
		builder.Evidence = graph.LeakVerdicts
	}
	labelled := map[graph.Labelled]int{}
	for _, s := range samples {
		if s.Count <= 0 {
			continue
		}
		if dump.Format == FormatLeak && s.Wait <= graph.WaitScheduler {
			s.Wait = graph.WaitParked
		}
		shape := golang.NewShape(dump.Symbols, s.Stack, s.Wait)
		if dump.Format == FormatLeak {
			shape.Flags |= graph.Leaked
		}
		if s.Truncated {
			shape.Flags |= graph.Truncated
		}
		if s.Stack == 0 && s.Wait == graph.WaitScheduler {
			shape.Flags |= graph.Unstarted
		}
		group, count := builder.Group(shape), int(min(s.Count, maxCount))
		builder.AddCount(group, count)
		if s.Labels != 0 {
			key := graph.Labelled{Group: group, Labels: s.Labels}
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

// AddRecording adds the samples of a block or mutex profile to dump.
func AddRecording(dump *graph.Dump, samples []Sample) *graph.Recording {
	recording := &graph.Recording{}
	index := map[graph.StackID]int{}
	for _, s := range samples {
		if s.Count <= 0 && s.Delay <= 0 {
			continue
		}
		if _, ok := index[s.Stack]; !ok {
			key := graph.WaitKey{Stack: s.Stack, Kind: graph.Goroutine, Event: graph.EventUnlock, Wait: graph.WaitLock}
			if dump.Format == FormatBlock {
				key.Event, key.Wait = graph.EventBlock, golang.ParkedWait(golang.ReadWait(dump.Symbols, s.Stack))
			}
			index[s.Stack] = len(recording.Waits)
			recording.Waits = append(recording.Waits, graph.TimedWait{WaitKey: key})
		}
		wait := &recording.Waits[index[s.Stack]]
		wait.Count += min(max(s.Count, 0), math.MaxInt64-wait.Count)
		wait.Total = time.Duration(min(float64(wait.Total)+max(s.Delay, 0), 1<<62))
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

// TopFunction returns the innermost function of a stack, or "" if it has none.
func TopFunction(symbols *graph.Symbols, stack graph.StackID) string {
	if frames := symbols.Stack(stack); len(frames) > 0 {
		return symbols.Function(frames[0])
	}
	return ""
}

// WaitOfWholeStack reads a stack that has kept its leading runtime frames.
func WaitOfWholeStack(symbols *graph.Symbols, stack graph.StackID) graph.Wait {
	if top := TopFunction(symbols, stack); top == "runtime.gopark" || top == "runtime.coroswitch" {
		return golang.ParkedWait(golang.ReadWait(symbols, stack))
	}
	return unparkedWait(symbols, stack)
}

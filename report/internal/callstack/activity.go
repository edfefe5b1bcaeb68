package callstack

import (
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/threshold"
)

// This file reads what a task is doing from the names of its functions.

// Writes reports whether the innermost frames write.
func (s *Stack) Writes() bool { return s.transfers(catalog.AboutWrite) }

// Reads reports whether they read.
func (s *Stack) Reads() bool { return s.transfers(catalog.AboutRead) }

func (s *Stack) transfers(direction catalog.Topics) bool {
	for depth := range min(s.TopDepth+1, len(s.IDs)) {
		if f := s.At(depth); f.Does(catalog.AboutWrite | catalog.AboutRead) {
			return f.Does(direction)
		}
	}
	return false
}

// call returns the frames of the operation that the task waits in, innermost first: all of a
// library's below the application's, or else the few nearest to the wait.
func (s *Stack) call() []*Frame {
	var frames []*Frame
	for depth, f := range s.Calls() {
		if s.InApp() && s.Callee() != nil {
			if depth == s.SiteDepth {
				break
			}
		} else if len(frames) == threshold.CallDepth || len(frames) > 0 && (f.IsRuntime() && !frames[0].IsRuntime() || frames[0].InApp() && !f.InApp()) {
			break
		}
		frames = append(frames, f)
	}
	return frames
}

// Subscribes reports whether the task has asked to be told of events, for which it may wait long. The
// name of its own function may say so, or that of the client's method that it calls.
func (s *Stack) Subscribes() bool {
	const once = catalog.AboutClose | catalog.AboutCall | catalog.AboutWrite | catalog.AboutSend
	watches := func(f *Frame) bool { return !f.IsRuntime() && f.Does(catalog.AboutSubscribe) && !f.Does(once) }
	if call := s.call(); watches(s.Site) || len(call) > 0 && watches(call[len(call)-1]) {
		return true
	}
	return s.Any(func(f *Frame) bool {
		return f.Does(catalog.AboutPoll) && f.Owner != "" && f.BelongsTo(catalog.AboutClient) && !f.IsRuntime()
	})
}

// IsReader reports whether reading is what the task is there for, as opposed to one step of some job.
func (s *Stack) IsReader() bool {
	call := s.call()
	const reads = catalog.AboutRead | catalog.AboutIdle
	switch callee := s.Callee(); {
	case len(call) == 0, s.Subscribes():
		return true
	case !s.InApp():
		return s.Top == s.Entry || !s.Top.Does(catalog.AboutCall) || mentions(call, reads)
	case callee != nil && callee.Does(catalog.AboutIdle) && s.Site.Does(catalog.AboutIdle):
		return true // A consumer's long poll.
	case callee != nil && mentions(call, catalog.AboutCall):
		return false
	case s.IsShallow() && s.Role(graph.UnknownWait, catalog.PoolWorker) == nil:
		return true
	case callee != nil:
		return callee.Does(reads)
	}
	return mentions(call, reads)
}

// Pumps reports whether the runtime is copying a stream to the task's code, for as long as that lasts.
func (s *Stack) Pumps() bool {
	return s.AnyCaller(func(f *Frame) bool { return f.IsRuntime() && f.Does(catalog.AboutRead) })
}

// Asks reports whether the application has called a library for something else than to read. If that
// reads, it is an answer, though one that a long poll may keep waiting for.
func (s *Stack) Asks() bool {
	callee := s.Callee()
	return s.InApp() && callee != nil && !callee.IsRuntime() && !callee.Does(catalog.AboutRead|catalog.AboutIdle) && !s.Subscribes()
}

// Connects reports whether the task is opening a connection.
func (s *Stack) Connects() bool {
	connects := func(f *Frame) bool { return f.Does(catalog.AboutConnect) }
	depth := s.Index(connects)
	return depth >= 0 && (depth <= s.TopDepth || slices.ContainsFunc(s.call(), connects) || !s.InApp() && s.At(depth).Func != s.Entry.Func)
}

// Logs reports whether the task is inside a logger, or prints to standard output.
func (s *Stack) Logs() bool {
	return s.Passes(catalog.StandardOutput) || slices.ContainsFunc(append(s.call(), s.Site, s.Caller()), func(f *Frame) bool {
		return f.BelongsTo(catalog.AboutLog) || !f.InApp() && catalog.TypeTopics(f.Module).Has(catalog.AboutLog)
	})
}

// Closes reports whether the task is stopping or removing something.
func (s *Stack) Closes() bool {
	closes := func(f *Frame) bool {
		return f != nil && f.Does(catalog.AboutClose) && !f.Does(catalog.AboutAwait|catalog.AboutRead)
	}
	return closes(s.Site) || closes(s.Callee())
}

// Retries reports whether the task is between two attempts.
func (s *Stack) Retries() bool { return mentions(append(s.call(), s.Site), catalog.AboutRetry) }

// isBackground reports whether all frames are of one project, so that no other code has called it.
func (s *Stack) isBackground() bool {
	if s.InApp() && s.Callee() != nil {
		return false
	}
	return !s.Any(func(f *Frame) bool { return !f.IsRuntime() && f.Module != s.Site.Module && (!f.InApp() || !s.InApp()) })
}

// IsShallow reports whether the task waits in the very function that it was started to run.
func (s *Stack) IsShallow() bool {
	return !s.Any(func(f *Frame) bool {
		return !f.IsPlumbing() && (!f.IsRuntime() || s.Site.IsRuntime()) && f.Enclosing != s.Site.Enclosing && !f.IsClosure()
	})
}

func mentions(frames []*Frame, topics catalog.Topics) bool {
	return slices.ContainsFunc(frames, func(f *Frame) bool { return f.Does(topics) })
}

// Package javatest holds what the tests of the JVM's parsers share.
package javatest

import (
	"fmt"
	"strings"
	"time"

	"taskdump/graph"
)

// Describe prints all that dumps hold, a line for each task, for a test to compare.
func Describe(dumps []*graph.Dump) string {
	var lines []string
	for _, dump := range dumps {
		runtime := dump.Runtime
		lines = append(lines, join(dump.Format, field("jdk", runtime.Major), field("version", runtime.Version), field("pid", runtime.PID)))
		for _, problem := range dump.Problems {
			lines = append(lines, "lost "+problem.String())
		}
		if dump.Crash != nil {
			lines = append(lines, fmt.Sprintf("crash %s %q", dump.Crash.Message, dump.Crash.Tests))
		}
		if dump.Scheduler != nil {
			lines = append(lines, fmt.Sprintf("scheduler %+v", *dump.Scheduler))
		}
		for _, snapshot := range dump.Snapshots {
			lines = append(lines, describeSnapshot(dump.Symbols, snapshot)...)
		}
		for _, recording := range dump.Recordings {
			for _, w := range recording.Waits {
				cause := [...]string{"unknown", "monitor", "native", "initializer", "class waiter"}[w.Pin]
				lines = append(lines, join(fmt.Sprintf("%d pinned by %s: %v", w.Count, cause, w.Wait),
					field("holder", frame(dump.Symbols, w.Holder)), stack(dump.Symbols, "at", w.Stack)))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func describeSnapshot(symbols *graph.Symbols, s *graph.Snapshot) []string {
	at := ""
	if !s.Time.IsZero() {
		at = s.Time.Format(time.DateTime)
	}
	lines := []string{join(fmt.Sprintf("snapshot of %d", s.Total()), at, bits(uint32(s.Evidence),
		"goroutines platform virtual coroutines ids ages creators cpu monitors locks"))}
	for _, task := range s.Tasks {
		g := s.Groups[task.Group]
		pool := ""
		if task.Pool != 0 {
			pool = object(symbols, s.Pools[task.Pool].Class, s.Pools[task.Pool].Address)
		}
		lines = append(lines, join(fmt.Sprintf("%s %q %v: %v, holds %v", id(task.ID), symbols.Name(task.Name), g.Kind, g.Wait, g.Hold),
			bits(uint32(g.Flags), "leaked cancelling unstarted stale timed carrier system guest truncated"),
			field("on", object(symbols, g.Object, task.Awaits)), field("pool", pool), field("parent", strings.TrimPrefix(id(task.Parent), "0")),
			field("cpu", task.CPUMillis), field("age", task.Age), stack(symbols, "at", g.Stack), stack(symbols, "from", g.Creator)))
	}
	for _, h := range s.Holdings {
		lines = append(lines, join(id(s.Tasks[h.Task].ID), "owns", object(symbols, h.Class, h.Lock), field("in", frame(symbols, h.Frame))))
	}
	for _, mount := range s.Mounts {
		lines = append(lines, join(id(mount.Task), "runs on", id(mount.Carrier)))
	}
	return lines
}

// id prints a made-up id as a tilde.
func id(id graph.TaskID) string {
	if id >= 1<<32 {
		return "~"
	}
	return fmt.Sprint(uint64(id))
}

func object(symbols *graph.Symbols, class graph.StringID, address graph.Address) string {
	if address == 0 {
		return symbols.String(class)
	}
	return fmt.Sprintf("%s@%x", symbols.String(class), uint64(address))
}

// stack prints the depth, and the top frame.
func stack(symbols *graph.Symbols, label string, id graph.StackID) string {
	frames := symbols.Stack(id)
	if len(frames) == 0 {
		return ""
	}
	return fmt.Sprintf("%s=%s/%d", label, frame(symbols, frames[0]), len(frames))
}

func frame(symbols *graph.Symbols, id graph.FrameID) string {
	f := symbols.Frame(id)
	if f.Line == 0 {
		return f.Function
	}
	return fmt.Sprintf("%s:%d", f.Function, f.Line)
}

func bits(set uint32, names string) string {
	var found []string
	for i, name := range strings.Fields(names) {
		if set&(1<<i) != 0 {
			found = append(found, name)
		}
	}
	if found == nil {
		return ""
	}
	return fmt.Sprint(found)
}

func field[T comparable](name string, value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return fmt.Sprintf("%s=%v", name, value)
}

func join(parts ...string) string { return strings.Join(strings.Fields(strings.Join(parts, " ")), " ") }

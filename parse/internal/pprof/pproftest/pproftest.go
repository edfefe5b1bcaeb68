// Package pproftest writes parsed Go dumps as text, for tests to compare.
package pproftest

import (
	"fmt"
	"strings"
	"testing"

	"taskdump/graph"
)

// Validated returns the dumps, which must be valid graphs.
func Validated(t testing.TB, dumps []*graph.Dump) []*graph.Dump {
	t.Helper()
	for _, dump := range dumps {
		if err := dump.Validate(); err != nil {
			t.Fatal(err)
		}
	}
	return dumps
}

// Only returns the one dump, which must be undamaged.
func Only(t testing.TB, dumps []*graph.Dump) *graph.Dump {
	t.Helper()
	if len(dumps) != 1 || len(dumps[0].Problems) > 0 {
		t.Fatalf("want one whole dump, got %s", Outline(dumps))
	}
	return dumps[0]
}

// Outline writes the task ids of each snapshot: `[1 2] [1 3] | [7] partial`.
func Outline(dumps []*graph.Dump) string {
	var all []string
	for _, dump := range dumps {
		var parts []string
		for _, snapshot := range dump.Snapshots {
			var ids []graph.TaskID
			for _, task := range snapshot.Tasks {
				ids = append(ids, task.ID)
			}
			parts = append(parts, fmt.Sprint(ids))
		}
		if dump.Crash != nil {
			parts = append(parts, "crash")
		}
		if len(dump.Problems) > 0 {
			parts = append(parts, "partial")
		}
		all = append(all, strings.Join(parts, " "))
	}
	return strings.Join(all, " | ")
}

// StackText writes a stack on one line.
func StackText(symbols *graph.Symbols, stack graph.StackID) string {
	var frames []string
	for _, id := range symbols.Stack(stack) {
		f := symbols.Frame(id)
		frames = append(frames, fmt.Sprintf("%s %s:%d", f.Function, f.File, f.Line))
	}
	return strings.Join(frames, "; ")
}

// Describe writes all that the dumps say, without any symbol ids.
func Describe(dumps []*graph.Dump) string {
	var b strings.Builder
	for _, dump := range dumps {
		fmt.Fprintln(&b, dump.Format, dump.Crash, dump.Problems)
		for _, s := range dump.Snapshots {
			for _, g := range s.Groups {
				fmt.Fprintln(&b, s.Evidence, g.Count, g.Wait, g.Hold, g.Flags, StackText(dump.Symbols, g.Stack),
					StackText(dump.Symbols, g.Creator), StackText(dump.Symbols, g.Origin))
			}
			for _, task := range s.Tasks {
				fmt.Fprintln(&b, task.ID, task.Parent, task.Group, task.Age, task.Awaits, dump.Symbols.Name(task.Name))
			}
			for r := range s.Receivers.All() {
				fmt.Fprintln(&b, r.Task, r.Address, dump.Symbols.Function(r.Frame))
			}
		}
	}
	return b.String()
}

// Groups writes the count and wait of each group.
// Groups writes the count and the wait of each group.
func Groups(s *graph.Snapshot) string {
	var all []string
	for _, g := range s.Groups {
		all = append(all, fmt.Sprint(g.Count, " ", g.Wait))
	}
	return strings.Join(all, ", ")
}

// Delays writes each wait of a recording.
func Delays(r *graph.Recording) string {
	var all []string
	for _, w := range r.Waits {
		all = append(all, fmt.Sprint(w.Event, " ", w.Wait, " ", w.Count, " ", w.Total))
	}
	return strings.Join(all, ", ")
}

package pprof

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// feed gives input to a new parser in windows of at most the given number of lines.
func feed(t testing.TB, parser text.Parser, input string, lines int) []*graph.Dump {
	t.Helper()
	for rest := []byte(input); len(rest) > 0; {
		size := 0
		for n := 0; n < lines && size < len(rest); n++ {
			_, length := text.Line(rest[size:])
			size += length
		}
		buffer := bytes.Clone(rest[:size])
		for window := buffer; len(window) > 0; {
			window = window[parser.Take(window):]
			_, declined := text.Line(window)
			window = window[declined:]
		}
		clear(buffer) // A parser must keep nothing of its window.
		rest = rest[size:]
	}
	return validated(t, parser.Close())
}

func validated(t testing.TB, dumps []*graph.Dump) []*graph.Dump {
	t.Helper()
	for _, dump := range dumps {
		if err := dump.Validate(); err != nil {
			t.Fatal(err)
		}
	}
	return dumps
}

const wholeInput = 1 << 30

func readTraceback(t testing.TB, input string) []*graph.Dump {
	t.Helper()
	return feed(t, newTracebackParser(), input, wholeInput)
}

func readProfile(t testing.TB, input string) []*graph.Dump {
	t.Helper()
	return feed(t, newProfileParser(), input, wholeInput)
}

// only returns the one dump, which must be undamaged.
func only(t testing.TB, dumps []*graph.Dump) *graph.Dump {
	t.Helper()
	if len(dumps) != 1 || len(dumps[0].Problems) > 0 {
		t.Fatalf("want one whole dump, got %s", outline(dumps))
	}
	return dumps[0]
}

// outline writes the task ids of each snapshot: `[1 2] [1 3] | [7] partial`.
func outline(dumps []*graph.Dump) string {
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

func stackText(symbols *graph.Symbols, stack graph.StackID) string {
	var frames []string
	for _, id := range symbols.Stack(stack) {
		f := symbols.Frame(id)
		frames = append(frames, fmt.Sprintf("%s %s:%d", f.Function, f.File, f.Line))
	}
	return strings.Join(frames, "; ")
}

// describe writes all that the dumps say, without any symbol ids.
func describe(dumps []*graph.Dump) string {
	var b strings.Builder
	for _, dump := range dumps {
		fmt.Fprintln(&b, dump.Format, dump.Crash, dump.Problems)
		for _, s := range dump.Snapshots {
			for _, g := range s.Groups {
				fmt.Fprintln(&b, s.Evidence, g.Count, g.Wait, g.Hold, g.Flags, stackText(dump.Symbols, g.Stack),
					stackText(dump.Symbols, g.Creator), stackText(dump.Symbols, g.Origin))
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

// printed writes a goroutine with the given calls.
func printed(id int, state string, calls ...string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "goroutine %d [%s]:\n", id, state)
	if len(calls) == 0 {
		calls = []string{"shop/cart.work(0x1)"}
	}
	for i, call := range calls {
		fmt.Fprintf(&b, "%s\n\tshop/cart/cart.go:%d +0x1c\n", call, 10+i)
	}
	b.WriteString("created by shop/cart.Start in goroutine 1\n\tshop/cart/start.go:9 +0x2a\n\n")
	return b.String()
}

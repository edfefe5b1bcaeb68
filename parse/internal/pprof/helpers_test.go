package pprof

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/parse/internal/pprof/pproftest"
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
	return pproftest.Validated(t, parser.Close())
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

package pprof

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"taskdump/parse/internal/pprof/pproftest"
)

// The caches must never give a frame that was not printed, however full they are or alike the stacks.
func TestEveryGoroutineGetsItsOwnFrames(t *testing.T) {
	for name, c := range map[string]struct{ functions, lines int }{
		"stacks that begin alike":        {3, 2},
		"many functions at one location": {400, 1},
		"more sites than are kept":       {400, 1000},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			var input strings.Builder
			var want [][]string
			for id := range 12_000 {
				fmt.Fprintf(&input, "goroutine %d [select]:\n", id+1)
				var frames []string
				for range 1 + random.IntN(14) {
					// One name is a prefix of another, and so is one line number.
					function, line := fmt.Sprint("main.f", random.IntN(c.functions)*10), 1+random.IntN(c.lines)*9
					fmt.Fprintf(&input, "%s(%#x)\n\t/a.go:%d\n", function, random.Uint32(), line)
					frames = append(frames, fmt.Sprint(function, ":", line))
				}
				want = append(want, frames)
				input.WriteString("created by main.main in goroutine 1\n\t/a.go:5 +0x1d\n\n")
			}
			dump := pproftest.Only(t, readTraceback(t, input.String()))
			snapshot := dump.Newest()
			if len(snapshot.Tasks) != len(want) {
				t.Fatalf("%d goroutines, want %d", len(snapshot.Tasks), len(want))
			}
			for i, task := range snapshot.Tasks {
				var got []string
				for _, id := range dump.Symbols.Stack(snapshot.Groups[task.Group].Stack) {
					got = append(got, fmt.Sprint(dump.Symbols.Function(id), ":", dump.Symbols.Frame(id).Line))
				}
				if !slices.Equal(got, want[i]) {
					t.Fatalf("goroutine %d has %v, want %v", task.ID, got, want[i])
				}
			}
		})
	}
}

func TestACallThatAnotherWriterCutsIsDamageEvenAtAKnownSite(t *testing.T) {
	const frames = "main.work(0x1)\n\t/a.go:7 +0x1d\ncreated by main.main in goroutine 1\n\t/a.go:5 +0x1d\n\n"
	input := "goroutine 1 [running]:\nmain.main()\n\t/a.go:9 +0x1d\n\ngoroutine 2 [select]:\n" + frames + "goroutine 3 [select]:\nmain.work(0x" + frames
	if dump := readTraceback(t, input)[0]; len(dump.Problems) != 1 || dump.Problems[0].Place != "goroutine 3" {
		t.Errorf("the problems are %v", dump.Problems)
	}
}

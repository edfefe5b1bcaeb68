package pprof

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/parse/internal/pprof/pproftest"
)

// delveSample is what Delve 1.28 printed for `goroutines -t`, attached to a program of Go 1.26.
func delveSample(t testing.TB) string {
	t.Helper()
	content, err := os.ReadFile("testdata/delve.txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func readDelve(t testing.TB, input string) []*graph.Dump {
	t.Helper()
	return feed(t, newDelveParser(), input, wholeInput)
}

func delveWaits(s *graph.Snapshot) string {
	var waits []string
	for _, task := range s.Tasks {
		waits = append(waits, s.Groups[task.Group].Wait.String())
	}
	return strings.Join(waits, ", ")
}

func TestRealDelve(t *testing.T) {
	const want = "timer, runtime, runtime, runtime, runtime, runtime, lock, send, send, receive, poll, syscall, " +
		"runtime, poll, runtime, scheduler, runtime, nothing"
	sample := delveSample(t)
	for name, input := range map[string]string{
		"as it is":           sample,
		"old wait figures":   strings.ReplaceAll(sample, " 2891250513282]", " 455837h2m3.5s]"),
		"an outdated table":  strings.ReplaceAll(sample, "[chan send ", "[GC assist wait "),
		"a selected one":     strings.Replace(sample, "  Goroutine 7", "* Goroutine 7", 1),
		"no reasons printed": regexp.MustCompile(`(?m) \[.*\]$`).ReplaceAllString(sample, ""),
	} {
		dump := pproftest.Only(t, feed(t, newDelveParser(), input, 3))
		s := dump.Newest()
		if got := delveWaits(s); got != want || s.Partial || s.Evidence != graph.AllGoroutines|graph.Identities {
			t.Errorf("%s: got %s, partial %v, evidence %b", name, got, s.Partial, s.Evidence)
		}
		for _, task := range s.Tasks {
			if truncated := s.Groups[task.Group].Flags.Has(graph.Truncated); task.Age != 0 || truncated != (task.ID == 10) {
				t.Errorf("%s: goroutine %d has the age %d, truncated %v", name, task.ID, task.Age, truncated)
			}
		}
		if got := pproftest.StackText(dump.Symbols, s.Groups[s.Tasks[6].Group].Stack); !strings.Contains(got, "; main.(*store[...]).get shop/main.go:18; ") {
			t.Errorf("%s: goroutine 7 is in %s", name, got)
		}
	}
}

func TestDelveWithoutStacks(t *testing.T) {
	dump := pproftest.Only(t, readDelve(t, `  Goroutine 1 - User: C:/My Shop/main.go:21 main.send (0x4f283a) [chan send (nil chan) 2891250513282]
	Labels: "a":"1", "route":"/cart"... (2 more)
  Goroutine 2 - Go: shop/main.go:45 main.main (0x4f2ad1) [select]
* Goroutine 3 - User: shop/main.go:1 main.spin (0x4f28c1) (thread 11670)
[3 goroutines]
`))
	s, symbols := dump.Newest(), dump.Symbols
	got := fmt.Sprintf("%s|%s|%s|%s", delveWaits(s), symbols.Name(s.Tasks[0].Name), pproftest.StackText(symbols, s.Groups[0].Stack), pproftest.StackText(symbols, s.Groups[1].Creator))
	if want := "nil channel, select, nothing|a=1, route=/cart|main.send C:/My Shop/main.go:21|main.main shop/main.go:45"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestEveryLineThatDelveLosesIsNoticed(t *testing.T) {
	lines := strings.SplitAfter(delveSample(t), "\n")
	for i := 2; i < len(lines)-1; i++ {
		if cut := readDelve(t, strings.Join(lines[:i], ""))[0]; !cut.Newest().Partial || len(cut.Problems) == 0 {
			t.Errorf("cut before line %d, it is taken for whole", i+1)
		}
		if strings.Contains(lines[i], "(truncated)") || strings.Contains(lines[i], "runtime.goexit") {
			continue // The stack is flagged as lacking its outer frames.
		}
		dump := readDelve(t, strings.Join(lines[:i], "")+strings.Join(lines[i+1:], ""))[0]
		losesTask := strings.Contains(lines[i], "oroutine")
		if last := strings.Contains(lines[i], "10  0x"); len(dump.Problems) == 0 && !last || dump.Newest().Partial != losesTask {
			t.Errorf("without %q: problems %v, partial %v", lines[i], dump.Problems, dump.Newest().Partial)
		}
	}
}

func TestDelveListingsAreASeries(t *testing.T) {
	sample := delveSample(t)
	cut, _, _ := strings.Cut(sample, "  Goroutine 3")
	var got []string
	for _, s := range readDelve(t, sample+"(dlv) continue\n"+cut+sample)[0].Snapshots {
		got = append(got, fmt.Sprint(s.Total(), s.Partial))
	}
	if fmt.Sprint(got) != "[18 false 2 true 18 false]" {
		t.Errorf("got %v", got)
	}
}

func FuzzDelve(f *testing.F) {
	f.Add(delveSample(f))
	f.Add("* Goroutine 1 - Go: :0 ??? (0x0) (thread 1) [select 1]\nLabels: \"a\":\"b\"\n0  0x1 in C.read\nat :0\n[1 goroutines]\n")
	f.Fuzz(func(t *testing.T, input string) {
		opensDelve([]byte(input))
		readDelve(t, input)
	})
}

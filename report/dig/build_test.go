package dig

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"taskdump/parse"
	"taskdump/report"
)

// fixture analyses files of one case, or all of them.
func fixture(t *testing.T, name string, files ...string) *report.Report {
	t.Helper()
	dir := "../../fixtures/cases/" + name + "/input/"
	if _, err := os.Stat(dir); err != nil {
		t.Fatal(err)
	}
	paths := []string{dir}
	if len(files) > 0 {
		paths = nil
	}
	for _, file := range files {
		paths = append(paths, dir+file)
	}
	incident, err := parse.Paths(t.Context(), paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	return report.Analyze(incident, report.Options{Detail: true})
}

func dump(tb testing.TB, parts ...string) *report.Report {
	tb.Helper()
	incident, err := parse.Reader(tb.Context(), "dump", strings.NewReader(strings.Join(parts, "\n")))
	if err != nil || len(incident.Processes) != 1 {
		tb.Fatal(incident.Inputs, err)
	}
	return report.Analyze(incident, report.Options{Detail: true})
}

// goroutine is one entry of a traceback, started by goroutine 1 from main.main.
func goroutine(id int, state, function string, line int) string {
	return fmt.Sprintf("goroutine %d [%s]:\n%s()\n\t/src/main.go:%d +0x1\ncreated by main.main in goroutine 1\n\t/src/main.go:5 +0x1\n", id, state, function, line)
}

func hasNote(notes []string, part string) bool {
	return strings.Contains(strings.Join(notes, "\n"), part)
}

// crowd is a dump of many tasks with this many distinct stacks.
func crowd(b *testing.B, tasks, stacks int) *report.Report {
	parts := make([]string, tasks)
	for i := range parts {
		parts[i] = goroutine(2+i, fmt.Sprintf("chan receive, %d minutes", 1+i%7), fmt.Sprint("main.work", i%stacks), 10)
	}
	return dump(b, parts...)
}

// The time for each task should not grow with the size.
func BenchmarkCrowd(b *testing.B) {
	for _, tasks := range []int{100_000, 1_000_000} {
		r := crowd(b, tasks, tasks/10)
		b.Run(fmt.Sprint("tasks/", tasks), func(b *testing.B) {
			for b.Loop() {
				if _, err := Tasks(r, Query{Each: true, Filter: Filter{Frames: []string{`work\d+`}}}); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprint("compare/", tasks), func(b *testing.B) {
			for b.Loop() {
				Compare(r, r, vouched)
			}
		})
	}
}

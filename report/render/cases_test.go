package render_test

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"taskdump/parse"
	"taskdump/report"
	"taskdump/report/source"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const casesDir = "../../fixtures/cases"

func analyzeCase(t *testing.T, name string) *report.Report {
	t.Helper()
	incident, err := parse.FS(t.Context(), parse.Place{Path: name, FS: os.DirFS(filepath.Join(casesDir, name, "input"))})
	check(t, err)
	r := report.Analyze(incident, report.Options{Detail: true})
	_, err = source.Find(os.DirFS("../../fixtures/programs"), source.WantedBy(r))
	check(t, err)
	return r
}

// analyses are shared between the tests, which must not change them.
var analyses sync.Map

func eachCase(t *testing.T, test func(*testing.T, *report.Report)) {
	t.Helper()
	cases, err := os.ReadDir(casesDir)
	check(t, err)
	for _, c := range cases {
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			r, ok := analyses.Load(c.Name())
			if !ok {
				r, _ = analyses.LoadOrStore(c.Name(), analyzeCase(t, c.Name()))
			}
			test(t, r.(*report.Report))
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	check(t, write(&out))
	return out.String()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	file := filepath.Join("testdata", name)
	if *update {
		check(t, os.WriteFile(file, []byte(got), 0o644))
	}
	if want, err := os.ReadFile(file); err != nil || got != string(want) {
		t.Errorf("the output is not that in %s (%v); go test -update accepts it:\n%s", file, err, got)
	}
}

// reportSaying returns a report with the same words wherever a dump, a path or a baseline can put any.
func reportSaying(words string) *report.Report {
	frame := report.Frame{Function: words, File: words, Line: 2}
	process := report.Process{
		Name: words, Runtime: words, Grouping: []string{words}, Tasks: 1, Snapshots: []report.Snapshot{{Tasks: 1}},
		Groups: []report.Group{{Tasks: 1, State: "waiting", Holds: "nothing", Site: &frame}},
	}
	return &report.Report{
		Inputs:    []report.Input{{Path: words, Status: "partial", Message: words}},
		Processes: []report.Process{process, process},
		Findings: []report.Finding{{
			Kind: "leak", Severity: report.Warning, Title: words, Site: frame, StartedAt: &frame, Doing: words, Why: []string{words}, So: words,
			Fix: words, Chain: []string{words, words}, Symptoms: []string{words}, Stack: []report.Frame{frame, {Function: words}},
			Instances: []report.Instance{{Process: words}}, Services: []report.Service{{Name: words}}, Example: []string{words},
			Source: &report.Source{File: words, FirstLine: 1, Lines: []string{words, "\t" + words}},
		}},
		HasBaseline: true, Gone: []report.Gone{{ID: words, Kind: report.Kind(words), Title: words}},
	}
}

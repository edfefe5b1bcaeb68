package baseline

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"taskdump/report"
	"taskdump/report/history"
	"taskdump/report/stored"
)

// seasoned returns a process that has been busy for a day, with dumps that show everything.
func seasoned() []report.Process {
	shows := []history.Evidence{history.Goroutines, history.PlatformThreads, history.VirtualThreads}
	return []report.Process{{Activity: &history.Activity{Shows: shows, UptimeSeconds: 86_400, Requests: 5}}}
}

func TestAStoredStandInIsNotCopiedFromABaseline(t *testing.T) {
	text, err := os.ReadFile("../stored/testdata/report-v1-redacted.json")
	if err != nil {
		t.Fatal(err)
	}
	baseline, err := stored.Decode(bytes.NewReader(text))
	if err != nil || !baseline.Redacted || !strings.Contains(baseline.Findings[0].Why[0], "name-794719") {
		t.Fatalf("%v: %+v", err, baseline)
	}
	baseline.Findings[0].Title = baseline.Findings[0].Why[0]
	r := &report.Report{Redacted: true, Processes: seasoned()}
	if Apply(r, baseline); len(r.Gone) != 1 || strings.Contains(r.Gone[0].Title, "name-") {
		t.Errorf("gone: %+v", r.Gone)
	}
}

func TestADamagedInputLeavesAFindingUnconfirmed(t *testing.T) {
	for status, gone := range map[string]int{"ok": 1, "skipped": 1, "partial": 0, "failed": 0} {
		r := &report.Report{Inputs: []report.Input{{Status: "ok"}, {Status: status}}, Processes: seasoned()}
		if Apply(r, &report.Report{Findings: []report.Finding{{ID: "a", Severity: report.Warning}}}); len(r.Gone) != gone || len(r.Unconfirmed) != 1-gone {
			t.Errorf("with a %s input, %v are gone and %v unconfirmed", status, r.Gone, r.Unconfirmed)
		}
	}
}

func TestApply(t *testing.T) {
	for _, test := range []struct {
		before, now report.Severity // zero if the finding is not there
		known, gone bool
	}{
		{0, report.Warning, false, false},
		{report.Warning, report.Warning, true, false},
		{report.Warning, report.Critical, false, false},
		{report.Critical, report.Warning, true, false},
		{report.Critical, report.Info, true, false},
		{report.Info, report.Info, true, false},
		{report.Info, report.Warning, false, false},
		{report.Warning, 0, false, true},
		{report.Info, 0, false, false},
	} {
		with := func(severity report.Severity) *report.Report {
			if severity == 0 {
				return &report.Report{Processes: seasoned()}
			}
			return &report.Report{Findings: []report.Finding{{ID: "a", Severity: severity}}}
		}
		r := with(test.now)
		Apply(r, with(test.before))
		known := len(r.Findings) > 0 && r.Findings[0].Known
		if known != test.known || (len(r.Gone) > 0) != test.gone || (r.Worst() == 0) != (known || test.now == 0) {
			t.Errorf("from %v to %v: known %v, gone %v, worst %v", test.before, test.now, known, r.Gone, r.Worst())
		}
	}
}

func TestAnOldBaselineFollowsASiteAlongItsStack(t *testing.T) {
	render, token := report.Frame{Function: "a.Mail.render", Line: 9}, report.Frame{Function: "a.Mail.token", Line: 20}
	for _, test := range []struct {
		version int
		stack   []report.Frame
		known   bool
	}{{1, []report.Frame{token, render}, true}, {1, []report.Frame{token}, false}, {report.IDVersion, []report.Frame{token, render}, false}} {
		baseline := &report.Report{IDVersion: test.version, Findings: []report.Finding{{ID: "old", Severity: report.Warning, Site: render, Stack: []report.Frame{token, render}}}}
		stored.Upgrade(baseline)
		now := &report.Report{Findings: []report.Finding{{ID: "new", Severity: report.Warning, Site: token, Stack: test.stack}}, Processes: seasoned()}
		if Apply(now, baseline); now.Findings[0].Known != test.known || (len(now.Gone) == 0) != test.known {
			t.Errorf("%+v: known %v, gone %v", test, now.Findings[0].Known, now.Gone)
		}
	}
}

package report

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"taskdump/report/history"

	"golang.org/x/text/encoding/unicode"
)

// Users keep reports as baselines, so this file must never be rewritten.
const storedV1 = "testdata/report-v1.json"

func TestAStoredReportOpensWhole(t *testing.T) {
	stored, err := os.ReadFile(storedV1)
	if err != nil {
		t.Fatal(err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(stored)
	for name, saved := range map[string][]byte{"as written": stored, "with a BOM": append([]byte("\uFEFF"), stored...), "by PowerShell": utf16} {
		r, err := Decode(bytes.NewReader(saved))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var was, is struct{ Inputs, Processes, Findings []map[string]any }
		again, _ := json.Marshal(r)
		// Its ids are upgraded, which another test follows.
		ids := regexp.MustCompile(`"id": ?"[0-9a-f]+",`)
		if json.Unmarshal(ids.ReplaceAll(stored, nil), &was) != nil || json.Unmarshal(ids.ReplaceAll(again, nil), &is) != nil || !reflect.DeepEqual(was, is) {
			t.Errorf("%s, it reads as %s", name, again)
		}
	}
}

// seasoned returns a process that has been busy for a day, with dumps that show everything.
func seasoned() []Process {
	shows := []history.Evidence{history.Goroutines, history.PlatformThreads, history.VirtualThreads}
	return []Process{{Activity: &history.Activity{Shows: shows, UptimeSeconds: 86_400, Requests: 5}}}
}

func TestAStoredStandInIsNotCopiedFromABaseline(t *testing.T) {
	stored, err := os.ReadFile("testdata/report-v1-redacted.json")
	if err != nil {
		t.Fatal(err)
	}
	baseline, err := Decode(bytes.NewReader(stored))
	if err != nil || !baseline.Redacted || !strings.Contains(baseline.Findings[0].Why[0], "name-794719") {
		t.Fatalf("%v: %+v", err, baseline)
	}
	baseline.Findings[0].Title = baseline.Findings[0].Why[0]
	r := Report{Redacted: true, Processes: seasoned()}
	if r.ApplyBaseline(baseline); len(r.Gone) != 1 || strings.Contains(r.Gone[0].Title, "name-") {
		t.Errorf("gone: %+v", r.Gone)
	}
}

func TestDecodeRefusesWhatIsNoReport(t *testing.T) {
	for text, want := range map[string]string{
		``:                              "not a report",
		`{"schema": 1, "findings": [`:   "not a report",
		`{"threadDump": {}}`:            "not a report",
		`{"schema": 1, "findings": []}`: "not a report",
		`{"schema": 2, "findings": {}}`: "newer taskdump",
	} {
		if _, err := Decode(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", text, err, want)
		}
	}
}

func TestADamagedInputLeavesAFindingUnconfirmed(t *testing.T) {
	for status, gone := range map[string]int{"ok": 1, "skipped": 1, "partial": 0, "failed": 0} {
		r := Report{Inputs: []Input{{Status: "ok"}, {Status: status}}, Processes: seasoned()}
		if r.ApplyBaseline(&Report{Findings: []Finding{{ID: "a", Severity: Warning}}}); len(r.Gone) != gone || len(r.Unconfirmed) != 1-gone {
			t.Errorf("with a %s input, %v are gone and %v unconfirmed", status, r.Gone, r.Unconfirmed)
		}
	}
}

func TestApplyBaseline(t *testing.T) {
	for _, test := range []struct {
		before, now Severity // zero if the finding is not there
		known, gone bool
	}{
		{0, Warning, false, false},
		{Warning, Warning, true, false},
		{Warning, Critical, false, false},
		{Critical, Warning, true, false},
		{Critical, Info, true, false},
		{Info, Info, true, false},
		{Info, Warning, false, false},
		{Warning, 0, false, true},
		{Info, 0, false, false},
	} {
		with := func(severity Severity) *Report {
			if severity == 0 {
				return &Report{Processes: seasoned()}
			}
			return &Report{Findings: []Finding{{ID: "a", Severity: severity}}}
		}
		r := with(test.now)
		r.ApplyBaseline(with(test.before))
		known := len(r.Findings) > 0 && r.Findings[0].Known
		if known != test.known || (len(r.Gone) > 0) != test.gone || (r.Worst() == 0) != (known || test.now == 0) {
			t.Errorf("from %v to %v: known %v, gone %v, worst %v", test.before, test.now, known, r.Gone, r.Worst())
		}
	}
}

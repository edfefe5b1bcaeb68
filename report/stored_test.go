package report

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"taskdump/graph"
	"taskdump/report/rules"
)

var idleWorker = Frame{Function: "java.util.concurrent.ThreadPoolExecutor.getTask", File: "ThreadPoolExecutor.java", Line: 1070}

func threadLeak(id string) Finding {
	return Finding{ID: id, Kind: rules.Leak, Severity: Warning, Rule: rules.NeverEnds.Name, Site: idleWorker}
}

func idsOf(findings []Finding) (ids []string) {
	for _, f := range findings {
		ids = append(ids, f.ID)
	}
	return ids
}

// Each of these ids could pass for one of version 1.
func TestUpgradeLeavesWhatThisReleaseStored(t *testing.T) {
	for _, subjects := range [][]string{{"", "+"}, {hiddenSubject, hiddenSubject + "+"}, {hiddenSubject + "+"}} {
		options := Options{Redact: true}
		d := Diagnose(graph.NewProcess(graph.JVM), "", options)
		for _, subject := range subjects {
			d.Findings = append(d.Findings, threadLeak(faultID(rules.Leak, idleWorker.Function, subject)))
		}
		want := idsOf(d.Findings)
		if d.Upgrade(true); !slices.Equal(idsOf(d.Findings), want) {
			t.Errorf("%q: a diagnosis has %q, want %q", subjects, idsOf(d.Findings), want)
		}
		for _, r := range []*Report{Analyze(&graph.Incident{}, options), mergeParts(t, nil, MergeOptions{})} {
			r.Findings, r.Redacted = d.Findings, true
			text, _ := json.Marshal(r)
			if read, err := Decode(bytes.NewReader(text)); err != nil || !slices.Equal(idsOf(read.Findings), want) {
				t.Errorf("%q: %v, a report has %+v, want %q", subjects, err, read, want)
			}
		}
	}
}

func TestUpgradeTellsTheFaultsOfOneFunctionApart(t *testing.T) {
	old := func(subject string) Finding { return threadLeak(hashID(rules.Leak, idleWorker.Function, subject)) }
	d := Diagnosis{Findings: []Finding{old("mail-N"), old("pdf-N")}, Revisions: []revision{{Add: []Finding{old("pdf-N")}}}}
	d.Upgrade(true)
	want := []string{faultID(rules.Leak, idleWorker.Function, hiddenSubject), faultID(rules.Leak, idleWorker.Function, hiddenSubject+"+")}
	if !slices.Equal(idsOf(d.Findings), want) || d.Revisions[0].Add[0].ID != want[1] {
		t.Errorf("got %q and the revision %q, want %q", idsOf(d.Findings), idsOf(d.Revisions[0].Add), want)
	}
}

func TestAnOldBaselineFollowsASiteAlongItsStack(t *testing.T) {
	render, token := Frame{Function: "a.Mail.render", Line: 9}, Frame{Function: "a.Mail.token", Line: 20}
	for _, test := range []struct {
		version int
		stack   []Frame
		known   bool
	}{{1, []Frame{token, render}, true}, {1, []Frame{token}, false}, {IDVersion, []Frame{token, render}, false}} {
		baseline := &Report{IDVersion: test.version, Findings: []Finding{{ID: "old", Severity: Warning, Site: render, Stack: []Frame{token, render}}}}
		baseline.Upgrade()
		now := &Report{Findings: []Finding{{ID: "new", Severity: Warning, Site: token, Stack: test.stack}}, Processes: seasoned()}
		if now.ApplyBaseline(baseline); now.Findings[0].Known != test.known || (len(now.Gone) == 0) != test.known {
			t.Errorf("%+v: known %v, gone %v", test, now.Findings[0].Known, now.Gone)
		}
	}
}

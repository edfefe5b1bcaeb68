package merge

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"taskdump/graph"
	"taskdump/report"
	"taskdump/report/internal/diagnosis"
	"taskdump/report/internal/findingid"
	"taskdump/report/rules"
	"taskdump/report/stored"
)

var idleWorker = report.Frame{Function: "java.util.concurrent.ThreadPoolExecutor.getTask", File: "ThreadPoolExecutor.java", Line: 1070}

func threadLeak(id string) report.Finding {
	return report.Finding{ID: id, Kind: rules.Leak, Severity: report.Warning, Rule: rules.NeverEnds.Name, Site: idleWorker}
}

func idsOf(findings []report.Finding) (ids []string) {
	for _, f := range findings {
		ids = append(ids, f.ID)
	}
	return ids
}

// Each of these ids could pass for one of version 1.
func TestUpgradeLeavesWhatThisReleaseStored(t *testing.T) {
	for _, subjects := range [][]string{{"", "+"}, {findingid.HiddenSubject, findingid.HiddenSubject + "+"}, {findingid.HiddenSubject + "+"}} {
		options := report.Options{Redact: true}
		d := Instance{Process: graph.NewProcess(graph.JVM)}.Diagnose("", options)
		for _, subject := range subjects {
			d.inner.Findings = append(d.inner.Findings, threadLeak(findingid.Of(rules.Leak, idleWorker.Function, subject)))
		}
		want := idsOf(d.inner.Findings)
		if d.Upgrade(true); !slices.Equal(idsOf(d.inner.Findings), want) {
			t.Errorf("%q: a diagnosis has %q, want %q", subjects, idsOf(d.inner.Findings), want)
		}
		for _, r := range []*report.Report{report.Analyze(&graph.Incident{}, options), mergeParts(t, nil, Options{})} {
			r.Findings, r.Redacted = d.inner.Findings, true
			text, _ := json.Marshal(r)
			if read, err := stored.Decode(bytes.NewReader(text)); err != nil || !slices.Equal(idsOf(read.Findings), want) {
				t.Errorf("%q: %v, a report has %+v, want %q", subjects, err, read, want)
			}
		}
	}
}

func TestUpgradeTellsTheFaultsOfOneFunctionApart(t *testing.T) {
	old := func(subject string) report.Finding {
		return threadLeak(findingid.Hash(rules.Leak, idleWorker.Function, subject))
	}
	d := Diagnosis{&diagnosis.Diagnosis{Findings: []report.Finding{old("mail-N"), old("pdf-N")}, Revisions: []diagnosis.Revision{{Add: []report.Finding{old("pdf-N")}}}}}
	d.Upgrade(true)
	want := []string{findingid.Of(rules.Leak, idleWorker.Function, findingid.HiddenSubject), findingid.Of(rules.Leak, idleWorker.Function, findingid.HiddenSubject+"+")}
	if !slices.Equal(idsOf(d.inner.Findings), want) || d.inner.Revisions[0].Add[0].ID != want[1] {
		t.Errorf("got %q and the revision %q, want %q", idsOf(d.inner.Findings), idsOf(d.inner.Revisions[0].Add), want)
	}
}

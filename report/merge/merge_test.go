package merge

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"taskdump/report"
	"taskdump/report/internal/diagnosis"
	"taskdump/report/internal/fleet"
)

func mergeParts(t *testing.T, parts []Part, options Options) *report.Report {
	t.Helper()
	r, err := Merge(func(yield func(Part, error) bool) {
		for i := 0; i < len(parts) && yield(parts[i], nil); i++ {
		}
	}, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// madeUp returns an instance with so many tasks in one place, which are a fault if there are any.
func madeUp(name string, night, tasks int) Part {
	at := time.Date(2027, 1, 1+night, 2, 0, 0, 0, time.UTC)
	d := &diagnosis.Diagnosis{
		Service: "cart", Seen: report.Seen{FirstSeen: at, LastSeen: at}, Process: report.Process{Name: name, Tasks: tasks + 5},
		TaskCounts: fleet.TaskCounts{Program: "Go", Tasks: map[fleet.Place]int{1: tasks}},
	}
	if tasks > 0 {
		d.Findings = []report.Finding{{ID: "a", Severity: report.Warning, Tasks: tasks, Title: name}}
	}
	return Part{Inputs: []report.Input{{Path: name, Status: "ok"}}, Diagnoses: []*Diagnosis{{d}}}
}

func TestMergeCountsAllButListsFewInAnyOrder(t *testing.T) {
	const instances = 2*maxListedInstances + 500
	var parts []Part
	tasks := 0
	for i := range instances {
		parts, tasks = append(parts, madeUp(fmt.Sprint("pod-", i), i%3, 1+i%7)), tasks+1+i%7
	}
	parts = append(parts, Part{Inputs: []report.Input{{Path: "z", Status: "failed"}, {Path: "y", Status: "skipped"}}})
	r := mergeParts(t, parts, Options{})
	if f := r.Findings[0]; f.InstanceCount != instances || f.Tasks != tasks || len(f.Instances) != maxListedInstances || f.Instances[0].Tasks != 7 || f.Title != f.Instances[0].Process {
		t.Errorf("%d instances, %d listed, %d tasks, worst %s", f.InstanceCount, len(f.Instances), f.Tasks, f.Title)
	}
	if last := r.Inputs[len(r.Inputs)-2:]; len(r.Inputs) != maxListedInputs+1 || last[0].Path != "y" || last[1].Path != "z" || len(r.Processes) > maxListedProcesses+1 {
		t.Errorf("%d inputs, ending in %v; %d processes", len(r.Inputs), last, len(r.Processes))
	}
	want, _ := json.Marshal(r)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	if got, _ := json.Marshal(mergeParts(t, parts, Options{})); string(got) != string(want) {
		t.Error("another order gives another report")
	}
	if all := mergeParts(t, parts, Options{All: true}); len(all.Findings[0].Instances) != instances || len(all.Processes) != instances || len(all.Inputs) != instances+2 {
		t.Error("not all is listed")
	}
}

func TestARevisionFollowsTheSiblings(t *testing.T) {
	for _, c := range []struct {
		siblings []int
		claim    fleet.Claim
		holds    bool
	}{
		{[]int{60, 60}, fleet.Usual, true},
		{[]int{60}, fleet.Usual, false},
		{[]int{0, 0, 60}, fleet.Usual, false},
		{[]int{0, 0, 60}, fleet.Unique, true},
		{[]int{0, 0, 60}, fleet.Extreme, false},
		{[]int{5, 6}, fleet.Extreme, true},
		{[]int{5, 7}, fleet.Extreme, false},
	} {
		subject := madeUp("subject", 0, 60)
		subject.Diagnoses[0].inner.Revisions = []diagnosis.Revision{{
			If: fleet.Comparison{Claim: c.claim, Tally: fleet.Tally{Place: 1, Tasks: 60}}, Drop: []int{0}, Add: []report.Finding{{ID: "revised", Severity: report.Info}},
		}}
		parts := []Part{subject, madeUp("another night", 1, 1000)}
		for i, tasks := range c.siblings {
			parts = append(parts, madeUp(fmt.Sprint(i), 0, tasks))
		}
		r := mergeParts(t, parts, Options{})
		revised := slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.ID == "revised" })
		kept := slices.ContainsFunc(r.Findings[0].Instances, func(i report.Instance) bool { return i.Process == "subject" })
		if revised != c.holds || kept == c.holds {
			t.Errorf("%s among %v: revised %v, kept %v", c.claim, c.siblings, revised, kept)
		}
	}
}

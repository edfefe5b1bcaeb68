package report_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"taskdump/parse"
	"taskdump/report"
	"taskdump/report/stored"
)

// The pictures of the waits must agree with the findings beside them.
func TestWaitGraphsAgreeWithFindings(t *testing.T) {
	cases, err := filepath.Glob("../fixtures/cases/*/input")
	if err != nil {
		t.Fatal(err)
	}
	deadlocks := 0
	for _, dumps := range cases {
		incident, err := parse.Paths(t.Context(), []string{dumps}, nil)
		if err != nil {
			t.Fatal(err)
		}
		r := report.Analyze(incident, report.Options{Detail: true})
		if err := stored.Validate(r); err != nil {
			t.Errorf("%s: %v", dumps, err)
		}
		if len(r.Processes) != 1 {
			continue
		}
		detail := r.Processes[0].Detail
		for _, f := range r.Findings {
			var g report.WaitGraph
			if i := slices.IndexFunc(detail.Graphs, func(g report.WaitGraph) bool { return g.Finding == f.ID }); i >= 0 {
				g = detail.Graphs[i]
			}
			if blamed, drawn := blamedTasks(detail, f.ID), drawnTasks(detail, g, report.Cause); blamed != drawn {
				t.Errorf("%s: %q blames %d tasks, and its picture %d", dumps, f.Title, blamed, drawn)
			} else if blamed > 0 && f.Kind != "crash" && len(g.Edges) == 0 {
				t.Errorf("%s: the picture of %q has no arrow", dumps, f.Title)
			}
			// A lock that nobody is seen to hold has no cycle to show.
			isCycle := len(f.Chain) > 0 && strings.HasPrefix(f.Chain[len(f.Chain)-1], "cycle")
			if isCycle {
				deadlocks++
			}
			if isCycle != slices.ContainsFunc(g.Edges, func(e report.WaitEdge) bool { return e.Cycle }) {
				t.Errorf("%s: %q has the picture\n%s", dumps, f.Title, strings.Join(arrows(g), "\n"))
			}
		}
	}
	if deadlocks == 0 {
		t.Error("no case has a deadlock")
	}
}

func blamedTasks(d *report.Detail, id string) (count int) {
	for _, stack := range d.Stacks {
		if slices.Contains(stack.CauseOf, id) {
			count += stack.Tasks
		}
	}
	return count
}

func drawnTasks(d *report.Detail, g report.WaitGraph, role report.Role) (count int) {
	for _, node := range g.Nodes {
		if node.Role != role {
			continue
		}
		count += len(node.Tasks)
		for _, stack := range node.Stacks {
			count += d.Stacks[stack].Tasks
		}
	}
	return count
}

// arrows spells the edges of a graph, those of a deadlock with a double arrow.
func arrows(g report.WaitGraph) []string {
	var all []string
	for _, e := range g.Edges {
		all = append(all, g.Nodes[e.From].Title+map[bool]string{false: " → ", true: " ⇒ "}[e.Cycle]+g.Nodes[e.To].Title)
	}
	slices.Sort(all)
	return all
}

// transferring is a thread of jstack's that holds one account's monitor, and wants another's unless that is zero.
func transferring(id, holds, wants int) string {
	text := fmt.Sprintf("\"t-%d\" #%[1]d prio=5 cpu=1.00ms elapsed=9.50s tid=0x1%[1]d nid=0x2%[1]d\n", id)
	if wants == 0 {
		text += "   java.lang.Thread.State: TIMED_WAITING (sleeping)\n\tat java.lang.Thread.sleep(Native Method)\n\tat bank.Bank.transfer(Bank.java:7)\n"
	} else {
		text += fmt.Sprintf("   java.lang.Thread.State: BLOCKED (on object monitor)\n\tat bank.Bank.transfer(Bank.java:6)\n\t- waiting to lock <%#x> (a bank.Account)\n", wants)
	}
	return text + fmt.Sprintf("\t- locked <%#x> (a bank.Account)\n\tat java.lang.Thread.run(Thread.java:840)\n\n", holds)
}

func analyzeThreads(t *testing.T, threads ...string) (*report.Detail, report.Finding) {
	t.Helper()
	incident, err := parse.Reader(t.Context(), "dump", strings.NewReader(strings.Join(threads, "")))
	if err != nil {
		t.Fatal(err)
	}
	r := report.Analyze(incident, report.Options{Detail: true})
	if len(r.Findings) == 0 || stored.Validate(r) != nil {
		t.Fatalf("the findings are %v; %v", r.Findings, stored.Validate(r))
	}
	return r.Processes[0].Detail, r.Findings[0]
}

func TestOnlyTheMembersOfACycleAreItsCause(t *testing.T) {
	d, f := analyzeThreads(t, transferring(3, 1, 2), transferring(7, 2, 3), transferring(13, 3, 1),
		transferring(20, 4, 1), transferring(21, 5, 4), transferring(22, 6, 3))
	g := d.Graphs[0]
	want := []string{`"t-13" ⇒ "t-3"`, `"t-22" → "t-13"`, `"t-3" ⇒ "t-7"`, `"t-7" ⇒ "t-13"`, `2 threads → "t-3"`}
	if got := arrows(g); !slices.Equal(got, want) {
		t.Errorf("the arrows are %q, want %q", got, want)
	}
	if blamed, victims := blamedTasks(d, f.ID), drawnTasks(d, g, report.Victim); blamed != 3 || victims != 3 {
		t.Errorf("%d are blamed and %d blocked, want 3 and 3", blamed, victims)
	}
	i := slices.IndexFunc(g.Nodes, func(n report.WaitNode) bool { return n.Title == `"t-7"` })
	if got, want := g.Nodes[i].Notes, []string{"holds Account 0x2", "wants Account 0x3"}; !slices.Equal(got, want) {
		t.Errorf("t-7 %q, want %q", got, want)
	}
	if got := d.Threads[0]; got.AgeSeconds != 9.5 || got.CPUMillis != 1 || got.Awaits != "Account 0x2" || !slices.Equal(got.Holds, []string{"Account 0x1"}) {
		t.Errorf("t-3 is %+v", got)
	}
}

func TestALongCycleStaysReadable(t *testing.T) {
	var threads []string
	for i := 1; i <= 500; i++ {
		threads = append(threads, transferring(i, i, i%500+1))
	}
	d, _ := analyzeThreads(t, threads...)
	g := d.Graphs[0]
	if len(g.Nodes) > 20 || drawnTasks(d, g, report.Cause) != 500 || slices.ContainsFunc(g.Edges, func(e report.WaitEdge) bool { return !e.Cycle }) {
		t.Errorf("the picture is %q", arrows(g))
	}
}

func TestOnlyTheOwnerOfALockIsItsCause(t *testing.T) {
	// Three sleep with the same stack, but only one has the account that the others want.
	threads := []string{transferring(1, 1, 0), transferring(2, 2, 0), transferring(3, 3, 0)}
	for id := 10; id < 50; id++ {
		threads = append(threads, transferring(id, id, 2))
	}
	d, f := analyzeThreads(t, threads...)
	want := []string{`"t-2" → timer`, `40 threads → lock of Bank`, `lock of Bank → "t-2"`}
	if got := arrows(d.Graphs[0]); !slices.Equal(got, want) || blamedTasks(d, f.ID) != 1 {
		t.Errorf("%d are blamed, and the arrows are %q; want 1 and %q", blamedTasks(d, f.ID), got, want)
	}
}

func TestAReportStoredWithEdgesKeepsItsPicture(t *testing.T) {
	p := report.Process{
		Groups: []report.Group{{Tasks: 20, Kind: "platform thread"}, {Tasks: 2, Kind: "platform thread"}},
		Detail: &report.Detail{
			Stacks: []report.Stack{{Group: 0, Tasks: 20}, {Group: 1, Tasks: 2}},
			Tasks:  report.Tasks{Stem: []int32{0, 0}, Serial: []int32{1, 2}, Stems: []string{"t-"}},
			Edges: []report.Edge{
				{From: 0, To: 1, Tasks: 20, Via: "lock", ToTask: new(0)},
				{From: 1, To: 1, Tasks: 1, Via: "lock", Cycle: true, FromTask: new(0), ToTask: new(1)},
				{From: 1, To: 1, Tasks: 1, Via: "lock", Cycle: true, FromTask: new(1), ToTask: new(0)},
			},
		},
	}
	if got, want := arrows(p.WaitGraphs()[0]), []string{"20 platform threads → t-1", "t-1 ⇒ t-2", "t-2 ⇒ t-1"}; !slices.Equal(got, want) {
		t.Errorf("the arrows are %q, want %q", got, want)
	}
}

package coroutines

import (
	"fmt"
	"strings"
	"testing"

	"taskdump/parse/internal/java/javatest"
)

func TestSamples(t *testing.T) {
	javatest.CheckSamples(t, javatest.Samples(t, "testdata/*.txt"), Formats)
}

func FuzzText(f *testing.F) { javatest.Fuzz(f, javatest.Samples(f, "testdata/*.txt"), Formats) }

func TestNotDumps(t *testing.T) {
	for _, input := range []string{
		"Coroutine scopes are hard, state: unclear\n",
		"Test checkout timed out after 2 seconds\n",
		"JobCancellationException: Job was cancelled; job=StandaloneCoroutine{Cancelling}@1f\n\tat shop.Cart.add(Cart.kt:1)\n",
		"StandaloneCoroutine{Active}\n",
		"- a list item\n",
	} {
		if dumps := javatest.Read(t, input, Formats); len(dumps) > 0 {
			t.Errorf("%q was read as\n%s", input, javatest.Describe(dumps))
		}
	}
}

const (
	banner = "Coroutines dump 2026/05/02 10:00:01\n\n"
	entry  = "Coroutine StandaloneCoroutine{Active}@1f, state: SUSPENDED\n\tat shop.Cart.add(Cart.kt:20)"
	branch = intelliJBanner + "----------\n- JobImpl{Active}, state: SUSPENDED\n"
)

func TestDamage(t *testing.T) {
	for _, test := range []struct{ name, input, lost string }{
		{"whole", banner + entry, ""},
		{"only a banner", banner, "the dump lists no coroutine: it is cut, or the debug probes were installed too late"},
		{"cut in a frame", banner + entry[:len(entry)-3], "coroutine 1: a line is cut short"},
		{"cut in a header", banner + entry + "\n\n" + entry[:45], "coroutine 1: a line is cut short"},
		{"cut in a node", branch + "\t- \"scan\":Stand", "coroutine 1: a line is cut short"},
		{"cut in a job", "JobImpl{Active}, continuation is CREATED at line null\n\t\"a#1\":Stand", "coroutine 1: a line is cut short"},
		{"overflowing multipliers", branch + "\t-[x9999999999 of] JobImpl{Active}\n\t\t-[x9999999999 of] JobImpl{Active}, state: CREATED\n",
			"coroutine 1: a multiplier is too large to be true, and is left out"},
	} {
		t.Run(test.name, func(t *testing.T) {
			problems := javatest.Read(t, test.input, Formats)[0].Problems
			if lost := strings.Trim(fmt.Sprint(problems), "[]"); lost != test.lost {
				t.Errorf("lost %q, want %q", lost, test.lost)
			}
		})
	}
}

func TestHashesIdentifyAcrossDumps(t *testing.T) {
	other := strings.Replace(entry, "Standalone", "Deferred", 1)
	snapshots := javatest.Read(t, banner+entry+"\n\n"+other+banner+other, Formats)[0].Snapshots
	first, second := snapshots[0].Tasks, snapshots[1].Tasks
	if first[0].ID == first[1].ID || first[1].ID != second[0].ID || first[0].ID < 1<<32 {
		t.Errorf("tasks are %v, and then %v", first, second)
	}
}

func TestChildrenReferToParentsWithoutIDs(t *testing.T) {
	const family = "- JobImpl{Active}, state: SUSPENDED\n\t- JobImpl{Active}, state: CREATED\n"
	tasks := javatest.Read(t, family+family, Formats)[0].Newest().Tasks
	if tasks[1].Parent != tasks[0].ID || tasks[3].Parent != tasks[2].ID || tasks[0].ID == tasks[2].ID || tasks[2].Parent != 0 {
		t.Errorf("tasks are %+v", tasks)
	}
}

func generate(coroutines int) string {
	var dump strings.Builder
	dump.WriteString(banner)
	for id := 1; id <= coroutines; id++ {
		fmt.Fprintf(&dump, "Coroutine \"order-%d#%d\":StandaloneCoroutine{Active}@%x, state: SUSPENDED\n", id, id, id*7919)
		for depth := range 1 + id%7 {
			fmt.Fprintf(&dump, "\tat shop.Orders$step$%d.invokeSuspend(Orders.kt:%d)\n", depth, 1+id%5)
		}
		dump.WriteString("\n")
	}
	return dump.String()
}

func TestRepeatedStacksAllocateNothing(t *testing.T) {
	few, many := generate(1000), generate(10_000)
	base := testing.AllocsPerRun(1, func() { javatest.Read(t, few, Formats) })
	if more := testing.AllocsPerRun(1, func() { javatest.Read(t, many, Formats) }) - base; more > 100 {
		t.Errorf("9,000 more coroutines took %v more allocations", more)
	}
	if snapshot := javatest.Read(t, many, Formats)[0].Newest(); snapshot.Total() != 10_000 || len(snapshot.Groups) != 35 {
		t.Errorf("%d coroutines in %d groups, want 10,000 in 35", snapshot.Total(), len(snapshot.Groups))
	}
}

func BenchmarkRead(b *testing.B) {
	input := generate(100_000)
	b.SetBytes(int64(len(input)))
	b.ReportAllocs()
	for b.Loop() {
		javatest.Read(b, input, Formats)
	}
}

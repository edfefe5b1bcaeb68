package dig

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"taskdump/internal/batch/batchtest"
	"taskdump/parse"
	"taskdump/report"
	"taskdump/report/history"
)

var vouched = CompareOptions{SameProcess: true}

// printer begins a dump that is whole.
const printer = "goroutine 1 [running]:\nmain.main()\n\t/src/main.go:9 +0x1\n"

// rows describes each group by its function.
func rows(d *Diff) map[string]string {
	described := map[string]string{}
	for _, g := range d.Groups {
		row := fmt.Sprint(g.Change, " ", g.Before, " ", g.After)
		if g.Stayed != nil {
			row += fmt.Sprint(", stayed ", *g.Stayed)
		}
		if g.Stuck {
			row += ", stuck"
		}
		if g.Site != nil {
			described[g.Site.Function] = row
		}
	}
	return described
}

func TestOneProcess(t *testing.T) {
	d := Compare(dump(t, printer,
		goroutine(2, "sync.Mutex.Lock, 2 minutes", "main.held", 10),
		goroutine(3, "chan receive, 2 minutes", "main.resting", 20),
		goroutine(4, "sync.Mutex.Lock, 9 minutes", "main.woke", 30),
		goroutine(5, "sync.Mutex.Lock", "main.queue", 40),
		goroutine(6, "sync.Mutex.Lock", "main.queue", 40),
		goroutine(7, "select", "main.first", 50),
		goroutine(8, "select", "main.steps", 70),
	), dump(t, printer,
		goroutine(2, "sync.Mutex.Lock, 7 minutes", "main.held", 10),
		goroutine(3, "chan receive, 7 minutes", "main.resting", 20),
		goroutine(4, "sync.Mutex.Lock, 1 minutes", "main.woke", 30),
		goroutine(6, "sync.Mutex.Lock", "main.queue", 40),
		goroutine(7, "select", "main.second", 60),
		goroutine(8, "select", "main.steps", 75),
		goroutine(9, "sync.Mutex.Lock", "main.held", 10),
	), vouched)
	if want := map[string]string{
		"main.main": "same 1 1, stayed 1", "main.held": "grew 1 2, stayed 1, stuck", "main.resting": "same 1 1, stayed 1", "main.woke": "same 1 1, stayed 0",
		"main.queue": "shrank 2 1, stayed 1", "main.first": "gone 1 0, stayed 0", "main.second": "appeared 0 1, stayed 0", "main.steps": "same 1 1, stayed 0",
	}; !maps.Equal(rows(d), want) {
		t.Errorf("got %v", rows(d))
	}
}

func TestAcrossBuilds(t *testing.T) {
	rebuilt := func(entry string) string { return strings.ReplaceAll(entry, "main.go:5 ", "main.go:8 ") }
	d := Compare(
		dump(t, printer, goroutine(2, "select", "main.serve.func1", 10)),
		dump(t, printer, rebuilt(goroutine(2, "select", "main.serve.func3", 14)), rebuilt(goroutine(3, "select", "main.serve.func3", 14))), vouched)
	if got := rows(d); len(got) != 2 || got["main.serve.func3"] != "grew 1 2" {
		t.Errorf("got %v", got)
	}

	thread := func(pid, lambda, line int) string {
		return fmt.Sprintf("%d:\nFull thread dump OpenJDK 64-Bit Server VM (21.0.1+12 mixed mode):\n\n"+
			"\"w-1\" #20 prio=5 os_prio=0 tid=0x1 nid=0x2 runnable  [0x3]\n   java.lang.Thread.State: RUNNABLE\n"+
			"\tat shop.Cart.lambda$load$%d(Cart.java:%d)\n\nJNI global refs: 1, weak refs: 0\n", pid, lambda, line)
	}
	d = Compare(dump(t, thread(4100, 0, 10)), dump(t, thread(4200, 2, 31)), vouched)
	if got := rows(d); len(got) != 1 || got["shop.Cart.lambda$load$2"] != "same 1 1" {
		t.Errorf("got %v", got)
	}
}

func TestTasksAreFollowedOnlyInOneProcess(t *testing.T) {
	for _, test := range []struct{ fixture, before, after, apart string }{
		{"go-leak-series", "goroutine-1.txt", "goroutine-3.txt", ""},
		{"jvm21-pinned-carriers", "threads-1.json", "threads-3.json", ""},
		{"jvm21-pinned-jstack-json", "jstack.txt", "threads.json", ""},
		{"kotlin-leak-series", "coroutines-1.txt.gz", "coroutines-3.txt.gz", ""},
		{"go-fleet-outlier", "quotes-1", "quotes-4", "two processes"},
		{"jvm21-fleet-outlier", "shipments-1", "shipments-2", "pids differ"},
		{"go-leak-debug1-series", "goroutine-1.txt", "goroutine-4.txt", "only counts"},
	} {
		d := Compare(fixture(t, test.fixture, test.before), fixture(t, test.fixture, test.after), vouched)
		if followed := test.apart == ""; (d.Followed == 1) != followed || (d.Groups[0].Stayed != nil) != followed || !hasNote(d.Notes, test.apart) {
			t.Errorf("%s: %d followed; %q", test.fixture, d.Followed, d.Notes)
		}
	}
	// Goroutine 3 was born before 4, so one process cannot have 4 first and 3 later.
	at := func(id int) string { return goroutine(id, "select", "main.work", 10) }
	if d := Compare(dump(t, printer, at(2), at(4)), dump(t, printer, at(2), at(3)), vouched); d.Followed != 0 {
		t.Error("a restarted process is followed")
	}
	if d := Compare(dump(t, printer, at(2), at(40)), dump(t, printer, at(2), at(3)), vouched); d.Followed != 1 {
		t.Error("an id from another processor's batch is taken for a restart")
	}
	if fleet := fixture(t, "go-fleet-outlier"); Compare(fleet, fleet, vouched).Followed != len(fleet.Processes) {
		t.Error("a fleet's processes are not paired by name")
	}
}

func TestReplicasAreNotCalledStuck(t *testing.T) {
	// held is goroutines that wait in a method, of objects that lie step bytes apart.
	held := func(base, step uint64) string {
		var entries []string
		for i := range uint64(8) {
			entry := goroutine(2+int(i), "sync.Mutex.Lock", "main.(*Cache).Get", 10+int(i))
			entries = append(entries, strings.Replace(entry, "Get()", fmt.Sprintf("Get(%#x)", base+i*step), 1))
		}
		return strings.Join(entries, "\n")
	}
	const vmThread = "\"VM Thread\" os_prio=0 tid=0x00007f39dc0587d0 nid=0x9 runnable\n\n"
	jvm := func(pid int, more string) string {
		return fmt.Sprintf("%d:\nFull thread dump OpenJDK 64-Bit Server VM (21.0.1+12 mixed mode):\n\n"+
			"\"w-1\" #20 prio=5 os_prio=0 tid=0x1 nid=0x2 waiting for monitor entry  [0x3]\n   java.lang.Thread.State: BLOCKED (on object monitor)\n"+
			"\tat shop.Cart.load(Cart.java:10)\n\n%sJNI global refs: 1, weak refs: 0\n", pid, more)
	}
	for name, test := range map[string]struct {
		before, after string
		one           bool
	}{
		"no addresses":               {held(0, 0), held(0, 0), false},
		"globals":                    {held(0x70a980, 64), held(0x70a980, 64), false},
		"one object in a fixed heap": {held(0xc000010000, 0), held(0xc000010000, 0), false},
		"the same on arm64":          {held(0x4000010000, 0), held(0x4000010000, 0), false},
		"many in a fixed heap":       {held(0xc000010000, 64), held(0xc000010000, 64), true},
		"one in a random heap":       {held(0x19244954220, 0), held(0x19244954220, 0), true},
		"a container's pid":          {jvm(1, ""), jvm(1, ""), false},
		"a host's pid alone":         {jvm(4242, ""), jvm(4242, ""), false},
		"one VM thread":              {jvm(1, vmThread), jvm(1, vmThread), true},
	} {
		before, after := dump(t, test.before), dump(t, test.after)
		d := Compare(before, after, CompareOptions{})
		if d.Groups[0].Stuck != test.one || (d.Groups[0].Stayed != nil) != test.one || hasNote(d.Notes, "--same-process") == test.one {
			t.Errorf("%s: %v, %q", name, rows(d), d.Notes)
		}
		if d = Compare(before, after, vouched); !d.Groups[0].Stuck {
			t.Errorf("%s, vouched for: %v, %q", name, rows(d), d.Notes)
		}
	}
	if d := Compare(dump(t, held(0x39244954220, 0)), dump(t, held(0x2b144954220, 0)), vouched); d.Followed > 0 || !hasNote(d.Notes, "heaps") {
		t.Errorf("two random heaps, vouched for: %q", d.Notes)
	}
}

func TestFindingChanges(t *testing.T) {
	leak, crash := fixture(t, "go-leak-series"), fixture(t, "go-panic")
	d := Compare(leak, crash, vouched)
	if f := d.Findings; len(f) != 2 || f[0].Change != New || f[0].Kind != "crash" || f[1].Change != Unconfirmed || f[1].Before != 198 || !d.IsNew(f[0].ID) {
		t.Errorf("%+v", f)
	}
	if d = Compare(leak, fixture(t, "go-fleet-outlier", "quotes-1"), vouched); d.Findings[0].Change != Gone || !hasNote(d.Notes, "may be gone only because the second side cannot show growth") {
		t.Errorf("%+v, %q", d.Findings, d.Notes)
	}
	if d = Compare(leak, leak, vouched); d.Findings[0].Change != Known || d.IsNew(d.Findings[0].ID) || leak.Findings[0].Known || d.Notes == nil {
		t.Errorf("%+v", d)
	}
	page := Compare(leak, leak, CompareOptions{Page: Page{Offset: 1, Limit: 2}})
	if len(page.Groups) != 2 || page.Groups[0].After != d.Groups[1].After || page.MoreGroups != len(d.Groups)-3 {
		t.Errorf("%+v", page)
	}
}

func TestACutSideMakesNothingGone(t *testing.T) {
	whole, err := os.ReadFile("../../fixtures/cases/go-leak-one-dump/input/goroutine.txt")
	if err != nil {
		t.Fatal(err)
	}
	d := Compare(dump(t, string(whole)), dump(t, string(whole[:1500])), vouched)
	if len(d.Findings) != 1 || d.Findings[0].Change != Unconfirmed || slices.ContainsFunc(d.Groups, func(g GroupChange) bool { return g.Change == Gone }) {
		t.Errorf("%+v, %v", d.Findings, rows(d))
	}
}

func TestARestartIsNoFix(t *testing.T) {
	side := func(folder string) *report.Report {
		incident, err := parse.Paths(t.Context(), []string{batchtest.Nights(t, "restart-is-no-fix").Moved(folder, "").Write(t, t.TempDir())}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return report.Analyze(incident, report.Options{Detail: true})
	}
	d := Compare(side("before/"), side("after/"), CompareOptions{})
	if len(d.Findings) != 1 || d.Findings[0].Change != Unconfirmed || d.Findings[0].Doubt.Reason != history.Fresh {
		t.Errorf("%+v", d.Findings)
	}
	var told []string
	for _, g := range d.Groups {
		if g.Notable() {
			told = append(told, string(g.Change)+" "+g.Site.Function)
		}
	}
	if want := []string{"unconfirmed main.(*Orders).Place", "unconfirmed main.(*Orders).Count"}; !slices.Equal(told, want) {
		t.Errorf("the rows are %q", told)
	}
}

func TestOnlyTheLastRunIsCounted(t *testing.T) {
	run := "panic: boom\n\n" + goroutine(1, "running", "main.main", 9)
	incident, err := parse.Reader(t.Context(), "log", strings.NewReader(run+"\n"+run+"\n"+run))
	if err != nil {
		t.Fatal(err)
	}
	if d := Compare(dump(t, run), report.Analyze(incident, report.Options{Detail: true}), vouched); d.After.Tasks != 1 || !hasNote(d.Notes, "second side has a restart") {
		t.Errorf("%+v, %q", d.After, d.Notes)
	}
}

func TestRecordedWaits(t *testing.T) {
	pinned := fixture(t, "jvm21-pinned-jfr")
	d := Compare(pinned, fixture(t, "jvm25-healthy-synchronized-io"), vouched)
	gone := slices.ContainsFunc(d.Waits, func(w WaitChange) bool { return w.Event == "pinned" && w.Change == Gone && w.Before > 0 })
	if !gone || len(d.Groups) > 0 || !hasNote(d.Notes, "Only one side has a dump of tasks") {
		t.Errorf("%+v", d)
	}
	longer := fixture(t, "jvm21-pinned-jfr")
	p := &longer.Processes[0]
	p.Recordings[0].Window *= 2
	for i := range p.Detail.Recorded {
		p.Detail.Recorded[i].Total *= 2
	}
	for _, w := range Compare(pinned, longer, vouched).Waits {
		if w.Change != Same {
			t.Errorf("twice the waits in twice the time: %+v", w)
		}
	}
}

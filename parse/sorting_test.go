package parse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"taskdump/graph"
)

func TestSorting(t *testing.T) {
	main := thread(1, "main", 50, "shop.Main.main")
	worker := func(cpu int) string { return thread(20, "worker-1", cpu, "shop.Worker.loop") }
	otherProgram := strings.ReplaceAll(goDump(1, 3), "main.start", "main.serve")
	onHeap := func(address string) string {
		return strings.ReplaceAll(goDump(1, 2), "main.work()", "main.(*Cart).work("+address+")")
	}
	jobs := func(clock string, names ...string) string {
		var threads []string
		for i, name := range names {
			threads = append(threads, thread(20+i, name, 9, "shop.Worker.loop"))
		}
		return jstack(0, clock, threads...)
	}
	crash := "panic: boom\n\n" + goDump(1, 0)
	for _, test := range []struct {
		name       string
		files      folder
		want, says string
	}{
		{"numbers in natural order", folder{"g-10": goDump(1, 4), "g-2": goDump(1, 3), "g-1": goDump(1, 2)}, "dumps: 3 4 5", "ordered by their names"},
		{"ids overrule names without numbers", folder{"a": goDump(1, 5), "b": goDump(1, 2)}, "dumps: 3 6", "ordered by their goroutine ids"},
		{"a burst that drains keeps its order", folder{"g-1": goDump(1, 40), "g-2": goDump(1, 2)}, "dumps: 41 3", "ordered by their names"},
		{"ids prove numbers wrong", folder{"g-1": goDump(4, 3), "g-2": goDump(1, 2)}, "dumps: 3 4", "ordered by their goroutine ids"},
		{"times in names", folder{"b-20260502-100000": goDump(1, 5), "a-20260502-100500": goDump(1, 2)}, "dumps: 6 3", ""},
		{"own times", folder{"a": jstack(0, "10:00:09", main, worker(9)), "b": jstack(0, "10:00:01", main)}, "dumps: 1 2", "in one folder"},
		{"copies", folder{"a": goDump(1, 2), "b.gz": gzipped(goDump(1, 2))}, "dumps: 3", "b.gz is an exact copy"},
		{"a freeze is no copy", folder{"a-20260502-100000": goDump(1, 2), "a-20260502-100005": goDump(1, 2)}, "dumps: 3 3", ""},
		{"fleet", folder{"a/g": goDump(1, 2), "b/g": goDump(1, 2)}, "a: 3; b: 3", ""},
		{"folders named by time", folder{"2026-05-02T10-00-00Z/g": goDump(1, 2), "2026-05-02T10-00-30Z/g": goDump(1, 3)}, "dumps: 3 4", ""},
		{"a folder is a moment", folder{"0000/d": goDump(1, 2), "0001/d": goDump(1, 3), "0002/d": goDump(1, 4), "0001/p": goProfile("goroutine", 4)}, "dumps: 3 4 5", "d and p show"},
		{"a pid alone joins no folders", folder{"x/t": jcmdJSON(4711, "10:00:00", 1), "y/t": jcmdJSON(4711, "10:01:00", 2)}, "x: 2; y: 3", ""},
		{"pid 1 proves nothing", folder{"x/t": jcmdJSON(1, "10:00:00", 1), "y/t": jcmdJSON(1, "10:01:00", 2)}, "x: 2; y: 3", ""},
		{"before and after", folder{"before/g": goDump(1, 2), "after/g": goDump(1, 3)}, "dumps: 3 4", "differ only in time"},
		{"replicas in one folder", folder{"web-c7tzn.txt": goDump(1, 2), "web-x2kqp.txt": goDump(1, 3)}, "web-c7tzn.txt: 3; web-x2kqp.txt: 4", "names differ"},
		{"idle replicas are no copies", folder{"east.txt": goProfile("goroutine", 2), "west.txt": goProfile("goroutine", 2)}, "east.txt: 2; west.txt: 2", "names differ"},
		{"a pid overrules names", folder{"monday": jcmdJSON(4711, "10:00:00", 1), "slow": jcmdJSON(4711, "10:01:00", 2)}, "dumps: 2 3", ""},
		{"series of replicas", folder{"web-0.dump-1": goProfile("goroutine", 2), "web-0.dump-2": goProfile("goroutine", 3), "web-1.dump-1": goProfile("goroutine", 4), "web-1.dump-2": goProfile("goroutine", 5)}, "web-0.dump-1: 2 3; web-1.dump-1: 4 5", ""},
		{"profiles are ordered by their words", folder{"before": goProfile("goroutine", 2), "after": goProfile("goroutine", 9)}, "dumps: 2 9", "a series"},
		{"names lose what all share", folder{"pods/a/app/logs/g": goDump(1, 2), "pods/b/app/logs/g": goDump(1, 2)}, "a: 3; b: 3", ""},
		{"runtimes", folder{"g": goDump(1, 2), "t": jstack(0, "10:00:00", main)}, "g: 3; t: 1", ""},
		{"pids", folder{"a": jstack(500, "10:00:00", main), "b": jstack(501, "10:00:01", main)}, "a: 1; b: 1", "pids differ"},
		{"creators", folder{"a": goDump(1, 2), "b": otherProgram}, "a: 3; b: 4", "different creators"},
		{"heaps", folder{"a": onHeap("0x1a2b3c4d0000"), "b": onHeap("0x3f2b3c4d0000")}, "a: 3; b: 3", "heaps"},
		{"cpu times", folder{"a": jstack(0, "10:00:00", main, worker(90)), "b": jstack(0, "10:00:01", thread(1, "main", 70), worker(30))}, "a: 2; b: 2", "CPU time"},
		{"renamed thread", folder{"a": jstack(0, "10:00:00", worker(9)), "b": jstack(0, "10:00:01", thread(20, "GET /cart", 9, "shop.Cart.get"))}, "dumps: 1 1", ""},
		{"workers swap the names of their jobs", folder{"a": jobs("10:00:00", "idle", "idle", "GET /", "GET /"), "b": jobs("10:00:01", "GET /", "GET /", "idle", "idle")}, "dumps: 4 4", ""},
		{"threads with names of their own have other ids", folder{"a": jobs("10:00:00", "mail", "pdf"), "b": jobs("10:00:01", "pdf", "mail")}, "a: 2; b: 2", "different names"},
		{"two crashes", folder{"a": crash, "b": crash + "\n"}, "a: 1; b: 1", "had crashed"},
		{"profiles follow their pod", folder{"a-1": goDump(1, 2), "a-prof": goProfile("goroutine", 3), "b-1": otherProgram, "b-prof": goProfile("goroutine", 4)}, "a-1: 3; b-1: 4", "a-1 and a-prof"},
		{"two formats, one moment", folder{"debug1": goProfile("goroutine", 4), "debug2": goDump(1, 2)}, "dumps: 3", "show one moment"},
		{"two formats, two sizes", folder{"1": goDump(1, 2), "2": goProfile("goroutine", 400)}, "dumps: 3 400", "a series"},
		{"paired by number", folder{"d-1": goDump(1, 2), "d-2": goDump(1, 3), "d-3": goDump(1, 4), "p-1": goProfile("goroutine", 3)}, "dumps: 3 4 5", "d-1 and p-1"},
		{"jstack in another zone", folder{"a": jcmdJSON(7, "10:00:00", 2), "b": jcmdJSON(7, "10:05:00", 3), "t": jstack(7, "15:30:02", main, worker(9))}, "dumps: 4 4", "a and t show"},
		{"text after JSON in one file", folder{"all": jcmdJSON(7, "10:00:00", 2) + "\n" + jstack(7, "10:00:01", main, worker(9))}, "dumps: 4", ""},
		{"minutes apart", folder{"a": jcmdJSON(7, "10:04:00", 2), "t": jstack(7, "10:00:00", main)}, "dumps: 1 3", ""},
		{"an excerpt is not the newest", folder{"a": jstack(0, "10:00:00", main, worker(9)), "b": vertxSample}, "dumps: 1 2", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			incident := test.files.read(t)
			if got := counts(incident); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if says := strings.Join(incident.Processes[0].Grouping, " "); !strings.Contains(says, test.says) {
				t.Errorf("the grouping is %q, want %q in it", says, test.says)
			}
		})
	}
}

// groups lists the newest snapshot's groups, each as its count, kind, hold and top function.
func groups(p *graph.Process) []string {
	var list []string
	for _, g := range p.Newest().Groups {
		text := fmt.Sprint(g.Count, " ", g.Kind, " holds ", g.Hold, " in ", p.Symbols.Function(p.Symbols.Stack(g.Stack)[0]))
		if g.Flags.Has(graph.Leaked) {
			text += ", leaked"
		}
		if g.Flags.Has(graph.Faulting) {
			text += ", at fault"
		}
		list = append(list, text)
	}
	slices.Sort(list)
	return list
}

func TestJoins(t *testing.T) {
	const resume = "kotlin.coroutines.jvm.internal.BaseContinuationImpl.resumeWith"
	coroutines := func(running, suspended string) string {
		return "Coroutines dump 2026/05/02 10:00:00\n\nCoroutine " + running + "StandaloneCoroutine{Active}@1f, state: RUNNING\n" +
			"\tat shop.Db.query(App.java:7)\n\tat shop.Api.handle(Api.kt:3)\n\tat shop.Api$1.invokeSuspend(Api.kt:9)\n\n" +
			"Coroutine " + suspended + "StandaloneCoroutine{Active}@2f, state: SUSPENDED\n\tat shop.Feed$1.invokeSuspend(Feed.kt:4)\n"
	}
	threads := func(name string) string {
		return jstack(0, "10:00:01", thread(1, "main", 5, "shop.Main.main"), thread(20, name, 9, "shop.Db.query", "shop.Db$query$1.invokeSuspend", resume))
	}
	mounted := []string{"1 coroutine holds nothing in shop.Feed$1.invokeSuspend", "1 coroutine holds worker in shop.Db.query", "1 platform thread holds thread in shop.Main.main"}
	for _, test := range []struct {
		name  string
		files folder
		want  []string
	}{
		{"coroutine by name", folder{"c": coroutines(`"api#7":`, `"feed#8":`), "t": threads("worker-1 @api#7")}, mounted},
		{"coroutine by frames", folder{"c": coroutines("", ""), "t": threads("worker-1")}, mounted},
		{"part of a group has leaked", folder{"g": goDump(1, 5), "l": goProfile("goroutineleak", 3)},
			[]string{"1 goroutine holds thread in main.main", "2 goroutine holds nothing in main.work", "3 goroutine holds nothing in main.work, leaked"}},
		{"a crash after a dump", folder{"g": goDump(1, 2), "log": "panic: boom\n\n" + goDump(1, 0)},
			[]string{"1 goroutine holds thread in main.main, at fault", "2 goroutine holds nothing in main.work"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := test.files.read(t).Processes[0]
			if got := groups(p); !slices.Equal(got, test.want) || len(p.Snapshots) != 1 || len(p.Newest().Sources) != 2 {
				t.Errorf("got %q from %v, want %q", got, p.Newest().Sources, test.want)
			}
		})
	}

	t.Run("a job tree gives parents", func(t *testing.T) {
		tree := "\"api#7\":StandaloneCoroutine{Active}, continuation is RUNNING at line null\n" +
			"\t\"feed#8\":StandaloneCoroutine{Active}, continuation is SUSPENDED at line null\n"
		s := folder{"c": coroutines(`"api#7":`, `"feed#8":`), "j": tree}.read(t).Processes[0].Newest()
		if s.Total() != 2 || s.Tasks[1].Parent != 7 {
			t.Errorf("got the tasks %+v", s.Tasks)
		}
	})
}

// A monitor has an address in jstack and a hash in JSON, and its owner must be found across both.
func TestJoinLinksLocksAcrossFormats(t *testing.T) {
	const frame = `"stack":["shop.Cart.add(App.java:7)"]`
	json := `{"threadDump":{"processId":"7","time":"2026-05-02T10:00:00.5Z","runtimeVersion":"21.0.3","threadContainers":[{"container":"<root>","threads":[` +
		`{"tid":"1","name":"main","state":"RUNNABLE",` + frame + `,"monitorsOwned":[{"depth":0,"locks":["shop.Cart@1b"]}]},` +
		`{"tid":"50","name":"","virtual":true,"state":"BLOCKED","blockedOn":"shop.Cart@1b",` + frame + `}]}]}}`
	owner := strings.Replace(thread(1, "main", 50, "shop.Cart.add"), "7)\n", "7)\n\t- locked <0x00000007c0001000> (a shop.Cart)\n", 1)
	s := folder{"j": json, "t": jstack(7, "10:00:00", owner)}.read(t).Processes[0].Newest()
	if len(s.Tasks) != 2 || len(s.Holdings) != 1 {
		t.Fatalf("got the tasks %+v and the holdings %+v", s.Tasks, s.Holdings)
	}
	if held := s.Holdings[0]; s.Tasks[held.Task].CPUMillis != 50 || held.Lock != 0x7c0001000 || s.Tasks[1].Awaits != held.Lock {
		t.Errorf("got the tasks %+v and the holding %+v", s.Tasks, held)
	}
}

func TestChunkFilesAreOneRecording(t *testing.T) {
	whole := fixtures(t)["jvm21-pinned-jfr-chunks/input/recording.jfr.gz"]
	files := folder{}
	for rest := whole; rest != ""; {
		size := 0
		for _, c := range []byte(rest[8:16]) {
			size = size<<8 | int(c)
		}
		files[fmt.Sprint("chunk-", len(files))], rest = rest[:size], rest[size:]
	}
	total := func(r *graph.Recording) (sum time.Duration) {
		for _, wait := range r.Waits {
			sum += wait.Total
		}
		return sum
	}
	want, got := read(t, whole).Processes[0].Recordings[0], files.read(t).Processes[0].Recordings
	if len(got) != 1 || len(got[0].Sources) != len(files) || total(got[0]) != total(want) || (got[0].Window-want.Window).Abs() > time.Second {
		t.Errorf("%d files gave %d recordings, the first with %v in %v; want %v in %v", len(files), len(got), total(got[0]), got[0].Window, total(want), want.Window)
	}
}

// The layouts are those of "cockroach debug zip", "vault debug", "nomad operator debug" and "oc adm must-gather".
func TestSupportBundles(t *testing.T) {
	all := fixtures(t)
	cockroach, vault, nomad := folder{"debug/events.json": "{}"}, folder{"debug/index.json": "{}"}, folder{"debug/server/a/monitor.log": "started\n"}
	for i := 1; i <= 3; i++ {
		dump, text := all[fmt.Sprintf("go-leak-series/input/goroutine-%d.txt", i)], all[fmt.Sprintf("go-leak-debug1-series/input/goroutine-%d.txt", i)]
		protobuf := gzipped(all[fmt.Sprintf("go-leak-protobuf-series/input/goroutine-%d.pb.gz", i)])
		node, interval := fmt.Sprintf("debug/nodes/%d/", i), fmt.Sprintf("debug/2026-05-02T10-0%d-00Z/", i)
		cockroach[node+"stacks.txt"], cockroach[node+"stacks_with_labels.txt"] = goDump(1, i), goProfile("goroutine", i+1)
		vault[interval+"goroutines.txt"], vault[interval+"goroutine.prof"] = dump, protobuf
		for name, content := range map[string]string{"goroutine-debug2_%04d.txt": dump, "goroutine-debug1_%04d.txt": text, "goroutine_%04d.prof": protobuf} {
			nomad["debug/server/a/"+fmt.Sprintf(name, i)] = content
		}
	}
	logged := func(dump string) string {
		return eachLine(dump, func(line string) string { return "2026-05-02T10:00:01.123456789Z " + line })
	}
	mustGather := folder{
		"namespaces/shop/pods/api-1/app/app/logs/previous.log": logged("panic: boom\n\n" + goDump(1, 2)),
		"namespaces/shop/pods/api-1/app/app/logs/current.log":  logged("started\n"),
		"namespaces/shop/pods/api-2/app/app/logs/current.log":  logged(goDump(1, 3)),
	}
	series := strings.TrimPrefix(counts(read(t, all["go-leak-series/input/goroutine-1.txt"]+"\n"+all["go-leak-series/input/goroutine-2.txt"]+"\n"+all["go-leak-series/input/goroutine-3.txt"])), "input")
	for want, bundle := range map[string]folder{
		"nodes/1: 2; nodes/2: 3; nodes/3: 4": cockroach, "debug" + series: vault, "a" + series: nomad, "api-1: 3; api-2: 4": mustGather,
	} {
		incident := read(t, gzipped(bundle.tar()))
		skipped := slices.DeleteFunc(slices.Clone(incident.Inputs), func(in graph.Input) bool { return in.Status == graph.OK })
		if got := counts(incident); got != want || len(skipped) != 1 || skipped[0].Status != graph.Skipped {
			t.Errorf("got %q, want %q; not read: %+v", got, want, skipped)
		}
	}
}

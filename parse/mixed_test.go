package parse_test

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/parse"
)

// jvm is a dump of a JVM whose VM thread lies at an address. The uptime is left out if it is zero.
func jvm(at string, address, uptime int) string {
	elapsed := ""
	if uptime > 0 {
		elapsed = fmt.Sprintf(" elapsed=%d.00s", uptime)
	}
	return jstack(812, at, thread(1, "main", 50, "shop.Main.main"), fmt.Sprintf("\"VM Thread\" os_prio=0 cpu=1.00ms%s tid=%#x nid=9 runnable\n", elapsed, address))
}

func withIDs(ids ...int) string {
	dump := goDump(0, 0)
	for _, id := range ids {
		dump += strings.TrimPrefix(goDump(id-1, 1), goDump(0, 0))
	}
	return dump
}

func coroutineDump(at, function string, firstHash int) string {
	dump := "Coroutines dump 2026/05/02 " + at + "\n"
	for i := range 20 {
		dump += fmt.Sprintf("\nCoroutine StandaloneCoroutine{Active}@%x, state: SUSPENDED\n\tat %s.invokeSuspend(Feed.kt:4)\n", firstHash+7*i, function)
	}
	return dump
}

func blockProfile(count int) string {
	return fmt.Sprintf("--- contention:\ncycles/second=1000000000\n5000 %d @ 0x48aaee 0x6bbe89\n#\t0x6bbe88\tmain.work+0x2a\t/src/main.go:20\n\n", count)
}

func notes(incident *graph.Incident) string {
	var sentences []string
	for _, p := range incident.Processes {
		sentences = append(sentences, p.Grouping...)
	}
	return strings.Join(sentences, " ")
}

type groupingCase struct {
	name       string
	files      folder
	want, says string // if says is "nothing", there must be no note
}

func checkGrouping(t *testing.T, cases []groupingCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			incident := c.files.read(t)
			if got := counts(incident); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if got := notes(incident); c.says == "nothing" && got != "" || c.says != "nothing" && !strings.Contains(got, c.says) {
				t.Errorf("the notes are %q, want %q", got, c.says)
			}
		})
	}
}

func TestRestarts(t *testing.T) {
	const twoRuns = "dumps (run 1): 2 2; dumps (run 2): 2"
	crash := "panic: boom\n\n" + goDump(1, 0)
	worker := func(at string, cpu int) string {
		return jstack(1, at, thread(20, "worker", cpu, "shop.Worker.loop"), thread(21, "idle", 0, "shop.Idle.loop"))
	}
	checkGrouping(t, []groupingCase{
		{"uptime", folder{"t-1": jvm("10:00:00", 0xa0, 900), "t-2": jvm("10:00:05", 0xa0, 905), "t-3": jvm("10:00:30", 0xa0, 4)}, twoRuns, "It restarted before t-3: the JVM's uptime"},
		{"the end of summer time", folder{"t-1": jvm("02:59:55", 0xa0, 900), "t-2": jvm("02:00:00", 0xa0, 905)}, "dumps: 2 2", "nothing"},
		{"in one log", folder{"log": jvm("10:00:00", 0xa0, 0) + jvm("10:00:05", 0xa0, 0) + jvm("11:00:00", 0xb0, 0)}, twoRuns, "within log, unless"},
		{"two JVMs in turn in one log", folder{"log": jvm("10:00:00", 0xa0, 0) + jvm("10:00:05", 0xb0, 0) + jvm("10:00:10", 0xa0, 0)}, "log (1): 2 2; log (2): 2", "kept apart"},
		{"an older JVM is no restart", folder{"t-1": jvm("10:00:00", 0xa0, 900), "t-2": jvm("10:00:05", 0xa0, 905), "t-3": jvm("10:00:30", 0xb0, 5000)}, "t-1: 2 2; t-3: 2", "kept apart"},
		{"CPU time", folder{"t-1": worker("10:00:00", 800), "t-2": worker("10:00:05", 900), "t-3": worker("10:00:30", 7)}, twoRuns, "CPU time goes back"},
		{"thread ids", folder{"t-1": strings.ReplaceAll(jcmdJSON(1, "10:00:00", 4), `"tid":"5`, `"tid":"905`), "t-2": jcmdJSON(1, "10:05:00", 3)}, "t-1: 5; t-2: 4", "in use again"},
		{"goroutine ids", folder{"g-1": withIDs(9, 500), "g-2": withIDs(9, 500, 900), "g-3": withIDs(5, 9)}, "dumps (run 1): 3 4; dumps (run 2): 3", "in use again"},
		{"a crash", folder{"g-1": goDump(1, 1), "g-2": crash, "g-3": goDump(1, 2)}, "dumps (run 1): 2; dumps (run 2): 3", "had crashed"},
		{"a crash loop", folder{"log": crash + "\n" + crash}, "dumps (run 1): 1; dumps (run 2): 1", "It restarted within log: "},
		{"totals since the start", folder{"b-1": blockProfile(5), "b-2": blockProfile(9), "b-3": blockProfile(2)}, "dumps (run 1):; dumps (run 2):", "have fallen"},
		{"leak verdicts", folder{"l-1": goProfile("goroutineleak", 5), "l-2": goProfile("goroutineleak", 9), "l-3": goProfile("goroutineleak", 2)}, "dumps (run 1): 5 9; dumps (run 2): 2", "have fallen"},
		{"a format follows its run", folder{
			"t-1": jvm("10:00:00", 0xa0, 900), "t-2": jvm("10:30:00", 0xb0, 9), "c-1": coroutineDump("10:00:01", "shop.Feed$1", 100), "c-2": coroutineDump("10:30:01", "shop.Feed$1", 900),
		}, "dumps (run 1): 22; dumps (run 2): 22", "restarted"},
	})
}

func TestProcessesSideBySide(t *testing.T) {
	feed := func(at string, firstHash int) string { return coroutineDump(at, "shop.Feed$1", firstHash) }
	checkGrouping(t, []groupingCase{
		{"two hosts, one pid", folder{"a/t": jvm("10:00:00", 0xa0, 0), "b/t": jvm("10:00:05", 0xb0, 0)}, "a: 2; b: 2", "nothing"},
		{"one JVM in two folders", folder{"a/t": jvm("10:00:00", 0xa0, 0), "b/t": jvm("10:00:05", 0xa0, 0)}, "dumps: 2 2", "own threads are the same"},
		{"a folder for each format", folder{"json/t": jcmdJSON(812, "10:00:00", 2), "text/t": jstack(812, "10:00:01", thread(1, "main", 5, "shop.Main.main"), thread(50, "", 1, "shop.Cart.load"))}, "dumps: 3", "same pid"},
		{"coroutines of two programs", folder{"c-1": feed("10:00:00", 100), "c-2": coroutineDump("10:00:05", "pay.Ledger$1", 900)}, "c-1: 20; c-2: 20", "different programs"},
		{"coroutines of two replicas", folder{"c-1": feed("10:00:00", 100), "c-2": feed("10:00:20", 100), "c-3": feed("10:00:10", 900)}, "c-1: 20 20; c-3: 20", "lasting coroutines"},
		{"coroutines that come and go", folder{"c-1": feed("10:00:00", 100), "c-2": feed("10:00:10", 500), "c-3": feed("10:00:20", 900)}, "dumps: 20 20 20", ""},
		{"a replica keeps its own formats", folder{"web-0.coroutines-1": feed("10:00:00", 100), "web-1.threads-1": jvm("10:00:00", 0xa0, 0)}, "web-0.coroutines-1: 20; web-1.threads-1: 2", ""},
		{"content shows that numbers count moments", folder{"web-0": jvm("10:00:00", 0xa0, 0), "web-1": jvm("10:00:05", 0xa0, 0)}, "dumps: 2 2", "nothing"},
		{"folders named by date", folder{"2027-01-01/pod/g": goProfile("goroutine", 2), "2027-01-02/pod/g": goProfile("goroutine", 3)}, "pod: 2 3", "differ only in time"},
		{"a capture needs no note", folder{
			"pod/20270104T143425.976Z/goroutines.txt": goDump(1, 2), "pod/20270104T143430.976Z/goroutines.txt": goDump(1, 3), "pod/20270104T143430.976Z/goroutine.pb": goProfile("goroutine", 4),
		}, "pod: 3 4", "nothing"},
		{"an older leak profile still counts", folder{"g-20270101T100000": goDump(1, 5), "leak-20270101T090000": goProfile("goroutineleak", 3)}, "dumps: 6", "joined"},
	})
}

func TestCopies(t *testing.T) {
	small, large := goProfile("goroutine", 2), goProfile("goroutine", 3)
	series := folder{"g-1": small, "g-2": large}
	checkGrouping(t, []groupingCase{
		{"a plateau", folder{"g-1": small, "g-2": large, "g-3": large, "0001/g": large, "0002/g": large}, "dumps: 2 3 3 3 3", ""},
		{"copies of a profile", folder{"g-1": small, "g-2": large, "g-2 (1)": large, "g-2 copy 2": large, "g-2.gz": gzipped(large)}, "dumps: 2 3", "exact copies"},
		{"beside their archive", folder{"g-1": small, "g-2": large, "all.tgz": gzipped(series.tar())}, "all.tgz: 2 3", "exact copies"},
		{"the last is in an archive too", folder{"g-1": small, "g-2": large, "a.zip": folder{"g-2": large}.zip(zip.Store)}, "dumps: 2 3", "exact copy"},
		{"two archives of one name", folder{"all.tar": series.tar(), "all.zip": series.zip(zip.Store)}, "all.tar: 2 3", "exact copies"},
		{"the archives of two replicas", folder{"a.tar": series.tar(), "b.tar": series.tar()}, "a.tar: 2 3; b.tar: 2 3", ""},
	})
}

func TestRotatedLogsAreOneStreamByEveryWayIn(t *testing.T) {
	log := goDump(1, 40) + "\n" + goDump(1, 50)
	files := folder{"pod/app.log.2.gz": gzipped(log[:1001]), "pod/app.log.1": log[1001:7001], "pod/app.log.1.gz": gzipped(log[1001:7001]), "pod/app.log": log[7001:], "pod/notes.txt": "none"}
	names := slices.Sorted(maps.Keys(files))
	listed := make([]parse.File, len(names))
	for i, name := range names {
		listed[i].Path = name
	}
	streamed, err := parse.Files(t.Context(), func(yield func(parse.File, io.Reader) bool) {
		for i := 0; i < len(names) && yield(listed[i], strings.NewReader(files[names[i]])); i++ {
		}
	})
	valid(t, streamed, err)
	opened, err := parse.Listed(t.Context(), listed, func(i int) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(files[names[i]])), nil })
	for way, incident := range map[string]*graph.Incident{"a folder": files.read(t), "an archive": read(t, files.tar()), "an upload": streamed, "a bucket": valid(t, opened, err)} {
		whole := slices.DeleteFunc(slices.Clone(incident.Inputs), func(input graph.Input) bool { return input.Status != graph.OK })
		if got := counts(incident); !strings.HasSuffix(got, ": 41 51") || len(incident.Processes) != 1 || len(whole) != 4 {
			t.Errorf("from %s: %q, %+v", way, got, incident.Inputs)
		}
	}

	files["pod/app.log.2.gz"] = files["pod/app.log.2.gz"][:120]
	if incident := files.read(t); incident.Inputs[0].Status != graph.Partial || !incident.Processes[0].Snapshots[0].Partial {
		t.Errorf("with a cut part: %+v", incident.Inputs)
	}
}

func TestALogPastWhatIsHeldIsStillReadWhole(t *testing.T) {
	const filler = 65 << 20
	incident, err := parse.Files(t.Context(), func(yield func(parse.File, io.Reader) bool) {
		dump := goDump(1, 40)
		_ = yield(parse.File{Path: "app.log.1"}, strings.NewReader(dump[:999])) && yield(parse.File{Path: "app.log"},
			io.MultiReader(strings.NewReader(dump[999:]+"\n"), io.LimitReader(endless(strings.Repeat("served\n", 1<<17)), filler), strings.NewReader("\n"+goDump(1, 50))))
	})
	if got := counts(valid(t, incident, err)); got != "app.log: 41 51" {
		t.Errorf("got %q", got)
	}
}

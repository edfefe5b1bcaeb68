package parse_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"taskdump/graph"
	"taskdump/parse"
)

// partials says of each snapshot whether it is "whole" or "partial".
func partials(incident *graph.Incident) string {
	var words []string
	for _, p := range incident.Processes {
		for _, s := range p.Snapshots {
			words = append(words, map[bool]string{false: "whole", true: "partial"}[s.Partial])
		}
	}
	return strings.Join(words, " ")
}

func before(text, mark string) string { return text[:strings.Index(text, mark)] }

const vmThreads = "\"VM Thread\" os_prio=0 tid=0x00007f02 nid=9 runnable\n\n\"VM Periodic Task Thread\" os_prio=0 tid=0x00007f03 nid=10 waiting on condition\n"

// countedJstack returns a dump of three Java threads that gives their number.
func countedJstack() string {
	return jstack(7, "10:00:00", "Threads class SMR info:\n_java_thread_list=0x00007f00, length=3, elements={\n0x01, 0x02, 0x03\n}\n",
		thread(1, "main", 1, "shop.Main.work"), thread(2, "Reference Handler", 1), thread(3, "io", 1, "shop.Io.read"), vmThreads)
}

func TestOnlyDamageThatCanLoseATaskMakesASnapshotPartial(t *testing.T) {
	goroutines, profile, threads, json := goDump(1, 3), goProfile("goroutine", 3), countedJstack(), jcmdJSON(7, "10:00:00", 3)
	uncounted := strings.Replace(threads, "_java_thread_list", "list", 1)
	oldJDK := before(strings.Replace(uncounted, "21.0.3+9-LTS", "1.5.0_11", 1), "JNI")
	const coroutine = "Coroutine \"a#%d\":StandaloneCoroutine{Active}@1f, state: SUSPENDED\n\tat shop.Cart.add(Cart.kt:20)\n\n"
	coroutines := fmt.Sprintf(coroutine, 1) + fmt.Sprintf(coroutine, 2)
	for _, test := range []struct{ name, input, want, says string }{
		{"Go, cut", goroutines[:len(goroutines)-40], "partial", "ends before"},
		{"Go, the second is cut", goroutines + goroutines[:len(goroutines)-40], "whole partial", "ends before"},
		{"Go, the first is cut", before(goroutines+"$", "created by main.start in goroutine 1\n\t/src/main.go:15 +0x3b\n$") + goroutines, "partial whole", "ends before"},
		{"Go, no start", goroutines[strings.Index(goroutines, "goroutine 2"):], "partial", "start of the dump"},
		{"Go, a signal's without its end", "SIGQUIT: quit\n\n" + goroutines, "partial", "registers"},
		{"Go, too deep", strings.Replace(goroutines, "main.work()\n", strings.Repeat("main.f()\n\t/f.go:1 +0x1\n", 70_000)+"main.work()\n", 1), "whole", "65,536"},
		{"profile, short of its total", strings.Replace(profile, "total 3", "total 9", 1), "partial", "total"},
		{"profile, cut in its last stack", before(profile, "#"), "whole", "middle of a stack"},
		{"jstack, cut between threads", before(threads, `"io"`), "partial", "last line"},
		{"jstack, cut among the VM's threads", before(uncounted, `"VM Periodic`), "whole", "last line"},
		{"jstack, a thread left out", strings.Replace(threads, thread(3, "io", 1, "shop.Io.read"), "", 1), "partial", "their number as 3"},
		{"jstack, dots for threads", strings.Replace(uncounted, `"io"`, "...\n\"io\"", 1), "partial", "left out"},
		{"jstack, a header lost", strings.Replace(uncounted, `"io" #3`, "", 1), "partial", "first line"},
		{"jstack, a frame broken", strings.Replace(threads, "read(App.java:7)", "re", 1), "whole", "cut short"},
		{"jstack, a frame broken and no number", strings.Replace(uncounted, "read(App.java:7)", "re", 1), "partial", "cut short"},
		{"jstack, no start", threads[strings.Index(threads, `"io"`):], "partial", "start of the dump"},
		{"jstack, no banner", threads[strings.Index(threads, `"main"`):], "whole", ""},
		{"JDK 5", oldJDK, "whole", ""},
		{"JDK 5, cut between threads", before(oldJDK, `"io"`), "partial", "last line"},
		{"JSON, cut between threads", before(json, `{"tid":"52"`), "partial", "cut"},
		{"JSON, cut in its last braces", json[:len(json)-1], "whole", "cut"},
		{"coroutines", "Coroutines dump 2026/05/02 10:00:01\n\n" + coroutines, "whole", ""},
		{"coroutines, no start", coroutines, "partial", "start of the dump"},
		{"IntelliJ, no indentation", eachLine(intelliJSample, strings.TrimSpace), "partial", "indentation"},
	} {
		incident := read(t, test.input)
		problems := incident.Inputs[0].Problems
		if got := partials(incident); got != test.want || !strings.Contains(fmt.Sprint(problems), test.says) || (test.says == "") != (problems == nil) {
			t.Errorf("%s: it is %s, with the problems %v", test.name, got, problems)
		}
	}
}

func TestFailedReadCutsOnlyADumpThatHadNotEnded(t *testing.T) {
	for input, want := range map[string]string{
		goDump(1, 2) + goDump(1, 3):                       "whole partial",
		"SIGQUIT: quit\n\n" + goDump(1, 2) + "rax 0xca\n": "whole",
		goProfile("goroutine", 3):                         "whole",
		countedJstack():                                   "whole",
		jcmdJSON(7, "10:00:00", 3):                        "whole",
		visualVMSample:                                    "partial",
		intelliJSample:                                    "partial",
	} {
		incident, err := parse.Reader(t.Context(), "input", io.MultiReader(strings.NewReader(input), iotest.ErrReader(errors.New("reset"))))
		packed := gzipped(input)
		for _, incident := range []*graph.Incident{valid(t, incident, err), read(t, packed[:len(packed)-4])} {
			if got := partials(incident); got != want {
				t.Errorf("%.40q is %s, want %s", input, got, want)
			}
		}
	}
}

func TestDumpThatEndsAtGosCapSaysSo(t *testing.T) {
	const limit = 64 << 20
	dump := strings.ReplaceAll(goDump(1, 17_000), "/src/main.go:20", "/"+strings.Repeat("folder/", 570)+"main.go:20")
	end := strings.LastIndex(dump[:limit], "\ngoroutine ")
	exact := strings.Replace(dump[:end], "/src/", "/src/"+strings.Repeat("x", limit-end), 1)
	for name, input := range map[string]string{"within a line": dump[:limit], "between two goroutines": exact} {
		if incident := read(t, input); partials(incident) != "partial" || !strings.Contains(fmt.Sprint(incident.Inputs[0].Problems), "64 MB") {
			t.Errorf("%s: it is %s, with the problems %v", name, partials(incident), incident.Inputs[0].Problems)
		}
	}
	if incident := read(t, dump); len(dump) < limit || partials(incident) != "whole" {
		t.Errorf("one of %d bytes is %s", len(dump), partials(incident))
	}
}

func TestJoinIsPartialUnlessAWholeDumpHasTheSameTasks(t *testing.T) {
	threads, json := countedJstack(), jcmdJSON(7, "10:00:00", 3)
	goroutines := goDump(1, 30)
	for name, test := range map[string]struct {
		files folder
		want  string
	}{
		"cut jstack, whole JSON":         {folder{"t.txt": before(threads, `"io"`), "t.json": json}, "whole"},
		"whole jstack, cut JSON":         {folder{"t.txt": threads, "t.json": before(json, `{"tid":"52"`)}, "partial"},
		"whole threads, cut coroutines":  {folder{"t.txt": threads, "c.txt": intelliJSample[:len(intelliJSample)-5]}, "partial"},
		"cut goroutines, leak profile":   {folder{"g.txt": goroutines[:len(goroutines)-40], "g.leaks": goProfile("goroutineleak", 3)}, "partial"},
		"cut goroutines, larger profile": {folder{"g.txt": goroutines[:len(goroutines)-40], "g.prof": goProfile("goroutine", 300)}, "whole"},
	} {
		if got := partials(test.files.read(t)); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

// A snapshot with fewer of the program's tasks than the whole has must say so, if its format can show it.
func TestCutAtAnyLineIsPartial(t *testing.T) {
	own := func(s *graph.Snapshot) (tasks int) {
		for _, g := range s.Groups {
			if !g.Flags.Has(graph.System) {
				tasks += g.Count
			}
		}
		return tasks
	}
	dumps := textDumps(t)
	for i, name := range slices.Sorted(maps.Keys(dumps)) {
		whole, lines := read(t, dumps[name]), strings.SplitAfter(dumps[name], "\n")
		marked := slices.Contains([]string{"jvm-json", "go-goroutine-profile", "go-delve"}, whole.Inputs[0].Format) ||
			strings.Contains(dumps[name], "\nJNI global ref") || strings.Contains(dumps[name], "SIGQUIT: quit")
		if !marked || len(whole.Processes[0].Snapshots) != 1 {
			continue
		}
		for l, round := newLogger(uint64(i)), 0; round < 3**rounds; round++ {
			at := l.IntN(len(lines))
			for _, p := range read(t, strings.Join(lines[:at], "")).Processes {
				if s := p.Newest(); s != nil && !s.Partial && own(s) < own(whole.Processes[0].Newest()) {
					t.Errorf("%s cut before line %d is taken for whole", name, at+1)
				}
			}
		}
	}
}

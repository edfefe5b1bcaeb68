package parse_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"taskdump/graph"
	"taskdump/parse"
)

func read(t testing.TB, content string) *graph.Incident {
	t.Helper()
	incident, err := parse.Reader(t.Context(), "input", strings.NewReader(content))
	return valid(t, incident, err)
}

// A folder is files by path.
type folder map[string]string

func (f folder) read(t testing.TB) *graph.Incident {
	t.Helper()
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	incident, err := parse.FS(t.Context(), parse.Place{Path: "dumps", FS: fsys})
	return valid(t, incident, err)
}

func valid(t testing.TB, incident *graph.Incident, err error) *graph.Incident {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for _, process := range incident.Processes {
		if err := process.Validate(); err != nil {
			t.Fatalf("%s: %v", process.Name, err)
		}
	}
	sound := !slices.ContainsFunc(incident.Inputs, func(input graph.Input) bool { return input.Status != graph.OK })
	if sound && strings.Contains(partials(incident), "partial") {
		t.Fatal("a snapshot is partial, and no input says why")
	}
	for _, input := range incident.Inputs {
		if (input.Status == graph.OK) != (len(input.Problems) == 0) || strings.Contains(fmt.Sprint(input.Problems), "internal error") {
			t.Fatalf("%s is %v with the problems %v", input.Path, input.Status, input.Problems)
		}
	}
	return incident
}

// counts gives each process's name and the sizes of its snapshots, as in "a: 3 4; b: 2".
func counts(incident *graph.Incident) string {
	var processes []string
	for _, p := range incident.Processes {
		text := p.Name + ":"
		for _, s := range p.Snapshots {
			text += fmt.Sprint(" ", s.Total())
		}
		processes = append(processes, text)
	}
	return strings.Join(processes, "; ")
}

// outline spells out all of a graph that does not depend on how it was wrapped.
func outline(incident *graph.Incident) string {
	var b strings.Builder
	for _, input := range incident.Inputs {
		fmt.Fprintln(&b, input.Status, input.Problems, input.Format)
	}
	for _, p := range incident.Processes {
		outlineProcess(&b, p)
	}
	return b.String()
}

func outlineProcess(b *strings.Builder, p *graph.Process) {
	stack := func(id graph.StackID) (frames []graph.Frame) {
		for _, frame := range p.Symbols.Stack(id) {
			frames = append(frames, p.Symbols.Frame(frame))
		}
		return frames
	}
	fmt.Fprintln(b, "process", p.Runtime, p.Crash, p.Scheduler)
	for _, s := range p.Snapshots {
		fmt.Fprintln(b, "snapshot", s.Total(), s.Partial, s.Evidence, s.Mounts, len(s.Holdings), s.Receivers.Len(), len(s.Labels))
		for _, g := range s.Groups {
			fmt.Fprintln(b, g.Count, g.Kind, g.Wait, g.Hold, g.Flags, stack(g.Stack), stack(g.Creator), stack(g.Origin))
		}
		for _, task := range s.Tasks {
			fmt.Fprintln(b, task.ID, task.Parent, task.Group, task.Awaits, task.Age, task.CPUMillis, p.Symbols.Name(task.Name))
		}
	}
	for _, r := range p.Recordings {
		for _, w := range r.Waits {
			fmt.Fprintln(b, w.Event, w.Count, w.Total, stack(w.Stack))
		}
	}
}

func firstDifference(got, want string) string {
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			return fmt.Sprintf("line %d is\n%.400s\nwant\n%.400s", i+1, gotLines[i], wantLines[i])
		}
	}
	return fmt.Sprintf("%d lines, want %d", len(gotLines), len(wantLines))
}

// fixtures returns the bundled dumps without their compression, by path.
func fixtures(t testing.TB) folder {
	t.Helper()
	const root = "../fixtures/cases"
	files := folder{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Base(name) == "case.json" {
			return err
		}
		content, err := os.ReadFile(filepath.Join(root, name))
		if r, notGzip := gzip.NewReader(bytes.NewReader(content)); notGzip == nil {
			content, err = io.ReadAll(r)
		}
		files[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// textDumps returns the fixtures that are text, and samples of the dialects that they lack.
func textDumps(t testing.TB) folder {
	t.Helper()
	texts := folder{"actuator": actuatorSample, "vertx": vertxSample, "visualvm": visualVMSample, "intellij": intelliJSample}
	delve, err := os.ReadFile("internal/pprof/testdata/delve.txt")
	must(err)
	texts["wild/delve"] = string(delve)
	for name, content := range fixtures(t) {
		if utf8.ValidString(content) && !strings.Contains(content, "\x00") && len(read(t, content).Processes) > 0 {
			texts[name] = content
		}
	}
	return texts
}

const actuatorSample = `{"threads":[{"threadName":"main","threadId":1,"blockedCount":0,"threadState":"RUNNABLE",` +
	`"stackTrace":[{"className":"shop.Main","methodName":"main","fileName":"Main.java","lineNumber":9}]},` +
	`{"threadName":"io-1","threadId":2,"blockedCount":0,"threadState":"WAITING",` +
	`"stackTrace":[{"className":"java.lang.Thread","methodName":"run","fileName":"Thread.java","lineNumber":840}]}]}
`

const vertxSample = `Thread Thread[vert.x-eventloop-thread-0,5,main] has been blocked for 5100 ms, time limit is 2000 ms
io.vertx.core.VertxException: Thread blocked
	at java.base/java.lang.Thread.sleep(Native Method)
	at shop.Prices.load(Prices.java:12)
	at java.base/java.lang.Thread.run(Thread.java:840)
`

const visualVMSample = `"main" - Thread t@1
   java.lang.Thread.State: RUNNABLE
	at shop.Main.main(Main.java:9)

"io-1" - Thread t@20
   java.lang.Thread.State: TIMED_WAITING
	at java.lang.Thread.sleep(Native Method)
	at java.lang.Thread.run(Thread.java:840)

"io-2" - Thread t@21
   java.lang.Thread.State: TIMED_WAITING
	at java.lang.Thread.sleep(Native Method)
	at java.lang.Thread.run(Thread.java:840)
`

const intelliJSample = `---------- Coroutine dump ----------

- SupervisorJobImpl{Active}
	-[x3 of] "index":StandaloneCoroutine{Active}, state: SUSPENDED [Dispatchers.Default]
		at shop.Index.scan(Index.kt:20)
		-[x2 of] "read":DeferredCoroutine{Active}, state: SUSPENDED [Dispatchers.IO]
			at shop.Index.read(Index.kt:41)
`

package threads

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"taskdump/graph"
	"taskdump/parse/internal/java/javatest"
)

func readJSON(t testing.TB, r io.Reader) []*graph.Dump {
	t.Helper()
	dumps, err := ReadJSON(r)
	javatest.Validate(t, dumps, err)
	return dumps
}

func TestJSONSamples(t *testing.T) {
	for _, sample := range javatest.Samples(t, "testdata/*.json") {
		t.Run(sample.Name, func(t *testing.T) {
			if !IsJSON([]byte(sample.Input)) {
				t.Error("it is not recognized")
			}
			javatest.Expect(t, readJSON(t, strings.NewReader(sample.Input)), sample.Want)
			javatest.Expect(t, readJSON(t, iotest.OneByteReader(strings.NewReader(sample.Input))), sample.Want)
			javatest.Expect(t, readJSON(t, strings.NewReader(sample.Input+"```\n{\"level\": \"info\"} {")), sample.Want)
		})
	}
}

func TestCutJSONGivesEveryWholeThread(t *testing.T) {
	input := generate(6, 2, 3).json
	for end := strings.Index(input, "threadContainers"); end < len(input); end++ {
		dump := readJSON(t, strings.NewReader(input[:end]))[0]
		tasks := 0
		if snapshot := dump.Newest(); snapshot != nil {
			tasks = snapshot.Total()
		}
		if whole := strings.Count(input[:end], `"]}`); tasks != whole || len(dump.Problems) != 1 {
			t.Fatalf("cut at %d: %d tasks, want %d; problems %v", end, tasks, whole, dump.Problems)
		}
	}
}

func TestSeveralJSONDumps(t *testing.T) {
	dump := func(pid, function string) string {
		return `{"threadDump": {"processId": "` + pid + `", "threadContainers": [{"threads": [` +
			`{"tid": "1", "name": "main", "stack": ["a.B.c(B.java:1)"]}, {"tid": "2", "name": "x", "stack": ["` + function + `(B.java:2)"]}]}]}}`
	}
	damaged := strings.Replace(dump("8", "a.B.e"), `"x",`, `"x" ?`, 1)
	dumps := readJSON(t, strings.NewReader(dump("7", "a.B.d")+damaged+"\nCreated a file\n"+dump("7", "a.B.f")))
	javatest.Expect(t, dumps, `
jvm-json pid=7
snapshot of 2 [platform virtual ids]
1 "main" platform thread: unknown, holds thread at=a.B.c:1/1
2 "x" platform thread: unknown, holds thread at=a.B.d:2/1
snapshot of 2 [platform virtual ids]
1 "main" platform thread: unknown, holds thread at=a.B.c:1/1
2 "x" platform thread: unknown, holds thread at=a.B.f:2/1
jvm-json pid=8
lost entry 1: the rest of the dump is lost: the JSON is damaged, or two processes wrote to this log at once
snapshot of 1 [platform virtual ids]
1 "main" platform thread: unknown, holds thread at=a.B.c:1/1`)
}

func TestOtherJSONIsNoDump(t *testing.T) {
	for _, input := range []string{`{}`, `{"threads": 8}`, `{"threads": [{"subject": "hi"}]}`, `{"threadDump": "off"}`} {
		if IsJSON([]byte(input)) {
			t.Errorf("%s is taken for a dump", input)
		}
	}
}

func TestDeepJSONIsDamage(t *testing.T) {
	dumps := readJSON(t, strings.NewReader(`{"threadDump": {"x": `+strings.Repeat("[", 5_000_000)))
	javatest.Expect(t, dumps, "jvm-json\nlost past a limit: the JSON is nested more than 10,000 levels deep\nlost a dump ends before its first thread")
}

func TestJSONReadError(t *testing.T) {
	broken, input := errors.New("broken"), generate(6, 2, 3).json
	dumps, err := ReadJSON(io.MultiReader(strings.NewReader(input[:len(input)/2]), iotest.ErrReader(broken)))
	if !errors.Is(err, broken) || len(dumps) != 1 || dumps[0].Newest().Total() == 0 {
		t.Errorf("got %v and\n%s", err, javatest.Describe(dumps))
	}
}

func FuzzJSON(f *testing.F) {
	for _, sample := range javatest.Samples(f, "testdata/*.json") {
		f.Add(sample.Input)
	}
	f.Fuzz(func(t *testing.T, input string) { readJSON(t, strings.NewReader(input)) })
}

func TestAStackOfKnownFramesIsStillCheckedAsJSON(t *testing.T) {
	const a, b = `"shop.A.run(A.java:1)"`, `"shop.B.run(B.java:2)"`
	for stack, want := range map[string]string{
		"[\n  " + b + " ,\t" + a + "\r\n]": "shop.B.run shop.A.run",
		"[" + b + "]":                      "shop.B.run",
		"[" + b + " " + a + "]":            "damaged",
		"[" + b + ",]":                     "damaged",
		"[," + b + "]":                     "damaged",
	} {
		dumps, err := ReadJSON(strings.NewReader(`{"threadDump":{"threadContainers":[{"container":"<root>","threads":[` +
			`{"tid":"1","stack": [` + a + "," + b + `]},{"tid":"2","stack": ` + stack + `}]}]}}`))
		if err != nil {
			t.Fatal(err)
		}
		got, dump := []string{"damaged"}, dumps[0]
		if snapshot := dump.Newest(); len(dump.Problems) == 0 {
			got = nil
			for _, frame := range dump.Symbols.Stack(snapshot.Groups[snapshot.Tasks[1].Group].Stack) {
				got = append(got, dump.Symbols.Function(frame))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gives %v, want %s", stack, got, want)
		}
	}
}

func TestAVirtualThreadOnItsWayIntoAWaitIsNotPinned(t *testing.T) {
	const read = `"java.base/sun.nio.ch.NioSocketImpl.park(NioSocketImpl.java:173)", "java.base/sun.nio.ch.NioSocketImpl.implRead(NioSocketImpl.java:309)", ` +
		`"a.B.fetch(B.java:53)", "java.base/java.lang.VirtualThread.run(VirtualThread.java:329)"`
	const park = `"java.base/java.lang.System$2.parkVirtualThread(System.java:2641)", "java.base/java.util.concurrent.locks.LockSupport.park(LockSupport.java:369)", `
	const pin = `"java.base/jdk.internal.misc.Unsafe.park(Native Method)", "java.base/java.lang.VirtualThread.parkOnCarrierThread(VirtualThread.java:675)", `
	for above, want := range map[string]bool{park: false, pin + park: true} {
		dump := `{"threadDump": {"runtimeVersion": "21.0.10", "threadContainers": [{"threads": [{"tid": "30", "name": "", "stack": [` + above + read + `]}]}]}}`
		if got := readJSON(t, strings.NewReader(dump))[0].Newest().Groups[0]; got.Parked() != want || got.Hold != graph.HoldsCarrier {
			t.Errorf("under %s: got %v, %v, want parked=%t on a carrier", above, got.Wait, got.Hold, want)
		}
	}
}

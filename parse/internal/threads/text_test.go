package threads

import (
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/parse/internal/java/javatest"
)

func TestSamples(t *testing.T) {
	javatest.CheckSamples(t, javatest.Samples(t, "testdata/*.txt"), Formats)
}

func FuzzText(f *testing.F) { javatest.Fuzz(f, javatest.Samples(f, "testdata/*.txt"), Formats) }

func TestNotDumps(t *testing.T) {
	for _, input := range []string{
		"java.lang.IllegalStateException: closed\n\tat shop.Pool.get(Pool.java:9)\nCaused by: java.io.IOException\n\t... 3 more\n",
		`"GET /cart" id=3` + "\n",
		`#12 "quoted" and then prose` + "\n",
		"Full thread dump is attached below\n",
		"Thread[#21,ForkJoinPool-1-worker-1,5,CarrierThreads]\nhello\n",
		"the door has been blocked for 3 ms\n",
		"java.util.concurrent.ForkJoinPool@1f was shut down\n",
	} {
		if dumps := javatest.Read(t, input, Formats); len(dumps) > 0 {
			t.Errorf("%q was read as\n%s", input, javatest.Describe(dumps))
		}
	}
}

func TestDamage(t *testing.T) {
	const (
		banner   = "Full thread dump OpenJDK 64-Bit Server VM (21.0.4+7 mixed mode):\n\n"
		hotSpot  = "\"a\" #7 prio=5 tid=0x01 nid=0x02 runnable\n\tat shop.Cart.add(Cart.java:20)\n"
		preamble = "4711\n2026-05-02T10:00:01Z\n21.0.4+7\n\n"
	)
	for _, test := range []struct {
		name, input, lost string
		tasks             int
		truncated         bool
	}{
		{"a pasted thread", hotSpot, "", 1, false},
		{"only a banner", banner, "a dump ends before its first thread", 0, false},
		{"no end mark", banner + hotSpot + "\n", "entry 1: the dump ends before its last line", 1, false},
		{"cut between frames", banner + hotSpot, "entry 1: the dump ends before its last line", 1, true},
		{"cut in a frame", hotSpot + "\tat shop.Till.ri", "entry 1: a line is cut short", 1, true},
		{"cut in a header", hotSpot + "\n\"b\" #", "entry 1: a line is cut short", 1, false},
		{"plain, cut between frames", preamble + "#7 \"a\"\n  shop.Cart.add(Cart.java:20)\n", "entry 1: " + cutInStack, 1, true},
		{"plain, cut in a frame", preamble + "#7 \"a\"\n  shop.Cart.add(Ca", "entry 1: a line is cut short", 1, true},
		{"plain, cut in a name", preamble + "#7 \"a\"\n\n#8 \"b", "entry 1: a line is cut short", 1, false},
		{"plain, no last blank line", preamble + "#7 \"a\"\n  java.lang.Thread.run(Thread.java:9)", "", 1, false},
		{"javacore", "0SECTION TITLE subcomponent dump routine\n3XMTHREADINFO \"a\" J9VMThread:0x01, state:R\n4XESTACKTRACE at a/B.c(B.java:1)\n",
			"entry 1: the dump ends before its last section", 1, true},
	} {
		t.Run(test.name, func(t *testing.T) {
			dump := javatest.Read(t, test.input, Formats)[0]
			if lost := strings.Trim(fmt.Sprint(dump.Problems), "[]"); lost != test.lost {
				t.Errorf("lost %q, want %q", lost, test.lost)
			}
			tasks, truncated := 0, false
			if snapshot := dump.Newest(); snapshot != nil {
				tasks, truncated = snapshot.Total(), snapshot.Groups[0].Flags.Has(graph.Truncated)
			}
			if tasks != test.tasks || truncated != test.truncated {
				t.Errorf("%d tasks, truncated %v; want %d, %v", tasks, truncated, test.tasks, test.truncated)
			}
		})
	}
}

func TestIdleThreadsThatTheJVMCallsRunnableDoNotRun(t *testing.T) {
	for stack, want := range map[string]graph.Wait{
		"": graph.WaitRuntime,
		"jdk.internal.vm.ThreadSnapshot.create jdk.internal.vm.ThreadDumper.dumpThreadsToJson": graph.WaitRuntime,
		"io.grpc.netty.shaded.io.netty.channel.epoll.Native.epollWait0 java.lang.Thread.run":   graph.WaitPoll,
		"sun.nio.ch.PollArrayWrapper.poll0 java.lang.Thread.run":                               graph.WaitPoll,
		"jdk.internal.vm.ThreadDumper.dumpThreadsToJson shop.Main.main":                        graph.NoWait,
	} {
		input := "\"a\" #7 daemon prio=9 tid=0x01 nid=0x02 runnable\n   java.lang.Thread.State: RUNNABLE\n"
		for function := range strings.FieldsSeq(stack) {
			input += "\tat " + function + "(Native Method)\n"
		}
		if got := javatest.Read(t, input, Formats)[0].Newest().Groups[0].Wait; got != want {
			t.Errorf("in %q it waits on %v, want %v", stack, got, want)
		}
	}
}

func TestEndlessWarningsKeepTheFirstAndTheLast(t *testing.T) {
	var log strings.Builder
	for second := 1; second <= 2500; second++ {
		fmt.Fprintf(&log, "Thread Thread[loop,5,main] has been blocked for %d000 ms\n", second)
	}
	dump := javatest.Read(t, log.String(), Formats)[0]
	first, last := dump.Snapshots[0].Tasks[0].Age, dump.Newest().Tasks[0].Age
	if len(dump.Snapshots) != 2000 || first != 1 || last != 2500 || len(dump.Problems) != 1 {
		t.Errorf("%d snapshots, ages %d to %d, problems %v", len(dump.Snapshots), first, last, dump.Problems)
	}
}

func TestNamesakesGetStableDistinctIDs(t *testing.T) {
	const twin = "\"pool\" prio=0 tid=0x0 nid=0x0 runnable\n\tat shop.Cart.add(Cart.java:20)\n\n"
	first := javatest.Read(t, twin+twin, Formats)[0].Newest().Tasks
	second := javatest.Read(t, twin+twin, Formats)[0].Newest().Tasks
	if len(first) != 2 || first[0].ID == first[1].ID || !slices.Equal(first, second) {
		t.Errorf("tasks are %v, and then %v", first, second)
	}
}

// A generated is a dump of virtual threads with random stacks, in three formats.
type generated struct {
	stacks              [][]graph.Frame // for each thread
	plain, jstack, json string
}

func generate(threads, distinct, maxDepth int) generated {
	random := rand.New(rand.NewSource(1))
	routes := make([][]graph.Frame, distinct)
	for i := range routes {
		for range 1 + random.Intn(maxDepth) {
			class, method := fmt.Sprint("Step", random.Intn(20)), [...]string{"run", "call", "apply", "<init>"}[random.Intn(4)]
			routes[i] = append(routes[i], graph.Frame{Function: "shop." + class + "." + method, File: class + ".java", Line: 1 + random.Intn(5)})
		}
	}
	var g generated
	var plain, jstack, json strings.Builder
	json.WriteString(`{"threadDump": {"threadContainers": [{"container": "<root>", "threads": [`)
	for id := 1; id <= threads; id++ {
		route := routes[random.Intn(distinct)]
		g.stacks = append(g.stacks, route)
		fmt.Fprintf(&plain, "#%d \"task-%d\" virtual WAITING 2026-05-02T10:00:01Z\n", id, id)
		fmt.Fprintf(&jstack, "\"task-%d\" #%d prio=5 tid=0x01 nid=0x02 waiting on condition\n   java.lang.Thread.State: WAITING\n", id, id)
		var elements []string
		for depth, f := range route {
			fmt.Fprintf(&plain, "    at shop@1.0/%s(%s:%d)\n", f.Function, f.File, f.Line)
			fmt.Fprintf(&jstack, "\tat %s(shop@1.0/%s:%d)\n", f.Function, f.File, f.Line)
			elements = append(elements, fmt.Sprintf(`"shop@1.0\/%s(%s:%d)"`, f.Function, f.File, f.Line))
			if depth == 0 {
				fmt.Fprintf(&plain, "    - parking to wait for <shop.Latch@%x>\n", id)
				fmt.Fprintf(&jstack, "\t- parking to wait for  <0x%016x> (a shop.Latch)\n", id)
			}
		}
		plain.WriteString("\n")
		jstack.WriteString("\n")
		if id > 1 {
			json.WriteString(",\n")
		}
		fmt.Fprintf(&json, `{"tid": "%d", "name": "task-%d", "virtual": true, "state": "WAITING", "parkBlocker": {"object": "shop.Latch@%x"}, "stack": [%s]}`,
			id, id, id, strings.Join(elements, ",\n"))
	}
	g.plain = "7\n2026-05-02T10:00:01Z\n25.0.3+9\n\n" + plain.String()
	g.jstack = "Full thread dump OpenJDK 64-Bit Server VM (25.0.3+9):\n\n" + jstack.String() + "JNI global refs: 9\n"
	g.json = json.String() + "]}]}}"
	return g
}

// readers has a function for each format that reads the generated dump.
func (g generated) readers(t testing.TB) map[string]func() []*graph.Dump {
	return map[string]func() []*graph.Dump{
		"plain":  func() []*graph.Dump { return javatest.Read(t, g.plain, Formats) },
		"jstack": func() []*graph.Dump { return javatest.Read(t, g.jstack, Formats) },
		"json":   func() []*graph.Dump { return readJSON(t, strings.NewReader(g.json)) },
	}
}

// Stacks repeat, straddle buffers and outgrow what is hashed at once; none of it may show.
func TestEveryFormatGivesTheSameThreads(t *testing.T) {
	for _, g := range []generated{generate(2000, 40, 30), generate(30, 5, 2000)} {
		for name, read := range g.readers(t) {
			dump := read()[0]
			snapshot := dump.Newest()
			if len(dump.Problems) > 0 || len(snapshot.Tasks) != len(g.stacks) {
				t.Fatalf("%s: %d tasks, problems %v", name, len(snapshot.Tasks), dump.Problems)
			}
			for i, task := range snapshot.Tasks {
				same := slices.EqualFunc(dump.Symbols.Stack(snapshot.Groups[task.Group].Stack), g.stacks[i],
					func(id graph.FrameID, want graph.Frame) bool { return dump.Symbols.Frame(id) == want })
				if !same || int(task.ID) != i+1 || int(task.Awaits) != i+1 {
					t.Fatalf("%s: thread %d is %+v, same stack %v", name, i+1, task, same)
				}
			}
		}
	}
}

func TestRepeatedStacksAllocateNothing(t *testing.T) {
	few, many := generate(1000, 10, 20).readers(t), generate(4000, 10, 20).readers(t)
	for name := range few {
		base := testing.AllocsPerRun(1, func() { few[name]() })
		if more := testing.AllocsPerRun(1, func() { many[name]() }) - base; more > 100 {
			t.Errorf("%s: 3,000 more threads took %v more allocations", name, more)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	g := generate(20_000, 300, 60)
	sizes := map[string]int{"plain": len(g.plain), "jstack": len(g.jstack), "json": len(g.json)}
	for name, read := range g.readers(b) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(sizes[name]))
			b.ReportAllocs()
			for b.Loop() {
				read()
			}
		})
	}
}

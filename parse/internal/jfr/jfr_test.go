package jfr

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"taskdump/graph"
)

func sample(t testing.TB, name string) []byte {
	t.Helper()
	packed, err := os.ReadFile("testdata/" + name + ".jfr.gz")
	if err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readAll(t testing.TB, chunks ...[]byte) []*graph.Dump {
	t.Helper()
	dumps, err := Read(bytes.NewReader(slices.Concat(chunks...)))
	if err != nil {
		t.Fatal(err)
	}
	for _, dump := range dumps {
		if err := dump.Validate(); err != nil {
			t.Fatal(err)
		}
		if len(dump.Recordings) == 0 && len(dump.Problems) == 0 {
			t.Fatal("a dump has neither a recording nor a problem")
		}
	}
	return dumps
}

func readOne(t testing.TB, chunks ...[]byte) *graph.Dump {
	t.Helper()
	dumps := readAll(t, chunks...)
	if len(dumps) != 1 {
		t.Fatalf("got %d dumps, want 1", len(dumps))
	}
	return dumps[0]
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func functions(d *graph.Dump, id graph.StackID) (names []string) {
	for _, frame := range d.Symbols.Stack(id) {
		names = append(names, d.Symbols.Function(frame))
	}
	return names
}

func waits(d *graph.Dump, event graph.Event) (lines []string) {
	for _, w := range d.Recordings[0].Waits {
		if w.Event == event {
			lines = append(lines, fmt.Sprintf("%d × %v on %v, %v, pin %d, object %q, holder %q",
				w.Count, w.Kind, w.Wait, w.Total, w.Pin, d.Symbols.String(w.Object), d.Symbols.Function(w.Holder)))
		}
	}
	slices.Sort(lines)
	return lines
}

func lifetimes(d *graph.Dump) (lines []string) {
	for _, l := range d.Recordings[0].Lifetimes {
		lines = append(lines, fmt.Sprint(d.Symbols.String(l.Name), ": ended ", l.Ended, ", open ", l.OpenByQuarter, functions(d, l.Stack)))
	}
	return lines
}

// The counts and durations are those that the JDK's jfr tool prints.
func TestRealRecordings(t *testing.T) {
	for _, test := range []struct {
		name              string
		major             int
		parks, starts     int64
		pins              []string
		entry, socket     string
		leakedPoolThreads int
	}{
		{"jdk21", 21, 16, 11, []string{
			`1 × virtual thread on timer, 100.274425ms, pin 2, object "", holder ""`,
			`1 × virtual thread on timer, 197.275134ms, pin 3, object "Sample$Rates", holder ""`,
			`3 × virtual thread on socket, 594.230527ms, pin 1, object "", holder "Sample.reserve"`,
		}, "118.256305ms", "599.396362ms", 4},
		{"jdk25", 25, 15, 14, []string{
			`1 × virtual thread on class init, 167.784284ms, pin 4, object "Sample$Rates", holder ""`,
			`1 × virtual thread on timer, 100.167615ms, pin 2, object "", holder ""`,
			`1 × virtual thread on timer, 200.185524ms, pin 3, object "Sample$Rates", holder ""`,
		}, "119.498541ms", "606.157118ms", 2},
	} {
		t.Run(test.name, func(t *testing.T) {
			data := sample(t, test.name)
			d := readOne(t, data)
			r := d.Recordings[0]
			equal(t, "recognized", Is(data), true)
			equal(t, "problems", d.Problems, nil)
			equal(t, "release", d.Runtime.Major, test.major)
			equal(t, "counts", []int64{d.Events["jdk.ThreadPark"], d.Events["jdk.VirtualThreadStart"], int64(len(d.Events))},
				[]int64{test.parks, test.starts, 12})
			equal(t, "evidence", r.Evidence, graph.PinEvents|graph.LockDelays|graph.Lifetimes)
			equal(t, "thread dumps", len(r.Snapshots), 2)
			equal(t, "carriers", r.Carriers, 2)
			const threshold = 80 * time.Millisecond
			equal(t, "thresholds", r.Thresholds, map[graph.Event]time.Duration{
				graph.EventPinned: threshold, graph.EventMonitorEnter: threshold, graph.EventPark: threshold,
				graph.EventSleep: threshold, graph.EventSocket: threshold,
			})
			equal(t, "pins", waits(d, graph.EventPinned), test.pins)
			equal(t, "monitor entries", waits(d, graph.EventMonitorEnter),
				[]string{`1 × platform thread on monitor, ` + test.entry + `, pin 0, object "java.lang.Class", holder ""`})
			equal(t, "socket reads", waits(d, graph.EventSocket),
				[]string{`3 × virtual thread on socket, ` + test.socket + `, pin 0, object "", holder "Sample.reserve"`})

			families := map[string]graph.Lifetime{}
			for _, l := range r.Lifetimes {
				families[d.Symbols.String(l.Name)] = l
			}
			requests, watchers, pools := families["request-"], families["watcher-"], families["pool-#-thread-#"]
			equal(t, "lifetimes", []int{requests.Ended, requests.Open, watchers.Open, pools.Open}, []int{6, 0, 5, test.leakedPoolThreads})
			last := functions(d, watchers.Stack)
			equal(t, "last stack", last[len(last)-4:],
				[]string{"Sample.nap", "Sample.lambda$main$6", "Sample.lambda$start$0", "java.lang.VirtualThread.run"})
			equal(t, "creator", slices.Contains(functions(d, pools.Creator), "Sample.leakExecutor"), true)
		})
	}
}

// pins returns a chunk with n pins of 30 ms each.
func pins(from time.Duration, n int) *writer {
	w := newWriter(from)
	thread, stack := w.thread(7, "worker"), w.stack("java/lang/VirtualThread.parkOnCarrierThread", "shop/Cart.save")
	w.flush()
	for i := range n {
		w.pin(thread, stack, from+time.Duration(i)*time.Microsecond, 30*time.Millisecond)
	}
	return w
}

func TestChunksOfOneJVMAreOneRecording(t *testing.T) {
	second := pins(chunkLength, 3)
	second.pin(0, second.stack("java/lang/VirtualThread.parkOnCarrierThread", "shop/Cart.save"), chunkLength, 6*time.Second)
	second.event("test.Other", chunkLength, make([]byte, 8))
	second.event("jdk.VirtualThreadSubmitFailed", chunkLength, uints(0), str("secret"))
	second.event("jdk.CPUInformation", chunkLength, uints(64))
	second.event("jdk.ContainerConfiguration", chunkLength, uints(2))
	d := readOne(t, second.bytes(), pins(0, 2).bytes(), pins(5*chunkLength, 1).bytes())
	r := d.Recordings[0]
	equal(t, "start", r.Start, epoch)
	equal(t, "window", r.Window, 6*chunkLength)
	equal(t, "CPUs", r.CPUs, 2)
	equal(t, "pins", waits(d, graph.EventPinned), []string{`7 × virtual thread on parked, 6.18s, pin 1, object "", holder ""`})
	equal(t, "failures", waits(d, graph.EventSubmitFailed), []string{`1 × virtual thread on scheduler, 0s, pin 0, object "", holder ""`})
	equal(t, "frame", d.Symbols.Frame(d.Symbols.Stack(r.Waits[0].Stack)[1]), graph.Frame{Function: "shop.Cart.save", Line: 11})
	equal(t, "other events", d.Events["test.Other"], 1)
}

func TestEachJVMIsADump(t *testing.T) {
	of := func(pid uint64, from time.Duration, n int) []byte {
		w := pins(from, n)
		w.jvm(pid)
		return w.bytes()
	}
	var got []string
	for _, d := range readAll(t, of(10, 0, 1), of(20, 0, 2), of(10, chunkLength, 4), pins(2*chunkLength, 8).bytes()) {
		got = append(got, fmt.Sprint(d.Runtime, d.Events["jdk.VirtualThreadPinned"], d.Recordings[0].Window))
	}
	equal(t, "dumps", got, []string{"{JVM 21.0.4 21 10 } 13 30s", "{JVM 21.0.4 21 20 } 2 10s"})
	equal(t, "real ones", len(readAll(t, sample(t, "jdk21"), sample(t, "jdk25"))), 2)
}

func TestLifetimesSpanChunks(t *testing.T) {
	first, second := newWriter(0), newWriter(chunkLength)
	first.ended(1, 2*time.Second) // before its start in the file
	first.started(1, "job-1", time.Second)
	first.started(2, "job-2", time.Second) // ends in the next chunk
	first.ended(3, chunkLength)            // its start is written to the next chunk
	first.ended(4, time.Second)            // it started before the recording
	first.started(5, "job-5", time.Second)
	first.pin(first.thread(5, "job-5"), first.stack("a/Old.wait"), time.Second, time.Second)
	second.ended(2, 11*time.Second)
	second.started(3, "job-3", 9*time.Second)
	second.started(6, "job-6", 19*time.Second)
	waiter := second.thread(5, "job-5")
	second.pin(waiter, second.stack("a/Last.wait"), 15*time.Second, time.Second)
	second.pin(waiter, second.stack("a/Earlier.wait"), 12*time.Second, time.Second)
	d := readOne(t, first.bytes(), second.bytes())
	equal(t, "lifetimes", lifetimes(d),
		[]string{": ended 0, open [0 0 0 0] []", "job-: ended 3, open [0 0 0 1] []", "job-: ended 0, open [1 0 0 0] [a.Last.wait]"})
	equal(t, "threads older than the recording", d.Recordings[0].Lifetimes[0].EndedOlder, 1)
}

func TestStartsAloneAreNoLeak(t *testing.T) {
	for enabled, want := range map[string][]string{"true": {"job-: ended 0, open [1 0 0 0] []"}, "false": nil} {
		w := newWriter(0)
		w.setting("jdk.VirtualThreadEnd", "enabled", enabled)
		w.setting("jdk.VirtualThreadPinned", "enabled", "false")
		w.setting("jdk.VirtualThreadPinned", "threshold", "20 ms")
		w.started(1, "job-1", time.Second)
		d := readOne(t, w.bytes())
		equal(t, "lifetimes", lifetimes(d), want)
		equal(t, "evidence", d.Evidence() == graph.Lifetimes, want != nil)
		equal(t, "thresholds", len(d.Recordings[0].Thresholds), 0)
	}
}

func TestEndedThreadsAreNotKept(t *testing.T) {
	var jvms jvmSorter
	const perChunk = maxFamilies / 2
	for n := range uint64(4) {
		w := newWriter(time.Duration(n) * chunkLength)
		for id := n*perChunk + 1; id <= (n+1)*perChunk; id++ {
			w.started(id, fmt.Sprintf("order-%d-step", id), w.from)
			w.ended(id, w.from)
		}
		c, _ := newSplitter(bytes.NewReader(w.bytes())).next(nil)
		jvms.add(summarize(c))
	}
	c := jvms.current.threads
	equal(t, "threads and families kept", []int{len(c.open), len(c.early), len(c.families)}, []int{0, 0, maxFamilies + 1})
	equal(t, "nameless threads", c.ended[maxFamilies], 4*perChunk-maxFamilies)
}

func TestKeepsTheFirstAndLastThreadDumps(t *testing.T) {
	var data []byte
	for from := time.Duration(0); from < 5*chunkLength; from += chunkLength {
		w := newWriter(from)
		for _, at := range []time.Duration{from + chunkLength - time.Millisecond, from} {
			w.event("jdk.ThreadDump", at, str(fmt.Sprintf(`Full thread dump OpenJDK 64-Bit Server VM (21.0.4+7 mixed mode):

"main" #1 [5] prio=5 os_prio=0 cpu=1.00ms elapsed=1.00s tid=0x00007f0000000001 nid=5 runnable  [0x00007f0000000002]
   java.lang.Thread.State: RUNNABLE
	at shop.Clock.at%d(Clock.java:1)

`, at.Milliseconds())))
		}
		data = append(data, w.bytes()...)
	}
	d := readOne(t, data)
	var got []string
	for _, s := range d.Recordings[0].Snapshots {
		got = append(got, fmt.Sprint(s.Time.Sub(epoch), functions(d, s.Groups[0].Stack)))
	}
	equal(t, "snapshots", got, []string{
		"0s [shop.Clock.at0]", "29.999s [shop.Clock.at29999]", "39.999s [shop.Clock.at39999]", "49.999s [shop.Clock.at49999]",
	})
	equal(t, "snapshots of the process itself", len(d.Snapshots), 0)
}

func TestJavaVersion(t *testing.T) {
	tests := map[string]string{
		"OpenJDK 64-Bit Server VM (21.0.2+13-LTS) for linux-amd64 JRE (21.0.2+13-LTS), built on": "21.0.2 21",
		"OpenJDK 64-Bit Server VM (25.402-b06) for linux-amd64 JRE (1.8.0_402-b06), built on":    "1.8.0_402 8",
		"OpenJDK 64-Bit Server VM (26-ea+3) for bsd-aarch64 JRE (26-ea+3)":                       "26 26",
		"25.402-b06": "1.8.0_402 8", "17.0.9+9": "17.0.9 17", "Some 64-Bit VM": " 0", "": " 0",
	}
	for _, description := range slices.Sorted(maps.Keys(tests)) {
		version, major := javaVersion([]byte(description))
		equal(t, description, fmt.Sprintf("%s %d", version, major), tests[description])
	}
}

func TestTimespan(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"20 ms": 20 * time.Millisecond, "0 ns": 0, "5 us": 5 * time.Microsecond, "1 d": 24 * time.Hour, "infinity": longestSpan, "soon": 0,
	} {
		equal(t, value, timespan(value), want)
	}
}

func TestEventsAllocateNothing(t *testing.T) {
	allocations := func(n int) float64 {
		data := pins(0, n).bytes()
		return testing.AllocsPerRun(3, func() { readOne(t, data) })
	}
	if few, many := allocations(100), allocations(50_000); many > few+20 {
		t.Errorf("100 events take %v allocations and 50,000 take %v", few, many)
	}
}

func BenchmarkRead(b *testing.B) {
	var data []byte
	for n := range 8 {
		w := newWriter(time.Duration(n) * chunkLength)
		var stacks []uint64
		for route := range 300 {
			stacks = append(stacks, w.stack(strings.Fields(strings.Repeat("shop/Filter.next ", 30)+fmt.Sprintf("shop/Route%d.get", route))...))
		}
		for i := range 20_000 {
			id, at := uint64(n*20_000+i+1), w.from+time.Duration(i)*time.Millisecond/2
			thread := w.thread(id, "request")
			w.event("jdk.VirtualThreadStart", at, uints(thread, id))
			for range 6 {
				w.pin(thread, stacks[i%len(stacks)], at, time.Millisecond)
			}
			w.event("jdk.VirtualThreadEnd", at, uints(thread, id))
		}
		data = append(data, w.bytes()...)
	}
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Read(bytes.NewReader(data)); err != nil {
			b.Fatal(err)
		}
	}
}

package pprof

import (
	"fmt"
	"math/rand"
	"reflect"
	"slices"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
	"taskdump/parse/internal/pprof/pproftest"
)

const sampleTraceback = `goroutine 1 [running]:
main.main()
	C:/Program Files/shop/main.go:20 +0x1d

goroutine 7 gp=0xc000007a40 m=nil [sync.Mutex.Lock, 3 minutes] {route: /pay, who: "a ]\"b"}:
sync.(*Mutex).lockSlow(0xc000010008)
	sync/mutex.go:171 +0x15d fp=0xc000050f00 sp=0xc000050ea0 pc=0x47e23d
sync.(*Mutex).Lock(...)
	sync/mutex.go:90
shop/pay.(*Ledger[go.shape.struct { n []int }]).Post(0xc000010000, {0x4b2b25?, 0x5})
	shop/pay/ledger.go:41 +0x1c fp=0xc000050f40 sp=0xc000050f00 pc=0x49e23d
...12 frames elided...
shop/pay.(*Till).Ring(0xc000020000?)
	shop/pay/till.go:8 +0x11 fp=0xc000050f80 sp=0xc000050f40 pc=0x49f001
shop/pay.(*Till).Open.func1(0xc000030000)
	shop/pay/till.go:15 +0x12 fp=0xc000050fe0 sp=0xc000050f80 pc=0x49f101
created by shop/pay.(*Till).Open in goroutine 6
	shop/pay/till.go:14 +0x4f
[originating from goroutine 6]:
shop/pay.(*Till).Open(...)
	shop/pay/till.go:16 +0x4f
created by main.main
	C:/Program Files/shop/main.go:18 +0x10

goroutine 8 [chan send]:
shop/vendor/example.com/q.funcÂ·003(0x1, ...)
	q/q.go:5 +0x2
...additional frames elided...
created by main.main
	C:/Program Files/shop/main.go:19 +0x20
`

func TestTracebackFields(t *testing.T) {
	dump := pproftest.Only(t, readTraceback(t, sampleTraceback))
	s, symbols := dump.Newest(), dump.Symbols
	task := s.Tasks[1]
	group := s.Groups[task.Group]
	for _, c := range []struct{ got, want string }{
		{fmt.Sprintf("%d %d %d %#x", task.ID, task.Parent, task.Age, task.Awaits), "7 6 180 0xc000010008"},
		{symbols.Name(task.Name), `route=/pay, who=a ]"b`},
		{pproftest.StackText(symbols, group.Stack), "sync.(*Mutex).lockSlow sync/mutex.go:171; sync.(*Mutex).Lock sync/mutex.go:90; " +
			"shop/pay.(*Ledger[...]).Post shop/pay/ledger.go:41; shop/pay.(*Till).Ring shop/pay/till.go:8; " +
			"shop/pay.(*Till).Open.func1 shop/pay/till.go:15"},
		{pproftest.StackText(symbols, group.Creator), "shop/pay.(*Till).Open shop/pay/till.go:14"},
		{pproftest.StackText(symbols, group.Origin), "shop/pay.(*Till).Open shop/pay/till.go:16; main.main C:/Program Files/shop/main.go:18"},
		{pproftest.StackText(symbols, s.Groups[2].Stack), "shop/vendor/example.com/q.func·003 q/q.go:5"},
	} {
		if c.got != c.want {
			t.Errorf("got  %s\nwant %s", c.got, c.want)
		}
	}
	if want := []graph.Receiver{{Address: 0xc000010000, Task: 1, Frame: symbols.Stack(group.Stack)[2]}}; !reflect.DeepEqual(slices.Collect(s.Receivers.All()), want) {
		t.Errorf("receivers are %v, want %v", s.Receivers, want)
	}
	if group.Flags != 0 || s.Groups[2].Flags != graph.Truncated {
		t.Errorf("flags are %v and %v; only a stack that lacks its outer frames is truncated", group.Flags, s.Groups[2].Flags)
	}
	if want := graph.AllGoroutines | graph.Identities | graph.WaitAges | graph.Creators; s.Evidence != want {
		t.Errorf("evidence is %b, want %b", s.Evidence, want)
	}
}

func TestStates(t *testing.T) {
	const nothing, thread = graph.HoldsNothing, graph.HoldsThread
	for _, c := range []struct {
		state, calls string
		wait         graph.Wait
		hold         graph.Hold
		flags        graph.Flags
		awaits       graph.Address
	}{
		{"running", "", graph.NoWait, thread, 0, 0},
		{"preempted", "", graph.WaitScheduler, nothing, 0, 0},
		{"???", "", graph.UnknownWait, graph.UnknownHold, 0, 0},
		{"some new reason", "", graph.WaitParked, nothing, 0, 0},
		{"coroutine", "", graph.WaitParked, nothing, 0, 0},
		{"GC assist wait", "", graph.WaitRuntime, nothing, 0, 0},
		{"chan send (nil chan) (leaked)", "", graph.WaitNilChannel, nothing, graph.Leaked, 0},
		{"select (no cases), locked to thread", "", graph.WaitForever, thread, 0, 0},
		{"select (scan) (durable), synctest bubble 2", "", graph.WaitSelect, nothing, 0, 0},
		{`sleep labels:{"k": "]"}`, "", graph.WaitSleep, nothing, 0, 0},
		{"syscall", "syscall.Syscall(0x0)", graph.WaitSyscall, thread, 0, 0},
		{"syscall", "runtime.cgocall(0x1);syscall.SyscallN(0x0)", graph.WaitSyscall, thread, 0, 0},
		{"syscall", "shop._Cfunc_scan(0x1)", graph.WaitNative, thread, 0, 0},
		{"syscall", "os/signal.signal_recv()", graph.WaitPoll, thread, 0, 0},
		{"syscall", "syscall.Syscall6(0xe8);syscall.EpollWait(0x3)", graph.WaitPoll, thread, 0, 0},
		{"IO wait", "internal/poll.runtime_pollWait(0x1);internal/poll.(*FD).Read(0x2)", graph.WaitNetwork, nothing, 0, 0},
		{"IO wait", "internal/poll.runtime_pollWait(0x1);internal/poll.(*FD).Accept(0x2)", graph.WaitPoll, nothing, 0, 0},
		{"force gc (idle)", "runtime.gopark();runtime.forcegchelper()", graph.WaitRuntime, nothing, graph.System, 0},
		{"chan receive", "shop.close();runtime.runfinq()", graph.WaitReceive, nothing, 0, 0},
		{"chan receive", "runtime.gopark(0x1?);runtime.chanrecv(0x500, 0x0)", graph.WaitReceive, nothing, 0, 0x500},
		{"chan receive", "runtime.gopark(0x1?);runtime.chanrecv(0x500?, 0x0)", graph.WaitReceive, nothing, 0, 0},
		{"sync.RWMutex.Lock", "runtime.semacquire1(0x508);sync.(*RWMutex).Lock(0x9?)", graph.WaitWriteLock, nothing, 0, 0x500},
		{"sync.RWMutex.RLock", "runtime.semacquire1(0x50c);sync.(*RWMutex).RLock(...)", graph.WaitReadLock, nothing, 0, 0x500},
		{"sync.Mutex.Lock", "runtime.semacquire1(0x504);sync.(*Mutex).lockSlow(0x500?);sync.(*RWMutex).Lock(0x9?)", graph.WaitWriteLock, nothing, 0, 0x500},
		{"semacquire", "sync.runtime_SemacquireMutex(0x9);sync.(*Mutex).lockSlow(0x504);sync.(*Once).doSlow(0x9)", graph.WaitLock, nothing, 0, 0x500},
		{"semacquire", "sync.runtime_SemacquireMutex(0x999);sync.(*RWMutex).RLock(...)", graph.WaitReadLock, nothing, 0, 0},
		{"semacquire", "sync.runtime_Semacquire(0x508);sync.(*WaitGroup).Wait(0x500)", graph.WaitJoin, nothing, 0, 0x500},
		{"semacquire", "sync.runtime_Semacquire(0x777);sync.(*WaitGroup).Wait(0x500)", graph.WaitJoin, nothing, 0, 0},
		{"semacquire", "shop.parse(0x1)", graph.WaitRuntime, nothing, 0, 0},
		{"semacquire", "sync.runtime_notifyListWait(0x510, 0x0);sync.(*Cond).Wait(0x9)", graph.WaitCondition, nothing, 0, 0x500},
	} {
		s := pproftest.Only(t, readTraceback(t, printed(5, c.state, strings.FieldsFunc(c.calls, func(r rune) bool { return r == ';' })...))).Newest()
		if g := s.Groups[0]; g.Wait != c.wait || g.Hold != c.hold || g.Flags != c.flags || s.Tasks[0].Awaits != c.awaits {
			t.Errorf("[%s] %s: got %v, %v, flags %b, awaits %#x", c.state, c.calls, g.Wait, g.Hold, g.Flags, s.Tasks[0].Awaits)
		}
		if s.Evidence.Has(graph.AllGoroutines) || s.Evidence.Has(graph.LeakVerdicts) != c.flags.Has(graph.Leaked) {
			t.Errorf("[%s]: evidence is %b", c.state, s.Evidence)
		}
	}
}

const (
	quit       = "SIGQUIT: quit\nPC=0x47c5a1 m=0 sigcode=0\n\n"
	thread     = "goroutine 0 [idle]:\nruntime.futex()\n\truntime/sys.s:557 +0x21\n\n"
	registers  = "rax    0xca\nrflags 0x286\n"
	logLine    = "12:00:01 INFO still here\n"
	stackless9 = "goroutine 9 [running]:\n\tgoroutine running on other thread; stack unavailable\n" +
		"created by main.main\n\tmain.go:3 +0x1\n\n"
)

func running(id int) string { return printed(id, "running") }
func parked(id int) string  { return printed(id, "select") }

func TestSeveralDumps(t *testing.T) {
	for name, c := range map[string]struct{ input, want string }{
		"one dumper twice":     {running(5) + parked(1) + running(5) + parked(1), "[5 1] [5 1]"},
		"a new dumper":         {running(5) + parked(1) + running(6) + parked(1) + parked(2), "[5 1] [6 1 2]"},
		"no dumper":            {parked(1) + parked(2) + parked(1), "[1 2] [1]"},
		"running in the midst": {running(5) + parked(1) + logLine + running(6) + parked(2), "[5 1 6 2]"},
		"excerpts, then all":   {running(5) + logLine + running(6) + logLine + running(7) + parked(1), "[5] [6] [7 1]"},
		"crash loop":           {"panic: a\n" + running(5) + "panic: a\n" + running(6), "[5] crash | [6] crash"},
		"dump, then crash":     {running(5) + parked(1) + "panic: a\n" + running(6), "[5 1] [6] crash"},
		"crash, then dump":     {"panic: a\n" + running(5) + logLine + running(6) + parked(1), "[5] crash | [6 1]"},
		"two quits":            {quit + thread + parked(1) + registers + quit + thread + parked(1) + registers, "[1] | [1]"},
		"listed twice":         {quit + thread + printed(4, "syscall") + parked(1) + printed(4, "syscall") + registers, "[4 1]"},
		"a section a thread": {quit + thread + parked(1) + stackless9 + registers + "\n-----\n\n" + quit + thread +
			registers + "\n-----\n\n" + quit + running(9) + registers, "[1 9]"},
		"abort after a panic": {"panic: a\n" + running(5) + parked(1) + "SIGABRT: abort\nPC=0x1 m=0 sigcode=4294967290\n" +
			thread + running(5) + parked(1) + registers + parked(1), "[5 1] crash | [1]"},
		"a second thread fails": {"fatal error: x\n" + running(5) + "fatal error: x\n" + parked(1), "[5 1] crash"},
		"a logged panic":        {"panic: caught\n" + logLine + parked(1) + parked(2), "[1 2]"},
		"a recovered panic":     {"panic: caught\n" + printed(5, "running", "runtime/debug.Stack()"), "[5]"},
		"a banner alone":        {"fatal error: stdio.h: No such file or directory\n", ""},
		"only a thread":         {"fatal error: x\n\nruntime stack:\nruntime.throw()\n\tpanic.go:1 +0x1\n", "crash partial"},
		"no head":               {"\ta.go:1 +0x1\ncreated by a.B in goroutine 1\n\ta.go:2 +0x1\n" + parked(2), "[2] partial"},
		"no tail":               {parked(1) + "goroutine 2 [select]:\na.B()\n\ta.go:1 +0x1\n", "[1 2] partial"},
		"cut in a header":       {parked(1) + "goroutine 2 [sel", "[1] partial"},
		"left out":              {parked(1) + "...\n" + parked(2), "[1 2] partial"},
		"a lost header":         {parked(1) + strings.TrimPrefix(parked(2), "goroutine 2 [select]:\n"), "[1] partial"},
		"no registers":          {quit + thread + parked(1) + parked(2), "[1 2] partial"},
		"no first goroutines":   {parked(7) + parked(8), "[7 8] partial"},
		"main has returned":     {running(7) + parked(8), "[7 8]"},
		"cut, then another":     {running(5) + parked(1) + "goroutine 2 [select]:\na.B()\n\ta.go:1 +0x1\n" + running(5) + parked(1), "[5 1 2] [5 1] partial"},
		"a lost location":       {strings.Replace(printed(1, "select", "a.B()", "a.C()"), "\tshop/cart/cart.go:10 +0x1c\n", "", 1), "[1] partial"},
		"no last line end":      {strings.TrimSpace(parked(1)), "[1]"},
		"another tool's stack":  {parked(1) + "WARNING: DATA RACE\n  a.B()\n      a.go:1 +0x1\n", "[1]"},
	} {
		for _, lines := range []int{1, wholeInput} {
			if got := pproftest.Outline(feed(t, newTracebackParser(), c.input, lines)); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestAgesAreEvidenceOnlyOnceOneShows(t *testing.T) {
	snapshots := pproftest.Only(t, readTraceback(t, running(5)+parked(1)+running(5)+printed(1, "select, 3 minutes")+parked(2))).Snapshots
	if before, after := snapshots[0].Evidence.Has(graph.WaitAges), snapshots[1].Evidence.Has(graph.WaitAges); before || !after {
		t.Errorf("ages are claimed without any: %v, and with one: %v", before, after)
	}
}

func TestCrashLoopIsBounded(t *testing.T) {
	dumps := readTraceback(t, strings.Repeat("panic: a\n"+running(5), maxRuns+2))
	if len(dumps) != maxRuns || len(dumps[0].Problems) != 1 || len(dumps[1].Problems) != 0 {
		t.Errorf("got %d dumps, the first with the problems %v", len(dumps), dumps[0].Problems)
	}
}

func TestThreadSectionBringsStack(t *testing.T) {
	dump := pproftest.Only(t, readTraceback(t, quit+parked(1)+stackless9+registers+"-----\n"+quit+running(9)))
	if s := dump.Newest(); s.Groups[s.Tasks[1].Group].Stack == 0 {
		t.Error("goroutine 9 has no stack")
	}
}

func TestCrashes(t *testing.T) {
	for _, c := range []struct {
		banner   string
		want     *graph.Crash
		faulting bool
	}{
		{"panic: boom [recovered]\n\tpanic: again\n[signal SIGSEGV: x]\n", &graph.Crash{Cause: graph.Panic, Message: "boom"}, true},
		{"panic: two\nlines\n", &graph.Crash{Cause: graph.Panic, Message: "two"}, true},
		{"fatal error: concurrent map writes\n", &graph.Crash{Cause: graph.FatalError, Message: "concurrent map writes"}, true},
		{"fatal error: all goroutines are asleep - deadlock!\n", &graph.Crash{Cause: graph.AllAsleep, Message: "all goroutines are asleep - deadlock!"}, false},
		{"fatal error: thread exhaustion\n", &graph.Crash{Cause: graph.OutOfThreads, Message: "thread exhaustion"}, false},
		{"runtime/cgo: pthread_create failed: x\nSIGABRT: abort\nPC=0x1 m=0 sigcode=0\n",
			&graph.Crash{Cause: graph.OutOfThreads, Message: "runtime/cgo: pthread_create failed: x"}, false},
		{"panic: test timed out after 30s\n\trunning tests:\n\t\tTestA (30s)\n\t\tTestA/b (1m0s)\n",
			&graph.Crash{Cause: graph.TestTimeout, Message: "test timed out after 30s", Tests: []string{"TestA", "TestA/b"}}, false},
		{"    a_test.go:9: found unexpected goroutines:\n[Goroutine 5 in state running, with a.B on top of the stack:\n",
			&graph.Crash{Cause: graph.TestsLeftTasks, Message: "found unexpected goroutines"}, false},
		{"SIGSEGV: segmentation violation\nPC=0x1 m=0 sigcode=1\n", &graph.Crash{Cause: graph.FatalError, Message: "SIGSEGV: segmentation violation"}, true},
		{"SIGABRT: abort\nPC=0x1 m=0 sigcode=4294967290\n", &graph.Crash{Cause: graph.FatalError, Message: abortLine}, true},
		{"SIGABRT: abort\nPC=0x1 m=0 sigcode=0\n", nil, false},
		{quit, nil, false},
	} {
		dump := pproftest.Only(t, readTraceback(t, c.banner+"\n"+running(5)+parked(1)+registers))
		s := dump.Newest()
		if !reflect.DeepEqual(dump.Crash, c.want) || s.Groups[0].Flags.Has(graph.Faulting) != c.faulting || s.Groups[1].Flags != 0 {
			t.Errorf("%q: got %+v, flags %b", c.banner, dump.Crash, s.Groups[0].Flags)
		}
		if excerpt := c.want != nil && c.want.Cause == graph.TestsLeftTasks; s.Evidence.Has(graph.AllGoroutines) == excerpt {
			t.Errorf("%q: evidence is %b", c.banner, s.Evidence)
		}
	}
}

func TestCFrames(t *testing.T) {
	dump := pproftest.Only(t, readTraceback(t, "goroutine 5 [syscall, locked to thread]:\nnon-Go function\n\tpc=0x7f01\n"+
		"scan_disk\n\t/src/scan.c:12 pc=0x7f02\nruntime.cgocall(0x1)\n\truntime/cgocall.go:157 +0x4b\n"))
	const want = "non-Go function :0; scan_disk /src/scan.c:12; runtime.cgocall runtime/cgocall.go:157"
	if got := pproftest.StackText(dump.Symbols, dump.Newest().Groups[0].Stack); got != want {
		t.Errorf("got %s", got)
	}
}

var foreignLines = []string{
	logLine, "2026/05/02 10:00:01\n", "listening on 127.0.0.1:8080\n", "cache.internal:6379\n", "see main.go:12\n",
	"retrying db.Query(3)\n", "http://example.com/a.b:80\n", "goroutine 5 [worker] started\n", "created by admin\n",
	"\tat shop.Cart.load(Cart.java:18)\n", `{"level":"info","caller":"a/b.go:1"}` + "\n",
}

func TestForeignLinesAreDeclined(t *testing.T) {
	for _, line := range foreignLines {
		for _, before := range []string{"goroutine 1 [select]:\n", "goroutine 1 [select]:\na.B()\n", parked(1)} {
			if got := newTracebackParser().Take([]byte(before + line)); got != len(before) || opensTraceback([]byte(line)) {
				t.Errorf("%q was taken after %q", line, before)
			}
		}
	}
}

// generate writes a dump of count goroutines with a few hundred stacks, each with its own arguments.
func generate(random *rand.Rand, count int) string {
	var b strings.Builder
	for id := range count {
		shape := rand.New(rand.NewSource(int64(random.Intn(min(count/4+1, 300)))))
		calls := []string{fmt.Sprintf("sync.(*Mutex).lockSlow(%#x)", random.Uint32())}
		for range 3 + shape.Intn(20) {
			calls = append(calls, fmt.Sprintf("shop/cart.(*Step%d).Run(%#x, {%#x?, 0x5})", shape.Intn(40), random.Uint32(), random.Uint32()))
		}
		b.WriteString(printed(100+id, "sync.Mutex.Lock, 2 minutes", calls...))
	}
	return b.String()
}

func TestLayoutDoesNotMatter(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	clean := sampleTraceback + generate(random, 30)
	want := pproftest.Describe(readTraceback(t, clean))
	for round := range 100 {
		indent := []string{"", "\t", "    "}[random.Intn(3)]
		tab := []string{"", "\t", "  ", "        "}[random.Intn(4)]
		end := []string{"\n", "\r\n", "\n\n", " \n"}[random.Intn(4)]
		var b strings.Builder
		for line := range strings.Lines(clean) {
			if line != "\n" || round%2 == 0 {
				b.WriteString(indent + strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", tab) + end)
			}
			if random.Intn(10) == 0 {
				b.WriteString(foreignLines[random.Intn(len(foreignLines))])
			}
		}
		if got := pproftest.Describe(feed(t, newTracebackParser(), b.String(), 1<<random.Intn(12))); got != want {
			t.Fatalf("round %d: got\n%s\nwant\n%s", round, got, want)
		}
	}
}

func TestEveryCutInsideAGoroutineIsPartial(t *testing.T) {
	first, second := parked(1), printed(2, "select", "a.B(0x1)", "a.C(0x2)")
	// A cut in the digits of the last offset leaves a dump that could be whole.
	for cut := 1; cut <= strings.LastIndex(second, "+0x")+len("+0x"); cut++ {
		if dumps := readTraceback(t, first+second[:cut]); len(dumps[0].Problems) == 0 {
			t.Errorf("no problem with a dump that ends in %q", second[:cut])
		}
	}
}

func TestReceiversOnlyForTheFirstOfAGroup(t *testing.T) {
	var input string
	for id := 1; id <= 10; id++ {
		input += printed(id, "select", fmt.Sprintf("shop.(*Cart).Wait(%#x)", id*16))
	}
	receivers := slices.Collect(pproftest.Only(t, readTraceback(t, input)).Newest().Receivers.All())
	if len(receivers) != golang.ReceiversPerGroup || receivers[3].Address != 64 || receivers[3].Task != 3 {
		t.Errorf("got %v", receivers)
	}
}

func TestKnownStacksAllocateNothing(t *testing.T) {
	const goroutines = 4000
	var windows [][]byte
	for id := range goroutines {
		window := printed(id+1, "select, 2 minutes", "a.(*T).B(0x1)", fmt.Sprintf("a.C%d(%#x)", id%5, id))
		windows = append(windows, []byte(strings.Replace(window, "]:", "] {k: v}:", 1)))
	}
	parser, next := newTracebackParser(), 0
	take := func() { parser.Take(windows[next]); next++ }
	for range 100 {
		take()
	}
	if allocations := testing.AllocsPerRun(goroutines-200, take); allocations > 0 {
		t.Errorf("%v allocations for each goroutine", allocations)
	}
}

func FuzzTraceback(f *testing.F) {
	f.Add(sampleTraceback)
	f.Add("panic: test timed out after 1s\nrunning tests:\nTestA (1s)\n" + running(5) + parked(1) + running(6) + parked(1))
	f.Add(quit + thread + parked(1) + stackless9 + registers + "-----\n" + quit + running(9))
	f.Fuzz(func(t *testing.T, input string) {
		opensTraceback([]byte(input))
		readTraceback(t, input)
		feed(t, newTracebackParser(), input, 1)
	})
}

func BenchmarkTraceback(b *testing.B) {
	input := []byte(generate(rand.New(rand.NewSource(1)), 20_000))
	b.SetBytes(int64(len(input)))
	b.ReportAllocs()
	for b.Loop() {
		parser := newTracebackParser()
		if parser.Take(input) != len(input) || len(parser.Close()) != 1 {
			b.Fatal("the dump was not read")
		}
	}
}

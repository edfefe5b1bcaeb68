package java

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"taskdump/graph"
)

// scan returns the frames that a scanner makes of lines.
func scan(lines string) string {
	s := NewScanner(graph.NewSymbols(), '"', func([]byte) bool { return false })
	s.Begin()
	for line := range strings.Lines(lines) {
		s.Take([]byte(line))
	}
	var frames []string
	for _, id := range s.Stack {
		f := s.Symbols.Frame(id)
		frames = append(frames, fmt.Sprintf("%s|%s|%d", f.Function, f.File, f.Line))
	}
	return strings.Join(frames, " ")
}

func TestFrames(t *testing.T) {
	for line, want := range map[string]string{
		"at a.B.c(B.java:7)":                               "a.B.c|B.java|7",
		"at a.B.c(java.base@17.0.9/B.java:7)":              "a.B.c|B.java|7",
		"loader/mod@1.0/a.B.c(B.java:7)":                   "a.B.c|B.java|7",
		"at app//Main.main(Main.java:1)":                   "Main.main|Main.java|1",
		"at java/lang/Thread.run(Thread.java:8(Compiled))": "java.lang.Thread.run|Thread.java|8",
		"at a.B/0x00007f01.run(Unknown Source)":            "a.B.run||0",
		"at a.B.c (Native method)":                         "a.B.c||0",
		"at a.B.c(B.kt)":                                   "a.B.c|B.kt|0",
		"at a.B.c(B.kt:-1)":                                "a.B.c|B.kt|0",
		"at a.B.c(SourceFile)":                             "a.B.c||0",
		"at a.B.c(B.java:7) ~[b.jar:1.0]":                  "a.B.c|B.java|7",
		"at a.B.c(B.kt:7)10:00 INFO done (x.y)":            "a.B.c|B.kt|7",
		"at a.B.adds (twice) fast(B.kt:7)":                 "a.B.adds (twice) fast|B.kt|7",
		"at a.B.c(I)V(B.java:7)":                           "a.B.c|B.java|7",
		"at a.B$$Lambda/0x00007f01.run(Unknown Source)":    "",
		"at java.lang.invoke.LambdaForm$MH/0x01.invoke()":  "",
		"at java.lang.Thread.runWith(Thread.java:1)":       "",
		"at noon (or later)":                               "",
		"cache.size(3)":                                    "",
		"see Cart.add(Cart.java:20)":                       "",
	} {
		if got := scan(line); got != want {
			t.Errorf("%q is %q, want %q", line, got, want)
		}
	}
}

func TestForeignFramesAreLeftOut(t *testing.T) {
	const own, more, foreign = "at a.B.c(B.java:1)\n", "at a.B.d(B.java:2)\n", "at x.Y.z(Y.java:3)\n"
	const first, both = "a.B.c|B.java|1", "a.B.c|B.java|1 a.B.d|B.java|2"
	for _, test := range []struct{ lines, want string }{
		{own + "INFO nothing to report\n" + more, both},
		{own + "ERROR failed: java.io.IOException: reset\n" + foreign, first},
		{own + "x.Y$Oops\n" + foreign + "... 4 more\n" + more, both},
		{own + "Exception in thread \"t\" Oops\n" + foreign, first},
		{own + "\nWARN called from\n" + foreign, first},
	} {
		if got := scan(test.lines); got != test.want {
			t.Errorf("%q is %q, want %q", test.lines, got, test.want)
		}
	}
}

func TestReadWait(t *testing.T) {
	const (
		park    = "jdk.internal.misc.Unsafe.park java.util.concurrent.locks.LockSupport.park "
		juc     = "java.util.concurrent."
		acquire = juc + "locks.AbstractQueuedSynchronizer.acquire "
		await   = juc + "locks.AbstractQueuedSynchronizer$ConditionObject.await "
		virtual = "java.lang.VirtualThread."
	)
	for stack, want := range map[string]StackWait{
		"":                  {},
		"shop.Cart.add":     {},
		"shop.Object.wait":  {},
		park + "shop.A.run": {Wait: graph.WaitParked},
		"java.util.HashMap.get java.lang.Thread.sleep":                          {},
		"java.lang.Thread.sleep0 shop.A.run " + juc + "FutureTask.get":          {Wait: graph.WaitSleep, Timed: true},
		"java.lang.Object.wait0 java.lang.Thread.join":                          {Wait: graph.WaitJoin},
		park + await + juc + "LinkedBlockingQueue.take":                         {Wait: graph.WaitReceive},
		park + acquire + await + juc + "LinkedBlockingQueue.take":               {Wait: graph.WaitLock},
		park + juc + "locks.ReentrantLock.lock " + juc + "DelayQueue.take":      {Wait: graph.WaitLock},
		park + juc + "locks.ReentrantReadWriteLock$WriteLock.lock":              {Wait: graph.WaitWriteLock},
		virtual + "parkNanos " + juc + "Semaphore.tryAcquire":                   {Wait: graph.WaitPermit, Timed: true, Unmounted: true},
		"jdk.internal.vm.Continuation.yield " + virtual + "park":                {Wait: graph.WaitParked, Unmounted: true},
		park + virtual + "parkOnCarrierThread sun.nio.ch.NioSocketImpl.read":    {Wait: graph.WaitNetwork, Pinned: true},
		"jdk.internal.vm.Continuation.run " + virtual + "runContinuation":       {},
		"sun.nio.ch.Net.poll java.net.ServerSocket.accept":                      {Wait: graph.WaitPoll},
		"sun.nio.ch.Net.poll sun.nio.ch.NioSocketImpl.timedRead":                {Wait: graph.WaitNetwork, Timed: true},
		"sun.nio.ch.SocketDispatcher.read0 shop.Stock.fetch":                    {Wait: graph.WaitNetwork},
		"sun.nio.ch.SocketDispatcher.read0 io.netty.buffer.PooledByteBuf.set":   {},
		"sun.nio.ch.SocketDispatcher.read0 shop.Stock.fetch " + virtual + "run": {},
		"java.net.Inet6AddressImpl.lookupAllHostAddr " + virtual + "run":        {Wait: graph.WaitNetwork},
	} {
		frames := Frames{Symbols: graph.NewSymbols()}
		var ids []graph.FrameID
		for function := range strings.FieldsSeq(stack) {
			ids = append(ids, frames.Intern([]byte(function), nil, 0))
		}
		if got := new(WaitReader).Read(frames.Symbols, ids); got != want {
			t.Errorf("%s: got %+v, want %+v", stack, got, want)
		}
	}
}

func TestVersion(t *testing.T) {
	for text, want := range map[string]string{
		"21.0.3+9-LTS": "21.0.3 21", "26-ea+29": "26 26", "1.8.0_392-b08": "1.8.0_392 8",
		"25.392-b08": " 8", "24.65-b04": " 7", "11.0-b15": " 6", "unknown": " 0",
	} {
		if version, major := Version([]byte(text)); fmt.Sprintf("%s %d", version, major) != want {
			t.Errorf("%s is %q and %d, want %q", text, version, major, want)
		}
	}
}

func TestTime(t *testing.T) {
	want := time.Date(2026, 5, 2, 10, 0, 1, 0, time.UTC)
	for text, fraction := range map[string]time.Duration{
		"2026/05/02 10:00:01": 0, "2026-05-02T10:00:01.000000007Z": 7, "2026-05-02 10:00:01,250 WARN": 250 * time.Millisecond,
		"2026-05-02 12:00:01+0200": 0, "2026-05-02T05:00:01-05:00": 0,
	} {
		if got, _, ok := Time([]byte(text)); !ok || !got.Equal(want.Add(fraction)) {
			t.Errorf("%s is %v", text, got)
		}
	}
	if _, _, ok := Time([]byte("2026-13-02 10:00:01")); ok {
		t.Error("there is no thirteenth month")
	}
}

func TestMemoIsBounded(t *testing.T) {
	var memo Memo
	for i := range maxMemoEntries + 10 {
		key := KeyOf(fmt.Append(nil, i))
		memo.Put(key, []graph.FrameID{graph.FrameID(i)}, i)
		if _, _, ok := memo.Get(key); !ok { // A large memo waits for the second time.
			memo.Put(key, []graph.FrameID{graph.FrameID(i)}, i)
		}
		if frames, note, ok := memo.Get(key); !ok || note != i || int(frames[0]) != i {
			t.Fatalf("entry %d is %v, %d", i, frames, note)
		}
	}
	if memo.used != 10 {
		t.Errorf("it has %d entries", memo.used)
	}
}

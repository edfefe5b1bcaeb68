package trace

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"runtime/trace"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"taskdump/graph"
)

//go:noinline
func stuckBefore(done chan struct{}) { <-done }

//go:noinline
func stuckDuring(done chan struct{}) { <-done }

//go:noinline
func waitForLock(mu *sync.Mutex) {
	mu.Lock()
	defer mu.Unlock()
}

//go:noinline
func holdLock(mu *sync.Mutex, all *sync.WaitGroup) {
	mu.Lock()
	all.Go(func() { waitForLock(mu) })
	awaitParked("waitForLock", 1)
	time.Sleep(held)
	mu.Unlock()
}

const held = 20 * time.Millisecond

// awaitParked returns once count goroutines are parked inside the named function.
func awaitParked(function string, count int) {
	for buffer := make([]byte, 1<<20); ; time.Sleep(time.Millisecond) {
		parked := 0
		for entry := range strings.SplitSeq(string(buffer[:runtime.Stack(buffer, true)]), "\n\n") {
			if strings.Contains(entry, "."+function+"(") && !strings.Contains(entry, " [runn") {
				parked++
			}
		}
		if parked >= count {
			return
		}
	}
}

// record traces this process while it runs work.
func record(t testing.TB, work func()) []byte {
	var b bytes.Buffer
	if err := trace.Start(&b); err != nil {
		t.Skip("the test binary is being traced already")
	}
	work()
	trace.Stop()
	return b.Bytes()
}

func sampleTrace(t testing.TB) []byte {
	var stuck sync.WaitGroup
	done := make(chan struct{})
	defer stuck.Wait()
	defer close(done)
	stuck.Go(func() { stuckBefore(done) })
	awaitParked("stuckBefore", 1)
	return record(t, func() {
		for range 3 {
			stuck.Go(func() { stuckDuring(done) })
		}
		awaitParked("stuckDuring", 3)
		var mu sync.Mutex
		var all sync.WaitGroup
		holdLock(&mu, &all)
		all.Wait()
	})
}

func read(t testing.TB, data []byte) *graph.Dump {
	t.Helper()
	dumps, err := Read(bytes.NewReader(data))
	if err != nil || len(dumps) != 1 {
		t.Fatalf("got %d dumps and %v", len(dumps), err)
	}
	if err := dumps[0].Validate(); err != nil {
		t.Fatal(err)
	}
	return dumps[0]
}

func TestRead(t *testing.T) {
	data := sampleTrace(t)
	dump := read(t, data)
	if !Is(data) || len(dump.Problems) > 0 {
		t.Fatalf("recognized: %v, problems: %v", Is(data), dump.Problems)
	}
	has := func(stack graph.StackID, function string) bool {
		for _, frame := range dump.Symbols.Stack(stack) {
			if strings.HasSuffix(dump.Symbols.Function(frame), "."+function) {
				return true
			}
		}
		return false
	}
	r := dump.Recordings[0]
	if r.CPUs != runtime.GOMAXPROCS(0) || r.Window < held || time.Since(r.Start).Abs() > time.Hour {
		t.Errorf("got %d CPUs for %v from %v", r.CPUs, r.Window, r.Start)
	}

	events := map[graph.Event]bool{}
	for _, w := range r.Waits {
		if has(w.Stack, "waitForLock") {
			events[w.Event] = events[w.Event] || w.Event != graph.EventBlock ||
				w.Wait == graph.WaitLock && w.Count == 1 && w.Total >= held && has(w.Waker, "holdLock")
		}
	}
	if !events[graph.EventBlock] || !events[graph.EventRunnable] || !events[graph.EventRunning] {
		t.Errorf("the lock's waiter has the events %v", events)
	}

	before, during := 0, 0
	s := r.Snapshots[0]
	for _, task := range s.Tasks {
		switch group := s.Groups[task.Group]; {
		case group.Wait != graph.WaitReceive:
		case has(group.Stack, "stuckBefore") && task.Age.Duration() >= r.Window:
			before++
		case has(group.Stack, "stuckDuring") && task.Age.Duration() < r.Window && task.Parent != 0 && has(group.Creator, "Go"):
			during++
		}
	}
	open, ended := 0, 0
	for _, family := range r.Lifetimes {
		if has(family.Stack, "stuckDuring") {
			open += family.Open
		}
		ended += family.Ended
	}
	if before != 1 || during != 3 || open != 3 || ended == 0 {
		t.Errorf("%d goroutines were stuck before and %d during the trace; %d are open and %d ended", before, during, open, ended)
	}
}

func TestCutTraceIsPartial(t *testing.T) {
	data := sampleTrace(t)
	for cut := 0; cut < len(data); cut += 97 {
		if dump := read(t, data[:cut]); len(dump.Problems) == 0 {
			t.Errorf("no problem with a trace cut at %d of %d", cut, len(data))
		}
	}
}

func TestCutTraceKeepsWholeGenerations(t *testing.T) {
	data := record(t, func() { time.Sleep(1300 * time.Millisecond) })
	dump := read(t, data[:len(data)-10])
	if len(dump.Problems) == 0 || len(dump.Recordings) == 0 && read(t, data).Recordings[0].Window < 1400*time.Millisecond {
		t.Errorf("got %d recordings and the problems %v", len(dump.Recordings), dump.Problems)
	}
}

func TestReadError(t *testing.T) {
	broken := errors.New("broken")
	if _, err := Read(io.MultiReader(strings.NewReader("go 1.26 trace\x00\x00\x00"), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestIs(t *testing.T) {
	for head, want := range map[string]bool{"go 1.5 trace\x00\x00": true, "go 1.26 trace\x00": true, "go 1.26 traces": false, "go 1.26\n": false, "": false} {
		if Is([]byte(head)) != want {
			t.Errorf("Is(%q) is not %v", head, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sampleTrace(f))
	f.Add([]byte("go 1.21 trace\x00\x00\x00\x41\x00\x01"))
	f.Fuzz(func(t *testing.T, data []byte) { read(t, data) })
}

func BenchmarkRead(b *testing.B) {
	data := record(b, func() {
		ping := make(chan int)
		go func() {
			for i := range 100_000 {
				ping <- i
			}
			close(ping)
		}()
		for range ping {
		}
	})
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		read(b, data)
	}
}

func TestGenerationPastTheLimitIsRefused(t *testing.T) {
	dumps, err := readWithin(iotest.OneByteReader(bytes.NewReader(sampleTrace(t))), 100)
	if !errors.Is(err, errLongGeneration) || len(dumps[0].Recordings) > 0 {
		t.Errorf("got %v and %d recordings", err, len(dumps[0].Recordings))
	}
}

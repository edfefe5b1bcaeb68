package protobuf

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	profiler "runtime/pprof"
	"strings"
	"sync"
	"testing"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/pprof"
	"taskdump/parse/internal/pprof/pproftest"
	"taskdump/parse/internal/text"
)

//go:noinline
func liveLock(mu *sync.Mutex) {
	mu.Lock()
	defer mu.Unlock()
}

//go:noinline
func liveReceive(done chan struct{}) { <-done }

// TestThisProcess reads all three forms of a goroutine profile from the Go version in use.
func TestThisProcess(t *testing.T) {
	var mu sync.Mutex
	var all sync.WaitGroup
	done := make(chan struct{})
	mu.Lock()
	all.Go(func() { liveLock(&mu) })
	profiler.Do(context.Background(), profiler.Labels("b", "2", "a", "x y"), func(context.Context) {
		all.Go(func() { liveReceive(done) })
	})
	defer all.Wait()
	defer close(done)
	defer mu.Unlock()

	for debug, want := range map[int]string{
		0: "liveLock lock; liveReceive receive a=x y, b=2",
		1: "liveLock lock; liveReceive channel a=x y, b=2",
		2: fmt.Sprintf("liveLock lock %p; liveReceive receive", &mu),
	} {
		var got string
		for deadline := time.Now().Add(10 * time.Second); got != want && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			dump := capture(t, debug)
			got = findLive(dump, "liveLock") + "; " + findLive(dump, "liveReceive")
		}
		if got != want {
			t.Errorf("debug=%d: got %q, want %q", debug, got, want)
		}
	}
}

func capture(t *testing.T, debug int) *graph.Dump {
	var b bytes.Buffer
	if err := profiler.Lookup("goroutine").WriteTo(&b, debug); err != nil {
		t.Fatal(err)
	}
	if debug > 0 {
		dumps, err := text.Read(&b, pprof.Formats...)
		if err != nil {
			t.Fatal(err)
		}
		return pproftest.Only(t, pproftest.Validated(t, dumps))
	}
	unzipped, err := gzip.NewReader(&b)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(unzipped)
	if err != nil || !Is(data[:min(len(data), 128)]) {
		t.Fatal("the profile was not recognized", err)
	}
	return pproftest.Only(t, readProto(t, data))
}

func findLive(dump *graph.Dump, function string) string {
	s := dump.Newest()
	for id, group := range s.Groups {
		if !strings.Contains(pproftest.StackText(dump.Symbols, group.Stack), "."+function+" ") {
			continue
		}
		found := function + " " + group.Wait.String()
		for _, task := range s.Tasks {
			if int(task.Group) == id && group.Wait.IsLock() {
				found += fmt.Sprintf(" %#x", task.Awaits)
			}
		}
		for _, labelled := range s.Labels {
			if int(labelled.Group) == id {
				found += " " + dump.Symbols.String(labelled.Labels)
			}
		}
		return found
	}
	return ""
}

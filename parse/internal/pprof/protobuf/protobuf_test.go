package protobuf

import (
	"bytes"
	"fmt"
	"math/rand"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"taskdump/graph"
	"taskdump/parse/internal/pprof"
	"taskdump/parse/internal/pprof/pproftest"
)

var captured = time.Date(2026, 5, 2, 10, 0, 0, 0, time.UTC)

// encode writes a profile in which every stack has the same values.
func encode(t testing.TB, types string, window time.Duration, values []int64, stacks ...string) []byte {
	p := &profile.Profile{TimeNanos: captured.UnixNano(), DurationNanos: int64(window), PeriodType: &profile.ValueType{Type: "n"}}
	for name := range strings.FieldsSeq(types) {
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: name, Unit: "count"})
	}
	for _, stack := range stacks {
		s := &profile.Sample{Value: values}
		for name := range strings.FieldsSeq(stack) {
			f := &profile.Function{ID: uint64(len(p.Function) + 1), Name: name, Filename: "f.go"}
			l := &profile.Location{ID: f.ID, Line: []profile.Line{{Function: f, Line: 7}}}
			p.Function, p.Location, s.Location = append(p.Function, f), append(p.Location, l), append(s.Location, l)
		}
		p.Sample = append(p.Sample, s)
	}
	var b bytes.Buffer
	if err := p.WriteUncompressed(&b); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func readProto(t testing.TB, data []byte) []*graph.Dump {
	t.Helper()
	dumps, err := Read(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return pproftest.Validated(t, dumps)
}

func sampleProto(t testing.TB) []byte {
	return encode(t, "goroutine", 0, []int64{2}, "runtime.gopark runtime.chansend shop.Bus[go.shape.[]int].Send",
		"runtime.chansend shop.f", "runtime.cgocall shop._Cfunc_f", "runtime.gopark shop.g", "")
}

func TestProtoGoroutines(t *testing.T) {
	dump := pproftest.Only(t, readProto(t, sampleProto(t)))
	s := dump.Newest()
	if got := pproftest.Groups(s); got != "2 send, 2 scheduler, 2 native call, 2 parked, 2 scheduler" || !s.Time.Equal(captured) {
		t.Errorf("got %s at %v", got, s.Time)
	}
	if got := pproftest.StackText(dump.Symbols, s.Groups[0].Stack); !strings.HasSuffix(got, "; shop.Bus[...].Send f.go:7") {
		t.Errorf("stack is %s", got)
	}
	leaks := pproftest.Only(t, readProto(t, encode(t, "goroutineleak", 0, []int64{1}, "runtime.gopark runtime.selectgo shop.f")))
	if s := leaks.Newest(); leaks.Format != pprof.FormatLeak || s.Evidence != graph.LeakVerdicts || s.Groups[0].Flags != graph.Leaked {
		t.Errorf("got %s", pproftest.Describe([]*graph.Dump{leaks}))
	}
	if dumps := readProto(t, encode(t, "samples cpu", 0, []int64{1, 1}, "shop.f")); dumps != nil {
		t.Errorf("a CPU profile gives %d dumps", len(dumps))
	}
}

func TestProtoDelays(t *testing.T) {
	for stack, want := range map[string]string{
		"runtime.chanrecv1 shop.f":    "go-block-profile: block receive 3 2s",
		"sync.(*Mutex).Unlock shop.f": "go-mutex-profile: unlock lock 3 2s",
	} {
		dump := pproftest.Only(t, readProto(t, encode(t, "contentions delay", time.Minute, []int64{3, 2e9}, stack)))
		r := dump.Recordings[0]
		if got := dump.Format + ": " + pproftest.Delays(r); got != want || r.Window != time.Minute || !r.Start.Equal(captured.Add(-time.Minute)) {
			t.Errorf("got %s from %v for %v", got, r.Start, r.Window)
		}
	}
}

func TestCutProto(t *testing.T) {
	data := sampleProto(t)
	end := bytes.Index(data, []byte("shop.g"))
	for cut := range end {
		if dumps := readProto(t, data[:cut]); len(dumps) != 1 || len(dumps[0].Problems) == 0 {
			t.Fatalf("no problem with a profile cut at %d", cut)
		}
	}
	if got := readProto(t, data[:end])[0].Newest().Total(); got != 10 {
		t.Errorf("a profile cut among its strings counts %d goroutines", got)
	}
}

func TestIsProto(t *testing.T) {
	if data := sampleProto(t); !Is(data) || !Is(data[:64]) {
		t.Error("a profile was rejected")
	}
	for _, head := range []string{"", "\n\n\n\n", "HHHHHHHHHHHHHHHH", "\x00\x00\x00", "goroutine profile: total 24\n9 @ 0x100 0x200\n", "\x7fELF\x02\x01"} {
		if Is([]byte(head)) {
			t.Errorf("%q was accepted", head)
		}
	}
	random, head := rand.New(rand.NewSource(1)), make([]byte, 64)
	for range 200_000 {
		if random.Read(head); Is(head) {
			t.Fatalf("%q was accepted", head)
		}
	}
}

func FuzzProto(f *testing.F) {
	f.Add(sampleProto(f))
	f.Add(encode(f, "contentions delay", time.Second, []int64{3, 2e9}, "sync.(*Mutex).Unlock shop.f"))
	f.Fuzz(func(t *testing.T, data []byte) {
		Is(data)
		readProto(t, data)
	})
}

func BenchmarkProto(b *testing.B) {
	stacks := make([]string, 5000)
	for i := range stacks {
		stacks[i] = fmt.Sprintf("runtime.gopark runtime.selectgo shop.f%d shop.serve", i)
	}
	data := encode(b, "goroutine", 0, []int64{1}, stacks...)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		readProto(b, data)
	}
}

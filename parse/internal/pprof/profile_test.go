package pprof

import (
	"bytes"
	"fmt"
	"math/rand"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"taskdump/graph"
)

const sampleProfile = `goroutine profile: total 24
9 @ 0x100 0x200 0x901 0xf00
# labels: {"route":"/export", "tenant":"a\"b"}
#	0x900	shop.watch+0x10	shop/watch.go:16

5 @ 0x100 0x200 0x901 0xf00
#	0x900	shop.watch+0x10	shop/watch.go:16

4 @ 0x100 0x300 0x310 0x911 0xf00
#	0x910	shop.(*Bus[...]).drain+0x10	C:/My Shop/bus.go:20

2 @ 0x100 0x401 0x921 0xf00
#	0x400	time.Sleep+0x10	runtime/time.go:300
#	0x920	shop.tick+0x10	shop/tick.go:5

3 @ 0x500 0x510 0x931 0xf00
#	0x930	shop.spin+0x10	shop/spin.go:7

1 @ 0xf00

`

// groups writes the count and wait of each group.
func groups(s *graph.Snapshot) string {
	var all []string
	for _, g := range s.Groups {
		all = append(all, fmt.Sprint(g.Count, " ", g.Wait))
	}
	return strings.Join(all, ", ")
}

func TestTextProfile(t *testing.T) {
	for _, input := range []string{sampleProfile, strings.NewReplacer("# ", "", "#", "", "\t", "  ", "\n\n", "\r\n"+logLine).Replace(sampleProfile)} {
		dump := only(t, readProfile(t, input))
		s := dump.Newest()
		if got := groups(s); got != "14 select, 4 channel, 2 timer, 3 scheduler, 1 scheduler" {
			t.Errorf("groups are %s", got)
		}
		if got := stackText(dump.Symbols, s.Groups[1].Stack); got != "shop.(*Bus[...]).drain C:/My Shop/bus.go:20" {
			t.Errorf("stack is %s", got)
		}
		if len(s.Labels) != 1 || s.Labels[0].Count != 9 || dump.Symbols.String(s.Labels[0].Labels) != `route=/export, tenant=a"b` {
			t.Errorf("labels are %v", s.Labels)
		}
		if dump.Format != formatGoroutine || s.Evidence != graph.AllGoroutines || s.Groups[4].Flags != graph.Unstarted {
			t.Errorf("got %s, evidence %b, flags %b", dump.Format, s.Evidence, s.Groups[4].Flags)
		}
	}
}

func TestTextProfileNeverGuesses(t *testing.T) {
	const (
		twoHidden = "7 @ 0x500 0x510 0x931 0xf00\n#\t0x930\tshop.f+0x10\tf.go:7\n"
		sleep     = "1 @ 0x100 0x401 0xf00\n#\t0x400\ttime.Sleep+0x10\ttime.go:3\n"
		inlined   = "1 @ 0x600 0x611 0xf00\n#\t0x610\tsync.runtime_notifyListWait+0x10\tsema.go:3\n"
	)
	for input, want := range map[string]string{
		"goroutine profile: total 7\n" + twoHidden:                   "7 unknown",
		"goroutine profile: total 9\n" + twoHidden + sleep + inlined: "7 unknown, 1 timer, 1 condition",
		"goroutineleak profile: total 7\n" + twoHidden:               "7 select",
	} {
		if got := groups(only(t, readProfile(t, input)).Newest()); got != want {
			t.Errorf("%q: got %s, want %s", input, got, want)
		}
	}
}

func TestTextProfileKinds(t *testing.T) {
	if s := only(t, readProfile(t, "goroutineleak profile: total 0\n")).Newest(); s.Evidence != graph.LeakVerdicts || s.Total() != 0 {
		t.Errorf("an empty leak profile gives %+v", s)
	}
	if dumps := readProfile(t, "threadcreate profile: total 2\n2 @ 0x0 0x0\n#\t0x0\n"); len(dumps) != 0 {
		t.Errorf("threadcreate gives %d dumps", len(dumps))
	}
	if dumps := readProfile(t, "3 @ 0x7ffe\n"); len(dumps) != 0 {
		t.Errorf("a stray line gives %d dumps", len(dumps))
	}
	if dump := only(t, readProfile(t, sampleProfile+sampleProfile)); len(dump.Snapshots) != 2 {
		t.Errorf("two profiles give %d snapshots", len(dump.Snapshots))
	}
}

func TestCutTextProfileIsPartial(t *testing.T) {
	for cut := len("goroutine profile: total 24"); cut < strings.LastIndex(sampleProfile, " @"); cut++ {
		if dumps := readProfile(t, sampleProfile[:cut]); len(dumps[0].Problems) == 0 {
			t.Errorf("no problem with a profile cut at %d", cut)
		}
	}
	_, headless, _ := strings.Cut(sampleProfile, "\n")
	if dump := readProfile(t, headless)[0]; len(dump.Problems) == 0 || dump.Newest().Total() != 24 || dump.Newest().Evidence != 0 {
		t.Errorf("a profile without its first line gives %s", describe([]*graph.Dump{dump}))
	}
}

func TestTextDelays(t *testing.T) {
	const stack = " @ 0x101 0xf00\n#\t0x100\tsync.(*RWMutex).%s+0x1\tsync/rwmutex.go:1\n"
	for _, c := range []struct {
		input, format, want string
		evidence            graph.Evidence
	}{
		{"--- contention:\ncycles/second=1000\n" + fmt.Sprintf("2500 3"+stack+"500 1"+stack, "RLock", "RLock"), formatBlock, "block read lock 4 3s", graph.LockDelays},
		{"--- mutex:\ncycles/second=1000\nsampling period=5\n" + fmt.Sprintf("2000 10"+stack, "Unlock"), formatMutex, "unlock lock 10 2s", graph.LockDelays},
		{"--- mutex:\ncycles/second=1000\nsampling period=5\n" + fmt.Sprintf("2000 3"+stack, "Unlock"), formatMutex, "unlock lock 15 10s", graph.LockDelays},
		{"--- mutex:\ncycles/second=1000\nsampling period=5\n", formatMutex, "", graph.LockDelays},
		{"--- mutex:\ncycles/second=1000\nsampling period=0\n", formatMutex, "", 0},
		{"--- contention:\ncycles/second=1000\n", formatBlock, "", 0},
	} {
		dump := only(t, readProfile(t, c.input))
		if r := dump.Recordings[0]; dump.Format != c.format || delays(r) != c.want || r.Evidence != c.evidence {
			t.Errorf("%q: got %s, %s, evidence %b", c.input, dump.Format, delays(r), r.Evidence)
		}
	}
}

func delays(r *graph.Recording) string {
	var all []string
	for _, w := range r.Waits {
		all = append(all, fmt.Sprint(w.Event, " ", w.Wait, " ", w.Count, " ", w.Total))
	}
	return strings.Join(all, ", ")
}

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
	dumps, err := ReadProto(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return validated(t, dumps)
}

func sampleProto(t testing.TB) []byte {
	return encode(t, "goroutine", 0, []int64{2}, "runtime.gopark runtime.chansend shop.Bus[go.shape.[]int].Send",
		"runtime.chansend shop.f", "runtime.cgocall shop._Cfunc_f", "runtime.gopark shop.g", "")
}

func TestProtoGoroutines(t *testing.T) {
	dump := only(t, readProto(t, sampleProto(t)))
	s := dump.Newest()
	if got := groups(s); got != "2 send, 2 scheduler, 2 native call, 2 parked, 2 scheduler" || !s.Time.Equal(captured) {
		t.Errorf("got %s at %v", got, s.Time)
	}
	if got := stackText(dump.Symbols, s.Groups[0].Stack); !strings.HasSuffix(got, "; shop.Bus[...].Send f.go:7") {
		t.Errorf("stack is %s", got)
	}
	leaks := only(t, readProto(t, encode(t, "goroutineleak", 0, []int64{1}, "runtime.gopark runtime.selectgo shop.f")))
	if s := leaks.Newest(); leaks.Format != formatLeak || s.Evidence != graph.LeakVerdicts || s.Groups[0].Flags != graph.Leaked {
		t.Errorf("got %s", describe([]*graph.Dump{leaks}))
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
		dump := only(t, readProto(t, encode(t, "contentions delay", time.Minute, []int64{3, 2e9}, stack)))
		r := dump.Recordings[0]
		if got := dump.Format + ": " + delays(r); got != want || r.Window != time.Minute || !r.Start.Equal(captured.Add(-time.Minute)) {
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
	if data := sampleProto(t); !IsProto(data) || !IsProto(data[:64]) {
		t.Error("a profile was rejected")
	}
	for _, head := range []string{"", "\n\n\n\n", "HHHHHHHHHHHHHHHH", "\x00\x00\x00", sampleProfile, "\x7fELF\x02\x01"} {
		if IsProto([]byte(head)) {
			t.Errorf("%q was accepted", head)
		}
	}
	random, head := rand.New(rand.NewSource(1)), make([]byte, 64)
	for range 200_000 {
		if random.Read(head); IsProto(head) {
			t.Fatalf("%q was accepted", head)
		}
	}
}

func FuzzTextProfile(f *testing.F) {
	f.Add(sampleProfile)
	f.Add("--- mutex:\ncycles/second=1000\nsampling period=5\n20 3 @ 0x101\n#\t0x100\ta.B+0x1\ta.go:1\n")
	f.Fuzz(func(t *testing.T, input string) {
		opensProfile([]byte(input))
		readProfile(t, input)
	})
}

func FuzzProto(f *testing.F) {
	f.Add(sampleProto(f))
	f.Add(encode(f, "contentions delay", time.Second, []int64{3, 2e9}, "sync.(*Mutex).Unlock shop.f"))
	f.Fuzz(func(t *testing.T, data []byte) {
		IsProto(data)
		readProto(t, data)
	})
}

func BenchmarkTextProfile(b *testing.B) {
	_, records, _ := strings.Cut(sampleProfile, "\n")
	input := []byte("goroutine profile: total 120000\n" + strings.Repeat(records, 5000))
	b.SetBytes(int64(len(input)))
	for b.Loop() {
		parser := newProfileParser()
		parser.Take(input)
		parser.Close()
	}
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

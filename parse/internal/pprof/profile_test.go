package pprof

import (
	"fmt"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/parse/internal/pprof/pproftest"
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

func TestTextProfile(t *testing.T) {
	for _, input := range []string{sampleProfile, strings.NewReplacer("# ", "", "#", "", "\t", "  ", "\n\n", "\r\n"+logLine).Replace(sampleProfile)} {
		dump := pproftest.Only(t, readProfile(t, input))
		s := dump.Newest()
		if got := pproftest.Groups(s); got != "14 select, 4 channel, 2 timer, 3 scheduler, 1 scheduler" {
			t.Errorf("groups are %s", got)
		}
		if got := pproftest.StackText(dump.Symbols, s.Groups[1].Stack); got != "shop.(*Bus[...]).drain C:/My Shop/bus.go:20" {
			t.Errorf("stack is %s", got)
		}
		if len(s.Labels) != 1 || s.Labels[0].Count != 9 || dump.Symbols.String(s.Labels[0].Labels) != `route=/export, tenant=a"b` {
			t.Errorf("labels are %v", s.Labels)
		}
		if dump.Format != FormatGoroutine || s.Evidence != graph.AllGoroutines || s.Groups[4].Flags != graph.Unstarted {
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
		if got := pproftest.Groups(pproftest.Only(t, readProfile(t, input)).Newest()); got != want {
			t.Errorf("%q: got %s, want %s", input, got, want)
		}
	}
}

func TestTextProfileKinds(t *testing.T) {
	if s := pproftest.Only(t, readProfile(t, "goroutineleak profile: total 0\n")).Newest(); s.Evidence != graph.LeakVerdicts || s.Total() != 0 {
		t.Errorf("an empty leak profile gives %+v", s)
	}
	if dumps := readProfile(t, "threadcreate profile: total 2\n2 @ 0x0 0x0\n#\t0x0\n"); len(dumps) != 0 {
		t.Errorf("threadcreate gives %d dumps", len(dumps))
	}
	if dumps := readProfile(t, "3 @ 0x7ffe\n"); len(dumps) != 0 {
		t.Errorf("a stray line gives %d dumps", len(dumps))
	}
	if dump := pproftest.Only(t, readProfile(t, sampleProfile+sampleProfile)); len(dump.Snapshots) != 2 {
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
		t.Errorf("a profile without its first line gives %s", pproftest.Describe([]*graph.Dump{dump}))
	}
}

func TestTextDelays(t *testing.T) {
	const stack = " @ 0x101 0xf00\n#\t0x100\tsync.(*RWMutex).%s+0x1\tsync/rwmutex.go:1\n"
	for _, c := range []struct {
		input, format, want string
		evidence            graph.Evidence
	}{
		{"--- contention:\ncycles/second=1000\n" + fmt.Sprintf("2500 3"+stack+"500 1"+stack, "RLock", "RLock"), FormatBlock, "block read lock 4 3s", graph.LockDelays},
		{"--- mutex:\ncycles/second=1000\nsampling period=5\n" + fmt.Sprintf("2000 10"+stack, "Unlock"), FormatMutex, "unlock lock 10 2s", graph.LockDelays},
		{"--- mutex:\ncycles/second=1000\nsampling period=5\n" + fmt.Sprintf("2000 3"+stack, "Unlock"), FormatMutex, "unlock lock 15 10s", graph.LockDelays},
		{"--- mutex:\ncycles/second=1000\nsampling period=5\n", FormatMutex, "", graph.LockDelays},
		{"--- mutex:\ncycles/second=1000\nsampling period=0\n", FormatMutex, "", 0},
		{"--- contention:\ncycles/second=1000\n", FormatBlock, "", 0},
	} {
		dump := pproftest.Only(t, readProfile(t, c.input))
		if r := dump.Recordings[0]; dump.Format != c.format || pproftest.Delays(r) != c.want || r.Evidence != c.evidence {
			t.Errorf("%q: got %s, %s, evidence %b", c.input, dump.Format, pproftest.Delays(r), r.Evidence)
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

package dig

import (
	"os"
	"slices"
	"testing"
)

func TestFramesGoByTheNamesThatPeopleSee(t *testing.T) {
	const closure = "shop/shipping.(*Quoter).Quote.func1"
	inGo := dump(t,
		"goroutine 2 [chan send]:\n"+closure+"(0x1)\n\t/src/transport.go:245 +0x1\ncreated by shop/shipping.(*Quoter).Quote in goroutine 1\n\t/src/quote.go:18 +0x1\n",
		"goroutine 3 [select]:\nshop/shipping.(*Quoter).Quote()\n\t/src/quote.go:18 +0x1\ncreated by main.main in goroutine 1\n\t/src/main.go:5 +0x1\n",
		"goroutine 4 [select]:\nmain.read()\n\t/src/transport.go:2450 +0x1\ncreated by main.main in goroutine 1\n\t/src/main.go:5 +0x1\n",
		"goroutine 5 [select]:\nmain.dial()\n\t/src/httptransport.go:245 +0x1\ncreated by main.main in goroutine 1\n\t/src/main.go:5 +0x1\n",
	)
	onJVM := dump(t,
		"\"a\" #2 prio=5 tid=0x1 nid=0x1\n\tat java.lang.Thread.sleep(java.base@17.0.1/Native Method)\n\tat bank.Bank.lambda$pay$0(Bank.java:6)\n",
		"\"b\" #3 prio=5 tid=0x2 nid=0x2\n\tat bank.Bank.lambda$pay$0(Bank.java:60)\n\tat java.lang.Thread.run(java.base@17.0.1/Thread.java:840)\n",
	)
	for _, test := range []struct {
		jvm   bool
		frame string
		want  []uint64
	}{
		{false, "Quoter.Quote", []uint64{2, 3}},
		{false, "shipping.Quoter", []uint64{2, 3}},
		{false, "Quoter.Quote:245", []uint64{2}},
		{false, "Quoter.Quote (line 245)", []uint64{2}},
		{false, "transport.go:245", []uint64{2}},
		{false, "transport.go:24", nil},
		{false, `transport\.go:24\d+`, []uint64{2, 4, 5}},
		{false, closure + " (transport.go:245), a channel send", []uint64{2}},
		{false, closure + "(0x1, {0x2, 0x3})", []uint64{2}},
		{false, "\t/src/transport.go:245 +0x1d", []uint64{2}},
		{false, "started by shop/shipping.(*Quoter).Quote (quote.go:18)", []uint64{2}},
		{false, "created by shop/shipping.(*Quoter).Quote in goroutine 1", []uint64{2}},
		{true, "Bank.pay", []uint64{2, 3}},
		{true, "\tat bank.Bank.lambda$pay$0(Bank.java:6)", []uint64{2}},
		{true, "at app//bank.Bank.lambda$pay$0(Bank.java:60)", []uint64{3}},
		{true, "java.base/java.lang.Thread.run(Thread.java:840)", []uint64{3}},
		{true, "at java.lang.Thread.sleep(java.base@17.0.1/Native Method)", []uint64{2}},
	} {
		r := inGo
		if test.jvm {
			r = onJVM
		}
		l := list(t, r, Query{Filter: Filter{Frames: []string{test.frame}}, Each: true})
		if got := slices.Sorted(slices.Values(ids(l))); !slices.Equal(got, test.want) {
			t.Errorf("%q finds %v, want %v", test.frame, got, test.want)
		}
	}
}

func TestTheNameInASentenceFindsItsTasks(t *testing.T) {
	cases, err := os.ReadDir("../../fixtures/cases")
	if err != nil {
		t.Fatal(err)
	}
	tried := 0
	for _, c := range cases {
		r := fixture(t, c.Name())
		for _, f := range r.Findings {
			if f.Site.Function == "" || list(t, r, Query{Filter: Filter{Finding: f.ID}}).Matched == 0 {
				continue
			}
			tried++
			if name := Spellings(&r.Processes[0], f.Site.Function)[0]; list(t, r, Query{Filter: Filter{Frames: []string{name}}}).Matched == 0 {
				t.Errorf("%s: %s finds nothing", c.Name(), name)
			}
		}
	}
	if tried == 0 {
		t.Error("no finding has tasks")
	}
}

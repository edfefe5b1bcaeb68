//go:build linux

package main

import (
	"bufio"
	"fmt"
	"runtime/trace"
	"sync"

	"github.com/google/pprof/profile"
)

var goWaits = [kindsOfWait]struct{ state, frames string }{
	{"select", ""},
	{"chan receive", ""},
	{"sleep", "time.Sleep(0x3b9aca00)\n\t/usr/local/go/src/runtime/time.go:363 +0x165\n"},
	{"IO wait", "internal/poll.runtime_pollWait(0x7f3a5c1e8e00, 0x72)\n\t/usr/local/go/src/runtime/netpoll.go:351 +0x85\n" +
		"net.(*conn).Read(0xc000074018, {0xc000412000?, 0x1000?, 0x0?})\n\t/usr/local/go/src/net/net.go:196 +0x45\n"},
}

func (f frame) goFunction() string {
	return "example.com/mart/" + f.area + ".(*" + f.class + ")." + f.method
}
func (f frame) goFile() string { return "/src/mart/" + f.area + "/" + f.class + ".go" }

// Arguments differ from task to task, so no two entries have the same bytes.
var goTraceback = dialect{task: func(w *bufio.Writer, c workload, t task) {
	labels := ""
	if c.labels {
		labels = fmt.Sprintf(` labels:{"request": "%016x", "tenant": "t%d"}`, t.random.Uint64(), t.id%500)
	}
	if t.id == firstID {
		t.id = 1 // Without the main goroutine, a dump counts as cut.
	}
	fmt.Fprintf(w, "goroutine %d [%s, %d minutes%s]:\n%s", t.id, goWaits[t.wait].state, 1+t.random.IntN(90), labels, goWaits[t.wait].frames)
	for _, f := range t.frames {
		fmt.Fprintf(w, "%s(%#x, {%#x, %#x})\n\t%s:%d +%#x\n", f.goFunction(), 0xc000000000+t.random.IntN(1<<28)&^7,
			0xc000000000+t.random.IntN(1<<28)&^7, t.random.IntN(300), f.goFile(), f.line, 3*f.line)
	}
	fmt.Fprint(w, "created by example.com/mart/web.(*Server).Accept in goroutine 1\n\t/src/mart/web/server.go:88 +0x1c5\n\n")
}}

var goDebug1 = dialect{head: fmt.Sprintf("goroutine profile: total %d\n", many), task: func(w *bufio.Writer, _ workload, t task) {
	fmt.Fprint(w, "1 @ 0x47ff6e")
	for _, f := range t.frames {
		fmt.Fprintf(w, " %#x", f.address()+1)
	}
	for _, f := range t.frames {
		fmt.Fprintf(w, "\n#\t%#x\t%s+%#x\t%s:%d", f.address(), f.goFunction(), 3*f.line, f.goFile(), f.line)
	}
	fmt.Fprint(w, "\n\n")
}}

var delve = dialect{tail: fmt.Sprintf("[%d goroutines]\n", many), task: func(w *bufio.Writer, _ workload, t task) {
	top := t.frames[0]
	fmt.Fprintf(w, "  Goroutine %d - User: %s:%d %s (%#x) [select]\n", t.id, top.goFile(), top.line, top.goFunction(), top.address())
	fmt.Fprint(w, "\t0  0x000000000047ff6e in runtime.gopark\n\t    at /usr/local/go/src/runtime/proc.go:461\n")
	for i, f := range t.frames {
		fmt.Fprintf(w, "\t%d  %#016x in %s\n\t    at %s:%d\n", i+1, f.address(), f.goFunction(), f.goFile(), f.line)
	}
}}

func (f frame) address() uint64 {
	return 0x500000 + uint64(f.area[0])<<24 + uint64(f.class[0]+f.class[1]*3)<<16 + uint64(f.line)<<4
}

func goProtobuf(c workload) func(*bufio.Writer) error {
	return func(w *bufio.Writer) error {
		kind := &profile.ValueType{Type: "goroutine", Unit: "count"}
		p := &profile.Profile{SampleType: []*profile.ValueType{kind}, PeriodType: kind, Period: 1}
		locations := map[frame]*profile.Location{}
		c.each(func(t task) {
			sample := &profile.Sample{Value: []int64{1}}
			for _, f := range t.frames {
				if locations[f] == nil {
					id := uint64(len(locations) + 1)
					function := &profile.Function{ID: id, Name: f.goFunction(), Filename: f.goFile()}
					locations[f] = &profile.Location{ID: id, Line: []profile.Line{{Function: function, Line: int64(f.line)}}}
					p.Function, p.Location = append(p.Function, function), append(p.Location, locations[f])
				}
				sample.Location = append(sample.Location, locations[f])
			}
			p.Sample = append(p.Sample, sample)
		})
		return p.Write(w)
	}
}

// executionTrace records this program passing two million messages between goroutines.
func executionTrace(w *bufio.Writer) error {
	if err := trace.Start(w); err != nil {
		return err
	}
	defer trace.Stop()
	var pairs sync.WaitGroup
	for range 1000 {
		messages := make(chan int)
		pairs.Go(func() {
			defer close(messages)
			for n := range 2000 {
				messages <- n
			}
		})
		pairs.Go(func() {
			for range messages {
				continue
			}
		})
	}
	pairs.Wait()
	return nil
}

//go:build browser

package browsertest

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
)

// A largeDump has goroutines spread evenly over a number of stacks and of sites.
type largeDump struct {
	name                        string
	tasks, stacks, sites, depth int
}

var largeDumps = []largeDump{
	{"100k tasks", 100_000, 50, 50, 12},
	{"100k stacks", 100_000, 100_000, 50, 24},
	{"100k groups", 100_000, 100_000, 100_000, 12},
	{"deep stacks", 200, 200, 10, 10_000},
}

func (d largeDump) report(t testing.TB) string {
	var text strings.Builder
	for task := range d.tasks {
		stack := task % d.stacks
		fmt.Fprintf(&text, "goroutine %d [select]:\nshop.site%d()\n\t/s.go:1\n", task+1, stack%d.sites)
		// The outermost frames spell the stack's number in base 4, so the stacks branch like a tree.
		for level := d.depth - 2; level >= 0; level-- {
			fmt.Fprintf(&text, "shop.f%d_%d()\n\t/s.go:2\n", level, stack>>(2*level)&3)
		}
		text.WriteByte('\n')
	}
	file := filepath.Join(t.TempDir(), "goroutines.txt")
	writeDump(t, file, text.String())
	return reportOf(t, "analyze", file)
}

// The page stays quick because what it draws does not grow with the dump.
func TestLargeDumpsDrawLittle(t *testing.T) {
	for _, dump := range largeDumps {
		t.Run(dump.name, func(t *testing.T) {
			b := newTab(t)
			b.open(dump.report(t))
			small := func(view string) {
				if n := eval[int](b, `document.querySelectorAll("main *").length`); n > 5000 {
					t.Errorf("%s has %d elements", view, n)
				}
			}
			b.visitViews(small)
			b.click("[data-view=tasks]")
			b.click(".toggle")
			small("an open group")
			b.search(fmt.Sprint("id:", dump.tasks))
			b.wantText(".members", fmt.Sprint("#", dump.tasks))
		})
	}
}

// BenchmarkOpen reports the time from asking for a link until its view has been painted, and the CPU
// time of the page's process, which other work on the machine disturbs less.
func BenchmarkOpen(b *testing.B) {
	for _, dump := range largeDumps {
		b.Run(dump.name, func(b *testing.B) {
			page := dump.report(b)
			for _, view := range []string{"findings", "tasks", "flame", "waits"} {
				b.Run(view, func(b *testing.B) {
					var wall, cpu float64
					for b.Loop() {
						t := newChromiumTab(b)
						t.open(page + "#" + view)
						wall += t.awaitPaint()
						cpu += 1000 * t.cpuSeconds()
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(wall/float64(b.N), "ms/open")
					b.ReportMetric(cpu/float64(b.N), "cpu-ms/open")
				})
			}
		})
	}
}

// BenchmarkSearch reports the CPU time of the page's process for the first search, from the paste until the
// result has been painted. A search that finds nothing costs most, since the page then looks for near matches.
func BenchmarkSearch(b *testing.B) {
	for _, dump := range largeDumps {
		b.Run(dump.name, func(b *testing.B) {
			page := dump.report(b)
			for _, search := range []string{"site7", "nowhere.go:12 other words"} {
				b.Run(search, func(b *testing.B) {
					var cpu float64
					for b.Loop() {
						t := newChromiumTab(b)
						t.open(page + "#tasks")
						t.awaitPaint()
						before := t.cpuSeconds()
						t.search(search)
						t.awaitPaint()
						cpu += 1000 * (t.cpuSeconds() - before)
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(cpu/float64(b.N), "cpu-ms/search")
				})
			}
		})
	}
}

// awaitPaint returns the milliseconds since the page was asked for.
func (b *tab) awaitPaint() float64 {
	return eval[float64](b, `new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))`)
}

func (b *tab) cpuSeconds() float64 {
	_, enabling := chromedp.Call(b.chromium().ctx, performance.Enable, performance.EnableParams{})
	result, err := chromedp.Call(b.chromium().ctx, performance.GetMetrics, cdp.Empty{})
	for _, metric := range result.Metrics {
		if metric.Name == "ProcessTime" {
			return metric.Value
		}
	}
	b.t.Fatalf("the browser gives no CPU time: %v", errors.Join(enabling, err))
	return 0
}

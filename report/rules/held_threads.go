package rules

import (
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

// manyThreads is how many OS threads one call must hold to be a fault. Go dies at goThreadLimit.
const (
	manyThreads   = 100
	goThreadLimit = 10_000
)

var heldThreads = &Rule{
	Name: "held-threads", Kind: Saturation, Summary: "OS threads held by goroutines in system calls or cgo",
	Run: func(p *Pass) {
		set := p.mostThreadsHeld()
		died := p.Crash != nil && p.Crash.Cause == graph.OutOfThreads
		if set == nil || !died && set.Count() < manyThreads/4 {
			return
		}
		t := p.Trend(set)
		long := set.MaxAge() >= longWait || t.Tracked && 2*t.Lasting[0] >= manyThreads
		site := p.Short(set[0].Site)
		f := Finding{
			Severity: Info, Proved: true, Cause: set, Growth: growthOf(t),
			Title: fmt.Sprintf("%s each hold an OS thread in %s", tasks(set), site),
			Why:   slices.Concat([]string{fmt.Sprintf("they are all in %s%s", doing(set[0]), counts(t))}, waited(set)),
			So:    fmt.Sprintf("the runtime makes a new thread for each, and ends the process at %s", words.Number(goThreadLimit)),
			Fix:   "Bound the calls in flight with a semaphore. A context cannot interrupt such a call, so a time-out only leaves its thread behind.",
			Chain: []string{words.Count(set.Count(), "OS thread"), site},
		}
		switch {
		case died:
			f.Severity, f.Firm = Critical, true
			f.Title = "The process ran out of OS threads, held in " + site
			f.So = "the runtime ended the process: " + p.crashMessage()
		case set.Count() >= manyThreads && !t.Draining(), long:
			f.Severity = severityIf(set.Count() >= goThreadLimit/2, Critical, Warning)
		case t.Piling():
			f.Severity = Latent // It explains the pile-up, if that is reported.
		}
		p.Report(f)
	},
}

// mostThreadsHeld returns the goroutines of the call that holds the most OS threads, or nil.
func (p *Pass) mostThreadsHeld() view.Set {
	return p.Main(p.Where(func(c *view.Cohort) bool {
		return c.Kind == graph.Goroutine && c.Hold == graph.HoldsThread && c.Parked() && !c.Idle
	}))
}

package rules

import (
	"fmt"

	"taskdump/graph"
	"taskdump/report/internal/words"
)

var schedulerDelay = &Rule{
	Name: "scheduler-delay", Kind: Saturation, Summary: "time spent waiting for a CPU, in an execution trace",
	Needs: graph.Scheduling,
	Run: func(p *Pass) {
		whole := func(*graph.TimedWait) graph.FrameID { return 0 }
		is := func(event graph.Event) func(*graph.TimedWait) bool {
			return func(w *graph.TimedWait) bool { return w.Event == event }
		}
		queued, running := p.delaysBy(is(graph.EventRunnable), whole), p.delays(is(graph.EventRunning))
		if len(queued) == 0 || len(running) == 0 {
			return
		}
		cpus := 1
		for _, recording := range p.Recordings {
			cpus = max(cpus, recording.CPUs)
		}
		perCPU := queued[0].load() / float64(cpus)
		if perCPU < 1 {
			return
		}
		busiest := running[0]
		if !busiest.stack.InApp && p.Calls(busiest.stack, "runtime.asyncPreempt") {
			busiest.stack = p.Stack(0) // A trace leaves out a preempted function that has no frame of its own.
		}
		site := p.Short(busiest.stack.Site)
		p.Report(Finding{
			Severity: severityIf(perCPU >= 4, Warning, Info), Proved: true, Stack: busiest.stack, Doing: "a computation",
			Tasks: queued[0].tasks(),
			Title: fmt.Sprintf("Goroutines queue for %s, kept busy by %s", words.Count(cpus, "CPU"), site),
			Why:   []string{queued[0].String(), fmt.Sprintf("%s ran for %s of the CPUs' time", site, words.Percent(busiest.load()/float64(cpus)))},
			So:    "a goroutine that becomes ready waits " + words.Duration(queued[0].mean()) + " on average before it runs",
			Fix:   busyCPUFix,
			Chain: []string{"runnable goroutines", "CPUs", site},
		})
	},
}

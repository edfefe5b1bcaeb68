package rules

import (
	"fmt"

	"taskdump/graph"
	"taskdump/report/internal/words"
)

var schedulerDelay = &Rule{
	Name: "scheduler-delay", Kind: Saturation, Summary: "a queue for CPUs or carriers, by the scheduler's own account",
	Run: func(p *Pass) {
		p.reportCarrierBacklog()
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

// reportCarrierBacklog reads Thread.vthread_scheduler when no dump shows the virtual threads.
func (p *Pass) reportCarrierBacklog() {
	s := p.Scheduler
	if s == nil || p.Evidence().Has(graph.AllVirtualThreads) || s.Active < s.Parallelism || s.Queued < crowd {
		return
	}
	p.Report(Finding{
		// A burst of submissions looks the same for an instant.
		Severity: severityIf(s.Queued >= 4*crowd*s.Parallelism, Warning, Info), Proved: true, Subject: "carriers", Tasks: s.Queued,
		Title:   fmt.Sprintf("%s wait for %s", words.Count(s.Queued, "virtual thread"), words.Count(s.Parallelism, "busy carrier")),
		Why:     []string{"the scheduler reports that every carrier is active"},
		So:      "no virtual thread runs until those before it have had their turn",
		Fix:     "See whether the carriers are pinned or computing: " + jsonDump,
		Stalled: p.Carriers().Mounted,
	})
}

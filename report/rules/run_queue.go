package rules

import (
	"fmt"

	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var runQueue = &Rule{
	Name: "run-queue", Kind: Saturation, Summary: "tasks that are ready to run and find no CPU, carrier or dispatcher thread",
	Needs: graph.AllTasks,
	Run: func(p *Pass) {
		p.reportBusyCPUs()
		if carriers := p.Carriers(); carriers.Exhausted() && len(carriers.Waiters) > 0 {
			p.reportOccupied(carriers.Mounted, carriers.Waiters, "carrier")
		}
		if queued := p.undispatched(); len(queued) > 0 {
			p.reportOccupied(p.Where(func(c *view.Cohort) bool {
				return c.Kind == graph.Coroutine && c.Hold == graph.HoldsWorker && !c.Idle
			}), queued, "dispatcher thread")
		}
	},
}

const busyCPUFix = "Bound how many run at once (a worker pool, or errgroup.SetLimit), make the work cheaper, or give the process more CPUs."

// manyRunnable is far more goroutines than a burst of wake-ups leaves waiting in dump after dump.
const manyRunnable = 50

// reportBusyCPUs covers goroutines, which take turns on the CPUs, so the queue is its own cause.
func (p *Pass) reportBusyCPUs() {
	ready := p.Ever(func(c *view.Cohort) bool {
		return c.Kind == graph.Goroutine && !c.Parked() && !c.Idle && (c.Wait != graph.UnknownWait || p.Now.Evidence.Has(graph.Identities))
	})
	t := p.Trend(ready)
	if t.Now() < manyRunnable {
		return
	}
	ready = ready.Where(func(c *view.Cohort) bool { return c.Count > 0 })
	busiest := p.Main(ready)
	again := t.Points() > 1 && t.Counts[t.Points()-2] >= manyRunnable
	site := p.Short(busiest[0].Site)
	f := Finding{
		Severity: severityIf(again, Warning, Info), Cause: busiest, Victims: ready, Growth: growthOf(t),
		Title: fmt.Sprintf("%s for a CPU, most of them in %s", subject(ready, "waits", "wait"), site),
		Why:   []string{"one dump cannot tell a burst of wake-ups from a lasting queue; a second one can"},
		So:    "every goroutine, however little it needs, waits its turn behind them",
		Fix:   busyCPUFix,
		Chain: []string{tasks(ready), "CPUs", site},
	}
	if again {
		f.Why = []string{"they are runnable in consecutive snapshots" + counts(t)}
	}
	p.Report(f)
}

// undispatched returns the coroutines that wait for their first turn, the only run queue that shows.
func (p *Pass) undispatched() view.Set {
	return p.Where(func(c *view.Cohort) bool { return c.Kind == graph.Coroutine && c.Wait == graph.WaitScheduler })
}

// heldUpCoroutines returns the suspended coroutines that share code with those on a full dispatcher.
// One that has been resumed and waits for a thread still shows as suspended.
func (p *Pass) heldUpCoroutines(occupants view.Set) view.Set {
	entries := map[graph.StringID]bool{}
	for _, c := range occupants {
		entries[p.entryOf(c)] = true
	}
	return p.Where(func(c *view.Cohort) bool {
		return c.Kind == graph.Coroutine && c.Hold == graph.HoldsNothing && c.Wait == graph.WaitParked &&
			(entries[p.entryOf(c)] || p.Trend(view.Set{c}).OldestLeave)
	})
}

// reportOccupied covers schedulers that never take a thread away from a task.
func (p *Pass) reportOccupied(occupants, queued view.Set, thread string) {
	t := p.Trend(queued)
	if len(occupants) == 0 || t.Now() < crowd {
		return
	}
	main := p.Main(occupants)
	lead := main[0]
	// A healthy scheduler caught in a burst runs all sorts of things, and is free in the next dump.
	alike := 2*main.Count() >= occupants.Count() && lead.InApp
	lasting := t.Points() > 1 && t.Counts[t.Points()-2] >= crowd && !t.Draining()
	severity := Info
	if lasting && (alike || t.Growing()) || t.Points() == 1 && alike && t.Now() >= 2*crowd || t.Growing() && alike && lead.Parked() {
		severity = severityIf(t.Frozen(), Critical, Warning)
	}
	site := p.Short(lead.Site)
	f := p.asQueue(Finding{
		Severity: severity, Cause: main,
		Title: fmt.Sprintf("%s %s taken by %s; %s cannot run", words.Count(occupants.Count(), thread), words.Verb(occupants.Count(), "is", "are"), site, tasks(queued)),
		Why:   []string{fmt.Sprintf("%s in %s, and nothing takes a %s away from a task", subject(main, "is", "are"), doing(lead), thread)},
		Fix:   occupiedFix(lead),
		Chain: []string{tasks(queued), fmt.Sprintf("%ss (%d of %[2]d)", thread, occupants.Count()), site},
	}, queued, "a "+thread)
	f.Stalled = p.heldUpCoroutines(occupants)
	if lead.Kind == graph.VirtualThread {
		f.Stalled = p.Where(func(c *view.Cohort) bool { return c.Kind == graph.VirtualThread })
	}
	p.Report(f)
}

func occupiedFix(occupant *view.Cohort) string {
	switch {
	case occupant.Kind == graph.VirtualThread:
		return "Run this work on a bounded pool of platform threads; virtual threads are for waiting, and get no time slices."
	case occupant.Parked():
		return "Move the blocking call to Dispatchers.IO.limitedParallelism(n), sized for what it calls, and give it a time-out."
	}
	return "Run this work on a limitedParallelism view smaller than the dispatcher, and call yield() in long loops."
}

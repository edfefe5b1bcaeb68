package wording

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/rules"
)

const pprofTarget = "http://HOST:PORT"

// What a single dump cannot show, and what is left of that when the dumps of several days are compared.
const (
	GrowthOverTime      = "growth over time (leaks and queues)"
	GrowthWithinMinutes = "queues that build up within minutes"
)

// capture returns the command that takes dumps from this process. The runtime's own commands are no
// safe advice: Thread.dump_to_file can crash JDK 25, and a signal ends a process that does not handle it.
func (w *Writer) capture(options string) string {
	target := "--pid PID"
	if w.IsGo() && w.lacks(graph.WaitTargets) {
		target = pprofTarget
	}
	return sentences("taskdump capture", cmp.Or(w.Target, target), options, "-o dumps")
}

// virtualThreadCapture returns the command that lists the virtual threads.
func (w *Writer) virtualThreadCapture() string {
	if w.Runtime.Major == threshold.AgentJDK {
		return w.capture("--agent")
	}
	return w.capture("")
}

// Gaps lists what the inputs cannot show, in the order in which it is worth capturing.
func (w *Writer) Gaps(faults []*fault.Fault) []rules.Gap {
	return rules.JoinGaps(slices.Concat(w.unseenTasks(), w.unseenStacks(), w.unseenWaits(), w.unseenDelays(faults)))
}

func (w *Writer) lacks(evidence graph.Evidence) bool { return !w.Evidence().Has(evidence) }

func (w *Writer) unseenTasks() (gaps []rules.Gap) {
	switch {
	case w.IsGo() && w.lacks(graph.AllGoroutines) && w.Crash == nil:
		return []rules.Gap{{What: "what the goroutines are doing now", Command: w.capture(""), Unseen: "goroutines"}}
	case w.IsGo() && w.lacks(graph.AllGoroutines) && w.Crash.Cause != graph.TestsLeftTasks:
		return []rules.Gap{{What: "the other goroutines", Command: "GOTRACEBACK=all PROGRAM"}}
	case w.Runtime.Family != graph.JVM:
		return nil
	}
	if used := w.runsVirtualThreads(); w.lacks(graph.AllVirtualThreads) && (used || w.Runtime.Major >= threshold.FirstJDKWithVirtualThreads) {
		gap := rules.Gap{What: "virtual threads that are not on a carrier", Command: w.virtualThreadCapture()}
		if w.Runtime.Major == threshold.AgentJDK {
			gap.What += " (JDK 25 needs an agent, which stays loaded)"
		}
		if used {
			gap.Unseen = "virtual threads"
		}
		gaps = append(gaps, gap)
	}
	if w.lacks(graph.AllPlatformThreads) {
		gaps = append(gaps, rules.Gap{What: "threads, dispatchers and their locks", Command: w.capture("")})
		if w.lacks(graph.AllTasks) {
			gaps[len(gaps)-1].Unseen = "threads"
		}
	}
	if w.lacks(graph.AllCoroutines) && w.Cohorts.Any(runsCoroutines) {
		gaps = append(gaps, rules.Gap{
			What:    "suspended coroutines (needs -javaagent:kotlinx-coroutines-debug.jar; they go to the JVM's log)",
			Command: w.capture("--coroutines"), Unseen: "coroutines",
		})
	}
	return gaps
}

func runsCoroutines(c *cohort.Cohort) bool {
	return c.Kind == graph.Coroutine || c.Passes(catalog.CoroutineThread) || c.Passes(catalog.RunBlocking)
}

func (w *Writer) runsVirtualThreads() bool {
	recorded := slices.ContainsFunc(w.Recordings, func(r *graph.Recording) bool {
		return r.Carriers > 0 || slices.ContainsFunc(r.Waits, func(wait graph.TimedWait) bool { return wait.Kind == graph.VirtualThread })
	})
	return recorded || w.Cohorts.Any(func(c *cohort.Cohort) bool {
		return c.Kind == graph.VirtualThread || c.Flags.Has(graph.Carrier) || c.Hold == graph.HoldsCarrier || c.Passes(catalog.VirtualThreadHelper)
	})
}

func (w *Writer) unseenWaits() (gaps []rules.Gap) {
	if !w.Now.Evidence.Has(graph.AllTasks) || w.Crash != nil {
		return nil
	}
	add := func(what, command string) { gaps = append(gaps, rules.Gap{What: what, Command: command}) }
	if command := w.capture(""); w.lacks(graph.Series) {
		if w.Now.Evidence.Has(graph.AllCoroutines) {
			command = w.capture("--coroutines")
		} else if w.Now.Evidence.Has(graph.AllVirtualThreads) {
			command = w.virtualThreadCapture()
		}
		add(GrowthOverTime, command)
	}
	switch {
	case !w.IsGo():
	case w.lacks(graph.Identities):
		add("wait times, creators and lock cycles (a profile has none; a whole dump pauses a large process for seconds)", w.capture("--full"))
	case w.lacks(graph.Series) && w.Cohorts.MaxAge() == 0:
		add("how long the waits have lasted (Go gives ages only from a minute, and only after a collection)", w.capture(""))
	}
	// Before JDK 25 only jstack even shows a thread that waits for a monitor.
	if !w.IsGo() && w.lacks(graph.LockOwners) && w.Now.Evidence.Has(graph.AllPlatformThreads) && (w.lacks(graph.MonitorOwners) ||
		w.Cohorts.Any(func(c *cohort.Cohort) bool { return c.Purpose == callstack.ForLock && c.Wait != graph.WaitMonitor })) {
		add("lock owners", w.capture(""))
	}
	if w.Runtime.Major == threshold.AgentJDK && w.Cohorts.Any(func(c *cohort.Cohort) bool {
		return c.Kind == graph.VirtualThread && c.Wait == graph.WaitMonitor && c.Object == 0
	}) {
		add("which monitors virtual threads hold and wait for (needs JDK 26 to be safe)", w.capture(""))
	}
	return gaps
}

// unseenDelays leaves out what has no bearing on a fault that has been found.
func (w *Writer) unseenDelays(faults []*fault.Fault) (gaps []rules.Gap) {
	bears := func(kind rules.Kind) bool {
		return w.Crash == nil && (!slices.ContainsFunc(faults, func(f *fault.Fault) bool { return f.Level == strain.Alarm }) || faults[0].Kind == kind)
	}
	virtual := !w.IsGo() && w.runsVirtualThreads()
	if virtual && w.lacks(graph.PinEvents) && bears(rules.Pinning) {
		gaps = append(gaps, rules.Gap{What: "pins between dumps", Command: w.capture("")})
	}
	switch {
	case !bears(rules.Contention):
	case w.lacks(graph.LockDelays) && w.IsGo():
		gaps = append(gaps, rules.Gap{What: "lock delay over time (needs runtime.SetMutexProfileFraction)", Command: w.pprofCapture()})
	case w.lacks(graph.LockDelays):
		gaps = append(gaps, rules.Gap{What: "lock delay over time", Command: w.capture("")})
	case virtual:
		gaps = append(gaps, rules.Gap{What: "lock delay of virtual threads (a recording has no event for one that unmounts; only dumps show its queue)", Command: w.virtualThreadCapture()})
	}
	return gaps
}

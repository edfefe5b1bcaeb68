package rules

import (
	"taskdump/graph"
	"taskdump/report/internal/view"
)

// A Gap is something that could not be checked, with the command that captures the evidence.
type Gap struct {
	What    string `json:"what"`
	Command string `json:"command"`
}

const (
	pprofURL   = "http://HOST:PORT/debug/pprof/"
	goDump     = "curl -o goroutines.txt '" + pprofURL + "goroutine?debug=2'"
	jstackDump = "jcmd PID Thread.print -l > jstack.txt"
	recording  = "jcmd PID JFR.start duration=60s filename=$PWD/recording.jfr"

	// By hand, Thread.dump_to_file can crash JDK 25, and the signal for coroutines ends a JVM that does not handle it.
	jsonDump      = "taskdump capture --pid PID -o dumps"
	agentDump     = "taskdump capture --pid PID --agent -o dumps"
	coroutineDump = "taskdump capture --pid PID --coroutines -o dumps"
	slowly        = " --interval 30s"
)

// A capture is a way to get evidence that a process's inputs lack.
type capture struct {
	gives   graph.Evidence
	matters func(*Pass) bool
	gap     Gap
}

// captures is in the order in which they are worth taking.
var captures = []capture{
	{graph.AllGoroutines, alive((*Pass).isGo), Gap{"what the goroutines are doing now", goDump}},
	{graph.AllGoroutines, crashed((*Pass).isGo), Gap{"the other goroutines", "GOTRACEBACK=all PROGRAM"}},
	{graph.AllVirtualThreads, (*Pass).needsAgent, Gap{"virtual threads that are not on a carrier (JDK 25 needs an agent, which stays loaded)", agentDump}},
	{graph.AllVirtualThreads, (*Pass).mayHaveVirtualThreads, Gap{"virtual threads that are not on a carrier", jsonDump}},
	{graph.AllPlatformThreads, (*Pass).isJVM, Gap{"threads, dispatchers and their locks", jstackDump}},
	{graph.AllCoroutines, (*Pass).runsCoroutines, Gap{"suspended coroutines (needs -javaagent:kotlinx-coroutines-debug.jar; they go to the JVM's log)", coroutineDump}},
	{graph.Series, alive(lists(graph.AllGoroutines)), Gap{"growth over time (leaks and queues)",
		"for i in 1 2 3; do curl -o goroutines-$(date +%Y%m%dT%H%M%S).txt '" + pprofURL + "goroutine?debug=2'; sleep 30; done"}},
	{graph.Series, lists(graph.AllCoroutines), Gap{"growth over time (leaks and queues)", coroutineDump + slowly}},
	{graph.Series, func(p *Pass) bool { return p.needsAgent() && lists(graph.AllVirtualThreads)(p) }, Gap{"growth over time (leaks and queues)", agentDump + slowly}},
	{graph.Series, lists(graph.AllVirtualThreads), Gap{"growth over time (leaks and queues)", jsonDump + slowly}},
	{graph.Series, lists(graph.AllPlatformThreads), Gap{"growth over time (leaks and queues)",
		"for i in 1 2 3; do jcmd PID Thread.print -l > jstack-$i.txt; sleep 30; done"}},
	{graph.Identities, alive(lists(graph.AllGoroutines)), Gap{"wait times, creators and lock cycles (a profile has none)", goDump}},
	{graph.LockOwners, (*Pass).lacksPlatformOwners, Gap{"lock owners", jstackDump}},
	{graph.PinEvents, (*Pass).runsVirtualThreads, Gap{"pins between dumps", recording}},
	{graph.LockDelays, alive((*Pass).isGo), Gap{"lock delay over time (needs runtime.SetMutexProfileFraction)",
		"curl -o mutex.pb.gz '" + pprofURL + "mutex?seconds=30'"}},
	{graph.LockDelays, (*Pass).isJVM, Gap{"lock delay over time", recording}},
}

// gaps lists each missing kind of evidence once, and joins those that one command gives.
func (p *Pass) gaps() []Gap {
	var gaps []Gap
	have := p.Evidence()
	place := map[string]int{}
	for _, c := range captures {
		if have.Has(c.gives) || !c.matters(p) {
			continue
		}
		have |= c.gives
		if i, ok := place[c.gap.Command]; ok {
			gaps[i].What += "; " + c.gap.What
		} else {
			place[c.gap.Command] = len(gaps)
			gaps = append(gaps, c.gap)
		}
	}
	if p.lacksVirtualMonitors() {
		gaps = append(gaps, Gap{"which monitors virtual threads hold and wait for (needs JDK 26 to be safe)", jsonDump})
	}
	return gaps
}

func alive(test func(*Pass) bool) func(*Pass) bool {
	return func(p *Pass) bool { return p.Crash == nil && test(p) }
}

func crashed(test func(*Pass) bool) func(*Pass) bool {
	return func(p *Pass) bool { return p.Crash != nil && p.Crash.Cause != graph.TestsLeftTasks && test(p) }
}

func lists(census graph.Evidence) func(*Pass) bool {
	return func(p *Pass) bool { return p.Now.Evidence.Has(census) }
}

func (p *Pass) isJVM() bool { return p.Runtime.Family == graph.JVM }

const (
	firstVirtualThreadJDK = 21
	agentJDK              = 25 // taskdump capture lists its virtual threads only through an agent
)

func (p *Pass) needsAgent() bool { return p.isJVM() && p.Runtime.Major == agentJDK }

// lacksVirtualMonitors reports whether a dump shows a thread blocked on a monitor but not which, as the agent's does.
func (p *Pass) lacksVirtualMonitors() bool {
	return p.needsAgent() && p.Cohorts.Any(func(c *view.Cohort) bool {
		return c.Kind == graph.VirtualThread && c.Wait == graph.WaitMonitor && c.Object == 0
	})
}

func (p *Pass) mayHaveVirtualThreads() bool {
	return p.isJVM() && (p.Runtime.Major >= firstVirtualThreadJDK || p.runsVirtualThreads())
}

func (p *Pass) runsVirtualThreads() bool {
	return p.Evidence().Has(graph.PinEvents) && p.Runtime.Major == 0 || p.Cohorts.Any(func(c *view.Cohort) bool {
		return c.Kind == graph.VirtualThread || c.Flags.Has(graph.Carrier) || c.Hold == graph.HoldsCarrier
	})
}

func (p *Pass) runsCoroutines() bool {
	return p.isJVM() && p.Cohorts.Any(func(c *view.Cohort) bool {
		return c.Kind == graph.Coroutine || p.Calls(c.Stack, "CoroutineScheduler$Worker.run", "BlockingCoroutine.joinBlocking")
	})
}

// lacksPlatformOwners reports whether jstack could name an owner that these inputs do not. Before
// JDK 25 they do not even show a thread that waits for a monitor.
func (p *Pass) lacksPlatformOwners() bool {
	return p.isJVM() && p.Now.Evidence.Has(graph.AllPlatformThreads) && (!p.Evidence().Has(graph.MonitorOwners) ||
		p.Cohorts.Any(func(c *view.Cohort) bool { return c.Wait.IsLock() && c.Wait != graph.WaitMonitor && !c.Idle }))
}

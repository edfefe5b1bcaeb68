package checks

import (
	"cmp"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/rules"
)

// recordings sums the waits that a process's recordings, traces and profiles hold.
type recordings struct {
	*waitgraph.Graph
	windows []*graph.Recording
}

func newRecordings(g *waitgraph.Graph) recordings { return recordings{g, g.Windows()} }

func (r recordings) purpose(w *graph.TimedWait) callstack.Purpose {
	stack := r.Stack(w.Stack)
	return stack.Purpose(w.Wait, stack.Serves(w.Wait))
}

func (r recordings) site(w *graph.TimedWait) *callstack.Frame { return r.Stack(w.Stack).Site }

// sum adds up the chosen waits by the function of their site, the longest total first.
func (r recordings) sum(chosen func(*graph.TimedWait) bool, site func(*graph.TimedWait) *callstack.Frame) []*fault.Delay {
	var delays []*fault.Delay
	byFunction := map[*callstack.Func]*fault.Delay{}
	var window time.Duration
	for _, recording := range r.windows {
		found := false
		for i := range recording.Waits {
			w := &recording.Waits[i]
			if !chosen(w) {
				continue
			}
			function := site(w).Func
			if found = true; byFunction[function] == nil {
				byFunction[function] = &fault.Delay{}
				delays = append(delays, byFunction[function])
			}
			d := byFunction[function]
			d.Waits, d.Count, d.Total, d.Longest = append(d.Waits, w), d.Count+w.Count, d.Total+w.Total, max(d.Longest, w.Max)
		}
		if found {
			window += recording.Window
		}
	}
	for _, d := range delays {
		slices.SortStableFunc(d.Waits, func(a, b *graph.TimedWait) int { return cmp.Compare(b.Total, a.Total) })
		d.Stack, d.Wait, d.Purpose, d.Window = r.Stack(d.Waits[0].Stack), d.Waits[0].Wait, r.purpose(d.Waits[0]), window
	}
	slices.SortStableFunc(delays, func(a, b *fault.Delay) int { return cmp.Compare(b.Total, a.Total) })
	return delays
}

func is(events ...graph.Event) func(*graph.TimedWait) bool {
	return func(w *graph.TimedWait) bool { return slices.Contains(events, w.Event) }
}

func recorded(rule *rules.Rule, level strain.Level, d *fault.Delay) *fault.Fault {
	f := fault.New(rule, level, nil).At(d.Stack)
	f.Delay = d
	return f
}

// calls returns the time spent in calls that leave the process, and in sleeps. A virtual thread's read
// is recorded as a park too, which is left out.
func (r recordings) calls() []*fault.Delay {
	return r.sum(func(w *graph.TimedWait) bool {
		purpose := r.purpose(w)
		return w.Event != graph.EventPinned && (w.Wait != graph.WaitNetwork || w.Event != graph.EventPark) && w.Event != graph.EventUnlock &&
			(purpose.Outside() && purpose.Owed() || purpose == callstack.ForTime || w.Event == graph.EventSocket && r.Stack(w.Stack).InApp())
	}, r.site)
}

// blockedLoops finds the time that event loops spent waiting in the application's code.
func (r recordings) blockedLoops() (faults []*fault.Fault) {
	loopOf := func(w *graph.TimedWait) *catalog.Entry {
		if loop := r.Stack(w.Stack).Role(w.Wait, catalog.MustNotBlock); loop != nil && len(loop.Threads) == 0 {
			return loop
		}
		return nil
	}
	for _, d := range r.sum(func(w *graph.TimedWait) bool {
		return loopOf(w) != nil && r.Stack(w.Stack).InApp() && !w.Wait.IsLock() && r.purpose(w) != callstack.ForWork
	}, r.site) {
		d.Loop = loopOf(d.Waits[0])
		notable := d.Total >= threshold.NotableTotal
		f := recorded(rules.BlockedEventLoop, strain.AlarmIf(notable && d.Load() >= threshold.LoopLoad, strain.HintIf(notable)), d)
		f.Proved, faults = true, append(faults, f)
	}
	return faults
}

// lockDelays finds the time lost to locks and pools. A mutex profile blames holders, so it makes a
// block profile's view of the same locks needless.
func (r recordings) lockDelays() (faults []*fault.Fault) {
	released := r.sum(is(graph.EventUnlock), r.site)
	waited := r.sum(func(w *graph.TimedWait) bool {
		if !is(graph.EventBlock, graph.EventPark, graph.EventMonitorEnter, graph.EventMonitorWait)(w) || r.isPin(w) && w.Event != graph.EventMonitorWait {
			return false
		}
		purpose := r.purpose(w)
		return purpose == callstack.ForLock && len(released) == 0 && !idles(r.Stack(w.Stack), w.Wait) || purpose == callstack.ForPermit
	}, r.site)
	for _, delays := range [][]*fault.Delay{released, waited} {
		for _, d := range delays[:min(len(delays), threshold.MaxQueues)] {
			f := recorded(rules.LockDelay, r.delayLevel(d), d)
			if f.Level == strain.None {
				continue
			}
			if float64(d.Total) < threshold.Negligible*float64(delays[0].Total) {
				f.Level = strain.Hint // It is more likely an echo of the longest.
			}
			if f.Proved = d.Waits[0].Event == graph.EventUnlock; !f.Proved {
				r.blameHolder(f)
			}
			if d.Purpose == callstack.ForPermit {
				f.Kind = rules.Saturation
			}
			// A dump of the same fault shows these tasks.
			f.Stalled = r.Where(func(c *cohort.Cohort) bool {
				return c.Purpose == d.Purpose && (c.Site == d.Stack.Site || waitgraph.Compare(c.Stack, d.Stack).Relation >= waitgraph.SameType)
			})
			faults = append(faults, f)
		}
	}
	return faults
}

// idles reports whether a wait for a lock is only a turn at waiting for work, or a housekeeper's.
func idles(s *callstack.Stack, wait graph.Wait) bool {
	return s.Role(wait, catalog.Idle, catalog.Client, catalog.Connection) != nil || s.Callee() != nil && s.Callee().Does(catalog.AboutIdle)
}

func (r recordings) delayLevel(d *fault.Delay) strain.Level {
	if d.Window > 0 {
		return strain.AlarmIf(d.Load() >= threshold.AlarmLoad && d.Total >= threshold.SlowWait, strain.HintIf(d.Load() >= threshold.HintLoad && d.Total >= threshold.NotableTotal))
	}
	// A cumulative profile gives no uptime, and weeks of tiny waits add up. Long waits are a fault at
	// any uptime, unless a dump shows that they are over.
	notable := d.Total >= threshold.LifetimeTotal
	long := notable && d.Mean() >= threshold.SlowLock || d.Total >= threshold.Long && d.Mean() >= threshold.BusyLock
	over := r.Now.Evidence.Has(graph.AllTasks) && !r.Cohorts.Any(func(c *cohort.Cohort) bool { return c.Purpose == d.Purpose })
	return strain.AlarmIf(long && !over, strain.HintIf(notable))
}

// blameHolder moves a fault to the task that ended the waits, or else to one that spent its time where the waiters were going.
func (r recordings) blameHolder(f *fault.Fault) {
	d, wakers := f.Delay, map[graph.StackID]time.Duration{}
	var waker graph.StackID
	for _, w := range d.Waits {
		if wakers[w.Waker] += w.Total; wakers[w.Waker] > wakers[waker] {
			waker = w.Waker
		}
	}
	if waker != 0 {
		d.Relation = waitgraph.Stated
		f.At(r.Stack(waker))
		return
	}
	pool := d.Stack.Role(d.Waits[0].Wait, catalog.PoolAcquire)
	for _, slow := range r.calls() {
		match := waitgraph.Compare(d.Stack, slow.Stack)
		if depth := slow.Stack.RelatedAt(pool); depth >= 0 {
			match = waitgraph.Match{Relation: waitgraph.KnownUse, Depth: depth}
		}
		if match.Relation > d.Relation && (match.Relation.Structural() || match.Relation >= waitgraph.SameType && slow.Load() >= threshold.HintLoad) {
			d.Holder, d.Relation = slow, match.Relation
			if f.At(slow.Stack); d.Purpose == callstack.ForLock {
				f.Site = slow.Stack.SlowStep(match.Depth, func(*callstack.Frame) bool { return false })
			}
		}
	}
}

// runQueue reads an execution trace for the time that goroutines waited for a CPU.
func (r recordings) runQueue() []*fault.Fault {
	whole := func(*graph.TimedWait) *callstack.Frame { return r.Frame(0) }
	queued, running := r.sum(is(graph.EventRunnable), whole), r.sum(is(graph.EventRunning), r.site)
	if len(queued) == 0 || len(running) == 0 {
		return nil
	}
	d := queued[0]
	d.Holder, d.Capacity = running[0], r.cpus()
	perCPU := d.Load() / float64(d.Capacity)
	f := recorded(rules.SchedulerDelay, strain.AlarmIf(perCPU >= threshold.RunQueueLoad, strain.HintIf(perCPU >= 1)), d).At(d.Holder.Stack)
	if f.Proved = true; !f.Stack.InApp() && f.Stack.Passes(catalog.GoPreemption) {
		f.At(r.Stack(0)) // A trace leaves out a preempted function that has no frame of its own.
	}
	return []*fault.Fault{f}
}

func (r recordings) cpus() int {
	cpus := 1
	for _, recording := range r.Recordings {
		cpus = max(cpus, recording.CPUs)
	}
	return cpus
}

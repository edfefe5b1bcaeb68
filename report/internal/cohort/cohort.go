package cohort

import (
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/threshold"
)

// A Duty is why a task exists, which says whether anyone suffers while it waits.
type Duty uint8

// The duties.
const (
	UnknownDuty Duty = iota
	Idle             // it waits for work, or is the runtime's own
	Session          // it lives as long as a connection or a subscription
	Request          // a client waits for it
	Bottleneck       // it is one of a kind, and work waits unseen behind it: an accept loop, or main on its way down
)

// A Cohort is the tasks that have the same whole stack and the same wait, across the series.
type Cohort struct {
	*callstack.Stack
	Kind    graph.TaskKind
	Wait    graph.Wait // as the catalog reads it
	Hold    graph.Hold
	Flags   graph.Flags
	Object  graph.StringID
	Starter *callstack.Frame // where the tasks were started
	Purpose callstack.Purpose
	Duty    Duty
	Inbound bool // the tasks wait for a client of this process to speak

	Count          int           // in the newest snapshot
	MinAge, MaxAge graph.Seconds // in whole minutes, which every format with ages can tell
	Longest        graph.Seconds // MaxAge, as exactly as the format gives it
	History        []Presence    // the snapshots that have any of these tasks, in order

	ParksOn graph.Wait // the wait that the dump states
	serial  int
}

// A Presence is a cohort in one snapshot.
type Presence struct {
	Moment, Count int
	Tasks         []graph.TaskIndex
}

// Has returns the entry that gives the cohort one of the roles, or nil.
func (c *Cohort) Has(roles ...catalog.Role) *catalog.Entry { return c.Role(c.ParksOn, roles...) }

// Is reports whether the cohort has one of the roles.
func (c *Cohort) Is(roles ...catalog.Role) bool { return c.Has(roles...) != nil }

// Idle reports whether the tasks are known to wait for work, or to be the runtime's own.
func (c *Cohort) Idle() bool { return c.Duty == Idle }

// Resting reports whether the tasks wait for something that need not come: work, an event or input.
func (c *Cohort) Resting() bool {
	return c.Idle() || c.Purpose == callstack.ForWork || c.Purpose == callstack.ForInput && c.Duty != Request && c.Hold != graph.HoldsWorker && c.IsReader()
}

// AtWork reports whether the tasks are in the middle of a job: they compute, or wait for more than an event.
func (c *Cohort) AtWork() bool {
	return !c.Resting() && c.Purpose != callstack.Unexplained && (c.Purpose != callstack.ForTime || c.InApp())
}

// Computes reports whether the tasks run, or have been stopped in mid-run to let other goroutines have the CPU.
func (c *Cohort) Computes() bool {
	return c.Purpose == callstack.Computing || c.Purpose == callstack.ForScheduler && c.Kind == graph.Goroutine && !c.Idle()
}

// MayAwaitLock reports whether the tasks wait for others on what databases and caches build their locks from.
func (c *Cohort) MayAwaitLock() bool {
	return c.Purpose == callstack.ForResult && c.Kind != graph.Coroutine && c.WaitsOn(graph.WaitCondition, graph.WaitParked)
}

// CompletesFutures reports whether this is the I/O thread of an asynchronous client.
func (c *Cohort) CompletesFutures() bool {
	return c.Wait == graph.WaitPoll && c.Is(catalog.MustNotBlock, catalog.Client)
}

// IsOwnTask reports whether this is the one task of its kind of the very library in which it waits.
func (c *Cohort) IsOwnTask() bool {
	return c.Count == 1 && c.Duty != Request && !c.Top.InApp() && c.Entry.Module == c.Top.Module
}

// Shape returns the cohort in the graph's vocabulary.
func (c *Cohort) Shape() graph.Shape {
	return graph.Shape{Kind: c.Kind, Wait: c.Wait, Hold: c.Hold, Flags: c.Flags}
}

// Parked reports whether the tasks are known to be waiting or blocked.
func (c *Cohort) Parked() bool { return c.Shape().Parked() }

// Suspended reports whether the tasks are coroutines that are on no thread.
func (c *Cohort) Suspended() bool { return c.Kind == graph.Coroutine && c.Hold == graph.HoldsNothing }

// WaitsOn reports whether the cohort's wait is one of these.
func (c *Cohort) WaitsOn(waits ...graph.Wait) bool { return slices.Contains(waits, c.Wait) }

// Tasks returns the cohort's tasks in the newest snapshot. A profile has none.
func (c *Cohort) Tasks() []graph.TaskIndex {
	if c.Count == 0 {
		return nil
	}
	return c.History[len(c.History)-1].Tasks
}

// SameWait reports whether a task that went from c to other may be in the very same wait. Formats
// differ in a stack's plumbing, and a coroutine's outer frames come and go.
func (c *Cohort) SameWait(other *Cohort) bool {
	return c == other || c.Top == other.Top && c.Site == other.Site && c.Purpose == other.Purpose
}

func (p *Process) describe(group graph.Group) *Cohort {
	stack, creator, origin := p.Stack(group.Stack), p.Stack(group.Creator), p.Stack(group.Origin)
	c := &Cohort{Kind: group.Kind, Hold: group.Hold, Flags: group.Flags, Object: group.Object, Starter: creator.Site, ParksOn: group.Wait}
	switch {
	case group.Kind != graph.Coroutine:
		if origin.InApp() && !creator.InApp() {
			c.Starter = origin.Site // An ancestor's line says more than a go statement inside a library.
		}
	case origin.InApp() && origin.Site == stack.Site && len(origin.IDs) > origin.SiteDepth+1:
		// A thread's stack ends where the coroutine was resumed, but the coroutine's own has its callers.
		stack = stack.CalledBy(origin.From(origin.SiteDepth + 1))
	case !stack.InApp() && creator.InApp():
		// A flow operator's coroutine, or one that never ran, is known only by where it was started.
		stack = stack.CalledBy(creator.From(creator.SiteDepth))
	}
	c.Stack, c.Wait = stack, stack.Waits(group.Wait)
	serving := stack.Serves(group.Wait)
	c.Purpose = stack.Purpose(group.Wait, serving)
	if entersMonitor(c, group.Count) {
		c.Purpose = callstack.ForLock
	} else if c.Flags.Has(graph.Sending) && !c.Purpose.Owed() {
		c.Purpose = stack.Purpose(graph.WaitSend, serving)
	} else if c.Suspended() && c.Wait == graph.WaitReceive && c.Purpose == callstack.Unexplained {
		c.Purpose = callstack.ForWork // It collects a flow.
	}
	c.Duty = dutyOf(c, serving)
	return c
}

// entersMonitor reads a dump that gives no states: more threads than there are CPUs do not run on one line.
func entersMonitor(c *Cohort, count int) bool {
	return c.Wait == graph.UnknownWait && c.Kind == graph.PlatformThread && c.Purpose == callstack.Computing &&
		count >= threshold.Several && len(c.IDs) > 0 && c.At(0).Line > 0
}

func dutyOf(c *Cohort, serving bool) Duty {
	stackless := len(c.IDs) == 0 && c.Kind == graph.PlatformThread
	switch {
	case stackless, c.Flags.Has(graph.System | graph.Carrier | graph.Stale), c.Wait == graph.WaitRuntime && !c.InApp(),
		c.Wait == graph.WaitPoll && c.Purpose == callstack.ForWork,
		c.Is(catalog.Idle, catalog.Client, catalog.Connection, catalog.Companion) && c.Purpose != callstack.ForLock:
		return Idle
	case c.Is(catalog.Session) && !c.Purpose.Owed(), serving && (c.Purpose == callstack.ForWork || c.Purpose == callstack.ForInput && c.Subscribes()):
		return Session
	case serving:
		return Request
	case c.Purpose.Owed() && c.Any(func(f *callstack.Frame) bool { return f.Does(catalog.AboutAccept) && f.BelongsTo(catalog.AboutServer) }),
		c.Purpose.Owed() && c.Entry.IsMain && !c.Entry.IsClosure() && (c.Closes() || c.Purpose == callstack.ForLock):
		return Bottleneck
	}
	return UnknownDuty
}

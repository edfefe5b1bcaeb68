package trace

import (
	"time"

	exptrace "golang.org/x/exp/trace"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
)

// A replay follows each goroutine through the events of a trace.
type replay struct {
	stacks     stackTable
	recording  *graph.Recording
	goroutines map[exptrace.GoID]*goroutine
	waits      map[graph.WaitKey]int // indexes into recording.Waits
	ended      map[graph.StackID]int // goroutines that lived within the window, by creator

	started     bool
	first, last exptrace.Time
	origin      time.Time // the wall time of first, or the Unix epoch if the trace does not give it
}

// A goroutine is what is known of one that is alive.
type goroutine struct {
	state exptrace.GoState
	since exptrace.Time
	early bool  // it was in this state before the trace began
	stack stack // where it was last seen
	wait  graph.Wait

	// The rest is known only of a goroutine that was created within the window.
	created bool
	born    exptrace.Time
	parent  graph.TaskID
	creator graph.StackID
	entry   stack
}

func newReplay(symbols *graph.Symbols) *replay {
	return &replay{
		stacks:     newStackTable(symbols),
		recording:  &graph.Recording{Evidence: graph.LockDelays | graph.Scheduling},
		goroutines: map[exptrace.GoID]*goroutine{},
		waits:      map[graph.WaitKey]int{},
		ended:      map[graph.StackID]int{},
		origin:     time.Unix(0, 0),
	}
}

func (r *replay) apply(event *exptrace.Event) {
	if !r.started {
		r.started, r.first = true, event.Time()
	}
	r.last = max(r.last, event.Time())
	switch event.Kind() {
	case exptrace.EventSync:
		clear(r.stacks.known)
		if clock := event.Sync().ClockSnapshot; clock != nil && r.recording.Start.IsZero() {
			r.origin = clock.Wall.Add(r.first.Sub(clock.Trace)).UTC()
			r.recording.Start = r.origin
		}
	case exptrace.EventMetric:
		if metric := event.Metric(); metric.Name == "/sched/gomaxprocs:threads" {
			r.recording.CPUs = int(min(metric.Value.Uint64(), 1<<20))
		}
	case exptrace.EventStateTransition:
		if change := event.StateTransition(); change.Resource.Kind == exptrace.ResourceGoroutine {
			r.move(event, &change)
		}
	}
}

// move ends a goroutine's stay in one state and starts the next.
func (r *replay) move(event *exptrace.Event, change *exptrace.StateTransition) {
	id, now := change.Resource.Goroutine(), event.Time()
	from, to := change.Goroutine()
	here := r.stacks.intern(change.Stack)
	g := r.goroutines[id]
	if g == nil {
		g = &goroutine{}
		r.goroutines[id] = g
	}
	switch from {
	case to:
		// Each generation restates every goroutine, and may bring the first stack of a blocked one.
		if g.stack.id != 0 || here.id == 0 {
			return
		}
	case exptrace.GoUndetermined:
		g.since, g.early = r.first, true
	case exptrace.GoNotExist:
		*g = goroutine{since: now, created: true, born: now, entry: here}
		g.parent = graph.TaskID(max(event.Goroutine(), 0))
		g.creator = r.stacks.innermost(r.stacks.intern(event.Stack()).id)
	default:
		r.record(g, event, here)
		g.since, g.early = now, false
	}
	if here.id != 0 {
		g.stack = here
	}
	switch g.state = to; to {
	case exptrace.GoRunning:
		g.wait = graph.NoWait
	case exptrace.GoRunnable:
		g.wait = graph.WaitScheduler
	case exptrace.GoSyscall:
		g.wait = golang.SyscallWait(g.stack.called)
	case exptrace.GoWaiting:
		g.wait = waitOfReason(change.Reason, here.called)
	case exptrace.GoNotExist:
		if g.created {
			r.ended[g.creator]++
		}
		delete(r.goroutines, id)
	}
}

// record adds the stay that event ends. here is the goroutine's stack, if the event has it.
func (r *replay) record(g *goroutine, event *exptrace.Event, here stack) {
	key := graph.WaitKey{Kind: graph.Goroutine, Stack: g.stack.id, Wait: g.wait}
	switch {
	case g.state == exptrace.GoRunning:
		key.Event = graph.EventRunning
		// A goroutine that ends has no stack left, so its last slice goes to its entry point.
		if here.id != 0 {
			key.Stack = here.id
		} else if g.entry.id != 0 {
			key.Stack = g.entry.id
		}
	case g.wait == graph.WaitScheduler:
		key.Event = graph.EventRunnable
	case g.early && g.stack.id == 0:
		return // Neither its place nor its length is known.
	case g.state == exptrace.GoSyscall:
		key.Event = graph.EventSyscall
	default:
		key.Event, key.Waker = graph.EventBlock, r.stacks.intern(event.Stack()).id
		if g.stack.system {
			key.Wait = graph.WaitRuntime
		}
	}
	index, ok := r.waits[key]
	if !ok {
		index = len(r.recording.Waits)
		r.waits[key] = index
		r.recording.Waits = append(r.recording.Waits, graph.TimedWait{WaitKey: key})
	}
	r.recording.Waits[index].Observe(r.origin.Add(g.since.Sub(r.first)), max(event.Time().Sub(g.since), 0))
}

package coroutines

import (
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/java"
)

// A coroutine is what a dump states about one, but for its frames.
type coroutine struct {
	graph.Task
	class  graph.StringID
	status status
	state  state
	flags  graph.Flags
}

// stackFacts is what a stack says, both if its coroutine runs and if it is suspended.
type stackFacts struct {
	thread     java.StackWait
	suspension graph.Wait
}

func (r *dumpBuilder) readFacts(symbols *graph.Symbols, id graph.StackID) stackFacts {
	stack := symbols.Stack(id)
	facts := stackFacts{thread: r.waits.Read(symbols, stack), suspension: graph.WaitParked}
	// Most ways of suspending are tail calls, which leave no frame. The innermost known one wins.
	for _, frame := range stack {
		function, inLibrary := strings.CutPrefix(symbols.Function(frame), "kotlinx.coroutines.")
		if !inLibrary {
			break
		}
		class, method := java.SplitFunction(function)
		for _, known := range suspensions {
			if strings.HasPrefix(class, known.class) && strings.HasPrefix(method, known.method) {
				facts.suspension = known.wait
				return facts
			}
		}
	}
	return facts
}

// suspensions are the library's suspending functions, by the beginnings of their names.
var suspensions = [...]struct {
	class, method string
	wait          graph.Wait
}{
	{"DelayKt", "awaitCancellation", graph.WaitForever},
	{"DelayKt", "delay", graph.WaitSleep},
	{"AwaitKt", "joinAll", graph.WaitJoin},
	{"AwaitKt", "awaitAll", graph.WaitFuture},
	{"JobKt", "cancelAndJoin", graph.WaitJoin},
	{"JobSupport", "join", graph.WaitJoin},
	{"JobSupport", "await", graph.WaitFuture},
	{"DeferredCoroutine", "await", graph.WaitFuture},
	{"CompletableDeferredImpl", "await", graph.WaitFuture},
	{"future.", "await", graph.WaitFuture},
	{"selects.", "", graph.WaitSelect},
	{"sync.Mutex", "", graph.WaitLock},
	{"sync.Semaphore", "", graph.WaitPermit},
	{"channels.ProduceKt", "awaitClose", graph.WaitForever},
	{"channels.", "receive", graph.WaitReceive},
	{"channels.", "hasNext", graph.WaitReceive},
	{"channels.", "send", graph.WaitSend},
	{"flow.StateFlowImpl", "collect", graph.WaitReceive},
	{"flow.SharedFlowImpl", "collect", graph.WaitReceive},
	{"flow.SharedFlowImpl", "emit", graph.WaitSend},
	{"flow.FlowKt__ChannelsKt", "emitAll", graph.WaitReceive},
	{"flow.FlowKt__ReduceKt", "first", graph.WaitReceive},
	{"flow.internal.CombineKt$combineInternal$2", "invokeSuspend", graph.WaitReceive},
}

// shape says what the coroutine waits on and holds. The caller adds the stacks.
func (c *coroutine) shape(facts stackFacts) graph.Shape {
	shape := graph.Shape{Kind: graph.Coroutine, Object: c.class, Flags: c.flags, Hold: graph.HoldsNothing}
	if c.status == cancelling {
		shape.Flags |= graph.Cancelling
	}
	switch {
	case c.state == lost, c.status == completed:
		shape.Hold = graph.UnknownHold
		shape.Flags |= graph.Stale
	case c.state == unprobed && c.status == completing:
		shape.Wait = graph.WaitJoin
	case c.state == unprobed:
		shape.Hold = graph.UnknownHold
	case c.state == created:
		shape.Flags |= graph.Unstarted
		// A lazy coroutine is in no queue, and one that was cancelled will do no work.
		if shape.Wait = graph.WaitScheduler; c.status == isNew || c.status == cancelling || c.status == cancelled {
			shape.Wait = graph.WaitParked
		}
	case c.state == suspended:
		shape.Wait = facts.suspension
	default:
		shape.Wait = max(facts.thread.Wait, graph.NoWait)
		if facts.thread.Timed {
			shape.Flags |= graph.Timed
		}
		if facts.thread.Pinned {
			shape.Hold = graph.HoldsCarrier
		} else if !facts.thread.Unmounted {
			shape.Hold = graph.HoldsWorker
		}
	}
	return shape
}

package trace

import (
	exptrace "golang.org/x/exp/trace"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
)

// A stack is an interned stack, with the wait that its frames stand for.
type stack struct {
	id     graph.StackID
	called graph.Wait
	system bool
}

// A stackTable interns the stacks of a trace.
type stackTable struct {
	symbols *graph.Symbols
	known   map[exptrace.Stack]stack // for one generation, since a handle keeps its generation in memory
	frames  map[exptrace.StackFrame]graph.FrameID
	scratch []graph.FrameID
}

func newStackTable(symbols *graph.Symbols) stackTable {
	return stackTable{
		symbols: symbols,
		known:   map[exptrace.Stack]stack{},
		frames:  map[exptrace.StackFrame]graph.FrameID{},
	}
}

func (t *stackTable) intern(handle exptrace.Stack) stack {
	if handle == exptrace.NoStack {
		return stack{}
	}
	s, ok := t.known[handle]
	if !ok {
		s.id = t.symbols.InternStack(t.internFrames(handle))
		s.called = golang.ReadWait(t.symbols, s.id)
		s.system = golang.IsSystem(t.symbols, s.id)
		t.known[handle] = s
	}
	return s
}

func (t *stackTable) internFrames(handle exptrace.Stack) []graph.FrameID {
	t.scratch = t.scratch[:0]
	for f := range handle.Frames() {
		frame, ok := t.frames[f]
		if !ok {
			frame = golang.InternFrame(t.symbols, f.Func, f.File, int(f.Line))
			t.frames[f] = frame
		}
		t.scratch = append(t.scratch, frame)
	}
	return t.scratch
}

// innermost returns the stack that has only the first frame of id.
func (t *stackTable) innermost(id graph.StackID) graph.StackID {
	frames := t.symbols.Stack(id)
	return t.symbols.InternStack(frames[:min(len(frames), 1)])
}

// waitOfReason returns the wait of a blocked goroutine. A trace's reasons are coarser than a
// traceback's, and a goroutine that blocked before the trace began has none.
func waitOfReason(reason string, called graph.Wait) graph.Wait {
	switch reason {
	case "chan send":
		return graph.WaitSend
	case "chan receive":
		return graph.WaitReceive
	case "select":
		return graph.WaitSelect
	case "sleep":
		return graph.WaitSleep
	case "sync.(*Cond).Wait":
		return graph.WaitCondition
	case "preempted":
		return graph.WaitScheduler
	case "network":
		if called == graph.WaitPoll {
			return called
		}
		return graph.WaitNetwork
	case "forever":
		if called == graph.WaitSend || called == graph.WaitReceive {
			return graph.WaitNilChannel
		}
		return graph.WaitForever
	case "system goroutine wait", "GC mark assist wait for work", "GC background sweeper wait",
		"GC weak to strong wait", "wait until GC ends", "wait for debug call":
		return graph.WaitRuntime
	}
	return golang.ParkedWait(called)
}

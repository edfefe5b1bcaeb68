package callstack

import (
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/threshold"
)

// A Purpose is what a task waits for, whatever primitive it parks on. It says who can end the wait,
// and whether a healthy wait can be long.
type Purpose uint8

// The purposes.
const (
	Unexplained  Purpose = iota // it is parked, and nothing says what for
	Computing                   // it does not wait
	ForScheduler                // a CPU, a carrier or a dispatcher's thread
	ForWork                     // a job, an event or a connection; it may wait for ever
	ForInput                    // data from a peer that may stay silent
	ForTime                     // the end of a sleep

	ForLock
	ForPermit // a share of something bounded
	ForRoom   // space in a channel or queue
	ForResult // other tasks of the process

	ForReply  // the answer to a call that leaves the process
	ForOutput // a reader outside the process, or a disk, to take what it writes
	ForSystem // any other system call or native call
)

func (p Purpose) String() string {
	return [...]string{"unexplained", "computing", "scheduler", "work", "input", "time", "lock", "permit", "room", "result",
		"reply", "output", "system"}[p]
}

// Owed reports whether someone ought to end such a wait soon.
func (p Purpose) Owed() bool { return p >= ForLock }

// Outside reports whether only something outside the process can end such a wait.
func (p Purpose) Outside() bool { return p >= ForReply || p == ForInput }

// Waits says what a task with this stack waits on in the graph's terms, as the catalog reads it.
func (s *Stack) Waits(wait graph.Wait) graph.Wait {
	if wait == graph.NoWait || wait == graph.UnknownWait || wait == graph.WaitScheduler || wait.IsLock() || wait.IsIO() || s.Role(wait, catalog.Idle) != nil {
		return wait
	}
	switch entry := s.Role(wait, catalog.BlockingCall, catalog.PoolAcquire); {
	case entry == nil:
		return wait
	case entry.Role == catalog.BlockingCall:
		return graph.WaitNetwork
	}
	return graph.WaitPermit
}

// Purpose reads a wait. The catalog speaks first, then the runtime, then the names of the functions.
// serving says that the task is inside a request, and so is not waiting for one.
func (s *Stack) Purpose(wait graph.Wait, serving bool) Purpose {
	switch {
	case wait == graph.WaitScheduler:
		return ForScheduler
	case wait.IsLock():
		return ForLock
	case s.Role(wait, catalog.Idle, catalog.Client, catalog.Connection, catalog.Companion, catalog.Stranded) != nil:
		return ForWork
	case wait == graph.NoWait, wait == graph.UnknownWait:
		return Computing
	case wait == graph.WaitRuntime && s.Top.IsGo() && s.InApp() && !s.Top.IsRuntime():
		return Computing // The collector has stopped it at an allocation.
	}
	if entry := s.Role(wait, catalog.PoolAcquire, catalog.RateLimit, catalog.BlockingCall, catalog.BlockingSend, catalog.Stream, catalog.ClientIO); entry != nil {
		return s.catalogued(entry, wait)
	}
	switch wait {
	case graph.WaitRuntime, graph.WaitForever:
		return ForWork
	case graph.WaitSend:
		if s.asksForLock() {
			return ForLock
		}
		return ForRoom
	case graph.WaitPoll, graph.WaitNetwork, graph.WaitSyscall, graph.WaitNative:
		return s.transferPurpose(wait, serving)
	}
	return s.parkedPurpose(wait, serving)
}

func (s *Stack) catalogued(entry *catalog.Entry, wait graph.Wait) Purpose {
	switch {
	case entry.Role == catalog.PoolAcquire, entry.Role == catalog.RateLimit:
		return ForPermit
	case entry.Role == catalog.BlockingSend && len(entry.Waits) == 0:
		return ForRoom
	case entry.Role == catalog.BlockingSend, wait.IsIO() && s.Writes():
		return ForOutput
	case entry.Role == catalog.BlockingCall && !s.Subscribes():
		return ForReply
	}
	return ForInput
}

// transferPurpose reads a wait in the operating system.
func (s *Stack) transferPurpose(wait graph.Wait, serving bool) Purpose {
	call := s.call()
	// A selector also serves as a mailbox between a library's threads. What the application asked for then says more.
	asked := func(topics catalog.Topics) bool { return s.InApp() && s.Callee() != nil && s.Callee().OnlyDoes(topics) }
	switch {
	case wait == graph.WaitPoll && asked(catalog.AboutClose):
		return ForResult
	case wait == graph.WaitPoll && asked(catalog.AboutSend) && !mentions(call, catalog.AboutCall):
		return ForOutput
	case wait == graph.WaitPoll:
		// A server's blocking streams are built on a selector of their own.
		accepts := s.Index(func(f *Frame) bool { return f.Does(catalog.AboutAccept) })
		if accepts >= 0 && accepts < s.TopDepth || !serving && (!s.InApp() && !mentions(call, catalog.AboutWrite) || mentions(append(call, s.Site), catalog.AboutIdle)) || !mentions(call, catalog.AboutWrite|catalog.AboutRead|catalog.AboutCall) {
			return ForWork
		} else if mentions(call, catalog.AboutWrite) {
			return ForOutput
		}
		return ForReply
	case s.Writes():
		return ForOutput
	case s.Subscribes():
		return ForInput
	case wait != graph.WaitNetwork:
		// A loop of its own reads a terminal, a pipe or a queue of events.
		if !serving && (s.IsShallow() || mentions(call, catalog.AboutIdle)) && s.Any(func(f *Frame) bool { return f.Does(catalog.AboutRead | catalog.AboutIdle) }) {
			return ForInput
		}
		return ForSystem
	case s.readsOwnClient(call):
		return ForInput
	case s.Connects(), serving, !s.IsReader() && (s.Callee() != nil || mentions(call, catalog.AboutCall) || s.Top.BelongsTo(catalog.AboutClient)):
		return ForReply
	}
	return ForInput
}

// readsOwnClient reports whether a server's thread reads in the server's own code, and has asked nobody for anything.
func (s *Stack) readsOwnClient(call []*Frame) bool {
	own := !s.Top.IsGo() && s.Top.Module == s.Entry.Module && !s.Entry.IsRuntime() && s.Entry.BelongsTo(catalog.AboutServer)
	return own && !s.Connects() && !s.Top.BelongsTo(catalog.AboutClient) && !mentions(call[:min(len(call), 1)], catalog.AboutCall)
}

// parkedPurpose reads a wait on a channel, a condition or a future, all of which serve many ends.
func (s *Stack) parkedPurpose(wait graph.Wait, serving bool) Purpose {
	call, background := s.call(), s.isBackground() && !serving
	if len(call) == 0 {
		call = []*Frame{s.Top}
	}
	near, api := call[:min(len(call), threshold.CallDepth)], call[len(call)-1]
	inLibrary := s.Top != s.Site && s.InApp()
	// A coroutine's stack ends in the application's function, whose name says little of the call that it is in.
	reads := !s.Top.IsRuntime() && (!s.Top.InApp() || wait != graph.WaitParked) && mentions(near[:min(len(near), 2)], catalog.AboutRead) && !mentions(near, catalog.AboutCall)
	handsOver := wait == graph.WaitSelect && s.Top.Enclosing != s.Entry.Enclosing && (s.Top.OnlyDoes(catalog.AboutSend) || !s.IsShallow() && s.Top.sendsOneItem())
	switch {
	case s.keepsSession():
		return ForWork
	case s.Top.IsRuntime() && s.Passes(catalog.FlowToItsEnd):
		return ForResult
	case background && s.IsShallow() && !handsOver && wait != graph.WaitJoin && wait != graph.WaitFuture && wait != graph.WaitSleep:
		if wait == graph.WaitPermit && !s.Site.IsRuntime() && !api.Does(catalog.AboutIdle) {
			return ForPermit
		} else if s.InApp() && wait == graph.WaitParked {
			return Unexplained
		}
		return ForWork
	case s.asksForLock():
		return ForLock
	case wait == graph.WaitPermit && !api.Does(catalog.AboutIdle), s.acquires(near, wait, background), inLibrary && s.acquires(call[len(call)-1:], wait, background) && !s.Connects() && !reads:
		return ForPermit
	case wait == graph.WaitSleep, serving && wait == graph.WaitParked && !s.Top.IsGo() && s.Top.OnlyDoes(catalog.AboutSleep), wait == graph.WaitSelect && inLibrary && s.Top.Does(catalog.AboutRetry):
		return ForTime
	case serving && s.gathers(wait):
		return ForResult
	case !s.Top.InApp() && api.Does(catalog.AboutIdle), s.Subscribes():
		return ForWork
	case reads:
		return ForInput
	case inLibrary && api.OnlyDoes(catalog.AboutClose):
		return ForResult
	case inLibrary && !api.IsRuntime() && mentions(call, catalog.AboutCall|catalog.AboutConnect) && !near[0].Does(catalog.AboutIdle):
		return ForReply
	case wait == graph.WaitJoin, wait == graph.WaitFuture:
		return ForResult
	case mentions(near, catalog.AboutIdle) && (!inLibrary || !serving):
		return ForWork
	case wait != graph.WaitReceive && (inLibrary || !background || handsOver) && mentions(call, catalog.AboutSend|catalog.AboutWrite):
		if s.Top.InApp() && s.Top.Does(catalog.AboutAwait) && s.Top.Does(catalog.AboutSend) {
			return ForResult // As in sendAndWait.
		}
		return ForRoom
	case s.Closes(), near[0].BelongsTo(catalog.AboutAwait), inLibrary && api.Does(catalog.AboutSend|catalog.AboutWrite):
		return ForResult
	case wait == graph.WaitCondition && s.isDeep():
		return ForResult
	}
	return Unexplained
}

// gathers reports whether a request on the JVM takes from a queue far down in its work. A stream waits
// for its events right in the handler, so this one collects the answers to calls that it has made.
func (s *Stack) gathers(wait graph.Wait) bool {
	frames := s.Inner(threshold.DeepStack)
	if wait != graph.WaitReceive || s.Top.IsGo() || len(frames) < threshold.DeepStack || mentions(frames, catalog.AboutSubscribe|catalog.AboutRead) {
		return false
	}
	return !slices.ContainsFunc(frames, func(f *Frame) bool { return f.Module != s.Top.Module })
}

// keepsSession reports whether the task waits in the very function that lasts as long as a session.
func (s *Stack) keepsSession() bool {
	return slices.ContainsFunc(s.Hits, func(hit catalog.Hit) bool {
		return hit.Role == catalog.Session && !hit.Related && hit.Depth == s.TopDepth
	})
}

// asksForLock reports whether the task is in a lock that a library has built from other waits, such as a
// row lock or a distributed one.
func (s *Stack) asksForLock() bool {
	locks := func(f *Frame) bool { return !f.IsRuntime() && f.Does(catalog.AboutLock) && f.Func != s.Entry.Func }
	if s.Wrapper() != nil {
		return true
	}
	for _, f := range s.Inner(threshold.CallerDepth) {
		if locks(f) && f.Does(catalog.AboutAcquire|catalog.AboutAwait) && f.Module == s.Waiter.Module {
			return true
		}
	}
	// A function that runs something under a lock has that word too, so it takes the wait itself or its caller.
	near := s.Inner(2)
	if len(near) == 2 && locks(near[1]) && near[0].Does(catalog.AboutAwait|catalog.AboutLock) && near[0].Module == near[1].Module {
		return true
	}
	return len(near) > 0 && locks(near[0]) && !near[0].InApp() && !near[0].Does(catalog.AboutIdle)
}

// Wrapper returns the method named lock through which the task has come to its wait, or nil.
func (s *Stack) Wrapper() *Frame {
	for depth := range min(s.SiteDepth, s.TopDepth+threshold.CallerDepth) {
		if f := s.At(depth); f.IsWrapper {
			return f
		}
	}
	return nil
}

// isDeep reports whether the task is in the middle of an operation. A wait for work lies near the loop that does it.
func (s *Stack) isDeep() bool {
	frames := s.Inner(threshold.DeepStack)
	return len(frames) == threshold.DeepStack && !s.Serves(graph.WaitCondition) && !mentions(frames[:threshold.CallerDepth], catalog.AboutIdle|catalog.AboutSubscribe|catalog.AboutRead)
}

// acquires reports whether the frames ask a pool or a limit for a share, on behalf of other code.
func (s *Stack) acquires(frames []*Frame, wait graph.Wait, background bool) bool {
	return slices.ContainsFunc(frames, func(f *Frame) bool {
		if outer := f.OuterClass(); f.Func == s.Entry.Func || outer != "" && outer == s.Entry.OuterClass() {
			return false // A pool's own workers ask it for work.
		}
		if f.IsClosure() && f.IsGo() && f != s.Top && !s.Any(func(g *Frame) bool { return g.Enclosing == f.Enclosing && !g.IsClosure() }) {
			return false // It bears the name of a function that only handed it over.
		}
		if f.Does(catalog.AboutAcquire) && !f.Does(catalog.AboutRead) {
			return true
		}
		ofPool := (f.Owner != "" || f.Does(catalog.AboutCall)) && f.BelongsTo(catalog.AboutAcquire) && !f.BelongsTo(catalog.AboutWorker) && !f.Does(catalog.AboutClose)
		drains := wait == graph.WaitJoin && f.IsGo() // It waits for all of the pool's jobs.
		return ofPool && !drains && (!background || f.Does(catalog.AboutAcquire) && !f.Does(catalog.AboutIdle))
	})
}

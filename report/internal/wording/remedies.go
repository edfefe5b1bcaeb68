package wording

import (
	"cmp"
	"fmt"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/threshold"
)

// remedy returns the catalog's remedy, or else the general one.
func remedy(entry *catalog.Entry, general string) string {
	if entry != nil && entry.Remedy != "" {
		return entry.Remedy
	}
	return general
}

// unblock says how to end or shorten what a task at fault is doing.
func unblock(c *cohort.Cohort) string { return unblockStack(c.Stack, c.ParksOn, c.Purpose, c.Kind) }

func unblockStack(s *callstack.Stack, wait graph.Wait, purpose callstack.Purpose, kind graph.TaskKind) string {
	entry := s.Role(wait, catalog.BlockingCall, catalog.BlockingSend, catalog.ClientIO, catalog.Stream)
	timeOut := byRuntime(kind, "a deadline", "a time-out", "a time-out")
	switch {
	case purpose == callstack.Computing, purpose == callstack.ForScheduler:
		if shortWait(s, wait, kind) == "native call" {
			return "Find out what the native call waits for or works on, and bound it."
		}
		return remedy(s.Role(wait, catalog.Spins), "Make this work cheaper, or admit less of it.")
	case purpose == callstack.ForTime && s.Retries():
		return "Find out why the attempts fail, and limit how long they go on."
	case purpose == callstack.ForTime:
		return "Shorten the sleep, or let go before it."
	case purpose == callstack.ForOutput && s.Logs():
		taker := "the reader of standard output or of the pipe, or the disk"
		if wait != graph.WaitSyscall && !s.Passes(catalog.FileIO) {
			taker = "the log server at the other end of the socket"
		}
		return "Check what takes the log's output: " + taker + ". Then log asynchronously, dropping lines when the queue is full."
	case entry != nil && entry.Role != catalog.BlockingCall:
		return remedy(entry, "Give it "+timeOut+", and drop a peer that does not keep up.")
	case purpose == callstack.ForOutput && wait != graph.WaitSyscall && !s.Passes(catalog.FileIO):
		return "The peer is not reading, or reads slowly. Give the write " + timeOut + ", and drop a peer that does not keep up."
	case purpose == callstack.ForOutput, purpose == callstack.ForSystem:
		return "Find out why the file, device or program behind this call is slow or silent. A time-out cannot interrupt such a call, so bound how many run at once."
	case purpose == callstack.ForReply && s.Connects():
		return "Check that the server is up and accepts connections. Give the connect " + timeOut + "."
	case purpose == callstack.ForReply, purpose == callstack.ForInput && s.Serves(wait) && !s.Subscribes():
		return sentences("Find out why the other end is slow or does not answer.", remedy(entry, "Give the call "+timeOut+", or a shorter one."))
	case purpose == callstack.ForResult && s.Closes():
		return "Closing waits for what is still open or running inside. Close or end that first, on every path."
	case purpose == callstack.ForInput:
		return "This waits for as long as the peer is silent: give it " + timeOut + ", or a connection or thread of its own."
	case purpose == callstack.ForWork:
		return "This waits for work or events for as long as there are none: give it a connection or limit of its own."
	}
	return "Bound this wait with " + timeOut + ", and find out why what it waits for is late."
}

// raise says which limit could go up, and when that is wise.
func raise(entry *catalog.Entry) string {
	if entry != nil && entry.Setting == "" && entry.Remedy != "" {
		return entry.Remedy
	}
	setting := "the limit"
	if entry != nil {
		setting = cmp.Or(entry.Setting, setting)
	}
	return "Raise " + setting + " only if what lies behind it has room."
}

// release says how to let tasks that wait in this way end.
func release(c *cohort.Cohort) string {
	if entry := c.Has(catalog.Stranded, catalog.Client, catalog.Connection, catalog.Companion, catalog.BlockingSend); entry != nil && entry.Remedy != "" {
		return entry.Remedy
	}
	switch {
	case c.Wait == graph.WaitNilChannel:
		return "Make the channel before it is used. The Done channel of context.Background() is nil too."
	case c.Purpose == callstack.ForRoom && c.Passes(catalog.PipeWrite):
		return "Close the pipe's reader on every path, with CloseWithError if the read failed; that ends the write."
	case c.Wait == graph.WaitSend && c.Kind == graph.Goroutine && !c.Top.InApp() && !c.Top.IsRuntime():
		return "The library sends on a channel whose receiver is slow or gone. Keep receiving from every channel that it returns or is given, such as those for errors and notifications, and do not wait for the library in that loop."
	case c.Wait == graph.WaitSend && c.Kind == graph.Goroutine && c.Duty == cohort.Request:
		return "If the channel is a queue, find out why nothing receives any more; if it is a semaphore, look for a path that takes a slot and never gives it back. Send in a select with <-ctx.Done()."
	case c.Purpose == callstack.ForRoom && (c.Wait != graph.WaitSelect || !callsLibrary(c)):
		return byRuntime(c.Kind,
			"Find out why nothing receives any more. If the receiver may give up, give the channel room for every result, or send in a select with <-ctx.Done().",
			"Find out why the consumer stopped, and let it close its end when it does. Hand over with a time-out, as offer does.",
			"Find out why the consumer stopped or is slow. Buffer the channel, or cancel the senders when it ends.")
	case c.Purpose.Outside() && c.Purpose.Owed(), c.Purpose == callstack.ForTime && c.Retries():
		return unblock(c)
	case callsLibrary(c) && !c.WaitsOn(graph.WaitJoin, graph.WaitFuture) && (c.Purpose.Owed() || c.Purpose == callstack.Unexplained && !c.Suspended()):
		return fmt.Sprintf("Find out what %s waits for, and whether a transaction or stream that was left open, this very task, or one that has ended was to provide it. Bound the wait, and look for a release of the library that mends this.", short(c.Callee()))
	case c.MayAwaitLock() && c.Duty == cohort.Request:
		return "Find what was to end this wait: it may be a lock that is kept for an open transaction or another client, or a task that has stopped. Bound the wait with a time-out."
	case c.Purpose == callstack.ForLock:
		return "Release the lock on every path, and never take it twice."
	case !c.InApp() && !c.Site.IsRuntime() && c.Site.Known() && (!c.Purpose.Owed() && c.Duty != cohort.Request || c.IsShallow() && c.Purpose != callstack.ForResult):
		return fmt.Sprintf("Each runs %s for one object of that library. Make one such object and share it, or close each on every path when its work is done.", short(c.Outer(1)[0]))
	case c.Purpose == callstack.ForInput:
		return "Close the connection when its owner ends, and give the read " + byRuntime(c.Kind, "a deadline.", "a time-out.", "a time-out.")
	case c.Wait == graph.WaitJoin && c.Kind == graph.Goroutine && c.InApp() && c.Callee() == nil:
		return "Make sure that every Add has its Done on every path: use defer, or WaitGroup.Go."
	case c.Purpose.Owed(), !c.Resting() && c.Waiter.Does(catalog.AboutAwait):
		return "Find who was to end this wait, and make sure that it does on every path, failures included. Bound the wait with a time-out."
	}
	return byRuntime(c.Kind,
		"Give the goroutine a way out and use it: cancel its context, or close its channel, when its owner is done.",
		"End the task when its owner is done: interrupt it, close its scope or executor, or wait with a time-out.",
		"If this line sends or awaits a reply, find out why its consumer stopped, and bound the wait with withTimeout. If it acquires, look for a path that never releases. If it loops or collects, launch it in a scope that is cancelled when its owner ends.")
}

// endLoop says how to stop a computation that does not finish.
func endLoop(c *cohort.Cohort) string {
	if callsLibrary(c) {
		return fmt.Sprintf("If one call of %s runs this long, find the input that makes it, and limit its time or steps. Otherwise check the way out of the loop that calls it.", short(c.Callee()))
	}
	return "Check the loop's way out. If it polls, let it block or sleep until there is work."
}

func callsLibrary(c *cohort.Cohort) bool {
	return c.InApp() && c.Callee() != nil && !c.Callee().IsRuntime()
}

// unpin says how to stop a pin.
func (w *Writer) unpin(pin callstack.Pin) string {
	later := fmt.Sprintf("JDK %d and later do not pin in a monitor.", threshold.FirstJDKWithoutMonitorPins)
	switch {
	case pin.Cause == graph.PinClassInit, pin.Cause == graph.PinClassWaiter:
		return "Take the slow work out of the static initializer, or initialize the class on a platform thread at start-up. Every JDK pins here."
	case pin.Cause == graph.PinNative:
		return "Do not block in a callback from native code: fetch what it needs first, or make the native call on a platform thread. Every JDK pins here."
	case pin.Library != nil && pin.Library.FixedIn != "":
		return sentences(fmt.Sprintf("Upgrade %s to %s or later, which no longer waits inside a monitor.", pin.Library.Name, pin.Library.FixedIn),
			pin.Library.Remedy, "If it is that new, the monitor is a caller's: use a ReentrantLock.", later)
	case pin.Library != nil && pin.Library.Remedy != "":
		return sentences(pin.Library.Remedy, later)
	case pin.Holder != nil && !pin.Holder.InApp():
		return sentences("The monitor is in "+short(pin.Holder)+": upgrade that library, or call it from a platform thread.", later)
	case pin.Cause == graph.UnknownPin:
		return sentences("Look along this path for a synchronized method or block, and move the wait out of it or use a ReentrantLock. If it is a library's or an agent's, upgrade that.", later)
	}
	return sentences("Move the wait out of the monitor, or guard it with a ReentrantLock.", later)
}

package rules

import (
	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
)

// leakFix says how to let tasks that wait in this way end.
func leakFix(c *view.Cohort) string {
	if entry := c.Has(catalog.Stranded, catalog.BlockingCall, catalog.Client, catalog.Connection); entry != nil && entry.Remedy != "" {
		return entry.Remedy
	}
	const ownScope = "Launch it in a scope that is cancelled when its owner ends, not in GlobalScope or an application-wide one"
	switch {
	case c.Wait == graph.WaitSend:
		return byRuntime(c.Kind,
			"Give the channel room for every result, or send in a select with <-ctx.Done(), so that the sender ends when the receiver gives up.",
			"Use offer with a time-out instead of put, and find out why the queue's consumer stopped.",
			"Buffer the channel, or cancel the senders when the receiver gives up.")
	case c.Wait == graph.WaitNilChannel:
		return "Make the channel before it is used. The Done channel of context.Background() is nil too."
	case c.Wait.IsIO():
		return byRuntime(c.Kind,
			"Give the call a deadline (a context, or SetDeadline on the connection), and close the connection when its owner ends.",
			"Give the call a time-out (for a socket, setSoTimeout), and close the connection when its owner ends.",
			"Give the call a time-out of its own; withTimeout cannot interrupt blocking I/O.")
	case c.WaitsOn(graph.WaitJoin, graph.WaitFuture):
		return byRuntime(c.Kind,
			"Make sure that every Add has its Done on every path: use defer, or WaitGroup.Go.",
			"Complete the future or count the latch down on every path, failures included, and wait with a time-out.",
			"Complete or cancel what it waits for on every path, and wait inside withTimeout.")
	case c.Wait.IsLock():
		return "Release the lock on every path, and never take it twice."
	}
	return byRuntime(c.Kind,
		"Give the goroutine a way out and use it: cancel its context, or close its channel, when its owner is done.",
		"End the task when its owner is done: interrupt it, close its scope or executor, or wait with a time-out.",
		ownScope+"; bound a wait for a reply with withTimeout.")
}

// holderFix says what to do about tasks that keep something bounded for too long.
func holderFix(holder *view.Cohort, then string) string {
	switch {
	case holder == nil:
		return "Look for a path that takes one and never gives it back. " + then
	case holder.Wait.IsIO():
		return "Make the call faster or give it a time-out, and find out why the other end is slow. " + then
	case !holder.Parked():
		return "Make this work cheaper, or admit less of it. " + then
	}
	return "Shorten or bound this wait, or let go before it. " + then
}

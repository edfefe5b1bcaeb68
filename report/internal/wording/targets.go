package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/words"
	"taskdump/report/redact"
	"taskdump/report/rules"
)

// targets says what the process's memory and the kernel state of the waits in a fault: its cause's, and its queue's.
func (w *Writer) targets(f *fault.Fault) []string {
	if f.Root == nil {
		return nil
	}
	cause := f.Cause
	if f.Doer != nil && !slices.Contains(cause, f.Doer) {
		cause = cohort.Set{f.Doer}
	}
	told := []string{w.sockets(cause), w.channels(cause)}
	if queue := f.Root.Waiters.Without(cause); queue.Count() > 0 {
		told = append(told, w.channels(queue))
	}
	if f.Weakest == waitgraph.Deferred && w.Holding(f.Root).Cycle != nil {
		told = append(told, "Go records no owners, but each is the only goroutine with a deferred Unlock of its lock, and a second read found them all unchanged")
	}
	return told
}

// who returns "the goroutine in f" or "3 of the goroutines in f", for part of a set.
func who(part int, s cohort.Set) string {
	all := party(s, noun(s)) + " in " + sites(s)
	if part < s.Count() {
		return words.Number(part) + " of " + all
	}
	return all
}

// sockets names the peer that most of some tasks wait for.
func (w *Writer) sockets(s cohort.Set) string {
	type sort struct {
		peer                                 graph.StringID
		writing, deadline, inbound, indirect bool
	}
	var most sort
	counts, example := map[sort]int{}, map[sort]graph.SocketWait{}
	for task := range s.Tasks() {
		socket, ok := w.socketOf(task)
		if !ok {
			continue
		}
		key := sort{socket.Peer, socket.Writing, socket.Deadline, socket.Inbound, socket.Indirect}
		if socket.Inbound {
			key.peer = 0 // Each client has a port of its own.
		}
		if counts[key]++; counts[key] == 1 {
			example[key] = socket
		}
		if counts[key] > counts[most] {
			most = key
		}
	}
	count, socket := counts[most], example[most]
	if count == 0 {
		return ""
	}
	text := who(count, s) + words.Verb(count, " waits ", " wait ")
	return text + w.socket(socket, words.Verb(count, "the client ", "clients such as "))
}

// socket completes "it waits": "for 10.0.3.7:5432, with no deadline". A peer that has connected to the process is called client.
func (w *Writer) socket(s graph.SocketWait, client string) string {
	peer := "a socket or pipe"
	if s.Peer != 0 {
		peer = w.Quote(redact.Peer, w.Symbols.String(s.Peer))
	}
	if s.Inbound {
		peer = client + peer
	}
	text, limit := "for "+peer, byRuntime(w.Of(s.Task).Kind, "deadline", "time-out", "time-out")
	if s.Writing && w.Of(s.Task).Connects() {
		text = "to connect to " + peer
	} else if s.Writing {
		text = "to write to " + peer
	} else if s.Peer == 0 {
		text = "on " + peer
	}
	switch {
	case s.Indirect: // The caller may well have a time limit of its own.
		text += ", by way of a goroutine that reads the connection"
	case s.Timeout > 0:
		text += ", with a " + limit + " of " + words.Duration(s.Timeout)
	case s.Deadline:
		text += ", with a " + limit
	default:
		text += ", with no " + limit
	}
	switch {
	case w.Of(s.Task).Connects(): // The kernel counts the handshake as a byte.
	case s.Unsent > 0 && s.Writing:
		text += " and " + humanize.Bytes(uint64(s.Unsent)) + " that the peer has not taken"
	case s.Unsent > 0:
		text += "; the peer has not taken " + humanize.Bytes(uint64(s.Unsent)) + " that it was sent"
	case s.Unread > 0 && s.Writing:
		text += "; " + humanize.Bytes(uint64(s.Unread)) + " from the peer lie unread"
	}
	return text
}

// channels describes the channel of a send or receive, or the one that a select wants to send on.
func (w *Writer) channels(s cohort.Set) string {
	var first graph.ChannelWait
	addresses, count := map[graph.Address]bool{}, 0
	for task := range s.Tasks() {
		cases := w.Now.ChannelsOf(task)
		for _, c := range cases {
			if count == 0 && (len(cases) == 1 || c.IsSend()) {
				first = c
			}
			if first.Address != 0 && c.Element == first.Element && c.Capacity == first.Capacity && c.Length == first.Length && c.Timer == first.Timer {
				addresses[c.Address], count = true, count+1
				break
			}
		}
	}
	text := who(count, s) + words.Verb(count, " waits on ", " wait on ")
	switch {
	case count == 0:
		return ""
	case count == 1:
		return text + "a " + w.channel(first)
	case len(addresses) == 1:
		return text + "one and the same " + w.channel(first)
	}
	return fmt.Sprintf("%s%s channels, each a %s", text, words.Number(len(addresses)), w.channel(first))
}

// channel returns such as "chan int that is full (3 of 3)".
func (w *Writer) channel(c graph.ChannelWait) string {
	name := sentences("chan", w.Symbols.String(c.Element))
	switch {
	case c.Closed:
		return name + " that is closed"
	case c.Timer:
		return name + " of a timer"
	case c.Capacity == 0:
		return name + " with no buffer"
	case c.IsFull():
		return fmt.Sprintf("%s that is full (%s of %[2]s)", name, words.Number(int(c.Capacity)))
	}
	return fmt.Sprintf("%s with %s of %s places taken", name, words.Number(int(c.Length)), words.Number(int(c.Capacity)))
}

// pprofCapture returns the command for what only a Go process's pprof server gives.
func (w *Writer) pprofCapture() string {
	if w.lacks(graph.WaitTargets) {
		return w.capture("")
	}
	return "taskdump capture " + pprofTarget + " -o dumps"
}

// unseenStacks tells of the goroutines that a read of memory could not catch at rest.
func (w *Writer) unseenStacks() []rules.Gap {
	unseen := 0
	for _, group := range w.Now.Groups {
		if group.Stack == 0 || group.Flags.Has(graph.Estimated) {
			unseen += group.Count
		}
	}
	if !w.Now.Evidence.Has(graph.WaitTargets) || unseen == 0 {
		return nil
	}
	return []rules.Gap{{What: "the innermost calls of " + words.Count(unseen, "running goroutine") + " (memory gives only an estimate)", Command: w.pprofCapture()}}
}

// coreCrash words a crash that is known from the stack alone.
func (w *Writer) coreCrash(f *fault.Fault, title string) Text {
	return Text{
		Title: title, Doing: "the faulting call", Via: w.via(f.Stack, ""),
		Why: []string{"this goroutine was ending the process; the message is the program's data, and was not read"},
		So:  processGone,
		Fix: "Find the message in the process's standard error, and handle that case on this line.",
	}
}

// TargetOf says all that memory states of one task's wait, and of what it may hold. It is empty for other dumps.
func (w *Writer) TargetOf(task graph.TaskIndex) string {
	var parts []string
	cases := w.Now.ChannelsOf(task)
	for _, c := range cases[:min(len(cases), maxSentences)] {
		parts = append(parts, fmt.Sprintf("on %#x, a %s", c.Address, w.channel(c)))
	}
	if more := len(cases) - len(parts); more > 0 {
		parts = append(parts, "on "+words.Count(more, "more channel"))
	}
	if lock := w.Now.Tasks[task].Awaits; lock != 0 && len(cases) == 0 && w.Now.Evidence.Has(graph.WaitTargets) {
		parts = append(parts, fmt.Sprintf("on %#x", lock))
	}
	if socket, ok := w.socketOf(task); ok {
		parts = append(parts, w.socket(socket, "the client "))
	}
	if len(parts) > 0 {
		parts[0] = "waits " + parts[0]
	}
	for _, claim := range w.Now.ClaimsOf(task) {
		if claim.Basis == graph.LiveVariable {
			parts = append(parts, fmt.Sprintf("has %#x in a variable", claim.Resource))
		} else {
			parts = append(parts, fmt.Sprintf("has deferred the %s of %#x", claim.Basis, claim.Resource))
		}
	}
	return strings.Join(parts, "; ")
}

// socketOf leaves out a listener, and a connection that is only near a wait for something else.
func (w *Writer) socketOf(task graph.TaskIndex) (graph.SocketWait, bool) {
	socket, ok := w.Now.SocketOf(task)
	return socket, ok && (w.Of(task).ParksOn != graph.WaitPoll || socket.Peer != 0) && (!socket.Indirect || w.Of(task).Purpose.Outside())
}

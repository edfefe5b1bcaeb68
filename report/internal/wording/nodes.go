package wording

import (
	"cmp"
	"fmt"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/words"
	"taskdump/report/redact"
)

// A Node is the words for one node of a picture of the wait graph.
type Node struct {
	Title string
	Notes []string
	Verb  string // what its edges mean
}

// TasksNode words some tasks of a set, which are on a number of lines.
func (w *Writer) TasksNode(s cohort.Set, count, lines int) Node {
	n := Node{Title: words.Count(count, noun(s)), Verb: words.Verb(count, "waits for", "wait for")}
	if lines > 1 {
		n.Notes = []string{"on " + words.Count(lines, "line") + " of " + sites(s)}
	} else if doing := w.activity(s[0]); s[0].Site.Known() && !s.Any(func(c *cohort.Cohort) bool { return c.Purpose != s[0].Purpose }) {
		n.Notes = []string{"in " + doing}
	}
	return n
}

// TaskNode words one task.
func (w *Writer) TaskNode(task graph.TaskIndex) Node {
	c, t := w.Of(task), w.Now.Tasks[task]
	n := w.TasksNode(cohort.Set{c}, 1, 1)
	switch named := w.Symbols.Name(t.Name) != ""; {
	case named && c.Kind != graph.Goroutine:
		n.Title = w.taskName(task)
	case t.ID != 0:
		n.Title = fmt.Sprintf("%s #%d", c.Kind, t.ID)
	}
	return n
}

// MemberNode words a task of a proved cycle. It holds what the one before it wants.
func (w *Writer) MemberNode(before, task graph.TaskIndex) Node {
	wanted := func(waiter graph.TaskIndex) string {
		t := w.Now.Tasks[waiter]
		if object := w.ObjectName(w.Now.Groups[t.Group].Object, t.Awaits); object != "" {
			return object
		}
		return w.lockName(w.Of(waiter))
	}
	n := w.TaskNode(task)
	n.Notes = []string{"holds " + wanted(before), "wants " + wanted(task)}
	return n
}

// ObjectName returns such as "Account 0x71a2b3c8", or "" if the dump gives no address.
func (w *Writer) ObjectName(class graph.StringID, address graph.Address) string {
	if address == 0 {
		return ""
	}
	return fmt.Sprintf("%s %#x", cmp.Or(simpleName(w.Symbols.String(class)), "the lock at"), uint64(address))
}

// ResourceNode words what tasks wait for. held says that its holders are drawn.
func (w *Writer) ResourceNode(r *waitgraph.Resource, held bool) Node {
	switch h := w.Holding(r); {
	case held && h.Relation == waitgraph.Started:
		return Node{Title: "work that they started", Verb: "done by"}
	case held:
		n := Node{Title: w.ResourceLabel(r), Verb: "held by"}
		if r.Kind == waitgraph.Signal || r.Kind == waitgraph.Queue || r.Kind == waitgraph.Outside {
			n.Verb = "depends on"
		}
		if h.Relation != waitgraph.Stated {
			n.Notes = []string{"inferred: " + relationText(h.Relation)}
		}
		return n
	case r.Kind == waitgraph.Outside, r.Kind == waitgraph.Signal && r.Lead().Purpose.Outside():
		return w.peerNode(r.Waiters.Present())
	case r.Kind == waitgraph.Nothing && r.Lead().Purpose == callstack.ForTime:
		return Node{Title: "timer"}
	case r.Kind == waitgraph.Nothing:
		return Node{Title: "CPU"}
	}
	n := Node{Title: w.ResourceLabel(r)}
	if channel := w.channels(r.Waiters); channel != "" {
		n.Notes = append(n.Notes, channel)
	}
	if r.Kind != waitgraph.CPUs && len(w.Holding(r).Holders) == 0 {
		n.Notes = append(n.Notes, map[bool]string{
			true: "the dump does not show what would end this wait", false: "no task is seen to hold or serve it",
		}[r.Kind == waitgraph.Signal])
	}
	return n
}

// peerNode words what is at the other end of some tasks' calls.
func (w *Writer) peerNode(s cohort.Set) Node {
	var peers []string
	for task := range s.Tasks() {
		if socket, ok := w.socketOf(task); ok && socket.Peer != 0 && len(peers) <= maxListed {
			if peer := w.Quote(redact.Peer, w.Symbols.String(socket.Peer)); !slices.Contains(peers, peer) {
				peers = append(peers, peer)
			}
		}
	}
	switch {
	case len(peers) > maxListed:
		return Node{Title: "peers such as " + peers[0], Notes: []string{w.sockets(s)}}
	case len(peers) > 0:
		return Node{Title: words.Verb(len(peers), "peer ", "peers ") + words.List(peers, maxListed), Notes: []string{w.sockets(s)}}
	case s[0].Wait == graph.WaitNative:
		return Node{Title: "native code", Notes: []string{"the dump does not show what it does"}}
	case s[0].Wait == graph.WaitSyscall, s[0].Passes(catalog.FileIO):
		return Node{Title: "the kernel, a file or a pipe", Notes: []string{"outside the process; the dump does not name it"}}
	}
	return Node{Title: "peer", Notes: []string{"outside the process; the dump does not name it"}}
}

// UnseenWaitersNode words the queue before threads that no dump lists.
func UnseenWaitersNode(r *waitgraph.Resource) Node {
	n := Node{Title: "any new work", Notes: []string{"no dump shows this queue"}, Verb: "waits for"}
	if r.Pool != nil && r.Pool.Serving() {
		n.Title, n.Verb = "any new requests", "wait for"
	}
	return n
}

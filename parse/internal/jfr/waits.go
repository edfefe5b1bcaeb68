package jfr

import (
	"bytes"
	"cmp"

	"taskdump/graph"
	"taskdump/parse/internal/java"
)

// An eventKey is an event as the chunk spells it, without its thread and times. Equal keys have equal
// wait keys, so most events need no more than one look-up.
type eventKey struct {
	stack, lockClass uint64 // keys
	pin              uint32 // an index into waitTable.pins, plus one
	event            eventType
	kind             graph.TaskKind
}

// A pin is what JDK 24 and later say about a pinned event.
type pin struct {
	cause graph.PinCause
	class graph.StringID
	wait  graph.Wait
}

// A sum is the waits of one chunk that share a key, and for a socket a peer.
type sum struct {
	graph.TimedWait
	peer  string    // not yet a symbol, since the whole recording may have no room for it
	parts *peerSums // of a socket's sum without a peer
}

// A waitTable sums the waits of one chunk.
type waitTable struct {
	*stackTable
	waits  []*sum // in order of first appearance
	byWait map[graph.WaitKey]*sum
	recent [cacheSlots]recentEvent

	pins      []pin
	pinByText map[string]uint32
	pinText   []byte

	waitReader java.WaitReader
}

type recentEvent struct {
	eventKey
	wait *sum
}

func newWaitTable(stacks *stackTable) *waitTable {
	return &waitTable{
		stackTable: stacks,
		byWait:     map[graph.WaitKey]*sum{},
		pinByText:  map[string]uint32{},
	}
}

// of returns the sum that an event belongs to.
func (w *waitTable) of(t *class, r *row, kind graph.TaskKind) *sum {
	at := eventKey{stack: r[colStackTrace], lockClass: r[colLockClass], event: t.event, kind: kind}
	if t.event == pinned {
		if at.kind = graph.VirtualThread; r[colReason] != 0 {
			at.pin = w.pinOf(w.name(t, r, colOperation), w.name(t, r, colReason))
		}
	}
	recent := &w.recent[cacheSlot(at.stack+uint64(at.event)<<32)]
	if recent.eventKey != at {
		*recent = recentEvent{at, w.ofEvent(at)}
	}
	return recent.wait
}

func (w *waitTable) ofEvent(at eventKey) *sum {
	key := w.keyOf(at)
	wait := w.byWait[key]
	if wait == nil {
		wait = w.newSum(key)
		w.byWait[key] = wait
	}
	return wait
}

func (w *waitTable) newSum(key graph.WaitKey) *sum {
	wait := &sum{TimedWait: graph.TimedWait{WaitKey: key}}
	w.waits = append(w.waits, wait)
	return wait
}

func (w *waitTable) keyOf(at eventKey) graph.WaitKey {
	s := w.byKey(at.stack)
	key := graph.WaitKey{
		Stack: s.id, Holder: s.holder, Object: w.className(at.lockClass), Event: decoded[at.event].event, Kind: at.kind,
	}
	switch at.event {
	case pinned:
		p := w.explain(at, s)
		key.Pin, key.Object, key.Wait = p.cause, p.class, cmp.Or(p.wait, w.reading(s.id), graph.WaitParked)
	case monitorEnter:
		key.Wait = graph.WaitMonitor
	case monitorWait:
		// Object.wait lets go of the innermost monitor.
		key.Wait, key.Holder = cmp.Or(w.reading(s.id), graph.WaitCondition), 0
	case park:
		key.Wait = cmp.Or(w.reading(s.id), graph.WaitParked)
	case sleep:
		key.Wait = graph.WaitSleep
	case socketRead, socketWrite:
		key.Wait = graph.WaitNetwork
	case submitFailed:
		key.Wait = graph.WaitScheduler
	}
	if key.Wait == graph.WaitMonitor {
		// A synchronized method on top is the one being entered: it holds nothing yet.
		key.Holder = s.outerHolder
	}
	return key
}

func (w *waitTable) reading(id graph.StackID) graph.Wait {
	return w.waitReader.Read(w.symbols, w.symbols.Stack(id)).Wait
}

// explain says why a thread was pinned. The stack decides where the event gives no reason, as on
// JDK 21, or only the catch-all one of a native or VM frame.
func (w *waitTable) explain(at eventKey, s stack) pin {
	var p pin
	if at.pin != 0 {
		p = w.pins[at.pin-1]
	}
	switch {
	case p.class != 0:
	case s.initializes != 0:
		p.cause, p.class = graph.PinClassInit, s.initializes
	case s.native:
		p.cause = graph.PinNative
	case at.pin == 0:
		p.cause = graph.PinMonitor
	}
	return p
}

func (w *waitTable) pinOf(operation, reason []byte) uint32 {
	w.pinText = append(append(append(w.pinText[:0], operation...), 0), reason...)
	number, ok := w.pinByText[string(w.pinText)]
	if !ok {
		w.pins = append(w.pins, w.readPin(operation, reason))
		number = uint32(len(w.pins))
		w.pinByText[string(w.pinText)] = number
	}
	return number
}

func (w *waitTable) readPin(operation, reason []byte) (p pin) {
	switch string(operation) {
	case "Contended monitor enter":
		p.wait = graph.WaitMonitor
	case "Object.wait":
		p.wait = graph.WaitCondition
	}
	if name, ok := between(reason, "Waited for initialization of ", " by another thread"); ok {
		return pin{graph.PinClassWaiter, w.internClass(name), graph.WaitClassInit}
	}
	if name, ok := between(reason, "VM call to ", ".<clinit>"); ok {
		p.cause, p.class = graph.PinClassInit, w.internClass(name)
	} else if bytes.HasPrefix(reason, []byte("Native")) || bytes.HasPrefix(reason, []byte("VM call")) {
		p.cause = graph.PinNative
	}
	return p
}

func between(text []byte, prefix, suffix string) ([]byte, bool) {
	rest, opens := bytes.CutPrefix(text, []byte(prefix))
	middle, _, closes := bytes.Cut(rest, []byte(suffix))
	return middle, opens && closes
}

// all returns the sums, and the peer of each.
func (w *waitTable) all() (waits []graph.TimedWait, peers []string) {
	waits, peers = make([]graph.TimedWait, 0, len(w.waits)), make([]string, 0, len(w.waits))
	for _, wait := range w.waits {
		if wait.Count > 0 {
			waits, peers = append(waits, wait.TimedWait), append(peers, wait.peer)
		}
	}
	return waits, peers
}

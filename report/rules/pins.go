package rules

import (
	"fmt"
	"strings"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
)

// firstJDKWithoutMonitorPins is the release from which synchronized no longer pins (JEP 491).
const firstJDKWithoutMonitorPins = 24

func (p *Pass) monitorsPin() bool { return p.Runtime.Major < firstJDKWithoutMonitorPins }

// A pin is why a stack keeps its carrier, and where to look.
type pin struct {
	stack *view.Stack
	cause graph.PinCause
	site  graph.FrameID
}

// pinOf reads a pinned stack. holder is the frame known to hold a monitor, if any.
func (p *Pass) pinOf(stack *view.Stack, holder graph.FrameID, cause graph.PinCause) pin {
	if initializer := p.Find(stack, ".<clinit>"); initializer != 0 && cause != graph.PinClassWaiter {
		holder, cause = initializer, graph.PinClassInit
	}
	if cause == graph.UnknownPin {
		cause = graph.PinNative
		if p.monitorsPin() {
			cause = graph.PinMonitor
		}
	}
	if p.IsApplication(holder) && cause != graph.PinNative {
		return pin{stack, cause, holder}
	}
	return pin{stack, cause, stack.Site}
}

// doing says what happens at the pin's site.
func (n pin) doing(wait graph.Wait) string {
	switch {
	case n.cause == graph.PinClassWaiter, wait == graph.WaitMonitor:
		return describeWait(wait)
	case n.cause == graph.PinClassInit:
		return describeWait(wait) + " inside a class initializer"
	case n.cause == graph.PinNative:
		return describeWait(wait) + " above a native frame"
	}
	return describeWait(wait) + " inside synchronized"
}

func (p *Pass) pinFix(n pin, wait graph.Wait) string {
	switch n.cause {
	case graph.PinClassInit, graph.PinClassWaiter:
		return "Take the slow work out of the static initializer, or initialize the class on a platform thread at start-up. " +
			"Every JDK pins here."
	case graph.PinNative:
		return "Do not block in a callback from native code: fetch what it needs first, or make the native call on a platform thread. " +
			"Every JDK pins here."
	}
	fix := "Move the wait out of the monitor, or guard it with a ReentrantLock."
	if library := n.stack.Role(wait, catalog.Pins); library != nil && library.FixedIn != "" {
		fix = strings.TrimSpace(fmt.Sprintf("Upgrade %s to %s or later, which no longer waits inside a monitor. %s "+
			"If it is that new, the monitor is a caller's: use a ReentrantLock.", library.Name, library.FixedIn, library.Remedy))
		fix = strings.Join(strings.Fields(fix), " ")
	} else {
		fix = remedy(library, fix)
	}
	return fix + fmt.Sprintf(" JDK %d and later do not pin here.", firstJDKWithoutMonitorPins)
}

// pins reports whether a recorded wait kept a carrier. Before JDK 24 only parks are recorded as
// pins, though waiting for a monitor pins too.
func (p *Pass) pins(w *graph.TimedWait) bool {
	return w.Event == graph.EventPinned ||
		w.Kind == graph.VirtualThread && p.monitorsPin() && (w.Event == graph.EventMonitorEnter || w.Event == graph.EventMonitorWait)
}

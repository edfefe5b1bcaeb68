package callstack

import (
	"taskdump/graph"
	"taskdump/report/catalog"
)

// A Pin is why a virtual thread keeps its carrier, and where to look.
type Pin struct {
	Cause   graph.PinCause // unknown if nothing shows it
	Site    *Frame
	Holder  *Frame         // the frame that holds the monitor or initializes the class, or nil
	Library *catalog.Entry // the library that is known to wait inside a monitor, or nil
}

// Pin reads a pinned stack. holder is the frame that is known to hold a monitor, if any, and cause what a
// recording says. monitorsPin is whether they do on this JDK.
func (s *Stack) Pin(wait graph.Wait, holder *Frame, cause graph.PinCause, monitorsPin bool) Pin {
	pin := Pin{Cause: cause, Site: s.Site}
	depth := s.Index(func(f *Frame) bool { return holder.Known() && f.Func == holder.Func })
	initializer := s.Index(func(f *Frame) bool { return f.IsInitializer })
	switch {
	case cause == graph.PinClassWaiter, wait == graph.WaitClassInit:
		pin.Cause = graph.PinClassWaiter
		return pin
	case initializer >= 0:
		pin.Cause, depth = graph.PinClassInit, initializer
	case cause == graph.PinNative, cause == graph.UnknownPin && !monitorsPin:
		pin.Cause = graph.PinNative
		return pin
	}
	for _, hit := range s.Hits {
		if hit.Role == catalog.Pins && !hit.Related && pin.Cause != graph.PinClassInit && pin.Library == nil && (depth < 0 || !s.At(depth).InApp()) {
			if pin.Library = hit.Entry; depth < 0 {
				depth = hit.Depth
			}
		}
	}
	if depth >= 0 {
		pin.Site, pin.Holder = s.SiteFor(depth), s.At(depth)
		// The function that a map is given may be shared with callers that hold no monitor.
		if pin.Holder.IsRuntime() && depth+1 < len(s.IDs) && s.At(depth+1).InApp() && s.At(depth+1).Enclosing != pin.Site.Enclosing {
			pin.Site = s.At(depth + 1)
		}
	}
	if pin.Cause == graph.UnknownPin && (depth >= 0 || wait == graph.WaitMonitor || s.Passes(catalog.CompensatedWait)) {
		pin.Cause = graph.PinMonitor
	}
	return pin
}

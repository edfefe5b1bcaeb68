// Package java holds what the JVM's formats share: the syntax of a frame, and what a stack says
// that its thread waits on.
package java

import (
	"strings"

	"taskdump/graph"
)

// A Reading is what the innermost frames of a stack say.
type Reading struct {
	Wait      graph.Wait // UnknownWait if the frames show no wait: the thread runs, or enters a monitor
	Timed     bool       // the wait has a time limit
	Unmounted bool       // a virtual thread that has left its carrier
	Pinned    bool       // a virtual thread that is parked on its carrier
}

// ReadWait says what a stack waits on. Its top frame shows that the thread waits, and the JDK
// frames below it say for what: the outermost one that is known wins, so that a queue's take is a
// receive rather than the condition that it is built on.
func ReadWait(symbols *graph.Symbols, stack []graph.FrameID) Reading {
	var reading Reading
	for depth, frame := range stack {
		function := symbols.Function(frame)
		if depth > 0 && !inRuntime(function) {
			break
		}
		class, method := SplitFunction(function)
		if class == "java.lang.VirtualThread" {
			reading.Pinned = reading.Pinned || method == "parkOnCarrierThread"
			reading.Unmounted = reading.Unmounted || depth == 0 && unmounts[method]
		}
		if method == "onPinned" {
			reading.Pinned = true
		}
		reading.Timed = reading.Timed || method == "parkNanos" || method == "parkUntil"

		switch wait := waitOf(class, method); {
		case reading.Wait == graph.UnknownWait && wait.blocks:
			reading.Wait = wait.on
		case reading.Wait == graph.UnknownWait && !reading.Pinned && !inWaitPlumbing(class):
			return Reading{}
		case wait.on == graph.UnknownWait, reading.Wait == graph.UnknownWait:
		case reading.Wait == graph.WaitLock && !wait.on.IsLock():
			// A queue's own lock is still a lock.
		case wait.on == graph.WaitParked, wait.on == graph.WaitSyscall && reading.Wait != graph.WaitParked:
		default:
			reading.Wait = wait.on
		}
	}
	return reading
}

// SplitFunction splits "pkg.Class.method".
func SplitFunction(function string) (class, method string) {
	dot := strings.LastIndexByte(function, '.')
	return function[:max(dot, 0)], function[dot+1:]
}

func inRuntime(function string) bool {
	for _, prefix := range [...]string{"java.", "jdk.", "sun.", "com.sun.", "libcore.", "kotlinx.coroutines."} {
		if strings.HasPrefix(function, prefix) {
			return true
		}
	}
	return false
}

// inWaitPlumbing reports whether frames of class can lie above the frame that parks.
func inWaitPlumbing(class string) bool {
	return class == "jdk.internal.vm.Continuation" || class == "java.lang.VirtualThread"
}

var unmounts = map[string]bool{"park": true, "parkNanos": true, "yieldContinuation": true, "tryYield": true}

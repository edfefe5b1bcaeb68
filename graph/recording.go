package graph

import (
	"math/bits"
	"time"
)

// A Recording is the waits that ended within some window, summed by stack: a JFR recording, a block
// or mutex profile, an execution trace or a pin trace. A wait that never ends is not in it.
type Recording struct {
	Sources  []string
	Evidence Evidence
	Start    time.Time     // zero if unknown
	Window   time.Duration // zero if unknown; Go's profiles count from a start that they do not give

	// Thresholds has an entry for each event that was switched on. Shorter waits were not recorded.
	Thresholds map[Event]time.Duration

	Waits     []TimedWait
	Lifetimes []Lifetime
	Snapshots []*Snapshot // dumps inside the recording, in time order

	CPUs     int // the processors that the process may use; zero if unknown
	Carriers int // the distinct carrier threads seen; zero if unknown
}

// Total returns the time spent in waits of one event.
func (r *Recording) Total(event Event) time.Duration {
	var total time.Duration
	for i := range r.Waits {
		if r.Waits[i].Event == event {
			total += r.Waits[i].Total
		}
	}
	return total
}

// An Event is the way in which a wait was recorded. One wait can be recorded in two ways, such as
// a pinned park, so totals of different events must not be added.
type Event uint8

// The events.
const (
	UnknownEvent Event = iota
	EventPinned        // a virtual thread waited on its carrier
	EventMonitorEnter
	EventMonitorWait
	EventPark
	EventSleep
	EventSocket
	EventSubmitFailed // a virtual thread could not be handed to its scheduler
	EventBlock        // a goroutine waited; the stack is the waiter's
	EventUnlock       // others waited for a Go mutex; the stack is the holder's
	EventRunnable     // a goroutine waited for a CPU
	EventSyscall
	EventRunning // a goroutine ran; not a wait, but what the runnable ones waited behind
)

func (e Event) String() string {
	return [...]string{"unknown", "pinned", "monitor enter", "monitor wait", "park", "sleep", "socket",
		"submit failed", "block", "unlock", "runnable", "syscall", "running"}[e]
}

// A PinCause says why a virtual thread could not leave its carrier.
type PinCause uint8

// The causes of a pin.
const (
	UnknownPin     PinCause = iota
	PinMonitor              // it holds or enters a monitor, before JDK 24
	PinNative               // a native frame is on its stack
	PinClassInit            // it runs a class initializer
	PinClassWaiter          // it waits for another thread's class initializer
)

// A WaitKey is all that the waits of one [TimedWait] have in common.
type WaitKey struct {
	Stack  StackID
	Waker  StackID  // the stack that ended the wait, in an execution trace
	Holder FrameID  // the innermost frame known to hold a monitor
	Object StringID // the class of the lock, or the class being initialized
	Peer   StringID // the other end of a socket, as host:port; zero for those that come after a stack has had many
	Event  Event
	Kind   TaskKind
	Wait   Wait
	Pin    PinCause
}

// A TimedWait sums the waits that share one key. Total is zero if the format gives no durations.
type TimedWait struct {
	WaitKey
	Count      int64
	Total, Max time.Duration // Max is zero in profiles, which give only sums
	Lengths    Histogram
	Timeline   Timeline
}

// Observe adds one wait.
func (w *TimedWait) Observe(start time.Time, length time.Duration) {
	w.Count++
	w.Total += length
	w.Max = max(w.Max, length)
	w.Lengths[min(bits.Len64(uint64(max(length, 0)/time.Millisecond)), len(w.Lengths)-1)]++
	w.Timeline.Add(start, length)
}

// Merge adds the waits of other, which has the same key.
func (w *TimedWait) Merge(other *TimedWait) {
	w.Count += other.Count
	w.Total += other.Total
	w.Max = max(w.Max, other.Max)
	for i, count := range other.Lengths {
		w.Lengths[i] += count
	}
	w.Timeline.Merge(other.Timeline)
}

// A Histogram counts waits by length: entry i holds those under 2^i ms, and the last all longer ones.
type Histogram [18]uint32

// A Lifetime counts the tasks of one family that started within a recording. A family is the
// tasks with one name stem and, of those that did not end, one last known stack.
type Lifetime struct {
	Kind    TaskKind
	Name    StringID // the stem
	Creator StackID  // known for platform threads and goroutines
	Stack   StackID  // where the open tasks were last seen, if any event shows it
	Ended   int
	Open    int // those that had not ended when the recording did

	// EndedOlder counts tasks of the family that ended in the window but had started before it.
	EndedOlder int

	// OpenByQuarter splits Open by the quarter of the window in which the tasks started.
	OpenByQuarter [4]int
}

package rules

import (
	"fmt"
	"time"

	"taskdump/graph"
	"taskdump/report/internal/view"
)

// A Kind is a class of fault.
type Kind string

// The kinds of fault.
const (
	Leak       Kind = "leak"       // tasks that will never finish, or pile up without bound
	Pinning    Kind = "pinning"    // a virtual thread keeps its carrier while it waits
	Saturation Kind = "saturation" // something bounded is used up, and work queues for it
	Deadlock   Kind = "deadlock"   // a cycle of waits
	Contention Kind = "contention" // many wait for a lock whose holder is slow
	Blocking   Kind = "blocking"   // a blocking call where none may be, or ignored cancellation
	Crash      Kind = "crash"      // a panic, fatal error or test time-out
)

// A Severity says how much a finding should alarm.
type Severity uint8

// The severities, in rising order.
const (
	Latent   Severity = iota // not worth reporting, unless it turns out to be the cause of something that is
	Info                     // worth a look, but a healthy process can look the same
	Warning                  // an experienced engineer would open this code now
	Critical                 // proved or nearly so, and work has stopped or will
)

func (s Severity) String() string { return [...]string{"latent", "info", "warning", "critical"}[s] }

// MarshalText writes the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a severity's name.
func (s *Severity) UnmarshalText(name []byte) error {
	for *s = Info; *s <= Critical; *s++ {
		if s.String() == string(name) {
			return nil
		}
	}
	*s = Latent
	return fmt.Errorf("%q is no severity", name)
}

// A Finding is what one rule saw in one process, before ranking.
type Finding struct {
	Rule     string
	Kind     Kind
	Severity Severity
	Proved   bool // the dump states it; otherwise it is inferred

	Title string
	Doing string   // what happens at the site, such as "a socket read"
	Why   []string // the evidence
	So    string   // the consequence
	Fix   string

	Site    graph.FrameID
	Stack   *view.Stack
	Starter graph.FrameID
	Subject string // tells faults apart when their site is a runtime's frame that many share
	Tasks   int

	// Chain leads from those who suffer to the cause; each link waits for the next.
	Chain []string

	Cause   view.Set // the tasks at fault: holders, members of a cycle, leaked tasks
	Victims view.Set // the tasks that wait because of them
	Stalled view.Set // tasks that may be held up too; they are not counted, but are no fault of their own

	// Firm says that the cause is at fault whatever it waits for, as a pinned thread is.
	Firm bool

	Growth *Growth
	Wait   time.Duration // how long an arrival can expect to queue, by Little's law
	Lost   time.Duration // the recorded waiting that it caused
	Memory int64         // an estimate of the bytes that leaked tasks hold
}

// Growth is how a count rose over a series.
type Growth struct {
	Counts    []int
	PerSecond float64       // zero if the dumps carry no times
	Doubles   time.Duration // how long until the count has doubled, at that rate
}

func severityIf(condition bool, then, otherwise Severity) Severity {
	if condition {
		return then
	}
	return otherwise
}

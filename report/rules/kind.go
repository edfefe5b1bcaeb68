package rules

import (
	"fmt"
	"slices"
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
	Spin       Kind = "spin"       // a task burns CPU in one loop and gets nowhere
	Crash      Kind = "crash"      // a panic, fatal error or test time-out
)

// KindNames returns the kinds of fault that a rule can find, in alphabetical order.
func KindNames() (names []string) {
	for _, rule := range All() {
		names = append(names, string(rule.Kind))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A Severity says how much a finding should alarm.
type Severity uint8

// The severities, in rising order.
const (
	Latent   Severity = iota // not worth reporting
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

// Package fault is a diagnosis as facts, before it has a severity or words.
package fault

import (
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/rules"
)

// A Fault is one cause, with all that waits because of it.
type Fault struct {
	Rule *rules.Rule
	Kind rules.Kind
	strain.Strain
	Proved bool // the input states it

	Cause   cohort.Set       // the tasks at fault; empty if only a recording shows it
	Stack   *callstack.Stack // of one of them
	Doer    *cohort.Cohort   // a lock's holder, or the subtask that it waits for
	Site    *callstack.Frame // the line to change
	Subject string           // tells faults apart whose site is a runtime's frame that many share

	// A walk of the wait graph fills in these.
	Root     *waitgraph.Resource   // what the cause holds or, with no holder in sight, waits for
	Path     []*waitgraph.Resource // from the largest group of victims to Root
	Cycle    []*waitgraph.Resource // in a deadlock: each one's holder waits for the next
	Holders  []cohort.Set          // of each resource of an inferred Cycle
	Weakest  waitgraph.Relation    // of the edges at Root or in Cycle
	Symptoms []Symptom

	Stalled cohort.Set // tasks that may be blocked too; they are not counted, but are no fault of their own
	Also    []*Fault   // other sights of this fault, such as a recording's

	// The other checks fill in one of these at most.
	Delay     *Delay
	Executors *Executors
	Lifetime  *Lifetime
}

// A Symptom is a resource under strain that leads to the fault.
type Symptom struct {
	*waitgraph.Resource
	strain.Strain
}

// New returns a fault of the rule's usual kind, at the site of the first of some tasks.
func New(rule *rules.Rule, level strain.Level, cause cohort.Set) *Fault {
	f := &Fault{Rule: rule, Kind: rule.Kind, Strain: strain.Strain{Level: level}, Cause: cause}
	if len(cause) > 0 {
		f.At(cause[0].Stack)
	}
	return f
}

// At moves the fault to a stack and its site.
func (f *Fault) At(stack *callstack.Stack) *Fault {
	f.Stack, f.Site = stack, stack.Site
	return f
}

// Victims returns the tasks that wait because of the cause.
func (f *Fault) Victims() cohort.Set {
	var sets []cohort.Set
	for _, r := range slices.Concat(f.Path, f.Cycle) {
		sets = append(sets, r.Waiters)
	}
	for _, s := range f.Symptoms {
		sets = append(sets, s.Waiters)
	}
	return cohort.Union(sets...).Present().Without(f.Cause)
}

// A Delay is the recorded waits at one site.
type Delay struct {
	Waits          []*graph.TimedWait // the longest total first
	Stack          *callstack.Stack   // of the first
	Wait           graph.Wait
	Purpose        callstack.Purpose
	Count          int64
	Total, Longest time.Duration
	Window         time.Duration // zero if unknown

	Holder   *Delay // the recorded waits of the one who seems to hold what these wait for
	Relation waitgraph.Relation
	Pin      callstack.Pin
	Loop     *catalog.Entry // the event loop on which they waited
	Capacity int            // the carriers or CPUs that there are
}

// Peers returns the addresses that the waits were for, the one that took longest first.
func (d *Delay) Peers() []graph.StringID {
	var peers []graph.StringID
	for _, w := range d.Waits {
		if w.Peer != 0 && !slices.Contains(peers, w.Peer) {
			peers = append(peers, w.Peer)
		}
	}
	return peers
}

// Mean returns the mean length of a wait.
func (d *Delay) Mean() time.Duration { return d.Total / time.Duration(max(d.Count, 1)) }

// Load returns how many tasks were waiting at once, on average.
func (d *Delay) Load() float64 {
	if d.Window <= 0 {
		return 0
	}
	return d.Total.Seconds() / d.Window.Seconds()
}

// Executors is the idle pools that one piece of code made.
type Executors struct {
	Pattern string // their threads' name, without its numbers
	Pools   []int  // in each snapshot
	Threads int
	Starter *callstack.Frame // where a recording saw them being started, or nil
}

// A Lifetime is the threads of one name that a recording saw start.
type Lifetime struct {
	graph.Lifetime
	Window time.Duration
}

// An Identified is a fault with the id of its finding.
type Identified struct {
	*Fault
	ID string
}

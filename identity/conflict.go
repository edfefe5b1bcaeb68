package identity

import (
	"slices"
	"strings"
	"time"

	"taskdump/graph"
)

// A Conflict is why two dumps are not of one run of one process. It is empty if nothing says so.
type Conflict string

// The conflicts that callers tell apart. Any but the first two may come of a restart.
const (
	OtherRuntime Conflict = "they run on different runtimes"
	OtherProgram Conflict = "they are different programs"
	Crashed      Conflict = "the process had crashed"
)

// MayBeRestart reports whether the dumps could be of two runs of one program.
func (c Conflict) MayBeRestart() bool { return c != "" && c != OtherRuntime && c != OtherProgram }

// An Order says what is known of which of two dumps came first.
type Order uint8

// The orders, from the least sure.
const (
	Unordered  Order = iota
	NamedFirst       // the names put the first dump first, but people number both ways
	TakenFirst
)

// RuntimeConflict compares what two dumps, or two series, state of their processes.
func RuntimeConflict(a, b graph.Runtime) Conflict {
	const firstPlainVersion = 9 // Older dumps give the version of the VM in one format and of the JDK in another.
	switch {
	case differ(a.Family, b.Family):
		return OtherRuntime
	case differ(a.PID, b.PID):
		return "their pids differ"
	case differ(a.Major, b.Major), a.Major >= firstPlainVersion && differ(release(a.Version), release(b.Version)):
		return "their JDK versions differ"
	}
	return ""
}

// release returns the leading numbers of a version, which all formats spell alike.
func release(version string) string {
	return strings.TrimSuffix(version, strings.TrimLeft(version, "0123456789."))
}

// Conflict says why the dump of other cannot be of the run that f's is of.
func (f *Fingerprint) Conflict(other *Fingerprint, order Order) Conflict {
	if conflict := f.provedConflict(other, order); conflict != "" || f.proof(other) != "" {
		return conflict
	}
	if f.runtime.Family != graph.Go {
		if conflict := f.threadConflict(other, order); conflict != "" {
			return conflict
		}
	}
	return f.idConflict(other, order)
}

// provedConflict finds what outweighs any likeness.
func (f *Fingerprint) provedConflict(other *Fingerprint, order Order) Conflict {
	runtime := RuntimeConflict(f.runtime, other.runtime)
	switch {
	case runtime != OtherRuntime && differ(f.program, other.program):
		return OtherProgram
	case runtime != "":
		return runtime
	case f.crashed && (other.crashed || order != Unordered):
		return Crashed
	case order == TakenFirst && other.uptime > 0 && other.uptime < f.uptime && !f.startedWith(other):
		return "the JVM's uptime goes back"
	case f.startedAfter(other), other.startedAfter(f):
		return "one dump is older than the other's JVM"
	case differ(f.vmThread, other.vmThread):
		return "the JVM's own threads are not the same ones"
	case len(f.heap) > 0 && len(other.heap) > 0 && !f.sharesHeap(other):
		return "their heaps lie at different addresses"
	}
	if rose, fell := f.cpuTrend(other); rose && fell {
		return cpuGoesBack
	}
	if f.counters != nil && other.counters != nil && f.format == other.format && exceeds(f.counters, other.counters) &&
		(order != Unordered || exceeds(other.counters, f.counters)) {
		return "counts that only ever rise have fallen"
	}
	return f.creatorConflict(other)
}

const cpuGoesBack Conflict = "some threads' CPU time goes back"

// Time zones are whole steps apart, and at most this far from UTC.
const (
	ZoneStep = 15 * time.Minute
	MaxZone  = 14 * time.Hour
)

// clockSlack allows for dumps that print whole seconds.
const clockSlack = 2 * time.Second

// startedWith allows for a clock that has changed its zone, as for the summer.
func (f *Fingerprint) startedWith(other *Fingerprint) bool {
	a, b := f.Started(), other.Started()
	return !a.IsZero() && !b.IsZero() && (a.Sub(b)-a.Sub(b).Round(ZoneStep)).Abs() <= clockSlack
}

// startedAfter reports whether f's process began after other was taken. The formats that print whole
// seconds print the JVM's local time; any other may be of another zone.
func (f *Fingerprint) startedAfter(other *Fingerprint) bool {
	slack := clockSlack
	if f.taken.Nanosecond() != 0 || other.taken.Nanosecond() != 0 {
		slack = MaxZone
	}
	return !other.taken.IsZero() && f.Started().Sub(other.taken) > slack && !f.startedWith(other)
}

func (f *Fingerprint) sharesHeap(other *Fingerprint) bool {
	return slices.ContainsFunc(f.heap, func(a uint64) bool {
		return slices.ContainsFunc(other.heap, func(b uint64) bool { return max(a, b)-min(a, b) <= 1 })
	})
}

func (f *Fingerprint) cpuTrend(other *Fingerprint) (rose, fell bool) {
	for a, b := range f.sharedMarks(other) {
		if differ(a.cpuMillis, b.cpuMillis) && a.name == b.name {
			rose, fell = rose || b.cpuMillis > a.cpuMillis, fell || b.cpuMillis < a.cpuMillis
		}
	}
	return rose, fell
}

// exceeds reports whether a counts more than b at any stack.
func exceeds(a, b map[uint32]uint64) bool {
	for stack, count := range a {
		if count > b[stack] {
			return true
		}
	}
	return false
}

// tolerance is how many shared tasks excuse one that does not fit, as damage can spoil one here and there.
const tolerance = 50

func (f *Fingerprint) creatorConflict(other *Fingerprint) Conflict {
	if f.runtime.Family != graph.Go {
		return ""
	}
	o := overlapOf(f, other)
	if o.otherCreator > 0 && !f.partial && !other.partial || o.otherCreator > 1 && tolerance*o.otherCreator > o.shared {
		return "the same goroutine id has different creators"
	}
	return ""
}

// threadConflict cannot go by a changed name alone, since servers rename a thread for each request.
func (f *Fingerprint) threadConflict(other *Fingerprint, order Order) Conflict {
	const enoughMismatches = 2
	if _, fell := f.cpuTrend(other); fell && order == TakenFirst {
		return cpuGoesBack
	}
	if f.sharesPID(other) && f.reusesIDs() {
		return ""
	}
	var renamed []taskMark
	mismatches := 0
	for a, b := range f.sharedMarks(other) {
		switch {
		case !differ(a.stem, b.stem):
		case f.format == other.format && (a.id&coroutineBit != 0 || differ(a.origin, b.origin)):
			mismatches++
		default:
			renamed = append(renamed, a)
		}
	}
	// A name that only one thread has would not move to another id. One that says what a thread is doing does.
	if len(renamed) > 0 && !f.sharesPID(other) {
		ours, theirs := f.nameCounts(), other.nameCounts()
		for _, a := range renamed {
			if ours[a.name] == 1 && theirs[a.name] == 1 {
				mismatches++
			}
		}
	}
	if mismatches >= enoughMismatches {
		return "the same ids have different names"
	}
	return ""
}

func (f *Fingerprint) nameCounts() map[uint32]int {
	counts := map[uint32]int{}
	for _, m := range f.marks {
		counts[m.name]++
	}
	return counts
}

// idConflict goes by who is missing. That has innocent causes too, so any likeness outweighs it.
func (f *Fingerprint) idConflict(other *Fingerprint, order Order) Conflict {
	const enoughMissedOnJVM = 3 // A thread gets its id when it is made, and may be started much later.
	telling := func(o overlap) bool {
		return tolerance*o.missedEarlier > o.shared && (f.runtime.Family == graph.Go || o.missedEarlier >= enoughMissedOnJVM)
	}
	o := overlapOf(f, other)
	switch {
	case f.continuedBy(other, o):
	case telling(o) && (order == TakenFirst || telling(overlapOf(other, f))):
		return "task ids that were used up are in use again"
	case o.shared == 0 && f.countsCoroutinesLike(other) && !intersect(f.coroutines, other.coroutines):
		return OtherProgram
	}
	return ""
}

// enoughCoroutines is more than come and go at once in a process with no lasting ones.
const enoughCoroutines = 16

// countsCoroutinesLike reports whether both dumps list all of many coroutines. Those have no
// creators or addresses to compare, and often hashes for ids.
func (f *Fingerprint) countsCoroutinesLike(other *Fingerprint) bool {
	return f.allListed == graph.AllCoroutines && other.allListed == f.allListed && min(len(f.taskList().entries), len(other.taskList().entries)) >= enoughCoroutines
}

// TurnoverConflict is for what takes three dumps to see: many coroutines have lasted from first to
// latest, which are of one run, and next has none of them, nor any other of latest's.
func TurnoverConflict(first, latest, next *Fingerprint) Conflict {
	if first != latest && latest.countsCoroutinesLike(next) && overlapOf(latest, next).shared == 0 && overlapOf(first, latest).shared >= enoughCoroutines {
		return "they have none of their lasting coroutines in common"
	}
	return ""
}

func intersect(a, b map[uint32]bool) bool {
	for function := range a {
		if function != 0 && b[function] {
			return true
		}
	}
	return false
}

package identity

import (
	"fmt"
	"slices"

	"taskdump/graph"
)

// A Similarity says how strongly two dumps that have no [Conflict] are of one run, and why.
type Similarity struct {
	Strength
	Reason string
}

// A Strength is how much a likeness weighs.
type Strength uint8

// The strengths, from the weakest.
const (
	Unproved Strength = iota // replicas could look the same
	Likely                   // enough for dumps that were handed over together, but not to overrule their folders
	Proved
)

const (
	// Containers number their processes from 1, so a low pid is the same in every replica.
	maxContainerPID = 100
	// Threads that never did any work have the same CPU time everywhere.
	tellingMillis = 20
)

// Similarity says what two dumps share that two replicas of a program would not.
func (f *Fingerprint) Similarity(other *Fingerprint) Similarity {
	const enoughShared = 2
	if proof := f.proof(other); proof != "" {
		return Similarity{Proved, proof}
	}
	o := overlapOf(f, other)
	samePID := fmt.Sprintf("they have the same pid, %d", f.runtime.PID)
	switch continued := f.continuedBy(other, o); {
	case continued && f.sharesPID(other):
		return Similarity{Proved, samePID + ", and the same tasks"}
	case continued:
		return Similarity{Likely, "they have the same tasks"}
	case f.sharesPID(other) && (o.shared >= enoughShared || len(f.marks) == 0 || len(other.marks) == 0):
		return Similarity{Likely, samePID} // Hosts that were set up alike give out the same pids.
	}
	return Similarity{}
}

func (f *Fingerprint) sharesPID(other *Fingerprint) bool {
	return f.runtime.PID > maxContainerPID && f.runtime.PID == other.runtime.PID
}

// continuedBy reports whether most tasks of one dump are in the other, with ids too uneven for chance.
func (f *Fingerprint) continuedBy(other *Fingerprint, o overlap) bool {
	const enoughAfterGap = 16
	return o.sharedAfterGap >= enoughAfterGap && 2*o.shared >= min(len(f.taskList().entries), len(other.taskList().entries))
}

func (f *Fingerprint) proof(other *Fingerprint) string {
	const (
		enoughObjects, enoughThreads = 8, 3
		objectsForEachMoved          = 10
	)
	switch {
	case differ(f.runtime.Family, other.runtime.Family), differ(f.runtime.PID, other.runtime.PID):
		return ""
	case f.vmThread != 0 && f.vmThread == other.vmThread:
		return "the JVM's own threads are the same ones"
	case f.runtime.Family == graph.Go && !f.sharesHeap(other):
		return ""
	}
	objects, moved, stillWaiting, threads := map[uint32]bool{}, 0, 0, 0
	for a, b := range f.sharedMarks(other) {
		switch {
		case differ(a.receiver, b.receiver):
			moved++
		case a.receiver != 0 && b.receiver != 0:
			objects[a.receiver] = true
		case a.awaits != 0 && a.awaits == b.awaits:
			stillWaiting++
		case a.cpuMillis >= tellingMillis && a.cpuMillis == b.cpuMillis:
			threads++
		}
	}
	// From Go 1.26 a heap begins at a random address, so one object is proof. Before, all begin alike.
	randomHeap := len(f.heap) > 0 && !slices.ContainsFunc(f.heap, func(region uint64) bool { return graph.Address(region << heapRegionBits).InFixedHeap() })
	switch {
	case len(objects) >= max(enoughObjects, objectsForEachMoved*moved), randomHeap && len(objects)+stillWaiting > 0:
		return "the same goroutines work on the same addresses"
	case threads >= enoughThreads:
		return "the same threads have used the same CPU time"
	}
	return ""
}

// A Key is something that dumps of one run tend to share. Looking dumps up by their keys finds their
// likely matches without comparing all with all.
type Key struct {
	task  taskKey // zero for what is the whole process's
	value uint64
}

// Keys returns a few keys, of the oldest tasks.
func (f *Fingerprint) Keys() []Key {
	const mostKeys = 8
	var keys []Key
	if f.vmThread != 0 {
		keys = append(keys, Key{value: f.vmThread})
	}
	if f.runtime.PID > maxContainerPID {
		keys = append(keys, Key{value: uint64(f.runtime.PID)})
	}
	for _, m := range f.marks {
		switch {
		case len(keys) == mostKeys:
			return keys
		case m.receiver != 0:
			keys = append(keys, Key{m.id, uint64(m.receiver)})
		case m.awaits != 0:
			keys = append(keys, Key{m.id, uint64(m.awaits)})
		case m.cpuMillis >= tellingMillis && f.vmThread == 0:
			keys = append(keys, Key{m.id, uint64(m.cpuMillis)})
		}
	}
	return keys
}

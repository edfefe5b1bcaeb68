package threads

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"taskdump/graph"
	"taskdump/parse/internal/java"
	"taskdump/parse/internal/tasklimit"
)

// A dumpBuilder turns thread records into dumps: one for each process, with a snapshot for each moment.
type dumpBuilder struct {
	format    string
	dumps     []*graph.Dump
	byRuntime map[graph.Runtime]*graph.Dump

	dump     *graph.Dump
	facts    stackReader
	snapshot *graph.Builder // nil between snapshots
	added    int            // threads in this snapshot, listed or not
	locks    lockOwners
	madeUp   map[graph.TaskID]int // how often each made-up id was asked for in this snapshot
}

func newDumpBuilder(format string) dumpBuilder {
	dump := graph.NewDump(format, graph.JVM)
	return dumpBuilder{format: format, dumps: []*graph.Dump{dump}, dump: dump, byRuntime: map[graph.Runtime]*graph.Dump{}}
}

// identify says which process the next snapshot is of, as far as that is known.
func (r *dumpBuilder) identify(pid uint64, version []byte) {
	next, now := graph.Runtime{Family: graph.JVM, PID: int(min(pid, math.MaxInt32))}, r.dump.Runtime
	next.Version, next.Major = java.Version(version)
	if differ(now.PID, next.PID) || differ(now.Major, next.Major) || differ(now.Version, next.Version) {
		r.switchTo(next)
	}
	known := &r.dump.Runtime
	known.PID, known.Major, known.Version = cmp.Or(known.PID, next.PID), cmp.Or(known.Major, next.Major), cmp.Or(known.Version, next.Version)
}

// maxProcesses bounds the processes of one stream.
const maxProcesses = 10_000

func (r *dumpBuilder) switchTo(runtime graph.Runtime) {
	full := len(r.dumps) == maxProcesses
	if !full {
		r.byRuntime[r.dump.Runtime] = r.dump
	}
	if r.dump = r.byRuntime[runtime]; r.dump != nil {
		return
	}
	if r.dump = graph.NewDump(r.format, graph.JVM); full {
		java.LoseOnce(r.dumps[0], "there are dumps of more than 10,000 processes; the later ones are left out")
	} else {
		r.dumps = append(r.dumps, r.dump)
	}
}

func differ[T comparable](a, b T) bool {
	var unknown T
	return a != b && a != unknown && b != unknown
}

func (r *dumpBuilder) begin(evidence graph.Evidence, at time.Time) {
	r.snapshot, r.locks, r.madeUp = graph.NewBuilder(evidence|graph.Identities), lockOwners{}, nil
	r.snapshot.Time, r.added, r.dump.Ended = at, 0, false
}

// makeUpID returns an id that is the same in the next dump, for dialects that print none.
func (r *dumpBuilder) makeUpID(name []byte, nativeID uint64) graph.TaskID {
	if r.madeUp == nil {
		r.madeUp = map[graph.TaskID]int{}
	}
	first := nameID(name, nativeID, 0)
	r.madeUp[first]++
	return nameID(name, nativeID, r.madeUp[first]-1)
}

// nameID is the made-up id of a thread that has this many namesakes before it.
func nameID(name []byte, nativeID uint64, namesakes int) graph.TaskID {
	return java.MadeUpID(xxhash.Sum64(name) ^ nativeID<<20 + uint64(namesakes))
}

func (r *dumpBuilder) add(t *thread) {
	symbols := r.dump.Symbols
	facts := r.facts.of(symbols, t.stack)
	if t.kind == graph.UnknownKind {
		t.kind = graph.PlatformThread
		if facts.virtual || t.stack == 0 && !isStacklessByNature(symbols.String(t.Name.Stem)) {
			t.kind = graph.VirtualThread
		}
	}
	if t.runsNoJava() || facts.writesDump {
		t.flags |= graph.System
	}
	shape := t.shape(facts, r.dump.Runtime.Major)
	if shape.Flags.Has(graph.Carrier) {
		t.awaited = lock{}
	} else if t.waitMode != parking && t.awaited.address == 0 && facts.inObjectWait && len(t.held) > 0 && t.held[0].frame != 0 {
		t.awaited.address = t.held[0].address // HotSpot cannot always name the object of a wait, but still lists it as locked.
	}
	t.Group, t.Awaits, t.RuntimeState = r.snapshot.Group(shape), t.awaited.address, runtimeStates[t.state]
	if r.added++; len(t.held) == 0 && t.carrier == 0 && tasklimit.CountInstead(r.snapshot, t.Task) {
		return
	}
	index := r.snapshot.AddTask(t.Task)
	r.locks.addHeld(r.snapshot.Snapshot, index, t)
	r.addSocket(t, index, shape.Wait)
	if t.carrier != 0 {
		r.snapshot.Mounts = append(r.snapshot.Mounts, graph.Mount{Task: t.ID, Carrier: t.carrier})
	}
}

// end finishes the open snapshot, if there is one.
func (r *dumpBuilder) end() {
	switch {
	case r.snapshot == nil:
	case len(r.snapshot.Tasks) == 0:
		java.LoseOnce(r.dump, "a dump ends before its first thread")
	default:
		r.locks.resolveClaims(r.snapshot.Snapshot)
		java.AddSnapshot(r.dump, r.snapshot.Snapshot)
	}
	r.snapshot = nil
}

// lose records damage in which threads may have been lost.
func (r *dumpBuilder) lose(message string) {
	if r.loseDetail(message); r.snapshot != nil {
		r.snapshot.Partial = true
	}
}

// loseDetail records damage at the last thread that was read.
func (r *dumpBuilder) loseDetail(message string) {
	place := ""
	if r.snapshot != nil && len(r.snapshot.Tasks) > 0 {
		place = "entry " + strconv.Itoa(r.added)
		if earlier := len(r.dump.Snapshots); earlier > 0 {
			place += " of dump " + strconv.Itoa(earlier+1)
		}
	}
	r.dump.Lose(place, message)
}

func (r *dumpBuilder) close() []*graph.Dump {
	r.end()
	return slices.DeleteFunc(r.dumps, func(d *graph.Dump) bool {
		return len(d.Snapshots)+len(d.Problems) == 0 && d.Scheduler == nil
	})
}

// firstLockOwnerJDK is the release from which Thread.dump_to_file names a ReentrantLock's owner.
const firstLockOwnerJDK = 26

// addFromFile adds a thread of Thread.dump_to_file, whose two formats gained states, kinds and
// locks at once. Older ones leave the kind to be told from the stack.
func (r *dumpBuilder) addFromFile(t *thread) {
	if t.state != unstated {
		t.kind = cmp.Or(t.kind, graph.PlatformThread)
		r.snapshot.Evidence |= graph.MonitorOwners
		if r.dump.Runtime.Major >= firstLockOwnerJDK {
			r.snapshot.Evidence |= graph.LockOwners
		}
	}
	r.add(t)
}

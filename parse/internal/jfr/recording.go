package jfr

import (
	"strconv"
	"time"

	"taskdump/graph"
)

// A jvm merges the chunks of one process into one recording.
type jvm struct {
	dump      *graph.Dump
	recording graph.Recording
	id        jvmID
	clockZero time.Time // of the latest chunk
	facts     facts
	waits     map[graph.WaitKey]int // an index into recording.Waits
	peers     knownPeers
	threads   lifetimeTracker
	dumps     []embeddedDump
}

// A jvmID tells JVMs apart. It is zero for a chunk without a JVMInformation event.
type jvmID struct {
	pid   int
	start uint64
}

func newJVM() *jvm {
	j := &jvm{dump: graph.NewDump(format, graph.JVM), waits: map[graph.WaitKey]int{}, peers: knownPeers{}, threads: newLifetimeTracker()}
	j.dump.Events = map[string]int64{}
	return j
}

func (j *jvm) empty() bool { return j.recording.Start.IsZero() }

func (j *jvm) end() time.Time { return j.recording.Start.Add(j.recording.Window) }

func (j *jvm) add(s *summary) {
	for _, loss := range s.losses {
		j.dump.Lose("chunk "+strconv.Itoa(s.number), loss)
	}
	if s.process == nil {
		return
	}
	// Absorbing moves the chunk's recording into our symbols; it is then merged into ours.
	part := s.process.Recordings[0]
	j.dump.Absorb(s.process)
	j.dump.Recordings = nil

	r, end := &j.recording, part.Start.Add(part.Window)
	if !j.empty() && j.end().After(end) {
		end = j.end()
	}
	if j.empty() || part.Start.Before(r.Start) {
		r.Start = part.Start
	}
	r.Window, j.clockZero = end.Sub(r.Start), s.clockZero
	// Idle carriers exit and are replaced, so a sum over a long recording would mean nothing.
	r.Carriers = max(r.Carriers, part.Carriers)

	for i := range part.Waits {
		wait := &part.Waits[i]
		wait.Peer = j.peers.admit(j.dump.Symbols, wait.Stack, s.peers[i])
		if at, ok := j.waits[wait.WaitKey]; ok {
			r.Waits[at].Merge(wait)
		} else {
			j.waits[wait.WaitKey], r.Waits = len(r.Waits), append(r.Waits, *wait)
		}
	}
	for name, count := range s.events {
		j.dump.Events[name] += count
	}
	j.facts.merge(&s.facts)
	j.threads.add(s, part.Lifetimes)
	j.dumps = keepFirstAndLast(append(j.dumps, s.dumps...))
}

func (j *jvm) finish() *graph.Dump {
	if !j.empty() {
		// A copy, so that the result does not keep the tracker alive.
		r := j.recording
		j.facts.describe(&r)
		r.Lifetimes = j.threads.lifetimes(j.dump.Symbols, &r, &j.facts)
		r.Snapshots = snapshots(j.dumps, j.dump.Process)
		j.dump.Recordings = []*graph.Recording{&r}
	}
	return j.dump
}

// A chunk that does not name its JVM is taken for the same process as the one before if it starts
// where that ends, or if their clocks were started at the same moment. Async-profiler also appends
// the JVM's own recording of the same stretch to its chunks.
const (
	maxChunkGap  = 100 * time.Millisecond
	maxClockSkew = 10 * time.Millisecond
)

func (j *jvm) continuedBy(s *summary) bool {
	start := s.process.Recordings[0].Start
	return start.Sub(j.end()).Abs() <= maxChunkGap || start.Sub(j.recording.Start).Abs() <= maxChunkGap ||
		s.clockZero.Sub(j.clockZero).Abs() <= maxClockSkew
}

// A jvmSorter sorts chunks by the JVM that wrote them.
type jvmSorter struct {
	jvms    []*jvm // in order of first appearance
	known   map[jvmID]*jvm
	current *jvm
}

func (f *jvmSorter) add(s *summary) {
	id, j := jvmID{s.runtime.PID, s.jvmStart}, f.current
	named := id != jvmID{}
	switch {
	case f.known[id] != nil:
		j = f.known[id]
	case j != nil && (s.process == nil || j.empty()):
	case j == nil, named && j.id != jvmID{}, !j.continuedBy(s):
		j = newJVM()
		f.jvms = append(f.jvms, j)
	}
	if named {
		if f.known == nil {
			f.known = map[jvmID]*jvm{}
		}
		j.id, f.known[id] = id, j
	}
	f.current = j
	j.add(s)
}

func (f *jvmSorter) dumps() []*graph.Dump {
	dumps := make([]*graph.Dump, len(f.jvms))
	for i, j := range f.jvms {
		dumps[i] = j.finish()
	}
	return dumps
}

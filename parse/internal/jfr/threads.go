package jfr

import (
	"bytes"

	"taskdump/graph"
)

// A threadLife is what one chunk shows of one thread. It holds no pointers.
type threadLife struct {
	id        graph.TaskID // zero for the JVM's own threads
	startedAt int64        // nanoseconds since 1970
	lastAt    int64        // when its last wait ended
	stem      graph.StringID

	creator, last graph.StackID
	kind          graph.TaskKind
	started       bool
	ended         bool
}

// seen notes where the thread waited until some moment. Events are not in time order.
func (l *threadLife) seen(at graph.StackID, until int64) {
	if at != 0 && until >= l.lastAt {
		l.last, l.lastAt = at, until
	}
}

// A threadTable holds the threads that the events of one chunk name.
type threadTable struct {
	*constants
	threads *class
	lives   []threadLife // in order of first appearance; the first stands for every unknown key

	// Stems stay out of the process's symbols for now: each thread may have one of its own.
	stems   *graph.Symbols
	scratch []byte

	lastKey   uint64 // events come in runs from one thread
	lastIndex uint32

	named map[uint64]bool // the keys that pinned events give as carriers
}

func newThreadTable(k *constants) *threadTable {
	ts := &threadTable{constants: k, threads: k.pooled(threadType), stems: graph.NewSymbols(), named: map[uint64]bool{}}
	ts.lives = make([]threadLife, 1, 1+ts.threads.pool.used)
	return ts
}

// byKey returns a thread. The pointer is good until the next call.
func (ts *threadTable) byKey(key uint64) *threadLife {
	index := ts.index(key)
	return &ts.lives[index]
}

func (ts *threadTable) index(key uint64) uint32 {
	if key != ts.lastKey || ts.lastIndex == 0 {
		ts.lastKey, ts.lastIndex = key, ts.threads.pool.resolve(key, ts.readThread)
	}
	return ts.lastIndex
}

// readThread adds a life and returns its index.
func (ts *threadTable) readThread(entry *constant) int {
	var r row
	ts.load(ts.threads, entry, &r)
	l := threadLife{id: graph.TaskID(r[colThreadID]), kind: graph.PlatformThread}
	if r[colVirtual] != 0 {
		l.kind = graph.VirtualThread
	}
	l.stem = ts.stemOf(l.kind, ts.name(ts.threads, &r, colJavaName))
	ts.lives = append(ts.lives, l)
	return len(ts.lives) - 1
}

// stemOf names the family of a thread. Platform threads lose all their numbers, so that the
// workers of many leaked executors are one family.
func (ts *threadTable) stemOf(kind graph.TaskKind, name []byte) graph.StringID {
	if len(name) == 0 {
		return 0
	}
	if kind == graph.VirtualThread {
		return ts.stems.InternName(name).Stem
	}
	ts.scratch = ts.scratch[:0]
	for i, b := range name {
		if b-'0' > 9 {
			ts.scratch = append(ts.scratch, b)
		} else if i == 0 || name[i-1]-'0' > 9 {
			ts.scratch = append(ts.scratch, '#')
		}
	}
	return ts.stems.InternBytes(ts.scratch)
}

// virtual returns the subject of a start or end event. The event gives its id, so it is matched
// even if the chunk's thread constants are lost.
func (ts *threadTable) virtual(r *row) *threadLife {
	l := ts.byKey(r[colEventThread])
	if id := graph.TaskID(r[colThreadID]); l.id != id {
		if len(ts.lives) > maxConstants {
			return &ts.lives[0]
		}
		ts.lives = append(ts.lives, threadLife{id: id, kind: graph.VirtualThread})
		l = &ts.lives[len(ts.lives)-1]
	}
	return l
}

// carriers counts the threads that pinned events name as carriers, and the scheduler's workers.
func (ts *threadTable) carriers() (count int) {
	groups := ts.pooled(groupType)
	ofCarriers := map[uint64]bool{}
	for group := range groups.pool.all {
		var r row
		ts.load(groups, group, &r)
		ofCarriers[group.key] = string(ts.name(groups, &r, colName)) == "CarrierThreads"
	}
	for thread := range ts.threads.pool.all {
		if thread.resolved != 0 && ts.lives[thread.resolved-1].kind == graph.VirtualThread {
			continue
		}
		var r row
		ts.load(ts.threads, thread, &r)
		// The scheduler's timer thread can be in the group too.
		if ts.named[thread.key] ||
			ofCarriers[r[colGroup]] && bytes.Contains(ts.name(ts.threads, &r, colJavaName), []byte("-worker-")) {
			count++
		}
	}
	return count
}

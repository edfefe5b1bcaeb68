package jfr

import (
	"bytes"

	"taskdump/graph"
)

// A life is what one chunk shows of one thread, apart from stacks.
type life struct {
	id             graph.TaskID
	stem           string // set if it started
	startedAt      int64  // nanoseconds since 1970
	kind           graph.TaskKind
	started, ended bool
}

// A thread gathers the events of one thread in one chunk.
type thread struct {
	life
	key           uint64
	creator, last graph.StackID
	lastAt        int64
	carrier       bool
}

// seen notes where the thread waited until some moment. Events are not in time order.
func (t *thread) seen(at graph.StackID, until int64) {
	if at != 0 && until >= t.lastAt {
		t.last, t.lastAt = at, until
	}
}

// A threadTable holds the threads that the events of one chunk name.
type threadTable struct {
	*constants
	all    []*thread // in order of first appearance
	keys   map[uint64]*thread
	ids    map[graph.TaskID]*thread
	recent [1 << recentBits]*thread // a cache in front of keys
	spare  []thread
	groups map[uint64]bool // whether a thread group is that of the carriers
}

func newThreadTable(k *constants) *threadTable {
	return &threadTable{constants: k, keys: map[uint64]*thread{}, ids: map[graph.TaskID]*thread{}, groups: map[uint64]bool{}}
}

func (ts *threadTable) byKey(key uint64) *thread {
	recent := &ts.recent[scatter(key, recentBits)]
	if *recent == nil || (*recent).key != key {
		*recent = ts.resolve(key)
	}
	return *recent
}

func (ts *threadTable) resolve(key uint64) *thread {
	t := ts.keys[key]
	if t != nil {
		return t
	}
	r, declared := ts.lookUp(threadType, key)
	t = ts.byID(graph.TaskID(r[colThreadID]))
	switch t.key, ts.keys[key] = key, t; {
	case r[colVirtual] != 0:
		t.kind = graph.VirtualThread
	case declared != nil:
		t.kind = graph.PlatformThread
	}
	return t
}

// byID returns the thread with a Java id. The JVM's own threads have none, and are each new.
func (ts *threadTable) byID(id graph.TaskID) *thread {
	t := ts.ids[id]
	if t == nil {
		if len(ts.spare) == 0 {
			ts.spare = make([]thread, min(len(ts.all)+1, 1024))
		}
		t, ts.spare = &ts.spare[0], ts.spare[1:]
		if t.id, ts.all = id, append(ts.all, t); id != 0 {
			ts.ids[id] = t
		}
	}
	return t
}

// virtual returns the subject of a start or end event. The event gives its id, so it is matched
// even if the chunk's thread constants are lost.
func (ts *threadTable) virtual(r *row) *thread {
	t := ts.byKey(r[colEventThread])
	if id := graph.TaskID(r[colThreadID]); t.id != id {
		t = ts.byID(id)
	}
	t.kind = graph.VirtualThread
	return t
}

// carriers counts the threads that pinned events name as carriers, and the scheduler's workers.
func (ts *threadTable) carriers() (count int) {
	if declared := ts.schema.byName[threadType]; declared != nil {
		for key := range declared.pool {
			t := ts.keys[key]
			if t != nil && t.kind == graph.VirtualThread {
				continue
			}
			// The scheduler's timer thread can be in the group too.
			r, _ := ts.lookUp(threadType, key)
			if t != nil && t.carrier ||
				ts.ofCarriers(r[colGroup]) && bytes.Contains(ts.name(declared, &r, colJavaName), []byte("-worker-")) {
				count++
			}
		}
	}
	return count
}

func (ts *threadTable) ofCarriers(group uint64) bool {
	is, ok := ts.groups[group]
	if !ok {
		r, t := ts.lookUp(groupType, group)
		is = string(ts.name(t, &r, colName)) == "CarrierThreads"
		ts.groups[group] = is
	}
	return is
}

// lives returns the threads that have an id, and at the same index the stacks of each.
func (ts *threadTable) lives() ([]life, []graph.Lifetime) {
	lives, stacks := make([]life, 0, len(ts.all)), make([]graph.Lifetime, 0, len(ts.all))
	// Stems stay out of the process's symbols for now: each thread may have one of its own.
	stems := graph.NewSymbols()
	for _, t := range ts.all {
		if t.id == 0 {
			continue
		}
		if t.started {
			r, declared := ts.lookUp(threadType, t.key)
			t.stem = stemOf(stems, t.kind, ts.name(declared, &r, colJavaName))
		}
		lives, stacks = append(lives, t.life), append(stacks, graph.Lifetime{Creator: t.creator, Stack: t.last})
	}
	return lives, stacks
}

// stemOf names the family of a thread. Platform threads lose all their numbers, so that the
// workers of many leaked executors are one family.
func stemOf(stems *graph.Symbols, kind graph.TaskKind, name []byte) string {
	if kind == graph.VirtualThread {
		return stems.String(stems.InternName(name).Stem)
	}
	var stem []byte
	for i, b := range name {
		if b-'0' > 9 {
			stem = append(stem, b)
		} else if i == 0 || name[i-1]-'0' > 9 {
			stem = append(stem, '#')
		}
	}
	return stems.String(stems.InternBytes(stem))
}

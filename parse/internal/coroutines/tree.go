package coroutines

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/cespare/xxhash/v2"

	"taskdump/graph"
	"taskdump/parse/internal/java"
)

// maxCoroutines bounds what a tree's multipliers can add up to. No heap holds as many.
const maxCoroutines = 1 << 30

// A tree is a recorder for the formats that indent each job below its parent.
type tree struct {
	dumpBuilder
	path  []ancestor
	seen  map[graph.TaskID]uint64 // how often each id has come up in this snapshot
	total int
}

type ancestor struct {
	indent int
	id     graph.TaskID
	copies int
}

// A node is one line of a tree. One without a state is a scope or a plain job, and no task.
type node struct {
	job
	state  state
	indent int
	copies uint64 // how many of it each copy of its parent has
}

// cutIndent returns the width of line's indentation, and the rest without white space around it.
func cutIndent(line []byte) (indent int, rest []byte) {
	const tabWidth = 8
	rest = bytes.TrimLeft(line, " \t")
	space := line[:len(line)-len(rest)]
	return len(space) + (tabWidth-1)*bytes.Count(space, []byte("\t")), bytes.TrimSpace(rest)
}

func (t *tree) beginTree(evidence graph.Evidence) {
	t.beginDump(evidence|graph.Creators|graph.Identities, time.Time{})
	t.path, t.seen, t.total = t.path[:0], map[graph.TaskID]uint64{}, 0
}

func (t *tree) add(n node) {
	t.endCoroutine()
	for len(t.path) > 0 && t.path[len(t.path)-1].indent >= n.indent {
		t.path = t.path[:len(t.path)-1]
	}
	parent := ancestor{copies: 1}
	if len(t.path) > 0 {
		parent = t.path[len(t.path)-1]
	}
	copies := int(min(min(n.copies, maxCoroutines)*uint64(parent.copies), maxCoroutines))
	if n.state != noState && (n.id == 0 || copies > 1) {
		t.snapshot.Evidence &^= graph.Identities
	}
	if n.id == 0 {
		n.id = t.placeID(parent.id, n.job)
	} else {
		t.seen[n.id]++
	}
	t.path = append(t.path, ancestor{n.indent, n.id, copies})
	if n.state == noState {
		return
	}
	if copies >= maxCoroutines-t.total {
		t.lose("a multiplier is too large to be true, and is left out")
		copies = 1
	}
	t.total += copies
	t.beginCoroutine(n.job, n.state, copies)
	t.open.Parent = parent.id
}

// placeID makes up an id from a job's place in the tree, so that its children can refer to it.
func (t *tree) placeID(parent graph.TaskID, j job) graph.TaskID {
	var key [32]byte
	for i, part := range [...]uint64{uint64(parent), xxhash.Sum64(j.name), xxhash.Sum64(j.class)} {
		binary.LittleEndian.PutUint64(key[8*i:], part)
	}
	first := java.MadeUpID(xxhash.Sum64(key[:]))
	t.seen[first]++
	binary.LittleEndian.PutUint64(key[24:], t.seen[first])
	return java.MadeUpID(xxhash.Sum64(key[:]))
}

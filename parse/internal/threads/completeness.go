package threads

import (
	"fmt"

	"taskdump/graph"
	"taskdump/parse/internal/java"
	"taskdump/parse/internal/text"
)

// What shows that a list of threads is whole, although no line of it is damaged.

// Every HotSpot JVM has exactly one thread of this name, and it is among the oldest.
const referenceHandler = "Reference Handler"

// An oldestThreads is what the names of the open dump's threads have shown.
type oldestThreads struct {
	handlers  int
	fromStart bool // it begins with the JVM's oldest threads
}

func (l *listing) noteOldest(name []byte) {
	const oldest = 3
	if string(name) != referenceHandler {
		return
	}
	l.oldestThreads.fromStart = l.oldestThreads.fromStart || l.added < oldest
	if l.oldestThreads.handlers++; l.oldestThreads.handlers == 2 {
		l.lose("the threads of two dumps are in one list: the second has lost its start, or " + text.Mixed)
	}
}

// checkStart is for a dump that lacks the lines which its format begins with. One thread alone is
// an excerpt, and claims no more.
func (l *listing) checkStart() {
	if l.snapshot != nil && l.snapshot.Evidence.Has(graph.AllTasks) && !l.oldestThreads.fromStart {
		l.snapshot.Partial = true
		java.LoseOnce(l.dump, "the start of the dump is missing, so it may list only some of the threads")
	}
}

// firstEndMarkJDK is the release from which HotSpot ends a dump with its JNI references.
const firstEndMarkJDK = 6

// A threadCount compares HotSpot's threads with what it says of them.
type threadCount struct {
	stated, listed uint64 // Java threads; from JDK 10 their number stands before them
	vmThreads      bool   // the VM's own have begun, which follow all others
	lastOfOldJDK   bool   // the one has come that ends a dump without an end mark
}

func (t *threadCount) add(h *header) {
	switch {
	case h.id != 0, hasPrefix(h.name, "<no-name"): // That one is still attaching.
		t.listed++
	case string(h.name) == "VM Thread":
		t.vmThreads = true
	case string(h.name) == "VM Periodic Task Thread":
		t.vmThreads, t.lastOfOldJDK = true, true
	}
}

func (t *threadCount) complete() bool { return t.vmThreads && t.stated > 0 && t.listed == t.stated }

func (p *jstackParser) checkThreadCount() {
	if t := p.threadCount; t.stated > 0 && t.listed != t.stated && (p.ended || t.vmThreads) {
		p.snapshot.Partial = true
		p.dump.Lose("", fmt.Sprintf("the dump lists %d Java threads and gives their number as %d: lines are missing, or %s", t.listed, t.stated, text.Mixed))
	}
}

package java

import (
	"math/bits"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// Some formats have neither a total nor an end, and any frame can follow any other. If two
// processes write such dumps to one log at once, only the layout and the ids show it.

// A layout is where the blank lines of one dump stand. A log may drop or double them, but then all alike.
type layout struct {
	stacks            int
	parted, unparted  bool // a header has come after a blank line, or without one
	spaced, compacted bool // a stack has had blank lines in it, or none
}

// NoteHeader looks back from a header, before its stack is begun.
func (s *Scanner) NoteHeader() {
	l := &s.layout
	if l.stacks++; l.stacks == 1 {
		return
	}
	l.parted, l.unparted = l.parted || s.afterBlank, l.unparted || !s.afterBlank
	if len(s.Stack) > 0 {
		l.spaced, l.compacted = l.spaced || s.spaced, l.compacted || !s.spaced
	}
}

// Mixed reports whether the stacks since the last call, which gave tasks, are not those of one whole dump.
func (s *Scanner) Mixed(tasks []graph.Task) bool {
	l := s.layout
	s.layout = layout{}
	return l.parted && l.unparted || l.spaced && l.compacted || repeatIDs(tasks)
}

// repeatIDs looks at a sample. An identity hash does repeat, but a few times in 100,000.
func repeatIDs(tasks []graph.Task) bool {
	const sample, rare = 1 << 10, 200
	mask := graph.TaskID(1)<<bits.Len(uint(len(tasks)/sample)) - 1
	seen, repeats := make(map[graph.TaskID]bool, min(len(tasks), sample)), 0
	for i := range tasks {
		if id := tasks[i].ID; id != 0 && id&mask == 0 {
			if seen[id] {
				repeats++
			}
			seen[id] = true
		}
	}
	return repeats > 1+len(seen)/rare
}

// LoseToMixing marks the newest snapshot, and the one before it, whose rest it may hold.
func LoseToMixing(dump *graph.Dump, newest *graph.Snapshot) {
	LoseOnce(dump, "stacks may be mixed up: lines are missing from a dump, or "+text.Mixed)
	newest.Partial = true
	for i := len(dump.Snapshots) - 1; i >= 0; i-- {
		if earlier := dump.Snapshots[i]; earlier != newest {
			earlier.Partial = true
			break
		}
	}
}

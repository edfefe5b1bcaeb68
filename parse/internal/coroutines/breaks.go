package coroutines

import (
	"bytes"
	"slices"
	"strings"

	"taskdump/parse/internal/java"
	"taskdump/parse/internal/rejoin"
)

// syntax tells a line that was broken at a margin from a whole one, in all three formats.
var syntax = []*rejoin.Syntax{java.FrameSyntax, {
	Headers: []string{entryMark, `"`, "-"},
	GoesOn:  func(r rejoin.Rows) bool { return rejoin.HasPrefix(r.Next, "at line") },
	LacksSpace: func(row, next []byte) bool {
		return bytes.HasSuffix(row, []byte(",")) && rejoin.HasPrefix(next, "state: ") || rejoin.HasPrefix(next, "SUSPENDED", "RUNNING", "CREATED") ||
			stopsBeforeFrame(row) || endsStaleNote(next)
	},
	Piece: func(row []byte) bool { return stopsBeforeFrame(row) || endsStaleNote(row) },
}}

// stopsBeforeFrame recognizes a line of a job tree that ends at a word between its job and its frame.
func stopsBeforeFrame(row []byte) bool {
	_, rest, found := bytes.Cut(row, []byte("}, continuation"))
	if words, stated := bytes.CutPrefix(rest, []byte(" is ")); stated {
		_, rest = cutState(words)
	}
	return found && slices.Contains([]string{"", " is", " at", " at line"}, string(rest))
}

// endsStaleNote recognizes the last words of staleNote.
func endsStaleNote(row []byte) bool {
	return len(row) <= len(staleNote) && strings.HasSuffix(" "+staleNote, " "+string(row))
}

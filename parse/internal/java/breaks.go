package java

import (
	"bytes"
	"slices"

	"taskdump/parse/internal/rejoin"
)

// FrameSyntax tells a frame that was broken at a margin from a whole one.
var FrameSyntax = &rejoin.Syntax{
	Starts: []string{"at ", "- "},
	Ends: func(r rejoin.Rows) bool {
		startsWord := r.Next[0]|0x20-'a' < 26 || r.Next[0]-'0' <= 9
		return rejoin.HasPrefix(r.Line, "at ", "- ") && r.Line[len(r.Line)-1] == ')' && startsWord
	},
	Cut: func(r rejoin.Rows) bool {
		return bytes.IndexByte(r.Line, ')') < 0 && rejoin.HasPrefix(bytes.TrimLeft(slices.Concat(r.Line, r.Next), " \t"), "at ")
	},
	LacksSpace: func(row, next []byte) bool {
		return string(bytes.TrimSpace(row)) == "at" || rejoin.HasPrefix(next, "Method)", "Source)")
	},
	Piece: func(row []byte) bool {
		return string(row) == "at" || string(row) == "Method)" || string(row) == "Source)"
	},
}

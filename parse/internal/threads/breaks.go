package threads

import (
	"bytes"
	"slices"

	"taskdump/parse/internal/rejoin"
)

// What tells a line that was broken at a margin from a whole one. Frames are left to package java.

// headerTails follow a space in a thread's header, and start no line.
var headerTails = []string{"tid=0x", "nid=", "elapsed="}

var jstackSyntax = &rejoin.Syntax{
	Headers: []string{`"`, "-"},
	GoesOn:  func(r rejoin.Rows) bool { return hasPrefix(r.Next, "held by ") },
	Cut: func(r rejoin.Rows) bool {
		closes := func(b []byte) bool { return bytes.HasSuffix(bytes.TrimSpace(b), []byte("]")) }
		hasID := func(b []byte) bool { return bytes.Contains(b, []byte(" nid=")) }
		return bytes.Contains(r.Line, []byte("prio=")) && (closes(r.Next) && !closes(r.Line) || hasID(slices.Concat(r.Line, r.Next)) && !hasID(r.Line) && !hasID(r.Next))
	},
	Gapped: func(r rejoin.Rows) rejoin.LineBreak {
		if r.Full && hasPrefix(bytes.TrimSpace(r.Next), "[0x") { // Two spaces stand before a header's last field.
			return rejoin.LikelyBreak
		}
		return rejoin.LineEnd
	},
	LacksSpace: func(row, next []byte) bool {
		return hasPrefix(next, headerTails...) || hasPrefix(row, `"`) && hasPrefix(next, "os_prio=", "cpu=")
	},
	Piece: func(row []byte) bool {
		// JFR's sampler has a header without a name.
		return hasPrefix(row, headerTails...) || !hasPrefix(row, `"`, "os_prio=") && bytes.Contains(row, []byte(" nid="))
	},
}

var javacoreSyntax = &rejoin.Syntax{
	Starts: []string{"NULL"},
	Tagged: func(line []byte) bool {
		const length = len("1TISIG")
		return len(line) >= length && line[0]-'0' <= 9 && !bytes.ContainsFunc(line[1:length], func(r rune) bool { return r < 'A' || r > 'Z' })
	},
}

// The end of `Checker - Thread Thread[name] has been blocked` looks like a whole warning, but lacks the time.
var vertxSyntax = &rejoin.Syntax{
	GoesOn: func(r rejoin.Rows) bool {
		return bytes.HasSuffix(r.Line, []byte(" Thread")) && hasPrefix(r.Next, "Thread[") ||
			bytes.HasSuffix(r.Line, []byte(" -")) && hasPrefix(r.Next, "Thread ")
	},
}

var pinSyntax = &rejoin.Syntax{
	LacksSpace: func(_, next []byte) bool { return hasPrefix(next, "<== ", "monitors:") },
}

package pprof

import (
	"bytes"
	"slices"

	"taskdump/parse/internal/rejoin"
	"taskdump/parse/internal/text"
)

// What tells a line that was broken at a margin from a whole one.

// tracebackTails follow a space in a line of a traceback, and start none.
var tracebackTails = []string{"+0x", "in goroutine ", "fp=0x", "sp=0x"}

var tracebackSyntax = &rejoin.Syntax{
	GoesOn: func(r rejoin.Rows) bool { return endsInLocation(r.Line) && isLocationEnd(r.Next) },
	Ends: func(r rejoin.Rows) bool {
		return endsInLocation(r.Line) || r.Mailed && hasSuffix(r.Line, "]:") || hasSuffix(r.Line, ")") && r.Next[0] == '/'
	},
	Cut: func(r rejoin.Rows) bool {
		whole := bytes.TrimRight(slices.Concat(r.Line, r.Next), " \t")
		_, rest, numbered := text.Uint(r.Next, 10)
		return endsInLocation(whole) && (isLocationEnd(r.Next) || r.Prefixed || isIndented(r.Line)) ||
			has(whole, inGoroutine) && (!has(r.Line, inGoroutine) || numbered && len(rest) == 0) && !has(r.Next, createdBy)
	},
	LacksSpace: func(row, next []byte) bool {
		// No argument has leading zeros, but the addresses that jstack lists in rows do.
		inArguments := hasSuffix(row, ",") && rejoin.HasPrefix(next, "0x", "{0x", "{{0x") && !hasPrefix(next, "0x0000")
		return inArguments || hasPrefix(next, "pc=0x") && (has(row, "sp=0x") || has(row, "addr=0x")) || rejoin.HasPrefix(next, tracebackTails...)
	},
	Piece: func(row []byte) bool { return rejoin.HasPrefix(row, tracebackTails...) },
}

var profileSyntax = &rejoin.Syntax{
	Starts: []string{"# ", "#\t"},
	Gapped: func(r rejoin.Rows) rejoin.LineBreak {
		switch {
		case r.Next[0] == '#' || !isCutProfileFrame(r.Line, r.Prefixed):
			return rejoin.LineEnd
		case endsInLocation(bytes.TrimRight(r.Next, " \t")):
			return rejoin.SureBreak
		}
		return rejoin.LikelyBreak
	},
}

var delveSyntax = &rejoin.Syntax{
	GoesOn: func(r rejoin.Rows) bool {
		return rejoin.HasPrefix(r.Line, delveKeyword, "* "+delveKeyword) && has(r.Line, " - ") && !opensDelve(r.Line)
	},
}

// endsInLocation recognizes `file.go:41 +0x1c`, whole or cut after the first digit.
func endsInLocation(line []byte) bool {
	colon := bytes.LastIndexByte(line, ':')
	return colon > 0 && line[colon-1]|0x20-'a' < 26 && colon < len(line)-1 && line[colon+1]-'0' <= 9 && isLocationEnd(line[colon+1:])
}

func isLocationEnd(b []byte) bool { return len(bytes.Trim(b, "0123456789abcdef +xsp=")) == 0 }

// isCutProfileFrame recognizes `# 0x6bbe88 main.work+0x2a /src/main.go:20` without its line number.
func isCutProfileFrame(line []byte, prefixed bool) bool {
	if prefixed {
		line = line[max(bytes.IndexByte(line[:min(len(line), text.MaxPrefix)], '#'), 0):]
	}
	return len(line) > 1 && line[0] == '#' && isIndented(line[1:]) && hasPrefix(bytes.TrimLeft(line[1:], " \t"), "0x") &&
		!endsInLocation(bytes.TrimRight(line, " \t"))
}

// Package text finds dumps in a stream of lines and hands each line to the parser that it belongs
// to. The parsers of all line-based formats share it, so none of them knows about buffers, logs
// or wrappings.
//
// A scanner hands clean lines to a parser in large windows, and skims the text between dumps for
// the formats' keywords. When it meets a line of a dump that is wrapped, it learns an envelope from
// that line: a prefix, a record of a structured log, or noise such as colour. It then opens every
// line and passes the content to a further scanner, so wrappings combine in any order. Each writer
// that an envelope names, such as a pod, gets a router with parsers of its own. Lines that
// were broken at a margin are joined by package rejoin, before or between any of these steps.
package text

import (
	"taskdump/graph"
	"taskdump/parse/internal/rejoin"
)

// Mixed ends a problem that has this as one of its possible causes.
const Mixed = "two processes wrote to this log at once"

// A Format is a line-based dump format.
type Format struct {
	// Keywords are literal strings, at least one of which is in every line that Opens accepts. They
	// let a long log be searched quickly, and a line be found behind an unknown prefix. A keyword that
	// ordinary log lines have too makes the search slow.
	Keywords []string

	// Opens reports whether line, without its line end, can be the first line of a dump or of a
	// fragment of one: a banner or a task's header. It is strict, so that prose and ordinary log
	// lines never pass, but allows leading white space.
	Opens func(line []byte) bool

	// Syntax tells its lines from the rows into which a terminal or a mail program breaks them.
	Syntax []*rejoin.Syntax

	// New returns a parser for one stream.
	New func() Parser
}

// A Parser reads the dumps of one format from one stream. Lines are pushed to it, so it keeps its
// place between calls and can resume after lines that were not its own.
type Parser interface {
	// Take consumes the lines at the front of window that belong to this format, and returns their
	// length in bytes. It stops before the first line that does not; that line is then offered to
	// other formats or dropped, and Take is called again with what follows. Zero is a valid answer.
	//
	// The window holds whole lines, each ending in "\n" or "\r\n" except the last of the stream. It
	// can end anywhere in a dump, can be a single line, and is valid only during the call.
	//
	// Before the line that opens its format, a parser is offered the few just before it that could
	// be a bare pid, time or version.
	Take(window []byte) int

	// Close returns what was read: one dump for each process, with a snapshot for each moment.
	Close() []*graph.Dump
}

// A TimedParser needs the times that were taken off its lines to tell one moment from the next.
type TimedParser interface {
	Parser

	// LoggedAt is called before Take with text that starts with the time, and is empty if none is known.
	// It is valid until Take returns.
	LoggedAt(clock []byte)
}

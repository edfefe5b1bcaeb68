// Package pprof reads what a Go program prints about its goroutines.
//
// Tracebacks (debug=2, runtime.Stack, panics, fatal errors, signals, goleak) list goroutines one by
// one. A tracebackParser turns their lines into goroutines, and a dumpSplitter sorts those into snapshots
// and runs of the program.
//
// Profiles (goroutine, goroutineleak, block, mutex) count by stack. Their text is read here, and their
// binary form in package protobuf. Both become samples before they become a snapshot or a recording.
//
// The Delve debugger lists goroutines in a form of its own.
package pprof

import (
	"taskdump/parse/internal/rejoin"
	"taskdump/parse/internal/text"
)

// Traceback is the form that lists goroutines one by one.
var Traceback = text.Format{
	Keywords: []string{"goroutine", "panic: ", "fatal error: ", "SIG", "Exception 0x", "pthread_create failed"},
	Opens:    opensTraceback,
	Syntax:   []*rejoin.Syntax{tracebackSyntax},
	New:      func() text.Parser { return newTracebackParser() },
}

// Formats are the text forms: tracebacks, debug=1 profiles and Delve's listing.
var Formats = []text.Format{
	Traceback,
	{
		Keywords: []string{" profile: total ", "--- contention:", "--- mutex:", " @ 0x"},
		Opens:    opensProfile,
		Syntax:   []*rejoin.Syntax{profileSyntax},
		New:      func() text.Parser { return newProfileParser() },
	},
	{
		Keywords: []string{delveKeyword},
		Opens:    opensDelve,
		Syntax:   []*rejoin.Syntax{delveSyntax},
		New:      func() text.Parser { return newDelveParser() },
	},
}

// The values of [graph.Dump.Format].
const (
	formatTraceback = "go-traceback"
	formatDelve     = "go-delve"
	FormatGoroutine = "go-goroutine-profile"
	FormatLeak      = "go-leak-profile"
	FormatBlock     = "go-block-profile"
	FormatMutex     = "go-mutex-profile"
	FormatUnknown   = "go-profile" // too little of it is left to tell
)

package pprof

import (
	"bytes"
	"strings"

	"taskdump/graph"
)

// A banner is what a process prints before the goroutines of its last dump.
type banner struct {
	crash   *graph.Crash // nil for a signal that an operator sent
	signal  bool         // the runtime's signal handler printed it
	further bool         // GOTRACEBACK=crash adds it to the same dump, for a further thread
	inTests bool         // the lines that follow name running tests
}

const (
	maxMessage = 500
	maxTests   = 1000
	abortLine  = "SIGABRT: abort"
)

// parseBanner reads the first line of a banner, or returns nil.
func parseBanner(line []byte) *banner {
	if message, ok := cutPrefix(line, "panic: "); ok {
		if hasPrefix(message, "test timed out after ") {
			return crashBanner(graph.TestTimeout, message)
		}
		message, _, _ = bytes.Cut(message, []byte(" [recovered"))
		return crashBanner(graph.Panic, message)
	}
	if message, ok := cutPrefix(line, "fatal error: "); ok {
		switch {
		case hasPrefix(message, "all goroutines are asleep"):
			return crashBanner(graph.AllAsleep, message)
		case string(message) == "thread exhaustion", hasSuffix(message, "newosproc"):
			return crashBanner(graph.OutOfThreads, message)
		}
		return crashBanner(graph.FatalError, message)
	}
	const leftTasks = "found unexpected goroutines:"
	switch {
	case hasSuffix(line, leftTasks):
		return crashBanner(graph.TestsLeftTasks, line[len(line)-len(leftTasks):len(line)-1])
	case hasPrefix(line, "runtime/cgo: pthread_create failed"):
		return crashBanner(graph.OutOfThreads, line)
	case string(line) == "SIGQUIT: quit":
		return &banner{signal: true}
	case isFatalSignal(line):
		b := crashBanner(graph.FatalError, line)
		b.signal = true
		return b
	}
	return nil
}

func crashBanner(cause graph.CrashCause, message []byte) *banner {
	message = message[:min(len(message), maxMessage)]
	return &banner{crash: &graph.Crash{Cause: cause, Message: strings.ToValidUTF8(string(message), "")}}
}

func isFatalSignal(line []byte) bool {
	switch string(line) {
	case abortLine, "SIGSEGV: segmentation violation", "SIGBUS: bus error", "SIGILL: illegal instruction",
		"SIGFPE: floating-point exception", "SIGTRAP: trace trap", "SIGSYS: bad system call",
		"SIGSTKFLT: stack fault", "SIGEMT: emulate instruction executed":
		return true
	}
	_, rest, ok := numberAfter(line, "Exception 0x", 16)
	return ok && hasPrefix(rest, " 0x")
}

// take reads a further line of the banner, and reports whether it is one.
func (b *banner) take(line []byte) bool {
	switch {
	case hasPrefix(line, "PC=0x"):
		// Code 0 means that kill sent the signal; abort() in the process itself gives another.
		if b.crash != nil && b.crash.Message == abortLine && hasSuffix(line, " sigcode=0") {
			b.crash = nil
		}
	case hasPrefix(line, "[signal "), hasPrefix(line, "signal arrived during "):
	case string(line) == "running tests:":
		b.inTests = b.is(graph.TestTimeout)
	case b.inTests:
		name, elapsed, _ := bytes.Cut(line, []byte(" ("))
		if _, _, ok := numberAfter(elapsed, "", 10); !ok || !hasSuffix(elapsed, "s)") || bytes.ContainsAny(name, " \t") {
			return false
		}
		if len(b.crash.Tests) < maxTests {
			b.crash.Tests = append(b.crash.Tests, string(name))
		}
	default:
		return false
	}
	return true
}

func (b *banner) is(cause graph.CrashCause) bool {
	return b != nil && b.crash != nil && b.crash.Cause == cause
}

// isRegister recognizes a line of the registers that follow a signal's dump, such as `rax    0xca`.
func isRegister(line []byte) bool {
	space := bytes.IndexAny(line, " \t")
	if space <= 0 || space > len("rflags") || line[0] < 'a' || line[0] > 'z' {
		return false
	}
	_, rest, ok := numberAfter(bytes.TrimSpace(line[space:]), "0x", 16)
	return ok && len(rest) == 0
}

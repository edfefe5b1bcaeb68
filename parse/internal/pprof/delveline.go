package pprof

import (
	"bytes"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
	"taskdump/parse/internal/text"
)

// The grammar of the lines that Delve's `goroutines -t` prints.

const delveKeyword = "Goroutine "

// A delveHeader is a line such as `* Goroutine 7 - User: a.go:9 main.f (0x47) (thread 3) [select 61]`.
type delveHeader struct {
	id       graph.TaskID
	place    delvePlace
	function []byte
	file     []byte
	line     int
	onThread bool
	reason   graph.Wait // UnknownWait if none is printed
}

// A delvePlace says which location a header gives. The user chooses it with a flag.
type delvePlace uint8

const (
	currentPlace delvePlace = iota // the innermost frame, or the innermost outside the runtime
	creatorPlace                   // the go statement
	entryPlace                     // the function that the goroutine started in
)

func opensDelve(line []byte) bool {
	_, ok := parseDelveHeader(bytes.TrimSpace(line))
	return ok
}

func parseDelveHeader(line []byte) (h delveHeader, ok bool) {
	line, _ = cutPrefix(line, "* ")
	id, rest, ok := numberAfter(line, delveKeyword, 10)
	if !ok {
		return h, false
	}
	place, rest, _ := bytes.Cut(rest, []byte(": "))
	switch h.id = graph.TaskID(id); string(place) {
	case " - User", " - Runtime":
	case " - Go":
		h.place = creatorPlace
	case " - Start":
		h.place = entryPlace
	default:
		return h, false
	}
	where, rest, _ := bytes.Cut(rest, []byte(" (0x"))
	if _, rest, ok = text.Uint(rest, 16); !ok || !hasPrefix(rest, ")") {
		return h, false
	}
	// A goroutine that no go statement started has the place `:0 ???`.
	if h.file, h.line, h.function, ok = splitFileLine(where); !ok && !hasPrefix(where, ":0 ") {
		return h, false
	}
	h.function = bytes.TrimSpace(h.function)
	if _, rest, h.onThread = numberAfter(rest[1:], " (thread ", 10); h.onThread {
		rest, _ = cutPrefix(rest, ")")
	}
	if reason, found := cutPrefix(rest, " ["); found && hasSuffix(reason, "]") {
		h.reason, rest = golang.WaitOfState(withoutWaitFigure(reason[:len(reason)-1])), nil
	}
	return h, len(rest) == 0
}

// withoutWaitFigure drops the number after a wait's reason. It is a reading of the machine's
// monotonic clock, with nothing to subtract it from. Old releases print the time from that reading
// to the calendar's present, some 50 years, which is no age either.
func withoutWaitFigure(reason []byte) []byte {
	space := bytes.LastIndexByte(reason, ' ')
	if _, _, ok := text.Uint(reason[space+1:], 10); ok && space > 0 {
		return reason[:space]
	}
	return reason
}

// parseDelveCall reads `3  0x00000000004f283a in main.send`.
func parseDelveCall(line []byte) (depth uint64, function []byte, ok bool) {
	depth, rest, numbered := text.Uint(line, 10)
	_, rest, located := numberAfter(bytes.TrimLeft(rest, " "), "0x", 16)
	function, ok = cutPrefix(rest, " in ")
	return depth, function, ok && numbered && located
}

// parseDelveLocation reads `at shop/main.go:21`.
func parseDelveLocation(line []byte) (file []byte, number int, ok bool) {
	if line, ok = cutPrefix(line, "at "); !ok {
		return nil, 0, false
	}
	file, number, rest, ok := splitFileLine(line)
	return file, number, ok && len(rest) == 0 || string(line) == ":0"
}

// parseDelveTotal reads `[18 goroutines]`. As the only line without indentation, it can have kept a prefix.
func parseDelveTotal(line []byte) (total uint64, ok bool) {
	total, rest, ok := numberAfter(line[max(bytes.LastIndexByte(line, '['), 0):], "[", 10)
	return total, ok && string(rest) == " goroutines]"
}

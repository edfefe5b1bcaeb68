package pprof

import (
	"bytes"
	"math"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
	"taskdump/parse/internal/text"
)

// A header is the first line of a goroutine in a traceback.
type header struct {
	id     graph.TaskID
	age    graph.Seconds
	status golang.Status
	stated graph.RuntimeState
	labels []byte
}

// parseHeader reads a line such as `goroutine 7 gp=0xc0 m=nil [select, 2 minutes] {k: v}:`. It
// appends the labels to the given buffer.
func parseHeader(line, labels []byte) (h header, ok bool) {
	id, rest, ok := numberAfter(line, "goroutine ", 10)
	if !ok {
		return h, false
	}
	if hasPrefix(rest, " gp=") {
		rest = rest[max(bytes.IndexByte(rest, '[')-1, 0):]
	}
	if rest, ok = cutPrefix(rest, " ["); !ok {
		return h, false
	}
	end := bytes.IndexByte(rest, ']')
	if end <= 0 {
		return h, false
	}
	// Go 1.26 puts the labels inside the bracket, and later versions after it.
	if brace := bytes.IndexByte(rest[:end], '{'); brace >= 0 && hasSuffix(rest[:brace], " labels:") {
		h.readNotes(rest[:brace-len(" labels:")])
		labels, rest, _ = appendLabels(labels, rest[brace:])
		ok = string(rest) == "]:"
	} else {
		h.readNotes(rest[:end])
		if rest = rest[end+1:]; hasPrefix(rest, " {") {
			labels, rest, _ = appendLabels(labels, rest[1:])
		}
		ok = string(rest) == ":"
	}
	h.id, h.labels = graph.TaskID(id), labels
	return h, ok
}

// readNotes reads the state and the notes that follow it after commas.
func (h *header) readNotes(notes []byte) {
	state, notes, more := bytes.Cut(notes, []byte(", "))
	for hasSuffix(state, ")") {
		mark := state[max(bytes.LastIndexByte(state, '(')-1, 0):]
		if string(mark) == " (leaked)" {
			h.status.Leaked = true
		} else if string(mark) != " (scan)" && string(mark) != " (durable)" && string(mark) != " (synctest)" {
			break
		}
		state = state[:len(state)-len(mark)]
	}
	h.status.Wait, h.stated = golang.WaitOfState(state), graph.RuntimeStateNamed(state)
	h.status.Semaphore = string(state) == "semacquire"
	h.status.Leaked = h.status.Leaked || string(state) == "leaked"
	for more {
		var note []byte
		note, notes, more = bytes.Cut(notes, []byte(", "))
		if minutes, unit, ok := text.Uint(note, 10); ok && string(unit) == " minutes" {
			h.age = graph.Seconds(min(minutes, math.MaxUint32/60) * 60)
		} else if string(note) == "locked to thread" {
			h.status.Locked = true
		}
	}
}

package coroutines

import (
	"bytes"

	"github.com/cespare/xxhash/v2"

	"taskdump/graph"
	"taskdump/parse/internal/java"
	"taskdump/parse/internal/text"
)

// A job is the parts of `"name#id":Class{Status}@hash`, of which only the class is always there.
type job struct {
	name, class []byte
	id          graph.TaskID // zero if neither the id nor the hash is printed
	status      status
}

// A status is how far a job has come.
type status uint8

const (
	noStatus status = iota // the text is not that of a Job
	isNew
	active
	completing
	cancelling
	cancelled
	completed
)

func parseStatus(word []byte) status {
	switch string(word) {
	case "Active":
		return active
	case "New":
		return isNew
	case "Completing":
		return completing
	case "Cancelling":
		return cancelling
	case "Cancelled":
		return cancelled
	case "Completed":
		return completed
	}
	return noStatus
}

// parseJob reads from the right, since a name can have anything in it.
func parseJob(b []byte) job {
	var j job
	var hash uint64
	if at := bytes.LastIndexByte(b, '@'); at >= 0 {
		if number, rest, ok := text.Uint(b[at+1:], 16); ok && len(rest) == 0 {
			hash, b = number, b[:at]
		}
	}
	if open := bytes.LastIndexByte(b, '{'); open >= 0 && b[len(b)-1] == '}' {
		if j.status = parseStatus(b[open+1 : len(b)-1]); j.status != noStatus {
			b = b[:open]
		}
	}
	if quote := bytes.LastIndexByte(b, '"'); quote > 0 && b[0] == '"' {
		j.name, b = b[1:quote], b[quote+1:]
		if mark := bytes.LastIndexByte(j.name, '#'); mark >= 0 {
			if id, rest, ok := text.Uint(j.name[mark+1:], 10); ok && len(rest) == 0 {
				j.name, j.id = j.name[:mark], graph.TaskID(id)
			}
		}
	}
	j.class = b[bytes.LastIndexByte(b, ':')+1:]
	if j.id == 0 && hash != 0 {
		// An identity hash has 31 bits and is not unique. The class makes it a little more so.
		j.id = java.MadeUpID(xxhash.Sum64(j.class)<<32 | hash&(1<<32-1))
	}
	return j
}

// isCoroutine reports whether a builder such as launch made the job. The other classes that end in
// Coroutine stand for a block, such as withContext's, inside their parent.
func (j job) isCoroutine() bool {
	switch string(bytes.TrimPrefix(j.class, []byte("Lazy"))) {
	case "StandaloneCoroutine", "DeferredCoroutine", "BlockingCoroutine", "ProducerCoroutine", "FlowProduceCoroutine",
		"ActorCoroutine", "BroadcastCoroutine":
		return true
	}
	return false
}

// A state is what the debug probes last saw a coroutine do.
type state uint8

const (
	noState state = iota
	created
	suspended
	running
	lost     // it is said to run, but its thread was not found
	unprobed // they do not know it: it is older than they are, or its body has returned
)

const staleNote = "(Last suspension stacktrace, not an actual stacktrace)"

// cutState reads the state at the front of b.
func cutState(b []byte) (s state, rest []byte) {
	for _, known := range [...]struct {
		words string
		state state
	}{
		{"SUSPENDED", suspended},
		{"CREATED", created},
		{"RUNNING " + staleNote, lost},
		{"RUNNING", running},
	} {
		if len(b) >= len(known.words) && string(b[:len(known.words)]) == known.words {
			return known.state, b[len(known.words):]
		}
	}
	return noState, b
}

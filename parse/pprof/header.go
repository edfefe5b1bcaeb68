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
	status status
	labels []byte
}

// A status is what a header says of a goroutine's wait.
type status struct {
	wait      graph.Wait
	semaphore bool // the state is "semacquire", which before Go 1.20 stood for every sync wait
	locked    bool // to its thread
	leaked    bool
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
			h.status.leaked = true
		} else if string(mark) != " (scan)" && string(mark) != " (durable)" && string(mark) != " (synctest)" {
			break
		}
		state = state[:len(state)-len(mark)]
	}
	h.status.wait = waitOfState(state)
	h.status.semaphore = string(state) == "semacquire"
	h.status.leaked = h.status.leaked || string(state) == "leaked"
	for more {
		var note []byte
		note, notes, more = bytes.Cut(notes, []byte(", "))
		if minutes, unit, ok := text.Uint(note, 10); ok && string(unit) == " minutes" {
			h.age = graph.Seconds(min(minutes, math.MaxUint32/60) * 60)
		} else if string(note) == "locked to thread" {
			h.status.locked = true
		}
	}
}

func waitOfState(state []byte) graph.Wait {
	switch string(state) {
	case "running":
		return graph.NoWait
	case "runnable", "preempted", "copystack":
		return graph.WaitScheduler
	case "syscall":
		return graph.WaitSyscall
	case "chan receive":
		return graph.WaitReceive
	case "chan send":
		return graph.WaitSend
	case "select":
		return graph.WaitSelect
	case "chan receive (nil chan)", "chan send (nil chan)":
		return graph.WaitNilChannel
	case "select (no cases)":
		return graph.WaitForever
	case "sync.Mutex.Lock":
		return graph.WaitLock
	case "sync.RWMutex.RLock":
		return graph.WaitReadLock
	case "sync.RWMutex.Lock":
		return graph.WaitWriteLock
	case "sync.WaitGroup.Wait", "synctest.Run", "synctest.Wait":
		return graph.WaitJoin
	case "sync.Cond.Wait":
		return graph.WaitCondition
	case "IO wait":
		return graph.WaitNetwork
	case "sleep":
		return graph.WaitSleep
	case "idle", "dead", "???":
		return graph.UnknownWait
	case "garbage collection", "garbage collection scan", "wait for GC cycle", "force gc (idle)",
		"finalizer wait", "cleanup wait", "GOMAXPROCS updater (idle)", "trace reader (blocked)",
		"trace goroutine status", "trace proc status", "page trace flush", "flushing proc caches",
		"stopping the world", "dumping heap", "panicwait", "debug call", "timer goroutine (idle)",
		"waiting for cgo callback", "mark worker (idle)":
		return graph.WaitRuntime
	}
	if hasPrefix(state, "GC ") {
		return graph.WaitRuntime
	}
	return graph.WaitParked
}

// shape combines the status with what the frames say, where the state alone is ambiguous.
func (s status) shape(symbols *graph.Symbols, stack graph.StackID) graph.Shape {
	wait, called := s.wait, golang.ReadWait(symbols, stack)
	switch {
	case wait == graph.WaitSyscall:
		wait = golang.SyscallWait(called)
	case wait == graph.WaitLock && called == graph.WaitWriteLock,
		wait == graph.WaitNetwork && called == graph.WaitPoll,
		wait == graph.WaitParked && called != graph.UnknownWait && !called.IsIO():
		wait = called
	}
	shape := golang.NewShape(symbols, stack, wait)
	if (s.locked || s.wait == graph.WaitSyscall) && wait != graph.UnknownWait {
		shape.Hold = graph.HoldsThread
	}
	if s.leaked {
		shape.Flags |= graph.Leaked
	}
	return shape
}

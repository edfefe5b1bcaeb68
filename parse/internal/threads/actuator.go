package threads

import (
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/java"
)

// An actuatorReader reads the JSON of Spring Boot's /actuator/threaddump, a list of ThreadInfo.
type actuatorReader struct {
	dumpBuilder
	*decoder
	thread thread
	stack  jsonStack
	frames java.Frames

	class, method, file []byte // the parts of the open frame
}

func (r *actuatorReader) read(d *decoder) {
	r.decoder, r.frames.Symbols, r.stack.known = d, r.dump.Symbols, java.Memo{}
	r.begin(graph.AllPlatformThreads|threadMXBeanEvidence, time.Time{})
	for name := range r.fields() {
		if string(name) != "threads" {
			r.skip()
			continue
		}
		for range r.elements() {
			r.readThread()
		}
		r.dump.Ended = r.err == nil
	}
	r.endJSON(d)
}

func (r *actuatorReader) readThread() {
	t, symbols := &r.thread, r.dump.Symbols
	t.reset()
	r.stack.reset()
	var by owner
	for name := range r.fields() {
		switch string(name) {
		case "threadId":
			t.ID = decimalID(r.text())
		case "threadName":
			t.Name = symbols.InternName(r.text())
		case "threadState":
			t.state = parseState(r.text())
		case "lockName":
			t.awaited, _ = parseLock(symbols, r.text())
		case "lockOwnerId":
			by.id = decimalID(r.text())
		case "stackTrace":
			r.stack.read(r.decoder, symbols, r.readFrame)
		case "lockedMonitors", "lockedSynchronizers":
			for range r.elements() {
				r.readHeld()
			}
		default:
			r.skip()
		}
	}
	if r.isWhole(r.decoder, t) {
		t.kind = graph.PlatformThread
		r.stack.finish(t)
		r.locks.claim(t.awaited, by)
		r.add(t)
	}
}

func (r *actuatorReader) readFrame(d *decoder) graph.FrameID {
	r.class, r.method, r.file = r.class[:0], r.method[:0], r.file[:0]
	var line uint64
	var versioned bool
	for name := range d.fields() {
		switch string(name) {
		case "className":
			r.class = append(r.class, d.text()...)
		case "methodName":
			r.method = append(r.method, d.text()...)
		case "fileName":
			r.file = append(r.file, d.text()...)
		case "lineNumber":
			// A native method has line -2, and other formats print no file for it.
			line, _ = d.number()
		case "moduleName":
			versioned = string(d.text()) == "java.base"
		case "moduleVersion":
			if version := d.text(); versioned && r.dump.Runtime.Major == 0 {
				r.identify(0, version)
			}
		default:
			d.skip()
		}
	}
	if line == 0 {
		r.file = r.file[:0]
	}
	r.class = append(append(r.class, '.'), r.method...)
	return r.frames.Intern(r.class, r.file, int(clamp(line)))
}

func (r *actuatorReader) readHeld() {
	var held heldLock
	depth := uint64(noDepth)
	for name := range r.fields() {
		switch string(name) {
		case "className":
			held.class = internClass(r.dump.Symbols, r.text())
		case "identityHashCode":
			hash, _ := r.number()
			held.address = graph.Address(hash)
		case "lockedStackDepth":
			if number, ok := r.number(); ok {
				depth = number
			}
		default:
			r.skip()
		}
	}
	r.thread.held, r.stack.depths = append(r.thread.held, held), append(r.stack.depths, depth)
}

package threads

import (
	"bytes"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/java"
)

// A fileReader reads the JSON that jcmd's Thread.dump_to_file writes. It goes by the fields that
// are present, since each release has added some.
type fileReader struct {
	dumpBuilder
	*decoder
	source *jsonSource
	thread thread
	stack  jsonStack

	frames    java.Frames
	elementOf java.Memo

	untracked bool // the JVM does not list all of its virtual threads
}

func (r *fileReader) read(d *decoder) {
	r.decoder, r.untracked = d, false
	r.begin(graph.AllPlatformThreads|graph.AllVirtualThreads, time.Time{})
	for name := range r.fields() {
		if string(name) == "threadDump" {
			r.readDump()
		} else {
			r.skip()
		}
	}
	r.endJSON(d)
}

func (r *fileReader) readDump() {
	var pid uint64
	var version []byte
	for name := range r.fields() {
		switch string(name) {
		case "processId":
			pid, _ = r.number()
		case "runtimeVersion":
			version = bytes.Clone(r.text())
		case "time":
			r.snapshot.Time, _, _ = java.Time(r.text())
		case "threadContainers":
			if len(r.snapshot.Tasks)+len(r.snapshot.Pools) == 0 {
				r.identify(pid, version)
			}
			if r.frames.Symbols != r.dump.Symbols {
				r.frames.Symbols, r.stack.known, r.elementOf = r.dump.Symbols, java.Memo{}, java.Memo{}
			}
			for range r.elements() {
				r.readContainer()
			}
			r.dump.Ended = r.err == nil
		default:
			r.skip()
		}
	}
}

func (r *fileReader) readContainer() {
	var pool graph.PoolID
	var parent, stated uint64
	first, before := len(r.snapshot.Tasks), r.added
	for name := range r.fields() {
		switch string(name) {
		case "container":
			pool = r.addPool(r.text())
		case "owner":
			parent, _ = r.number()
		case "threadCount":
			stated, _ = r.number()
		case "threads":
			for range r.elements() {
				r.readThread()
			}
		default:
			r.skip()
		}
	}
	members := r.snapshot.Tasks[first:]
	for i := range members {
		members[i].Pool, members[i].Parent = pool, graph.TaskID(parent)
	}
	if parent != 0 {
		r.snapshot.Evidence |= graph.Creators
	}
	switch {
	case stated <= uint64(r.added-before) || r.err != nil:
	case pool == 0:
		r.untracked = true
		r.snapshot.Evidence &^= graph.AllVirtualThreads
	case !r.untracked:
		r.lose("a container lists fewer threads than it counts")
	}
}

// addPool reads a container's name, "[name/]class@hash". The root is no pool.
func (r *fileReader) addPool(name []byte) graph.PoolID {
	if string(name) == "<root>" {
		return 0
	}
	name = name[bytes.LastIndexByte(name, '/')+1:]
	object, _ := parseLock(r.dump.Symbols, name)
	if object.class == 0 {
		object.class = r.dump.Symbols.InternBytes(name)
	}
	return r.snapshot.AddPool(graph.Pool{Class: object.class, Address: object.address})
}

func (r *fileReader) readThread() {
	t, symbols := &r.thread, r.dump.Symbols
	t.reset()
	r.stack.reset()
	for name := range r.fields() {
		switch string(name) {
		case "tid":
			t.ID = decimalID(r.text())
		case "name":
			t.Name = symbols.InternName(r.text())
		case "state":
			t.state, t.namesCarrier = parseState(r.text()), true
		case "virtual":
			if string(r.text()) == "true" {
				t.kind = graph.VirtualThread
			}
		case "carrier":
			t.carrier = decimalID(r.text())
		case "blockedOn":
			t.awaited, t.waitMode = r.readLock(), entering
		case "waitingOn":
			t.awaited, t.waitMode = r.readLock(), notified
		case "parkBlocker":
			r.readBlocker()
		case "stack":
			r.readStack()
		case "monitorsOwned":
			for range r.elements() {
				r.readMonitors()
			}
		default:
			r.skip()
		}
	}
	if r.isWhole(r.decoder, t) {
		r.stack.finish(t)
		r.addFromFile(t)
	}
}

func (r *fileReader) readLock() lock {
	object, _ := parseLock(r.dump.Symbols, r.text())
	return object
}

func (r *fileReader) readBlocker() {
	var blocker lock
	var by owner
	for name := range r.fields() {
		switch string(name) {
		case "object":
			blocker = r.readLock()
		case "owner":
			by.id = decimalID(r.text())
			r.snapshot.Evidence |= graph.LockOwners
		default:
			r.skip()
		}
	}
	if r.locks.claim(blocker, by); r.thread.waitMode == unknownMode {
		r.thread.awaited, r.thread.waitMode = blocker, parking
	}
}

func (r *fileReader) readMonitors() {
	depth := uint64(noDepth)
	for name := range r.fields() {
		switch string(name) {
		case "depth":
			if number, ok := r.number(); ok {
				depth = number
			}
		case "locks":
			for range r.elements() {
				r.thread.held = append(r.thread.held, heldLock{lock: r.readLock()})
			}
		default:
			r.skip()
		}
	}
	for len(r.stack.depths) < len(r.thread.held) {
		r.stack.depths = append(r.stack.depths, depth)
	}
}

// readStack keeps a stack even from the JSON library, if it came before or each of its frames did.
func (r *fileReader) readStack() {
	if ahead := r.source.stackAhead(r.json.UnreadBuffer()); len(ahead) > 0 {
		if key := java.KeyOf(ahead); r.stack.recall(key) || r.recallFrames(ahead, key) {
			r.source.elide(ahead)
			r.skip()
			return
		}
	}
	r.stack.read(r.decoder, r.dump.Symbols, r.frame)
}

// recallFrames reads an array of frames if all are spelled just as some that the library has read.
func (r *fileReader) recallFrames(array []byte, key java.Key) bool {
	for mark := byte('['); array[0] == mark; mark = ',' {
		array = trimJSONSpace(array[1:])
		end := bytes.IndexByte(array[1:], '"') + len(`""`)
		_, frame, known := r.elementOf.Get(java.KeyOf(array[:end]))
		if !known || array[0] != '"' {
			return false
		}
		r.stack.frames = append(r.stack.frames, graph.FrameID(frame))
		if array = trimJSONSpace(array[end:]); string(array) == "]" {
			r.stack.intern(r.dump.Symbols, key)
			return true
		}
	}
	return false
}

// trimJSONSpace takes the white space off the front of text that does not end in any.
func trimJSONSpace(b []byte) []byte {
	const indent = "        "
	for {
		switch {
		case len(b) > len(indent) && string(b[:len(indent)]) == indent:
			b = b[len(indent):]
		case b[0] == ' ', b[0] == '\n', b[0] == '\r', b[0] == '\t':
			b = b[1:]
		default:
			return b
		}
	}
}

func (r *fileReader) frame(d *decoder) graph.FrameID {
	element := d.raw()
	key := java.KeyOf(element)
	if _, frame, known := r.elementOf.Get(key); known {
		return graph.FrameID(frame)
	}
	frame, ok := r.frames.Element(d.textOf(element))
	if !ok {
		r.loseDetail("a frame of the next thread is unreadable")
	}
	r.elementOf.Put(key, nil, int(frame))
	return frame
}

package threads

import (
	"bytes"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/java"
)

// A jsonStack is the stack and monitors of a thread in a JSON dump, which can come in any order.
type jsonStack struct {
	frames []graph.FrameID // with a zero for each hidden frame, so that depths index it
	depths []uint64        // for each of the thread's held locks
	shown  []graph.FrameID
}

const noDepth = 1<<64 - 1

func (s *jsonStack) reset() { s.frames, s.depths = s.frames[:0], s.depths[:0] }

// finish gives t its stack, and its monitors their frames.
func (s *jsonStack) finish(symbols *graph.Symbols, t *thread) {
	s.shown = s.shown[:0]
	for _, frame := range s.frames {
		if frame != 0 {
			s.shown = append(s.shown, frame)
		}
	}
	t.stack = symbols.InternStack(s.shown)
	for i, depth := range s.depths {
		if depth < uint64(len(s.frames)) {
			t.held[i].frame = s.frames[depth]
		}
	}
}

// A fileReader reads the JSON that jcmd's Thread.dump_to_file writes. It goes by the fields that
// are present, since each release has added some.
type fileReader struct {
	recorder
	*decoder
	source *jsonSource
	thread thread
	stack  jsonStack

	frames            java.Frames
	stacks, elementOf java.Memo
	inner             decoder // for a stack that was not seen before
	innerSource       bytes.Reader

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
				r.frames.Symbols, r.stacks, r.elementOf = r.dump.Symbols, java.Memo{}, java.Memo{}
			}
			for range r.elements() {
				r.readContainer()
			}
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
			t.awaited, t.manner = r.readLock(), entering
		case "waitingOn":
			t.awaited, t.manner = r.readLock(), notified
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
		r.stack.finish(symbols, t)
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
	if r.locks.claim(blocker, by); r.thread.manner == somehow {
		r.thread.awaited, r.thread.manner = blocker, parking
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

// readStack decodes a stack only if the same bytes have not come before.
func (r *fileReader) readStack() {
	if ahead := r.source.stackAhead(r.json.UnreadBuffer()); len(ahead) > 0 && r.recall(r.stacks.Key(ahead)) {
		r.source.elide(ahead)
		r.skip()
		return
	}
	raw := r.raw()
	key := r.stacks.Key(raw)
	if r.recall(key) || r.err != nil {
		return
	}
	r.innerSource.Reset(raw)
	r.inner.reset(&r.innerSource)
	for range r.inner.elements() {
		r.stack.frames = append(r.stack.frames, r.frame(r.inner.text()))
	}
	r.stacks.Put(key, r.stack.frames, 0)
}

func (r *fileReader) recall(key java.Key) bool {
	frames, _, known := r.stacks.Get(key)
	r.stack.frames = append(r.stack.frames[:0], frames...)
	return known
}

func (r *fileReader) frame(element []byte) graph.FrameID {
	key := r.elementOf.Key(element)
	if _, frame, known := r.elementOf.Get(key); known {
		return graph.FrameID(frame)
	}
	frame, ok := r.frames.Element(element)
	if !ok {
		r.lose("a frame of the next thread is unreadable")
	}
	r.elementOf.Put(key, nil, int(frame))
	return frame
}

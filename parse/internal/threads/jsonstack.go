package threads

import (
	"bytes"
	"slices"

	"taskdump/graph"
	"taskdump/parse/internal/java"
)

// A jsonStack is the stack and monitors of a thread in a JSON dump, which can come in any order.
type jsonStack struct {
	frames []graph.FrameID // with a zero for each hidden frame, so that depths index it
	depths []uint64        // for each of the thread's held locks
	id     graph.StackID   // of the frames that are not hidden
	shown  []graph.FrameID

	known       java.Memo
	inner       decoder // for a stack that was not seen before
	innerSource bytes.Reader
}

const noDepth = 1<<64 - 1

func (s *jsonStack) reset() { s.frames, s.depths, s.id = s.frames[:0], s.depths[:0], 0 }

// finish gives t its stack, and its monitors their frames.
func (s *jsonStack) finish(t *thread) {
	t.stack = s.id
	for i, depth := range s.depths {
		if depth < uint64(len(s.frames)) {
			t.held[i].frame = s.frames[depth]
		}
	}
}

// read decodes an array of frames, unless the same bytes have come before.
func (s *jsonStack) read(d *decoder, symbols *graph.Symbols, frame func(*decoder) graph.FrameID) {
	raw := d.raw()
	key := java.KeyOf(raw)
	if s.recall(key) || d.err != nil {
		return
	}
	s.innerSource.Reset(raw)
	s.inner.reset(&s.innerSource)
	for range s.inner.elements() {
		if next := frame(&s.inner); len(s.frames) < java.MaxFrames {
			s.frames = append(s.frames, next)
		}
	}
	s.intern(symbols, key)
}

// intern gives the frames that were read their id, and remembers both by the key of their text.
func (s *jsonStack) intern(symbols *graph.Symbols, key java.Key) {
	s.shown = slices.DeleteFunc(append(s.shown[:0], s.frames...), func(frame graph.FrameID) bool { return frame == 0 })
	s.id = symbols.InternStack(s.shown)
	s.known.Put(key, s.frames, int(s.id))
}

func (s *jsonStack) recall(key java.Key) bool {
	frames, id, known := s.known.Get(key)
	s.frames, s.id = append(s.frames[:0], frames...), graph.StackID(id)
	return known
}

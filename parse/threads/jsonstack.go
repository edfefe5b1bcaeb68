package threads

import (
	"bytes"

	"taskdump/graph"
	"taskdump/parse/internal/java"
)

// A jsonStack is the stack and monitors of a thread in a JSON dump, which can come in any order.
type jsonStack struct {
	frames []graph.FrameID // with a zero for each hidden frame, so that depths index it
	depths []uint64        // for each of the thread's held locks
	shown  []graph.FrameID

	known       java.Memo
	inner       decoder // for a stack that was not seen before
	innerSource bytes.Reader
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

// read decodes an array of frames, unless the same bytes have come before.
func (s *jsonStack) read(d *decoder, frame func(*decoder) graph.FrameID) {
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
	s.known.Put(key, s.frames, 0)
}

func (s *jsonStack) recall(key java.Key) bool {
	frames, _, known := s.known.Get(key)
	s.frames = append(s.frames[:0], frames...)
	return known
}

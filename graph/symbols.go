package graph

import (
	"hash/maphash"
	"slices"
)

// A StringID names a string in one [Symbols]. Zero is the empty string.
type StringID uint32

// A FrameID names a frame in one [Symbols]. Zero is no frame.
type FrameID uint32

// A StackID names a stack in one [Symbols]. Zero is the empty stack.
type StackID uint32

// A Frame is one call site. Function has no module or loader prefix, and Line is 0 if unknown.
type Frame struct {
	Function string
	File     string
	Line     int
}

type frameKey struct {
	function, file StringID
	line           int32
}

func (k frameKey) hash() uint64 { return mix(mix(pair(k.function, k.file), uint64(k.line)), 0) }

// Symbols interns the strings, frames and stacks of one process, so that equal values have equal
// ids and a repeated one allocates nothing. It is not safe for concurrent writes.
type Symbols struct {
	strings []string
	frames  []frameKey
	stacks  []span
	blocks  [][]FrameID // the frames of the stacks, end to end

	indexes *indexes // nil if they were freed
}

// A span is where a stack lies in the blocks.
type span struct{ block, from, to uint32 }

var stringSeed = maphash.MakeSeed()

// NewSymbols returns a table that holds only the zero values.
func NewSymbols() *Symbols {
	s := &Symbols{stacks: []span{{}}, blocks: [][]FrameID{nil}}
	s.InternFrame(s.InternString(""), 0, 0)
	return s
}

// InternString returns the id of text.
func (s *Symbols) InternString(text string) StringID {
	id, added := s.indexed().strings.intern(maphash.String(stringSeed, text), len(s.strings), func(id uint32) bool { return s.strings[id] == text })
	if added {
		s.strings = push(s.strings, text)
	}
	return StringID(id)
}

// InternBytes is [Symbols.InternString] for a slice, which it does not retain.
func (s *Symbols) InternBytes(text []byte) StringID {
	id, added := s.indexed().strings.intern(maphash.Bytes(stringSeed, text), len(s.strings), func(id uint32) bool { return s.strings[id] == string(text) })
	if added {
		s.strings = push(s.strings, string(text))
	}
	return StringID(id)
}

// InternFrame returns the id of a frame.
func (s *Symbols) InternFrame(function, file StringID, line int) FrameID {
	key := frameKey{function, file, int32(line)}
	id, added := s.indexed().frames.intern(key.hash(), len(s.frames), func(id uint32) bool { return s.frames[id] == key })
	if added {
		s.frames = push(s.frames, key)
	}
	return FrameID(id)
}

// InternStack returns the id of a stack, innermost frame first. It does not retain the slice.
func (s *Symbols) InternStack(frames []FrameID) StackID {
	if len(frames) == 0 {
		return 0
	}
	id, added := s.indexed().stacks.intern(hashStack(frames), len(s.stacks), func(id uint32) bool { return slices.Equal(s.Stack(StackID(id)), frames) })
	if added {
		s.stacks = push(s.stacks, s.keep(frames))
	}
	return StackID(id)
}

// keep copies a stack into a block. Blocks grow with the table, and are never moved.
func (s *Symbols) keep(frames []FrameID) span {
	const maxBlock = 1 << 16
	last := len(s.blocks) - 1
	if len(frames) > cap(s.blocks[last])-len(s.blocks[last]) {
		size := max(len(frames), min(len(frames)*len(s.stacks)/4, maxBlock))
		s.blocks, last = append(s.blocks, make([]FrameID, 0, size)), last+1
	}
	from := len(s.blocks[last])
	s.blocks[last] = append(s.blocks[last], frames...)
	return span{uint32(last), uint32(from), uint32(from + len(frames))}
}

// String returns the text of id.
func (s *Symbols) String(id StringID) string { return s.strings[id] }

// Frame returns the frame of id.
func (s *Symbols) Frame(id FrameID) Frame {
	key := s.frames[id]
	return Frame{s.strings[key.function], s.strings[key.file], int(key.line)}
}

// Function returns the function name of a frame.
func (s *Symbols) Function(id FrameID) string { return s.strings[s.frames[id].function] }

// FunctionID is equal for all frames of one function, whatever their line.
func (s *Symbols) FunctionID(id FrameID) StringID { return s.frames[id].function }

// Stack returns the frames of id, innermost first. The caller must not change them.
func (s *Symbols) Stack(id StackID) []FrameID {
	at := s.stacks[id]
	return s.blocks[at.block][at.from:at.to:at.to]
}

// Strings returns the number of string ids in use, zero included.
func (s *Symbols) Strings() int { return len(s.strings) }

// Frames returns the number of frame ids in use, zero included.
func (s *Symbols) Frames() int { return len(s.frames) }

// Stacks returns the number of stack ids in use, zero included.
func (s *Symbols) Stacks() int { return len(s.stacks) }

// indexes find the ids in a [Symbols]. Only interning needs them.
type indexes struct{ strings, frames, stacks index }

// indexed returns the indexes, and makes them anew if they were freed.
func (s *Symbols) indexed() *indexes {
	if s.indexes == nil {
		s.reindex()
	}
	return s.indexes
}

func (s *Symbols) reindex() {
	s.indexes = &indexes{}
	unlike := func(uint32) bool { return false }
	for id, text := range s.strings {
		s.indexes.strings.intern(maphash.String(stringSeed, text), id, unlike)
	}
	for id, key := range s.frames {
		s.indexes.frames.intern(key.hash(), id, unlike)
	}
	for id := range s.stacks {
		s.indexes.stacks.intern(hashStack(s.Stack(StackID(id))), id, unlike)
	}
}

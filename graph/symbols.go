package graph

import (
	"encoding/binary"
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

// Symbols interns the strings, frames and stacks of one process, so that equal values have equal
// ids and a repeated one allocates nothing. It is not safe for concurrent writes.
type Symbols struct {
	strings   []string
	stringIDs map[string]StringID

	frames   []frameKey
	frameIDs map[frameKey]FrameID

	stackFrames []FrameID // all stacks, end to end
	stackEnds   []int     // stack i is stackFrames[stackEnds[i-1]:stackEnds[i]]
	stackIDs    map[uint64]StackID
	seed        maphash.Seed
	scratch     []byte
}

// NewSymbols returns a table that holds only the zero values.
func NewSymbols() *Symbols {
	return &Symbols{
		strings:   []string{""},
		stringIDs: map[string]StringID{"": 0},
		frames:    []frameKey{{}},
		frameIDs:  map[frameKey]FrameID{{}: 0},
		stackEnds: []int{0},
		stackIDs:  map[uint64]StackID{},
		seed:      maphash.MakeSeed(),
	}
}

// InternString returns the id of text.
func (s *Symbols) InternString(text string) StringID {
	id, ok := s.stringIDs[text]
	if !ok {
		id = StringID(len(s.strings))
		s.strings = append(s.strings, text)
		s.stringIDs[text] = id
	}
	return id
}

// InternBytes is [Symbols.InternString] for a slice, which it does not retain.
func (s *Symbols) InternBytes(text []byte) StringID {
	if id, ok := s.stringIDs[string(text)]; ok {
		return id
	}
	return s.InternString(string(text))
}

// InternFrame returns the id of a frame.
func (s *Symbols) InternFrame(function, file StringID, line int) FrameID {
	key := frameKey{function, file, int32(line)}
	id, ok := s.frameIDs[key]
	if !ok {
		id = FrameID(len(s.frames))
		s.frames = append(s.frames, key)
		s.frameIDs[key] = id
	}
	return id
}

// InternStack returns the id of a stack, innermost frame first. It does not retain the slice.
func (s *Symbols) InternStack(frames []FrameID) StackID {
	if len(frames) == 0 {
		return 0
	}
	s.scratch = slices.Grow(s.scratch[:0], 4*len(frames))[:4*len(frames)]
	for i, frame := range frames {
		binary.LittleEndian.PutUint32(s.scratch[4*i:], uint32(frame))
	}
	// Keying by hash keeps the map free of pointers; a collision moves on to the next key.
	for key := maphash.Bytes(s.seed, s.scratch); ; key++ {
		id, ok := s.stackIDs[key]
		if !ok {
			id = StackID(len(s.stackEnds))
			s.stackFrames = append(s.stackFrames, frames...)
			s.stackEnds = append(s.stackEnds, len(s.stackFrames))
			s.stackIDs[key] = id
			return id
		}
		if slices.Equal(s.Stack(id), frames) {
			return id
		}
	}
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
	if id == 0 {
		return nil
	}
	return slices.Clip(s.stackFrames[s.stackEnds[id-1]:s.stackEnds[id]])
}

// Strings returns the number of string ids in use, zero included.
func (s *Symbols) Strings() int { return len(s.strings) }

// Frames returns the number of frame ids in use, zero included.
func (s *Symbols) Frames() int { return len(s.frames) }

// Stacks returns the number of stack ids in use, zero included.
func (s *Symbols) Stacks() int { return len(s.stackEnds) }

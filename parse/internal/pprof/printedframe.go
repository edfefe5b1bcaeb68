package pprof

import (
	"bytes"
	"hash/maphash"
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
)

// A printedFrame is a frame of a traceback as it is printed, less its arguments.
type printedFrame struct {
	call     string // the first line up to the arguments or the creator's id, with its indentation
	location string // the second line up to the registers, with its indentation
	hash     uint64 // of both
	callHash uint64
	function string

	creates     bool // it is a `created by` frame
	hasOffset   bool
	hasReceiver bool // it is a pointer method whose receiver could hold a lock

	// No lexer uses these.
	symbols *graph.Symbols // the table that frame is an id in
	frame   graph.FrameID
	alone   graph.StackID // the stack of just this frame, for a creator
}

// intern returns the frame's frame in symbols.
func (s *printedFrame) intern(symbols *graph.Symbols) graph.FrameID {
	if s.symbols != symbols {
		s.moveTo(symbols)
	}
	return s.frame
}

func (s *printedFrame) moveTo(symbols *graph.Symbols) {
	l, _ := parseLocation(bytes.TrimSpace([]byte(s.location)))
	s.symbols, s.frame = symbols, golang.InternFrame(symbols, s.function, string(l.file), l.line)
	if s.creates {
		s.alone = symbols.InternStack([]graph.FrameID{s.frame})
	}
}

// match returns the length of the two lines at the front of window if they are this frame's and
// have no registers, or zero. A nil frame matches nothing.
func (s *printedFrame) match(window []byte) int {
	if s == nil || !hasPrefix(window, s.call) {
		return 0
	}
	rest := window[len(s.call):]
	end := bytes.IndexByte(rest, '\n')
	last := end + 1 + len(s.location)
	if end < 0 || last >= len(rest) || rest[last] != '\n' || !endsCall(s.creates, rest[:end]) || string(rest[end+1:last]) != s.location {
		return 0
	}
	return len(s.call) + last + 1
}

// endsCall reports whether rest can complete the first line of a frame.
func endsCall(creates bool, rest []byte) bool {
	if creates {
		return len(rest) == 0 || string(rest) == "\r" || hasPrefix(rest, inGoroutine)
	}
	// A second parenthesis shows that another writer's call has cut this one short.
	return (hasSuffix(rest, ")") || hasSuffix(rest, ")\r")) && bytes.IndexByte(rest, '(') < 0
}

// A frameCache saves parsing a frame twice. It goes by a seeded hash, and starts afresh when it is full.
type frameCache map[uint64]*printedFrame

const maxCachedFrames = 1 << 16

var frameSeed = maphash.MakeSeed()

func hashFrame(call, location []byte) uint64 {
	return uint64(stackHash(maphash.Bytes(frameSeed, call)).then(0).then(maphash.Bytes(frameSeed, location)))
}

// find returns the frame of a call and a location, or nil if that is no location.
func (c frameCache) find(call, location []byte) *printedFrame {
	hash := hashFrame(call, location)
	if s := c[hash]; s != nil {
		return s
	}
	l, ok := parseLocation(bytes.TrimSpace(location))
	if !ok {
		return nil
	}
	printed := string(call) + string(location)
	s := &printedFrame{call: printed[:len(call)], location: printed[len(call):], hash: hash, callHash: maphash.Bytes(frameSeed, call)}
	s.function, s.creates = strings.CutPrefix(strings.TrimSpace(strings.TrimSuffix(s.call, "(")), createdBy)
	s.hasOffset, s.hasReceiver = l.hasOffset || l.native, golang.HasReceiver(s.function)
	if len(c) == maxCachedFrames {
		clear(c)
	}
	c[hash] = s
	return s
}

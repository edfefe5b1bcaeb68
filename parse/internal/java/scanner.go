package java

import (
	"bytes"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// MaxFrames is how many of a stack's innermost frames are kept. A JVM prints 1,024 by default.
const MaxFrames = 1 << 16

const maxForeign = 100 // how many foreign lines can stand between two frames of one stack

// A Scanner reads the stacks of a text format, and leaves the lines between them to that format.
// It tells the frames of the open stack from those of an exception that was logged beside it.
type Scanner struct {
	Frames
	Stack   []graph.FrameID // the frames since Begin, innermost first
	Damaged bool            // some line was broken off; the caller may reset it
	Unended bool            // the line at hand is the stream's last and has no line end
	Version string          // the JDK's version, if a frame has named it

	headerByte    byte
	other         func(line []byte) bool
	lines, blocks Memo
	frameBlock    frameBlock

	open        bool // frames belong to Stack
	inException bool // but not until this exception's trace has ended
	afterBlank  bool // the last line was blank
	spaced      bool // blank lines stand before this stack's frames, so one does not end it
	foreign     int  // the foreign lines since the last frame
	tryBlock    bool // no text ahead has been hashed yet, which keeps the hashing linear
	layout      layout
}

// NewScanner returns a scanner for a format in which each task's header has headerByte in it.
// The function other is offered each line that is not blank, and any text glued to a frame, and
// reports whether it belongs to the format.
func NewScanner(symbols *graph.Symbols, headerByte byte, other func(line []byte) bool) *Scanner {
	return &Scanner{Frames: Frames{Symbols: symbols}, headerByte: headerByte, other: other}
}

// Use makes the scanner intern into another table.
func (s *Scanner) Use(symbols *graph.Symbols) {
	if symbols != s.Symbols {
		s.Symbols, s.Version, s.lines, s.blocks = symbols, "", Memo{}, Memo{}
	}
}

// Begin opens an empty stack.
func (s *Scanner) Begin() {
	s.Stack = s.Stack[:0]
	s.open, s.tryBlock, s.foreign = true, true, 0
	s.inException, s.afterBlank, s.spaced = false, false, false
}

// End says that no more frames belong to the stack.
func (s *Scanner) End() { s.open = false }

// Last returns the frame that was read last, or zero.
func (s *Scanner) Last() graph.FrameID {
	if len(s.Stack) == 0 {
		return 0
	}
	return s.Stack[len(s.Stack)-1]
}

// Whole reports whether the stack looks as if it has ended.
func (s *Scanner) Whole() bool { return s.over(mayBeRoot) }

func (s *Scanner) over(isLast func(function string) bool) bool {
	return !s.open || s.afterBlank && !s.spaced || isLast(s.Symbols.Function(s.Last()))
}

// Take implements the method of [text.Parser].
func (s *Scanner) Take(window []byte) (taken int) {
	for taken < len(window) {
		length := s.step(window[taken:], nil)
		if length == 0 {
			break
		}
		taken += length
	}
	return taken
}

// step takes the line or the block at the front of window, and returns its length or zero.
func (s *Scanner) step(window []byte, cut *frameBlock) int {
	whole, length := text.Line(window)
	line := bytes.TrimSpace(whole)
	s.Unended = window[length-1] != '\n'
	switch {
	case len(line) == 0:
		s.afterBlank = true
	case s.other(whole):
		s.afterBlank = false
	default:
		if frameBlock := s.takeBlock(window, cut); frameBlock > 0 {
			return frameBlock
		}
		if !s.takeFrame(line) {
			s.interrupt(line, s.Unended)
			return 0
		}
	}
	s.tryBlock = s.tryBlock || bytes.IndexByte(line, '<') >= 0
	return length
}

func (s *Scanner) takeFrame(line []byte) bool {
	if !s.open {
		return false
	}
	if s.inException {
		frameParts, _, ok := parseFrame(line)
		if s.name = appendFunction(s.name[:0], frameParts.function); isRoot(string(s.name)) || bytes.HasPrefix(line, []byte("... ")) {
			s.inException = false
			return true
		}
		return ok
	}
	frame, tail, ok := s.frame(line)
	if !ok {
		return false
	}
	s.spaced, s.foreign, s.afterBlank = s.spaced || s.afterBlank, 0, false
	if len(s.Stack) < MaxFrames {
		s.push(frame)
	}
	if len(tail) > 0 && !s.other(tail) {
		s.interrupt(tail, false)
	}
	return true
}

func (s *Scanner) push(frame graph.FrameID) {
	if frame != 0 {
		s.Stack = append(s.Stack, frame)
	}
}

// frame is parse for a line that may have come before.
func (s *Scanner) frame(line []byte) (frame graph.FrameID, tail []byte, ok bool) {
	key := KeyOf(line)
	if _, id, known := s.lines.Get(key); known {
		return graph.FrameID(id), nil, true
	}
	if frame, tail, ok = s.parse(line); ok && len(tail) == 0 {
		s.lines.Put(key, nil, int(frame))
	}
	return frame, tail, ok
}

func (s *Scanner) parse(line []byte) (frame graph.FrameID, tail []byte, ok bool) {
	frameParts, tail, ok := parseFrame(line)
	if !ok {
		return 0, nil, false
	}
	if s.Version == "" {
		_, version, _ := bytes.Cut(line, []byte("java.base@"))
		s.Version, _ = Version(version)
	}
	return s.Intern(frameParts.function, frameParts.file, frameParts.line), tail, true
}

// interrupt notes a line that is not the format's. A stack that was not over goes on after it.
func (s *Scanner) interrupt(line []byte, unended bool) {
	inStack := s.open && !s.inException
	if inStack && isBrokenFrame(line, unended) || unended && bytes.IndexByte(line, s.headerByte) == 0 {
		s.Damaged = true
		return
	}
	if s.foreign++; s.foreign > maxForeign || len(s.Stack) > 0 && s.over(isRoot) {
		s.End()
	}
	s.inException = s.open && (s.inException || startsException(line))
}

// isBrokenFrame reports whether line is the first part of a frame.
func isBrokenFrame(line []byte, unended bool) bool {
	rest, marked := bytes.CutPrefix(line, []byte("at "))
	name, _, _ := bytes.Cut(rest, []byte("("))
	if bytes.IndexByte(name, ' ') >= 0 || bytes.IndexByte(rest, ')') >= 0 {
		return false
	}
	if marked {
		return unended || bytes.IndexByte(name, '.') > 0
	}
	return unended && (isFunction(name, false) || string(line) == "a" || string(line) == "at")
}

// startsException reports whether line can be the head of a printed exception.
func startsException(line []byte) bool {
	first := true
	for word := range bytes.FieldsSeq(line) {
		class, hasMessage := bytes.CutSuffix(word, []byte(":"))
		dot := bytes.LastIndexByte(class, '.')
		if (hasMessage || bytes.HasSuffix(line, word)) && isFunction(class, false) && class[dot+1]-'A' <= 'Z'-'A' {
			if first && class[0]-'a' <= 'z'-'a' || bytes.HasSuffix(class, []byte("Exception")) ||
				bytes.HasSuffix(class, []byte("Error")) || bytes.HasSuffix(class, []byte("Throwable")) {
				return true
			}
		}
		first = false
	}
	return bytes.HasPrefix(line, []byte("Caused by: ")) || bytes.HasPrefix(line, []byte("Exception in thread "))
}

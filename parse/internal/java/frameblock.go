package java

import (
	"bytes"

	"taskdump/graph"
)

const maxBlock = 32 << 10 // how far ahead a block is looked for; a longer one is read in pieces

// A frameBlock is the lines from a frame up to the next header or lock line. Ids and addresses differ from
// task to task, but a block comes again as it is, and is then known by its key without being parsed.
type frameBlock struct {
	text      []byte
	key       Key
	endsBlank bool
	lines     []blockLine // empty until it is split
}

type blockLine struct {
	key Key
	end int // in the block's text
}

// cut makes r the block at the front of window.
func (r *frameBlock) cut(window []byte, headerByte byte) {
	const near = 256 // Most lock lines follow the top frame, and then the next header need not be looked for.
	window = window[:min(len(window), maxBlock)]
	if at := bytes.IndexByte(window[:min(len(window), near)], '<'); at >= 0 {
		window = window[:at]
	}
	for _, stop := range [...]byte{headerByte, '<'} {
		if at := bytes.IndexByte(window, stop); at >= 0 {
			window = window[:at]
		}
	}
	window = window[:bytes.LastIndexByte(window, '\n')+1]
	*r = frameBlock{text: window, key: KeyOf(window), endsBlank: endsInBlankLine(window), lines: r.lines[:0]}
}

func (r *frameBlock) split() {
	if lines := bytes.Count(r.text, []byte("\n")); lines > cap(r.lines) {
		r.lines = make([]blockLine, 0, lines+lines/2)
	}
	for end := 0; end < len(r.text); {
		line := r.text[end:][:bytes.IndexByte(r.text[end:], '\n')+1]
		end += len(line)
		r.lines = append(r.lines, blockLine{KeyOf(line), end})
	}
}

func endsInBlankLine(lines []byte) bool {
	last := len(lines) - 2
	for last >= 0 && (lines[last] == ' ' || lines[last] == '\t' || lines[last] == '\r') {
		last--
	}
	return last >= 0 && lines[last] == '\n'
}

// takeBlock takes the frames and blank lines at the front of window in one step. The block there is nil
// unless it has been cut already.
func (s *Scanner) takeBlock(window []byte, r *frameBlock) int {
	if !s.tryBlock || !s.open || s.inException {
		return 0
	}
	if r == nil {
		r = &s.frameBlock
		r.cut(window, s.headerByte)
	}
	before := len(s.Stack)
	frames, length, known := s.blocks.Get(r.key)
	if known {
		s.Stack = append(s.Stack, frames...)
	} else if length = s.parseBlock(r); length > 0 {
		s.blocks.Put(r.key, s.Stack[before:], length)
	}
	s.Stack = s.Stack[:min(len(s.Stack), MaxFrames)]
	if s.tryBlock = length == len(r.text); length > 0 {
		s.spaced, s.foreign, s.afterBlank = s.spaced || s.afterBlank, 0, r.endsBlank
		if !s.tryBlock {
			s.afterBlank = endsInBlankLine(r.text[:length])
		}
	}
	return length
}

func (s *Scanner) parseBlock(r *frameBlock) (taken int) {
	if len(r.lines) == 0 {
		r.split()
	}
	for _, line := range r.lines {
		_, frame, known := s.lines.Get(line.key)
		if !known {
			if text := bytes.TrimSpace(r.text[taken:line.end]); len(text) > 0 {
				parsed, tail, ok := s.parse(text)
				if frame = int(parsed); !ok || len(tail) > 0 {
					break
				}
			}
			s.lines.Put(line.key, nil, frame)
		}
		s.push(graph.FrameID(frame))
		taken = line.end
	}
	return taken
}

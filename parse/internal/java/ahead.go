package java

import (
	"bytes"

	"taskdump/parse/internal/text"
)

// An Ahead is a [Scanner] for which other cores cut the runs and parse the headers, of type H.
type Ahead[H any] struct {
	*text.Ahead[token[H]]
	scanner *Scanner
	begin   func(*H)
}

// A token is a header or a run.
type token[H any] struct {
	isHeader bool
	header   H
	run      run
}

// NewAhead returns the Ahead of a scanner. For a trimmed line that parse accepts, begin must do just
// what the format does when the scanner offers it that line. Only parse runs on other cores.
func NewAhead[H any](s *Scanner, parse func(line []byte) (H, bool), begin func(*H)) *Ahead[H] {
	headerByte := s.headerByte
	newLexer := func() text.Lexer[token[H]] {
		var seen sightings
		return func(window []byte, t *token[H]) int {
			line, length := text.Line(window)
			if line = bytes.TrimSpace(line); looksLikeFrame(line) {
				t.isHeader = false
				if t.run.cut(window, headerByte); !seen.again(t.run.key) {
					t.run.split() // The scanner is unlikely to know it either.
				}
				return len(t.run.text)
			}
			if bytes.IndexByte(line, headerByte) >= 0 {
				if t.header, t.isHeader = parse(line); t.isHeader {
					return length
				}
			}
			return 0
		}
	}
	return &Ahead[H]{text.NewAhead(newLexer), s, begin}
}

// looksLikeFrame need not be right: the scanner uses a run only where it would have cut one itself.
func looksLikeFrame(line []byte) bool {
	if bytes.HasPrefix(line, []byte("at ")) {
		return true
	}
	if !bytes.HasSuffix(line, []byte(")")) {
		return false
	}
	function, _, _ := bytes.Cut(line, []byte("("))
	return bytes.IndexByte(function, ' ') < 0
}

// Take implements the method of [text.Parser].
func (a *Ahead[H]) Take(window []byte) (taken int) {
	for s := a.scanner; taken < len(window); {
		t, length := a.Lexed(window[taken:])
		switch {
		case t == nil:
			length = s.step(window[taken:], nil)
		case t.isHeader:
			s.Unended = false
			a.begin(&t.header)
		default:
			length = s.step(window[taken:], &t.run)
		}
		if length == 0 {
			break
		}
		taken += length
	}
	return taken
}

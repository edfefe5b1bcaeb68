package java

import (
	"bytes"

	"taskdump/parse/internal/text"
)

// An Ahead is a [Scanner] for which other cores cut the blocks and parse the headers, of type H.
type Ahead[H any] struct {
	*text.Ahead[token[H]]
	scanner *Scanner
	begin   func(*H)
}

// A token is a header, a block, or a header and the block after it.
type token[H any] struct {
	header       H
	headerLength int        // zero if it has none
	frameBlock   frameBlock // without text if it has none
}

// NewAhead returns the Ahead of a scanner. For a trimmed line that parse accepts, begin must do just
// what the format does when the scanner offers it that line. Only parse blocks on other cores.
func NewAhead[H any](s *Scanner, parse func(line []byte) (H, bool), begin func(*H)) *Ahead[H] {
	headerByte := s.headerByte
	newLexer := func() text.Lexer[token[H]] {
		var seen recentKeys
		return func(window []byte, t *token[H]) int {
			t.headerLength, t.frameBlock.text = 0, nil
			line, length := trimmedLine(window)
			if !looksLikeFrame(line) {
				var ok bool
				if bytes.IndexByte(line, headerByte) >= 0 {
					t.header, ok = parse(line)
				}
				if !ok {
					return 0
				}
				t.headerLength = length
				if line, _ = trimmedLine(window[length:]); !looksLikeFrame(line) {
					return length
				}
			}
			if t.frameBlock.cut(window[t.headerLength:], headerByte); !seen.again(t.frameBlock.key) {
				t.frameBlock.split() // The scanner is unlikely to know it either.
			}
			return t.headerLength + len(t.frameBlock.text)
		}
	}
	return &Ahead[H]{text.NewAhead(newLexer), s, begin}
}

func trimmedLine(window []byte) (line []byte, length int) {
	line, length = text.Line(window)
	return bytes.TrimSpace(line), length
}

// looksLikeFrame need not be right: the scanner uses a block only where it would have cut one itself.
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
		var cut *frameBlock
		if t, _ := a.Lexed(window[taken:]); t != nil {
			if t.headerLength > 0 {
				s.Unended, taken = false, taken+t.headerLength
				a.begin(&t.header)
			}
			if cut = &t.frameBlock; len(cut.text) == 0 {
				continue
			}
		}
		length := s.step(window[taken:], cut)
		if length == 0 {
			break
		}
		taken += length
	}
	return taken
}

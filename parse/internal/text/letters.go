package text

import "bytes"

// A separable envelope opens each line without regard to the others, so other cores can do it.
type separable interface {
	envelope
	clone() envelope
}

func (c cri) clone() envelope { return c }

func (r *record) clone() envelope {
	return &record{key: r.key, ordinal: r.ordinal, writerKeys: r.writerKeys, clockKey: r.clockKey, streamed: r.streamed}
}

// newLetterLexer returns a lexer that opens lines. It makes one letter of those that would be
// delivered alike: whole ones from one writer and stream, within one second.
func newLetterLexer(e envelope) Lexer[letter] {
	const enough = 16 << 10
	var next letter
	return func(window []byte, l *letter) (taken int) {
		for taken < len(window) && taken < enough {
			line, length := Line(window[taken:])
			switch {
			case !e.open(line, &next):
				return taken
			case taken == 0:
				text, writer := append(l.text[:0], next.text...), append(l.writer[:0], next.writer...)
				*l = next
				l.text, l.writer = text, writer
			case l.partial || next.partial || l.stderr != next.stderr || !bytes.Equal(l.writer, next.writer) || !sameSecond(l.clock, next.clock):
				return taken
			default:
				l.text = append(append(l.text, '\n'), next.text...)
			}
			taken += length
		}
		return taken
	}
}

// nextLetter opens the line at the front of window, or several if another core has done so.
func (s *scanner) nextLetter(window []byte, l *letter) (length int, wrapped bool) {
	if s.letters != nil {
		if lexed, length := s.letters.Lexed(window); lexed != nil {
			*l = *lexed
			return length, true
		}
	}
	line, length := Line(window)
	if wrapped = s.envelope.open(line, l); !wrapped { // It goes on from the line before, as the lines of one log message do.
		*l = letter{text: line}
	}
	return length, wrapped
}

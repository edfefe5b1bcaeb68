package text

import "bytes"

// A statelessEnvelope envelope opens each line without regard to the others, so other cores can do it.
type statelessEnvelope interface {
	envelope
	clone() envelope
}

func (c cri) clone() envelope { return c }

func (r *record) clone() envelope {
	return &record{key: r.key, ordinal: r.ordinal, writerKeys: r.writerKeys, clockKey: r.clockKey, streamed: r.streamed}
}

// newPayloadLexer returns a lexer that opens lines. It makes one payload of those that would be
// delivered alike: whole ones from one writer and stream, within one second.
func newPayloadLexer(e envelope) Lexer[payload] {
	const enough = 16 << 10
	var next payload
	return func(window []byte, out *payload) (taken int) {
		for taken < len(window) && taken < enough {
			line, length := Line(window[taken:])
			switch {
			case !e.open(line, &next):
				return taken
			case taken == 0:
				text, writer := append(out.text[:0], next.text...), append(out.writer[:0], next.writer...)
				*out = next
				out.text, out.writer = text, writer
			case out.partial || next.partial || out.stderr != next.stderr || !bytes.Equal(out.writer, next.writer) || !sameSecond(out.clock, next.clock):
				return taken
			default:
				out.text = append(append(out.text, '\n'), next.text...)
			}
			taken += length
		}
		return taken
	}
}

// nextPayload opens the line at the front of window, or several if another core has done so.
func (s *scanner) nextPayload(window []byte, out *payload) (length int, wrapped bool) {
	if s.payloads != nil {
		if lexed, length := s.payloads.Lexed(window); lexed != nil {
			*out = *lexed
			return length, true
		}
	}
	line, length := Line(window)
	if wrapped = s.envelope.open(line, out); !wrapped { // It goes on from the line before, as the lines of one log message do.
		*out = payload{text: line}
	}
	return length, wrapped
}

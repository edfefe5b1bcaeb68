package threads

import (
	"bufio"
	"bytes"
	"io"
)

// A jsonSource feeds a JSON decoder. It finds the start of each dump, and it stops before each
// stack, so that one that was seen before can be kept from the decoder: checking the syntax of
// those same bytes again would be most of the work.
type jsonSource struct {
	buffer  *bufio.Reader
	err     error
	handed  int    // the bytes at the buffer's front that the last Read gave out
	standIn string // what is left to give out in place of a stack
}

const (
	jsonBuffer = 256 << 10
	maxElided  = 32 << 10
	stackField = `"stack":`
)

func newJSONSource(r io.Reader) *jsonSource {
	return &jsonSource{buffer: bufio.NewReaderSize(r, jsonBuffer)}
}

// ahead returns what has not been given out yet: at least size bytes, unless the stream ends first.
func (s *jsonSource) ahead(size int) []byte {
	// Neither call can fail for bytes that are in the buffer.
	_, _ = s.buffer.Discard(s.handed)
	if s.handed = 0; s.err == nil {
		_, s.err = s.buffer.Peek(size)
	}
	buffered, _ := s.buffer.Peek(s.buffer.Buffered())
	return buffered
}

// seek moves to the start of the next dump and returns its format, or "" at the end.
// It writes what it passes over to passed.
func (s *jsonSource) seek(passed io.Writer) string {
	for {
		ahead := s.ahead(jsonHead)
		if len(ahead) == 0 {
			return ""
		}
		if ahead[0] == '{' {
			if format := jsonFormatOf(ahead); format != "" {
				return format
			}
		}
		if s.handed = bytes.IndexByte(ahead[1:], '{') + 1; s.handed == 0 {
			s.handed = len(ahead)
		}
		_, _ = passed.Write(ahead[:s.handed])
	}
}

func (s *jsonSource) Read(p []byte) (int, error) {
	if n := copy(p, s.standIn); n > 0 {
		s.standIn = s.standIn[n:]
		return n, nil
	}
	ahead := s.ahead(1)
	if len(ahead) == 0 {
		return 0, s.err
	}
	ahead = ahead[:min(len(ahead), len(p))]
	ahead = ahead[:untilStack(ahead)]
	s.handed = copy(p, ahead)
	return s.handed, nil
}

// untilStack returns the length of text up to the colon before its first stack, or else all of it.
// It looks for the bracket, since quotes are everywhere.
func untilStack(text []byte) int {
	for from := 0; ; from++ {
		next := bytes.IndexByte(text[from:], '[')
		if next < 0 {
			return len(text)
		}
		from += next
		if before := bytes.TrimRight(text[:from], " "); bytes.HasSuffix(before, []byte(stackField)) {
			return len(before)
		}
	}
}

// unread takes back the bytes that the decoder has read past a dump's end, but never all of them,
// so that the stream moves on.
func (s *jsonSource) unread(n int) {
	s.handed, s.standIn = max(s.handed-n, min(s.handed, 1)), ""
}

// stackAhead returns the text up to the next "]", if the decoder, which holds unread, has stopped
// before an array. That is the whole array unless a frame has a bracket in it.
func (s *jsonSource) stackAhead(unread []byte) []byte {
	if string(unread) != ":" {
		return nil
	}
	ahead := s.ahead(maxElided)
	ahead = ahead[:min(len(ahead), maxElided)]
	stack := bytes.TrimLeft(ahead, " ")
	s.handed = len(ahead) - len(stack)
	return stack[:bytes.IndexByte(stack, ']')+1]
}

// elide passes over what stackAhead returned.
func (s *jsonSource) elide(stack []byte) {
	s.handed, s.standIn = s.handed+len(stack), "[]"
}

package threads

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"taskdump/graph"
)

// IsJSON reports whether head, which starts at a "{", starts a dump that [ReadJSON] reads.
func IsJSON(head []byte) bool { return jsonFormatOf(head) != "" }

const (
	fileJSON     = "jvm-json"
	actuatorJSON = "actuator-json"

	// jsonHead is enough of a value to tell its format by.
	jsonHead = 4 << 10
)

func jsonFormatOf(head []byte) string {
	head = head[:min(len(head), jsonHead)]
	switch {
	case hasTokens(head, "{", `"threadDump"`, ":", "{"):
		return fileJSON
	case hasTokens(head, "{", `"threads"`, ":", "[", "{") &&
		(bytes.Contains(head, []byte(`"threadName"`)) || bytes.Contains(head, []byte(`"blockedCount"`))):
		return actuatorJSON
	}
	return ""
}

func hasTokens(b []byte, tokens ...string) bool {
	for _, token := range tokens {
		var ok bool
		if b, ok = cutPrefix(bytes.TrimLeft(b, " \t\r\n"), token); !ok {
			return false
		}
	}
	return true
}

// ReadJSON reads the JSON dumps of jcmd's Thread.dump_to_file and of Spring's actuator from r, and
// passes over anything between and after them. A dump that is cut or damaged gives the threads
// that come before the damage.
func ReadJSON(r io.Reader) ([]*graph.Dump, error) {
	in := &jsonSource{reader: r}
	file, actuator := &fileReader{recorder: newRecorder(fileJSON)}, &actuatorReader{recorder: newRecorder(actuatorJSON)}
	var d decoder
	for format := in.seek(); format != ""; format = in.seek() {
		d.reset(in)
		if format == fileJSON {
			file.read(&d)
		} else {
			actuator.read(&d)
		}
		in.unread(d.json.UnreadBuffer())
	}
	dumps := slices.Concat(file.close(), actuator.close())
	if errors.Is(in.err, io.EOF) {
		return dumps, nil
	}
	return dumps, in.err
}

// endJSON ends the snapshot that d has read, whole or not.
func (r *recorder) endJSON(d *decoder) {
	if d.err != nil && len(r.snapshot.Tasks) > 0 {
		r.lose(d.problem())
	}
	r.end()
}

// A jsonSource is a stream in which the next dump can be looked for.
type jsonSource struct {
	reader  io.Reader
	pending []byte // read from reader, but not yet handed on
	err     error
}

const jsonChunk = 64 << 10

// seek moves to the start of the next dump and returns its format, or "" at the end.
func (s *jsonSource) seek() string {
	for {
		brace := bytes.IndexByte(s.pending, '{')
		if brace < 0 {
			brace = len(s.pending)
		}
		if s.pending = s.pending[brace:]; len(s.pending) < jsonHead && s.err == nil {
			s.fill()
			continue
		}
		if len(s.pending) == 0 {
			return ""
		}
		if format := jsonFormatOf(s.pending); format != "" {
			return format
		}
		s.pending = s.pending[1:]
	}
}

func (s *jsonSource) fill() {
	s.pending = slices.Grow(s.pending, jsonHead)
	if cap(s.pending) < 2*jsonHead {
		s.pending = slices.Grow(s.pending, jsonChunk)
	}
	n, err := s.reader.Read(s.pending[len(s.pending):cap(s.pending)])
	s.pending, s.err = s.pending[:len(s.pending)+n], err
}

func (s *jsonSource) Read(p []byte) (n int, err error) {
	if len(s.pending) > 0 {
		n = copy(p, s.pending)
		s.pending = s.pending[n:]
		return n, nil
	}
	if s.err == nil {
		n, s.err = s.reader.Read(p)
	}
	return n, s.err
}

// unread puts back what the decoder has read ahead.
func (s *jsonSource) unread(b []byte) { s.pending = slices.Concat(b, s.pending) }

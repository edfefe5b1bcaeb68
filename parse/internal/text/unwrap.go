package text

import (
	"bytes"
	"slices"
)

// An envelope is one way of wrapping lines, learnt from a line of a dump.
type envelope interface {
	// open puts what a line holds into l, and reports whether the line is wrapped in this way.
	open(line []byte, out *payload) bool
}

// A payload is the content of a wrapped line. Its slices are valid until the next line is opened.
type payload struct {
	text    []byte // any number of lines, the last without its end
	writer  []byte // empty if the envelope names none
	clock   []byte // starts with the time at which the line was logged, if that is given
	partial bool   // the last line goes on in a later payload
	stderr  bool   // the two streams of a container cut their lines independently
}

// A writerBuffer collects the lines of one writer, so that its parser gets them in large windows.
type writerBuffer struct {
	name    string
	scanner *scanner
	lines   []byte
	listed  bool          // it is among its scanner's filled ones
	partial [2]lineBuffer // of stdout and stderr
}

// unwrap opens every line and delivers its content.
func (s *scanner) unwrap(window []byte) {
	var out payload
	for len(window) > 0 {
		length, wrapped := s.nextPayload(window, &out)
		if s.latest == nil || wrapped && s.latest.name != string(out.writer) {
			s.choose(out.writer)
		}
		s.deliver(&out, window[length-1] == '\n' || window[length-1] == '\r')
		window = window[length:]
	}
	for _, buffer := range s.filled {
		buffer.flush()
		buffer.listed = false
	}
	s.filled = s.filled[:0]
}

// ageEnvelope forgets an envelope that has given no dump for a while, so that the log is skimmed again.
func (s *scanner) ageEnvelope(size int) {
	if s.idle += size; s.taken != s.takenBefore {
		s.idle, s.takenBefore = 0, s.taken
	}
	waits := func(b *writerBuffer) bool { return b.partial[0].length+b.partial[1].length > 0 }
	if s.idle > maxIdle && !slices.ContainsFunc(s.buffers, waits) {
		s.forgetEnvelope()
		s.behind.unclaimed = size
	}
}

func (s *scanner) deliver(out *payload, ended bool) {
	buffer := s.latest
	if len(out.clock) > 0 && !sameSecond(out.clock, buffer.scanner.clock) {
		buffer.flush()
		buffer.scanner.releaseHeld()
		buffer.scanner.clock = append(buffer.scanner.clock[:0], out.clock[:min(len(out.clock), maxClock)]...)
	}
	text, partial := out.text, &buffer.partial[0]
	if out.stderr {
		partial = &buffer.partial[1]
	}
	if out.partial || partial.length > 0 {
		if !partial.add(text) {
			s.err = errLongLine
		}
		if out.partial {
			return
		}
		text = partial.take()
	}
	if !buffer.listed {
		buffer.listed, s.filled = true, append(s.filled, buffer)
	}
	if buffer.lines = append(buffer.lines, text...); ended {
		buffer.lines = append(buffer.lines, '\n')
	}
}

// choose makes a writer's buffer the latest.
func (s *scanner) choose(name []byte) {
	buffer := s.inner[string(name)]
	switch {
	case buffer != nil:
	case len(s.buffers) == maxWriters:
		buffer = s.latest
	default:
		inner := s.newScanner(s.router, s.depth+1)
		inner.writer, inner.clock = s.writer, bytes.Clone(s.clock)
		if len(name) > 0 {
			inner.writer = string(bytes.TrimSpace([]byte(s.writer + " " + string(name))))
			inner.router = s.routerOf(inner.writer, s.router)
		}
		if s.inner == nil {
			s.inner = map[string]*writerBuffer{}
		}
		buffer = &writerBuffer{name: string(name), scanner: inner}
		s.inner[buffer.name], s.buffers = buffer, append(s.buffers, buffer)
	}
	if s.latest != nil && s.latest != buffer && s.latest.scanner.router == buffer.scanner.router {
		s.latest.flush() // Lines for one router must stay in order.
	}
	s.latest = buffer
}

func (b *writerBuffer) flush() {
	if len(b.lines) > 0 {
		b.scanner.receive(b.lines)
		b.lines = b.lines[:0]
	}
}

func (s *scanner) forgetEnvelope() {
	for _, buffer := range s.buffers {
		buffer.lines = append(append(buffer.lines, buffer.partial[0].take()...), buffer.partial[1].take()...)
		buffer.flush()
		buffer.scanner.close()
	}
	s.envelope, s.payloads, s.inner, s.buffers, s.latest, s.idle = nil, nil, nil, nil, nil, 0
}

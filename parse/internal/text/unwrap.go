package text

import (
	"bytes"
	"slices"
)

// An envelope is one way of wrapping lines, learnt from a line of a dump.
type envelope interface {
	// open puts what a line holds into l, and reports whether the line is wrapped in this way.
	open(line []byte, l *letter) bool
}

// A letter is the content of a wrapped line. Its slices are valid until the next line is opened.
type letter struct {
	text    []byte // any number of lines, the last without its end
	writer  []byte // empty if the envelope names none
	clock   []byte // starts with the time at which the line was logged, if that is given
	partial bool   // the last line goes on in a later letter
	stderr  bool   // the two streams of a container cut their lines independently
}

// A mailbox collects the lines of one writer, so that its parser gets them in large windows.
type mailbox struct {
	name    string
	scanner *scanner
	lines   []byte
	listed  bool          // it is among its scanner's filled ones
	partial [2]lineBuffer // of stdout and stderr
}

// unwrap opens every line and delivers its content.
func (s *scanner) unwrap(window []byte) {
	var l letter
	for len(window) > 0 {
		length, wrapped := s.nextLetter(window, &l)
		if s.latest == nil || wrapped && s.latest.name != string(l.writer) {
			s.choose(l.writer)
		}
		s.deliver(&l, window[length-1] == '\n' || window[length-1] == '\r')
		window = window[length:]
	}
	for _, box := range s.filled {
		box.flush()
		box.listed = false
	}
	s.filled = s.filled[:0]
}

// ageEnvelope forgets an envelope that has given no dump for a while, so that the log is skimmed again.
func (s *scanner) ageEnvelope(size int) {
	if s.idle += size; s.taken != s.takenBefore {
		s.idle, s.takenBefore = 0, s.taken
	}
	waits := func(b *mailbox) bool { return b.partial[0].length+b.partial[1].length > 0 }
	if s.idle > maxIdle && !slices.ContainsFunc(s.boxes, waits) {
		s.forgetEnvelope()
		s.behind.unclaimed = size
	}
}

func (s *scanner) deliver(l *letter, ended bool) {
	box := s.latest
	if len(l.clock) > 0 && !sameSecond(l.clock, box.scanner.clock) {
		box.flush()
		box.scanner.releaseHeld()
		box.scanner.clock = append(box.scanner.clock[:0], l.clock[:min(len(l.clock), maxClock)]...)
	}
	text, partial := l.text, &box.partial[0]
	if l.stderr {
		partial = &box.partial[1]
	}
	if l.partial || partial.length > 0 {
		if !partial.add(text) {
			s.err = errLongLine
		}
		if l.partial {
			return
		}
		text = partial.take()
	}
	if !box.listed {
		box.listed, s.filled = true, append(s.filled, box)
	}
	if box.lines = append(box.lines, text...); ended {
		box.lines = append(box.lines, '\n')
	}
}

// choose makes a writer's mailbox the latest.
func (s *scanner) choose(name []byte) {
	box := s.inner[string(name)]
	switch {
	case box != nil:
	case len(s.boxes) == maxWriters:
		box = s.latest
	default:
		inner := s.newScanner(s.router, s.depth+1)
		inner.writer, inner.clock = s.writer, bytes.Clone(s.clock)
		if len(name) > 0 {
			inner.writer = string(bytes.TrimSpace([]byte(s.writer + " " + string(name))))
			inner.router = s.routerOf(inner.writer, s.router)
		}
		if s.inner == nil {
			s.inner = map[string]*mailbox{}
		}
		box = &mailbox{name: string(name), scanner: inner}
		s.inner[box.name], s.boxes = box, append(s.boxes, box)
	}
	if s.latest != nil && s.latest != box && s.latest.scanner.router == box.scanner.router {
		s.latest.flush() // Lines for one router must stay in order.
	}
	s.latest = box
}

func (b *mailbox) flush() {
	if len(b.lines) > 0 {
		b.scanner.receive(b.lines)
		b.lines = b.lines[:0]
	}
}

func (s *scanner) forgetEnvelope() {
	for _, box := range s.boxes {
		box.lines = append(append(box.lines, box.partial[0].take()...), box.partial[1].take()...)
		box.flush()
		box.scanner.close()
	}
	s.envelope, s.letters, s.inner, s.boxes, s.latest, s.idle = nil, nil, nil, nil, nil, 0
}

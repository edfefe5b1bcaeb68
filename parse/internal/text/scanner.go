package text

import (
	"bytes"

	"taskdump/parse/internal/rejoin"
)

const (
	maxWrappings = 8         // around one line; a JSON log in a container's log in a CI log has three
	maxWriters   = 10_000    // in one log
	maxIdle      = 128 << 10 // bytes without a dump, after which an envelope is forgotten and the log is skimmed again

	lookaheadLines = 64 // that are examined before a prefix is believed
	lookaheadBytes = 64 << 10
)

// A scanner takes one wrapping off lines. While it has no envelope it passes them to its router as
// they are, and examines those that are declined. Once it has learnt an envelope it opens every
// line, and passes the content to an inner scanner for each writer, which may learn a further one.
type scanner struct {
	*pass
	router *router
	writer string
	depth  int
	clock  []byte
	joiner *rejoin.Joiner // nil unless the lines that it gets are broken

	started bool
	behind  lookbehind
	held    []byte // lines that wait for enough of their successors to learn from
	closing bool   // they can wait no longer

	envelope    envelope
	payloads    *Ahead[payload] // nil unless other cores open it
	inner       map[string]*writerBuffer
	buffers     []*writerBuffer // the same, in order of appearance
	filled      []*writerBuffer // those that got lines from this window
	latest      *writerBuffer
	idle        int // bytes since a parser took any
	takenBefore int // what parsers had taken when idle was last reset
}

func (p *pass) newScanner(r *router, depth int) *scanner {
	s := &scanner{pass: p, router: r, depth: depth}
	if p.hardWrap != nil && p.hardWrap.depth == depth {
		s.joiner = p.grammar.NewJoiner(p.hardWrap.Margin)
	}
	return s
}

// receive takes whole lines, or whole rows of broken ones. Only the last of the stream may lack its end.
func (s *scanner) receive(window []byte) {
	if s.depth > 0 && s.measured < maxMeasured {
		s.opened.add(window, s.depth)
	}
	if s.joiner != nil { // It comes before any envelope, since only a line's first row has that.
		window = s.joiner.Join(window)
	}
	s.feed(window)
}

func (s *scanner) feed(window []byte) {
	if len(s.held) > 0 {
		window, s.held = append(s.held, window...), nil
	}
	if !s.started && len(window) > 0 && s.depth < maxWrappings {
		// A container's log may cut even the line that opens a dump, so it is told by its first line.
		first, _ := Line(window)
		if s.started, s.envelope = true, containerEnvelope(first); s.envelope != nil {
			s.checkClocks(window)
		} else {
			s.learnNoise(window) // It may have spoilt every keyword.
		}
	}
	s.behind.window = window
	if s.envelope == nil {
		if window = s.route(window); s.envelope != nil {
			// The lines that were passed over may be wrapped in the same way, and belong to the dump.
			s.unwrap(s.behind.last(s.behind.unclaimed, window))
			s.behind.unclaimed = 0
		}
	}
	if s.envelope != nil && len(window) > 0 {
		s.unwrap(window)
		s.ageEnvelope(len(window))
		window = nil
	}
	s.held = bytes.Clone(window)
	s.behind.leave(window)
	s.behind.window = nil
}

// route passes lines on until it has learnt an envelope or needs more lines, and returns the rest.
func (s *scanner) route(window []byte) []byte {
	r, keywords := s.router, s.keywords.search()
	if r.active() && s.learnNoise(window) {
		return window
	}
	for len(window) > 0 {
		if r.active() {
			window = s.take(window)
		} else {
			window = s.skip(window, bytes.LastIndexByte(window[:keywords.next(window)], '\n')+1)
		}
		line, length := Line(window)
		if length == 0 || s.learnNoise(window[:length]) {
			break
		}
		at := opening{format: -1}
		if keywords.next(window) < length {
			var decided bool
			if at, decided = s.examine(window, line, keywords.formatsIn(window, length)); !decided || s.envelope != nil {
				break
			}
		}
		if at.format >= 0 && (at.offset > 0 || !r.reads(at.format)) {
			if s.learnNoise(window) {
				break
			}
			if !r.reads(at.format) {
				r.open(at.format, s.behind.preamble(window))
			}
			if rest := s.take(window[at.offset:]); len(rest) < len(window)-at.offset {
				window = rest
				continue
			}
		}
		r.drop(window[:length])
		window = s.skip(window, length)
	}
	return window
}

func (s *scanner) take(window []byte) []byte {
	rest := s.router.take(window, s.clock)
	if taken := window[:len(window)-len(rest)]; len(taken) <= blankRun && isBlank(taken) {
		return s.skip(window, len(taken))
	}
	s.behind.unclaimed = 0
	return rest
}

func (s *scanner) skip(window []byte, length int) []byte {
	s.behind.unclaimed += length
	return window[length:]
}

// examine looks at the first line of window, which has keywords of the suspected formats. It learns an
// envelope, or finds where the line opens a format, or neither. It is undecided if it needs more lines.
func (s *scanner) examine(window, line []byte, suspects formatSet) (at opening, decided bool) {
	nowhere, canLearn := opening{format: -1}, s.depth < maxWrappings
	if t := s.tableOf(line, suspects); t != nil && canLearn {
		ahead, enough := lookahead(window)
		if !enough && !s.closing {
			return nowhere, false
		}
		if t.holds(ahead) {
			s.adopt(t, window)
			return nowhere, true
		}
	}
	if canLearn && (bytes.IndexByte(line, '"') >= 0 || bytes.IndexByte(line, '\\') >= 0) {
		if e := s.learnEncoding(line); e != nil {
			s.adopt(e, window)
			return nowhere, true
		}
	}
	// A line that opens as it is may still have a prefix, which its format tolerates and its frames do not.
	openings := s.openings(line, suspects)
	switch {
	case len(openings) == 0:
		return nowhere, true
	case len(openings) == 1 && openings[0].offset == 0:
		return openings[0], true
	}
	if e := containerEnvelope(line); e != nil && canLearn {
		s.adopt(e, window)
		return nowhere, true
	}
	if s.learnNoise(window) { // It would spoil the trial of a prefix.
		return nowhere, true
	}
	ahead, enough := lookahead(window)
	if !enough && !s.closing {
		return nowhere, false
	}
	at = openings[0]
	if g := greppedOf(ahead); g != nil && canLearn {
		s.adopt(g, window)
		return nowhere, true
	}
	if canLearn {
		const wholeDump = 100 // A line as long as this can be a dump by itself.
		switch prefix, followed := s.learnPrefix(openings, ahead); {
		case prefix != nil:
			s.adopt(prefix, window)
			return nowhere, true
		case !followed && at.offset > 0 && !s.router.reads(at.format) && len(line)-at.offset < wholeDump:
			return nowhere, true // A sentence happens to end as a header does.
		}
	}
	if start := clockIn(line[:at.offset]); start >= 0 {
		s.clock = append(s.clock[:0], line[start:at.offset]...)
	}
	return at, true
}

func (s *scanner) adopt(e envelope, window []byte) {
	s.envelope = e
	s.checkClocks(window)
}

func lookahead(window []byte) (lines [][]byte, enough bool) {
	for size := 0; size < len(window); {
		line, length := Line(window[size:])
		if lines, size = append(lines, line), size+length; len(lines) == lookaheadLines || size > lookaheadBytes {
			return lines, true
		}
	}
	return lines, false
}

// releaseHeld reads the held lines before their time is forgotten, if the first opens a dump as it is.
func (s *scanner) releaseHeld() {
	if line, _ := Line(s.held); len(line) > 0 && s.opens(line, allFormats) >= 0 {
		s.closing = true
		s.feed(nil)
		s.closing = false
	}
}

func (s *scanner) close() {
	if s.joiner != nil {
		s.feed(s.joiner.Rest())
	}
	s.closing = true
	s.feed(nil)
	s.forgetEnvelope()
}

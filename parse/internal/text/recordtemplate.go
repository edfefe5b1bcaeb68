package text

import "bytes"

// recordTemplate are the parts of a record before and after its message. Most records have those of
// the one before, but for the fraction of a second, and then their fields need not be searched again.
type recordTemplate struct {
	text  []byte // both parts; empty if none are kept
	split int    // where the second starts

	clock    span // in text; empty if there is none
	fraction span // the digits of the clock that may differ
	stderr   bool
}

// keep remembers the parts of a line, in which clock lies.
func (s *recordTemplate) keep(before, rest, clock []byte, stderr bool) {
	*s = recordTemplate{text: append(append(s.text[:0], before...), rest...), split: len(before), stderr: stderr}
	if len(clock) == 0 {
		return
	}
	start := cap(before) - cap(clock)
	if start >= len(before) {
		start = len(before) + cap(rest) - cap(clock)
	}
	s.clock = span{start, start + len(clock)}
	if dot := bytes.LastIndexAny(clock, ".,"); dot >= 0 {
		s.fraction = span{start + dot + 1, s.clock.end - len(bytes.TrimLeft(clock[dot+1:], "0123456789"))}
	}
}

// fits reports whether part is like the kept text from an offset on.
func (s *recordTemplate) fits(part []byte, from int) bool {
	kept := s.text[from : from+len(part)]
	start, end := s.fraction.start-from, s.fraction.end-from
	if start < 0 || end > len(part) {
		return bytes.Equal(part, kept)
	}
	for _, c := range part[start:end] {
		if !isDigit(c) {
			return false
		}
	}
	return bytes.Equal(part[:start], kept[:start]) && bytes.Equal(part[end:], kept[end:])
}

// cut returns the quoted value and the clock of a line, if it has these surroundings.
func (s *recordTemplate) cut(line []byte) (value, clock []byte, ok bool) {
	end := len(line) - (len(s.text) - s.split)
	if len(s.text) == 0 || end <= s.split || line[s.split] != '"' || !s.fits(line[:s.split], 0) || !s.fits(line[end:], s.split) {
		return nil, nil, false
	}
	if clock = line[s.clock.start:s.clock.end]; s.clock.start >= s.split {
		clock = line[end:][s.clock.start-s.split : s.clock.end-s.split]
	}
	value = quoted(line[s.split+1:])
	return value, clock, s.split+1+len(value) == end
}

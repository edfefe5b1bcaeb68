package text

import (
	"bytes"
	"slices"
)

// A log can run newest line first, which its blank lines or its times show.

// An orderCheck notices a log that runs newest line first. In every format a blank line comes
// before a task's header; in such a log it comes after.
type orderCheck struct {
	lines             int
	last              []byte // the last line, unless it was blank
	blankBeforeLast   bool
	forward, backward int
}

const linesChecked = 400

func (o *orderCheck) observe(p *pass, lines []byte) {
	const maxHeader = 2 << 10
	for len(lines) > 0 && o.lines < linesChecked {
		line, length := Line(lines)
		lines = lines[length:]
		blank := isBlank(line)
		if len(o.last) > 0 && blank != o.blankBeforeLast && o.lines > 1 && p.opens(o.last, allFormats) >= 0 {
			if blank {
				o.backward++
			} else {
				o.forward++
			}
		}
		if o.blankBeforeLast, o.last = len(o.last) == 0, o.last[:0]; !blank {
			o.last = append(o.last, line[:min(len(line), maxHeader)]...)
		}
		if o.lines++; o.lines == linesChecked {
			o.judge(p)
		}
	}
}

func (o *orderCheck) judge(p *pass) {
	p.reversed = p.reversed || o.backward >= 2 && o.backward > 4*o.forward
}

// checkClocks notices a log that runs newest line first by the times on its lines.
func (s *scanner) checkClocks(window []byte) {
	var out payload
	var last []byte
	rises, falls := 0, 0
	for range lookaheadLines {
		line, length := Line(window)
		if window = window[length:]; length > lookaheadBytes {
			return
		}
		if !s.envelope.open(line, &out) || len(out.clock) == 0 || bytes.IndexByte(out.text, '\n') >= 0 {
			continue
		}
		clock := out.clock[:len(out.clock)-len(bytes.TrimLeft(out.clock, "0123456789-/:.,T "))]
		// A fraction may have lost its trailing zeros, so only the digits that both have are compared.
		switch n := min(len(clock), len(last)); bytes.Compare(clock[:n], last[:n]) {
		case 1:
			rises++
		case -1:
			falls++
		}
		last = append(last[:0], clock...)
	}
	s.reversed = s.reversed || falls >= 4 && rises == 0 && s.taken == 0
}

func reverseLines(text []byte) []byte {
	reversed := make([]byte, 0, len(text)+1)
	for _, line := range slices.Backward(slices.Collect(bytes.Lines(text))) {
		reversed = append(append(reversed, bytes.TrimSuffix(line, newline)...), '\n')
	}
	return reversed
}

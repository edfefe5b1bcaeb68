package rejoin

import "bytes"

// maxJoined bounds the bytes of a line. A JSON dump can be a single one.
const maxJoined = 256 << 20

// A Joiner joins the rows of one text.
type Joiner struct {
	Margin
	grammar *Grammar

	line []byte // the rows so far of a line that may go on
	last row
	out  []byte
}

// NewJoiner returns a joiner for rows that were broken at m.
func (g *Grammar) NewJoiner(m Margin) *Joiner { return &Joiner{Margin: m, grammar: g} }

// Join returns the whole lines that the rows of window complete. They are valid until the next call.
func (j *Joiner) Join(window []byte) []byte {
	j.out = j.out[:0]
	for ended := range bytes.Lines(window) {
		text := withoutEnd(ended)
		if len(j.line) > 0 {
			if line := j.line[:len(j.line)-1]; len(line) < maxJoined && j.lineBreak(line, j.last, text) != LineEnd {
				if j.line = line; j.lostSpace(j.last, text) {
					j.line = append(j.line, ' ')
				}
			} else {
				j.flush()
			}
		}
		j.line, j.last = append(j.line, text...), newRow(text)
		if j.atSpaces && j.last.width < j.width+j.width/2 && (!j.mailed || !isOneWord(text)) {
			j.width = max(j.width, j.last.width)
		}
		if len(ended) == len(text) {
			return j.flush()
		}
		j.line = append(j.line, '\n')
	}
	return j.out
}

func (j *Joiner) flush() []byte {
	if line := withoutEnd(j.line); j.padded {
		j.out = append(append(j.out, trimEnd(line)...), j.line[len(line):]...)
	} else {
		j.out = append(j.out, j.line...)
	}
	j.line = j.line[:0]
	return j.out
}

// Rest returns the line that was held back in case it went on.
func (j *Joiner) Rest() []byte {
	j.out = j.out[:0]
	return j.flush()
}

package text

import (
	"bytes"
	"maps"
	"slices"
	"unicode/utf8"
)

const (
	foldSample = 32 << 10 // bytes at the start of a text that are measured before it is read
	tabWidth   = 8
)

// A margin is where a terminal or a mail program broke long lines into rows.
type margin struct {
	width    int
	padded   bool   // spaces fill every row
	atSpaces bool   // words were kept whole, so the true width may show only later
	mailed   bool   // and the space at each break was dropped
	lead     []byte // the shape of a log's prefix, if nearly all lines start with one
}

// A fold joins the rows again. It works before any envelope, since only a line's first row has that.
type fold struct {
	*pass
	margin

	line []byte // the rows so far of a line that may go on
	last row
	out  []byte
}

// A row is one line of the text as it was saved.
type row struct {
	text  []byte
	width int // in columns
	inked int // the same without white space at its end
}

func newRow(text []byte) row {
	ink := len(trimEnd(text))
	inked := advance(0, text[:ink])
	return row{text, advance(inked, text[ink:]), inked}
}

func trimEnd(text []byte) []byte {
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// advance returns the column that a terminal is in after it has printed text.
func advance(column int, text []byte) int {
	for {
		tab := bytes.IndexByte(text, '\t')
		if tab < 0 {
			return column + utf8.RuneCount(text)
		}
		column, text = (column+utf8.RuneCount(text[:tab]))/tabWidth*tabWidth+tabWidth, text[tab+1:]
	}
}

// Folded reports whether the lines of a dump at the start of a text are broken at a margin.
func Folded(head []byte, formats []Format) bool {
	return (&pass{formats: formats}).earlyFold(head) != nil
}

func (p *pass) earlyFold(head []byte) *margin {
	if len(head) > foldSample {
		head = head[:bytes.LastIndexByte(head[:foldSample], '\n')+1]
	}
	return p.learnFold(head)
}

// learnFold returns the margin of a sample, or nil. A clean dump too has many lines of its greatest
// width, so what counts is that they stop where no line can.
func (p *pass) learnFold(sample []byte) *margin {
	const (
		narrowest, widest = 40, 1000
		maxProse          = 5 // lines round a paste, which can be wider than it
	)
	rows := make([]row, 0, bytes.Count(sample, newline)+1)
	var counts [widest + 2]int
	for rest := sample; len(rest) > 0; {
		line, length := Line(rest)
		rows, rest = append(rows, newRow(line)), rest[length:]
		counts[min(rows[len(rows)-1].width, widest+1)]++
	}
	for width, wider := widest, counts[widest+1]; width >= narrowest && wider <= maxProse; width-- {
		if counts[width] > 2*wider {
			f := &fold{pass: p, margin: margin{width: width}}
			likely, sure := f.countBreaks(rows)
			if likely+sure > wider {
				if mail := !f.padded && f.learnMail(rows); p.gainsBy(&f.margin, sample, mail || sure > wider) {
					return &f.margin
				}
			}
		}
		wider += counts[width]
	}
	if f := (&fold{pass: p}); f.learnMail(rows) && p.gainsBy(&f.margin, sample, true) {
		return &f.margin
	}
	return nil
}

// countBreaks learns the rest of the margin, and counts the rows that go on in the next.
func (f *fold) countBreaks(rows []row) (likely, sure int) {
	padded := 0
	for _, r := range rows {
		if r.width == f.width && bytes.HasSuffix(r.text, []byte("  ")) {
			padded++
		}
	}
	f.padded = 4*padded > len(rows)
	// The prefix is learnt only if the rows look broken without it, which those of a clean dump do not.
	for range 2 {
		likely, sure, f.atSpaces = 0, 0, false
		for i := 1; i < len(rows); i++ {
			r := rows[i-1]
			if !f.reachesMargin(r, rows[i].text) {
				continue
			}
			switch f.seam(r.text, r, rows[i].text) {
			case lineEnd:
				continue
			case likelyBreak:
				likely++
			case sureBreak:
				sure++
			}
			f.atSpaces = f.atSpaces || r.inked < r.width && r.width < f.width && rows[i].text[0] != '\t'
		}
		if likely+sure == 0 {
			break
		}
		f.lead = f.commonLead(rows)
	}
	return likely, sure
}

// commonLead returns the shape that nine in ten of the rows start with that are known to start a line.
func (f *fold) commonLead(rows []row) (lead []byte) {
	var shapes [][]byte
	for i, r := range rows[:min(len(rows), 1000)] {
		if r.inked > 0 && !isJavacoreTag(r.text) && (i == 0 || !f.reachesMargin(rows[i-1], r.text)) {
			shapes = append(shapes, shapeOf(r.text))
		}
	}
	for len(shapes) > 1 && !bytes.ContainsAny(lead, " \t") {
		counts := map[byte]int{}
		for _, shape := range shapes {
			if len(shape) > len(lead) && bytes.HasPrefix(shape, lead) {
				counts[shape[len(lead)]]++
			}
		}
		next := slices.Collect(maps.Keys(counts))
		i := slices.IndexFunc(next, func(c byte) bool { return 10*counts[c] >= 9*len(shapes) })
		if i < 0 {
			break
		}
		lead = append(lead, next[i])
	}
	if lead = trimEnd(lead); len(lead) == 0 || slices.Contains([]string{"at", "#", `"`, "NULL"}, string(lead)) {
		return nil // That is how the dump's own lines start.
	}
	return lead
}

// shapeOf returns the start of a line with each number as one zero.
func shapeOf(line []byte) []byte {
	const length = 16
	if text := trimIndent(line); len(text) > 0 && isDigit(text[0]) {
		line = text // Line numbers are set to the right.
	}
	shape := make([]byte, 0, length)
	for i := 0; i < len(line) && len(shape) < length; i++ {
		if !isDigit(line[i]) {
			shape = append(shape, line[i])
		} else if i == 0 || !isDigit(line[i-1]) {
			shape = append(shape, '0')
		}
	}
	return shape
}

// reachesMargin reports whether the start of next could not have stood on r.
func (f *fold) reachesMargin(r row, next []byte) bool {
	switch {
	case r.width > f.width:
		return f.mailed && isOneWord(r.text)
	case r.inked >= f.width-1: // A copy drops a space in the last column.
		return true
	case f.padded:
		return false
	case len(next) > 0 && next[0] == '\t' && advance(r.width, next[:1]) > f.width:
		return true
	}
	word := bytes.IndexAny(next, " \t")
	if word < 0 {
		word = len(next)
	}
	if f.mailed { // It may have counted a tab as one column.
		return r.width+word+tabWidth >= f.width
	}
	return r.inked < r.width && r.width+word >= f.width
}

// join returns the whole lines that the rows of window complete. They are valid until the next call.
func (f *fold) join(window []byte) []byte {
	f.out = f.out[:0]
	for len(window) > 0 {
		text, length := Line(window)
		if len(f.line) > 0 {
			if line := f.line[:len(f.line)-1]; len(line) < MaxLine && f.seam(line, f.last, text) != lineEnd {
				if f.line = line; f.lostSpace(f.last, text) {
					f.line = append(f.line, ' ')
				}
			} else {
				f.flush()
			}
		}
		f.line, f.last = append(f.line, text...), newRow(text)
		if f.atSpaces && f.last.width < f.width+f.width/2 && (!f.mailed || !isOneWord(text)) {
			f.width = max(f.width, f.last.width)
		}
		if window = window[length:]; length == len(text) {
			return f.flush()
		}
		f.line = append(f.line, '\n')
	}
	return f.out
}

func (f *fold) flush() []byte {
	line, length := Line(f.line)
	if f.padded {
		f.out = append(append(f.out, trimEnd(line)...), f.line[len(line):length]...)
	} else {
		f.out = append(f.out, f.line...)
	}
	f.line = f.line[:0]
	return f.out
}

// rest returns the line that was held back in case it went on.
func (f *fold) rest() []byte {
	f.out = f.out[:0]
	return f.flush()
}

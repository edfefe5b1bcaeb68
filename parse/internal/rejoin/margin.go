package rejoin

import "bytes"

// A Margin is where a terminal or a mail program broke long lines into rows.
type Margin struct {
	width       int
	padded      bool   // spaces fill every row
	atSpaces    bool   // words were kept whole, so the true width may show only later
	mailed      bool   // and the space at each break was dropped
	prefixShape []byte // the shape of a log's prefix, if nearly all lines start with one
}

// Guessed reports whether the places of the breaks are only a good guess.
func (m Margin) Guessed() bool { return m.mailed }

// Corrects reports whether m, which was learnt later, should take the place of other. Rows that
// have lost a last space make a margin look narrower than it is.
func (m Margin) Corrects(other Margin) bool { return m.width > other.width && !other.mailed }

// Learn returns the margin of a sample, or nil. A clean dump too has many lines of its greatest
// width, so what counts is that they stop where no line can.
//
// The last word is with gains, which says whether the sample is better joined at a margin. It is told
// whether the rows are convincing by themselves.
func (g *Grammar) Learn(sample []byte, gains func(m Margin, convinced bool) bool) *Margin {
	const (
		narrowest, widest = 40, 1000
		maxProse          = 5 // lines round a paste, which can be wider than it
	)
	rows := make([]row, 0, bytes.Count(sample, []byte("\n"))+1)
	var counts [widest + 2]int
	for line := range bytes.Lines(sample) {
		rows = append(rows, newRow(withoutEnd(line)))
		counts[min(rows[len(rows)-1].width, widest+1)]++
	}
	for width, wider := widest, counts[widest+1]; width >= narrowest && wider <= maxProse; width-- {
		if counts[width] > 2*wider {
			j := g.NewJoiner(Margin{width: width})
			likely, sure := j.countBreaks(rows)
			if likely+sure > wider {
				if mail := !j.padded && j.learnMail(rows); gains(j.Margin, mail || sure > wider) {
					return &j.Margin
				}
			}
		}
		wider += counts[width]
	}
	if j := g.NewJoiner(Margin{}); j.learnMail(rows) && gains(j.Margin, true) {
		return &j.Margin
	}
	return nil
}

// countBreaks learns the rest of the margin, and counts the rows that go on in the next.
func (j *Joiner) countBreaks(rows []row) (likely, sure int) {
	padded := 0
	for _, r := range rows {
		if r.width == j.width && bytes.HasSuffix(r.text, []byte("  ")) {
			padded++
		}
	}
	j.padded = 4*padded > len(rows)
	// The prefix is learnt only if the rows look broken without it, which those of a clean dump do not.
	for range 2 {
		likely, sure, j.atSpaces = 0, 0, false
		for i := 1; i < len(rows); i++ {
			r := rows[i-1]
			if !j.reachesMargin(r, rows[i].text) {
				continue
			}
			switch j.lineBreak(r.text, r, rows[i].text) {
			case LineEnd:
				continue
			case LikelyBreak:
				likely++
			case SureBreak:
				sure++
			}
			j.atSpaces = j.atSpaces || r.trimmedWidth < r.width && r.width < j.width && rows[i].text[0] != '\t'
		}
		if likely+sure == 0 {
			break
		}
		j.prefixShape = j.commonPrefixShape(rows)
	}
	return likely, sure
}

// reachesMargin reports whether the start of next could not have stood on r.
func (j *Joiner) reachesMargin(r row, next []byte) bool {
	switch {
	case r.width > j.width:
		return j.mailed && isOneWord(r.text)
	case r.trimmedWidth >= j.width-1: // A copy drops a space in the last column.
		return true
	case j.padded:
		return false
	case len(next) > 0 && next[0] == '\t' && advance(r.width, next[:1]) > j.width:
		return true
	}
	word := bytes.IndexAny(next, " \t")
	if word < 0 {
		word = len(next)
	}
	if j.mailed { // It may have counted a tab as one column.
		return r.width+word+tabWidth >= j.width
	}
	return r.trimmedWidth < r.width && r.width+word >= j.width
}

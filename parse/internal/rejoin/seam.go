package rejoin

import "bytes"

// A Seam is what lies between two rows. A line can be exactly as wide as the margin, so the width
// alone does not tell.
type Seam uint8

// The seams.
const (
	LineEnd     Seam = iota
	LikelyBreak      // the next row starts as no line does
	SureBreak        // and the line cannot end here
)

// seam judges the end of r, which is the last row of line.
func (j *Joiner) seam(line []byte, r row, next []byte) Seam {
	if isBlank(next) || r.width == 0 || r.width > j.width && !j.mailed {
		return LineEnd
	}
	rows := Rows{Line: line, Next: next, Full: r.inked >= j.width-2, Prefixed: j.lead != nil, Mailed: j.mailed}
	for _, syntax := range j.grammar.Syntaxes {
		if syntax.Gapped == nil {
			continue
		}
		if seam := syntax.Gapped(rows); seam != LineEnd && !j.hasLead(next) {
			return seam
		}
	}
	if j.mailed && r.inked > 0 && j.grammar.lacksSpace(r.text, next) {
		return SureBreak
	}
	if !j.reachesMargin(r, next) {
		return LineEnd
	}
	const maxExamined = 4 << 10 // A longer line is a record or a JSON dump.
	switch {
	case j.lead != nil:
		if j.hasLead(next) {
			return LineEnd
		}
	case len(line) > maxExamined:
		return LikelyBreak
	case next[0] == '\t' || bytes.HasPrefix(next, []byte("  ")):
		return LineEnd
	case j.grammar.parts(rows):
		return LineEnd
	}
	atSpace := !j.padded && r.width == r.inked+1 && r.width > 2*j.width/3
	if atSpace || len(line) <= maxExamined && j.grammar.isCut(rows) {
		return SureBreak
	}
	return LikelyBreak
}

// parts reports whether the next row, which is not indented, is a line of its own.
func (g *Grammar) parts(r Rows) bool {
	r.Line, r.Next = bytes.TrimSpace(r.Line), trimIndent(r.Next)
	switch {
	case len(r.Line) == 0, g.any(func(s *Syntax) bool { return s.GoesOn != nil && s.GoesOn(r) }):
		return false
	case g.starts(r.Next), HasPrefix(r.Next, "```"):
		return true
	case leavesOpen(r.Line, "()"):
		return false
	case g.any(func(s *Syntax) bool { return s.Ends != nil && s.Ends(r) }):
		return true
	}
	inHeader := r.Line[len(r.Line)-1] != ')' && g.any(func(s *Syntax) bool { return HasPrefix(r.Line, s.Headers...) })
	return !inHeader && g.Opens(r.Next)
}

// isCut reports whether the line lacks its end.
func (g *Grammar) isCut(r Rows) bool {
	for _, pair := range []string{"()", "[]"} {
		if leavesOpen(r.Line, pair) && bytes.IndexByte(r.Next, pair[1]) >= 0 {
			return true
		}
	}
	return g.any(func(s *Syntax) bool { return s.Cut != nil && s.Cut(r) })
}

func leavesOpen(line []byte, pair string) bool {
	return bytes.Count(line, []byte(pair[:1])) > bytes.Count(line, []byte(pair[1:]))
}

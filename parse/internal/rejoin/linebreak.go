package rejoin

import "bytes"

// A LineBreak is what lies between two rows. A line can be exactly as wide as the margin, so the width
// alone does not tell.
type LineBreak uint8

// The kinds of line break.
const (
	LineEnd     LineBreak = iota
	LikelyBreak           // the next row starts as no line does
	SureBreak             // and the line cannot end here
)

// lineBreak judges the end of r, which is the last row of line.
func (j *Joiner) lineBreak(line []byte, r row, next []byte) LineBreak {
	if isBlank(next) || r.width == 0 || r.width > j.width && !j.mailed {
		return LineEnd
	}
	rows := Rows{Line: line, Next: next, Full: r.trimmedWidth >= j.width-2, Prefixed: j.prefixShape != nil, Mailed: j.mailed}
	for _, syntax := range j.grammar.Syntaxes {
		if syntax.Gapped == nil {
			continue
		}
		if lineBreak := syntax.Gapped(rows); lineBreak != LineEnd && !j.hasPrefixShape(next) {
			return lineBreak
		}
	}
	if j.mailed && r.trimmedWidth > 0 && j.grammar.lacksSpace(r.text, next) {
		return SureBreak
	}
	if !j.reachesMargin(r, next) {
		return LineEnd
	}
	const maxExamined = 4 << 10 // A longer line is a record or a JSON dump.
	switch {
	case j.prefixShape != nil:
		if j.hasPrefixShape(next) {
			return LineEnd
		}
	case len(line) > maxExamined:
		return LikelyBreak
	case next[0] == '\t' || bytes.HasPrefix(next, []byte("  ")):
		return LineEnd
	case j.grammar.startsOwnLine(rows):
		return LineEnd
	}
	atSpace := !j.padded && r.width == r.trimmedWidth+1 && r.width > 2*j.width/3
	if atSpace || len(line) <= maxExamined && j.grammar.isCut(rows) {
		return SureBreak
	}
	return LikelyBreak
}

// startsOwnLine reports whether the next row, which is not indented, is a line of its own.
func (g *Grammar) startsOwnLine(r Rows) bool {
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

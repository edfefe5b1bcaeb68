package rejoin

// A mail program breaks a line at a space and drops the space, so its rows have no one width, and a
// long word may cross the margin.

// learnMail gives j the margin of a mail, if rows that stop short of its margin plainly go on in the next.
func (j *Joiner) learnMail(rows []row) bool {
	const widest = 100
	found := false
	for i := 1; i < len(rows) && !found; i++ {
		r := rows[i-1]
		found = r.trimmedWidth == r.width && r.trimmedWidth > 0 && (j.width == 0 || r.width < j.width-1) && j.grammar.lacksSpace(r.text, rows[i].text)
	}
	if !found {
		return false
	}
	width := 0
	for _, r := range rows {
		if r.width <= widest && !isOneWord(r.text) {
			width = max(width, r.width)
		}
	}
	j.Margin = Margin{width: width, atSpaces: true, mailed: true}
	j.prefixShape = j.commonPrefixShape(rows)
	return true
}

// lostSpace reports whether a space stood between r and the row that goes on from it.
func (j *Joiner) lostSpace(r row, next []byte) bool {
	switch {
	case r.trimmedWidth < r.width || isSpace(next[0]):
		return false
	case j.mailed: // Some programs do cut a word that is wider than a row.
		return r.width < j.width || !isOneWord(r.text) || r.text[len(r.text)-1] == ',' || j.grammar.lacksSpace(r.text, next)
	}
	return r.width < j.width || j.grammar.lacksSpace(r.text, next) // A single row can pass for the margin.
}

package text

import "bytes"

// A mail program breaks a line at a space and drops the space, so its rows have no one width, and a
// long word may cross the margin.

// learnMail makes f the fold of a mail, if rows that stop short of its margin plainly go on in the next.
func (f *fold) learnMail(rows []row) bool {
	const widest = 100
	found := false
	for i := 1; i < len(rows) && !found; i++ {
		r := rows[i-1]
		found = r.inked == r.width && r.inked > 0 && (f.width == 0 || r.width < f.width-1) && lacksSpace(r.text, rows[i].text)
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
	f.margin = margin{width: width, atSpaces: true, mailed: true}
	f.lead = f.commonLead(rows)
	return true
}

// lacksSpace recognizes the places at which the lines of dumps are most often broken.
func lacksSpace(line, next []byte) bool {
	if len(next) == 0 || isSpace(next[0]) || hasAnyPrefix(next, "0x0000") { // jstack lists addresses in rows.
		return false
	}
	return line[len(line)-1] == ',' && hasAnyPrefix(next, "0x", "{0x", "{{0x", "state: ") ||
		hasAnyPrefix(next, "+0x", "tid=0x", "nid=", "elapsed=", "in goroutine ", "SUSPENDED", "RUNNING", "CREATED", "Method)", "Source)", "<== ", "monitors:") ||
		string(trimIndent(line)) == "at"
}

func isOneWord(text []byte) bool { return !bytes.ContainsAny(bytes.TrimSpace(text), " \t") }

// lostSpace reports whether a space stood between r and the row that goes on from it.
func (f *fold) lostSpace(r row, next []byte) bool {
	switch {
	case r.inked < r.width || isSpace(next[0]):
		return false
	case f.mailed: // Some programs do cut a word that is wider than a row.
		return r.width < f.width || !isOneWord(r.text) || r.text[len(r.text)-1] == ',' || lacksSpace(r.text, next)
	}
	return r.width < f.width
}

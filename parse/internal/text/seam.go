package text

import (
	"bytes"
	"slices"
)

// A seam is what lies between two rows. A line can be exactly as wide as the margin, so the width
// alone does not tell.
type seam int

const (
	lineEnd     seam = iota
	likelyBreak      // the next row starts as no line does
	sureBreak        // and the line cannot end here
)

// seam judges the end of r, which is the last row of line.
func (f *fold) seam(line []byte, r row, next []byte) seam {
	if len(next) == 0 || r.width == 0 || r.width > f.width && !f.mailed {
		return lineEnd
	}
	// These two lines have runs of white space in them, which look like padding or indentation.
	if f.isCutProfileFrame(line) && !isBlank(next) && next[0] != '#' && !f.hasLead(next) {
		if endsInGoLocation(trimEnd(next)) {
			return sureBreak
		}
		return likelyBreak
	}
	if r.inked >= f.width-2 && bytes.HasPrefix(trimIndent(next), []byte("[0x")) {
		return likelyBreak
	}
	if f.mailed && r.inked > 0 && lacksSpace(r.text, next) {
		return sureBreak
	}
	if !f.reachesMargin(r, next) || isBlank(next) {
		return lineEnd
	}
	const maxExamined = 4 << 10 // A longer line is a record or a JSON dump.
	switch {
	case f.lead != nil:
		if f.hasLead(next) {
			return lineEnd
		}
	case len(line) > maxExamined:
		return likelyBreak
	case next[0] == '\t' || bytes.HasPrefix(next, []byte("  ")):
		return lineEnd
	case f.startsLine(bytes.TrimSpace(line), trimIndent(next)):
		return lineEnd
	}
	atSpace := !f.padded && r.width == r.inked+1 && r.width > 2*f.width/3
	if atSpace || len(line) <= maxExamined && f.isCut(line, next) {
		return sureBreak
	}
	return likelyBreak
}

func (f *fold) hasLead(line []byte) bool {
	return f.lead != nil && bytes.HasPrefix(shapeOf(line), f.lead)
}

// startsLine reports whether next, which is not indented, is a line of its own after line.
func (f *fold) startsLine(line, next []byte) bool {
	switch {
	case len(line) == 0:
		return false
	case bytes.Count(line, []byte("(")) > bytes.Count(line, []byte(")")) && !bytes.HasPrefix(next, []byte("at ")):
		return false
	case f.mailed && bytes.HasSuffix(line, []byte("]:")): // A goroutine's header.
		return true
	case endsInGoLocation(line):
		return !isGoLocationEnd(next)
	case hasAnyPrefix(next, "at line"), splitsVertxWarning(line, next):
		return false
	case hasAnyPrefix(next, "at ", "- ", "# ", "#\t", "NULL", "```"), isJavacoreTag(next):
		return true
	case line[len(line)-1] == ')':
		wholeFrame := hasAnyPrefix(line, "at ", "- ") && isWord(next[0]) && !hasAnyPrefix(next, "held by ")
		return wholeFrame || next[0] == '/' || f.opens(next, allFormats) >= 0
	}
	// The end of a header can look like a whole one.
	return !hasAnyPrefix(line, `"`, "-", "Coroutine ") && f.opens(next, allFormats) >= 0
}

// splitsVertxWarning recognizes a break in `Checker - Thread Thread[name] has been blocked`, whose
// end looks like a whole warning but lacks the time.
func splitsVertxWarning(line, next []byte) bool {
	return bytes.HasSuffix(line, []byte(" Thread")) && hasAnyPrefix(next, "Thread[") ||
		bytes.HasSuffix(line, []byte(" -")) && hasAnyPrefix(next, "Thread ")
}

// isCut reports whether line is a frame or a header that lacks its end.
func (f *fold) isCut(line, next []byte) bool {
	text := bytes.TrimSpace(line)
	for _, pair := range []string{"()", "[]"} {
		if bytes.Count(text, []byte(pair[:1])) > bytes.Count(text, []byte(pair[1:])) && bytes.IndexByte(next, pair[1]) >= 0 {
			return true
		}
	}
	whole := slices.Concat(line, next)
	const creator = " in goroutine "
	return endsInGoLocation(trimEnd(whole)) && (isGoLocationEnd(next) || f.lead != nil || len(line) > 0 && isSpace(line[0])) ||
		hasAnyPrefix(trimIndent(whole), "at ") && bytes.IndexByte(line, ')') < 0 ||
		bytes.Contains(whole, []byte(creator)) && !bytes.Contains(line, []byte(creator)) && !bytes.Contains(next, []byte("created by ")) ||
		bytes.Contains(line, []byte(" prio=")) && bytes.HasSuffix(trimEnd(next), []byte("]")) && !bytes.HasSuffix(text, []byte("]"))
}

// endsInGoLocation recognizes `file.go:41 +0x1c`, whole or cut after the first digit.
func endsInGoLocation(line []byte) bool {
	colon := bytes.LastIndexByte(line, ':')
	return colon > 0 && isWord(line[colon-1]) && !isDigit(line[colon-1]) && colon < len(line)-1 && isDigit(line[colon+1]) && isGoLocationEnd(line[colon+1:])
}

func isGoLocationEnd(text []byte) bool { return len(bytes.Trim(text, "0123456789abcdef +xsp=")) == 0 }

// isCutProfileFrame recognizes `# 0x6bbe88 main.work+0x2a /src/main.go:20` without its line number.
func (f *fold) isCutProfileFrame(line []byte) bool {
	if f.lead != nil {
		line = line[max(bytes.IndexByte(line[:min(len(line), maxPrefix)], '#'), 0):]
	}
	return len(line) > 1 && line[0] == '#' && isSpace(line[1]) && hasAnyPrefix(trimIndent(line[1:]), "0x") &&
		!endsInGoLocation(trimEnd(line))
}

func isJavacoreTag(line []byte) bool {
	const length = len("1TISIG")
	return len(line) >= length && isDigit(line[0]) && !bytes.ContainsFunc(line[1:length], func(r rune) bool { return r < 'A' || r > 'Z' })
}

// isStray recognizes a piece of a line that was broken at a space, which no dump has as a line.
func isStray(line []byte) bool {
	line = bytes.TrimSpace(line)
	return string(line) == "at" || hasAnyPrefix(line, "+0x", "tid=0x", "nid=", "elapsed=", "in goroutine ")
}

func hasAnyPrefix(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}

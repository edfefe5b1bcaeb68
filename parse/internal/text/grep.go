package text

import "bytes"

// grepped is the envelope of what "grep -A" prints. A file's name and a line's number end in a colon
// on a line that matched and in a dash on those around it, so no one prefix fits both.
type grepped struct {
	file     []byte // empty if grep was given only one
	numbered bool
}

// greppedOf returns the envelope of the first line, if some of the lines matched and others are context.
func greppedOf(lines [][]byte) *grepped {
	for _, line := range lines {
		file, _, found := bytes.Cut(line, []byte(":"))
		if !found || len(file) == 0 || bytes.ContainsAny(file, " \t") {
			continue
		}
		if _, after, ok := Uint(file, 10); ok && len(after) == 0 {
			file = nil
		}
		for _, numbered := range []bool{true, false} {
			if g := (grepped{file, numbered}); (numbered || len(file) > 0) && g.explains(lines) {
				return &grepped{bytes.Clone(file), numbered}
			}
		}
	}
	return nil
}

// explains reports whether the lines start with a run that has this envelope and holds context.
func (g grepped) explains(lines [][]byte) (context bool) {
	var first uint64
	for i, line := range lines {
		var out payload
		if !g.open(line, &out) {
			return context && i > 1
		}
		number, _, _ := Uint(line[len(g.file)+min(len(g.file), 1):], 10)
		if i == 0 {
			first = number
		}
		if g.numbered && number != first+uint64(i) {
			return context && i > 1
		}
		context = context || line[len(line)-len(out.text)-1] == '-'
	}
	return context && len(lines) > 1
}

// isGrepNumber recognizes `12:` and `app.log:12:`, after which all white space is the line's own.
func isGrepNumber(prefix []byte) bool {
	rest, ok := bytes.CutSuffix(prefix, []byte(":"))
	file := bytes.TrimRight(rest, "0123456789")
	return ok && len(file) < len(rest) && !bytes.ContainsAny(file, " \t") &&
		(len(file) == 0 || bytes.IndexByte(file, ':') == len(file)-1)
}

func (g grepped) open(line []byte, out *payload) bool {
	line, ok := bytes.CutPrefix(line, g.file)
	if ok && len(g.file) > 0 {
		line, ok = cutGrepMark(line)
	}
	if ok && g.numbered {
		if _, line, ok = Uint(line, 10); ok {
			line, ok = cutGrepMark(line)
		}
	}
	*out = payload{text: line, writer: g.file}
	return ok
}

func cutGrepMark(line []byte) ([]byte, bool) {
	if len(line) == 0 || line[0] != ':' && line[0] != '-' {
		return line, false
	}
	return line[1:], true
}

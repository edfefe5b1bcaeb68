package text

import "bytes"

// grepped is the envelope of what "grep -A" prints. A file's name and a line's number end in a colon
// on a line that matched and in a dash on those around it, so no one prefix fits both.
type grepped struct {
	file     []byte // empty if grep was given only one
	numbered bool
}

// greppedOf returns the envelope of a line that matched, if one of the next is its context.
func greppedOf(lines [][]byte) *grepped {
	const reach = 4
	file, rest, found := bytes.Cut(lines[0], []byte(":"))
	if !found || len(file) == 0 || bytes.ContainsAny(file, " \t") {
		return nil
	}
	if _, after, ok := Uint(file, 10); ok && len(after) == 0 {
		file, rest = nil, lines[0]
	}
	number, rest, numbered := Uint(rest, 10)
	for i, line := range lines[:min(len(lines), reach)] {
		line, named := bytes.CutPrefix(line, file)
		if len(file) > 0 {
			line, found = bytes.CutPrefix(line, []byte("-"))
		}
		next, after, _ := Uint(line, 10)
		g := &grepped{file: bytes.Clone(file)}
		g.numbered = numbered && bytes.HasPrefix(rest, []byte(":")) && next == number+uint64(i) && bytes.HasPrefix(after, []byte("-"))
		if named && found && (g.numbered || len(file) > 0) {
			return g
		}
	}
	return nil
}

func (g *grepped) open(line []byte, l *letter) bool {
	line, ok := bytes.CutPrefix(line, g.file)
	if ok && len(g.file) > 0 {
		line, ok = cutGrepMark(line)
	}
	if ok && g.numbered {
		if _, line, ok = Uint(line, 10); ok {
			line, ok = cutGrepMark(line)
		}
	}
	*l = letter{text: line, writer: g.file}
	return ok
}

func cutGrepMark(line []byte) ([]byte, bool) {
	if len(line) == 0 || line[0] != ':' && line[0] != '-' {
		return line, false
	}
	return line[1:], true
}

package text

import (
	"bytes"
	"iter"

	"taskdump/parse/internal/rejoin"
)

// A table is the envelope of lines that are one column of an export: CSV, or cells between bars or tabs.
type table struct {
	separator     byte
	column, width int // the message's place among a row's cells, and their number
	clockAt       int // where the time of a CSV row starts, or -1
	text          []byte
}

const maxColumns = 64

func (t *table) isCSV() bool { return t.separator == ',' || t.separator == ';' }

// tableOf returns the table in which a cell of line would open a dump, or nil.
func (p *pass) tableOf(line []byte, suspects formatSet) *table {
	for _, separator := range []byte("|\t,;") {
		if len(line) > lookaheadBytes || bytes.IndexByte(line, separator) < 0 {
			continue
		}
		t := table{separator: separator}
		for cell := range t.cells(line) {
			if t.isCSV() && !isCSVCell(cell) {
				t.column = 0
				break
			}
			if t.column == 0 && t.width > 0 && t.width < maxColumns && p.opens(bytes.TrimSpace(t.unquoted(cell)), suspects) >= 0 {
				t.column = t.width
			}
			t.width++
		}
		// With nothing after the message, what comes before it is an ordinary prefix.
		if t.column > 0 && (t.isCSV() || t.column < t.width-1) {
			t.clockAt = clockIn(line)
			return &t
		}
	}
	return nil
}

// isCSVCell is false for a piece of a JSON record, whose quotes stand elsewhere.
func isCSVCell(cell []byte) bool {
	return bytes.IndexByte(cell, '"') < 0 || cell[0] == '"' && len(quoted(cell[1:])) == len(cell)-len(`""`)
}

// holds reports whether most of the lines are rows.
func (t *table) holds(lines [][]byte) bool {
	rows := 0
	for _, line := range lines {
		if t.open(line, &payload{}) {
			rows++
		}
	}
	return rows > 1 && 4*rows > 3*len(lines)
}

func (t *table) cells(line []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			from := 0
			if t.isCSV() && len(line) > 0 && line[0] == '"' {
				from = 1 + len(quoted(line[1:]))
			}
			end := bytes.IndexByte(line[from:], t.separator)
			if end < 0 {
				yield(line)
				return
			}
			if !yield(line[:from+end]) {
				return
			}
			line = line[from+end+1:]
		}
	}
}

func (t *table) unquoted(cell []byte) []byte {
	if !t.isCSV() || len(cell) == 0 || cell[0] != '"' {
		return cell
	}
	t.text = appendUnescaped(t.text[:0], quoted(cell[1:]))
	return t.text
}

func (t *table) open(line []byte, out *payload) bool {
	if !t.isCSV() {
		return t.cutColumns(line, out)
	}
	*out = payload{}
	width := 0
	for cell := range t.cells(line) {
		if width == t.column {
			out.text = bytes.TrimSuffix(t.unquoted(cell), newline)
		}
		width++
	}
	if 0 <= t.clockAt && t.clockAt < len(line) {
		out.clock = line[t.clockAt:]
	}
	return width == t.width
}

// cutColumns takes off the columns after the message, which can itself hold the separator. Those
// before it are left as a prefix, where they may name a writer.
func (t *table) cutColumns(line []byte, out *payload) bool {
	if bytes.Count(line, []byte{t.separator}) < t.width-1 {
		return false
	}
	for range t.width - 1 - t.column {
		line = line[:bytes.LastIndexByte(line, t.separator)]
	}
	*out = payload{text: line}
	return true
}

// A column is the envelope of a spreadsheet's only column, in which just the cells that need it are quoted.
type column struct{ text []byte }

// isColumn looks for a quoted frame, since a line that opens a dump may need no quotes.
func isColumn(text []byte) bool {
	if bytes.IndexByte(text, '"') < 0 {
		return false
	}
	for len(text) > 0 {
		line, length := Line(text)
		if text = text[length:]; rejoin.HasPrefix(line, "\"\t", "\"#\t", `"  `, `" - `) && isCSVCell(line) {
			return true
		}
	}
	return false
}

func (c *column) open(line []byte, out *payload) bool {
	if len(line) > 1 && line[0] == '"' && isCSVCell(line) {
		c.text = appendUnescaped(c.text[:0], line[1:len(line)-1])
		line = c.text
	}
	*out = payload{text: line}
	return true
}

package rejoin

import (
	"bytes"
	"unicode/utf8"
)

const tabWidth = 8

// A row is one line of the text as it was saved.
type row struct {
	text         []byte
	width        int // in columns
	trimmedWidth int // the same without white space at its end
}

func newRow(text []byte) row {
	trimmed := len(trimEnd(text))
	trimmedWidth := advance(0, text[:trimmed])
	return row{text, advance(trimmedWidth, text[trimmed:]), trimmedWidth}
}

// withoutEnd returns a line without its "\n" or "\r\n".
func withoutEnd(line []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }
func isDigit(c byte) bool { return c-'0' <= 9 }

func isBlank(text []byte) bool   { return len(bytes.TrimSpace(text)) == 0 }
func isOneWord(text []byte) bool { return !bytes.ContainsAny(bytes.TrimSpace(text), " \t") }

func trimIndent(text []byte) []byte { return bytes.TrimLeft(text, " \t") }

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

package text

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
)

// Line returns the first line of window without its line end, and the line's full length.
func Line(window []byte) (line []byte, length int) {
	end := bytes.IndexByte(window, '\n')
	if end < 0 {
		line, length = window, len(window)
	} else {
		line, length = window[:end], end+1
	}
	if last := len(line) - 1; last >= 0 && line[last] == '\r' {
		line = line[:last]
	}
	return line, length
}

// TakeLines offers the lines of window to take until it declines one, and returns the length of
// those before that.
func TakeLines(window []byte, take func(line []byte) bool) (taken int) {
	for taken < len(window) {
		line, length := Line(window[taken:])
		if !take(line) {
			break
		}
		taken += length
	}
	return taken
}

// Uint reads the digits, in base 10 or 16, at the front of b. It is false if there are none or
// they overflow. Unlike strconv it finds the end of the number itself.
func Uint(b []byte, base uint64) (value uint64, rest []byte, ok bool) {
	n := 0
	for ; n < len(b) && uint64(digitValues[b[n]]) < base; n++ {
		value = value*base + uint64(digitValues[b[n]])
	}
	if n > safeDigits && overflows(b[:n], base) {
		return 0, b, false
	}
	return value, b[n:], n > 0
}

const safeDigits = 16 // So many fit in 64 bits, in either base.

func overflows(digits []byte, base uint64) bool {
	_, err := strconv.ParseUint(string(digits), int(base), 64)
	return err != nil
}

// digitValues saves a branch between digits and letters, which in an address no processor can foresee.
var digitValues = func() (values [256]uint8) {
	for c := range values {
		values[c] = uint8(strings.IndexRune("0123456789abcdef", unicode.ToLower(rune(c)))) // 255 if it is none
	}
	return values
}()

// IsEllipsis reports whether a line is a person's mark for something left out of a paste.
func IsEllipsis(line []byte) bool {
	switch string(line) {
	case "...", "....", "[...]", "(...)", "…", "<snip>", "[snip]":
		return true
	}
	return false
}

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

var newline = []byte{'\n'}

func trimIndent(line []byte) []byte {
	for len(line) > 0 && isSpace(line[0]) {
		line = line[1:]
	}
	return line
}

func isDigit(c byte) bool { return c-'0' <= 9 }
func isSpace(c byte) bool { return c == ' ' || c == '\t' }
func isWord(c byte) bool  { return isDigit(c) || c|0x20-'a' < 26 }

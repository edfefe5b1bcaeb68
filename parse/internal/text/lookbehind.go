package text

import "bytes"

const lookbehindBytes = 8 << 10

// A lookbehind remembers the last lines that went by. Some dumps begin with lines that nothing
// could recognize, such as a bare pid or date, and these are fetched once the dump has shown itself.
type lookbehind struct {
	earlier   []byte // the end of the windows before this one
	window    []byte
	unclaimed int // the bytes that went by since a parser took any
}

// leave ends the window, of which rest has not gone by.
func (b *lookbehind) leave(rest []byte) {
	gone := b.window[:len(b.window)-len(rest)]
	if len(b.earlier) > 2*lookbehindBytes {
		b.earlier = b.earlier[:copy(b.earlier, b.earlier[len(b.earlier)-lookbehindBytes-1:])]
	}
	if len(gone) > lookbehindBytes {
		b.earlier, gone = b.earlier[:0], gone[len(gone)-lookbehindBytes-1:]
	}
	b.earlier, b.window = append(b.earlier, gone...), rest
}

// last returns the whole lines in the given number of bytes before rest.
func (b *lookbehind) last(size int, rest []byte) []byte {
	b.leave(rest)
	start := len(b.earlier) - min(size, lookbehindBytes)
	if start <= 0 {
		return b.earlier
	}
	_, lines, _ := bytes.Cut(b.earlier[start-1:], newline)
	return lines
}

// preamble returns the lines just before rest that could be a pid, a time or a version.
func (b *lookbehind) preamble(rest []byte) [][]byte {
	const reach, maxLength, maxLines = 1 << 10, 64, 3
	var lines [][]byte
	for line := range bytes.Lines(b.last(reach, rest)) {
		text := bytes.TrimSpace(line)
		if len(text) > 0 && len(text) <= maxLength && isDigit(text[0]) && bytes.Count(text, []byte(" ")) <= 1 {
			lines = append(lines, line)
		}
	}
	return lines[max(len(lines)-maxLines, 0):]
}

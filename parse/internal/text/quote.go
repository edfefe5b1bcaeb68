package text

import (
	"bytes"
	"iter"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// quotedValues yields the offset of each opening quote and the text after it, still escaped.
func quotedValues(line []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for at := 0; at < len(line); {
			i := bytes.IndexByte(line[at:], '"')
			if i < 0 {
				return
			}
			value := quoted(line[at+i+1:])
			if !yield(at+i, value) {
				return
			}
			at += i + len(value) + len(`""`)
		}
	}
}

// quoted returns text up to its closing quote, or all of it if the line was cut.
func quoted(text []byte) []byte {
	csv := false
	for end := 0; ; end++ {
		i := bytes.IndexByte(text[end:], '"')
		if i < 0 {
			return text
		}
		end += i
		backslashes := 0
		for backslashes < end && text[end-1-backslashes] == '\\' {
			backslashes++
		}
		switch doubled := end+1 < len(text) && text[end+1] == '"'; { // CSV doubles a quote.
		case backslashes%2 == 1 && (!csv || !doubled):
		case doubled:
			end, csv = end+1, true
		default:
			return text[:end]
		}
	}
}

var simpleEscapes = [256]byte{'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f', '"': '"', '\'': '\'', '\\': '\\', '/': '/'}

// appendUnescaped decodes the escapes of JSON, Go and CSV. Unlike their own decoders it refuses
// nothing, since a value may be cut, and one bad byte must not cost a whole dump.
func appendUnescaped(to, value []byte) []byte {
	if bytes.IndexByte(value, '"') >= 0 && bytes.Contains(value, []byte(`""`)) {
		return append(to, bytes.ReplaceAll(value, []byte(`""`), []byte(`"`))...)
	}
	to = slices.Grow(to, len(value))
	for {
		i := bytes.IndexByte(value, '\\')
		if i < 0 || i == len(value)-1 {
			return append(to, value...)
		}
		to, value = append(to, value[:i]...), value[i:]
		if c := simpleEscapes[value[1]]; c != 0 {
			to, value = append(to, c), value[2:]
			continue
		}
		r, length := numberedEscape(value)
		if low, more := numberedEscape(value[length:]); utf16.IsSurrogate(r) && more > 1 {
			r, length = utf16.DecodeRune(r, low), length+more
		}
		to, value = utf8.AppendRune(to, r), value[length:]
	}
}

// numberedEscape reads \x1b or \u001b. Anything else gives a backslash of length one.
func numberedEscape(text []byte) (r rune, length int) {
	switch {
	case bytes.HasPrefix(text, []byte(`\u`)):
		length = len(`\u0000`)
	case bytes.HasPrefix(text, []byte(`\x`)):
		length = len(`\x00`)
	}
	if length > 0 && length <= len(text) {
		if number, rest, ok := Uint(text[2:length], 16); ok && len(rest) == 0 {
			return rune(number), length
		}
	}
	return '\\', 1
}

package threads

import (
	"bytes"
	"math"

	"taskdump/parse/internal/text"
)

// cutPrefix returns b without the first of the prefixes that it has.
func cutPrefix(b []byte, prefixes ...string) (rest []byte, ok bool) {
	for _, prefix := range prefixes {
		if len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix {
			return b[len(prefix):], true
		}
	}
	return b, false
}

func hasPrefix(b []byte, prefixes ...string) bool {
	_, ok := cutPrefix(b, prefixes...)
	return ok
}

// after returns what follows the first mark in b, or nothing.
func after(b []byte, mark string) []byte {
	_, rest, _ := bytes.Cut(b, []byte(mark))
	return rest
}

// numberAfter returns the decimal number that follows the first mark in b.
func numberAfter(b []byte, mark string) (uint64, bool) {
	number, _, ok := text.Uint(after(b, mark), 10)
	return number, ok
}

// cutWord splits b at its first space, and drops any further spaces.
func cutWord(b []byte) (word, rest []byte) {
	word, rest, _ = bytes.Cut(b, []byte(" "))
	return word, bytes.TrimLeft(rest, " ")
}

// cutQuoted reads the name that b starts with. Names are not escaped, so it ends at the last quote.
func cutQuoted(b []byte) (name, rest []byte, ok bool) {
	end := bytes.LastIndexByte(b, '"')
	if end <= 0 || b[0] != '"' {
		return nil, b, false
	}
	return b[1:end], b[end+1:], true
}

func parseHex(b []byte) (value uint64, rest []byte, ok bool) {
	return text.Uint(bytes.TrimPrefix(b, []byte("0x")), 16)
}

// clamp fits a number into the few bytes that a task has for it.
func clamp(n uint64) uint32 { return uint32(min(n, math.MaxUint32)) }

package pprof

import (
	"bytes"

	"taskdump/parse/internal/text"
)

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

func hasSuffix(b []byte, suffix string) bool {
	return len(b) >= len(suffix) && string(b[len(b)-len(suffix):]) == suffix
}

func has(b []byte, part string) bool { return bytes.Contains(b, []byte(part)) }

func cutPrefix(b []byte, prefix string) ([]byte, bool) {
	if hasPrefix(b, prefix) {
		return b[len(prefix):], true
	}
	return b, false
}

// numberAfter reads the number that follows prefix at the front of b.
func numberAfter(b []byte, prefix string, base uint64) (value uint64, rest []byte, ok bool) {
	if !hasPrefix(b, prefix) {
		return 0, b, false
	}
	if value, rest, ok = text.Uint(b[len(prefix):], base); !ok {
		return 0, b, false
	}
	return value, rest, true
}

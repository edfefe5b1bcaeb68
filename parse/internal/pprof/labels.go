package pprof

import (
	"bytes"
	"strconv"
)

// appendLabels rewrites the text of a label set, `{"k":"v", "k": "v"}` or `{k: v, k: "v"}`, as
// `k=v, k=v`, and returns what follows the closing brace.
func appendLabels(labels, set []byte) (_, rest []byte, ok bool) {
	rest, ok = cutPrefix(set, "{")
	for first := true; ok; first = false {
		if after, end := cutPrefix(rest, "}"); end {
			return labels, after, true
		}
		if !first {
			if rest, ok = cutPrefix(rest, ","); !ok {
				break
			}
			labels = append(labels, ", "...)
		}
		labels, rest = appendLabelWord(labels, rest)
		if rest, ok = cutPrefix(rest, ":"); ok {
			labels, rest = appendLabelWord(append(labels, '='), rest)
		}
	}
	return labels, nil, false
}

// appendLabelWord appends the key or value at the front of b. Nothing is left of b if it is cut.
func appendLabelWord(labels, b []byte) (_, rest []byte) {
	b, _ = cutPrefix(b, " ")
	if !hasPrefix(b, `"`) {
		end := bytes.IndexAny(b, ":,}")
		if end < 0 {
			return labels, nil
		}
		return append(labels, b[:end]...), b[end:]
	}
	escaped := false
	for end := 1; end < len(b); end++ {
		switch b[end] {
		case '\\':
			escaped = true
			end++
		case '"':
			if escaped {
				if word, err := strconv.Unquote(string(b[:end+1])); err == nil {
					return append(labels, word...), b[end+1:]
				}
			}
			return append(labels, b[1:end]...), b[end+1:]
		}
	}
	return labels, nil
}

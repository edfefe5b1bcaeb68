package rejoin

import (
	"bytes"
	"maps"
	"slices"
)

// In a log only a line's first row has the prefix, which tells more than any syntax.

// commonPrefixShape returns the shape that nine in ten of the rows start with that are known to start a line.
func (j *Joiner) commonPrefixShape(rows []row) (prefixShape []byte) {
	const maxRows = 1000
	var shapes [][]byte
	for i, r := range rows[:min(len(rows), maxRows)] {
		if r.trimmedWidth > 0 && !j.grammar.isTagged(r.text) && (i == 0 || !j.reachesMargin(rows[i-1], r.text)) {
			shapes = append(shapes, shapeOf(r.text))
		}
	}
	if len(shapes) == 1 && len(rows) > 2 { // It looks like one line, unless each row got a prefix after it was broken.
		for _, r := range rows[1:min(len(rows), maxRows)] {
			shapes = append(shapes, shapeOf(r.text))
		}
	}
	for len(shapes) > 1 && !bytes.ContainsAny(prefixShape, " \t") {
		counts := map[byte]int{}
		for _, shape := range shapes {
			if len(shape) > len(prefixShape) && bytes.HasPrefix(shape, prefixShape) {
				counts[shape[len(prefixShape)]]++
			}
		}
		next := slices.Collect(maps.Keys(counts))
		i := slices.IndexFunc(next, func(c byte) bool { return 10*counts[c] >= 9*len(shapes) })
		if i < 0 {
			break
		}
		prefixShape = append(prefixShape, next[i])
	}
	if prefixShape = trimEnd(prefixShape); len(prefixShape) == 0 || j.grammar.isOwnWord(prefixShape) {
		return nil
	}
	return prefixShape
}

// shapeOf returns the start of a line with each number as one zero.
func shapeOf(line []byte) []byte {
	const length = 16
	if text := trimIndent(line); len(text) > 0 && isDigit(text[0]) {
		line = text // Line numbers are set to the right.
	}
	shape := make([]byte, 0, length)
	for i := 0; i < len(line) && len(shape) < length; i++ {
		if !isDigit(line[i]) {
			shape = append(shape, line[i])
		} else if i == 0 || !isDigit(line[i-1]) {
			shape = append(shape, '0')
		}
	}
	return shape
}

func (j *Joiner) hasPrefixShape(line []byte) bool {
	return j.prefixShape != nil && bytes.HasPrefix(shapeOf(line), j.prefixShape)
}

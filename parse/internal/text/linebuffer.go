package text

import "bytes"

// A lineBuffer holds the pieces of a line until its end arrives. They are joined only then, so a
// line that is refused has cost no more memory than its own length.
type lineBuffer struct {
	pieces [][]byte
	length int
}

// add reports whether the line is still within [MaxLine].
func (b *lineBuffer) add(piece []byte) bool {
	if b.length+len(piece) > MaxLine {
		*b = lineBuffer{}
		return false
	}
	const smallPiece = 4 << 10
	if last := len(b.pieces) - 1; last >= 0 && len(b.pieces[last]) < smallPiece {
		b.pieces[last] = append(b.pieces[last], piece...)
	} else if len(piece) > 0 {
		b.pieces = append(b.pieces, bytes.Clone(piece))
	}
	b.length += len(piece)
	return true
}

func (b *lineBuffer) take() []byte {
	pieces := b.pieces
	if *b = (lineBuffer{}); len(pieces) == 1 {
		return pieces[0]
	}
	return bytes.Join(pieces, nil)
}

// split feeds the whole lines of a block without copying them, and keeps its unfinished last line.
func (b *lineBuffer) split(block []byte, feed func(window []byte)) bool {
	first := bytes.IndexByte(block, '\n') + 1
	if first == 0 {
		return b.add(block)
	}
	if b.length > 0 {
		if !b.add(block[:first]) {
			return false
		}
		feed(b.take())
		block = block[first:]
	}
	whole := bytes.LastIndexByte(block, '\n') + 1
	feed(block[:whole])
	return b.add(block[whole:])
}

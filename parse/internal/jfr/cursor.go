package jfr

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
)

// A cursor reads the primitive values of a chunk. Once it runs out of bytes it is broken and gives
// only zeros, so callers check once, after a whole record.
type cursor struct {
	data   []byte // from the start of the chunk, so that a position is an offset
	at     int
	broken bool
}

func (c *cursor) fail() { c.at, c.broken = len(c.data), true }

const continued = 0x8080808080808080 // in each byte of an integer, the bit that says that more follow

// uint reads an integer: seven bits a byte, low bits first, and all eight bits of a ninth byte.
func (c *cursor) uint() uint64 {
	var padded [9]byte
	rest := c.data[c.at:cap(c.data)] // Reaching past the record saves a copy, and is checked below.
	if len(rest) < len(padded) {
		copy(padded[:], rest)
		rest = padded[:]
	}
	value, length := unpack(binary.LittleEndian.Uint64(rest))
	if length == len(padded) {
		value |= uint64(rest[8]) << 56
	}
	if c.at += length; c.at > len(c.data) {
		c.fail()
		return 0
	}
	return value
}

// unpack returns the integer at the front of a little-endian word and its length. If that is nine,
// the value lacks its last byte. Working on a whole word avoids a branch for each byte.
func unpack(word uint64) (value uint64, length int) {
	ends := ^word & continued
	word &= (ends ^ (ends - 1)) &^ continued
	word -= word & 0x7f007f007f007f00 >> 1
	word -= word & 0x3fff00003fff0000 >> 2 * 3
	return word&0x0fffffff | word>>32<<28, bits.TrailingZeros64(ends)>>3 + 1
}

// skipUints passes n integers, a word at a time where it can.
func (c *cursor) skipUints(n int) {
	for n > 0 && !c.broken {
		if rest := c.data[c.at:]; n >= 8 && len(rest) >= 8 {
			if ends := ^binary.LittleEndian.Uint64(rest) & continued; ends != 0 {
				n -= bits.OnesCount64(ends)
				c.at += bits.Len64(ends) / 8
				continue
			}
		}
		c.uint()
		n--
	}
}

// count reads how many items follow. Each takes at least a byte, which bounds every loop.
func (c *cursor) count() int {
	n := c.uint()
	if n > uint64(len(c.data)-c.at) {
		c.fail()
		return 0
	}
	return int(n)
}

func (c *cursor) bytes(n int) []byte {
	if n > len(c.data)-c.at {
		c.fail()
		return nil
	}
	c.at += n
	return c.data[c.at-n : c.at]
}

func (c *cursor) byte() byte {
	if b := c.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

// The tags that open a string.
const (
	nullString = iota
	emptyString
	pooledString
	utf8String
	utf16String
	latin1String
)

func (c *cursor) skipString() {
	if rest := c.data[c.at:]; len(rest) > 1 && (rest[0] == utf8String || rest[0] == latin1String) && rest[1] < 0x80 && int(rest[1]) <= len(rest)-2 {
		c.at += 2 + int(rest[1]) // Nearly all are this short.
		return
	}
	switch c.byte() {
	case nullString, emptyString:
	case pooledString:
		c.uint()
	case utf8String, latin1String:
		c.bytes(c.count())
	case utf16String:
		c.skipUints(c.count())
	default:
		c.fail()
	}
}

// string returns, as UTF-8, at most limit units of a string that is spelled out here. The result
// may alias the chunk. The cursor must not be used afterwards.
func (c *cursor) string(limit int) []byte {
	tag := c.byte()
	if tag < utf8String || tag > latin1String {
		return nil
	}
	n := min(c.count(), limit)
	if tag == utf8String {
		return c.bytes(n)
	}
	units := make([]uint16, n)
	for i := range units {
		if tag == latin1String {
			units[i] = uint16(c.byte())
		} else {
			units[i] = uint16(c.uint())
		}
	}
	return []byte(string(utf16.Decode(units)))
}

// The type ids of the two records that are not events.
const (
	metadataRecord = iota
	checkpointRecord
)

// open narrows c to the record at an offset, which must end by limit, and returns its type id.
func (c *cursor) open(data []byte, at, limit int) (id uint64, ok bool) {
	c.data, c.at, c.broken = data, at, false
	var size uint64
	// Most records are short, and have a small id. Knowing so early lets the processor start on the next one.
	switch head := data[at:]; {
	case len(head) > 2 && head[0]|head[1] < 0x80:
		size, id, c.at = uint64(head[0]), uint64(head[1]), at+2
	case len(head) > 2 && head[0]|head[2] < 0x80:
		size, id, c.at = uint64(head[0]), uint64(head[1]&0x7f)|uint64(head[2])<<7, at+3
	default:
		size, id = c.uint(), c.uint()
	}
	if c.broken || size > uint64(limit-at) || at+int(size) < c.at {
		return 0, false
	}
	c.data = data[:at+int(size)]
	return id, true
}

package protobuf

import (
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

// The outline of a protobuf profile shows whether a file is one, and where a damaged one stops
// making sense. Decoding is left to github.com/google/pprof.

// Sets of field numbers, one bit each, from profile.proto.
const (
	profileMessages = 1<<1 | 1<<2 | 1<<3 | 1<<4 | 1<<5 | 1<<11
	profileBytes    = profileMessages | 1<<stringTable | 1<<13
	profileNumbers  = 1<<7 | 1<<8 | 1<<9 | 1<<10 | 1<<12 | 1<<13 | 1<<14 | 1<<15

	sampleField   = 2
	locationField = 4
	stringTable   = 6
)

// A field is one field of a message.
type field struct {
	number    protowire.Number
	delimited bool
	payload   []byte
	length    int // of the whole field; zero if the data ends inside it
}

// nextField is false if b does not start with a field of a type that profiles use. Their tags are one byte long.
func nextField(b []byte) (f field, ok bool) {
	number, kind, _ := protowire.ConsumeTag(b[:1])
	f.number, f.delimited = number, kind == protowire.BytesType
	var length int
	switch {
	case !number.IsValid():
		return f, false
	case f.delimited:
		f.payload, length = protowire.ConsumeBytes(b[1:])
	case kind == protowire.VarintType:
		_, length = protowire.ConsumeVarint(b[1:])
	default:
		return f, false
	}
	if length < 0 {
		return f, errors.Is(protowire.ParseError(length), io.ErrUnexpectedEOF)
	}
	f.length = 1 + length
	return f, true
}

// A framing is what a pass over the fields of a profile found.
type framing struct {
	sound    int  // the length of the whole, well-formed fields at the front
	cut      bool // what follows them is the start of another
	messages int  // that are not empty
	fields   int  // at the first two levels
	strings  int
}

func readFraming(data []byte) (found framing) {
	for found.sound < len(data) {
		f, ok := nextField(data[found.sound:])
		allowed := profileNumbers
		if f.delimited {
			allowed = profileBytes
		}
		if !ok || allowed>>f.number&1 == 0 {
			break
		}
		if found.cut = f.length == 0; found.cut {
			break
		}
		if f.number == stringTable {
			if found.strings == 0 && len(f.payload) > 0 {
				break // The first string is always the empty one.
			}
			found.strings++
		} else if profileMessages>>f.number&1 != 0 && len(f.payload) > 0 {
			fields, ok := countFields(f)
			if !ok {
				break
			}
			found.messages++
			found.fields += fields
		}
		found.fields++
		found.sound += f.length
	}
	return found
}

// countFields is false if a message of a profile is malformed. Only samples and locations hold
// anything but numbers.
func countFields(message field) (count int, ok bool) {
	for rest := message.payload; len(rest) > 0; count++ {
		f, ok := nextField(rest)
		if !ok || f.length == 0 || f.delimited && message.number != sampleField && message.number != locationField {
			return 0, false
		}
		rest = rest[f.length:]
	}
	return count, true
}

// Is reports whether head, the first bytes of a file that is not compressed, is the start of
// a pprof profile of any type.
func Is(head []byte) bool {
	found := readFraming(head)
	return found.messages >= 2 && (found.cut || found.sound == len(head)) || found.messages >= 8
}

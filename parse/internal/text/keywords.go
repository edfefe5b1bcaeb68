package text

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

const (
	gramLength = 4
	stride     = 4 // A keyword of gramLength+stride-1 bytes covers a gram at one of the offsets that are looked at.
	gramBits   = 15
)

// A keywordSet finds the keywords of all formats. The long ones share one pass that looks at every
// fourth offset; the short ones are searched for by their rarest bytes, each byte once.
type keywordSet struct {
	long     []keyword
	short    []keywordGroup
	possible [1 << gramBits]uint8 // 1 at the hash of a gram near the front of a long keyword
	byGram   map[uint32][]gramOf
}

type keyword struct {
	text    []byte
	rarest  int // the offset of its rarest byte
	formats formatSet
}

// A gramOf says where in a keyword a gram lies.
type gramOf struct {
	keyword []byte
	offset  int
}

// A keywordGroup is the short keywords that have the same rarest byte.
type keywordGroup struct {
	rarest   byte
	keywords []keyword
}

func newKeywordSet(formats []Format) *keywordSet {
	set := &keywordSet{byGram: map[uint32][]gramOf{}}
	for i, format := range formats {
		for _, text := range format.Keywords {
			set.add([]byte(unescapedPart(text)), 1<<i)
		}
	}
	return set
}

func (c *keywordSet) add(text []byte, formats formatSet) {
	rarest, list := slices.MinFunc(text, func(a, b byte) int { return commonness(a) - commonness(b) }), &c.long
	if len(text) >= gramLength+stride-1 {
		for offset := range stride {
			hash := gramHash(text[offset:])
			c.possible[hash], c.byGram[hash] = 1, append(c.byGram[hash], gramOf{text, offset})
		}
	} else {
		if !slices.ContainsFunc(c.short, func(g keywordGroup) bool { return g.rarest == rarest }) {
			c.short = append(c.short, keywordGroup{rarest: rarest})
		}
		list = &c.short[slices.IndexFunc(c.short, func(g keywordGroup) bool { return g.rarest == rarest })].keywords
	}
	if i := slices.IndexFunc(*list, func(known keyword) bool { return bytes.Equal(known.text, text) }); i >= 0 {
		(*list)[i].formats |= formats
		return
	}
	*list = append(*list, keyword{text, bytes.IndexByte(text, rarest), formats})
}

// unescapedPart returns the longest part of a keyword that is unchanged when its line becomes a JSON string.
func unescapedPart(keyword string) string {
	longest := ""
	for i, part := range strings.Split(keyword, `"`) {
		if i > 0 {
			part = `"` + part // The backslash comes before it.
		}
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// commonness ranks bytes by how often logs have them, roughly.
func commonness(c byte) int {
	return strings.IndexByte(`}{GSCW#'()][_,=/vkwyb9876543fpmgh"-cudl21.:rsnioat0e `, c)
}

func gramHash(b []byte) uint32 { return binary.LittleEndian.Uint32(b) * 0x9e3779b1 >> (32 - gramBits) }

// nextCandidate returns the first offset, from i on in strides, whose gram may be a keyword's.
func (c *keywordSet) nextCandidate(text []byte, i int) int {
	const step = 4 * stride
	for ; i+step <= len(text); i += step {
		b := (*[step]byte)(text[i:])
		if c.possible[gramHash(b[0:])]|c.possible[gramHash(b[4:])]|c.possible[gramHash(b[8:])]|c.possible[gramHash(b[12:])] != 0 {
			break
		}
	}
	for i+gramLength <= len(text) && c.possible[gramHash(text[i:])] == 0 {
		i += stride
	}
	return i
}

func (c *keywordSet) indexLong(text []byte) int {
	for i := c.nextCandidate(text, 0); i+gramLength <= len(text); i = c.nextCandidate(text, i+stride) {
		for _, gram := range c.byGram[gramHash(text[i:])] {
			if start := i - gram.offset; start >= 0 && bytes.HasPrefix(text[start:], gram.keyword) {
				return start
			}
		}
	}
	return len(text)
}

func (g keywordGroup) index(text []byte) int {
	for at := 0; ; at++ {
		i := bytes.IndexByte(text[at:], g.rarest)
		if i < 0 {
			return len(text)
		}
		at += i
		for j := range g.keywords {
			c := &g.keywords[j]
			if start := at - c.rarest; start >= 0 && text[start] == c.text[0] && bytes.HasPrefix(text[start:], c.text) {
				return start
			}
		}
	}
}

// formatsOf returns the formats that have a keyword in line.
func (c *keywordSet) formatsOf(line []byte) formatSet {
	search := c.search()
	return search.formatsIn(line, len(line))
}

// A keywordSearch goes through one window, and looks at no byte twice for the same keyword.
type keywordSearch struct {
	*keywordSet
	fromEnd []int // where each group of short keywords is next, and last the long ones; counted from the window's end
}

func (c *keywordSet) search() keywordSearch { return keywordSearch{keywordSet: c} }

// next returns the offset of the first keyword in rest, or its length. Each call must be given what
// is left of the same window.
func (s *keywordSearch) next(rest []byte) int {
	if s.fromEnd == nil {
		s.fromEnd = slices.Repeat([]int{len(rest) + 1}, len(s.short)+1)
	}
	for i, known := range s.fromEnd {
		switch {
		case known <= len(rest):
		case i < len(s.short):
			s.fromEnd[i] = len(rest) - s.short[i].index(rest)
		default:
			s.fromEnd[i] = len(rest) - s.indexLong(rest)
		}
	}
	return len(rest) - slices.Max(s.fromEnd)
}

// formatsIn returns the formats that have a keyword in the first bytes of rest.
func (s *keywordSearch) formatsIn(rest []byte, length int) (formats formatSet) {
	s.next(rest)
	for i, fromEnd := range s.fromEnd {
		if len(rest)-fromEnd >= length {
			continue
		}
		keywords := s.long
		if i < len(s.short) {
			keywords = s.short[i].keywords
		}
		for _, keyword := range keywords {
			if formats&keyword.formats != keyword.formats && bytes.Contains(rest[:length], keyword.text) {
				formats |= keyword.formats
			}
		}
	}
	return formats
}

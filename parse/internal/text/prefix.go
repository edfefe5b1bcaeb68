package text

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// MaxPrefix is the most bytes that can stand before a line of a dump.
const MaxPrefix = 1 << 10

// A prefix is the envelope of lines that have something put before them. It knows the shape of
// one example, and accepts any prefix with as many fields that begin and end in the same ways.
type prefix struct {
	*pass
	format int    // of the dump that it was learnt from
	final  []byte // the example's last field
	fields []field
	column int    // the width to which a last field that is a level is padded, gap included; otherwise zero
	gap    []byte // the white space between the last field and the text

	recent    [8]template // Matching fields is slow, and most prefixes repeat but for their digits.
	last      int         // the template that matched last
	oldest    int
	spans     []span
	suspended bool // the dump that is being read does not have this prefix
}

// A field is a run of bytes without white space, except between brackets.
type field struct {
	first    byte // its first byte, or one of the classes anyDigit and anyWord
	last     byte // its last byte if that is punctuation; otherwise zero
	count    int  // if not zero, the field is instead all up to this occurrence of last
	clockAt  int  // where a time starts in it, or -1
	writer   bool // it tells one process from another
	possible bool // it may do so, if the lines show it
	certain  bool // it does so in a well-known form, which is believed whatever the lines suggest
}

const anyDigit, anyWord = '0', 'a'

type span struct{ start, end int }

// A template is one prefix that was seen, as words to compare under a mask.
type template struct {
	length  int
	gap     int
	words   []maskedWord
	writer  []byte
	clockAt int
}

type maskedWord struct {
	offset     int
	bits, mask uint64
}

// newPrefix learns from an example. A delimited prefix is told only by its first and last mark,
// which suits free text before a bar or a dash.
func newPrefix(p *pass, example []byte, delimited bool) *prefix {
	body := bytes.TrimRight(example, " \t")
	gap := example[len(body):]
	if len(gap) > 0 { // Other white space after it is the dump's own indentation.
		gap = gap[:len(gap)-len(bytes.TrimLeft(gap, string(gap[:1])))]
	}
	if isGrepNumber(body) {
		gap = nil
	}
	x := &prefix{pass: p, gap: bytes.Clone(gap)}
	var texts [][]byte
	for rest := bytes.TrimLeft(body, " \t"); len(rest) > 0; {
		end := fieldLength(rest)
		if delimited {
			end = len(rest)
		}
		text := rest[:end]
		rest = bytes.TrimLeft(rest[end:], " \t")
		f := field{first: text[0], clockAt: -1}
		if isWord(f.first) {
			if f.first = anyWord; isNumeric(text) {
				f.first = anyDigit
			}
		}
		last := text[end-1]
		if len(rest) == 0 && (len(gap) == 0 || delimited) {
			f.last, f.count = last, bytes.Count(text, []byte{last})
		} else if strings.IndexByte(":|])>-", last) >= 0 {
			f.last = last
		}
		x.fields, x.final, texts = append(x.fields, f), bytes.Clone(text), append(texts, text)
	}
	if x.assignRoles(body, texts); delimited && len(x.fields) > 0 {
		x.fields[0].writer = false
	}
	return x
}

func fieldLength(text []byte) int {
	depth, firstSpace := 0, -1
	for i, c := range text[:min(len(text), MaxPrefix)] {
		switch {
		case c == '[' || c == '(':
			depth++
		case c == ']' || c == ')':
			depth--
		case !isSpace(c):
		case depth <= 0:
			return i
		case firstSpace < 0:
			firstSpace = i
		}
	}
	if depth > 0 && firstSpace >= 0 {
		return firstSpace
	}
	return len(text)
}

// match sets x.spans to the fields of line, if it has the shape.
func (x *prefix) match(line []byte) bool {
	x.spans = x.spans[:0]
	at := 0
	for _, f := range x.fields {
		for at < len(line) && isSpace(line[at]) {
			at++
		}
		if at == len(line) {
			return false
		}
		if c := line[at]; c != f.first && (f.first != anyDigit || !isDigit(c)) && (f.first != anyWord || !isWord(c)) {
			return false
		}
		end := at
		switch {
		case f.count > 0:
		case len(x.spans) == len(x.fields)-1 && f.last != 0 && bytes.HasPrefix(line[at:], x.final):
			end += len(x.final) // The white space after the example may have been the dump's own.
		default:
			end += fieldLength(line[at:])
		}
		for range f.count {
			i := bytes.IndexByte(line[end:], f.last)
			if i < 0 {
				return false
			}
			end += i + 1
		}
		if end > MaxPrefix || f.last != 0 && line[end-1] != f.last {
			return false
		}
		x.spans, at = append(x.spans, span{at, end}), end
	}
	return len(x.spans) > 0
}

func (x *prefix) open(line []byte, out *payload) bool {
	t := &x.recent[x.last]
	if !x.fits(t, line) {
		if t = x.find(line); t == nil {
			return false
		}
	}
	text := line[t.length:]
	if len(x.gap) > 0 && x.gap[0] == '\t' {
		text = bytes.TrimLeft(text, " ")
	}
	for i := 0; i < t.gap && len(text) > 0 && text[0] == x.gap[0]; i++ {
		text = text[1:]
	}
	out.text, out.writer, out.clock, out.partial, out.stderr = text, t.writer, line[t.clockAt:t.length], false, false
	return true
}

func (x *prefix) fits(t *template, line []byte) bool {
	if len(t.words) == 0 || len(line) < max(t.length, 8) {
		return false
	}
	for _, w := range t.words {
		if binary.LittleEndian.Uint64(line[w.offset:])&w.mask != w.bits {
			return false
		}
	}
	return len(x.gap) == 0 || len(line) == t.length || isSpace(line[t.length])
}

func (x *prefix) find(line []byte) *template {
	for i := range x.recent {
		if x.fits(&x.recent[i], line) {
			x.last = i
			return &x.recent[i]
		}
	}
	if !x.match(line) {
		return nil
	}
	length := x.spans[len(x.spans)-1].end
	if x.checkSuspension(line, length); x.suspended {
		return nil
	}
	x.last, x.oldest = x.oldest, (x.oldest+1)%len(x.recent)
	x.remember(&x.recent[x.last], line[:length])
	return &x.recent[x.last]
}

// checkSuspension notices a later dump that has a shorter prefix or none, and whose lines would lose
// their first words to this one. Only a line that opens a dump can tell.
func (x *prefix) checkSuspension(line []byte, length int) {
	if length < len(line)-1 && isSpace(line[length+1]) { // What follows is indented, as a frame is.
		return
	}
	suspects := x.keywords.formatsOf(line)
	if x.opens(trimIndent(line[length:]), suspects) >= 0 {
		x.suspended = false
	} else if openings := x.openings(line, suspects); len(openings) > 0 {
		x.suspended = openings[len(openings)-1].offset < length
	}
}

// remember makes t fit the prefixes that differ from text only in digits that name no writer.
func (x *prefix) remember(t *template, text []byte) {
	*t = template{length: len(text), words: t.words[:0], writer: t.writer[:0], clockAt: len(text), gap: len(x.gap)}
	if last := x.spans[len(x.spans)-1]; x.column > 0 {
		t.gap = max(x.column-(last.end-last.start), 1)
	}
	var bits, mask [MaxPrefix + 8]byte
	for i, c := range text {
		if mask[i] = 0xff; isDigit(c) {
			mask[i] = 0xf0
		}
	}
	for i, f := range x.fields {
		at := x.spans[i]
		if f.clockAt >= 0 {
			t.clockAt = min(at.start+f.clockAt, len(text))
		}
		if f.writer && (f.certain || !x.oneWriter) {
			x.guessedWriter = x.guessedWriter || !f.certain
			t.writer = append(append(t.writer, ' '), writerName(text[at.start:at.end])...)
			for j := at.start; j < at.end; j++ {
				mask[j] = 0xff
			}
		}
	}
	if len(t.writer) > 0 {
		t.writer = t.writer[:copy(t.writer, t.writer[1:])]
	}
	copy(bits[:], text)
	for offset := 0; offset < len(text); offset += 8 {
		at := max(min(offset, len(text)-8), 0)
		m := binary.LittleEndian.Uint64(mask[at:])
		t.words = append(t.words, maskedWord{at, binary.LittleEndian.Uint64(bits[at:]) & m, m})
	}
}

func writerName(field []byte) []byte {
	field = bytes.TrimRight(field, ":|")
	if len(field) > 1 && field[0] == '[' && field[len(field)-1] == ']' {
		field = bytes.TrimSpace(field[1 : len(field)-1])
	}
	return field
}

package threads

import (
	"bytes"
	"errors"
	"io"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"taskdump/parse/internal/text"
)

// A decoder walks JSON without building it. After the first error every method does nothing, so
// callers check once. A value of an unexpected type is passed over and reads as zero.
type decoder struct {
	json     jsontext.Decoder
	source   io.Reader
	fetched  int64
	err      error
	unquoted []byte
}

const (
	maxJSONValue = 32 << 20 // bytes of one string or stack, which the library holds whole
	maxJSONDepth = 10_000   // the library's own limit
)

var errLongValue = errors.New("past a limit: a JSON value is longer than 32 MiB")

func (d *decoder) reset(r io.Reader) {
	d.source, d.fetched, d.err = r, 0, nil
	d.json.Reset(d, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Read feeds the library, for as long as it gets on with what it has.
func (d *decoder) Read(p []byte) (int, error) {
	if d.fetched-d.json.InputOffset() > maxJSONValue {
		return 0, errLongValue
	}
	n, err := d.source.Read(p)
	d.fetched += int64(n)
	return n, err
}

// limit describes the limit that ended the decoding, if one did.
func (d *decoder) limit() string {
	switch {
	case errors.Is(d.err, errLongValue):
		return errLongValue.Error()
	case d.err != nil && d.json.StackDepth() >= maxJSONDepth:
		return "past a limit: the JSON is nested more than 10,000 levels deep"
	}
	return ""
}

func (d *decoder) cut() bool {
	return errors.Is(d.err, io.ErrUnexpectedEOF) || errors.Is(d.err, io.EOF)
}

// problem describes the error without quoting the input.
func (d *decoder) problem() string {
	if d.cut() {
		return "the dump is cut after this point"
	}
	return "the rest of the dump is lost: the JSON is damaged, or " + text.Mixed
}

// enter reads the token that opens an object or array, or else passes over the value.
func (d *decoder) enter(kind jsontext.Kind) bool {
	if d.err != nil {
		return false
	}
	if d.json.PeekKind() != kind {
		d.skip()
		return false
	}
	_, d.err = d.json.ReadToken()
	return d.err == nil
}

// more reports whether the object or array goes on, and reads its end if not.
func (d *decoder) more(end jsontext.Kind) bool {
	if d.err != nil {
		return false
	}
	if kind := d.json.PeekKind(); kind != end && kind != 0 {
		return true
	}
	_, d.err = d.json.ReadToken()
	return false
}

// fields yields the names of an object. The caller must read or skip each value.
func (d *decoder) fields() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for ok := d.enter('{'); ok && d.more('}') && yield(d.text()); {
		}
	}
}

// elements yields once for each element of an array. The caller must read or skip it.
func (d *decoder) elements() func(yield func() bool) {
	return func(yield func() bool) {
		for ok := d.enter('['); ok && d.more(']') && yield(); {
		}
	}
}

func (d *decoder) skip() {
	if d.err == nil {
		d.err = d.json.SkipValue()
	}
}

// raw returns the next value as it stands. Like text's, it is valid until the next call.
func (d *decoder) raw() (value jsontext.Value) {
	if d.err == nil {
		value, d.err = d.json.ReadValue()
	}
	return value
}

// text returns a string's content, or the spelling of a number or boolean.
func (d *decoder) text() []byte { return d.textOf(d.raw()) }

func (d *decoder) textOf(value jsontext.Value) []byte {
	switch kind := value.Kind(); {
	case kind == '"' && bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1]
	case kind == '"':
		// The only error left is invalid UTF-8, which is replaced.
		d.unquoted, _ = jsontext.AppendUnquote(d.unquoted[:0], value)
		return d.unquoted
	case kind == '0', kind == 't', kind == 'f':
		return value
	}
	return nil
}

// number reads a number, quoted or not. It is false for a negative one and for null.
func (d *decoder) number() (uint64, bool) {
	value, _, ok := text.Uint(d.text(), 10)
	return value, ok
}

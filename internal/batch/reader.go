package batch

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"taskdump/internal/bucket"
)

// A reader streams a file of records. The frame's checksum comes at its end, so nothing that it has
// given can be believed until next has returned io.EOF.
type reader struct {
	header
	name  string
	close func()
	lines *bufio.Reader
}

// A contentError says that a file could be opened, but is no file of records that this release can read.
type contentError struct{ error }

func (e contentError) Unwrap() error { return e.error }

func openReader(ctx context.Context, results bucket.Store, key string) (*reader, error) {
	file, err := results.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	return newReader(file, results.String()+"/"+key, func() { _ = file.Close() }) // Nothing was written.
}

// openVerified is openReader for a caller that acts on each record as it comes. It reads the file to
// its checksum first, and then serves those very bytes, since a twin run may replace the file.
func openVerified(ctx context.Context, results bucket.Store, key string) (*reader, error) {
	file, err := results.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	var kept scratch
	r, err := newReader(io.TeeReader(file, &kept), key, func() {})
	if err == nil {
		err = r.verifyRest()
	}
	if err != nil {
		kept.close()
		return nil, err
	}
	return newReader(kept.section(0, kept.size), key, kept.close)
}

// newReader calls done when it fails, or when the reader is closed.
func newReader(packed io.Reader, name string, done func()) (*reader, error) {
	const maxWindow = 128 << 20
	r := &reader{name: name, close: done}
	// With one decoder the library starts no goroutine, so there is nothing to close.
	unpacker, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err == nil {
		r.lines = bufio.NewReaderSize(unpacker, 64<<10)
		err = r.readHeader()
	}
	if err != nil {
		r.close()
		return nil, contentError{fmt.Errorf("%s: %w", r.name, err)}
	}
	return r, nil
}

func (r *reader) readHeader() error {
	text, err := r.next()
	if errors.Is(err, io.EOF) {
		return errors.New("it is empty")
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &r.header); r.Format <= formatVersion {
		return cmp.Or(err, r.check())
	}
	return cmp.Or(r.verifyRest(), r.check())
}

// next returns io.EOF only at the end of a whole file.
func (r *reader) next() ([]byte, error) {
	text, err := r.lines.ReadBytes('\n')
	if err == io.EOF && len(text) > 0 {
		err = io.ErrUnexpectedEOF
	}
	return text, err
}

// verifyRest skips the remaining records, and returns nil if the file was whole.
func (r *reader) verifyRest() error {
	_, err := io.Copy(io.Discard, r.lines)
	return err
}

package intake

import (
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const maxZstdWindow = 128 << 20 // what the zstd command accepts unless told otherwise

var decoders = map[string]func(io.Reader) (io.Reader, error){
	"":         func(r io.Reader) (io.Reader, error) { return r, nil },
	"identity": func(r io.Reader) (io.Reader, error) { return r, nil },
	"gzip":     func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	"x-gzip":   func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	"zstd": func(r io.Reader) (io.Reader, error) {
		// With one decoder the library starts no goroutine, so there is nothing to close.
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxZstdWindow))
	},
}

// open takes off the Content-Encoding.
func (u *upload) open(sent io.Reader) (io.Reader, error) {
	flaw := "the body is not the " + u.encoding + " that Content-Encoding says; compress it again, or leave that header out"
	decoded, err := decoders[u.encoding](sent)
	if u.fail(flaw, err); err != nil {
		return nil, err
	}
	return u.noteFailures(flaw, limit(decoded, u.most)), nil
}

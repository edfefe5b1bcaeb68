package store

import (
	"bufio"
	"bytes"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"taskdump/internal/server/codec"
	"taskdump/report"
	"taskdump/report/render"
	"taskdump/report/stored"
)

// A report is stored as two blobs, each a zstd frame with its checksum. One is its JSON, byte for byte
// as the command line prints it. The other is its details, as package codec writes them.

// These options are valid, so there is no error.
var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(4))
		return encoder
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

func encodeReport(r *report.Report) ([]byte, error) {
	var text bytes.Buffer
	if err := render.JSON(&text, r); err != nil {
		return nil, err
	}
	return packer().EncodeAll(text.Bytes(), nil), nil
}

func encodeDetail(r *report.Report) ([]byte, error) {
	data, err := codec.AppendDetails(nil, r)
	return packer().EncodeAll(data, nil), err
}

func unpack(blob []byte) ([]byte, error) {
	data, err := unpacker().DecodeAll(blob, nil)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return data, nil
}

// decode makes a report of stored bytes. It has no details if packedDetail is nil.
func decode(packedReport, packedDetail []byte) (*report.Report, error) {
	text, err := unpack(packedReport)
	if err != nil {
		return nil, err
	}
	r, err := stored.Decode(bytes.NewReader(text))
	if err != nil || packedDetail == nil {
		return r, err
	}
	return r, decodeDetail(packedDetail, r)
}

func decodeDetail(packed []byte, into *report.Report) error {
	data, err := unpack(packed)
	if err != nil {
		return err
	}
	return codec.ReadDetails(bufio.NewReader(bytes.NewReader(data)), into)
}

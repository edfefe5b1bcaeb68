package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"taskdump/report"
	"taskdump/report/render"
)

// A report is stored as two blobs. One is its JSON, byte for byte as the command line prints it.
// The other is the detail of each process: the length and text of its JSON without the numeric
// task columns, then each of those as a count and the differences between neighbours, in varints.
// A million tasks would take longer to write as JSON than their dump takes to read.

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

var errDamaged = errors.New("the stored detail is damaged")

func encodeReport(r *report.Report) ([]byte, error) {
	plain := *r
	plain.Processes = slices.Clone(r.Processes)
	for i := range plain.Processes {
		plain.Processes[i].Detail = nil
	}
	var text bytes.Buffer
	if err := render.JSON(&text, &plain); err != nil {
		return nil, err
	}
	return packer().EncodeAll(text.Bytes(), nil), nil
}

func encodeDetail(r *report.Report) ([]byte, error) {
	var data []byte
	for i := range r.Processes {
		if r.Processes[i].Detail == nil {
			return nil, errors.New("the report was made without detail")
		}
		detail := *r.Processes[i].Detail
		t := detail.Tasks
		detail.Tasks.ID, detail.Tasks.Parent, detail.Tasks.Stack = nil, nil, nil
		detail.Tasks.WaitSeconds, detail.Tasks.Stem, detail.Tasks.Serial = nil, nil, nil
		text, err := json.Marshal(&detail)
		if err != nil {
			return nil, err
		}
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
		data = appendColumns(data, t.ID, t.Parent)
		data = appendColumns(data, t.WaitSeconds)
		data = appendColumns(data, t.Stack, t.Stem, t.Serial)
	}
	return packer().EncodeAll(data, nil), nil
}

func decode(packedReport, packedDetail []byte) (*report.Report, error) {
	text, err := unpacker().DecodeAll(packedReport, nil)
	if err != nil {
		return nil, err
	}
	r, err := report.Decode(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	data, err := unpacker().DecodeAll(packedDetail, nil)
	if err != nil {
		return nil, err
	}
	rest := bytes.NewBuffer(data)
	for i := range r.Processes {
		if r.Processes[i].Detail, err = readDetail(rest); err != nil {
			return nil, fmt.Errorf("%w: %w", errDamaged, err)
		}
	}
	return r, nil
}

func readDetail(from *bytes.Buffer) (*report.Detail, error) {
	length, err := readLength(from)
	if err != nil {
		return nil, err
	}
	var detail report.Detail
	if err := json.Unmarshal(from.Next(length), &detail); err != nil {
		return nil, err
	}
	t := &detail.Tasks
	return &detail, errors.Join(readColumns(from, &t.ID, &t.Parent), readColumns(from, &t.WaitSeconds), readColumns(from, &t.Stack, &t.Stem, &t.Serial))
}

type number interface{ uint64 | uint32 | int32 }

func appendColumns[T number](data []byte, columns ...[]T) []byte {
	for _, column := range columns {
		data = binary.AppendUvarint(data, uint64(len(column)))
		var last int64
		for _, value := range column {
			data, last = binary.AppendVarint(data, int64(value)-last), int64(value)
		}
	}
	return data
}

func readColumns[T number](from *bytes.Buffer, columns ...*[]T) error {
	for _, column := range columns {
		length, err := readLength(from)
		if err != nil {
			return err
		}
		*column = make([]T, length)
		var last int64
		for i := range *column {
			step, err := binary.ReadVarint(from)
			if err != nil {
				return err
			}
			last += step
			(*column)[i] = T(last)
		}
	}
	return nil
}

// readLength reads a count of things that each take at least a byte.
func readLength(from *bytes.Buffer) (int, error) {
	length, err := binary.ReadUvarint(from)
	if err == nil && length > uint64(from.Len()) {
		err = errors.New("a length is past its end")
	}
	return int(length), err
}

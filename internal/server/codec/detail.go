// Package codec is the bytes of a report with its detail, as the server stores it and as a client sends it.
//
// A section is a length in a varint, and that much JSON. The detail of a process is a section
// without the numeric task columns, then each of those as a count and the differences between
// neighbours, in varints. A million tasks would take longer to write as JSON than their dump takes to read.
//
// Reading streams and believes no length, so memory grows only with the bytes that have come.
package codec

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"taskdump/report"
)

// AppendDetails appends the detail of each process.
func AppendDetails(data []byte, r *report.Report) ([]byte, error) {
	for i := range r.Processes {
		if r.Processes[i].Detail == nil {
			return nil, errors.New("the report was made without detail")
		}
		detail := *r.Processes[i].Detail
		t := detail.Tasks
		detail.Tasks.ID, detail.Tasks.Parent, detail.Tasks.Stack = nil, nil, nil
		detail.Tasks.WaitSeconds, detail.Tasks.Stem, detail.Tasks.Serial = nil, nil, nil
		var err error
		if data, err = appendSection(data, &detail); err != nil {
			return nil, err
		}
		data = appendColumns(data, t.ID, t.Parent)
		data = appendColumns(data, t.WaitSeconds)
		data = appendColumns(data, t.Stack, t.Stem, t.Serial)
	}
	return data, nil
}

// ReadDetails gives each process of r its detail, and reads to the end.
func ReadDetails(from *bufio.Reader, r *report.Report) error {
	for i := range r.Processes {
		var detail report.Detail
		if err := readSection(from, &detail); err != nil {
			return err
		}
		t := &detail.Tasks
		if err := errors.Join(readColumns(from, &t.ID, &t.Parent), readColumns(from, &t.WaitSeconds), readColumns(from, &t.Stack, &t.Stem, &t.Serial)); err != nil {
			return err
		}
		r.Processes[i].Detail = &detail
	}
	if _, err := from.ReadByte(); err == nil {
		return errors.New("there is more after its end")
	} else if err != io.EOF {
		return err
	}
	return nil
}

func appendSection[T report.Report | report.Detail](data []byte, value *T) ([]byte, error) {
	text, err := json.Marshal(value)
	return append(binary.AppendUvarint(data, uint64(len(text))), text...), err
}

func readSection[T report.Report | report.Detail](from *bufio.Reader, value *T) error {
	length, err := binary.ReadUvarint(from)
	if err != nil {
		return err
	}
	return jsonv2.UnmarshalRead(io.LimitReader(from, int64(length)), value, jsonv1.FormatDurationAsNano(true), jsontext.AllowDuplicateNames(true))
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

func readColumns[T number](from *bufio.Reader, columns ...*[]T) error {
	const mostOnTrust = 1 << 20
	for _, column := range columns {
		length, err := binary.ReadUvarint(from)
		if err != nil {
			return err
		}
		*column = make([]T, 0, min(length, mostOnTrust))
		var last int64
		for range length {
			step, err := binary.ReadVarint(from)
			if err != nil {
				return err
			}
			last += step
			*column = append(*column, T(last))
		}
	}
	return nil
}

package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/cespare/xxhash/v2"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/zstd"

	"taskdump/report"
	"taskdump/report/merge"
)

// formatVersion is that of everything in a results folder. Fields may be added without changing it.
// Format 2 has the ids of [report.IDVersion] 2, which an earlier release would merge as other faults.
const formatVersion = 2

const (
	planKey   = "run.json"
	extension = ".jsonl.zst"
)

// A digest is a hash. It is text in JSON, whose numbers other programs would round.
type digest uint64

func digestOf(parts ...string) digest {
	var hash xxhash.Digest
	hash.Reset()
	for _, part := range parts {
		_, _ = hash.WriteString(part) // A hash takes all that it is given.
		_, _ = hash.WriteString("\x00")
	}
	return digest(hash.Sum64())
}

func (d digest) String() string { return fmt.Sprintf("%016x", uint64(d)) }

func (d digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d *digest) UnmarshalText(text []byte) error {
	value, err := strconv.ParseUint(string(text), 16, 64)
	*d = digest(value)
	return err
}

// An origin says how results were made. Those of different origins are never merged.
type origin struct {
	Format   int    `json:"format"`
	Root     string `json:"root"`
	Settings digest `json:"settings"`
	Run      string `json:"run,omitempty"`
	Redacted bool   `json:"redacted,omitzero"`
}

func (o origin) check() error {
	switch {
	case o.Format > formatVersion:
		return newerFormatError(o.Format)
	case o.Format < 1:
		return errors.New("it is not from taskdump batch")
	}
	return nil
}

type newerFormatError int

func (e newerFormatError) Error() string {
	return fmt.Sprintf("it has format %d, from a newer taskdump; this one reads up to %d", int(e), formatVersion)
}

func section(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

// A header is the first line of a shard's results or of a checkpoint.
type header struct {
	origin
	Shard Shard  `json:"shard"`
	Share digest `json:"share"`
}

// A record is each further line: the result of one series. Records are in the order of Instance.
type record struct {
	label
	Inputs    []report.Input     `json:"inputs"`
	Diagnoses []*merge.Diagnosis `json:"diagnoses,omitempty"`
}

// A label is the part of a record that resuming needs.
type label struct {
	Instance    digest             `json:"instance"`
	Fingerprint digest             `json:"fingerprint"` // of all that went into it; zero if it must be redone
	Files       report.InputCounts `json:"files"`
}

// A line is a record as it is stored, with its newline.
type line struct {
	label
	text []byte
}

func (r *record) encode() (line, error) {
	text, err := json.Marshal(r)
	return line{r.label, append(text, '\n')}, err
}

// decode reads a record or its label, in less than half the time that encoding/json takes.
func decode[T record | label](text []byte, to *T) error {
	return jsonv2.Unmarshal(text, to, jsonv1.FormatDurationAsNano(true), jsontext.AllowDuplicateNames(true))
}

// window is small because a few compressors and decompressors are open at once, and records repeat closely.
const window = 512 << 10

// newWriter starts a file of records. Closing it does not close w.
func newWriter(w io.Writer, h header) (*zstd.Encoder, error) {
	packer, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window))
	if err != nil {
		return nil, err
	}
	return packer, json.NewEncoder(packer).Encode(h)
}

package unpack

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"

	"taskdump/parse/internal/stream"
)

// The signatures of a zip's records.
const (
	zipMember     = "PK\x03\x04"
	zipDescriptor = "PK\x07\x08"
	zipDirectory  = "PK\x01\x02"
	zipEnd        = "PK\x05\x06"
)

const (
	zipArchive = "zip archive"

	zipEncrypted  = 1 << 0
	zipSizeBehind = 1 << 3 // The member's size is in a descriptor after its data.

	errEncrypted = Error("it is encrypted; unpack the archive first")
	errZipMethod = Error("it is compressed by a method other than deflate; unpack the archive first")
)

// zip reads an archive by the directory at its end. One that is inside a stream, or is cut, has
// none within reach, and is read from its front.
func (w *walker) zip(file File, content *stream.Reader, depth int) error {
	members := w.budget.members
	var archive *zip.Reader
	if depth == 1 && w.size > 0 {
		archive, _ = zip.NewReader(w.seekable, w.size) // It is nil if there is no directory.
	}
	var err error
	if archive != nil {
		w.budget.packedBytes.Store(w.size)
		err = w.zipByDirectory(file, archive, depth)
	} else {
		err = w.zipFromFront(file, bufio.NewReaderSize(content.Faithful(), 64<<10), depth)
	}
	if err == nil && members == w.budget.members {
		return ErrEmptyArchive
	}
	return err
}

func (w *walker) zipByDirectory(file File, archive *zip.Reader, depth int) error {
	for _, member := range archive.File {
		if !member.Mode().IsRegular() {
			continue
		}
		// Members are not closed: that only recycles a decompressor, which a cancelled read may still use.
		var r io.Reader
		r, err := member.Open()
		switch {
		case member.Flags&zipEncrypted != 0:
			r = failing(errEncrypted)
		case errors.Is(err, zip.ErrAlgorithm):
			r = failing(errZipMethod)
		case err != nil:
			r = failing(err)
		}
		if err := w.member(file, strings.ReplaceAll(member.Name, `\`, "/"), w.budget.expanded(zipArchive, r), depth); err != nil {
			return err
		}
	}
	return nil
}

func failing(err error) io.Reader { return readerFunc(func([]byte) (int, error) { return 0, err }) }

// A localHeader stands before each member's data.
type localHeader struct {
	Version, Flags, Method  uint16
	Modified, CRC           uint32
	PackedSize, Size        uint32
	NameLength, ExtraLength uint16
}

func (w *walker) zipFromFront(file File, r *bufio.Reader, depth int) error {
	for {
		switch signature, err := nextZipRecord(r); {
		case err != nil:
			return damaged(zipArchive, err)
		case signature != zipMember:
			return nil
		}
		name, data, err := openLocal(r)
		if err != nil {
			return damaged(zipArchive, err)
		}
		data = w.budget.expanded(zipArchive, data)
		if !strings.HasSuffix(name, "/") {
			if err := w.member(file, strings.ReplaceAll(name, `\`, "/"), data, depth); err != nil {
				return err
			}
		}
		// The member has reported its own damage, and the search for the next record gets past it.
		_, _ = io.Copy(io.Discard, data)
	}
}

// nextZipRecord skips to the end of the next member's or directory's signature.
func nextZipRecord(r *bufio.Reader) (signature string, err error) {
	for {
		if _, err := r.ReadSlice('P'); errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return "", err
		}
		rest, err := r.Peek(len(zipMember) - 1)
		if err != nil {
			return "", err
		}
		for _, signature := range []string{zipMember, zipDirectory, zipEnd} {
			if string(rest) == signature[1:] {
				_, err := r.Discard(len(rest))
				return signature, err
			}
		}
	}
}

func openLocal(r *bufio.Reader) (name string, data io.Reader, err error) {
	var h localHeader
	if err := binary.Read(r, binary.LittleEndian, &h); err != nil {
		return "", nil, err
	}
	fields := make([]byte, int(h.NameLength)+int(h.ExtraLength))
	if _, err := io.ReadFull(r, fields); err != nil {
		return "", nil, err
	}
	name = string(fields[:h.NameLength])
	switch size := zip64Size(h.PackedSize, fields[h.NameLength:]); {
	case h.Flags&zipEncrypted != 0:
		return name, failing(errEncrypted), nil
	case h.Method == zip.Deflate:
		return name, flate.NewReader(r), nil // Deflate marks its own end, and reads no further from a bufio.Reader.
	case h.Method != zip.Store:
		return name, failing(errZipMethod), nil
	case h.Flags&zipSizeBehind != 0 && size == 0:
		return name, untilDescriptor(r), nil
	default:
		return name, exactly(r, size), nil
	}
}

// zip64Size returns a stored member's size, which is in an extra field if it is too large for the header.
func zip64Size(size uint32, extra []byte) int64 {
	const zip64Field, fieldHeader = 1, 4
	for size == math.MaxUint32 && len(extra) >= fieldHeader+8 {
		if binary.LittleEndian.Uint16(extra) == zip64Field {
			return int64(binary.LittleEndian.Uint64(extra[fieldHeader:]) & math.MaxInt64)
		}
		extra = extra[min(fieldHeader+int(binary.LittleEndian.Uint16(extra[2:])), len(extra)):]
	}
	return int64(size)
}

func exactly(r io.Reader, size int64) io.Reader {
	limited := &io.LimitedReader{R: r, N: size}
	return readerFunc(func(p []byte) (int, error) {
		n, err := limited.Read(p)
		if err == io.EOF && limited.N > 0 {
			err = io.ErrUnexpectedEOF
		}
		return n, err
	})
}

// untilDescriptor reads a stored member of unknown size, up to the descriptor that states that size.
func untilDescriptor(r *bufio.Reader) io.Reader {
	const sizeAt, length = 8, 12
	var size uint32
	return readerFunc(func(p []byte) (int, error) {
		ahead, err := r.Peek(r.Size())
		n := len(ahead)
		switch at := bytes.Index(ahead, []byte(zipDescriptor)); {
		case n == 0:
			return 0, damaged(zipArchive, err)
		case at == 0 && n >= length && binary.LittleEndian.Uint32(ahead[sizeAt:]) == size:
			return 0, io.EOF
		case at >= 0:
			n = max(at, 1)
		case err == nil:
			n -= len(zipDescriptor) // A signature may begin in the last bytes.
		}
		n, _ = r.Discard(copy(p, ahead[:n])) // These bytes are buffered.
		size += uint32(n)
		return n, nil
	})
}

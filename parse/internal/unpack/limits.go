package unpack

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
)

// The limits on one file and all that is packed in it.
const (
	MaxDepth      = 8         // layers; a gzipped dump in a zip in a .tar.gz has four
	MaxMembers    = 1_000_000 // files in archives
	MaxExpanded   = 64 << 30  // bytes, summed over the layers
	MaxRatio      = 10_000    // expanded to packed bytes; real dumps reach a few hundred, or with zstd a few thousand
	RatioFreeSize = 1 << 30   // the expanded bytes to which MaxRatio does not apply
	MaxZstdWindow = 128 << 20 // the most that zstd itself accepts unless told otherwise
)

// An Error says in plain words why a file ends early or cannot be reached.
type Error string

func (e Error) Error() string { return string(e) }

// ErrEmptyArchive is the error of an archive that is sound, but holds no file.
const ErrEmptyArchive = Error("the archive is empty")

var (
	errTooDeep  = pastLimit("it is packed more than %d layers deep", MaxDepth)
	errTooMany  = pastLimit("it holds more than %d files", MaxMembers)
	errTooLarge = pastLimit("it expands to more than %d GiB", MaxExpanded>>30)
	errTooDense = pastLimit("it expands more than %d times", MaxRatio)
	errWindow   = pastLimit("its zstd window is larger than %d MiB", MaxZstdWindow>>20)
)

func pastLimit(format string, limit int) error {
	return Error("past a limit: " + fmt.Sprintf(format, limit))
}

// damaged words a library's error. The failure of an outer layer passes through.
func damaged(what string, err error) error {
	var worded Error
	switch {
	case errors.As(err, &worded):
		return worded
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return errWindow
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return Error("the " + what + " is cut short")
	}
	return Error("the " + what + " is corrupt")
}

// A budget counts what one file expands to. Each layer reads in a goroutine of its own.
type budget struct {
	packedBytes, expandedBytes atomic.Int64
	members                    int
}

type readerFunc func(p []byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (b *budget) packed(r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		b.packedBytes.Add(int64(n))
		if err != nil && err != io.EOF { //nolint:errorlint // Only a bare one is the proper end.
			err = Unreadable(err)
		}
		return n, err
	})
}

func (b *budget) expanded(what string, r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if err := b.check(); err != nil {
			return 0, err
		}
		n, err := r.Read(p)
		b.expandedBytes.Add(int64(n))
		if err != nil && err != io.EOF { //nolint:errorlint // Only a bare one is the proper end.
			err = damaged(what, err)
		}
		return n, err
	})
}

func (b *budget) addMember() error {
	if b.members++; b.members > MaxMembers {
		return errTooMany
	}
	return b.check()
}

func (b *budget) check() error {
	switch expanded := b.expandedBytes.Load(); {
	case expanded > MaxExpanded:
		return errTooLarge
	case expanded > RatioFreeSize && expanded/MaxRatio > b.packedBytes.Load():
		return errTooDense
	}
	return nil
}

// Unreadable words an error of the file system, without the path that the report gives anyway.
func Unreadable(err error) error {
	var withPath *fs.PathError
	if errors.As(err, &withPath) {
		err = withPath.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Error("no such file or folder")
	}
	return Error("cannot be read: " + err.Error())
}

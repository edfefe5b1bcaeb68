package capture

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
)

// A Snapshot is the dumps of one moment in memory, so that taking them needs no disk.
type Snapshot struct {
	Time  time.Time
	Files []File
}

// A File is one dump, compressed with gzip.
type File struct {
	Name string
	Data []byte
}

const packedSuffix = ".gz"

// IsMeasurement reports whether a file is one of those that a series takes once, and not a dump of its moment.
func IsMeasurement(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	return slices.Contains(delayProfiles[:], stem) || stem == leakProfile || strings.HasPrefix(name, recordingFile) || strings.HasPrefix(name, schedulerFile)
}

// packers spares each snapshot the megabyte that a new one takes.
var packers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// add replaces a file of the same name. If content fails before its end, what came is added as a partial file.
func (s *Snapshot) add(name string, content io.Reader) (err error) {
	var packed boundedBuffer
	if strings.HasSuffix(name, packedSuffix) {
		if _, err := io.Copy(&packed, content); err != nil {
			return err
		}
	} else {
		packer := packers.Get().(*gzip.Writer)
		defer packers.Put(packer)
		defer packer.Reset(nil)
		packer.Reset(&packed)
		var size int64
		if size, err = io.Copy(packer, content); err == nil {
			name, err = name+packedSuffix, packer.Close()
		} else if size == 0 {
			return err
		} else {
			name, err = name+partialSuffix, cmp.Or(err, packer.Flush())
		}
	}
	s.remove(name)
	s.Files = append(s.Files, File{name, packed.data.Bytes()})
	return err
}

// remove takes the name with or without its suffix.
func (s *Snapshot) remove(name string) {
	s.Files = slices.DeleteFunc(s.Files, func(f File) bool { return f.Name == name || f.Name == name+packedSuffix })
}

func (s *Snapshot) open(name string) (io.ReadCloser, error) {
	for _, file := range s.Files {
		if file.Name == name+packedSuffix {
			return gzip.NewReader(bytes.NewReader(file.Data))
		}
	}
	return nil, fs.ErrNotExist
}

package capture

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	privateFolder = 0o700
	privateFile   = 0o600

	// maxFile is about three times the JSON dump of 100,000 virtual threads.
	maxFile = 1 << 30

	// Package parse takes a folder's name for the time of the dumps in it that state none.
	stampLayout = "20060102T150405.000Z"
)

// A moment is the folder of one snapshot. It is made with its first file and must not exist before,
// so no file of another capture is ever replaced.
type moment struct {
	folder string
	files  int
}

func newMoment(parent string, at time.Time) *moment {
	return &moment{folder: filepath.Join(parent, at.UTC().Format(stampLayout))}
}

func (m *moment) path(name string) string { return filepath.Join(m.folder, name) }

// save writes a private file, whole or not at all.
func (m *moment) save(name string, content io.Reader) error {
	if m.files == 0 {
		if err := os.MkdirAll(filepath.Dir(m.folder), privateFolder); err != nil {
			return err
		}
		if err := os.Mkdir(m.folder, privateFolder); err != nil {
			return err
		}
	}
	if err := writeWhole(m.path(name), content); err != nil {
		if m.files == 0 {
			_ = os.Remove(m.folder)
			_ = os.Remove(filepath.Dir(m.folder)) // This fails, as it should, if it holds other moments.
		}
		return err
	}
	m.files++
	return nil
}

func writeWhole(name string, content io.Reader) error {
	file, err := os.CreateTemp(filepath.Dir(name), ".unfinished-")
	if err != nil {
		return err
	}
	if err = errors.Join(copyAtMost(file, content, maxFile), file.Close()); err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

func copyAtMost(to io.Writer, from io.Reader, limit int64) error {
	n, err := io.Copy(to, io.LimitReader(from, limit+1))
	if n > limit {
		return fmt.Errorf("the answer is larger than %s", humanize.IBytes(uint64(limit)))
	}
	return err
}

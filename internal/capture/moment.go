package capture

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
)

const (
	privateFolder = 0o700
	privateFile   = 0o600

	// maxFile is about three times the JSON dump of 100,000 virtual threads.
	maxFile = 1 << 30

	partialSuffix = ".partial.gz"

	// StampLayout names the folder of a snapshot. Package parse takes that for the time of the dumps that state none.
	StampLayout = "20060102T150405.000Z"
)

// A moment is the folder of one snapshot. It is made with its first file and must not exist before,
// so no file of another capture is ever replaced.
type moment struct {
	folder string
	packed *Snapshot // takes the files in place of a folder
	files  int
}

func newMoment(parent string, at time.Time) *moment {
	return &moment{folder: filepath.Join(parent, at.UTC().Format(StampLayout))}
}

func (m *moment) path(name string) string { return filepath.Join(m.folder, name) }

func (m *moment) open(name string) (io.ReadCloser, error) {
	if m.packed != nil {
		return m.packed.open(name)
	}
	return os.Open(m.path(name))
}

// hasLine reports whether a file is there, and has a line that passes the test.
func (m *moment) hasLine(name string, test func([]byte) bool) bool {
	file, err := m.open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	for lines := bufio.NewScanner(file); lines.Scan(); {
		if test(lines.Bytes()) {
			return true
		}
	}
	return false
}

// save writes a private file. If content fails before its end, what came is saved as a partial file.
func (m *moment) save(name string, content io.Reader) error {
	if m.packed != nil {
		err := m.packed.add(name, content)
		m.files = len(m.packed.Files)
		return err
	}
	if m.files == 0 {
		if err := os.MkdirAll(filepath.Dir(m.folder), privateFolder); err != nil {
			return err
		}
		if err := os.Mkdir(m.folder, privateFolder); err != nil {
			return err
		}
	}
	kept, err := write(m.path(name), content)
	if kept {
		m.files++
	} else if m.files == 0 {
		_ = os.Remove(m.folder)
		_ = os.Remove(filepath.Dir(m.folder)) // This fails, as it should, if it holds other moments.
	}
	return err
}

// saveIf saves the answer from a path if its first bytes hold the clue to the format that was asked for.
func (m *moment) saveIf(name string, body io.Reader, path, clue string) error {
	const headSize = 256
	buffered := bufio.NewReader(body)
	head, err := buffered.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if !bytes.Contains(head, []byte(clue)) {
		return cmp.Or[error](err, notDump(path))
	}
	return m.save(name, endingIn(buffered, err)) // Peek gives its error only once.
}

// write gives a file its name only once it is whole.
func write(name string, content io.Reader) (kept bool, err error) {
	file, err := os.CreateTemp(filepath.Dir(name), ".unfinished-")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := copyAtMost(file, content, maxFile); err != nil {
		kept = writePartial(name, file)
		return kept, cmp.Or(err, file.Close())
	}
	if err = file.Close(); err == nil {
		err = os.Rename(file.Name(), name)
	}
	return err == nil, err
}

// writePartial copies a cut dump into a gzip stream that lacks its end. Text can be cut where nothing
// shows it, but no reader takes such a stream for whole, wherever the file is sent and under any name.
func writePartial(name string, cut *os.File) (kept bool) {
	info, err := cut.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	file, err := os.OpenFile(name+partialSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return false
	}
	packer := gzip.NewWriter(file)
	_, err = io.Copy(packer, io.NewSectionReader(cut, 0, info.Size()))
	if errors.Join(err, packer.Flush(), file.Close()) != nil {
		_ = os.Remove(file.Name())
		return false
	}
	return true
}

// endingIn returns content as it is if cut is nil, and otherwise with that error in place of its end.
func endingIn(content io.Reader, cut error) io.Reader {
	if cut == nil {
		return content
	}
	return io.MultiReader(content, failure{cut})
}

type failure struct{ err error }

func (f failure) Read([]byte) (int, error) { return 0, f.err }

func copyAtMost(to io.Writer, from io.Reader, limit int64) error {
	n, err := io.Copy(to, io.LimitReader(from, limit+1))
	if n > limit {
		return fmt.Errorf("the answer is larger than %s", humanize.IBytes(uint64(limit)))
	}
	return err
}

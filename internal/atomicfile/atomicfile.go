// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write gives the file called name what fill writes. If anything fails, or the program is killed,
// the file is left as it was. A file that exists keeps its permissions, and a link to it stays a link.
// A pipe or device cannot be replaced, so it is written to as it is.
func Write(name string, fill func(io.Writer) error) error {
	err := write(name, fill)
	// The name of the temporary file would only puzzle the user.
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path != name {
		return &fs.PathError{Op: "write", Path: name, Err: failure.Err}
	}
	return err
}

const draftPrefix, draftSuffix = ".taskdump-", ".tmp"

// IsDraft reports whether name is that of a file that [Write] is filling, or was when it was killed.
func IsDraft(name string) bool {
	return strings.HasPrefix(filepath.Base(name), draftPrefix) && strings.HasSuffix(name, draftSuffix)
}

func write(name string, fill func(io.Writer) error) error {
	old, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(name, nil, fill)
	case err != nil:
		return err
	case old.Mode().IsRegular():
		target, err := filepath.EvalSymlinks(name)
		if err != nil {
			return err
		}
		return replace(target, old, fill)
	}
	stream, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(buffered(stream, fill), stream.Close())
}

func replace(name string, old fs.FileInfo, fill func(io.Writer) error) (err error) {
	// Unlike os.CreateTemp, this leaves the permissions of a new file to the umask.
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(name), draftPrefix+rand.Text()+draftSuffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_, _ = draft.Close(), os.Remove(draft.Name()) // The first error is the one to tell.
		}
	}()
	if old != nil {
		if err := draft.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := buffered(draft, fill); err != nil {
		return err
	}
	if err := errors.Join(draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), name)
}

func buffered(w io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	if err := fill(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

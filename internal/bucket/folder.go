package bucket

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strconv"

	"taskdump/internal/atomicfile"
)

// A folder is a store on a file system, named by its absolute path.
type folder string

func (f folder) String() string { return string(f) }

func (f folder) path(key string) string { return filepath.Join(string(f), filepath.FromSlash(key)) }

func (f folder) List(ctx context.Context, top string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		w := walk{ctx: ctx, folder: f, yield: yield}
		err := w.visit(top)
		if top != "" && errors.Is(err, fs.ErrNotExist) {
			return // As in a bucket, a prefix that nothing has is empty.
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(Object{}, err)
		}
	}
}

var errStopped = errors.New("the consumer stopped")

// A walk is not filepath.WalkDir, which holds and sorts all of a folder's entries.
type walk struct {
	folder
	ctx   context.Context
	yield func(Object, error) bool
}

func (w walk) visit(prefix string) error {
	const entriesAtOnce = 1024
	dir, err := os.Open(w.path(prefix))
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }() // Nothing was written.
	for w.ctx.Err() == nil {
		entries, err := dir.ReadDir(entriesAtOnce)
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := w.entry(prefix+entry.Name(), entry.IsDir()); err != nil {
				return err
			}
		}
	}
	return w.ctx.Err()
}

// entry follows links to files but not links to folders, which can loop.
func (w walk) entry(key string, isFolder bool) error {
	object := Object{Key: key}
	if isFolder {
		object.Err = w.visit(key + "/")
		if object.Err == nil || errors.Is(object.Err, errStopped) || w.ctx.Err() != nil {
			return object.Err
		}
	} else if info, err := os.Stat(w.path(key)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		object.Err = err
	} else if err != nil || !info.Mode().IsRegular() {
		object.Err = ErrNotFile
	} else {
		object.Version = strconv.FormatInt(info.Size(), 10) + " " + strconv.FormatInt(info.ModTime().UnixNano(), 10)
	}
	if !w.yield(object, nil) {
		return errStopped
	}
	return nil
}

func (f folder) Open(_ context.Context, key string) (io.ReadCloser, error) {
	return os.Open(f.path(key))
}

func (f folder) Put(_ context.Context, key string, content *io.SectionReader) error {
	if err := os.MkdirAll(filepath.Dir(f.path(key)), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(f.path(key), func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
}

func (f folder) Delete(_ context.Context, key string) error {
	if err := os.Remove(f.path(key)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

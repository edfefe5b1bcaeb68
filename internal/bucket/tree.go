package bucket

import (
	"context"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// A tree is a listing of a store as an [fs.FS], in which slashes make folders.
type tree struct {
	ctx     context.Context
	store   Store
	objects map[string]Object
	folders map[string][]fs.DirEntry
}

func newTree(ctx context.Context, store Store, objects []Object) *tree {
	t := &tree{ctx, store, map[string]Object{}, map[string][]fs.DirEntry{".": nil}}
	names := make([]string, len(objects))
	for i, object := range objects {
		names[i] = strings.ToValidUTF8(path.Clean("/" + object.Key)[1:], "\uFFFD")
		t.addFolder(path.Dir(names[i]))
	}
	for i, name := range names {
		// Unlike a file, a key can be a folder's name too, or another key's but for a doubled slash.
		for name == "" || t.has(name) {
			name += "~"
		}
		t.objects[name] = objects[i]
		t.folders[path.Dir(name)] = append(t.folders[path.Dir(name)], fs.FileInfoToDirEntry(entry{name, 0}))
	}
	for _, entries := range t.folders {
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return t
}

func (t *tree) has(name string) bool {
	_, isObject := t.objects[name]
	_, isFolder := t.folders[name]
	return isObject || isFolder
}

func (t *tree) addFolder(name string) {
	if !t.has(name) {
		t.addFolder(path.Dir(name))
		t.folders[name] = nil
		t.folders[path.Dir(name)] = append(t.folders[path.Dir(name)], fs.FileInfoToDirEntry(entry{name, fs.ModeDir}))
	}
}

func (t *tree) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, ok := t.folders[name]
	if !ok {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: fs.ErrNotExist}
	}
	return slices.Clone(entries), nil
}

func (t *tree) Open(name string) (fs.File, error) {
	object, isObject := t.objects[name]
	switch {
	case !t.has(name):
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	case !isObject:
		return file{io.NopCloser(strings.NewReader("")), entry{name, fs.ModeDir}}, nil
	case object.Err != nil:
		return nil, &fs.PathError{Op: "open", Path: name, Err: object.Err}
	}
	content, err := t.store.Open(t.ctx, object.Key)
	if err != nil {
		return nil, err
	}
	return file{content, entry{name, 0}}, nil
}

type file struct {
	io.ReadCloser
	entry entry
}

func (f file) Stat() (fs.FileInfo, error) { return f.entry, nil }

// An entry tells a file from a folder, and no more.
type entry struct {
	path string
	mode fs.FileMode
}

func (e entry) Name() string       { return path.Base(e.path) }
func (e entry) Mode() fs.FileMode  { return e.mode }
func (e entry) IsDir() bool        { return e.mode.IsDir() }
func (e entry) Size() int64        { return 0 }
func (e entry) ModTime() time.Time { return time.Time{} }
func (e entry) Sys() any           { return nil }

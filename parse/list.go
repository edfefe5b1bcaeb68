package parse

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"taskdump/identity"
	"taskdump/parse/internal/unpack"
)

// A source is a file that is yet to be read. It has one of stream, open and Err.
type source struct {
	File
	stream io.Reader
	open   func() (io.ReadCloser, error)

	rotated []source // all files of a log, if this is its newest
	archive string   // the path of the one that it is in
	isStdin bool
}

const stdinName = "stdin"

func listPaths(ctx context.Context, paths []string) []source {
	var sources []source
	for _, name := range paths {
		file := source{File: File{Path: filepath.ToSlash(filepath.Clean(name))}}
		file.open = func() (io.ReadCloser, error) { return os.Open(name) }
		switch info, err := os.Stat(name); {
		case name == "-":
			file.Path, file.isStdin = stdinName, true
		case err != nil:
			file.Path, file.Err, file.open = name, unpack.Unreadable(err), nil
		case info.IsDir():
			sources = append(sources, listFolder(ctx, os.DirFS(name), file.Path)...)
			continue
		}
		sources = append(sources, file)
	}
	return together(sources)
}

func listPlace(ctx context.Context, p Place) []source {
	if info, err := fs.Stat(p.FS, "."); err == nil && !info.IsDir() {
		return []source{{File: File{Path: p.Path}, open: func() (io.ReadCloser, error) { return p.FS.Open(".") }}}
	}
	return listFolder(ctx, p.FS, p.Path)
}

// distinct gives a file its folder, and a path that is not yet in uses.
func distinct(file File, uses map[string]int) File {
	name := path.Clean(file.Path)
	folder := cmp.Or(file.Folder, path.Dir(name))
	for file.Path, file.Folder = name, folder; uses[file.Path] > 0; {
		uses[name]++
		file.Path, file.Folder = fmt.Sprintf("%s (%d)", name, uses[name]), fmt.Sprintf("%s (%d)", folder, uses[name])
	}
	uses[file.Path]++
	return file
}

// together drops the files that were listed twice, and gives the named ones their folder.
func together(sources []source) []source {
	var unique []source
	indexes := make(map[string]int, len(sources))
	for _, file := range sources {
		if i, seen := indexes[file.Path]; seen {
			unique[i].Found = unique[i].Found && file.Found
		} else {
			indexes[file.Path], unique = len(unique), append(unique, file)
		}
	}
	placeNamed(unique)
	return unique
}

// placeNamed puts the files that were named together into one folder. If a name repeats, as in
// "*/goroutine.txt", it is the folders that tell them apart, and each keeps its own.
func placeNamed(sources []source) {
	var named []*source
	bases := map[string]bool{}
	for i, file := range sources {
		if file.Folder == "" {
			named = append(named, &sources[i])
			bases[path.Base(file.Path)] = true
		}
	}
	for _, file := range named {
		if file.Folder = path.Dir(named[0].Path); len(bases) < len(named) {
			file.Folder = path.Dir(file.Path)
		}
	}
}

// listFolder lists the files under a folder in natural order. It follows links to files but not
// links to folders, which can loop, and opens nothing that could block.
func listFolder(ctx context.Context, fsys fs.FS, name string) []source {
	var sources []source
	// The walk itself cannot fail: an error is noted as a source, or is the context's.
	_ = fs.WalkDir(fsys, ".", func(relative string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			return ctx.Err()
		}
		file := source{File: File{Path: path.Join(name, relative), Found: relative != "."}}
		file.Folder = path.Dir(file.Path)
		if err == nil && !entry.Type().IsRegular() {
			file.Err = checkSpecial(fsys, relative)
		} else if err != nil {
			file.Err = unpack.Unreadable(err)
		}
		if file.Err == nil {
			file.open = func() (io.ReadCloser, error) { return fsys.Open(relative) }
		}
		sources = append(sources, file)
		return nil
	})
	if len(sources) == 0 {
		return []source{{File: File{Path: name, Folder: name, Err: notDump("the folder holds no files")}}}
	}
	slices.SortFunc(sources, func(a, b source) int { return identity.CompareNames(a.Path, b.Path) })
	return sources
}

func checkSpecial(fsys fs.FS, name string) error {
	switch info, err := fs.Stat(fsys, name); {
	case err != nil:
		return notDump("it is a link that leads to no file")
	case info.IsDir():
		return notDump("it is a link to a folder, which is read only if it is named")
	case !info.Mode().IsRegular():
		return notDump("it is a pipe, socket or device, which is read only if it is named")
	}
	return nil
}

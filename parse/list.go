package parse

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"taskdump/parse/internal/arrange"
	"taskdump/parse/internal/unpack"
)

// A source is a file that is yet to be read. It has one of stream, open and err.
type source struct {
	path   string
	folder string // files that share it are taken for one process
	named  bool

	stream io.Reader
	open   func() (fs.File, error)
	err    error
}

const stdinName = "stdin"

func listPaths(ctx context.Context, paths []string, stdin io.Reader) []source {
	var sources []source
	for _, name := range paths {
		file := source{path: filepath.ToSlash(filepath.Clean(name)), named: true}
		switch info, err := os.Stat(name); {
		case name == "-" && stdin != nil:
			file.path, file.stream = stdinName, stdin
		case err != nil:
			file.path, file.err = name, unpack.Unreadable(err)
		case info.IsDir():
			sources = append(sources, listFolder(ctx, os.DirFS(name), file.path)...)
			continue
		default:
			file.open = func() (fs.File, error) { return os.Open(name) }
		}
		sources = append(sources, file)
	}
	sources = withoutRepeats(sources)
	placeNamed(sources)
	return sources
}

// streamed makes a source of a stream, with a path that is not yet in uses.
func streamed(name string, r io.Reader, uses map[string]int) source {
	name = path.Clean(name)
	file := source{path: name, folder: path.Dir(name), named: true, stream: r}
	for uses[file.path] > 0 {
		uses[name]++
		file.path = fmt.Sprintf("%s (%d)", name, uses[name])
		file.folder = fmt.Sprintf("%s (%d)", path.Dir(name), uses[name])
	}
	uses[file.path]++
	return file
}

func withoutRepeats(sources []source) []source {
	var unique []source
	indexes := make(map[string]int, len(sources))
	for _, file := range sources {
		if i, seen := indexes[file.path]; seen {
			unique[i].named = unique[i].named || file.named
		} else {
			indexes[file.path], unique = len(unique), append(unique, file)
		}
	}
	return unique
}

// placeNamed puts the files that were named together into one folder. If a name repeats, as in
// "*/goroutine.txt", it is the folders that tell them apart, and each keeps its own.
func placeNamed(sources []source) {
	var named []*source
	bases := map[string]bool{}
	for i, file := range sources {
		if file.folder == "" {
			named = append(named, &sources[i])
			bases[path.Base(file.path)] = true
		}
	}
	for _, file := range named {
		if file.folder = path.Dir(named[0].path); len(bases) < len(named) {
			file.folder = path.Dir(file.path)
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
		file := source{path: path.Join(name, relative), named: relative == "."}
		file.folder = path.Dir(file.path)
		if err == nil && !entry.Type().IsRegular() {
			file.err = checkSpecial(fsys, relative)
		} else if err != nil {
			file.err = unpack.Unreadable(err)
		}
		if file.err == nil {
			file.open = func() (fs.File, error) { return fsys.Open(relative) }
		}
		sources = append(sources, file)
		return nil
	})
	if len(sources) == 0 {
		return []source{{path: name, folder: name, named: true, err: notDump("the folder holds no files")}}
	}
	slices.SortFunc(sources, func(a, b source) int { return arrange.Compare(a.path, b.path) })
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

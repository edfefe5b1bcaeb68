// Package parse reads dumps of Go, JVM and Kotlin programs into the task-state graph.
//
// It tells formats by content, never by name, and finds dumps inside logs, pastes, compressed files
// and archives. It then sorts them: the dumps of one folder are a series, sub-folders are a fleet,
// and one moment in two formats is one snapshot, unless the dumps themselves show otherwise.
// [graph.Process.Grouping] says what was guessed. The files of a rotated log are one stream.
//
// Bad input is never an error. Every file gets a [graph.Input] that says how much of it could be
// read, and the functions fail only when their context is cancelled. No goroutine of this package
// ends the program: a bug fails the file that met it, or panics on the caller's goroutine.
package parse

import (
	"context"
	"io"
	"io/fs"
	"iter"
	"path"

	"taskdump/graph"
)

// Paths reads files and folders. The path "-" stands for stdin, which may be nil otherwise.
func Paths(ctx context.Context, paths []string, stdin io.Reader) (*graph.Incident, error) {
	sources := listPaths(ctx, paths)
	for i, file := range sources {
		if file.isStdin && stdin != nil {
			sources[i].stream, sources[i].open = stdin, nil
		}
	}
	return readAll(ctx, sources)
}

// A Place is a folder or a file that is reached through a file system, in which it is ".".
type Place struct {
	Path string // what the result calls it
	FS   fs.FS
}

// FS is [Paths] for files that are not on disk, or for a caller that confines what may be opened.
func FS(ctx context.Context, places ...Place) (*graph.Incident, error) {
	var sources []source
	for _, place := range places {
		sources = append(sources, listPlace(ctx, place)...)
	}
	return readAll(ctx, together(sources))
}

// Reader reads one file, which may be an archive, and calls it name.
func Reader(ctx context.Context, name string, r io.Reader) (*graph.Incident, error) {
	return readAll(ctx, []source{{File: File{Path: name}, stream: r}})
}

// A File says where a file stands among those that are read with it. Only Path is required.
type File struct {
	Path   string // what the result calls it
	Folder string // files that share it are taken for one process; by default the folder of Path
	Found  bool   // it was found in a folder, and not named itself
	Err    error  // why it cannot be read
}

// Files reads streams one after another, such as the parts of an upload. It is done with each stream
// before it asks for the next, and keeps logs in memory until their other parts may have come. A path
// that comes again is another file, from another folder.
//
// The sequence runs on the caller's goroutine. A stream that can block must fail once ctx is cancelled.
func Files(ctx context.Context, files iter.Seq2[File, io.Reader]) (*graph.Incident, error) {
	var all collector
	var logs heldLogs
	uses := map[string]int{}
	for file, r := range files {
		if s := (source{File: distinct(file, uses), stream: r}); !logs.hold(ctx, s, all.add) {
			s.read(ctx, true, all.add)
		}
		if ctx.Err() != nil {
			break
		}
	}
	logs.release(ctx, all.add)
	return all.incident(ctx)
}

// Listed is [Paths] for files that are known beforehand and opened by their index, such as the objects
// of a bucket. It opens one at a time. Those that have no Folder count as named together.
func Listed(ctx context.Context, files []File, open func(index int) (io.ReadCloser, error)) (*graph.Incident, error) {
	sources := make([]source, len(files))
	for i, file := range files {
		file.Path = path.Clean(file.Path)
		sources[i] = source{File: file, open: func() (io.ReadCloser, error) { return open(i) }}
	}
	placeNamed(sources)
	uses := map[string]int{}
	for i := range sources {
		sources[i].File = distinct(sources[i].File, uses)
	}
	var all collector
	for _, s := range chainRotatedLogs(sources) {
		if s.read(ctx, true, all.add); ctx.Err() != nil {
			break
		}
	}
	return all.incident(ctx)
}

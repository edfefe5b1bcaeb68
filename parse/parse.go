// Package parse reads dumps of Go, JVM and Kotlin programs into the task-state graph.
//
// It tells formats by content, never by name, and finds dumps inside logs, pastes, compressed files
// and archives. It then sorts them: the dumps of one folder are a series, sub-folders are a fleet,
// and one moment in two formats is one snapshot, unless the dumps themselves show otherwise.
// [graph.Process.Grouping] says what was decided.
//
// Bad input is never an error. Every file gets a [graph.Input] that says how much of it could be
// read, and the functions fail only when their context is cancelled.
package parse

import (
	"context"
	"io"
	"io/fs"
	"iter"

	"taskdump/graph"
)

// Paths reads files and folders. The path "-" stands for stdin, which may be nil otherwise.
func Paths(ctx context.Context, paths []string, stdin io.Reader) (*graph.Incident, error) {
	return readAll(ctx, listPaths(ctx, paths, stdin))
}

// FS reads every file in fsys. The paths in the result begin with name.
func FS(ctx context.Context, fsys fs.FS, name string) (*graph.Incident, error) {
	return readAll(ctx, listFolder(ctx, fsys, name))
}

// Reader reads one file, which may be an archive, and calls it name.
func Reader(ctx context.Context, name string, r io.Reader) (*graph.Incident, error) {
	return readAll(ctx, []source{{path: name, named: true, stream: r}})
}

// Files reads named streams one after another, such as the parts of an upload. It is done with each
// stream before it asks for the next. Names with the same folder count as named together, and a name
// that comes again is another file, from another folder.
//
// The sequence runs on the caller's goroutine. A stream that can block must fail once ctx is cancelled.
func Files(ctx context.Context, files iter.Seq2[string, io.Reader]) (*graph.Incident, error) {
	var all collector
	uses := map[string]int{}
	for name, r := range files {
		streamed(name, r, uses).read(ctx, true, all.add)
		if ctx.Err() != nil {
			break
		}
	}
	return all.incident(ctx)
}

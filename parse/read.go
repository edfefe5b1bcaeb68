package parse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/arrange"
	"taskdump/parse/internal/pprof/protobuf"
	"taskdump/parse/internal/text"
	"taskdump/parse/internal/unpack"
)

// A result is what one file gave.
type result struct {
	input  graph.Input
	pieces []arrange.Piece
}

// readAll reads sources on all cores, but takes their results in order. So the outcome does not
// depend on timing, and only a few dumps are ever held that the sorter has not merged.
func readAll(ctx context.Context, sources []source) (*graph.Incident, error) {
	sources = chainRotatedLogs(sources)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // If sorting panics, the readers must not wait for it.
	pending := make(chan chan result, runtime.GOMAXPROCS(0))
	go func() {
		defer close(pending)
		for _, file := range sources {
			results := make(chan result, 1)
			if !send(ctx, pending, results) {
				return
			}
			go func() {
				defer close(results)
				defer func() {
					if bug := recover(); bug != nil {
						err := fmt.Errorf("internal error, please report it: %v", bug)
						send(ctx, results, result{input: describe(file.Path, !file.Found, nil, err)})
					}
				}()
				file.read(ctx, len(sources) > 1, func(r result) { send(ctx, results, r) })
			}()
		}
	}()

	var all collector
	for results := range pending {
		for r, ok := receive(ctx, results); ok; r, ok = receive(ctx, results) {
			all.add(r)
		}
	}
	return all.incident(ctx)
}

// A collector makes one incident of the results of many files.
type collector struct {
	inputs []graph.Input
	sorter arrange.Sorter
}

func (c *collector) add(r result) {
	c.inputs = append(c.inputs, r.input)
	for _, piece := range r.pieces {
		c.sorter.Add(piece)
	}
}

func (c *collector) incident(ctx context.Context) (*graph.Incident, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &graph.Incident{Inputs: c.inputs, Processes: c.sorter.Processes()}, nil
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

// receive gives up on cancellation, since a reader can be blocked on a pipe for good.
func receive[T any](ctx context.Context, from <-chan T) (value T, ok bool) {
	select {
	case value, ok = <-from:
	case <-ctx.Done():
	}
	return value, ok
}

// read emits a result for the file, or for each file in it if it is an archive.
func (s source) read(ctx context.Context, hasCompany bool, emit func(result)) {
	if s.rotated != nil {
		s.readRotated(ctx, emit)
		return
	}
	var logs heldLogs
	members := 0
	s.walk(ctx, func(file unpack.File) {
		if !file.Member {
			logs.release(ctx, emit)
			r := readFile(file, s.piece(), hasCompany)
			if file.Err != nil && members > 1 {
				r.input.Status = graph.Partial // The archive gave some of its files before it failed.
			}
			emit(r)
			return
		}
		members++
		member := source{File: File{Path: file.Path, Folder: path.Dir(file.Path), Found: true, Err: file.Err}, archive: s.Path}
		if file.Err == nil {
			member.stream = file.Content.Faithful()
		}
		if !logs.hold(ctx, member, emit) {
			emit(readFile(file, member.piece(), true))
		}
	})
	logs.release(ctx, emit)
}

// walk opens the file and visits what it holds, or else why it cannot be read.
func (s source) walk(ctx context.Context, visit func(unpack.File)) {
	if s.open != nil {
		if file, err := s.open(); err != nil {
			s.Err = unpack.Unreadable(err)
		} else {
			defer func() { _ = file.Close() }() // Nothing was written.
			s.stream = file
		}
	}
	if s.Err != nil {
		visit(unpack.File{Path: s.Path, Err: s.Err})
		return
	}
	unpack.Walk(ctx, s.Path, s.stream, visit)
}

func (s source) piece() arrange.Piece {
	return arrange.Piece{Path: s.Path, Archive: s.archive, Folder: s.Folder, Named: !s.Found}
}

// readFile parses one file into pieces like the given one. Only a file that can have a copy is hashed.
func readFile(file unpack.File, piece arrange.Piece, hash bool) result {
	if file.Err != nil {
		return result{input: describe(piece.Path, piece.Named, nil, file.Err)}
	}
	if hash {
		file.Content.StartDigest()
	}
	piece.Protobuf = protobuf.Is(file.Content.Head())
	found, err := decode(file.Content)
	err = cmp.Or(file.Content.Err(), err)
	r := result{input: describe(piece.Path, piece.Named, found, err)}
	for _, f := range found {
		if newest := f.Newest(); err != nil && newest != nil && !f.Ended {
			newest.Partial = true
		}
		if holdsAnything(f.Dump) {
			piece.Dump, piece.Writer, piece.Digest = f.Dump, f.Writer, file.Content.Digest()
			r.pieces = append(r.pieces, piece)
		}
	}
	return r
}

func holdsAnything(dump *graph.Dump) bool {
	// An empty snapshot is news only if it is whole, as a leak profile of a healthy process is.
	telling := func(s *graph.Snapshot) bool { return len(s.Groups) > 0 || len(dump.Problems) == 0 }
	return slices.ContainsFunc(dump.Snapshots, telling) || len(dump.Recordings) > 0 || dump.Crash != nil || dump.Scheduler != nil
}

// A notDump says why a file that could be read is of no use.
type notDump string

func (n notDump) Error() string { return string(n) }

// maxProblems keeps a log with thousands of damaged dumps from filling the report.
const maxProblems = 12

// describe sums up what a file gave, and what ended it.
func describe(name string, named bool, found []text.Found, err error) graph.Input {
	input := graph.Input{Path: name, Named: named}
	if err != nil {
		input.Problems = []graph.Problem{{Message: err.Error()}}
	}
	var formats []string
	useful := false
	for _, f := range found {
		useful = useful || holdsAnything(f.Dump)
		if !slices.Contains(formats, f.Format) {
			formats = append(formats, f.Format)
		}
		input.Problems = append(input.Problems, f.Problems[:min(len(f.Problems), maxProblems-len(input.Problems))]...)
		if input.Events == nil {
			input.Events = maps.Clone(f.Events)
			continue
		}
		for event, count := range f.Events {
			input.Events[event] += count
		}
	}
	input.Format = strings.Join(formats, "+")
	switch {
	case useful && len(input.Problems) > 0:
		input.Status = graph.Partial
	case useful:
		input.Status = graph.OK
	case errors.As(err, new(notDump)), errors.Is(err, unpack.ErrEmptyArchive):
		input.Status, input.Unread = graph.Skipped, errors.As(err, new(unread))
	case len(input.Problems) == 0:
		input.Status, input.Problems = graph.Failed, []graph.Problem{{Message: "the dump lists no tasks"}}
	default:
		input.Status = graph.Failed
	}
	return input
}

// Package trace reads Go execution traces. It sums their waits by stack as it reads, so memory
// grows with the live goroutines and the distinct stacks, not with the length of the trace.
package trace

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	exptrace "golang.org/x/exp/trace"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// Is reports whether head, the first bytes of a file, is the start of an execution trace.
func Is(head []byte) bool {
	version, ok := bytes.CutPrefix(head, []byte("go 1."))
	_, rest, numbered := text.Uint(version, 10)
	return ok && numbered && bytes.HasPrefix(rest, []byte(" trace\x00"))
}

// Read returns one dump with one recording. Of a cut or damaged trace it keeps the generations,
// about a second each, that come before the damage.
func Read(r io.Reader) ([]*graph.Dump, error) { return readWithin(r, maxGeneration) }

// maxGeneration bounds the bytes that the library holds before it gives an event. A trace of Go 1.21
// or older is one generation.
const maxGeneration = 512 << 20

var errLongGeneration = errors.New("past a limit: one generation of the trace is larger than 512 MiB")

func readWithin(r io.Reader, limit int) ([]*graph.Dump, error) {
	dump := graph.NewDump("go-trace", graph.Go)
	source := &source{r: r, limit: limit}
	replay := newReplay(dump.Symbols)
	whole := readEvents(bufio.NewReaderSize(source, 64<<10), func(event *exptrace.Event) {
		source.held = 0
		replay.apply(event)
	})
	switch {
	case len(replay.goroutines) == 0:
		dump.Lose("", "the trace is cut, damaged or of an unknown version, and none of it can be read")
		return []*graph.Dump{dump}, source.err
	case !whole:
		dump.Lose("", "the trace is cut or damaged, and its end is lost")
	}
	dump.Recordings = append(dump.Recordings, replay.finish())
	return []*graph.Dump{dump}, source.err
}

// readEvents reports whether it reached the proper end of the trace.
func readEvents(r io.Reader, apply func(*exptrace.Event)) (whole bool) {
	// The library trusts parts of its input, and panics on some damage.
	defer func() { _ = recover() }()
	reader, err := exptrace.NewReader(r)
	var event exptrace.Event
	for err == nil {
		if event, err = reader.ReadEvent(); err == nil {
			apply(&event)
		}
	}
	return err == io.EOF //nolint:errorlint // The library wraps an early end of file, so only a bare one is the proper end.
}

// A source keeps the errors of I/O apart from those that the library finds in the data.
type source struct {
	r   io.Reader
	err error

	held, limit int // bytes read since the last event
}

func (s *source) Read(b []byte) (int, error) {
	if s.held > s.limit {
		s.err = errLongGeneration
		return 0, s.err
	}
	n, err := s.r.Read(b)
	s.held += n
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		s.err = err
	}
	return n, err
}

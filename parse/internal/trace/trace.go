// Package trace reads Go execution traces. It sums their waits by stack as it reads, so memory
// grows with the live goroutines and the distinct stacks, not with the length of the trace.
package trace

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"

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
	whole := readEvents(source, replay.apply)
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

// Events go from the library to the replay in batches, so that each has a core.
const (
	batchSize       = 1 << 10
	batchesInFlight = 8
)

// readEvents reports whether it reached the proper end of the trace. It calls apply on another goroutine.
func readEvents(s *source, apply func(*exptrace.Event)) (whole bool) {
	full, empty := make(chan []exptrace.Event, batchesInFlight), make(chan []exptrace.Event, batchesInFlight)
	for range batchesInFlight {
		empty <- nil
	}
	var applied bool
	var replaying sync.WaitGroup
	replaying.Go(func() {
		defer close(empty)
		applied = applyEvents(full, empty, apply)
	})
	whole = decodeEvents(s, empty, full)
	close(full)
	replaying.Wait()
	return whole && applied
}

// The library trusts parts of its input, and panics on some damage, both when it reads an event and
// when it is asked about one.
func ignorePanic() { _ = recover() }

func decodeEvents(s *source, empty <-chan []exptrace.Event, full chan<- []exptrace.Event) (whole bool) {
	batch, wanted := <-empty
	defer func() { full <- batch }()
	defer ignorePanic()
	reader, err := exptrace.NewReader(bufio.NewReaderSize(s, 64<<10))
	for err == nil && wanted {
		var event exptrace.Event
		if event, err = reader.ReadEvent(); err != nil {
			break
		}
		if s.held, batch = 0, append(batch, event); len(batch) == batchSize {
			full <- batch
			batch, wanted = <-empty
		}
	}
	return err == io.EOF //nolint:errorlint // The library wraps an early end of file, so only a bare one is the proper end.
}

func applyEvents(full <-chan []exptrace.Event, empty chan<- []exptrace.Event, apply func(*exptrace.Event)) (all bool) {
	defer ignorePanic()
	for batch := range full {
		for i := range batch {
			apply(&batch[i])
		}
		empty <- batch[:0]
	}
	return true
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

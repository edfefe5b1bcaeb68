package parse

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/cespare/xxhash/v2"

	"taskdump/graph"
	"taskdump/identity"
	"taskdump/parse/internal/stream"
	"taskdump/parse/internal/unpack"
)

// chainRotatedLogs puts one source in the place of the files of each rotated log, since a dump can span them.
func chainRotatedLogs(sources []source) []source {
	paths := make([]string, len(sources))
	for i, s := range sources {
		if s.Err == nil {
			paths[i] = s.Path
		}
	}
	chained := map[int]bool{}
	for _, log := range identity.RotatedLogs(paths) {
		whole := sources[log[len(log)-1]]
		for _, i := range log {
			whole.rotated, chained[i] = append(whole.rotated, sources[i]), true
		}
		first := slices.Min(log)
		sources[first], chained[first] = whole, false
	}
	kept := sources[:0]
	for i, s := range sources {
		if !chained[i] {
			kept = append(kept, s)
		}
	}
	return kept
}

// readRotated reads the files of a log as one stream. Each is an input, with the outcome of the whole.
func (s source) readRotated(ctx context.Context, emit func(result)) {
	failures := make([]error, len(s.rotated))
	from, to := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { _ = to.Close() }() // A pipe always closes.
		s.copyRotated(ctx, to, failures)
	}()
	content := stream.Open(ctx, from)
	piece := s.piece()
	for _, part := range s.rotated {
		piece.Rotated = append(piece.Rotated, part.Path)
	}
	whole := readFile(unpack.File{Path: s.Path, Content: content}, piece, true)
	_ = from.Close() // This ends the copying, if the text was given up early.
	content.Close()
	<-done

	for i, part := range s.rotated {
		input := whole.input
		input.Path, input.Named = part.Path, !part.Found
		if failures[i] != nil {
			input.Problems = []graph.Problem{{Message: failures[i].Error()}}
			if input.Status = graph.Partial; len(whole.pieces) == 0 {
				input.Status = graph.Failed
			}
			for _, piece := range whole.pieces {
				piece.MarkPartial() // Nothing says which dump the hole is in.
			}
		}
		if i < len(s.rotated)-1 {
			emit(result{input: input})
		} else {
			emit(result{input, whole.pieces})
		}
	}
}

var errOtherTwin = errors.New("it differs from the part of the log with the same name, which was read in its place")

// copyRotated writes the text of each part once, and notes the failure of each.
func (s source) copyRotated(ctx context.Context, to io.Writer, failures []error) {
	var written uint64 // the hash of the last part
	for i, part := range s.rotated {
		hash := xxhash.New()
		if i == 0 || !identity.AreTwins(s.rotated[i-1].Path, part.Path) {
			failures[i] = part.copyTo(ctx, io.MultiWriter(hash, to))
			written = hash.Sum64()
		} else if failures[i] = part.copyTo(ctx, hash); failures[i] == nil && hash.Sum64() != written {
			failures[i] = errOtherTwin
		}
	}
}

// copyTo writes the file's text, unpacked, and returns why some of it is missing.
func (s source) copyTo(ctx context.Context, to io.Writer) (failure error) {
	defer func() {
		if bug := recover(); bug != nil { // No caller could recover on this goroutine.
			failure = fmt.Errorf("internal error, please report it: %v", bug)
		}
	}()
	s.walk(ctx, func(file unpack.File) {
		if failure = cmp.Or(failure, file.Err); file.Err == nil {
			_, _ = io.Copy(to, file.Content) // It fails only once the reader has stopped.
			failure = cmp.Or(failure, file.Content.Err())
		}
	})
	return failure
}

// maxHeldLogs is more than the kubelet keeps of one container by default.
const maxHeldLogs = 64 << 20

// heldLogs keeps the logs of an archive or an upload in memory until their other parts have come,
// which may be in any order. The zero value is empty.
type heldLogs struct {
	sources []source
	size    int64
}

// hold takes over a source's stream, if it is named like a log. It is done with the stream when it returns.
func (h *heldLogs) hold(ctx context.Context, s source, emit func(result)) (taken bool) {
	if _, isLog := identity.ReadLogName(s.Path); !isLog || s.Err != nil {
		return false
	}
	if last := len(h.sources) - 1; h.size > maxHeldLogs/8 && path.Dir(h.sources[last].Path) != path.Dir(s.Path) {
		h.release(ctx, emit) // Between folders is the best place to make room.
	}
	var parts []io.Reader
	rest := s.stream
	for rest != nil && h.size < maxHeldLogs {
		// One buffer that doubles would take three times the memory.
		const blockSize = 1 << 20
		var block bytes.Buffer
		n, err := io.CopyN(&block, rest, blockSize)
		if h.size, parts = h.size+n, append(parts, bytes.NewReader(bytes.Clone(block.Bytes()))); err != nil {
			parts, rest = append(parts, endedBy{err}), nil
		}
	}
	if rest != nil {
		parts = append(parts, rest)
	}
	s.stream = io.MultiReader(parts...)
	if h.sources = append(h.sources, s); rest != nil {
		h.release(ctx, emit)
	}
	return true
}

func (h *heldLogs) release(ctx context.Context, emit func(result)) {
	for _, s := range chainRotatedLogs(h.sources) {
		s.read(ctx, true, emit)
	}
	*h = heldLogs{}
}

// An endedBy is an empty stream that ends as another did.
type endedBy struct{ err error }

func (e endedBy) Read([]byte) (int, error) { return 0, e.err }

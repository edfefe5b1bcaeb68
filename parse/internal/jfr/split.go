package jfr

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

const (
	magic = "FLR\x00"

	// chunkSignature is the magic and the high byte of the version: what a search for a chunk looks for.
	chunkSignature = magic + "\x00"

	// The JDK copies the header into a checkpoint at each flush. A copy comes after this: one
	// constant, the key 1, and the header's length.
	beforeCopy = "\x01\x01\x44"

	// trustedSize is how much is allocated on a header's word, before the bytes have arrived.
	trustedSize = 16 << 20
)

// A header opens each chunk. Offsets count from the start of the chunk.
type header struct {
	Magic          [4]byte
	Major, Minor   uint16
	Size           uint64
	LastCheckpoint uint64
	Metadata       uint64
	StartNanos     int64
	Duration       time.Duration
	StartTicks     int64
	TicksPerSecond int64
	State          byte // zero once the JVM has finished the chunk
	_              [3]byte
}

const headerSize = 68

// A chunk is one self-contained part of a recording.
type chunk struct {
	header
	number int
	data   []byte // with the header; empty if the chunk was refused
	losses []string
}

func (c *chunk) cut() bool { return uint64(len(c.data)) < c.Size }

// lose records a loss, unless it is known already.
func (c *chunk) lose(message string) {
	if !slices.Contains(c.losses, message) {
		c.losses = append(c.losses, message)
	}
}

// refusal says why a chunk with this header is not read, if it is not.
func (h *header) refusal() string {
	switch {
	case string(h.Magic[:]) != magic:
		return "it does not start as a JFR chunk does"
	case h.Major == 0:
		return "it has the format of Oracle JDK 7 and 8, which is not supported"
	case h.Major > 2:
		return fmt.Sprintf("its format version, %d.%d, is not supported", h.Major, h.Minor)
	case h.Size > maxChunkSize:
		return fmt.Sprintf("it claims %d bytes, and the limit for a chunk is %d", h.Size, maxChunkSize)
	case h.State != 0 && h.Size <= headerSize:
		return "the JVM had not yet written any events to it"
	case h.Size < headerSize, h.TicksPerSecond <= 0, h.StartNanos < 0, h.StartNanos > latestStart,
		h.Duration < 0, h.Duration > longestSpan:
		return "its header is corrupt"
	}
	return ""
}

// A source ends at its reader's first error and remembers it. A stream that is merely cut is no error.
type source struct {
	reader io.Reader
	ended  bool
	err    error
}

func (s *source) Read(p []byte) (int, error) {
	if s.ended {
		return 0, io.EOF
	}
	n, err := s.reader.Read(p)
	if err == nil {
		return n, nil
	}
	if s.ended = true; !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		s.err = err
	}
	return n, io.EOF
}

// A splitter cuts a stream into chunks, and finds the next one after damage.
type splitter struct {
	source   *source
	in       *bufio.Reader
	count    int
	overruns int
}

func newSplitter(r io.Reader) *splitter {
	s := &source{reader: r}
	return &splitter{source: s, in: bufio.NewReaderSize(s, 64<<10)}
}

// next returns the next chunk, in buffer if that is large enough.
func (s *splitter) next(buffer []byte) (*chunk, bool) {
	head, _ := s.in.Peek(headerSize + len(chunkSignature) - 1)
	if len(head) == 0 || s.overruns > maxOverruns {
		return nil, false
	}
	s.count++
	c := &chunk{number: s.count}
	refusal := "it is cut short inside its header"
	if _, err := binary.Decode(head, binary.BigEndian, &c.header); err == nil && !bytes.Contains(head[1:], []byte(chunkSignature)) {
		refusal = c.refusal()
	}
	if refusal != "" {
		c.lose(refusal)
		s.skipToChunk(1)
		return c, true
	}

	c.data = s.fill(buffer, int(c.Size))
	if after, _ := s.in.Peek(len(magic)); c.cut() || !bytes.HasPrefix([]byte(magic), after) {
		s.realign(c)
	}
	if c.cut() {
		c.lose(fmt.Sprintf("it is cut short after %d of %d bytes", len(c.data), c.Size))
	} else if c.State != 0 {
		c.lose("the JVM did not finish it; events after its last flush, about a second's worth, are missing")
	}
	return c, true
}

// fill reads up to size bytes. Past trustedSize, the buffer grows only as the bytes arrive.
func (s *splitter) fill(buffer []byte, size int) []byte {
	for buffer = buffer[:0]; len(buffer) < size; {
		want := min(size, max(trustedSize, 8*len(buffer)))
		if cap(buffer) < want {
			// The slack lets the next chunk, which is about as long, use the same buffer.
			buffer = append(make([]byte, 0, want+min(want, trustedSize)/8), buffer...)
		}
		n, err := io.ReadFull(s.in, buffer[len(buffer):want])
		if buffer = buffer[:len(buffer)+n]; err != nil {
			break
		}
	}
	return buffer
}

// realign finds the chunk after c, which is not where c's header says. Either c was cut and has
// swallowed it, or stray bytes follow c.
func (s *splitter) realign(c *chunk) {
	// The signature may straddle the end of c.
	after, _ := s.in.Peek(len(chunkSignature) - 1)
	at := findChunk(append(c.data, after...), headerSize)
	if at < 0 {
		// An unfinished chunk always ends in what was written since its header was last updated.
		if s.skipToChunk(0) > 0 && c.State == 0 {
			c.lose("bytes that belong to no chunk follow it")
		}
		return
	}
	swallowed := bytes.NewReader(bytes.Clone(c.data[at:]))
	s.in = bufio.NewReaderSize(io.MultiReader(swallowed, s.in), s.in.Size())
	c.data = c.data[:at]
	if s.overruns++; s.overruns > maxOverruns {
		c.lose("too many chunks are cut; the rest of the file is not read")
	}
}

// skipToChunk drops everything before the next chunk that starts at least from bytes ahead, and
// returns how many bytes that was.
func (s *splitter) skipToChunk(from int) (skipped int) {
	const overlap = len(beforeCopy) + len(chunkSignature) - 1 // kept from one window for the next
	for ; ; from = len(beforeCopy) {
		_, err := s.in.Peek(overlap + 1)
		window, _ := s.in.Peek(s.in.Buffered())
		at := findChunk(window, from)
		last := at >= 0 || err != nil
		if at < 0 {
			if at = len(window); !last {
				at -= overlap
			}
		}
		n, _ := s.in.Discard(at)
		if skipped += n; last {
			return skipped
		}
	}
}

// findChunk returns the offset of the first header in data at or after from, or -1.
func findChunk(data []byte, from int) int {
	for ; from < len(data); from++ {
		at := bytes.Index(data[from:], []byte(chunkSignature))
		if at < 0 {
			break
		}
		if from += at; !bytes.HasSuffix(data[:from], []byte(beforeCopy)) {
			return from
		}
	}
	return -1
}

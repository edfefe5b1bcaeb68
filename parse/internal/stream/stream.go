// Package stream reads an input in large blocks, ahead of its consumer, so that reading and
// decompressing overlap with parsing. The consumer can have other cores prepare each block too.
package stream

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

const (
	blockSize = 512 << 10 // large enough to hide a hand-over, and small enough to stay in the CPU's cache
	maxCores  = 4         // More would only wait for the consumer.
)

// Cores returns the number of blocks of one input that are worth preparing at once.
func Cores() int { return min(runtime.GOMAXPROCS(0), maxCores) }

// A Preparation does some of the consumer's work on a block before its turn. Several run at once.
type Preparation func(block []byte) Prepared

// Prepared is the outcome of a [Preparation]. Its methods are called on the consumer's goroutine.
type Prepared interface {
	Begin() // The block's turn has come.
	End()   // The block is no longer valid.
}

var buffers = sync.Pool{New: func() any { return new([blockSize]byte) }}

type block struct {
	buffer *[blockSize]byte
	length int
	err    error // what ended the input after this block

	prepared Prepared // or nil
}

func (b *block) release() {
	if b.prepared != nil {
		b.prepared.End()
	}
	buffers.Put(b.buffer)
}

// A Reader hands out an input block by block. To its consumer a failure looks like the end of the
// input, so a parser keeps what it has read; [Reader.Err] then tells the two apart.
type Reader struct {
	ctx     context.Context
	source  io.Reader
	current block
	unread  []byte
	digest  *xxhash.Digest

	ahead       chan chan block // nil until a second block is needed, so a small input costs no goroutine
	stop        chan struct{}
	preparation atomic.Pointer[Preparation]

	inPlace bool
}

// Open reads the first block of source. The caller must call [Reader.Close].
func Open(ctx context.Context, source io.Reader) *Reader {
	r := &Reader{ctx: ctx, source: source}
	r.current = r.fill()
	r.unread = r.current.buffer[:r.current.length]
	return r
}

// Head returns the bytes that come next, without consuming them. After Open it is the first block.
func (r *Reader) Head() []byte { return r.unread }

// Next consumes and returns the next block, which is valid until the next call. It is empty at the end.
func (r *Reader) Next() []byte {
	r.advance()
	next := r.unread
	r.unread = nil
	return next
}

// Prepare sets what is done for the blocks that are read from now on. It may be nil.
func (r *Reader) Prepare(p Preparation) { r.preparation.Store(&p) }

// AtEnd reports whether the last block has come. That one stays valid until Close.
func (r *Reader) AtEnd() bool { return r.current.err != nil }

// Read implements [io.Reader]. Its only error is [io.EOF].
func (r *Reader) Read(p []byte) (int, error) {
	// A consumer with a large buffer of its own is served in place from then on, which saves a copy.
	r.inPlace = r.inPlace || r.ahead == nil && len(p) > 4*blockSize
	if r.inPlace && len(r.unread) == 0 && r.current.err == nil {
		var n int
		if n, r.current.err = r.readInto(p); n > 0 || len(p) == 0 {
			return n, nil
		}
	}
	if r.advance(); len(r.unread) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// Err returns the failure that ended the input, if it has been reached.
func (r *Reader) Err() error {
	if r.current.err == io.EOF { //nolint:errorlint // A wrapped one is a failure, such as a dropped connection.
		return nil
	}
	return r.current.err
}

// Faithful returns a reader that ends with the failure that r hides, so that it reaches an inner layer.
func (r *Reader) Faithful() io.Reader { return faithful{r} }

type faithful struct{ *Reader }

func (f faithful) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if err != nil {
		err = cmp.Or(f.Err(), err)
	}
	return n, err
}

// StartDigest begins to hash the input. It must be called before anything is consumed.
func (r *Reader) StartDigest() {
	r.digest = xxhash.New()
	_, _ = r.digest.Write(r.unread) // A hash takes all that it is given.
}

// Digest returns the hash of the whole input, or zero if it was not asked for or not read to its end.
func (r *Reader) Digest() uint64 {
	if r.digest == nil || r.current.err == nil {
		return 0
	}
	return r.digest.Sum64()
}

// Close stops reading ahead, and ends all use of r. Unless the context is cancelled, the source is
// no longer in use afterwards.
func (r *Reader) Close() {
	if r.ctx.Err() != nil {
		return // A layer above may still be reading from this one; each stops by itself.
	}
	if r.ahead != nil {
		close(r.stop)
		for r.receive() {
		}
	}
	r.current.release()
}

func (r *Reader) advance() {
	if len(r.unread) > 0 || r.current.err != nil {
		return
	}
	if r.ahead == nil {
		r.ahead, r.stop = make(chan chan block, Cores()+1), make(chan struct{})
		go r.readAhead()
	}
	if r.receive() {
		r.unread = r.current.buffer[:r.current.length]
	} else {
		r.current.err = r.ctx.Err()
	}
}

func (r *Reader) receive() bool {
	select {
	case coming, ok := <-r.ahead:
		if !ok {
			return false
		}
		next := <-coming // A preparation waits for no input.
		r.current.release()
		if r.current = next; next.prepared != nil {
			next.prepared.Begin()
		}
		return true
	case <-r.ctx.Done():
		return false
	}
}

func (r *Reader) readAhead() {
	defer close(r.ahead)
	for {
		next, coming := r.fill(), make(chan block, 1)
		if p := r.preparation.Load(); p != nil && *p != nil && Cores() > 1 {
			go prepare(*p, next, coming)
		} else {
			coming <- next
		}
		select {
		case r.ahead <- coming:
		case <-r.ctx.Done():
			return
		}
		select {
		case <-r.stop:
			return
		default:
		}
		if next.err != nil {
			return
		}
	}
}

func prepare(p Preparation, b block, done chan<- block) {
	defer func() {
		if bug := recover(); bug != nil {
			b.err = internalError(bug)
		}
		done <- b
	}()
	b.prepared = p(b.buffer[:b.length])
}

// internalError reports a panic on a goroutine where no caller could recover.
func internalError(bug any) error { return fmt.Errorf("internal error, please report it: %v", bug) }

func (r *Reader) fill() block {
	b := block{buffer: buffers.Get().(*[blockSize]byte)}
	b.length, b.err = r.readInto(b.buffer[:])
	return b
}

// readInto is not io.ReadFull, which would give a short input and a cut gzip stream the same error.
func (r *Reader) readInto(p []byte) (length int, err error) {
	defer func() {
		if bug := recover(); bug != nil {
			err = internalError(bug)
		}
	}()
	for err = r.ctx.Err(); length < len(p) && err == nil; {
		var n int
		n, err = r.source.Read(p[length:])
		length += n
	}
	if r.digest != nil {
		_, _ = r.digest.Write(p[:length])
	}
	return length, err
}

package intake

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"taskdump/internal/server/refusal"
)

// A body reads a request from a client that must keep up. Time spent waiting for the client uses up
// its credit, and bytes earn it back, so neither silence nor a trickle can go on for long.
//
// The parser reads ahead on goroutines of its own, which may outlast a cancelled request.
type body struct {
	source io.Reader
	conn   *http.ResponseController
	limits Limits
	credit time.Duration

	mutex  sync.Mutex // guards the rest, and the deadline; it is not held during a read
	due    time.Time  // when the read in progress times out
	closed bool
	err    error
}

func newBody(w http.ResponseWriter, r *http.Request, limits Limits) *body {
	return &body{source: limit(r.Body, limits.Upload), conn: http.NewResponseController(w), limits: limits, credit: limits.Patience}
}

func (b *body) Read(p []byte) (int, error) {
	start := time.Now()
	if err := b.begin(start.Add(b.credit)); err != nil {
		return 0, err
	}
	n, err := b.source.Read(p)
	earned := time.Duration(n) * time.Second / time.Duration(b.limits.MinRate)
	b.credit = min(b.credit-time.Since(start)+earned, b.limits.Patience)
	return n, b.end(err)
}

func (b *body) begin(deadline time.Time) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch {
	case b.err != nil:
		return b.err
	case b.closed:
		return http.ErrBodyReadAfterClose
	}
	b.due = deadline
	return b.conn.SetReadDeadline(deadline)
}

func (b *body) end(err error) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch _, refused := errors.AsType[*refusal.Error](err); {
	case b.closed:
		return err
	case errors.Is(err, io.EOF):
		_ = b.conn.SetReadDeadline(time.Time{}) // From here on, net/http reads only to learn of a hang-up.
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = b.stalled()
	case err != nil && !refused:
		err = refusal.New(http.StatusBadRequest, "the upload was cut short; send it again")
	}
	b.due, b.err = time.Time{}, err
	return err
}

func (b *body) stalled() error {
	return refusal.New(http.StatusRequestTimeout, "the upload stalled: it fell %s behind %s a second; send it again, compressed if the network is slow",
		b.limits.Patience, humanize.IBytes(uint64(b.limits.MinRate)))
}

// close fails the read in progress, and all later ones.
func (b *body) close() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !b.closed && b.err == nil {
		_ = b.conn.SetReadDeadline(time.Now()) // It fails only if the connection is gone.
	}
	b.closed = true
}

// failure returns what went wrong on the connection, if anything did.
func (b *body) failure() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch {
	case errors.Is(b.err, io.EOF):
		return nil
	case !b.due.IsZero() && time.Now().After(b.due):
		return b.stalled() // net/http cancels the request before that read returns.
	}
	return b.err
}

const headSize = 512 << 10

// readHead reads the start of a body, and reports whether that is all of it.
func readHead(r io.Reader, length int64) (head []byte, whole bool, err error) {
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(length, 0), headSize)+bytes.MinRead))
	n, err := buffer.ReadFrom(io.LimitReader(r, headSize))
	return buffer.Bytes(), n < headSize, err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// limit fails once r has given more than most bytes.
func limit(r io.Reader, most int64) io.Reader {
	var count int64
	return readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		if count += int64(n); count > most {
			return 0, tooLarge(most)
		}
		return n, err
	})
}

func tooLarge(most int64) error {
	return refusal.New(http.StatusRequestEntityTooLarge, "the upload is larger than the server's limit of %s (--max-upload); %s",
		humanize.IBytes(uint64(most)), refusal.AnalyseLocally)
}

package batch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"taskdump/internal/bucket"
)

// Earlier work is what other runs of a shard have left: its last result, and checkpoints. All are in
// the order of the run, so each is opened only when the run gets to it. Whatever is damaged, or
// cannot be read because a twin of this run has just tidied it away, is simply done again.
type earlierWork struct {
	results  bucket.Store
	unopened []string // by their first instance
	open     []*cursor
}

// A cursor is a reader, and the line that it has read ahead.
type cursor struct {
	*reader
	ahead line
}

func (c *cursor) advance() bool {
	text, err := c.next()
	c.ahead = line{text: text}
	return err == nil && decode(text, &c.ahead.label) == nil
}

func (e *earlierWork) start(ctx context.Context, key string) {
	r, err := openVerified(ctx, e.results, key)
	if err != nil {
		return
	}
	if c := (&cursor{reader: r}); c.advance() {
		e.open = append(e.open, c)
	} else {
		r.close()
	}
}

// of returns the records of an instance by their fingerprints. Instances must be asked for in order.
func (e *earlierWork) of(ctx context.Context, instance digest) map[digest]line {
	for len(e.unopened) > 0 && path.Base(e.unopened[0]) < instance.String()+"~" {
		e.start(ctx, e.unopened[0])
		e.unopened = e.unopened[1:]
	}
	found := map[digest]line{}
	e.open = slices.DeleteFunc(e.open, func(c *cursor) bool {
		for c.ahead.Instance <= instance {
			if c.ahead.Instance == instance {
				found[c.ahead.Fingerprint] = c.ahead
			}
			if !c.advance() {
				c.close()
				return true
			}
		}
		return false
	})
	return found
}

func (e *earlierWork) close() {
	for _, c := range e.open {
		c.close()
	}
}

// A kill costs about a tenth of the time run so far, within these bounds.
const (
	shortestPause = 250 * time.Millisecond
	longestPause  = 5 * time.Second
)

// maxUnsaved ends a pause early, so that more cores do not mean more bytes in memory.
const maxUnsaved = 4 << 20

// A journal saves finished records in checkpoints, many at a time.
type journal struct {
	results bucket.Store
	header  header
	keys    []string // of all checkpoints that the shard's result will make needless

	mutex   sync.Mutex
	unsaved []line
	size    int
	full    chan struct{}
}

func openJournal(ctx context.Context, results bucket.Store, h header) (*journal, error) {
	j := &journal{results: results, header: h, full: make(chan struct{}, 1)}
	for object, err := range results.List(ctx, h.Shard.checkpointFolder()) {
		if err != nil {
			return nil, err
		}
		if strings.HasSuffix(object.Key, extension) {
			j.keys = append(j.keys, object.Key)
		}
	}
	slices.Sort(j.keys)
	return j, nil
}

func (j *journal) earlierWork(ctx context.Context) *earlierWork {
	e := &earlierWork{results: j.results, unopened: slices.Clone(j.keys)}
	e.start(ctx, j.header.Shard.resultKey())
	return e
}

func (j *journal) add(l line) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.unsaved = append(j.unsaved, l)
	if j.size += len(l.text); j.size >= maxUnsaved && j.size-len(l.text) < maxUnsaved && len(j.full) == 0 {
		j.full <- struct{}{}
	}
}

// keep saves until done is closed.
func (j *journal) keep(ctx context.Context, done <-chan struct{}) error {
	for start := time.Now(); ; {
		select {
		case <-done:
			return nil
		case <-j.full:
		case <-time.After(min(max(time.Since(start)/10, shortestPause), longestPause)):
		}
		if err := j.save(ctx); err != nil {
			return err
		}
	}
}

// save must not be called while another save runs.
func (j *journal) save(ctx context.Context) error {
	j.mutex.Lock()
	lines := j.unsaved
	j.unsaved, j.size = nil, 0
	j.mutex.Unlock()
	if len(lines) == 0 {
		return nil
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.Instance, b.Instance) })
	var content bytes.Buffer
	w, err := newWriter(&content, j.header)
	for _, l := range lines {
		if err == nil {
			_, err = w.Write(l.text)
		}
	}
	if err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	key := j.header.Shard.checkpointFolder() + lines[0].Instance.String() + "-" + rand.Text() + extension
	j.keys = append(j.keys, key)
	return j.results.Put(ctx, key, section(content.Bytes()))
}

// discard deletes the checkpoints. One that stays does no harm, and the next run tries again.
func (j *journal) discard(ctx context.Context) {
	for _, key := range j.keys {
		if j.results.Delete(ctx, key) != nil {
			return
		}
	}
}

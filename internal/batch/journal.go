package batch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"taskdump/internal/bucket"
)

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

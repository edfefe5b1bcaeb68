package batch

import (
	"context"
	"path"
	"slices"

	"taskdump/internal/bucket"
)

// earlierWork is what other runs of a shard have left: its last result, and checkpoints. All are in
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

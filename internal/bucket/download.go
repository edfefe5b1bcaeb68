package bucket

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/minio/minio-go/v7"
)

// stallLimit is how long a server may stay silent in the middle of an object.
const stallLimit = time.Minute

// A download streams an object. If the connection breaks it goes on from the same byte, provided
// that the object is still the same.
type download struct {
	ctx       context.Context
	from      *s3
	key, etag string

	body   io.ReadCloser
	offset int64
}

func (d *download) Read(p []byte) (int, error) {
	for attempt := 1; ; attempt++ {
		body := d.body
		watchdog := time.AfterFunc(stallLimit, func() { _ = body.Close() }) // That makes the Read fail.
		n, err := body.Read(p)
		watchdog.Stop()
		d.offset += int64(n)
		switch {
		case err == nil || errors.Is(err, io.EOF):
			return n, err
		case n > 0:
			return n, nil // The next Read fails again, with nothing in hand.
		case attempt < d.from.attempts && d.etag != "" && d.ctx.Err() == nil:
			if err = d.resume(); err == nil {
				continue
			}
		case errors.Is(err, io.ErrUnexpectedEOF):
			err = errors.New("the connection broke") // This is not a file that is cut.
		}
		return 0, d.from.explain("read", d.key, err)
	}
}

func (d *download) resume() error {
	var options minio.GetObjectOptions
	err := options.SetMatchETag(d.etag)
	if d.offset > 0 {
		err = errors.Join(err, options.SetRange(d.offset, 0))
	}
	if err != nil {
		return err
	}
	body, info, header, err := d.from.GetObject(d.ctx, d.from.bucket, d.from.prefix+d.key, options)
	if err != nil {
		return err
	}
	if info.ETag != d.etag || d.offset > 0 && header.Get("Content-Range") == "" {
		return errors.Join(errors.New("the connection broke, and the server cannot go on from there"), body.Close())
	}
	_ = d.body.Close() // It has failed already.
	d.body = body
	return nil
}

func (d *download) Close() error { return d.body.Close() }

package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

const (
	// readerPatience is how long emptying the log waits for readers. Uploads wait with it.
	readerPatience = 250 * time.Millisecond
	overwriteRetry = 2 * time.Second
)

// overwrite empties the log, now or as soon as it can. The caller holds s.writing.
func (s *Store) overwrite(ctx context.Context) {
	err := s.emptyLog(ctx)
	if codeOf(err) != 0 && os.Remove(s.reservePath()) == nil {
		err = s.emptyLog(ctx)
	}
	s.keepReserve()
	if err == nil || s.overwriteDue {
		return
	}
	s.overwriteDue = true
	time.AfterFunc(overwriteRetry, func() {
		s.writing.Lock()
		defer s.writing.Unlock()
		if s.overwriteDue = false; !s.closed {
			s.overwrite(ctx)
		}
	})
}

// resumeOverwrite finishes what a process that ended during a backup has left in the log.
func (s *Store) resumeOverwrite(ctx context.Context) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.overwrite(context.WithoutCancel(ctx))
}

// emptyLog moves the write-ahead log into the database, and so drops its copies of deleted pages.
func (s *Store) emptyLog(ctx context.Context) error {
	waitAtMost := func(limit time.Duration) error {
		_, err := s.writer.ExecContext(ctx, fmt.Sprintf("PRAGMA busy_timeout = %d", limit.Milliseconds()))
		return err
	}
	if err := waitAtMost(readerPatience); err != nil {
		return err
	}
	var busy, frames, moved int
	err := s.writer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved)
	if err == nil && busy != 0 {
		err = errors.New("the log is being read")
	}
	return errors.Join(err, waitAtMost(lockPatience))
}

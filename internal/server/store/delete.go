package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Delete removes a report, and overwrites its bytes in the database and its log. If another program
// is reading them, as a backup does, they are overwritten once it has ended.
func (s *Store) Delete(ctx context.Context, id string) error {
	count, err := s.erase(ctx, `DELETE FROM reports WHERE id = ?`, id)
	if err == nil && count == 0 {
		return ErrNotFound
	}
	return err
}

// DeleteByKey is [Store.Delete] for the report that came with an idempotency key, if there is one.
func (s *Store) DeleteByKey(ctx context.Context, key string) error {
	_, err := s.erase(ctx, `DELETE FROM reports WHERE retry_key = ?`, key)
	return err
}

// DeleteBefore removes the reports that were created before a time, and returns how many.
// It takes a few at a time, so that uploads go on meanwhile.
func (s *Store) DeleteBefore(ctx context.Context, limit time.Time) (total int64, err error) {
	const statement = `DELETE FROM reports WHERE seq IN (SELECT seq FROM reports WHERE created < ? ORDER BY created LIMIT ?)`
	for batch := 200; ; {
		count, err := s.erase(ctx, statement, limit.UnixMilli(), batch)
		total += count
		if errors.Is(err, ErrNoSpace) && batch > 1 {
			batch /= 2
		} else if err != nil || count == 0 {
			return total, err
		}
	}
}

func (s *Store) erase(ctx context.Context, statement string, args ...any) (count int64, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	ctx = context.WithoutCancel(ctx) // What is deleted must also be overwritten.
	remove := func(tx *sql.Tx, _ int) error {
		result, err := tx.ExecContext(ctx, statement, args...)
		if err == nil {
			count, err = result.RowsAffected()
		}
		return err
	}
	if err = s.transact(ctx, Version, remove); errors.Is(err, ErrNoSpace) {
		_ = os.Remove(s.reservePath()) // If it is gone already, the second try says so.
		s.checker.interrupt()
		_ = s.emptyLog(ctx)
		err = s.transact(ctx, Version, remove)
	}
	if err != nil || count == 0 {
		return 0, err
	}
	s.checker.interrupt()
	s.overwrite(ctx)
	return count, nil
}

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

// Deleting takes space before it frees any. The reserve is a file that makes room for that on a full disk.
const reserveSize = 8 << 20

func (s *Store) reservePath() string { return filepath.Join(s.dir, "reserve") }

// keepReserve makes the reserve if it is missing and there is room. The store works without one.
func (s *Store) keepReserve() {
	if info, err := os.Stat(s.reservePath()); err == nil && info.Size() == reserveSize {
		return
	}
	if os.WriteFile(s.reservePath(), make([]byte, reserveSize), 0o600) != nil {
		_ = os.Remove(s.reservePath())
	}
}

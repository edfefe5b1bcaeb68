package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// Delete removes a report, and overwrites its bytes in the database and its log.
func (s *Store) Delete(ctx context.Context, id string) error {
	count, err := s.erase(ctx, `DELETE FROM reports WHERE id = ?`, id)
	if err == nil && count == 0 {
		return ErrNotFound
	}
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
		_ = s.emptyLog(ctx)
		err = s.transact(ctx, Version, remove)
	}
	if err != nil || count == 0 {
		return 0, err
	}
	if err = s.emptyLog(ctx); codeOf(err) != 0 && os.Remove(s.reservePath()) == nil {
		err = s.emptyLog(ctx)
	}
	s.keepReserve()
	return count, err
}

// emptyLog moves the write-ahead log into the database, and so drops its copies of deleted pages.
func (s *Store) emptyLog(ctx context.Context) error {
	s.checker.interrupt()
	var busy, frames, moved int
	err := s.writer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved)
	if err == nil && busy != 0 {
		return errors.New("deleted, but not yet overwritten: another program is reading the database")
	}
	return err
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

package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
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

package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	codes "modernc.org/sqlite/lib"

	"taskdump/internal/checksum"
)

const (
	// restFactor is how many times as long as a check took the next one waits. Anyone may ask for the
	// health, and this keeps the cost to a hundredth of a core however large the database is.
	restFactor = 100
	// healthPatience is how long an answer waits for a check. A probe gives up after a second.
	healthPatience = 500 * time.Millisecond
)

// A checker reads the whole database now and then, since damage to a report that nobody opens shows in no other way.
type checker struct {
	mutex  sync.Mutex
	damage error     // what the last check found, or a request since
	due    time.Time // of the next check

	running chan struct{} // closed when the check that is under way ends; nil if there is none
	cancel  context.CancelFunc
}

// Health returns [ErrDamaged] if the database is, or any other reason why it cannot be used. It
// starts a check if one is due. For a large database, the outcome of that comes with a later call.
func (s *Store) Health(ctx context.Context) error {
	if _, err := formatOf(ctx, s.readers, Version); err != nil {
		return s.noteDamage(err)
	}
	if running := s.checker.startIfDue(s.check); running != nil {
		select {
		case <-running:
		case <-time.After(healthPatience):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	s.checker.mutex.Lock()
	defer s.checker.mutex.Unlock()
	return s.checker.damage
}

func (c *checker) startIfDue(check func(context.Context) error) (running chan struct{}) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.running != nil || time.Now().Before(c.due) {
		return c.running
	}
	ctx, cancel := context.WithCancel(context.Background())
	c.running, c.cancel = make(chan struct{}), cancel
	go func() {
		defer cancel()
		start := time.Now()
		err := check(ctx)
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if ctx.Err() == nil {
			c.damage, c.due = err, time.Now().Add(restFactor*time.Since(start))
		}
		close(c.running)
		c.running = nil
	}()
	return c.running
}

// interrupt ends the check that is under way, whose reading would keep the log from being emptied.
// It stays due. So does one after damage, since what is deleted may be the damaged report.
func (c *checker) interrupt() {
	c.mutex.Lock()
	running := c.running
	if running != nil {
		c.cancel()
	}
	if c.damage != nil {
		c.due = time.Time{}
	}
	c.mutex.Unlock()
	if running != nil {
		<-running
	}
}

// noteDamage returns err, and keeps it for [Store.Health] if it shows damage.
func (s *Store) noteDamage(err error) error {
	if code := codeOf(err); (code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB) && !errors.Is(err, ErrDamaged) {
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if errors.Is(err, ErrDamaged) {
		s.checker.mutex.Lock()
		defer s.checker.mutex.Unlock()
		s.checker.damage = err
	}
	return err
}

// check has a connection of its own, since the others have pages in their caches.
func (s *Store) check(ctx context.Context) error {
	db := connect(s.path, 1, "query_only(1)")
	defer func() { _ = db.Close() }() // Nothing was written.
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil {
		return s.noteDamage(err)
	} else if verdict != "ok" {
		return fmt.Errorf("%w: %s", ErrDamaged, verdict)
	}
	return s.noteDamage(checkReports(ctx, db))
}

// checkReports reads every checksum. SQLite has none, and checks only the structure round the content.
func checkReports(ctx context.Context, db *sql.DB) error {
	rows, err := db.QueryContext(ctx, `SELECT created, summary, report, detail FROM reports LEFT JOIN bodies USING (seq)`)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err reports the same failure.
	// With one decoder the library starts no goroutine, so there is nothing to close.
	stream, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	verify := func(blob []byte) error {
		if err := stream.Reset(bytes.NewReader(blob)); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, stream)
		return err
	}
	for rows.Next() {
		var created int64
		var summary, report, detail sql.RawBytes
		if err := rows.Scan(&created, &summary, &report, &detail); err != nil {
			return err
		}
		if len(report) == 0 || errors.Join(checksum.Verify(summary), verify(report), verify(detail)) != nil {
			// Its id would open it, and so stays out of the log.
			return fmt.Errorf("%w: delete the report that was created at %s", ErrDamaged, timeOf(created).Format(time.RFC3339Nano))
		}
	}
	return rows.Err()
}

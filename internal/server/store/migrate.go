package store

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Version is the format that this release writes.
const Version = 3

const applicationID = 0x7461736b // "task", in the file's header

// A migration makes one format from the one before, and never changes once it is released.
type migration func(context.Context, *sql.Tx) error

//go:embed migrations/1.sql
var createTables string

//go:embed migrations/3.sql
var addReleaseAndObservations string

// migrations returns the step to each format, from 1 to [Version].
func migrations() []migration {
	return []migration{execute(createTables), upgradeFindingIDs, addObservations}
}

func execute(statements string) migration {
	return func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statements)
		return err
	}
}

// formatOf returns the format of a database, or zero for an empty one. It refuses what is not ours.
func formatOf(ctx context.Context, db querier, newest int) (int, error) {
	var application, version, tables int
	const query = `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version`
	switch err := db.QueryRowContext(ctx, query).Scan(&application, &version, &tables); {
	case err != nil:
		return 0, err
	case application != applicationID && (tables > 0 || version != 0):
		return 0, errors.New("it is the database of another program")
	case version > newest:
		return 0, fmt.Errorf("it has format %d, from a newer taskdump; this one reads up to %d", version, newest)
	}
	return version, nil
}

// migrate takes all the steps that the database lacks, or none. It writes nothing to one that it refuses.
func (s *Store) migrate(ctx context.Context, steps []migration) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	version, err := formatOf(ctx, s.writer, len(steps))
	if err != nil {
		return err
	}
	if err := s.useLog(ctx, version == 0); err != nil || version == len(steps) {
		return err
	}
	return s.transact(ctx, len(steps), func(tx *sql.Tx, version int) error {
		for i := version; i < len(steps); i++ {
			if err := steps[i](ctx, tx); err != nil {
				return fmt.Errorf("migrating to format %d: %w", i+1, err)
			}
		}
		_, err := tx.ExecContext(ctx, fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, len(steps)))
		return err
	})
}

// useLog turns on the write-ahead log, so that readers never wait for a writer.
func (s *Store) useLog(ctx context.Context, empty bool) error {
	setup := "PRAGMA journal_mode = WAL"
	if empty {
		setup = "PRAGMA auto_vacuum = FULL; " + setup // Deleting then gives space back to the disk.
	}
	conn, err := s.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }() // It goes back to the pool.
	// SQLite does not wait here for another process that starts at the same moment.
	for range 100 {
		if _, err = conn.ExecContext(ctx, setup); codeOf(err) != codes.SQLITE_BUSY {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	if err != nil {
		return err
	}
	// Side files that outlast the process let it start again on a full disk.
	return conn.Raw(func(driver any) error {
		_, err := driver.(sqlite.FileControl).FileControlPersistWAL("main", 1)
		return err
	})
}

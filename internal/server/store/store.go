// Package store keeps reports in one SQLite file.
//
// A report that [Store.Add] has returned is on disk, and one that [Store.Delete] has returned is
// gone. Several processes on one host may share a folder.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// FileName is the name of the database in its folder.
const FileName = "taskdump.db"

// The errors that a caller can act on.
var (
	ErrNotFound  = errors.New("not found")
	ErrKeyReused = errors.New("the idempotency key was used for another upload")
	ErrDamaged   = errors.New("the database is damaged")
	ErrNoSpace   = errors.New("the disk is full or cannot be written")
)

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	dir, path   string
	readers     *sql.DB
	checker     checker
	historyTurn chan struct{} // held while a history is made

	writing      sync.Mutex // held for all use of the next three
	writer       *sql.DB
	overwriteDue bool // a timer will try to empty the log again
	closed       bool

	waitingLock sync.Mutex
	waiting     []*addition
}

const (
	maxReaders   = 4
	lockPatience = 20 * time.Second // for another process's write
)

// Open opens the store in dir. It makes the folder and the database if need be, for this user only.
func Open(ctx context.Context, dir string) (*Store, error) {
	path, err := createFile(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{
		dir:         dir,
		path:        path,
		historyTurn: make(chan struct{}, 1),
		readers:     connect(path, maxReaders, "query_only(1)"),
		writer:      connect(path, 1, "synchronous(FULL)", "foreign_keys(1)", "secure_delete(1)", "journal_size_limit(8388608)"),
	}
	if err := s.migrate(ctx, migrations()); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.Close())
	}
	s.resumeOverwrite(ctx)
	return s, nil
}

// createFile goes before SQLite, which would make the file readable by all. Its side files get the same mode.
func createFile(dir string) (path string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if kind := networkFileSystem(dir); kind != "" {
		return "", fmt.Errorf("%s is on %s, where SQLite's locks can fail and damage the database; name a folder on a local disk or a block volume with --data", dir, kind)
	}
	if path, err = filepath.Abs(filepath.Join(dir, FileName)); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return path, nil
	} else if err != nil {
		return "", err
	}
	return path, file.Close()
}

func connect(path string, connections int, pragmas ...string) *sql.DB {
	options := url.Values{"_txlock": {"immediate"}, "_pragma": append(pragmas, fmt.Sprintf("busy_timeout(%d)", lockPatience.Milliseconds()), "temp_store(MEMORY)")}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	db, _ := sql.Open("sqlite", address.String()) // It only looks up the driver, which the import registers.
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// Close waits for the write in progress, and closes the database.
func (s *Store) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.closed = true
	s.checker.interrupt()
	return errors.Join(s.readers.Close(), s.writer.Close())
}

// Size returns the number of reports, and the bytes that the database takes.
func (s *Store) Size(ctx context.Context) (reports, bytes int64, err error) {
	const query = `SELECT (SELECT count(*) FROM reports), page_count * page_size FROM pragma_page_count, pragma_page_size`
	err = s.readers.QueryRowContext(ctx, query).Scan(&reports, &bytes)
	return reports, bytes, s.noteDamage(err)
}

// transact runs work in one transaction, which is synced to disk. The caller holds s.writing.
func (s *Store) transact(ctx context.Context, newest int, work func(tx *sql.Tx, version int) error) (err error) {
	defer func() {
		if code := codeOf(err); code == codes.SQLITE_FULL || code == codes.SQLITE_IOERR {
			err = fmt.Errorf("%w: %w", ErrNoSpace, err)
		}
		err = s.noteDamage(err)
	}()
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	version, err := formatOf(ctx, tx, newest)
	if err != nil {
		return err
	}
	if err := work(tx, version); err != nil {
		return err
	}
	return tx.Commit()
}

// codeOf returns SQLite's primary result code, or zero for any other error.
func codeOf(err error) int {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code() & 0xff
	}
	return 0
}

// A querier is a database or a transaction.
type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func notFound(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

// collect reads every row of a query's result.
func collect[T any](rows *sql.Rows, read func(scanner) (T, error)) ([]T, error) {
	defer func() { _ = rows.Close() }() // Err reports the same failure.
	all := []T{}
	for rows.Next() {
		one, err := read(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

type scanner interface{ Scan(columns ...any) error }

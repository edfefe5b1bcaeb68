package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"time"

	"taskdump/report"
)

// A Record is a report made ready to be stored. It is small, so the report itself can be let go.
type Record struct {
	Tags  Tags
	Retry Retry

	summary                      Summary
	release                      string // the build's own, for an upload without the tag
	report, detail, observations []byte
	kinds                        map[string]report.Kind // by finding id
}

// A Retry lets a client repeat an upload without making a second report.
type Retry struct {
	Key    string // empty for none
	Digest uint64 // of the upload; the same key with another digest is [ErrKeyReused]
}

// NewRecord encodes a report that was made with [report.Options.Detail].
func NewRecord(r *report.Report) (*Record, error) {
	record := &Record{summary: summarize(r), release: ownRelease(r), kinds: kindsByID(r)}
	var reportErr, detailErr, observationsErr error
	record.report, reportErr = encodeReport(r)
	record.detail, detailErr = encodeDetail(r)
	record.observations, observationsErr = encodeObservations(r)
	return record, errors.Join(reportErr, detailErr, observationsErr)
}

func kindsByID(r *report.Report) map[string]report.Kind {
	kinds := map[string]report.Kind{}
	for i := range r.Findings {
		kinds[r.Findings[i].ID] = r.Findings[i].Kind
	}
	return kinds
}

// An addition is a record that waits for its commit, and then the outcome.
type addition struct {
	*Record
	created time.Time

	entry    Entry
	replayed bool
	err      error
}

// Add stores a record under a new id that cannot be guessed, and returns once it is on disk.
// If its retry key is known, it returns the earlier entry instead, and replayed is true.
func (s *Store) Add(record *Record, created time.Time) (entry Entry, replayed bool, err error) {
	mine := &addition{Record: record, created: created}
	s.waitingLock.Lock()
	s.waiting = append(s.waiting, mine)
	s.waitingLock.Unlock()

	// Whoever gets to write takes along all that has gathered, so that many share one sync.
	s.writing.Lock()
	defer s.writing.Unlock()
	s.waitingLock.Lock()
	batch := s.waiting
	s.waiting = nil
	s.waitingLock.Unlock()
	if len(batch) > 0 {
		s.commit(batch)
	}
	return mine.entry, mine.replayed, mine.err
}

// commit cannot be cancelled, since the batch belongs to several callers.
func (s *Store) commit(batch []*addition) {
	ctx := context.Background()
	err := s.transact(ctx, Version, func(tx *sql.Tx, _ int) error {
		for _, a := range batch {
			if a.err = a.insert(ctx, tx); a.err != nil && !errors.Is(a.err, ErrKeyReused) {
				return a.err
			}
		}
		return nil
	})
	switch {
	case err == nil:
	case len(batch) == 1:
		batch[0].entry, batch[0].replayed, batch[0].err = Entry{}, false, err
	default:
		for i := range batch {
			s.commit(batch[i : i+1]) // One that does not fit must not fail the others.
		}
	}
}

func (a *addition) insert(ctx context.Context, tx *sql.Tx) error {
	key := sql.NullString{String: a.Retry.Key, Valid: a.Retry.Key != ""}
	digest := sql.NullInt64{Int64: int64(a.Retry.Digest), Valid: key.Valid}
	if a.replayed = false; key.Valid {
		if err := a.findEarlier(ctx, tx, digest.Int64); !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	summary, err := a.summary.sealed()
	if err != nil {
		return err
	}
	e := Entry{ID: strings.ToLower(rand.Text()), Created: timeOf(a.created.UnixMilli()), Tags: a.Tags, Summary: a.summary}
	e.Release = cmp.Or(e.Release, a.release)
	const insertReport = `INSERT INTO reports (id, created, service, incident, release, summary, retry_key, retry_digest) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`
	result, err := tx.ExecContext(ctx, insertReport, e.ID, e.Created.UnixMilli(), e.Service, e.Incident, e.Release, summary, key, digest)
	if err != nil {
		return err
	}
	if e.seq, err = result.LastInsertId(); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `INSERT INTO bodies (seq, report, detail) VALUES (?, ?, ?)`, e.seq, a.report, a.detail); err != nil {
		return err
	}
	if err := insertObservations(ctx, tx, e.seq, a.observations); err != nil {
		return err
	}
	a.entry = e
	return insertSightings(ctx, tx, e.seq, e.Service, a.kinds)
}

func insertSightings(ctx context.Context, tx *sql.Tx, seq int64, service string, kinds map[string]report.Kind) error {
	const insert = `INSERT INTO sightings (seq, finding, kind, service) VALUES (?, ?, ?, ?)`
	for finding, kind := range kinds {
		if _, err := tx.ExecContext(ctx, insert, seq, finding, string(kind), service); err != nil {
			return err
		}
	}
	return nil
}

func (a *addition) findEarlier(ctx context.Context, tx *sql.Tx, digest int64) error {
	var earlier int64
	err := tx.QueryRowContext(ctx, `SELECT retry_digest FROM reports WHERE retry_key = ?`, a.Retry.Key).Scan(&earlier)
	if err != nil {
		return notFound(err)
	} else if earlier != digest {
		return ErrKeyReused
	}
	a.entry, err = scanEntry(tx.QueryRowContext(ctx, `SELECT `+entryColumns+` FROM reports r WHERE retry_key = ?`, a.Retry.Key))
	if a.replayed = err == nil; a.entry.damaged {
		a.entry.Summary = a.summary
	}
	return err
}

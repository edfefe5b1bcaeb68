package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	jsonv2 "github.com/go-json-experiment/json"

	"taskdump/report"
	"taskdump/report/history"
	"taskdump/report/merge"
)

// The observations of a report are stored as one zstd frame of JSON. They can always be made again from the report.

func encodeObservations(r *report.Report) ([]byte, error) {
	observations := merge.Observations(r)
	for i := range observations {
		observations[i].Trim()
	}
	text, err := json.Marshal(observations)
	return packer().EncodeAll(text, nil), err
}

func decodeObservations(packed []byte) (observations []history.Observation, err error) {
	text, err := unpack(packed)
	if err == nil {
		err = jsonv2.Unmarshal(text, &observations)
	}
	return observations, err
}

func insertObservations(ctx context.Context, tx *sql.Tx, seq int64, packed []byte) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO observations (seq, body) VALUES (?, ?)`, seq, packed)
	return err
}

// ownRelease returns the release that a report's processes name, if they agree.
func ownRelease(r *report.Report) (release string) {
	for i := range r.Processes {
		if i > 0 && r.Processes[i].Release != release {
			return ""
		}
		release = r.Processes[i].Release
	}
	return release
}

// addObservations is the migration to format 3. It holds one report in memory at a time, and passes over a damaged one.
func addObservations(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, addReleaseAndObservations); err != nil {
		return err
	}
	for seq := int64(0); ; {
		var packed []byte
		err := tx.QueryRowContext(ctx, `SELECT seq, report FROM bodies WHERE seq > ? ORDER BY seq LIMIT 1`, seq).Scan(&seq, &packed)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		r, err := decode(packed, nil)
		if err != nil {
			continue // The health check names it.
		}
		if packed, err = encodeObservations(r); err != nil {
			return err
		}
		if err := insertObservations(ctx, tx, seq, packed); err != nil {
			return err
		}
	}
}

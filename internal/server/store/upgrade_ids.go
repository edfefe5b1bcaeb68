package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"taskdump/report"
	"taskdump/report/stored"
)

// upgradeFindingIDs is the migration to format 2, in which findings have the ids of [report.IDVersion] 2.
// It holds one report in memory at a time.
func upgradeFindingIDs(ctx context.Context, tx *sql.Tx) error {
	const next = `SELECT seq, service, report, detail FROM reports JOIN bodies USING (seq) WHERE seq > ? ORDER BY seq LIMIT 1`
	for row := (storedReport{}); ; {
		err := tx.QueryRowContext(ctx, next, row.seq).Scan(&row.seq, &row.service, &row.report, &row.detail)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		if err := row.upgrade(ctx, tx); err != nil {
			return err
		}
	}
}

// A storedReport is a report with its packed bodies.
type storedReport struct {
	seq            int64
	service        string
	report, detail []byte
}

// upgrade leaves a damaged body as it is. It must neither keep the server from starting, nor get a
// new checksum that would hide the damage.
func (row storedReport) upgrade(ctx context.Context, tx *sql.Tx) error {
	var r report.Report
	text, err := unpack(row.report)
	if err != nil || json.Unmarshal(text, &r) != nil {
		return nil //nolint:nilerr // The health check names it.
	}
	// The detail names findings too, so it has to be in place before they change.
	detailIsSound := decodeDetail(row.detail, &r) == nil
	if !stored.Upgrade(&r) {
		return nil
	}
	if detailIsSound {
		if row.detail, err = encodeDetail(&r); err != nil {
			return err
		}
	}
	if row.report, err = encodeReport(&r); err != nil {
		return err
	}
	summary, err := summarize(&r).sealed()
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE bodies SET report = ?, detail = ? WHERE seq = ?`, row.report, row.detail, row.seq); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE reports SET summary = ? WHERE seq = ?`, summary, row.seq); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM sightings WHERE seq = ?`, row.seq); err != nil {
		return err
	}
	return insertSightings(ctx, tx, row.seq, row.service, kindsByID(&r))
}

package store

import (
	"context"

	"taskdump/report"
)

// Entry returns what a list shows of one report.
func (s *Store) Entry(ctx context.Context, id string) (Entry, error) {
	entry, err := scanEntry(s.readers.QueryRowContext(ctx, `SELECT `+entryColumns+` FROM reports r WHERE id = ?`, id))
	if err == nil {
		err = s.repairSummary(ctx, &entry)
	}
	return entry, s.noteDamage(err)
}

// JSON returns a report without its detail, as the command line prints it.
func (s *Store) JSON(ctx context.Context, id string) ([]byte, error) {
	packed, err := s.packedReport(ctx, id)
	if err != nil {
		return nil, err
	}
	text, err := unpack(packed)
	return text, s.noteDamage(err)
}

// Brief returns a report without its detail.
func (s *Store) Brief(ctx context.Context, id string) (*report.Report, error) {
	packed, err := s.packedReport(ctx, id)
	if err != nil {
		return nil, err
	}
	r, err := decode(packed, nil)
	return r, s.noteDamage(err)
}

func (s *Store) packedReport(ctx context.Context, id string) (packed []byte, err error) {
	err = s.readers.QueryRowContext(ctx, `SELECT report FROM reports JOIN bodies USING (seq) WHERE id = ?`, id).Scan(&packed)
	return packed, s.noteDamage(notFound(err))
}

// Detailed returns a report as it was stored.
func (s *Store) Detailed(ctx context.Context, id string) (*report.Report, error) {
	var packed, detail []byte
	err := s.readers.QueryRowContext(ctx, `SELECT report, detail FROM reports JOIN bodies USING (seq) WHERE id = ?`, id).Scan(&packed, &detail)
	if err != nil {
		return nil, s.noteDamage(notFound(err))
	}
	r, err := decode(packed, detail)
	return r, s.noteDamage(err)
}

package store

import (
	"cmp"
	"context"
	"time"

	"taskdump/report"
)

// Entry returns what a list shows of one report.
func (s *Store) Entry(ctx context.Context, id string) (Entry, error) {
	entry, err := scanEntry(s.readers.QueryRowContext(ctx, `SELECT `+entryColumns+` FROM reports r WHERE id = ?`, id))
	if err == nil {
		err = s.mend(ctx, &entry)
	}
	return entry, s.noted(err)
}

// JSON returns a report without its detail, as the command line prints it.
func (s *Store) JSON(ctx context.Context, id string) ([]byte, error) {
	packed, err := s.packedReport(ctx, id)
	if err != nil {
		return nil, err
	}
	text, err := unpack(packed)
	return text, s.noted(err)
}

// Brief returns a report without its detail.
func (s *Store) Brief(ctx context.Context, id string) (*report.Report, error) {
	packed, err := s.packedReport(ctx, id)
	if err != nil {
		return nil, err
	}
	r, err := decode(packed, nil)
	return r, s.noted(err)
}

func (s *Store) packedReport(ctx context.Context, id string) (packed []byte, err error) {
	err = s.readers.QueryRowContext(ctx, `SELECT report FROM reports JOIN bodies USING (seq) WHERE id = ?`, id).Scan(&packed)
	return packed, s.noted(notFound(err))
}

// Detailed returns a report as it was stored.
func (s *Store) Detailed(ctx context.Context, id string) (*report.Report, error) {
	var packed, detail []byte
	err := s.readers.QueryRowContext(ctx, `SELECT report, detail FROM reports JOIN bodies USING (seq) WHERE id = ?`, id).Scan(&packed, &detail)
	if err != nil {
		return nil, s.noted(notFound(err))
	}
	r, err := decode(packed, detail)
	return r, s.noted(err)
}

// A Span is when a finding was seen, and in how many reports.
type Span struct {
	Reports int  `json:"reports"`
	First   Seen `json:"first_seen"`
	Last    Seen `json:"last_seen"`
}

// A Seen is one report that has a finding.
type Seen struct {
	Report  string    `json:"report"`
	Time    time.Time `json:"time"`
	Release string    `json:"release,omitempty"`

	seq int64
}

// A ServiceSpan is a finding's past in one service.
type ServiceSpan struct {
	Service string `json:"service"` // empty for uploads with no tag
	Span
}

// A History is a finding's past in all stored reports.
type History struct {
	Finding report.Finding `json:"finding"` // as the newest report has it
	Span
	Services []ServiceSpan `json:"services"` // the one that had it last comes first
}

// History returns when and where a finding was seen.
func (s *Store) History(ctx context.Context, finding string) (*History, error) {
	const query = `
		SELECT s.service, s.reports, first.seq, first.id, first.created, first.release, last.seq, last.id, last.created, last.release
		FROM (SELECT service, count(*) reports, min(seq) low, max(seq) high FROM sightings WHERE finding = ? GROUP BY service) s
		JOIN reports first ON first.seq = low JOIN reports last ON last.seq = high ORDER BY high DESC`
	rows, err := s.readers.QueryContext(ctx, query, finding)
	if err != nil {
		return nil, s.noted(err)
	}
	services, err := collect(rows, scanServiceSpan)
	if err != nil || len(services) == 0 {
		return nil, cmp.Or(s.noted(err), ErrNotFound)
	}
	history := &History{Span: services[0].Span, Services: services}
	for _, other := range services[1:] {
		if history.Reports += other.Reports; other.First.seq < history.First.seq {
			history.First = other.First
		}
	}
	newest, err := s.Brief(ctx, history.Last.Report)
	if err != nil {
		return nil, err
	}
	for i := range newest.Findings {
		if newest.Findings[i].ID == finding {
			history.Finding = newest.Findings[i]
			break
		}
	}
	return history, nil
}

func scanServiceSpan(row scanner) (s ServiceSpan, err error) {
	var first, last int64
	err = row.Scan(&s.Service, &s.Reports, &s.First.seq, &s.First.Report, &first, &s.First.Release, &s.Last.seq, &s.Last.Report, &last, &s.Last.Release)
	s.First.Time, s.Last.Time = timeOf(first), timeOf(last)
	return s, err
}

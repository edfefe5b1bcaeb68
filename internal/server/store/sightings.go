package store

import (
	"cmp"
	"context"
	"time"

	"taskdump/report"
)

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
		return nil, s.noteDamage(err)
	}
	services, err := collect(rows, scanServiceSpan)
	if err != nil || len(services) == 0 {
		return nil, cmp.Or(s.noteDamage(err), ErrNotFound)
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

// FirstReleases returns, by the id of each finding of a report, the release of its service's first upload with it.
// A finding whose first upload has no release is left out.
func (s *Store) FirstReleases(ctx context.Context, e Entry) (map[string]string, error) {
	const query = `
		SELECT own.finding, first.release FROM sightings own
		JOIN reports first ON first.seq = (SELECT min(seq) FROM sightings WHERE finding = own.finding AND service = own.service)
		WHERE own.seq = ? AND first.release != ''`
	rows, err := s.readers.QueryContext(ctx, query, e.seq)
	if err != nil {
		return nil, s.noteDamage(err)
	}
	pairs, err := collect(rows, func(row scanner) (pair [2]string, err error) {
		err = row.Scan(&pair[0], &pair[1])
		return pair, err
	})
	releases := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		releases[pair[0]] = pair[1]
	}
	return releases, s.noteDamage(err)
}

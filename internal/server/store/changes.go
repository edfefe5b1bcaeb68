package store

import (
	"cmp"
	"context"
	"errors"

	"taskdump/report/history"
	"taskdump/report/merge"
)

// maxHistoryReports is how many of a service's newest reports its history is made of. It bounds the memory.
const maxHistoryReports = 2000

// Changes returns what has become of the faults of one service, or of all if the name is empty.
func (s *Store) Changes(ctx context.Context, service string) (*history.History, error) {
	select { // One at a time leaves the other readers, and a core, to the rest of the server.
	case s.historyTurn <- struct{}{}:
		defer func() { <-s.historyTurn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	services := []string{service}
	if service == "" {
		var err error
		if services, err = s.Services(ctx); err != nil {
			return nil, err
		}
	}
	var builder history.Builder
	for _, name := range services {
		observations, err := s.observationsOf(ctx, name)
		if err != nil {
			return nil, s.noteDamage(err)
		}
		builder.AddService(observations)
	}
	faults, _ := builder.History()
	return faults, nil
}

// Services returns the service tags in use, in order. The empty one stands for reports without a tag.
func (s *Store) Services(ctx context.Context) ([]string, error) {
	rows, err := s.readers.QueryContext(ctx, `SELECT DISTINCT service FROM reports ORDER BY service`)
	if err != nil {
		return nil, s.noteDamage(err)
	}
	names, err := collect(rows, func(row scanner) (name string, err error) {
		err = row.Scan(&name)
		return name, err
	})
	return names, s.noteDamage(err)
}

// An observed is a row of reports with its packed observations, which a damaged report may lack.
type observed struct {
	id, release string
	created     int64
	packed      []byte
}

func (s *Store) observationsOf(ctx context.Context, service string) (all []history.Observation, err error) {
	const query = `SELECT id, release, created, body FROM reports LEFT JOIN observations USING (seq) WHERE service = ? ORDER BY seq DESC LIMIT ?`
	rows, err := s.readers.QueryContext(ctx, query, service, maxHistoryReports)
	if err != nil {
		return nil, err
	}
	reports, err := collect(rows, func(row scanner) (r observed, err error) {
		err = row.Scan(&r.id, &r.release, &r.created, &r.packed)
		return r, err
	})
	for i := len(reports) - 1; i >= 0 && err == nil; i-- {
		r := reports[i]
		var observations []history.Observation
		observations, err = s.unpackObservations(ctx, r)
		for _, o := range observations {
			o.Service, o.Report, o.Release = service, r.id, cmp.Or(r.release, o.Release)
			// A dump's clock may be in another zone, but it cannot have been taken after it came.
			if created := timeOf(r.created); o.Time.IsZero() || o.Time.After(created) {
				o.Time = created
			}
			// Without a tag, nothing but the program says that two uploads of one name belong together.
			if service == "" && (o.Activity == nil || o.Activity.Program == "") {
				o.Instance += " " + r.id
			}
			all = append(all, o)
		}
	}
	return all, err
}

// unpackObservations falls back on the report itself, and gives none if that is damaged or gone too.
func (s *Store) unpackObservations(ctx context.Context, r observed) ([]history.Observation, error) {
	if observations, err := decodeObservations(r.packed); err == nil {
		return observations, nil
	}
	brief, err := s.Brief(ctx, r.id)
	if errors.Is(err, ErrDamaged) || errors.Is(err, ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return merge.Observations(brief), nil
}

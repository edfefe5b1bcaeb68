package store

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"
	"unicode"

	"taskdump/report"
)

// A Query picks reports. An empty field matches all.
type Query struct {
	Tags                    // each is the whole tag
	TagSearch   string      // each of its words is part of a tag, in any case
	Kind        report.Kind // a finding has this kind
	Finding     string      // a finding has this id; with Kind, it is the same finding
	From, Until time.Time   // it was created at From or later, and before Until

	Before int64 // the Next of the previous page
	Limit  int
}

// A Page is a run of reports, the newest first.
type Page struct {
	Entries []Entry
	Next    int64 // zero on the last page
}

// List returns one page. Reports that arrive or go between two calls do not shift the pages.
func (s *Store) List(ctx context.Context, q Query) (Page, error) {
	matches, args := q.matches()
	statement := "SELECT " + entryColumns + " FROM reports r WHERE seq IN (" + matches + " ORDER BY seq DESC LIMIT ?) ORDER BY seq DESC"
	rows, err := s.readers.QueryContext(ctx, statement, append(args, q.Limit+1)...)
	if err != nil {
		return Page{}, s.noteDamage(err)
	}
	entries, err := collect(rows, scanEntry)
	for i := range entries {
		err = cmp.Or(err, s.repairSummary(ctx, &entries[i]))
	}
	if err != nil || len(entries) <= q.Limit {
		return Page{Entries: entries}, s.noteDamage(err)
	}
	return Page{entries[:q.Limit], entries[q.Limit-1].seq}, nil
}

// Count returns how many reports the page at q.Before and all later pages hold.
func (s *Store) Count(ctx context.Context, q Query) (count int, err error) {
	matches, args := q.matches()
	err = s.readers.QueryRowContext(ctx, "SELECT count(*) FROM ("+matches+")", args...).Scan(&count)
	return count, s.noteDamage(err)
}

// matches selects the seq of each report that q picks. It walks one index backwards from the cursor,
// so that a page costs the same at any depth.
func (q Query) matches() (statement string, args []any) {
	conditions := []string{"seq < ?"}
	args = append(args, cmp.Or(q.Before, math.MaxInt64))
	where := func(condition string, values ...any) {
		conditions, args = append(conditions, condition), append(args, values...)
	}
	match := func(value, condition string) {
		if value != "" {
			where(condition, value)
		}
	}
	from := "reports"
	if q.Incident != "" || q.Kind == "" && q.Finding == "" {
		if q.Incident != "" {
			from += " INDEXED BY reports_by_incident" // An incident has few reports.
		}
		match(q.Incident, "incident = ?")
		if q.Kind != "" || q.Finding != "" {
			where("EXISTS (SELECT 1 FROM sightings s WHERE s.seq = reports.seq AND ? IN ('', kind) AND ? IN ('', finding))", string(q.Kind), q.Finding)
		}
	} else {
		from = "sightings INDEXED BY sightings_by_kind"
		if q.Finding != "" {
			from = "sightings INDEXED BY sightings_by_finding"
		}
		if q.Service != "" {
			from += "_service"
		}
		match(string(q.Kind), "kind = ?")
		match(q.Finding, "finding = ?")
	}
	match(q.Service, "service = ?")
	// These read an index alone, which is a small part of the table.
	match(q.Release, "seq IN (SELECT seq FROM reports WHERE release = ?)")
	if !q.From.IsZero() || !q.Until.IsZero() {
		until := int64(math.MaxInt64)
		if !q.Until.IsZero() {
			until = q.Until.UnixMilli()
		}
		where("seq IN (SELECT seq FROM reports WHERE created >= ? AND created < ?)", q.From.UnixMilli(), until)
	}
	for word := range strings.FieldsSeq(q.TagSearch) {
		pattern := globInAnyCase(word)
		where(`seq IN (SELECT seq FROM reports WHERE service GLOB ? UNION ALL SELECT seq FROM reports WHERE incident GLOB ?
			UNION ALL SELECT seq FROM reports WHERE release GLOB ?)`, pattern, pattern, pattern)
	}
	return "SELECT DISTINCT seq FROM " + from + " WHERE " + strings.Join(conditions, " AND "), args
}

// globInAnyCase returns a pattern for text that holds word. LIKE would know the cases of ASCII alone.
func globInAnyCase(word string) string {
	pattern := []rune{'*'}
	for _, letter := range word {
		cases := []rune{letter}
		for other := unicode.SimpleFold(letter); other != letter; other = unicode.SimpleFold(other) {
			cases = append(cases, other)
		}
		if len(cases) > 1 || strings.ContainsRune("*?[", letter) {
			pattern = append(append(append(pattern, '['), cases...), ']')
		} else {
			pattern = append(pattern, letter)
		}
	}
	return string(pattern) + "*"
}

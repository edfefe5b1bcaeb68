package api

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"taskdump/internal/server/refusal"
	"taskdump/internal/server/store"
	"taskdump/report"
	"taskdump/report/rules"
)

const (
	defaultLimit, maxLimit = 50, 200
	maxTagSearch           = 200 // bytes
)

// ParseQuery reads the filters and the place of a list.
func ParseQuery(values url.Values) (q store.Query, err error) {
	get := func(name string) string { return strings.TrimSpace(values.Get(name)) }
	q = store.Query{
		Tags: store.Tags{Service: get("service"), Incident: get("incident"), Release: get("release")},
		Kind: report.Kind(get("kind")), Finding: get("finding"), TagSearch: get("tag"), Limit: defaultLimit,
	}
	if len(q.TagSearch) > maxTagSearch {
		return q, refusal.New(http.StatusBadRequest, "tag must be at most %d bytes", maxTagSearch)
	}
	if q.From, _, err = parsePeriod("from", get("from")); err != nil {
		return q, err
	}
	if _, q.Until, err = parsePeriod("to", get("to")); err != nil {
		return q, err
	}
	if q.Kind != "" && !slices.Contains(rules.KindNames(), string(q.Kind)) {
		return q, refusal.New(http.StatusBadRequest, "kind must be one of %s", strings.Join(rules.KindNames(), ", "))
	}
	if limit := get("limit"); limit != "" {
		if q.Limit, err = strconv.Atoi(limit); err != nil || q.Limit < 1 || q.Limit > maxLimit {
			return q, refusal.New(http.StatusBadRequest, "limit must be a number from 1 to %d", maxLimit)
		}
	}
	if cursor := get("cursor"); cursor != "" {
		if q.Before, err = strconv.ParseInt(cursor, 10, 64); err != nil || q.Before < 1 {
			return q, refusal.New(http.StatusBadRequest, "cursor must be the value of next in an earlier page")
		}
	}
	return q, nil
}

// parsePeriod reads a day in UTC, or a moment. The end is the first time after it. Both are zero for no text.
func parsePeriod(name, text string) (start, end time.Time, err error) {
	if text == "" {
		return start, end, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	if moment, err := time.Parse(time.RFC3339, text); err == nil {
		return moment, moment.Add(time.Millisecond), nil
	}
	return start, end, refusal.New(http.StatusBadRequest, "%s must be a day such as 2027-01-31, or a time such as 2027-01-31T15:04:05Z", name)
}

// Cursor returns the cursor of the page after this one, or nothing if it is the last.
func Cursor(page store.Page) string {
	if page.Next == 0 {
		return ""
	}
	return strconv.FormatInt(page.Next, 10)
}

package pages

import (
	"errors"
	"maps"
	"net/http"
	"net/url"

	"taskdump/internal/server/api"
	"taskdump/internal/server/store"
)

// A listing is one page of reports.
type listing struct {
	store.Query
	Asked   url.Values // the address's own query
	Entries []store.Entry

	Matching, Newer int    // the reports on all pages, and on those before this one
	Older           string // the link to the next page, if there is one
}

func (p *Pages) list(r *http.Request, filters url.Values) (listing, error) {
	query, err := api.ParseQuery(filters)
	if err != nil {
		return listing{}, err
	}
	page, err := p.store.List(r.Context(), query)
	if err != nil {
		return listing{}, err
	}
	l := listing{Query: query, Asked: r.URL.Query(), Entries: page.Entries}
	if cursor := api.Cursor(page); cursor != "" {
		l.Older = l.with("cursor", cursor)
	}
	l.Matching, err = p.store.Count(r.Context(), query)
	if fromHere := l.Matching; query.Before != 0 {
		query.Before = 0
		all, allErr := p.store.Count(r.Context(), query)
		l.Matching, l.Newer, err = all, max(all-fromHere, 0), errors.Join(err, allErr)
	}
	return l, err
}

func (l listing) Filtered() bool { return l.Query != store.Query{Limit: l.Limit, Before: l.Before} }

// First and Last are the places of the page's ends among the matching reports, from 1.
func (l listing) First() int { return l.Newer + 1 }
func (l listing) Last() int  { return l.Newer + len(l.Entries) }

// Without returns the link to the first page, with one parameter less.
func (l listing) Without(name string) string { return l.with(name, "") }

func (l listing) with(name, value string) string {
	query := maps.Clone(l.Asked)
	query.Del("cursor")
	query.Set(name, value)
	maps.DeleteFunc(query, func(name string, _ []string) bool { return query.Get(name) == "" })
	return "?" + query.Encode() + "#reports"
}

// A tag is one of a report's, by the name of its parameter.
type tag struct{ Name, Value string }

// tagsOf leaves out those that are empty.
func tagsOf(tags store.Tags) (given []tag) {
	for _, t := range []tag{{"service", tags.Service}, {"incident", tags.Incident}, {"release", tags.Release}} {
		if t.Value != "" {
			given = append(given, t)
		}
	}
	return given
}

// List returns the address of the reports that have the tag, from the home page.
func (t tag) List() string { return "?" + url.Values{t.Name: {t.Value}}.Encode() + "#reports" }

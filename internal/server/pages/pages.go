// Package pages is what a browser sees of the server.
//
// Links are relative, so the pages work under any name and behind any path of a proxy.
package pages

import (
	"bytes"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"

	"taskdump/internal/server/access"
	"taskdump/internal/server/api"
	"taskdump/internal/server/refusal"
	"taskdump/internal/server/store"
	"taskdump/report/render"
)

// Pages serves one store.
type Pages struct {
	store     *store.Store
	guard     *access.Guard
	site      access.Site
	maxUpload int64
	rendering chan struct{} // A report of a million tasks takes memory to render.
}

// New returns the pages of a store.
func New(db *store.Store, guard *access.Guard, site access.Site, maxUpload int64) *Pages {
	return &Pages{db, guard, site, maxUpload, make(chan struct{}, 2)}
}

// Routes returns the handlers.
func (p *Pages) Routes() []refusal.Route {
	routes := []refusal.Route{
		{Pattern: "GET /{$}", Handle: p.home},
		{Pattern: "GET /r/{id}", Handle: p.report},
		{Pattern: "GET /findings/{id}", Handle: p.finding},
	}
	if p.guard.HasToken() {
		routes = append(routes,
			refusal.Route{Pattern: "POST /signin", Handle: p.signIn, Open: true},
			refusal.Route{Pattern: "POST /signout", Handle: p.signOut})
	}
	return routes
}

// A listing is one page of reports.
type listing struct {
	store.Query
	Entries []store.Entry
	Older   string // the link to the next page, if there is one
}

func (l listing) Filtered() bool { return l.Query != store.Query{Limit: l.Limit, Before: l.Before} }

func (p *Pages) list(r *http.Request, filters url.Values) (listing, error) {
	query, err := api.ParseQuery(filters)
	if err != nil {
		return listing{}, err
	}
	page, err := p.store.List(r.Context(), query)
	l := listing{Query: query, Entries: page.Entries}
	if cursor := api.Cursor(page); cursor != "" {
		older := maps.Clone(r.URL.Query())
		older.Set("cursor", cursor)
		l.Older = "?" + older.Encode() + "#reports"
	}
	return l, err
}

func (p *Pages) home(w http.ResponseWriter, r *http.Request) error {
	reports, err := p.list(r, r.URL.Query())
	if err != nil {
		return err
	}
	return p.show(w, r, http.StatusOK, "home.html", view{Title: "Reports", List: reports, Home: home{
		Kinds: api.Kinds(), Server: p.site.Link(r, ""), MaxUpload: p.maxUpload, MaxUploadText: humanize.IBytes(uint64(p.maxUpload)),
	}})
}

func (p *Pages) finding(w http.ResponseWriter, r *http.Request) error {
	history, err := p.store.History(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	filters := r.URL.Query()
	filters.Set("finding", r.PathValue("id"))
	reports, err := p.list(r, filters)
	if err != nil {
		return err
	}
	return p.show(w, r, http.StatusOK, "finding.html", view{Title: history.Finding.Title, List: reports, History: history})
}

func (p *Pages) report(w http.ResponseWriter, r *http.Request) error {
	entry, err := p.store.Entry(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	options := linksOf(entry)
	download := r.URL.Query().Has("download")
	if download {
		options = render.HTMLOptions{} // The links would lead nowhere from a file.
	}
	page, err := p.render(r, entry.ID, options)
	if err != nil {
		return err
	}
	if download {
		w.Header().Set("Content-Disposition", `attachment; filename="taskdump-`+entry.Created.Format("20060102-150405")+`.html"`)
	}
	w.Header().Set("Content-Security-Policy", render.HTMLPolicy()+"; frame-ancestors 'none'")
	api.Write(w, http.StatusOK, htmlType, page)
	return nil
}

func linksOf(entry store.Entry) render.HTMLOptions {
	var links []render.Link
	for _, tag := range [][2]string{{"service", entry.Service}, {"incident", entry.Incident}} {
		if name, value := tag[0], tag[1]; value != "" {
			links = append(links, render.Link{Text: name + ": " + value, URL: "../?" + name + "=" + url.QueryEscape(value) + "#reports"})
		}
	}
	return render.HTMLOptions{
		Links: append(links,
			render.Link{Text: "All reports", URL: "../"},
			render.Link{Text: "JSON", URL: ".." + api.ReportsPath + "/" + entry.ID},
			render.Link{Text: "Download", URL: "?download"}),
		FindingURL: func(id string) string { return "../findings/" + url.PathEscape(id) },
	}
}

// render makes the whole page before any is sent, so that a slow reader holds no turn.
func (p *Pages) render(r *http.Request, id string, options render.HTMLOptions) ([]byte, error) {
	select {
	case p.rendering <- struct{}{}:
		defer func() { <-p.rendering }()
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	detailed, err := p.store.Detailed(r.Context(), id)
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = render.HTMLWith(&page, detailed, options)
	return page.Bytes(), err
}

// Refuse shows why a page cannot be had. For want of the token it shows the sign-in form, in place.
func (p *Pages) Refuse(w http.ResponseWriter, r *http.Request, refused *refusal.Error) {
	name, v := "refusal.html", view{Title: http.StatusText(refused.Status), Message: refused.Message}
	if refused.Status == http.StatusUnauthorized {
		name, v = "signin.html", view{Title: "Sign in", Next: ownPage(strings.TrimPrefix(r.URL.RequestURI(), "/"))}
	}
	if !strings.Contains(r.Header.Get("Accept"), "text/html") || p.show(w, r, refused.Status, name, v) != nil {
		api.Refuse(w, r, refused)
	}
}

func (p *Pages) signIn(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, 16<<10)
	if r.ParseForm() != nil {
		return refusal.New(http.StatusBadRequest, "the sign-in form is malformed")
	}
	next := ownPage(r.PostForm.Get("next"))
	if err := p.guard.SignIn(w, r, r.PostForm.Get("token")); errors.Is(err, access.ErrWrongToken) {
		access.ErrWrongToken.SetHeaders(w.Header())
		return p.show(w, r, http.StatusUnauthorized, "signin.html", view{Title: "Sign in", Next: next, Message: "That is not this server's token."})
	} else if err != nil {
		return err
	}
	goTo(w, next)
	return nil
}

func (p *Pages) signOut(w http.ResponseWriter, r *http.Request) error {
	p.guard.SignOut(w, r)
	goTo(w, "")
	return nil
}

// ownPage returns a relative address if it is one of these pages, and otherwise the home page's.
func ownPage(address string) string {
	if regexp.MustCompile(`^((r|findings)/\w+)?(\?[\w=&%+.~*-]*)?$`).MatchString(address) {
		return address
	}
	return ""
}

// goTo is not http.Redirect, which would make the address absolute and lose a proxy's path.
func goTo(w http.ResponseWriter, page string) {
	w.Header().Set("Location", "./"+page)
	w.WriteHeader(http.StatusSeeOther)
}

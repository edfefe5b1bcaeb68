// Package pages is what a browser sees of the server.
//
// Links are relative, so the pages work under any name and behind any path of a proxy.
package pages

import (
	"net/http"
	"strings"

	"github.com/dustin/go-humanize"

	"taskdump/internal/server/access"
	"taskdump/internal/server/api"
	"taskdump/internal/server/refusal"
	"taskdump/internal/server/store"
	"taskdump/report/rules"
)

const findingsPath = "findings/"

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
		{Pattern: "GET /r/{id}/delete", Handle: p.confirmDelete, Writers: true},
		{Pattern: "POST /r/{id}/delete", Handle: p.delete},
		{Pattern: "GET /" + findingsPath + "{id}", Handle: p.finding},
		{Pattern: "GET /history", Handle: p.history},
	}
	if p.guard.HasToken() {
		routes = append(routes,
			refusal.Route{Pattern: "GET /signin", Handle: alreadySignedIn},
			refusal.Route{Pattern: "POST /signin", Handle: p.signIn, Open: true},
			refusal.Route{Pattern: "POST /signout", Handle: p.signOut, Open: true})
	}
	return routes
}

func (p *Pages) home(w http.ResponseWriter, r *http.Request) error {
	reports, err := p.list(r, r.URL.Query())
	if err != nil {
		return err
	}
	return p.show(w, r, http.StatusOK, "home.html", view{Title: "Reports", List: reports, Home: home{
		Kinds: rules.KindNames(), Server: p.site.Link(r, ""), MaxUpload: p.maxUpload, MaxUploadText: humanize.IBytes(uint64(p.maxUpload)),
		AnalyseLocally: refusal.AnalyseLocally,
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

// Refuse shows why a page cannot be had. For want of a token it shows the sign-in form, in place.
func (p *Pages) Refuse(w http.ResponseWriter, r *http.Request, refused *refusal.Error) {
	name, v := "refusal.html", view{Title: http.StatusText(refused.Status), Message: refused.Message}
	switch refused {
	case access.ErrWrongToken:
		name, v = "signin.html", view{Title: "Sign in", Next: addressOf(r)}
	case access.ErrReadOnly:
		name, v.Title, v.Next = "signin.html", "Sign in", addressOf(r)
	}
	if !wantsPage(r) || p.show(w, r, refused.Status, name, v) != nil {
		api.Refuse(w, r, refused)
	}
}

// RefuseData answers for the API. A browser that follows a link there is asked to sign in, as for a page.
func (p *Pages) RefuseData(w http.ResponseWriter, r *http.Request, refused *refusal.Error) {
	if refused == access.ErrWrongToken && r.Method == http.MethodGet {
		p.Refuse(w, r, refused)
	} else {
		api.Refuse(w, r, refused)
	}
}

func wantsPage(r *http.Request) bool { return strings.Contains(r.Header.Get("Accept"), "text/html") }

package pages

import (
	"bytes"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/dustin/go-humanize/english"

	"taskdump/internal/server/access"
	"taskdump/internal/server/api"
	"taskdump/internal/server/store"
	"taskdump/report"
	"taskdump/report/render"
)

func (p *Pages) report(w http.ResponseWriter, r *http.Request) error {
	entry, err := p.store.Entry(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	download := r.URL.Query().Has("download")
	options := render.HTMLOptions{Facts: factsOf(entry, !download)}
	if options.FirstReleases, err = p.store.FirstReleases(r.Context(), entry); err != nil {
		return err
	}
	if !download { // Links would lead nowhere from a file.
		p.addLinks(&options, r, entry)
	}
	page, err := p.render(r, entry.ID, options)
	if err != nil {
		return err
	}
	if download {
		w.Header().Set("Content-Disposition", `attachment; filename="taskdump-`+entry.Created.Format("20060102-150405")+`.html"`)
	}
	w.Header().Set("Content-Security-Policy", options.Policy()+"; frame-ancestors 'none'")
	api.Write(w, http.StatusOK, htmlType, page)
	return nil
}

func factsOf(entry store.Entry, linked bool) []render.Link {
	facts := []render.Link{{Text: "Uploaded " + entry.Created.Format(momentLayout)}}
	for _, t := range tagsOf(entry.Tags) {
		fact := render.Link{Text: t.Name + ": " + t.Value}
		if linked {
			fact.URL = "../" + t.List()
		}
		facts = append(facts, fact)
	}
	return facts
}

// skippedFiles tells of the files that gave nothing. One that is empty or badly cut must not pass for analysed.
func skippedFiles(r *report.Report) []render.Link {
	count := 0
	for _, input := range r.Inputs {
		if input.Status == "skipped" {
			count++
		}
	}
	if count == 0 {
		return nil
	}
	return []render.Link{{Text: english.Plural(count, "file", "") + " held no dump", URL: "#inputs"}}
}

func (p *Pages) addLinks(options *render.HTMLOptions, r *http.Request, entry store.Entry) {
	options.FindingURL = func(id string) string { return "../" + findingsPath + url.PathEscape(id) }
	options.Links = []render.Link{
		{Text: "All reports", URL: "../"},
		{Text: "What changed", URL: "../" + historyOf(entry.Service)},
		{Text: "JSON", URL: ".." + api.ReportsPath + "/" + entry.ID},
		{Text: "Download", URL: "?download"},
	}
	if p.guard.Role(r) == access.Writer {
		options.Links = append(options.Links, render.Link{Text: "Delete", URL: entry.ID + "/delete"})
	}
	if p.guard.HasToken() {
		options.Buttons = []render.Link{{Text: "Sign out", URL: "../signout"}}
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
	options.Facts = append(options.Facts, skippedFiles(detailed)...)
	var page bytes.Buffer
	err = render.HTMLWith(&page, detailed, options)
	return page.Bytes(), err
}

// confirmDelete asks before it is done. The parameter "from" is the list that the question came from.
func (p *Pages) confirmDelete(w http.ResponseWriter, r *http.Request) error {
	v := view{Title: "Delete this report?", Next: "r/" + url.PathEscape(r.PathValue("id"))}
	switch entry, err := p.store.Entry(r.Context(), r.PathValue("id")); {
	case err == nil:
		v.Report = &entry
	case !errors.Is(err, store.ErrDamaged): // To delete a damaged report is how it is mended.
		return err
	}
	if query := r.URL.Query(); query.Has("from") {
		v.Next = ownPage(query.Get("from")) + "#reports"
	}
	return p.show(w, r, http.StatusOK, "delete.html", v)
}

func (p *Pages) delete(w http.ResponseWriter, r *http.Request) error {
	if err := p.store.Delete(r.Context(), r.PathValue("id")); err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	list := ownPage(r.URL.Query().Get("from"))
	if path, _, _ := strings.Cut(list, "?"); strings.HasPrefix(path, findingsPath) {
		if _, err := p.store.History(r.Context(), strings.TrimPrefix(path, findingsPath)); err != nil {
			list = "" // A finding's page goes with its last report.
		}
	}
	goTo(w, r, list+"#deleted")
	return nil
}

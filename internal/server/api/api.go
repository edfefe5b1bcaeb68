// Package api is the server's JSON interface, as openapi.yaml describes it.
package api

import (
	_ "embed" // for the description
	"net/http"
	"strings"

	"taskdump/internal/server/access"
	"taskdump/internal/server/intake"
	"taskdump/internal/server/refusal"
	"taskdump/internal/server/store"
	"taskdump/internal/settings"
	"taskdump/report"
)

//go:embed openapi.yaml
var description []byte

// The addresses that a client needs.
const (
	ReportsPath  = "/api/v1/reports"  // where uploads go
	HistoryPath  = "/api/v1/history"  // what changed
	SettingsPath = "/api/v1/settings" // see [Settings]
)

// An API serves one store.
type API struct {
	Store  *store.Store
	Intake *intake.Intake
	Site   access.Site
	Stored func(store.Tags, *report.Report) // is told of each new report

	cancellations cancellations
}

// An Item is a stored report in brief.
type Item struct {
	URL string `json:"url"` // of its page
	store.Entry
}

// Created is the answer to an upload.
type Created struct {
	Item
	Problems []report.Input `json:"problems"` // the inputs that were not read whole
}

// Settings tell a client how to make a report that the server will take.
type Settings struct {
	Schema int `json:"schema"`
	settings.Analysis
	Digest string `json:"digest"` // goes with the report, to show that they are still the server's
}

// A List is one page of reports, the newest first.
type List struct {
	Reports []Item `json:"reports"`
	Next    string `json:"next,omitempty"` // the cursor of the next page, if there is one
}

// A Failure is the body of any answer that is not a success.
type Failure struct {
	Error string `json:"error"`
}

// Routes returns the handlers.
func (a *API) Routes() []refusal.Route {
	return []refusal.Route{
		{Pattern: "POST " + ReportsPath, Handle: a.create},
		{Pattern: "GET " + ReportsPath, Handle: a.list},
		{Pattern: "GET " + ReportsPath + "/{id}", Handle: a.get},
		{Pattern: "DELETE " + ReportsPath + "/{id}", Handle: a.delete},
		{Pattern: "DELETE /api/v1/uploads/{key}", Handle: a.cancel},
		{Pattern: "GET /api/v1/findings/{id}", Handle: a.history},
		{Pattern: "GET " + HistoryPath, Handle: a.changes},
		{Pattern: "GET " + SettingsPath, Handle: a.settings, Writers: true},
		{Pattern: "GET /api/v1/openapi.yaml", Handle: describe},
	}
}

func (a *API) create(w http.ResponseWriter, r *http.Request) error {
	result, err := a.Intake.Receive(w, r)
	if err != nil {
		return err
	}
	entry, replayed, err := a.addUnlessCancelled(result.Record)
	if err != nil {
		return err
	}
	if replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	} else {
		a.Stored(entry.Tags, result.Report)
	}
	created := Created{a.item(r, entry), []report.Input{}}
	w.Header().Set("Location", created.URL)
	if wantsText(r) {
		return writeText(w, http.StatusCreated, result.Report, created.URL)
	}
	for _, input := range result.Report.Inputs {
		if input.Status != "ok" {
			created.Problems = append(created.Problems, input)
		}
	}
	return writeJSON(w, http.StatusCreated, created)
}

func (a *API) item(r *http.Request, entry store.Entry) Item {
	return Item{a.Site.Link(r, "/r/"+entry.ID), entry}
}

func (a *API) list(w http.ResponseWriter, r *http.Request) error {
	query, err := ParseQuery(r.URL.Query())
	if err != nil {
		return err
	}
	page, err := a.Store.List(r.Context(), query)
	if err != nil {
		return err
	}
	list := List{Reports: make([]Item, len(page.Entries)), Next: Cursor(page)}
	for i := range page.Entries {
		list.Reports[i] = a.item(r, page.Entries[i])
	}
	return writeJSON(w, http.StatusOK, list)
}

func (a *API) get(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	if wantsText(r) {
		brief, err := a.Store.Brief(r.Context(), id)
		if err != nil {
			return err
		}
		return writeText(w, http.StatusOK, brief, a.item(r, store.Entry{ID: id}).URL)
	}
	text, err := a.Store.JSON(r.Context(), id)
	if err == nil {
		Write(w, http.StatusOK, jsonType, text)
	}
	return err
}

func (a *API) delete(w http.ResponseWriter, r *http.Request) error {
	err := a.Store.Delete(r.Context(), r.PathValue("id"))
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (a *API) history(w http.ResponseWriter, r *http.Request) error {
	history, err := a.Store.History(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, history)
}

func (a *API) changes(w http.ResponseWriter, r *http.Request) error {
	changes, err := a.Store.Changes(r.Context(), strings.TrimSpace(r.URL.Query().Get("service")))
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, changes)
}

func (a *API) settings(w http.ResponseWriter, _ *http.Request) error {
	analysis := a.Intake.Settings()
	return writeJSON(w, http.StatusOK, Settings{report.Schema, analysis, analysis.Digest()})
}

func describe(w http.ResponseWriter, _ *http.Request) error {
	Write(w, http.StatusOK, "application/yaml", description)
	return nil
}

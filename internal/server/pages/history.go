package pages

import (
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"taskdump/report/history"
	"taskdump/report/render"
)

// changes is what the page "What changed" shows.
type changes struct {
	Service  string
	Services []string      // all that have reports
	Sections template.HTML // empty if no report has a fault
}

// Unknown reports whether no report has the service's tag, which must not read as a service without faults.
func (c *changes) Unknown() bool { return c.Service != "" && !slices.Contains(c.Services, c.Service) }

// historyOf returns the address of that page for one service, or for all, from the home page.
func historyOf(service string) string {
	if service == "" {
		return "history"
	}
	return "history?service=" + url.QueryEscape(service)
}

func (p *Pages) history(w http.ResponseWriter, r *http.Request) error {
	services, err := p.store.Services(r.Context())
	if err != nil {
		return err
	}
	c := &changes{Service: strings.TrimSpace(r.URL.Query().Get("service")), Services: services}
	h, err := p.store.Changes(r.Context(), c.Service)
	if err == nil && len(h.Faults) > 0 {
		c.Sections, err = render.HistoryHTML(h, render.HistoryLinks{Fault: lastReportOf, Service: historyOf})
	}
	if err != nil {
		return err
	}
	return p.show(w, r, http.StatusOK, "history.html", view{Title: "What changed", Changes: c})
}

func lastReportOf(f *history.Fault) string {
	if f.OverDays {
		return "r/" + f.Report // It has the tasks, but no such finding.
	}
	return "r/" + f.Report + "#finding-" + f.ID
}

package render

import (
	"html/template"
	"io"

	"taskdump/report"
	"taskdump/report/render/web"
)

// HTMLOptions adds links to a page that is served among others. The zero value adds none.
type HTMLOptions struct {
	Links      []Link                 // shown at the top of the page
	FindingURL func(id string) string // the address of a finding's history
}

// A Link is a plain link to another page.
type Link struct {
	Text string
	URL  string
}

// HTML writes the report as one page that needs no network. Stacks, single tasks and the pictures
// of them are there if the report was made with [report.Options.Detail].
func HTML(w io.Writer, r *report.Report) error { return HTMLWith(w, r, HTMLOptions{}) }

// HTMLWith is [HTML] with options.
func HTMLWith(w io.Writer, r *report.Report, options HTMLOptions) error {
	page, err := template.ParseFS(web.Templates, "template/page.html")
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		*report.Report
		HTMLOptions
		Policy string
	}{r, options, HTMLPolicy()})
}

// HTMLPolicy returns the Content-Security-Policy that the page carries, for a server to send as a
// header too. It allows the page's own script and [HTMLStyle] by their hashes, and no request or form.
func HTMLPolicy() string { return web.Policy() }

// HTMLStyle returns the page's style sheet, for other pages that should look the same. [HTMLPolicy]
// allows it as the whole text of a style element. docs/html.md lists the classes meant for reuse.
func HTMLStyle() string { return web.Style() }

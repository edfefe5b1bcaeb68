package render

import (
	"bufio"
	"html/template"
	"io"
	"strings"
	"sync"

	"taskdump/report"
	"taskdump/report/render/web"
)

// HTMLOptions adds links to a page that is served among others. The zero value adds none.
type HTMLOptions struct {
	Links         []Link                 // shown at the top of the page
	Buttons       []Link                 // shown after Links; each posts an empty form to its URL, on the page's own server
	Facts         []Link                 // shown under the heading, such as when the report was made; the URL may be empty
	FindingURL    func(id string) string // the address of a finding's history
	FirstReleases map[string]string      // by the id of a finding, the release in which it was first seen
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
	templates, err := pageTemplates()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	page := newHTMLPage(r, options)
	if err := templates.ExecuteTemplate(plainWriter{out}, "page.html", page); err != nil {
		return err
	}
	// The findings come first in the file, so that a browser shows them while it reads the rest.
	if err := page.writeData(out); err != nil {
		return err
	}
	_, _ = out.WriteString(`<script type="module">` + web.Script() + "</script>\n</body>\n</html>\n") // Flush returns any error.
	return out.Flush()
}

var pageTemplates = sync.OnceValues(func() (*template.Template, error) {
	return template.New("").Funcs(templateFuncs()).ParseFS(web.Templates, "template/*.html")
})

// FrameHTML returns a frame as the page shows it, for a page with [HTMLStyle]: a line breaks only between its parts.
func FrameHTML(frame report.Frame) (template.HTML, error) {
	return fragment("place", codeNameOf(frame, ""))
}

// fragment returns what one of the page's templates makes of some data.
func fragment[Data changesView | codeName](name string, data Data) (template.HTML, error) {
	templates, err := pageTemplates()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = templates.ExecuteTemplate(plainWriter{&text}, name, data)
	return template.HTML(text.String()), err //nolint:gosec // The template has escaped it.
}

// A plainWriter passes every line through [Plain], so that no template can forget to. Escaping for
// HTML alone would let a name reverse or hide the text around it.
type plainWriter struct{ io.Writer }

func (w plainWriter) Write(text []byte) (int, error) {
	lines := strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = Plain(strings.ReplaceAll(line, "\t", "    "))
	}
	_, err := io.WriteString(w.Writer, strings.Join(lines, "\n"))
	return len(text), err
}

// HTMLPolicy returns the Content-Security-Policy that the page carries, for a server to send as a
// header too. It allows the page's own script and [HTMLStyle] by their hashes, and no request or form.
func HTMLPolicy() string { return web.Policy() }

// Policy is [HTMLPolicy] for a page with these options. With buttons, it allows forms to the page's own server.
func (o HTMLOptions) Policy() string {
	if len(o.Buttons) == 0 {
		return web.Policy()
	}
	return strings.Replace(web.Policy(), "form-action 'none'", "form-action 'self'", 1)
}

// HTMLStyle returns the page's style sheet, for other pages that should look the same. [HTMLPolicy]
// allows it as the whole text of a style element. docs/html.md lists the classes meant for reuse.
func HTMLStyle() string { return web.Style() }

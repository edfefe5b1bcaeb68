package pages

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"taskdump/internal/server/access"
	"taskdump/internal/server/api"
	"taskdump/internal/server/store"
	"taskdump/report/render"
	"taskdump/report/render/web"
)

const (
	htmlType     = "text/html; charset=utf-8"
	momentLayout = "2 Jan 2006, 15:04 UTC"
)

var (
	//go:embed template
	templateFiles embed.FS
	//go:embed assets/pages.css
	ownStyle string
	//go:embed assets/*.js
	scriptFiles embed.FS
)

// A view is what a template is given. Each page uses its own part.
type view struct {
	Title    string
	Root     string // the way up to the home page
	Address  string // of this page, from there
	SignedIn bool
	MayWrite bool

	Home    home
	List    listing
	History *store.History
	Changes *changes
	Report  *store.Entry
	Message string
	Next    string // the page to go on to after signing in, or back to without deleting
}

type home struct {
	Kinds          []string
	Server         string
	MaxUpload      int64
	MaxUploadText  string
	AnalyseLocally string
}

// A look is the templates, and the policy that lets their inline style and script run and nothing else.
// Inline, they need no address that is open before signing in.
type look struct {
	templates *template.Template
	policy    string
}

var theLook = sync.OnceValue(func() look {
	// A browser drops carriage returns before it takes a hash.
	style, script := strings.ReplaceAll(render.HTMLStyle()+ownStyle, "\r", ""), web.Bundle(scriptFiles, "assets/*.js")
	functions := template.FuncMap{
		"assets": func() template.HTML {
			return template.HTML("<style>" + style + `</style><script type="module">` + script + "</script>")
		},
		"plain":  render.Plain,
		"frame":  render.FrameHTML,
		"ago":    humanize.Time,
		"moment": func(t time.Time) string { return t.Format(momentLayout) },
		"tags":   tagsOf,
		"number": func(n int) string { return humanize.Comma(int64(n)) },
		"count": func(n int, noun string) string {
			return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
		},
		"less": func(a, b int) int { return a - b },
	}
	return look{
		template.Must(template.New("").Funcs(functions).ParseFS(templateFiles, "template/*.html")),
		"default-src 'none'; script-src " + hashOf(script) + "; style-src " + hashOf(style) + "; img-src data:; connect-src 'self'; " +
			"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
	}
})

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (p *Pages) show(w http.ResponseWriter, r *http.Request, status int, name string, v view) error {
	role := p.guard.Role(r)
	v.Root, v.Address = rootOf(r), addressOf(r)
	v.SignedIn, v.MayWrite = p.guard.HasToken() && role != access.Stranger, role == access.Writer
	var page bytes.Buffer
	if err := theLook().templates.ExecuteTemplate(&page, name, v); err != nil {
		return err
	}
	w.Header().Set("Content-Security-Policy", theLook().policy)
	api.Write(w, status, htmlType, page.Bytes())
	return nil
}

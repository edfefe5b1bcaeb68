package server

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"taskdump/internal/server/access"
	"taskdump/internal/server/api"
	"taskdump/internal/server/intake"
	"taskdump/internal/server/pages"
	"taskdump/internal/server/refusal"
	"taskdump/internal/server/store"
)

// A router takes every request through the same steps: headers, guard, handler, refusal, record.
type router struct {
	mux      *http.ServeMux
	prefix   string // the path of the base URL, which a proxy may or may not take off
	guard    *access.Guard
	meter    *meter
	log      *slog.Logger
	patience time.Duration

	machineRoutes []refusal.Route // those that openapi.yaml describes
}

type refuser func(http.ResponseWriter, *http.Request, *refusal.Error)

func newRouter(config Config, site access.Site, db *store.Store, uploads *intake.Intake) *router {
	t := &router{
		mux: http.NewServeMux(), guard: access.NewGuard(site, access.Tokens{Write: config.Token, Read: config.ReadToken}),
		meter: newMeter(db, uploads), log: config.Log, patience: config.Limits.Patience,
	}
	if site.Base != nil {
		t.prefix = site.Base.Path
	}
	t.machineRoutes = append((&api.API{Store: db, Intake: uploads, Site: site, Stored: t.meter.stored}).Routes(),
		refusal.Route{Pattern: "GET /metrics", Handle: t.meter.serve},
		refusal.Route{Pattern: "GET /healthz", Handle: health(db), Open: true})
	browser := pages.New(db, t.guard, site, uploads.MaxUpload())
	t.add(browser.RefuseData, t.machineRoutes...)
	t.add(browser.RefuseData, refusal.Route{Pattern: "/api/", Handle: t.unknown})
	t.add(browser.Refuse, browser.Routes()...)
	t.add(browser.Refuse, refusal.Route{Pattern: "/", Handle: t.unknown})
	return t
}

func (t *router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy":      "default-src 'none'; frame-ancestors 'none'", // Pages widen it.
		"Cache-Control":                "no-store",
		"Cross-Origin-Opener-Policy":   "same-origin",
		"Cross-Origin-Resource-Policy": "same-origin",
		"Referrer-Policy":              "same-origin", // With no-referrer, a form's Origin would be null.
		"X-Content-Type-Options":       "nosniff",
	} {
		w.Header().Set(name, value)
	}
	switch {
	case t.prefix != "" && r.URL.Path == t.prefix:
		http.Redirect(w, r, t.prefix+"/", http.StatusTemporaryRedirect)
	case t.prefix != "" && strings.HasPrefix(r.URL.Path, t.prefix+"/"):
		http.StripPrefix(t.prefix, t.mux).ServeHTTP(w, r)
	default:
		t.mux.ServeHTTP(w, r)
	}
}

func (t *router) add(refuse refuser, routes ...refusal.Route) {
	for _, route := range routes {
		t.mux.HandleFunc(route.Pattern, func(inner http.ResponseWriter, r *http.Request) {
			start, w := time.Now(), &response{ResponseWriter: inner, status: http.StatusOK, patience: t.patience}
			err := t.guard.Admit(r, route)
			if err == nil {
				err = recoverPanic(route.Handle, w, r)
			}
			if err != nil {
				t.refuse(w, r, refusal.Of(err), refuse)
			}
			took := time.Since(start)
			t.meter.served(route.Pattern, w.status, took)
			// The log has no path, header or message: an id opens a report, and the rest can hold anything.
			if r.Method != http.MethodGet || err != nil {
				t.log.Info("request", "route", route.Pattern, "status", w.status, "took", took.Round(time.Millisecond), "from", r.RemoteAddr)
			}
			if err != nil && r.ContentLength != 0 {
				linger(w, r)
			}
		})
	}
}

// recoverPanic makes a bug a 500 that is counted and logged. Left to net/http, it would look like a lost connection.
func recoverPanic(handle refusal.Handler, w http.ResponseWriter, r *http.Request) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			err = fmt.Errorf("panic: %v\n%s", bug, debug.Stack())
		}
	}()
	return handle(w, r)
}

func (t *router) refuse(w http.ResponseWriter, r *http.Request, refused *refusal.Error, write refuser) {
	if refused.Cause != nil {
		t.log.Error("failed", "route", r.Pattern, "error", refused.Cause)
	}
	refused.SetHeaders(w.Header())
	if r.ContentLength != 0 {
		w.Header().Set("Connection", "close") // The rest of the body is not wanted.
	}
	write(w, r, refused)
}

// linger reads on for a moment. To close on a client that is still sending resets the connection,
// and the client would see that in place of the answer.
func linger(w http.ResponseWriter, r *http.Request) {
	conn := http.NewResponseController(w)
	if conn.Flush() == nil && conn.SetReadDeadline(time.Now().Add(2*time.Second)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

// unknown stands behind the guard, where the mux's own answers would not.
func (t *router) unknown(w http.ResponseWriter, r *http.Request) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
		if _, pattern := t.mux.Handler(&http.Request{Method: method, URL: r.URL}); strings.HasPrefix(pattern, method) {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		return refusal.New(http.StatusNotFound, "there is nothing at this address; check that the link is whole, or send an upload to POST %s", api.ReportsPath)
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return refusal.New(http.StatusMethodNotAllowed, "this address takes %s; uploads go to POST %s", strings.Join(allowed, " or "), api.ReportsPath)
}

func health(db *store.Store) refusal.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := db.Health(r.Context()); err != nil {
			refused := refusal.Busy(http.StatusServiceUnavailable, "the store cannot be read")
			if errors.Is(err, store.ErrDamaged) {
				refused.Message = "the database is damaged; delete the report that the server's log names, or restore a backup"
			}
			refused.Cause = err
			return refused
		}
		api.Write(w, http.StatusOK, "text/plain; charset=utf-8", []byte("ok\n"))
		return nil
	}
}

// A response notes its status, and gives up on a client that does not read.
type response struct {
	http.ResponseWriter
	status   int
	patience time.Duration
}

func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *response) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Write(body []byte) (written int, err error) {
	for piece := range slices.Chunk(body, 256<<10) {
		if err := http.NewResponseController(w).SetWriteDeadline(time.Now().Add(w.patience)); err != nil {
			return written, err
		}
		n, err := w.ResponseWriter.Write(piece)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

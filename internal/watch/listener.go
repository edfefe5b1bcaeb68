package watch

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"taskdump/internal/server/access"
	"taskdump/internal/server/api"
	"taskdump/internal/server/refusal"
	"taskdump/report/render"
)

const (
	maxWebhook      = 4 << 20
	requestPatience = 30 * time.Second
	plainText       = "text/plain; charset=utf-8"
)

func listen(config Config) (*net.TCPListener, error) {
	// The name is resolved once, so that what is checked is what is bound.
	address, err := net.ResolveTCPAddr("tcp", config.Addr)
	if err != nil {
		return nil, fmt.Errorf("--addr: %w", err)
	}
	if config.Token == "" && !address.IP.IsLoopback() {
		return nil, fmt.Errorf("%s is not a loopback address: set TASKDUMP_WATCH_TOKEN to serve other machines", config.Addr)
	}
	return net.ListenTCP("tcp", address)
}

func reportPath(incident string) string {
	return "/" + incidentsFolder + "/" + incident + "/" + htmlFile
}

func (w *Watcher) serve(listener *net.TCPListener) (stop func()) {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if name, err := os.Hostname(); err == nil && net.ParseIP(host).IsUnspecified() {
		host = name
	}
	w.url = "http://" + net.JoinHostPort(host, port)
	server := &http.Server{
		Handler: w.routes(), ReadHeaderTimeout: requestPatience, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(w.Log.Handler(), slog.LevelWarn),
	}
	go func() { _ = server.Serve(listener) }() // It ends only when it is closed.
	return func() { _ = server.Close() }       // Its only error is the listener's.
}

func (w *Watcher) routes() http.Handler {
	guard, mux := access.NewGuard(access.Site{}, access.Tokens{Write: w.Token}), http.NewServeMux()
	for _, route := range []refusal.Route{
		{Pattern: "GET /healthz", Handle: func(out http.ResponseWriter, _ *http.Request) error { return say(out, "ok") }, Open: true},
		{Pattern: "GET /metrics", Handle: w.serveMetrics},
		{Pattern: "GET " + reportPath("{name}"), Handle: w.serveReport},
		{Pattern: "POST /webhook", Handle: w.serveWebhook},
		{Pattern: "POST /capture", Handle: w.serveCapture},
	} {
		mux.HandleFunc(route.Pattern, func(out http.ResponseWriter, r *http.Request) {
			if _, token, ok := r.BasicAuth(); ok { // as a browser sends it that follows an alert's link
				r.Header.Set("Authorization", "Bearer "+token)
			}
			err := guard.Admit(r, route)
			if err == nil {
				err = route.Handle(out, r)
			}
			if err != nil {
				refuse(out, refusal.Of(err))
			}
		})
	}
	return mux
}

func refuse(out http.ResponseWriter, refused *refusal.Error) {
	if refused.SetHeaders(out.Header()); refused.Status == http.StatusUnauthorized {
		out.Header().Add("WWW-Authenticate", `Basic realm="taskdump watch: the token is the password"`)
	}
	http.Error(out, strings.ReplaceAll(refused.Message, "TASKDUMP_TOKEN", "TASKDUMP_WATCH_TOKEN"), refused.Status)
}

func say(out http.ResponseWriter, text string) error {
	api.Write(out, http.StatusOK, plainText, []byte(text+"\n"))
	return nil
}

func (w *Watcher) serveMetrics(out http.ResponseWriter, _ *http.Request) error {
	var text bytes.Buffer
	w.writeMetrics(&text)
	api.Write(out, http.StatusOK, "text/plain; version=0.0.4; charset=utf-8", text.Bytes())
	return nil
}

func (w *Watcher) serveReport(out http.ResponseWriter, r *http.Request) error {
	content, err := w.ledger.read(r.PathValue("name"), htmlFile)
	if err != nil {
		return refusal.New(http.StatusNotFound, "there is no such incident; it may have been deleted")
	}
	out.Header().Set("Content-Security-Policy", "frame-ancestors 'none'") // The page has the rest of its policy.
	api.Write(out, http.StatusOK, "text/html; charset=utf-8", content[htmlFile])
	return nil
}

var errNotWatched = refusal.New(http.StatusNotFound, "no target that is watched has that instance or service")

// serveWebhook takes the notifications of Alertmanager. It answers at once, since that would send them again.
func (w *Watcher) serveWebhook(out http.ResponseWriter, r *http.Request) error {
	var notification struct {
		Alerts []struct {
			Status string
			Labels map[string]string
		}
	}
	_ = http.NewResponseController(out).SetReadDeadline(time.Now().Add(requestPatience)) // Every real connection has one.
	if json.NewDecoder(io.LimitReader(r.Body, maxWebhook)).Decode(&notification) != nil || notification.Alerts == nil {
		return refusal.New(http.StatusBadRequest, "this is not a notification of Alertmanager")
	}
	all, asked, wanted := w.following(), map[string]bool{}, false
	for _, one := range notification.Alerts {
		// Our own alerts would start captures for as long as they fire.
		if one.Status == "resolved" || strings.HasPrefix(one.Labels["alertname"], "Taskdump") {
			continue
		}
		wanted = true
		for _, f := range named(all, one.Labels["instance"], one.Labels["service"], one.Labels["job"]) {
			f.asked.Store(true)
			asked[f.Name()] = true
		}
	}
	if wanted && len(asked) == 0 {
		return errNotWatched
	}
	return say(out, "to be captured: "+render.Plain(strings.Join(slices.Sorted(maps.Keys(asked)), ", ")))
}

// serveCapture answers once the captures are over, which lets a preStop hook hold the process until then.
func (w *Watcher) serveCapture(out http.ResponseWriter, r *http.Request) error {
	followers, query := w.following(), r.URL.Query()
	if len(query) > 0 {
		followers = named(followers, query.Get("instance"), query.Get("service"))
	}
	if len(followers) == 0 {
		return errNotWatched
	}
	outcomes, status := make([]string, len(followers)), http.StatusOK
	errs := make([]error, len(followers))
	var running sync.WaitGroup
	for i, f := range followers {
		running.Go(func() { errs[i] = f.captureNow(r.Context()) })
	}
	running.Wait()
	for i, f := range followers {
		if outcomes[i] = f.Name() + ": captured"; errs[i] != nil {
			outcomes[i], status = f.Name()+": "+errs[i].Error(), http.StatusBadGateway
		}
		outcomes[i] = render.Plain(outcomes[i]) + "\n"
	}
	api.Write(out, status, plainText, []byte(strings.Join(outcomes, "")))
	return nil
}

func (f *follower) captureNow(ctx context.Context) error {
	answer := make(chan error, 1)
	select {
	case f.requests <- answer:
		return <-answer
	case <-f.done:
		return errNotWatched
	case <-ctx.Done():
		return ctx.Err()
	}
}

// named picks among the targets that are watched, so no request can have anything else fetched.
// An alert's instance is where its metrics come from, which is often another port of the same host.
func named(all []*follower, instance string, services ...string) []*follower {
	host, _, err := net.SplitHostPort(instance)
	if err != nil {
		host = instance
	}
	ofService := func(f *follower) bool { return slices.Contains(services, f.Service) }
	onHost := func(f *follower) bool { return host != "" && f.Host() == host }
	for _, test := range []func(*follower) bool{
		func(f *follower) bool { return f.Name() == instance },
		func(f *follower) bool { return onHost(f) && ofService(f) },
		onHost,
		func(f *follower) bool { return ofService(f) && (instance == "" || isLocal(f.Host())) },
	} {
		if found := slices.DeleteFunc(slices.Clone(all), func(f *follower) bool { return !test(f) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// isLocal reports whether a target is on this machine, which others know by a name that we do not.
func isLocal(host string) bool {
	return host == "" || host == "localhost" || net.ParseIP(host).IsLoopback()
}

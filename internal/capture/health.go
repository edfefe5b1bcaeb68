package capture

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A HealthURL says whether a process is well. It may leave out the host, and the port too, which are then a target's.
type HealthURL struct{ url url.URL }

// ParseHealthURL takes /PATH, :PORT/PATH or a whole URL. An error never quotes it.
func ParseHealthURL(text string) (*HealthURL, error) {
	if strings.HasPrefix(text, ":") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err == nil && (IsURL(text) && u.Host != "" || u.Scheme == "" && u.Host == "" && strings.HasPrefix(u.Path, "/")) {
		return &HealthURL{*u}, nil
	}
	return nil, errors.New("give a path such as /healthz, a port and path such as :8080/healthz, or a URL")
}

// NeedsServer reports whether it is only a path, which a process without a URL cannot complete.
func (h *HealthURL) NeedsServer() bool { return h.url.Host == "" }

// Check fails unless the answer is a success or a redirect, which is not followed. The header and the
// target's credentials go only to the target's own server.
func (h *HealthURL) Check(ctx context.Context, t Target, header http.Header, timeout time.Duration) error {
	server := h.url
	switch {
	case h.NeedsServer():
		server.Scheme, server.Host, server.User = t.url.Scheme, t.url.Host, t.url.User
		server.RawQuery = strings.Trim(t.url.RawQuery+"&"+server.RawQuery, "&")
		t.url = &server
	case server.Hostname() == "":
		var host string
		if t.url != nil {
			host = t.url.Hostname()
		}
		server.Host = net.JoinHostPort(cmp.Or(host, "127.0.0.1"), server.Port())
		t.url, header = &server, nil
	default:
		t, header = Target{url: &server}, nil
	}
	c := t.client(header)
	defer c.http.CloseIdleConnections() // A server that accepts no more connections is not well.
	err := c.get(ctx, request{path: cmp.Or(server.Path, "/"), timeout: timeout}, func(io.Reader) error { return nil })
	if refused, ok := errors.AsType[*refusal](err); ok && refused.status < http.StatusBadRequest {
		return nil
	}
	return err
}

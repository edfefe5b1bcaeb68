package capture

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"time"
)

// A client makes requests to one server, and to no other.
type client struct {
	http   http.Client
	server url.URL
	header http.Header
}

func newClient(server *url.URL, header http.Header) *client {
	transport := &http.Transport{ForceAttemptHTTP2: true}
	// A proxy can read all of a plain request, and nothing of one that goes through TLS.
	if secretless := len(header) == 0 && server.User == nil && server.RawQuery == ""; secretless || server.Scheme == "https" {
		transport.Proxy = http.ProxyFromEnvironment
	}
	cookies, _ := cookiejar.New(nil) // It cannot fail. A load balancer keeps a client with one instance by them.
	return &client{http.Client{Transport: transport, Jar: cookies, CheckRedirect: checkRedirect}, *server, header}
}

// client connects to the target's own address, if it is one of several behind a name.
func (t Target) client(header http.Header) *client {
	c := newClient(t.url, header)
	if t.address.IsValid() {
		transport := c.http.Transport.(*http.Transport)
		transport.Proxy = nil // It would choose an address itself.
		transport.DialContext = func(ctx context.Context, network, named string) (net.Conn, error) {
			_, port, _ := net.SplitHostPort(named)
			return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(t.address.String(), port))
		}
	}
	return c
}

// checkRedirect lets a server move an endpoint, but not off its own address, and not to another endpoint.
func checkRedirect(next *http.Request, via []*http.Request) error {
	const most = 5
	from, to := via[len(via)-1].URL, next.URL
	if len(via) > most || to.Scheme != from.Scheme || to.Host != from.Host || path.Base(to.Path) != path.Base(from.Path) {
		return http.ErrUseLastResponse
	}
	if to.User == nil {
		to.User = from.User
	}
	return nil
}

// A refusal is an answer that is not the one asked for.
type refusal struct {
	path   string
	status int
	reason string
}

func (r *refusal) Error() string { return r.path + " " + r.reason }

func refusalOf(path string, response *http.Response) *refusal {
	r := &refusal{path, response.StatusCode, fmt.Sprintf("answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))}
	if to, err := response.Location(); err == nil {
		r.reason = fmt.Sprintf("redirects to %s://%s%s, which is not followed: name that address if you trust it, or log in with --header",
			to.Scheme, to.Host, to.EscapedPath())
	} else if r.status == http.StatusUnauthorized || r.status == http.StatusForbidden {
		r.reason += ": give valid credentials with --header"
	}
	return r
}

// A request is one GET.
type request struct {
	path    string
	query   string
	accept  string
	timeout time.Duration
}

// get passes the body of a 200 answer to read. No error holds the URL's credentials or query.
func (c *client) get(ctx context.Context, r request, read func(io.Reader) error) error {
	address := c.server
	if address.Path = r.path; address.RawQuery != "" && r.query != "" {
		address.RawQuery += "&"
	}
	address.RawQuery += r.query
	header := http.Header{"User-Agent": {"taskdump"}, "Accept": {cmp.Or(r.accept, "*/*")}}
	maps.Copy(header, c.header)
	header.Del("Accept-Encoding") // The transport undoes only an encoding that it asked for itself.

	return within(ctx, r.timeout, func(ctx context.Context) error {
		get := &http.Request{Method: http.MethodGet, URL: &address, Header: header, Host: header.Get("Host")}
		response, err := c.http.Do(get.WithContext(ctx))
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			return withURL.Err
		} else if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }() // Nothing was written.
		if response.StatusCode != http.StatusOK {
			return refusalOf(r.path, response)
		}
		return read(response.Body)
	})
}

// maxInMemory is far above any profile, which has one record for each distinct stack.
const maxInMemory = 64 << 20

func (c *client) bytes(ctx context.Context, r request) ([]byte, error) {
	var body bytes.Buffer
	err := c.get(ctx, r, func(from io.Reader) error { return copyAtMost(&body, from, maxInMemory) })
	return body.Bytes(), err
}

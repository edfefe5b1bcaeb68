// Package upload sends dumps to a server: compressed as they are read, and again if that fails.
package upload

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"taskdump/internal/server/api"
	"taskdump/internal/server/store"
)

// A Client uploads to one server, and shows its token to no other.
type Client struct {
	Server *url.URL
	Token  string
	Roots  *x509.CertPool // nil for the system's

	Retries int           // further attempts after the first
	Backoff time.Duration // the first pause; each is twice the last
	Stall   time.Duration // how long an attempt may make no progress

	Progress func(sent int64)                       // is told the bytes read so far in this attempt
	Retrying func(cause error, pause time.Duration) // is told of each failure that is not the last
}

const longestPause = time.Minute

// A passing failure may be gone by the next attempt.
type passing struct {
	error
	retryAfter time.Duration
}

// Send uploads a bundle. All attempts carry one idempotency key, so they make one report at most.
func (c *Client) Send(ctx context.Context, bundle *Bundle, tags store.Tags) (*api.Created, error) {
	key, backoff := rand.Text(), c.Backoff
	for retries := c.Retries; ; retries-- {
		created, err := c.attempt(ctx, bundle, tags, key)
		failure, ok := errors.AsType[passing](err)
		if !ok || retries <= 0 || ctx.Err() != nil {
			return created, err
		}
		pause := min(max(backoff, failure.retryAfter), longestPause)
		c.Retrying(err, pause)
		select {
		case <-time.After(pause):
			backoff = min(2*backoff, longestPause)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Client) attempt(ctx context.Context, bundle *Bundle, tags store.Tags, key string) (*api.Created, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.Stall, func() { cancel(passing{error: fmt.Errorf("the server did nothing for %s", c.Stall)}) })
	defer watchdog.Stop()

	body, feed := io.Pipe()
	fed := make(chan struct{})
	defer func() {
		_ = body.Close() // It has no error, and ends the feeding.
		<-fed
	}()
	go func() {
		defer close(fed)
		err := bundle.encode(feed, key, func(sent int64) {
			watchdog.Reset(c.Stall)
			c.Progress(sent)
		})
		if err != nil && !errors.Is(err, io.ErrClosedPipe) {
			cancel(err) // A file could not be read, which no retry will mend.
		}
		feed.CloseWithError(err)
	}()

	request, err := c.request(ctx, body, tags, key)
	if err != nil {
		return nil, err
	}
	// Unlike a Client, a Transport follows no redirect.
	response, err := c.transport().RoundTrip(request)
	if err != nil {
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
			return nil, fmt.Errorf("%w; name the server's authority with --ca-cert", err)
		} else if _, plain := errors.AsType[tls.RecordHeaderError](err); plain {
			return nil, errors.New("the server does not speak TLS; use http://")
		} else if cause := context.Cause(ctx); cause != nil {
			return nil, cause
		}
		return nil, passing{error: err}
	}
	defer response.Body.Close()
	return read(response)
}

func (c *Client) request(ctx context.Context, body io.Reader, tags store.Tags, key string) (*http.Request, error) {
	query := url.Values{"service": {tags.Service}, "incident": {tags.Incident}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Server.String()+api.ReportsPath+"?"+query.Encode(), body)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{
		"Accept":           {"application/json"},
		"Content-Encoding": {"zstd"},
		"Content-Type":     {"multipart/form-data; boundary=" + key},
		"Expect":           {"100-continue"}, // A server that refuses gets none of the dump.
		"Idempotency-Key":  {key},
		"User-Agent":       {"taskdump"},
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	return request, nil
}

func (c *Client) transport() *http.Transport {
	const connecting = 10 * time.Second
	t := &http.Transport{
		DialContext:           (&net.Dialer{Timeout: connecting}).DialContext,
		TLSClientConfig:       &tls.Config{RootCAs: c.Roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:   connecting,
		ExpectContinueTimeout: 2 * time.Second,
		DisableKeepAlives:     true,
	}
	if c.Server.Scheme == "https" {
		t.Proxy = http.ProxyFromEnvironment // Over plain HTTP, a proxy would see the token.
	}
	return t
}

func read(response *http.Response) (*api.Created, error) {
	text, err := io.ReadAll(io.LimitReader(response.Body, 64<<20))
	var answer struct {
		api.Created
		api.Failure
	}
	_ = json.Unmarshal(text, &answer) // A proxy answers in any form, and then the status must do.
	cause := errors.New("the server answered " + response.Status)
	if answer.Error != "" {
		cause = fmt.Errorf("%s (%d)", answer.Error, response.StatusCode)
	}
	retried := []int{
		http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}
	switch status := response.StatusCode; {
	case status == http.StatusCreated && answer.URL != "":
		return &answer.Created, nil
	case status == http.StatusCreated && err != nil:
		return nil, passing{error: fmt.Errorf("the answer was cut short: %w", err)}
	case slices.Contains(retried, status):
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // Without it, the backoff decides.
		return nil, passing{cause, time.Duration(seconds) * time.Second}
	case status == http.StatusUnauthorized:
		return nil, errors.New("the server asks for its token: TASKDUMP_TOKEN is unset or wrong (401)")
	case status == http.StatusConflict:
		return nil, errors.New("a file changed between two attempts; the server has the report of the first (409)")
	case response.Header.Get("Location") != "":
		return nil, fmt.Errorf("%w and points to %s; the token goes only to the server that TASKDUMP_SERVER names", cause, response.Header.Get("Location"))
	case answer.Error == "":
		return nil, fmt.Errorf("%w; is TASKDUMP_SERVER the address of taskdump serve?", cause)
	}
	return nil, cause
}

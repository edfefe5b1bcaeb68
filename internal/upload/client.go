package upload

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"taskdump/internal/server/api"
)

// A Client uploads to one server, and shows its token to no other.
type Client struct {
	Server *url.URL
	Token  string
	Roots  *x509.CertPool // nil for the system's

	Retries int           // further attempts after the first
	Backoff time.Duration // the first pause; each is twice the last
	Stall   time.Duration // how long an attempt may make no progress

	// KeyByContent makes one report of uploads with the same content and tags, from any run of the program.
	KeyByContent bool

	Progress func(sent int64)                       // is told the bytes sent so far in this attempt
	Retrying func(cause error, pause time.Duration) // is told of each failure that is not the last
}

const longestPause = time.Minute

const wrongAddress = "is TASKDUMP_SERVER the address of taskdump serve?"

// A transient failure may be gone by the next attempt.
type transient struct {
	error
	retryAfter time.Duration
}

// A call is a request that can be repeated.
type call struct {
	method, path string
	header       http.Header
	body         []byte
	success      int           // the status
	failures     map[int]error // what a status means for this call, if not the usual
}

// do decodes the answer into the value that answer points to. isOurs then says whether it came from taskdump serve.
func (c *Client) do(ctx context.Context, call call, answer any, isOurs func() bool) error {
	backoff := c.Backoff
	for retries := c.Retries; ; retries-- {
		text, err := c.attempt(ctx, call)
		if err == nil && (json.Unmarshal(text, answer) != nil || !isOurs()) {
			return errors.New("the answer is not taskdump's; " + wrongAddress)
		}
		failure, ok := errors.AsType[transient](err)
		if !ok || retries <= 0 || ctx.Err() != nil {
			return err
		}
		pause := min(max(backoff, failure.retryAfter), longestPause)
		c.Retrying(err, pause)
		select {
		case <-time.After(pause):
			backoff = min(2*backoff, longestPause)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *Client) attempt(ctx context.Context, call call) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.Stall, func() { cancel(transient{error: fmt.Errorf("the server did nothing for %s", c.Stall)}) })
	defer watchdog.Stop()

	request, err := c.request(ctx, call, func(sent int64) {
		watchdog.Reset(c.Stall)
		c.Progress(sent)
	})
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
		return nil, transient{error: err}
	}
	defer response.Body.Close()
	if err := call.failures[response.StatusCode]; err != nil {
		return nil, err
	}
	return read(response, call.success)
}

// A countedBody tells how much of it has been read.
type countedBody struct {
	content *bytes.Reader
	tell    func(int64)
}

func (b countedBody) Read(p []byte) (int, error) {
	n, err := b.content.Read(p)
	b.tell(b.content.Size() - int64(b.content.Len()))
	return n, err
}

func (c *Client) request(ctx context.Context, call call, progress func(sent int64)) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, call.method, c.Server.String()+call.path, nil)
	if err != nil {
		return nil, err
	}
	if call.body != nil {
		request.Body, request.ContentLength = io.NopCloser(countedBody{bytes.NewReader(call.body), progress}), int64(len(call.body))
	}
	request.Header = http.Header{"Accept": {"application/json"}, "User-Agent": {"taskdump"}}
	maps.Copy(request.Header, call.header)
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

func read(response *http.Response, success int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(response.Body, 64<<20))
	var answer api.Failure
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
	case status == success && err == nil:
		return text, nil
	case status == success:
		return nil, transient{error: fmt.Errorf("the answer was cut short: %w", err)}
	case slices.Contains(retried, status):
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // Without it, the backoff decides.
		return nil, transient{cause, time.Duration(seconds) * time.Second}
	case status == http.StatusUnauthorized:
		return nil, errors.New("the server asks for its token: TASKDUMP_TOKEN is unset or wrong (401)")
	case status == http.StatusPreconditionFailed && answer.Error != "":
		return nil, ErrSettingsChanged
	case status == http.StatusNotFound && answer.Error != "":
		return nil, errors.New("the server takes no reports at this address (404): upgrade it, or check the path in TASKDUMP_SERVER")
	case response.Header.Get("Location") != "":
		return nil, fmt.Errorf("%w and points to %s; the token goes only to the server that TASKDUMP_SERVER names", cause, response.Header.Get("Location"))
	case answer.Error == "":
		return nil, fmt.Errorf("%w; %s", cause, wrongAddress)
	}
	return nil, cause
}

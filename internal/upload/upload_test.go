package upload

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"taskdump/internal/server"
	"taskdump/internal/server/api"
	"taskdump/internal/server/intake"
	st "taskdump/internal/server/servertest"
	"taskdump/internal/server/store"
	"taskdump/internal/settings"
)

func serve(t *testing.T, analysis settings.Analysis) (address string) {
	ctx, stop := context.WithCancel(context.Background())
	s := st.Must(server.Listen(ctx, server.Config{
		Addr: "127.0.0.1:0", DataDir: t.TempDir(), Limits: intake.DefaultLimits(), Analysis: analysis, Log: slog.New(slog.DiscardHandler),
	}))
	served := make(chan error)
	go func() { served <- s.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		st.Must(0, <-served)
	})
	return s.URL()
}

func clientOf(address string) *Client {
	return &Client{
		Server: st.Must(url.Parse(address)), Token: "secret", Retries: 5, Backoff: time.Millisecond, Stall: time.Minute,
		Progress: func(int64) {}, Retrying: func(error, time.Duration) {},
	}
}

// send uploads a report that was made with the settings of the server at address.
func send(t *testing.T, c *Client, address string, tags store.Tags) (*api.Created, error) {
	made := st.Must(clientOf(address).Settings(t.Context()))
	return c.Send(t.Context(), st.Analyze(t, made.Options, st.Fixture("go-fleet-outlier")), made, tags)
}

// inFront returns a proxy that lets meddle have each attempt. It is given the real server's handler.
func inFront(t *testing.T, address string, meddle func(attempt int, w http.ResponseWriter, r *http.Request, behind http.Handler)) string {
	var attempts atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		meddle(int(attempts.Add(1)), w, r, httputil.NewSingleHostReverseProxy(st.Must(url.Parse(address))))
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestRetriesMakeOneReport(t *testing.T) {
	address := serve(t, settings.Analysis{})
	client := clientOf(inFront(t, address, func(attempt int, w http.ResponseWriter, r *http.Request, behind http.Handler) {
		switch attempt {
		case 1:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			st.Must(io.CopyN(io.Discard, r.Body, 100))
			panic(http.ErrAbortHandler)
		case 3:
			behind.ServeHTTP(httptest.NewRecorder(), r) // The report is stored, and the answer is lost.
			panic(http.ErrAbortHandler)
		default:
			behind.ServeHTTP(w, r)
		}
	}))
	var pauses []time.Duration
	client.Retrying = func(_ error, pause time.Duration) { pauses = append(pauses, pause) }
	created := st.Must(send(t, client, address, store.Tags{Service: "a & b"}))
	list := st.Decode[api.List](st.Must(st.Send(http.DefaultClient, http.MethodGet, address+api.ReportsPath, nil)))
	if len(list.Reports) != 1 || list.Reports[0].ID != created.ID || created.Service != "a & b" || len(created.Problems) > 0 || created.Processes < 2 {
		t.Errorf("the answer is %+v, and %d reports are stored", created, len(list.Reports))
	}
	if want := []time.Duration{time.Second, 2 * time.Millisecond, 4 * time.Millisecond}; !reflect.DeepEqual(pauses, want) {
		t.Errorf("the pauses are %v, want %v", pauses, want)
	}
}

func TestAServerThatNowRedactsGetsNoneOfTheReport(t *testing.T) {
	client := clientOf(serve(t, settings.Analysis{Redact: true}))
	client.Progress = func(sent int64) { t.Errorf("%d bytes were sent", sent) }
	if _, err := send(t, client, serve(t, settings.Analysis{}), store.Tags{}); !errors.Is(err, ErrSettingsChanged) {
		t.Errorf("the error is %v", err)
	}
}

func TestFailures(t *testing.T) {
	address := serve(t, settings.Analysis{})
	elsewhere := inFront(t, address, func(int, http.ResponseWriter, *http.Request, http.Handler) { t.Error("a redirect was followed") })
	for status, c := range map[int]struct {
		attempts int32
		cause    string
	}{
		http.StatusTemporaryRedirect:   {1, "points to " + elsewhere},
		http.StatusUnauthorized:        {1, "TASKDUMP_TOKEN"},
		http.StatusOK:                  {1, "is TASKDUMP_SERVER the address"},
		http.StatusCreated:             {1, "is TASKDUMP_SERVER the address"},
		http.StatusInsufficientStorage: {1, "507"},
		http.StatusBadGateway:          {6, "502"},
	} {
		var attempts atomic.Int32
		client := clientOf(inFront(t, address, func(_ int, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			if attempts.Add(1); status == http.StatusTemporaryRedirect {
				w.Header().Set("Location", elsewhere)
			}
			w.WriteHeader(status)
		}))
		if _, err := send(t, client, address, store.Tags{}); err == nil || !strings.Contains(err.Error(), c.cause) || attempts.Load() != c.attempts {
			t.Errorf("status %d gives %v after %d attempts", status, err, attempts.Load())
		}
	}
}

func TestAServerOfAnotherReleaseIsNamedBeforeAnyWork(t *testing.T) {
	for cause, answer := range map[string]struct {
		status int
		body   string
	}{
		"upgrade it":           {http.StatusNotFound, `{"error": "there is nothing at this address"}`},
		"reports of schema 99": {http.StatusOK, `{"schema": 99, "digest": "1"}`},
		"is not taskdump's":    {http.StatusOK, `{}`},
	} {
		client := clientOf(inFront(t, "", func(_ int, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			api.Write(w, answer.status, "application/json", []byte(answer.body))
		}))
		if _, err := client.Settings(t.Context()); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gives %v", answer.body, err)
		}
	}
}

func TestAServerThatHangsIsGivenUp(t *testing.T) {
	client := clientOf(inFront(t, "", func(_ int, _ http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	client.Retries, client.Stall = 1, 50*time.Millisecond
	_, err := send(t, client, serve(t, settings.Analysis{}), store.Tags{})
	if _, retried := errors.AsType[transient](err); !retried || !strings.Contains(err.Error(), "did nothing") {
		t.Errorf("the error is %v", err)
	}
}

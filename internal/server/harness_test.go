package server

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"mime/multipart"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"taskdump/internal/server/api"
	"taskdump/internal/server/intake"
	st "taskdump/internal/server/servertest"
)

const (
	reports = api.ReportsPath
	token   = "a-token-that-is-long-enough"
	bearer  = "Authorization: Bearer " + token
	html    = "Accept: text/html"
)

// A running server is on loopback, and ends with its test.
type running struct {
	*Server
	t      *testing.T
	client *http.Client
	log    *bytes.Buffer // to be read once stop has returned
	stop   func()
}

func start(t *testing.T, adjust ...func(*Config)) *running {
	t.Helper()
	s := &running{t: t, log: &bytes.Buffer{}}
	config := Config{
		Addr: "127.0.0.1:0", DataDir: t.TempDir(), Drain: time.Minute,
		Limits: intake.DefaultLimits(), Log: slog.New(slog.NewTextHandler(s.log, nil)),
	}
	for _, change := range adjust {
		change(&config)
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.Server = st.Must(Listen(ctx, config))
	s.client = &http.Client{Transport: &http.Transport{}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	served := make(chan error)
	go func() { served <- s.Serve(ctx) }()
	s.stop = sync.OnceFunc(func() {
		s.client.CloseIdleConnections()
		cancel()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(s.stop)
	return s
}

func withToken(c *Config) { c.Token = token }

// do makes a request, and checks the answer against the OpenAPI description.
func (s *running) do(method, path string, body io.Reader, headers ...string) st.Answer {
	s.t.Helper()
	answer := st.Must(st.Send(s.client, method, s.URL()+path, body, headers...))
	checkDescribed(s.t, method, path, answer)
	return answer
}

func (s *running) get(path string, headers ...string) st.Answer {
	s.t.Helper()
	return s.do(http.MethodGet, path, nil, headers...)
}

func (s *running) post(query string, body []byte, headers ...string) st.Answer {
	s.t.Helper()
	return s.do(http.MethodPost, reports+query, bytes.NewReader(body), headers...)
}

func (s *running) upload(query string, body []byte, headers ...string) api.Created {
	s.t.Helper()
	return st.Decode[api.Created](s.post(query, body, headers...).Want(s.t, http.StatusCreated))
}

func (s *running) wantStored(count int64) {
	s.t.Helper()
	if got, _, err := s.store.Size(s.t.Context()); got != count || err != nil {
		s.t.Errorf("%d reports are stored, want %d: %v", got, count, err)
	}
}

func (s *running) awaitLoad(running, waiting int) {
	s.t.Helper()
	st.Eventually(s.t, fmt.Sprintf("%d uploads run and %d wait", running, waiting), func() bool {
		r, w := s.http.Handler.(*router).meter.uploads.Load()
		return r == running && w == waiting
	})
}

// A rawUpload is a request whose body the test sends by hand.
type rawUpload struct {
	*net.TCPConn
	t       *testing.T
	answers *bufio.Reader
}

// begin sends the headers of an upload of length bytes, and then first.
func (s *running) begin(length int, first []byte, headers ...string) rawUpload {
	conn := st.Must(net.Dial("tcp", s.listener.Addr().String())).(*net.TCPConn)
	s.t.Cleanup(func() { _ = conn.Close() })
	lines := append([]string{"POST " + reports + " HTTP/1.1", "Host: localhost", fmt.Sprint("Content-Length: ", length)}, headers...)
	st.Must(conn.Write(append([]byte(strings.Join(lines, "\r\n")+"\r\n\r\n"), first...)))
	return rawUpload{conn, s.t, bufio.NewReader(conn)}
}

func (u rawUpload) answer() st.Answer {
	u.t.Helper()
	response, err := http.ReadResponse(u.answers, nil)
	if err != nil {
		u.t.Fatal(err)
	}
	defer response.Body.Close()
	answer := st.Answer{Status: response.StatusCode, Header: response.Header, Body: st.Must(io.ReadAll(response.Body))}
	if answer.Status != http.StatusContinue {
		checkDescribed(u.t, http.MethodPost, reports, answer)
	}
	return answer
}

// A field of a form is a file if its name begins with @.
type field struct {
	name  string
	value []byte
}

func form(fields ...field) (body []byte, contentType string) {
	var text bytes.Buffer
	w := multipart.NewWriter(&text)
	for _, f := range fields {
		if name, isFile := strings.CutPrefix(f.name, "@"); isFile {
			st.Must(st.Must(w.CreateFormFile("file", name)).Write(f.value))
		} else {
			st.Must(st.Must(w.CreateFormField(name)).Write(f.value))
		}
	}
	err := w.Close()
	return st.Must(text.Bytes(), err), "Content-Type: " + w.FormDataContentType()
}

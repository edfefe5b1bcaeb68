package capture

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
)

// A server is a URL target. Its first snapshot finds out what it is, since an actuator cannot be
// asked that without taking a dump.
type server struct {
	*series
	client *client
	found  source
}

func newServer(s *series) *server {
	return &server{series: s, client: newClient(s.target.url, s.Header)}
}

func (s *server) snapshot(ctx context.Context, m *moment) error {
	if s.found != nil {
		return s.found.snapshot(ctx, m)
	}
	var tried []string
	var telling error
	for _, e := range s.target.endpoints {
		var candidate source = &goServer{series: s.series, client: s.client, folder: path.Dir(e.path)}
		if e.actuator {
			candidate = &actuator{s.series, s.client, e.path}
		}
		err := candidate.snapshot(ctx, m)
		refused, ok := errors.AsType[*refusal](err)
		if !ok || m.files > 0 {
			s.found = candidate
			return err
		}
		// A guarded service refuses the paths that it lacks too, so the others are still worth a try.
		if refused.status != http.StatusNotFound && refused.status != http.StatusOK {
			telling = cmp.Or(telling, err)
		}
		tried = append(tried, e.path)
	}
	return cmp.Or(telling, fmt.Errorf("no dump at %s: Go needs net/http/pprof, and Spring needs threaddump in "+
		"management.endpoints.web.exposure.include", strings.Join(tried, ", ")))
}

func (s *server) watch(ctx context.Context) { s.found.watch(ctx) }

func (s *server) finish(ctx context.Context, last *moment, whole bool) {
	if s.found != nil {
		s.found.finish(ctx, last, whole)
	}
	s.client.http.CloseIdleConnections()
}

// notDump is the refusal of a server that answers any path with a page of its own.
func notDump(path string) *refusal {
	return &refusal{path, http.StatusOK, "answers with something that is not a dump"}
}

// saveIf saves an answer whose first bytes hold a clue to the format that was asked for.
func saveIf(m *moment, name, path string, clues ...string) func(io.Reader) error {
	const headSize = 256
	return func(body io.Reader) error {
		buffered := bufio.NewReader(body)
		head, err := buffered.Peek(headSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		for _, clue := range clues {
			if bytes.Contains(head, []byte(clue)) {
				return m.save(name, buffered)
			}
		}
		return notDump(path)
	}
}

// An actuator is Spring Boot's thread dump endpoint.
type actuator struct {
	*series
	client *client
	path   string
}

func (a *actuator) snapshot(ctx context.Context, m *moment) error {
	a.say("asking for a Spring thread dump; each one pauses the JVM while it searches its heap for lock owners")
	r := request{path: a.path, accept: "application/json", timeout: a.Timeout}
	return a.client.get(ctx, r, saveIf(m, "threaddump.json", a.path, `"threads"`))
}

func (*actuator) watch(context.Context) {}

func (*actuator) finish(context.Context, *moment, bool) {}

package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	return &server{series: s, client: s.target.client(s.Header)}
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
			candidate = &actuator{series: s.series, client: s.client, path: e.path}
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

func (s *server) watch(ctx context.Context) error { return s.found.watch(ctx) }

func (s *server) finish(ctx context.Context, last *moment, how ending) error {
	defer s.client.http.CloseIdleConnections()
	if s.found == nil {
		return nil
	}
	return s.found.finish(ctx, last, how)
}

// notDump is the refusal of a server that answers any path with a page of its own.
func notDump(path string) *refusal {
	return &refusal{path, http.StatusOK, "answers with something that is not a dump"}
}

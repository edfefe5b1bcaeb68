package batch_test

import (
	"bytes"
	"context"
	"io"
	"strings"
	"sync"
	"testing"

	"taskdump/internal/batch"
	. "taskdump/internal/batch/batchtest"
	"taskdump/internal/bucket"
	"taskdump/report"
	"taskdump/report/merge"
	"taskdump/report/render"
)

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func store(t *testing.T, location string) bucket.Store {
	t.Helper()
	s, err := bucket.Open(location)
	Must(t, err)
	return s
}

// A job is a folder of dumps and one for its results.
type job struct {
	*testing.T
	root, out string
}

func newJob(t *testing.T, files Files) job { return job{t, files.Write(t, t.TempDir()), t.TempDir()} }

func (j job) run(options batch.Options) batch.Progress {
	j.Helper()
	done, err := batch.Run(j.Context(), store(j.T, j.root), store(j.T, j.out), options)
	Must(j, err)
	return done
}

func (j job) merge() *report.Report {
	j.Helper()
	r, err := batch.Merge(j.Context(), store(j.T, j.out), merge.Options{})
	Must(j, err)
	return r
}

func (j job) json() string {
	j.Helper()
	var out bytes.Buffer
	Must(j, render.JSON(&out, j.merge()))
	return out.String()
}

func (j job) refusesMerge(parts ...string) {
	j.Helper()
	_, err := batch.Merge(j.Context(), store(j.T, j.out), merge.Options{})
	if err == nil {
		j.Fatal("the merge went through")
	}
	contains(j.T, err.Error(), parts...)
}

// reportOn runs a whole batch and merges it.
func reportOn(t *testing.T, files Files, pattern string) *report.Report {
	t.Helper()
	parsed, err := batch.ParsePattern(pattern)
	Must(t, err)
	j := newJob(t, files)
	j.run(batch.Options{Pattern: parsed})
	return j.merge()
}

// A spy is a store that calls a function before each Open, which fails if that does.
type spy struct {
	bucket.Store
	mutex  sync.Mutex
	before func(key string) error
}

func (s *spy) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.before(key); err != nil {
		return nil, err
	}
	return s.Store.Open(ctx, key)
}

package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnalyzeAndTasksTakeAURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(pprof.Index))
	defer server.Close()
	stdout, stderr := runTaskdump(t, "tasks", server.URL, "--frame", t.Name())
	if !strings.Contains(string(stdout), "live_test.go:") || strings.Contains(stderr, "snapshots") {
		t.Errorf("tasks should show this test in one snapshot:\n%s%s", stdout, stderr)
	}
	stdout, stderr = runTaskdump(t, "analyze", server.URL, "--count=2", "--interval=10ms")
	if !strings.Contains(string(stdout), "2 snapshots") {
		t.Errorf("analyze should take a series:\n%s%s", stdout, stderr)
	}
}

func TestAnalyzeKeepsItsDumpsOnRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(pprof.Index))
	defer server.Close()
	dir := filepath.Join(t.TempDir(), "kept")
	runTaskdump(t, "analyze", server.URL, "--count=2", "--interval=10ms", "--keep", dir)
	if stdout, stderr := runTaskdump(t, "analyze", dir); !strings.Contains(string(stdout), "2 snapshots") {
		t.Errorf("the series should have been kept:\n%s%s", stdout, stderr)
	}
}

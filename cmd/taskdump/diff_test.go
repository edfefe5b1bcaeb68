package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestDiffTakesAReportsLinkAndARunningProcess(t *testing.T) {
	s := newStage(t)
	link := strings.TrimSpace(s.run(t, []string{"upload", "dumps"}))
	target := httptest.NewServer(http.HandlerFunc(pprof.Index))
	defer target.Close()
	args := []string{"diff", link + "#finding-8efc9843", target.URL, "--count=1"}
	if output := s.succeed(t, args, args); !strings.Contains(output, "198 goroutines") || !strings.Contains(output, "after   127.0.0.1") {
		t.Error(output)
	}
	gone, err := s.command(t, []string{"diff", link[:len(link)-8] + "aaaaaaaa", "dumps"}).CombinedOutput()
	if err == nil || !strings.Contains(string(gone), "no such report") {
		t.Errorf("a deleted report gives %v: %s", err, gone)
	}

	s.env = slices.DeleteFunc(s.env, func(variable string) bool { return strings.HasPrefix(variable, "TASKDUMP_SERVER=") })
	unnamed, err := s.command(t, []string{"diff", link, "dumps"}).CombinedOutput()
	if err == nil || !strings.Contains(string(unnamed), "name this server with TASKDUMP_SERVER") {
		t.Errorf("a server that is not the configured one gives %v: %s", err, unnamed)
	}
}

func TestDiffSendsItsTokenOnlyToTheConfiguredServer(t *testing.T) {
	s := newStage(t)
	saved, err := os.ReadFile(filepath.Join(s.dir, "known.json"))
	mustSucceed(t, err)
	const id = "abcdefghijklmnopqrstuvwxyz"
	var sent sync.Map // the Authorization header, by host and path
	var other *httptest.Server
	note := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent.Store("http://"+r.Host+strings.TrimSuffix(r.URL.Path, "/api/v1/reports/"+id), r.Header.Get("Authorization"))
		if strings.HasPrefix(r.URL.Path, "/moved") {
			http.Redirect(w, r, other.URL+"/redirected", http.StatusFound)
			return
		}
		_, _ = w.Write(saved) // The command would say so.
	})
	own := httptest.NewServer(note)
	defer own.Close()
	other = httptest.NewServer(note)
	defer other.Close()

	for _, c := range []struct{ configured, linked, want string }{
		{own.URL + "/ours/", own.URL + "/ours", "Bearer read-token"},
		{own.URL + "/ours", own.URL + "/ours/theirs", ""},
		{own.URL, other.URL, ""},
		{own.URL + "/moved", own.URL + "/moved", "Bearer read-token"},
	} {
		command := s.command(t, []string{"diff", c.linked + "/r/" + id, "dumps", "--server", c.configured, "-H", "Authorization: for the target"})
		command.Env = append(slices.Clone(command.Env), "TASKDUMP_TOKEN=", "TASKDUMP_READ_TOKEN=read-token")
		output, err := command.CombinedOutput()
		if got, asked := sent.Load(c.linked); !asked || got != c.want || (err != nil) != strings.HasSuffix(c.linked, "/moved") {
			t.Errorf("%+v: it sent %q, and ended with %v: %s", c, got, err, output)
		}
	}
	if _, followed := sent.Load(other.URL + "/redirected"); followed {
		t.Error("a redirect was followed")
	}
}

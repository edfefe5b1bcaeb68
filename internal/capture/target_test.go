package capture

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestURL(t *testing.T) {
	const guesses = "/debug/pprof/goroutine /goroutine /actuator/threaddump /threaddump"
	for _, c := range []struct{ text, name, paths string }{
		{"http://127.0.0.1:6060", "127.0.0.1:6060", guesses},
		{"127.0.0.1:6060", "127.0.0.1:6060", guesses},
		{":6060", "localhost:6060", guesses},
		{"HTTPS://ann:secret@[::1]:8443/?key=secret", "[::1]:8443", guesses},
		{"http://h/debug/pprof/", "h", "/debug/pprof/goroutine"},
		{"http://h/debug/pprof/goroutine?debug=2", "h", "/debug/pprof/goroutine"},
		{"http://h/debug/pprof/cmdline", "h", "/debug/pprof/goroutine"},
		{"http://h/pods/a/proxy/debug/pprof", "h/pods/a/proxy", "/pods/a/proxy/debug/pprof/goroutine"},
		{"http://h/actuator", "h", "/actuator/threaddump"},
		{"http://h/shop/actuator/env", "h/shop", "/shop/actuator/threaddump"},
		{"http://h/manage/threaddump", "h/manage", "/manage/threaddump"},
	} {
		target := urlTarget(t, c.text)
		var paths []string
		for _, e := range target.endpoints {
			paths = append(paths, e.path)
		}
		if got := strings.Join(paths, " "); target.name != c.name || got != c.paths {
			t.Errorf("%s: got %s at %s, want %s at %s", c.text, target.name, got, c.name, c.paths)
		}
	}
}

func TestBadURLIsNotQuoted(t *testing.T) {
	for _, text := range []string{"http://ann:secret%zz@h", "http://ann:secret/x@h", "http://ann:123/secret@h/", "ftp://ann:secret@h", "secret", "http://"} {
		if _, err := URL(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestPathsAreNotURLs(t *testing.T) {
	for _, text := range []string{"-", "dumps/a.txt", `C:\dumps`, "s3://bucket/a:1", "dump-11:30.txt", "dumps/host:6060", "dump-2027-01-04T11:30:00"} {
		if IsURL(text) {
			t.Errorf("%s is taken for a URL", text)
		}
	}
}

func TestPIDZeroIsRefused(t *testing.T) {
	for _, pid := range []int{0, -1} {
		_, err := PID(pid)
		wantError(t, err, "not a process id")
	}
}

func TestEachProcessHasOneFolder(t *testing.T) {
	targets := []Target{pidTarget(t, 7), pidTarget(t, 7)}
	for _, text := range []string{"http://h:1", "http://h:1/debug/pprof/", "http://h-1", "http://h:1?pod=b", "http://../x"} {
		targets = append(targets, urlTarget(t, text))
	}
	want := []string{"pid-7", "h-1", "h-1-2", "h-1-2-2", "host..-x"}
	if got := folderNames(Distinct(targets)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHeader(t *testing.T) {
	file := filepath.Join(t.TempDir(), "headers")
	check(t, os.WriteFile(file, []byte("\uFEFFAuthorization: Bearer a:b\r\n\r\nX-Team: b\n"), 0o600))
	header, err := Header([]string{"x-team:a", "@" + file})
	check(t, err)
	if header.Get("Authorization") != "Bearer a:b" || !slices.Equal(header["X-Team"], []string{"a", "b"}) {
		t.Errorf("got %v", header)
	}

	check(t, os.WriteFile(file, []byte("secret\n"), 0o600))
	for _, bad := range []string{"@" + file, "Bearer secret", "Bearer secret: x", "A: secret\r\nB: c", ": secret"} {
		if _, err := Header([]string{bad}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}

//go:build unix

package main

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/cobra"
)

func runCapture(t *testing.T, args ...string) (output string, err error) {
	t.Helper()
	var printed strings.Builder
	command := captureCommand()
	command.SilenceErrors, command.SilenceUsage = true, true
	command.SetOut(&printed)
	command.SetArgs(append([]string{}, args...))
	err = command.ExecuteContext(t.Context())
	return printed.String(), err
}

func TestCaptureChecksUsageBeforeAnyRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("asked for %s", r.URL) }))
	defer server.Close()
	dir := filepath.Join(t.TempDir(), "incident")
	for want, args := range map[string][]string{
		"name a URL":       {"-o", dir},
		"-o DIR":           {server.URL},
		"more than zero":   {server.URL, "-o", dir, "--count", "0"},
		"--pid N":          {server.URL, "4242", "-o", dir},
		"not a process id": {server.URL, "--pid", "0", "-o", dir},
		"Name: value":      {server.URL, "-H", "token", "-o", dir},
	} {
		if _, err := runCapture(t, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder was made")
	}
}

func TestCaptureKeepsWhatCameBeforeASignal(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "mutex") { // The first snapshot is saved by now.
				_ = syscall.Kill(os.Getpid(), signal)
			}
			pprof.Index(w, r)
		}))
		dir := t.TempDir()
		output, err := runCapture(t, server.URL, "--interval", "1h", "-o", dir)
		server.Close()
		kept, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*"))
		if !errors.Is(err, exitBadInput) || !strings.Contains(output, "1 snapshot in "+dir) || len(kept) != 1 {
			t.Errorf("after %s: got %v, %q and files %v", signal, err, output, kept)
		}
	}
}

func TestLiveFlagsReadFilesBesideProcesses(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(pprof.Index))
	defer server.Close()
	var live liveFlags
	command := &cobra.Command{}
	live.register(command)
	if err := command.ParseFlags([]string{"--count", "1"}); err != nil {
		t.Fatal(err)
	}
	// A file wins over an address of the same name.
	t.Chdir(t.TempDir())
	const file = "127.0.0.1:0"
	if err := os.WriteFile(file, []byte("goroutine 1 [running]:\nmain.main()\n\t/shop/main.go:3 +0x1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	incident, err := live.read(t.Context(), []string{server.URL, file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if p := incident.Processes; len(p) != 2 || p[0].Name != file || p[1].Name != server.Listener.Addr().String() {
		t.Errorf("got %+v", incident.Inputs)
	}
}

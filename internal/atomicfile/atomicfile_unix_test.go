//go:build unix

package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func TestAFailureLeavesEverythingAsItWas(t *testing.T) {
	dir, full := t.TempDir(), errors.New("full")
	must(t, Write(filepath.Join(dir, "old"), text("old")))
	for _, name := range []string{"old", "new"} {
		err := Write(filepath.Join(dir, name), func(w io.Writer) error {
			must(t, text(strings.Repeat("x", 1<<20))(w))
			wantContent(t, filepath.Join(dir, "old"), "old")
			return full
		})
		if !errors.Is(err, full) {
			t.Errorf("got %v", err)
		}
	}
	wantContent(t, filepath.Join(dir, "old"), "old")
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestPermissionsAndLinksStay(t *testing.T) {
	file, link := filepath.Join(t.TempDir(), "private"), filepath.Join(t.TempDir(), "link")
	must(t, os.WriteFile(file, []byte("a longer old text"), 0o600))
	must(t, os.Symlink(file, link))
	must(t, Write(link, text("new")))
	wantContent(t, file, "new")
	if info, err := os.Stat(file); err != nil || info.Mode() != 0o600 {
		t.Errorf("the file is now %v (%v)", info, err)
	}
}

func TestAPipeIsWrittenTo(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	done := make(chan error)
	go func() { done <- Write(pipe, text("through")) }()
	wantContent(t, pipe, "through")
	must(t, <-done)
	if info, err := os.Stat(pipe); err != nil || info.Mode().IsRegular() {
		t.Errorf("the pipe is now %v (%v)", info, err)
	}
}

func TestErrorsNameTheFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "missing", "report")
	if err := Write(name, text("")); err == nil || !strings.HasPrefix(err.Error(), "write "+name+":") {
		t.Errorf("got %v", err)
	}
}

//go:build unix

package parse_test

import (
	"os"
	"syscall"
	"testing"

	"taskdump/graph"
	"taskdump/parse"
)

func TestSpecialFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	must(os.WriteFile("dump", []byte(goDump(1, 2)), 0o600))
	must(syscall.Mkfifo("pipe", 0o600))
	must(os.Symlink(".", "loop"))
	must(os.Symlink("self", "self"))

	incident, err := parse.Paths(t.Context(), []string{"."}, nil)
	for _, input := range valid(t, incident, err).Inputs[1:] {
		if input.Status != graph.Skipped {
			t.Errorf("in a folder, %s is %v", input.Path, input.Status)
		}
	}

	go func() { must(os.WriteFile("pipe", []byte(gzipped(goDump(1, 4))), 0o600)) }()
	incident, err = parse.Paths(t.Context(), []string{"pipe"}, nil)
	if got := counts(valid(t, incident, err)); got != "pipe: 5" {
		t.Errorf("the named pipe gave %q", got)
	}
}

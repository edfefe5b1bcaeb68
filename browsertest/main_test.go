//go:build browser

package browsertest

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// What TestMain sets up once for all tests.
var (
	scratch string   // a folder that is removed at the end
	binary  string   // the path of the built taskdump
	atExit  []func() // what stops the browsers
)

var inFirefox = flag.Bool("firefox", false, "run the tests in Firefox instead of Chromium")

func TestMain(m *testing.M) {
	if err := runWithCommand(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runWithCommand(m *testing.M) error {
	dir, err := os.MkdirTemp("", "browsertest")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	scratch, binary = dir, filepath.Join(dir, "taskdump")
	if output, err := exec.Command("go", "build", "-C", "..", "-o", binary, "./cmd/taskdump").CombinedOutput(); err != nil {
		return fmt.Errorf("building taskdump: %w\n%s", err, output)
	}
	defer func() {
		for _, stop := range slices.Backward(atExit) {
			stop()
		}
	}()
	m.Run()
	return nil
}

// taskdump runs the command, which must succeed, and returns what it printed.
func taskdump(t testing.TB, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), binary, args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("taskdump %q: %v\n%s", args, err, &stderr)
	}
	return string(output)
}

// fixture returns the folder that holds the dumps of a labelled case.
func fixture(name string) string { return filepath.Join("..", "fixtures", "cases", name, "input") }

//go:build browser

package browsertest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// What TestMain sets up once for all tests.
var (
	binary  string          // the path of the built taskdump
	browser context.Context // the running Chromium; see newTab
)

func TestMain(m *testing.M) {
	if err := runWithBrowser(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runWithBrowser(m *testing.M) error {
	dir, err := os.MkdirTemp("", "browsertest")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "taskdump")
	if output, err := exec.Command("go", "build", "-C", "..", "-o", binary, "./cmd/taskdump").CombinedOutput(); err != nil {
		return fmt.Errorf("building taskdump: %w\n%s", err, output)
	}

	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium does not start as root without it.
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	browser, stop = chromedp.NewContext(allocator)
	defer stop()
	if err := chromedp.Do(browser); err != nil {
		return fmt.Errorf("starting Chromium (install it, or set CHROMIUM): %w", err)
	}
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

package capture

import (
	"bufio"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"taskdump/parse"
	"taskdump/report"
)

// patience is a time-out that no answer reaches, even on a busy machine.
const patience = 2 * time.Minute

func quick(count int) Options {
	return Options{Count: count, Interval: 200 * time.Millisecond, Timeout: patience}
}

// notices collects what a capture says.
type notices struct {
	mu   sync.Mutex
	text string
}

func (n *notices) say(_, message string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.text += message + "\n"
}

func (n *notices) String() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.text
}

func urlTarget(t *testing.T, text string) Target {
	t.Helper()
	target, err := URL(text)
	check(t, err)
	return target
}

func pidTarget(t *testing.T, pid int) Target {
	t.Helper()
	target, err := PID(pid)
	check(t, err)
	return target
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v, want one with %q", err, part)
	}
}

func captureOne(t *testing.T, target Target, options Options) Result {
	t.Helper()
	results, err := Run(t.Context(), []Target{target}, t.TempDir(), options)
	check(t, err)
	return results[0]
}

// files returns the paths under dir in order, and checks that all there is private.
func files(t *testing.T, dir string) []string {
	t.Helper()
	var paths []string
	if _, err := os.Stat(dir); err != nil {
		return nil
	}
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		check(t, err)
		info, err := entry.Info()
		check(t, err)
		if info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		if !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	}))
	return paths
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got []string
	for _, path := range files(t, dir) {
		got = append(got, filepath.Base(path))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got files %v, want %v", got, want)
	}
}

func analyze(t *testing.T, dir string) *report.Report {
	t.Helper()
	incident, err := parse.Paths(t.Context(), []string{dir}, nil)
	check(t, err)
	return report.Analyze(incident, report.Options{})
}

// wantPartial checks that the analysis of dir takes what came of one dump for partial, and uses it.
func wantPartial(t *testing.T, dir, name string) {
	t.Helper()
	inputs := analyze(t, dir).Inputs
	if !slices.ContainsFunc(inputs, func(in report.Input) bool {
		return strings.Contains(in.Path, name+partialSuffix) && in.Status == "partial"
	}) {
		t.Errorf("%s is not partial in %+v", name, inputs)
	}
}

func wantFirst(t *testing.T, result *report.Report, kind, function string) {
	t.Helper()
	if len(result.Findings) == 0 {
		t.Fatalf("no finding, want a %s", kind)
	}
	if first := result.Findings[0]; string(first.Kind) != kind || !strings.Contains(first.Site.Function, function) {
		t.Errorf("first finding is %s at %s, want %s at %s", first.Kind, first.Site.Function, kind, function)
	}
}

// start runs a program until the test ends, and returns once it has printed a line that ready accepts.
func start(t *testing.T, command *exec.Cmd, ready func(line string) bool) (line string) {
	t.Helper()
	_, err := command.StdinPipe() // It closes, and so ends the program, even if the test is killed.
	check(t, err)
	output, err := command.StdoutPipe()
	check(t, err)
	command.Stderr = command.Stdout
	check(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	var printed string
	for lines := bufio.NewScanner(output); lines.Scan(); printed += lines.Text() + "\n" {
		if ready(lines.Text()) {
			return lines.Text()
		}
	}
	t.Fatalf("%s ended:\n%s", command, printed)
	return ""
}

var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "capture-test-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(buildDir) }()
	m.Run()
}

var buildService = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", filepath.Join(buildDir, "service.exe"), "./testdata/service").CombinedOutput()
})

// goService starts testdata/service with a fault.
func goService(t *testing.T, fault string) (address string, process *os.Process) {
	t.Helper()
	if output, err := buildService(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	command := exec.Command(filepath.Join(buildDir, "service.exe"), fault)
	address = start(t, command, IsURL)
	return address, command.Process
}

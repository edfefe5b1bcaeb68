//go:build monitoring

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	bt "taskdump/internal/batch/batchtest"
)

func freeAddress(t testing.TB) string { return fmt.Sprint("127.0.0.1:", bt.FreePorts(t, 1)[0]) }

// A program can be killed and started again. Its log shows if the test fails.
type program struct {
	testing.TB
	command []string
	ready   string // a URL that answers once it has started
	log     *os.File
	running *exec.Cmd
}

func start(t testing.TB, ready string, command ...string) *program {
	output, err := os.Create(filepath.Join(t.TempDir(), "log"))
	bt.Must(t, err)
	p := &program{TB: t, command: command, ready: ready, log: output}
	t.Cleanup(func() {
		p.kill()
		if text, _ := os.ReadFile(output.Name()); output.Close() != nil || t.Failed() {
			t.Logf("%s:\n%s", command[0], text[max(len(text)-8000, 0):])
		}
	})
	p.start()
	return p
}

func (p *program) start() {
	p.running = exec.Command(p.command[0], p.command[1:]...)
	p.running.Stdout, p.running.Stderr, p.running.Env = p.log, p.log, []string{"PATH=" + os.Getenv("PATH")}
	if err := p.running.Start(); err != nil {
		p.Fatalf("%v; CONTRIBUTING.md says what the tests need", err)
	}
	bt.Eventually(p, func() error { _, err := get(p.ready); return err })
}

func (p *program) kill() {
	if p.running.Process != nil && p.running.ProcessState == nil {
		_ = os.Remove(fmt.Sprint("/tmp/.java_pid", p.pid())) // A JVM that is killed leaves it.
		_, _ = p.running.Process.Kill(), p.running.Wait()    // It is meant to die.
	}
}

func (p *program) pid() int { return p.running.Process.Pid }

func get(url string) (string, error) {
	response, err := http.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return string(body), err
}

func getJSON[T any](t testing.TB, url string) (value T) {
	t.Helper()
	text, err := get(url)
	bt.Must(t, err)
	bt.Must(t, json.Unmarshal([]byte(text), &value))
	return value
}

func awaitText(t testing.TB, url string, parts ...string) {
	t.Helper()
	bt.Eventually(t, func() error {
		text, err := get(url)
		for _, part := range parts {
			if err == nil && !strings.Contains(text, part) {
				return fmt.Errorf("no %s in %s:\n%s", part, url, text)
			}
		}
		return err
	})
}

func run(t testing.TB, command ...string) {
	t.Helper()
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command[0], err, output)
	}
}

// programs holds taskdump and the Go shop. They are linked once, since on a busy machine that takes longer than a test.
var programs string

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "watch-e2e"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(programs)
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", programs, "taskdump/cmd/taskdump", "./testdata/shop").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, output)
	}
	m.Run()
}

func taskdump() string { return filepath.Join(programs, "taskdump") }

// goShop and javaShop return the command of a service, without its arguments.
func goShop() []string { return []string{filepath.Join(programs, "shop")} }

func javaShop(t testing.TB, version string, options ...string) []string {
	home, classes := os.Getenv("JDK"+version+"_HOME"), t.TempDir()
	if home == "" {
		t.Fatalf(`JDK%s_HOME is not set: eval "$(fixtures/toolchains)"`, version)
	}
	run(t, home+"/bin/javac", "-d", classes, "testdata/Shop.java")
	return slices.Concat([]string{home + "/bin/java", "-Xmx256m", "-XX:FlightRecorderOptions:repository=" + t.TempDir()}, options, []string{"-cp", classes, "Shop"})
}

type shop struct {
	*program
	address string
}

func startShop(t testing.TB, command []string, workers int) shop {
	address := freeAddress(t)
	return shop{start(t, "http://"+address+"/order", append(command, address, fmt.Sprint(workers))...), address}
}

// load sends ten orders a second until the test ends.
func (s shop) load() {
	go func() {
		for tick := time.Tick(100 * time.Millisecond); s.Context().Err() == nil; <-tick {
			go func() {
				ctx, cancel := context.WithTimeout(s.Context(), 5*time.Second)
				defer cancel()
				request, _ := http.NewRequestWithContext(ctx, http.MethodGet, s.ready, nil)
				if response, err := http.DefaultClient.Do(request); err == nil {
					_ = response.Body.Close()
				}
			}()
		}
	}()
}

func (s shop) stall() {
	_, err := get("http://" + s.address + "/stall")
	bt.Must(s, err)
}

type watcher struct {
	*program
	url, out string
}

// startWatcher has a fast pace, which the arguments may override.
func startWatcher(t testing.TB, arguments ...string) watcher {
	address, out := freeAddress(t), t.TempDir()
	command := []string{taskdump(), "watch", "--addr", address, "--out", out, "--every=1s", "--interval=1s", "--timeout=3m"}
	return watcher{start(t, "http://"+address+"/healthz", append(command, arguments...)...), "http://" + address, out}
}

func (w watcher) folders(pattern string) []string {
	folders, err := filepath.Glob(filepath.Join(w.out, pattern))
	bt.Must(w, err)
	return folders
}

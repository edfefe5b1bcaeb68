package capture

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"taskdump/parse"
	"taskdump/parse/memory/inspect"
	"taskdump/report"
)

func TestMemoryEqualsTheTextDump(t *testing.T) { startPlainSubject(t).wantLive(t) }

func TestMemoryNamesHolderAndPeer(t *testing.T) {
	s := startPlainSubject(t)
	result := captureOne(t, pidTarget(t, s.pid), quick(3))
	check(t, result.Err)
	wantFiles(t, result.Folder, memoryFile, memoryFile, memoryFile)
	for _, path := range files(t, result.Folder) {
		if content, err := os.ReadFile(path); err != nil || bytes.Contains(content, []byte(programData)) {
			t.Errorf("%s holds the program's data, or %v", path, err)
		}
	}
	incident, err := parse.Paths(t.Context(), []string{result.Folder}, nil)
	check(t, err)
	for _, redact := range []bool{false, true} {
		found := report.Analyze(incident, report.Options{Redact: redact})
		wantFirst(t, found, "deadlock", "main.transfer")
		text, err := json.Marshal(found)
		check(t, err)
		if !bytes.Contains(text, []byte("held by ledger.post")) || bytes.Contains(text, []byte("waits for "+s.facts["peer"]+", with no deadline")) == redact ||
			redact && bytes.Contains(text, []byte("127.0.0.1")) {
			t.Errorf("with redact=%t, the report is %s", redact, text)
		}
	}
}

// A stopped process answers nothing, and keeps any signal pending where /proc shows it.
func TestMemoryIsReadWithoutTheProcessTakingPart(t *testing.T) {
	s := startPlainSubject(t)
	s.stop(t)
	s.wantFacts(t, readTarget(t, pidTarget(t, s.pid)))
	status := (&process{pid: s.pid}).status()
	if status.first("State") != "T" || strings.Trim(status.first("ShdPnd"), "0") != "" || status.first("TracerPid") != "0" {
		t.Errorf("the process has been touched: %v", status)
	}
}

func (s *subject) stop(t testing.TB) {
	t.Helper()
	check(t, s.Process.Signal(syscall.SIGSTOP))
	_, err := syscall.Wait4(s.pid, nil, syscall.WUNTRACED, nil)
	check(t, err)
}

func TestGoroutinesThatKeepSwitchingAreNotMixedUp(t *testing.T) {
	s := startPlainSubject(t)
	s.order(t, "rally")
	elements := map[string]string{"main.ping": "int", "main.pong": "string"}
	seen, wrong := 0, 0
	for range 20 {
		p := readTarget(t, pidTarget(t, s.pid))
		for _, c := range p.Newest().Channels {
			stack := p.Symbols.Stack(p.Newest().Groups[p.Newest().Tasks[c.Task].Group].Stack)
			if want, ok := elements[p.Symbols.Function(stack[0])]; ok {
				if seen++; p.Symbols.String(c.Element) != want {
					wrong++
				}
			}
		}
	}
	// One that comes back to the same place within a read can slip through.
	if seen == 0 || wrong > 1+seen/50 {
		t.Errorf("%d of %d goroutines have the channel of another wait", wrong, seen)
	}
}

// The scheduler cannot take the goroutine off its CPU without this signal.
func TestGoroutineThatNeverLeavesItsCPUIsEstimated(t *testing.T) {
	executable, err := plainSubject()
	check(t, err)
	whole := regexp.MustCompile(`(?s)^waits on nothing.*main\.spin .*main\.\(\*ledger\)\.Run .*main\.obey`)
	// On a busy machine about one such goroutine in fifty shows only its outermost frame.
	const attempts = 4
	var s *subject
	for attempt := 1; ; attempt++ {
		command := exec.Command(executable)
		command.Env = []string{"GODEBUG=asyncpreemptoff=1", "GOMAXPROCS=2", "GOGC=off"} // A collection would wait for it for ever.
		s = startSubject(t, command)
		s.order(t, "spin")
		stacks := slices.Collect(maps.Values(outlines(readTarget(t, pidTarget(t, s.pid)))))
		if slices.ContainsFunc(stacks, whole.MatchString) {
			break
		} else if attempt == attempts {
			t.Fatalf("no goroutine is in main.spin under (*ledger).Run: %q", stacks)
		}
	}
	result := captureOne(t, pidTarget(t, s.pid), quick(1))
	check(t, result.Err)
	text, err := json.Marshal(analyze(t, result.Folder))
	if check(t, err); !bytes.Contains(text, []byte("the innermost calls of 1 running goroutine")) {
		t.Errorf("the report is %s", text)
	}
}

func TestRefusals(t *testing.T) {
	executable, err := plainSubject()
	check(t, err)
	program, err := os.ReadFile(executable)
	check(t, err)
	version := []byte(runtime.Version())
	for release, want := range map[string]string{"go1.99.": "built with go1.99", "go1.20.": "built with go1.20", "devel +": "no numbered release"} {
		relabelled := filepath.Join(t.TempDir(), "subject")
		check(t, os.WriteFile(relabelled, bytes.ReplaceAll(program, version, slices.Concat([]byte(release), version[len(release):])), 0o700))
		err := captureOne(t, pidTarget(t, startSubject(t, exec.Command(relabelled)).Process.Pid), quick(1)).Err
		wantError(t, err, want)
		wantError(t, err, "pprof")
	}

	shell := exec.Command("sh", "-c", "echo; read line")
	start(t, shell, func(string) bool { return true })
	wantError(t, captureOne(t, pidTarget(t, shell.Process.Pid), quick(1)).Err, "not a JVM or a Go program")
}

func TestProcessEndsBetweenSnapshots(t *testing.T) {
	s := startPlainSubject(t)
	series := &series{Options: quick(2), target: pidTarget(t, s.pid), folder: t.TempDir()}
	from, err := series.open(t.Context())
	check(t, err)
	check(t, s.Process.Kill())
	_ = s.Wait()
	wantError(t, from.snapshot(t.Context(), &moment{folder: filepath.Join(series.folder, "now")}), "has ended")
}

func TestUnreadablePieceSparesItsNeighbours(t *testing.T) {
	s := startPlainSubject(t)
	p := &process{pid: s.pid}
	segments, err := p.writableSegments()
	check(t, err)
	start := segments[0].Start
	pieces := []inspect.Piece{{Address: start + 64}, {Address: 8}, {Address: 1 << 62}, {Address: start}, {Address: start + 4}}
	for i := range pieces {
		pieces[i].Data = make([]byte, 8)
	}
	check(t, (&liveSpace{process: p}).Gather(pieces))
	if pieces[0].Data == nil || pieces[1].Data != nil || pieces[2].Data != nil || string(pieces[3].Data) != "\xff Go bui" || string(pieces[4].Data) != " buildin" {
		t.Errorf("got %+v", pieces)
	}
}

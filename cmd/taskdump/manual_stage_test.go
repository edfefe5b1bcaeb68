package main

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"taskdump/internal/capture"
)

// standIns has a fixture for each input that the manual names. A new name needs a line here.
var standIns = map[string]string{
	"dumps":            "go-leak-series/input",
	"incidents":        "go-panic/input",
	"example":          "jvm21-pinned-carriers/input",
	"goroutine-1.txt":  "go-leak-series/input/goroutine-1.txt",
	"goroutine-3.txt":  "go-leak-series/input/goroutine-3.txt",
	"goroutines-1.txt": "go-leak-series/input/goroutine-1.txt",
	"goroutines-2.txt": "go-leak-series/input/goroutine-2.txt",
	"goroutine.pb.gz":  "go-leak-protobuf-series/input/goroutine-1.pb.gz",
	"jstack.txt":       "jvm21-contention-jstack/input/jstack-1.txt",
	"threads.json":     "jvm21-pinned-carriers/input/threads-3.json",
	"threads-1.json":   "jvm21-pinned-carriers/input/threads-1.json",
	"threads-2.json":   "jvm21-pinned-carriers/input/threads-2.json",
	"threads-3.json":   "jvm21-pinned-carriers/input/threads-3.json",
	"recording.jfr":    "jvm21-pinned-jfr/input/recording.jfr.gz",
	"test.log":         "go-leak-series/input/goroutine-3.txt",
	"before-fix.jfr":   "jvm21-pinned-jfr/input/recording.jfr.gz",
	"after-fix.jfr":    "jvm21-pinned-jfr/input/recording.jfr.gz",

	"build/pins/1.jfr":                           "jvm21-pinned-jfr/input/recording.jfr.gz",
	"target/pins-1.jfr":                          "jvm21-pinned-jfr/input/recording.jfr.gz",
	"dumps/2027-01-04/quotes/quotes-1.txt":       "go-leak-series/input/goroutine-3.txt", // for batch --pattern
	"dumps/2027-01-04/quotes/v42/quotes-2/g.txt": "go-leak-series/input/goroutine-3.txt",
}

// A stage runs the manual's commands in a folder of stand-ins, against servers on loopback.
type stage struct {
	dir string
	env []string
}

func newStage(t *testing.T) *stage {
	t.Helper()
	s := &stage{dir: t.TempDir()}
	s.env = []string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + s.dir, "TMPDIR=" + t.TempDir(),
		"TASKDUMP_TOKEN=" + strings.Repeat("0123abcd", 8), "SERVICE=checkout", "INCIDENT=INC-4821", "PID=4242", "dir=incidents",
	}
	write := func(name string, content []byte) { writeFile(t, filepath.Join(s.dir, name), string(content)) }
	for name, fixture := range standIns {
		fixture = inRepository(t, "fixtures/cases/"+fixture)
		if content, err := os.ReadFile(fixture); err == nil {
			write(name, content)
		} else {
			mustSucceed(t, os.CopyFS(filepath.Join(s.dir, name), os.DirFS(fixture)))
		}
	}
	script, err := txtar.ParseFile("testdata/script/tasks.txtar")
	mustSucceed(t, err)
	write("goroutines.txt", script.Files[slices.IndexFunc(script.Files, func(f txtar.File) bool { return f.Name == "goroutines.txt" })].Data)
	write("headers.txt", []byte("Authorization: Bearer x\n"))
	write("token.txt", []byte("Authorization: Bearer x\n"))
	write("our-libraries.yaml", []byte("- {name: our pool, role: pool-acquire, frames: [com.example.Pool.borrow]}\n"))
	write("taskdump-mutes.yaml", []byte("mutes: []\n"))

	secure := httptest.NewTLSServer(nil)
	secure.Close() // Only its certificate is wanted.
	key, err := x509.MarshalPKCS8PrivateKey(secure.TLS.Certificates[0].PrivateKey)
	mustSucceed(t, err)
	write("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))
	write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))

	s.play(t, `taskdump batch dumps --out results; taskdump merge results -o yesterday.json
		taskdump analyze dumps -o known.json; taskdump analyze dumps -o last-release.json`)
	s.env = append(s.env, "TASKDUMP_SERVER="+s.serve(t, []string{"serve"}))
	return s
}

// play runs every call of taskdump in a shell script, and nothing else of it. It returns what each printed.
func (s *stage) play(t *testing.T, script string) (outputs []string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%v in:\n%s", err, script)
	}
	shell := &expand.Config{
		Env:       expand.ListEnviron(append(s.env, "PWD="+s.dir)...),
		ReadDir2:  os.ReadDir,
		CmdSubst:  func(io.Writer, *syntax.CmdSubst) error { return nil },
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "headers.txt", nil },
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		words, err := expand.Fields(shell, call.Args...)
		mustSucceed(t, err)
		if len(words) > 2 && words[0] == "go" && words[1] == "run" {
			words = words[2:]
		}
		if len(words) > 0 && path.Base(words[0]) == "taskdump" {
			outputs = append(outputs, s.run(t, words[1:]))
		}
	}
	return outputs
}

func (s *stage) run(t *testing.T, typed []string) string {
	t.Helper()
	args, live := slices.Clone(typed), false
	for i, arg := range typed {
		switch {
		case strings.HasPrefix(arg, "s3://") || strings.HasPrefix(arg, "--pid") || strings.HasPrefix(arg, "--server") || strings.HasPrefix(arg, "core."):
			// It needs a bucket, a process, its core or another machine. With --help, its flags and their values are still parsed.
			return s.succeed(t, typed, append(slices.Clone(typed), "--help"))
		case typed[0] == "watch": // It would not end, and would look up the manual's hosts.
			return s.succeed(t, typed, append(slices.Clone(typed), "--help"))
		case typed[0] == "serve":
			return s.serve(t, typed)
		case capture.IsURL(arg):
			server := httptest.NewServer(http.HandlerFunc(pprof.Index))
			t.Cleanup(server.Close)
			args[i], live = server.URL, true
		case strings.HasPrefix(arg, "fixtures/"):
			args[i] = inRepository(t, arg)
		case path.IsAbs(arg):
			args[i] = path.Base(arg)
		}
	}
	if live {
		args = append(args, "--interval=1ms")
	}
	return s.succeed(t, typed, args)
}

func (s *stage) command(t *testing.T, args []string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "taskdump", args...)
	command.Dir, command.Env = s.dir, s.env
	return command
}

func (s *stage) succeed(t *testing.T, typed, args []string) string {
	t.Helper()
	var complaints strings.Builder
	command := s.command(t, args)
	if command.Stderr = &complaints; slices.Contains(args, "-") {
		dump, err := os.Open(filepath.Join(s.dir, "goroutines.txt"))
		mustSucceed(t, err)
		defer dump.Close()
		command.Stdin = dump
	}
	output, err := command.Output()
	if err != nil && (command.ProcessState.ExitCode() != int(exitFinding) || !slices.Contains(args, "--fail-on")) {
		t.Errorf("taskdump %s: %v\n%s", strings.Join(typed, " "), err, &complaints)
	}
	return string(output)
}

// serve starts a server for the rest of the test, on a free port, and returns its address.
func (s *stage) serve(t *testing.T, typed []string) string {
	t.Helper()
	command := s.command(t, slices.Concat(typed, []string{"--addr=127.0.0.1:0", "--data=" + t.TempDir()}))
	log, err := command.StderrPipe()
	mustSucceed(t, err)
	mustSucceed(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() }) // The test's context has killed it.
	var said []string
	listening := regexp.MustCompile(`listening on ([^\s"]+)`)
	for lines := bufio.NewScanner(log); lines.Scan(); said = append(said, lines.Text()) {
		if address := listening.FindStringSubmatch(lines.Text()); address != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return address[1]
		}
	}
	t.Fatalf("taskdump %s: %s", strings.Join(typed, " "), strings.Join(said, "\n"))
	return ""
}

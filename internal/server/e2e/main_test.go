//go:build unix

package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"taskdump/internal/server/api"
	st "taskdump/internal/server/servertest"
)

var (
	binary string
	client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
)

func TestMain(m *testing.M) {
	dir := st.Must(os.MkdirTemp("", "e2e"))
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "taskdump")
	if output, err := exec.Command("go", "build", "-o", binary, "taskdump/cmd/taskdump").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building taskdump: %v\n%s", err, output))
	}
	st.Must(0, os.Unsetenv("TASKDUMP_TOKEN"))
	st.Must(0, os.Unsetenv("TASKDUMP_SERVER"))
	m.Run()
}

// A server is a child process, which ends with its test.
type server struct {
	*exec.Cmd
	url string
}

func serve(t testing.TB, dir string, flags ...string) *server {
	return launch(t, exec.Command(binary, append([]string{"serve", "--addr", "127.0.0.1:0", "--data", dir}, flags...)...))
}

func launch(t testing.TB, command *exec.Cmd) *server {
	t.Helper()
	log := st.Must(command.StderrPipe())
	st.Must(0, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill() // It may have ended already.
		_ = command.Wait()
	})
	said := ""
	for lines := bufio.NewScanner(log); lines.Scan(); said += lines.Text() + "\n" {
		if found := regexp.MustCompile(`listening on ([^"]+)`).FindStringSubmatch(lines.Text()); found != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return &server{command, found[1]}
		}
	}
	t.Fatalf("the server did not start:\n%s", said)
	return nil
}

func (s *server) post(body []byte) (st.Answer, error) {
	return st.Send(client, http.MethodPost, s.url+api.ReportsPath, bytes.NewReader(body))
}

func (s *server) get(path string) st.Answer {
	return st.Must(st.Send(client, http.MethodGet, s.url+path, nil))
}

// wantOpens checks a report's JSON, and its page, which needs all of its detail.
func (s *server) wantOpens(t *testing.T, id string, tasks int) {
	t.Helper()
	s.get(api.ReportsPath+"/"+id).Want(t, http.StatusOK, fmt.Sprintf(`"tasks": %d,`, tasks))
	s.get("/r/"+id).Want(t, http.StatusOK, "</html>")
}

type outcome struct {
	status         int
	stdout, stderr string
}

// taskdump runs the command. Arguments that begin with TASKDUMP_ go to its environment.
func taskdump(stdin []byte, args ...string) outcome {
	command := exec.Command(binary)
	command.Env = os.Environ()
	for _, arg := range args {
		if strings.HasPrefix(arg, "TASKDUMP_") {
			command.Env = append(command.Env, arg)
		} else {
			command.Args = append(command.Args, arg)
		}
	}
	var stdout, stderr strings.Builder
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(stdin), &stdout, &stderr
	_ = command.Run() // The status tells.
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (o outcome) want(t testing.TB, status int, phrases ...string) outcome {
	t.Helper()
	for _, phrase := range append(phrases, "") {
		if o.status != status || !strings.Contains(o.stderr, phrase) {
			t.Fatalf("want status %d and %q, got %+v", status, phrase, o)
		}
	}
	return o
}

// Package batchtest has what the tests of batches, buckets and manifests share: fleets made of the
// project's fixtures, the built command, and servers on loopback.
package batchtest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// Module returns the path of a file in the project.
func Module(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(here, "../../../..", name)
}

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Fixture returns a dump of a labelled case, unpacked.
func Fixture(t testing.TB, name, file string) []byte {
	t.Helper()
	content, err := os.ReadFile(Module("fixtures/cases/" + name + "/input/" + file))
	Must(t, err)
	if packed, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		content, err = io.ReadAll(packed)
		Must(t, err)
	}
	return content
}

// Files maps paths to their content.
type Files map[string][]byte

// Write puts the files under a folder, and returns it.
func (files Files) Write(t testing.TB, root string) string {
	t.Helper()
	for name, content := range files {
		Must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777))
		Must(t, os.WriteFile(filepath.Join(root, name), content, 0o666))
	}
	return root
}

// Fleet returns two nights of a service with so many instances, of which every sixth leaks; one
// night of a JVM service with a deadlock; and one corrupt dump.
func Fleet(t testing.TB, instances int) Files {
	files := Files{
		"wallet/wallet-0/jstack.txt":                  Fixture(t, "jvm25-deadlock-jstack", "jstack.txt"),
		"quotes/quotes-0/2027-01-02/goroutine.txt.gz": []byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xff\xff\xff"),
	}
	for i := range instances {
		dump := Fixture(t, "go-fleet-outlier", fmt.Sprintf("quotes-%d/goroutine.txt", i%6+1))
		for _, night := range []string{"2027-01-01", "2027-01-02"} {
			files[fmt.Sprintf("quotes/quotes-%d/%s/goroutine.txt", i, night)] = dump
		}
	}
	return files
}

// A Command is the path of a built taskdump.
type Command string

// Build builds the command.
func Build(t testing.TB) Command {
	t.Helper()
	name := filepath.Join(t.TempDir(), "taskdump.exe")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", name, "taskdump/cmd/taskdump").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return Command(name)
}

// Run runs the command, and ends the test unless it exits with the given status.
func (c Command) Run(t testing.TB, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, complaints bytes.Buffer
	command := exec.Command(string(c), args...)
	command.Stdout, command.Stderr = &out, &complaints
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	if got := command.ProcessState.ExitCode(); got != status {
		t.Fatalf("taskdump %q: exit status %d, want %d\n%s", args, got, status, &complaints)
	}
	return out.String(), complaints.String()
}

// FreePorts returns distinct ports on loopback that nothing listens on.
func FreePorts(t testing.TB, count int) []int {
	t.Helper()
	ports := make([]int, count)
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		Must(t, err)
		defer func() { _ = listener.Close() }() // Only the number is wanted.
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports
}

// Serve runs a server from PATH until the test ends, and shows the end of its log if the test fails.
func Serve(t testing.TB, program string, args ...string) {
	t.Helper()
	folder := t.TempDir()
	log, err := os.Create(filepath.Join(folder, "log"))
	Must(t, err)
	server := exec.Command(program, args...)
	server.Dir, server.Stdout, server.Stderr, server.Env = folder, log, log, []string{"HOME=" + folder, "TMPDIR=" + folder}
	if err := server.Start(); err != nil {
		t.Fatalf("%v; docs/batch.md says how to install it", err)
	}
	t.Cleanup(func() {
		_, _, _ = server.Process.Kill(), server.Wait(), log.Close() // It is meant to die.
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s:\n%s", program, text[max(len(text)-3000, 0):])
		}
	})
}

// Eventually waits until check gives no error. Its patience is meant for a very busy machine.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	for deadline := time.Now().Add(8 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if err := check(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// ClearAWS keeps a test from the user's own AWS settings, and from any metadata address.
func ClearAWS(t testing.TB) {
	for _, variable := range os.Environ() {
		if name, _, _ := bytes.Cut([]byte(variable), []byte("=")); bytes.HasPrefix(name, []byte("AWS_")) {
			t.Setenv(string(name), "")
		}
	}
	none := filepath.Join(t.TempDir(), "none")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", none)
	t.Setenv("AWS_CONFIG_FILE", none)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://127.0.0.1:1")
	t.Setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
}

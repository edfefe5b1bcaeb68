// Package servertest has what the tests of the server and of its client share.
package servertest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"taskdump/parse"
	"taskdump/report"
)

// Must ends the program if err is not nil. It is for steps that only prepare a test.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Fixture returns the path of a labelled case's folder of dumps, or of a file in it.
func Fixture(name string, file ...string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(here), "..", "..", "..", "fixtures", "cases", name, "input"}, file...)...)
}

// Deadlock returns a log that holds a Go dump with one finding.
func Deadlock() []byte { return Must(os.ReadFile(Fixture("go-deadlock-sigquit", "ledger.log"))) }

// Analyze returns the report of files and folders.
func Analyze(t testing.TB, options report.Options, paths ...string) *report.Report {
	return report.Analyze(Must(parse.Paths(t.Context(), paths, nil)), options)
}

// WriteDump writes a Go dump of about size bytes, with stacks like a busy service's, and returns its number of goroutines.
func WriteDump(w io.Writer, size int) (goroutines int, err error) {
	var text []byte
	for written := 0; written < size && err == nil; written += len(text) {
		goroutines++
		site := goroutines % 40
		text = fmt.Appendf(text[:0], "goroutine %d [select, %d minutes]:\n", goroutines, 1+goroutines%50)
		for depth := range 6 + site%8 {
			text = fmt.Appendf(text, "example.com/shop/orders.(*Stage%d).step%d(%#x, {0x8f3a20, %#x})\n\t/src/shop/orders/stage%d.go:%d +0x%x\n",
				site, depth, 0xc000000000+goroutines*4096+depth*96, 0xc000000000+goroutines*48, site, 20+depth*7, 40+depth)
		}
		text = append(text, "created by example.com/shop/orders.Serve in goroutine 1\n\t/src/shop/orders/serve.go:31 +0x4b\n\n"...)
		_, err = w.Write(text)
	}
	return goroutines, err
}

// Dump returns what [WriteDump] writes.
func Dump(size int) []byte {
	var dump bytes.Buffer
	Must(WriteDump(&dump, size))
	return dump.Bytes()
}

// An Answer is a whole response.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// Send makes a request. Each header is "Name: value".
func Send(client *http.Client, method, url string, body io.Reader, headers ...string) (Answer, error) {
	request := Must(http.NewRequest(method, url, body))
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			request.Host = value
		} else {
			request.Header.Set(name, value)
		}
	}
	response, err := client.Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return Answer{response.StatusCode, response.Header, text}, err
}

// Want ends the test unless the answer has this status, and each phrase in its body.
func (a Answer) Want(t testing.TB, status int, phrases ...string) Answer {
	t.Helper()
	if a.Status != status {
		t.Fatalf("status %d, want %d: %.500s", a.Status, status, a.Body)
	}
	for _, phrase := range phrases {
		if !bytes.Contains(a.Body, []byte(phrase)) {
			t.Fatalf("the answer lacks %q: %.2000s", phrase, a.Body)
		}
	}
	return a
}

// Decode reads an answer's JSON.
func Decode[T any](a Answer) (value T) {
	err := json.Unmarshal(a.Body, &value)
	return Must(value, err)
}

// Eventually waits for a condition, for as long as a very busy machine could need.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Holds reports whether any file under dir contains text.
func Holds(dir string, text []byte) (found bool) {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		found = found || err == nil && !entry.IsDir() && bytes.Contains(Must(os.ReadFile(path)), text)
		return err
	})
	return Must(found, err)
}

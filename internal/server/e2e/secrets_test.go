//go:build unix

package e2e

import (
	"archive/tar"
	"bytes"
	"database/sql"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/http/pprof"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"

	"taskdump/internal/server/api"
	st "taskdump/internal/server/servertest"
	"taskdump/internal/server/store"
)

// A tap stands before a server, and keeps every request with its body unpacked.
type tap struct {
	url string

	mutex sync.Mutex
	seen  []byte
}

func newTap(t *testing.T, s *server) *tap {
	tap, behind := &tap{}, httputil.NewSingleHostReverseProxy(st.Must(url.Parse(s.url)))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := st.Must(io.ReadAll(r.Body))
		tap.mutex.Lock()
		tap.seen = slices.Concat(tap.seen, st.Must(httputil.DumpRequest(r, false)), unpack(body))
		tap.mutex.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		behind.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	tap.url = proxy.URL
	return tap
}

func (t *tap) requests() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return string(t.seen)
}

func unpack(packed []byte) []byte {
	unpacker := st.Must(zstd.NewReader(nil))
	defer unpacker.Close()
	return st.Must(unpacker.DecodeAll(packed, nil))
}

// stored returns the bytes of a server's files, and its compressed blobs unpacked.
func stored(t *testing.T, dir string) string {
	var all []byte
	for _, name := range st.Must(filepath.Glob(dir + "/" + store.FileName + "*")) {
		all = append(all, st.Must(os.ReadFile(name))...)
	}
	db := st.Must(sql.Open("sqlite", filepath.Join(dir, store.FileName)))
	defer db.Close()
	rows := st.Must(db.QueryContext(t.Context(), `SELECT report, detail FROM bodies`))
	defer rows.Close()
	for rows.Next() {
		var report, detail []byte
		st.Must(0, rows.Scan(&report, &detail))
		all = slices.Concat(all, unpack(report), unpack(detail))
	}
	return st.Must(string(all), rows.Err())
}

// planted returns a folder in which qzname is in the names of threads, and qzother in all that is no dump.
func planted(t *testing.T) string {
	dump := bytes.ReplaceAll(st.Must(os.ReadFile(st.Fixture("jvm25-deadlock-jstack", "jstack.txt"))), []byte(`"transfer-`), []byte(`"qzname-`))
	log := slices.Concat([]byte("INFO card=qzother\n"), bytes.ReplaceAll(st.Deadlock(), []byte("(0x"), []byte("(qzother, 0x")), []byte("\nINFO card=qzother\n"))
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for name, content := range map[string][]byte{"pod/jstack.txt": dump, "pod/.env": []byte("KEY=qzother\n"), "pod/qzother.pem": []byte("key\n")} {
		st.Must(0, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
		st.Must(w.Write(content))
	}
	st.Must(0, w.Close())
	dir := filepath.Dir(write(t, "bundle.tar", archive.Bytes()))
	st.Must(0, os.WriteFile(dir+"/app.log", log, 0o600))
	st.Must(0, os.WriteFile(dir+"/qzother.txt", []byte("qzother\n"), 0o600))
	return dir
}

func TestOnlyTheReportLeavesTheHost(t *testing.T) {
	dir := planted(t)
	for name, c := range map[string]struct{ server, client []string }{
		"by default": {}, "the server redacts": {server: []string{"--redact"}}, "the client redacts": {client: []string{"--redact"}},
	} {
		t.Run(name, func(t *testing.T) {
			data := t.TempDir()
			tap := newTap(t, serve(t, data, c.server...))
			for _, inputs := range [][]string{{dir}, {dir + "/app.log", dir + "/bundle.tar"}, {"-"}} {
				taskdump(st.Must(os.ReadFile(dir+"/app.log")), slices.Concat([]string{"upload", "--server", tap.url}, c.client, inputs)...).want(t, 0)
			}
			taskdump(nil, slices.Concat([]string{"upload", "--server", tap.url, dir, "htp://ada:qzother@127.0.0.1:1"}, c.client)...).want(t, 2, "htp://***@")
			for where, text := range map[string]string{"the requests": tap.requests(), "the store": stored(t, data)} {
				other, named := strings.Contains(text, "qzother"), strings.Contains(text, "qzname")
				if other || named != (name == "by default") || !strings.Contains(text, "Escrow.deposit") {
					t.Errorf("in %s: what is no dump: %v, the names of threads: %v", where, other, named)
				}
			}
		})
	}
}

func TestAnUploadedArchiveLeavesNoContentInTheStore(t *testing.T) {
	data := t.TempDir()
	s := serve(t, data, "--redact")
	for _, name := range []string{"/bundle.tar", "/app.log"} {
		st.Must(s.post(st.Must(os.ReadFile(planted(t)+name)))).Want(t, http.StatusCreated)
	}
	if text := strings.ReplaceAll(stored(t, data), "qzother.pem", ""); strings.Contains(text, "qzother") || strings.Contains(text, "qzname") {
		t.Error("a secret is stored")
	}
}

func TestTheServersSettingsApplyToAnUpload(t *testing.T) {
	catalog := write(t, "ours.yaml", []byte("- {name: our plumbing, role: plumbing, frames: ['*Escrow.*']}\n"))
	inputs := []string{st.Fixture("jvm25-deadlock-jstack"), st.Fixture("go-leak-series")}
	plain := taskdump(nil, append([]string{"analyze", "--format=json"}, inputs...)...).stdout
	for _, flags := range [][]string{{"--catalog", catalog}, {"--app", "main.main"}, {"--redact"}} {
		s := serve(t, t.TempDir(), flags...)
		link := taskdump(nil, append([]string{"upload", "--server", s.url}, inputs...)...).want(t, 0).stdout
		got := string(s.get(api.ReportsPath + "/" + path.Base(strings.TrimSpace(link))).Body)
		if want := taskdump(nil, slices.Concat([]string{"analyze", "--format=json"}, flags, inputs)...).stdout; got != want || got == plain {
			t.Errorf("with %q the server has\n%.1000s\nwant\n%.1000s", flags, got, want)
		}
		if told := s.get(api.SettingsPath).Body; bytes.Contains(told, []byte("ours.yaml")) {
			t.Errorf("the server tells a path: %s", told)
		}
	}
}

func TestUploadTakesAURLAndSource(t *testing.T) {
	s := serve(t, t.TempDir())
	tap, target := newTap(t, s), httptest.NewServer(http.HandlerFunc(pprof.Index))
	defer target.Close()
	address := strings.Replace(target.URL, "//", "//ada:qzother@", 1) + "/debug/pprof?key=qzother"
	live := taskdump(nil, "upload", "--server", tap.url, "--count=2", "--interval=10ms", "-H", "X-Key: qzother", address).want(t, 0, "2 snapshots")
	if text := live.stdout + live.stderr + tap.requests(); strings.Contains(text, "qzother") || !strings.Contains(text, t.Name()) {
		t.Errorf("the output and the requests are\n%.3000s", text)
	}
	link := taskdump(nil, "upload", "--server", s.url, "--source", "../../../fixtures/programs/go", st.Fixture("go-leak-series")).want(t, 0).stdout
	s.get(strings.TrimPrefix(strings.TrimSpace(link), s.url)).Want(t, http.StatusOK, `<figure class="source">`)
}

//go:build unix

package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"taskdump/internal/server/api"
	st "taskdump/internal/server/servertest"
)

func write(t testing.TB, name string, content []byte) string {
	name = filepath.Join(t.TempDir(), name)
	return st.Must(name, os.WriteFile(name, content, 0o600))
}

func TestUploadPrintsTheLinkOfTheSameJSON(t *testing.T) {
	s := serve(t, t.TempDir())
	for _, input := range []string{st.Fixture("jvm21-fleet-outlier"), "-"} {
		link := taskdump(st.Deadlock(), "TASKDUMP_SERVER="+s.url+"/", "upload", "--service", "stock", input).want(t, 0).stdout
		if !strings.HasPrefix(link, s.url+"/r/") || strings.Count(link, "\n") != 1 {
			t.Fatalf("the output is %q", link)
		}
		got := s.get(api.ReportsPath + "/" + path.Base(strings.TrimSpace(link))).Body
		if want := taskdump(st.Deadlock(), "analyze", "--format", "json", input).stdout; string(got) != want {
			t.Errorf("%s gives\n%.1000s\nwant\n%.1000s", input, got, want)
		}
	}
	s.get(api.ReportsPath+"?service=stock").Want(t, http.StatusOK, `"name": "stdin"`)
}

func TestUploadTellsWhatWasLost(t *testing.T) {
	s := serve(t, t.TempDir())
	recording := st.Must(os.ReadFile(st.Fixture("jvm21-pinned-jfr", "recording.jfr.gz")))
	series := st.Must(os.ReadFile(st.Fixture("go-healthy-series", "goroutine-1.txt.gz")))
	upload := func(paths ...string) outcome {
		return taskdump(st.Deadlock(), append([]string{"upload", "--server", s.url}, paths...)...)
	}
	for _, o := range []outcome{
		upload("-", write(t, "cut.gz", series[:len(series)-20])).want(t, 0, "cut.gz: partial", "deadlock"),
		upload("-", write(t, "cut.jfr.gz", recording[:30])).want(t, 2, "cut.jfr.gz: "),
		upload("-", filepath.Dir(write(t, "notes.txt", []byte("hello\n")))).want(t, 0, "skipped 1 file with no dump"),
		upload("-", "missing.txt").want(t, 2, "missing.txt: no such file"),
	} {
		if !strings.HasPrefix(o.stdout, s.url) {
			t.Errorf("the rest got no link: %+v", o)
		}
	}
	upload(write(t, "notes.txt", []byte("hello\n"))).want(t, 2, "notes.txt: ")
}

func TestTokenAndTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // It has a certificate for 127.0.0.1.
	lender.Close()
	certificate := write(t, "cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))
	key := write(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: st.Must(x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey))}))
	t.Setenv("TASKDUMP_TOKEN", "as-a-secret-file-has-it\n")
	t.Setenv("TASKDUMP_SERVER", serve(t, t.TempDir(), "--tls-cert", certificate, "--tls-key", key).url)
	taskdump(st.Deadlock(), "upload", "-").want(t, 2, "--ca-cert")
	taskdump(st.Deadlock(), "upload", "--ca-cert", certificate, "-", "TASKDUMP_TOKEN=wrong").want(t, 2, "401")
	if link := taskdump(st.Deadlock(), "upload", "--ca-cert", certificate, "-").want(t, 0).stdout; !strings.HasPrefix(link, "https://127.0.0.1:") {
		t.Errorf("the link is %q", link)
	}
}

func TestBadUsage(t *testing.T) {
	dir := t.TempDir()
	for args, cause := range map[string]string{
		"serve --addr 0.0.0.0:0":                  "set TASKDUMP_TOKEN",
		"serve --retention 30":                    "such as 90d",
		"serve --retention -1h":                   "such as 90d",
		"serve --max-upload lots":                 "such as 500MB",
		"serve --workers 0":                       "at least 1",
		"serve --base-url taskdump.example":       "--base-url: it must be",
		"serve --tls-cert cert.pem":               "tls-key",
		"upload":                                  "name a dump",
		"upload -":                                "TASKDUMP_SERVER",
		"upload --server http://u:pw@localhost -": "no user, password",
	} {
		if strings.HasPrefix(args, "serve") {
			args += " --data " + dir
		}
		taskdump(nil, strings.Fields(args)...).want(t, 2, cause)
	}
	serve(t, dir, "--retention", "90d", "--max-upload", "1KiB").get("/").Want(t, http.StatusOK, "up to 1.0 KiB")
}

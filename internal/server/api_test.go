package server

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"taskdump/internal/server/api"
	st "taskdump/internal/server/servertest"
	"taskdump/internal/server/store"
	"taskdump/parse"
	"taskdump/report"
	"taskdump/report/render"
)

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	st.Must(w.Write(data))
	err := w.Close()
	return st.Must(packed.Bytes(), err)
}

func zstded(data []byte) []byte { return st.Must(zstd.NewWriter(nil)).EncodeAll(data, nil) }

func TestARawBodyGivesTheJSONOfAnAnalysis(t *testing.T) {
	s, dump := start(t), st.Deadlock()
	var want bytes.Buffer
	err := render.JSON(&want, report.Analyze(st.Must(parse.Reader(t.Context(), "ledger.log", bytes.NewReader(dump))), report.Options{}))
	st.Must(0, err)
	for header, body := range map[string][]byte{
		"Content-Type: application/x-www-form-urlencoded": dump,
		"Content-Type: application/json":                  dump,
		"Content-Type: multipart/form-data":               dump,
		"Content-Type: multipart/form-data; boundary=x":   dump,
		"Content-Type: ;;;":                               gzipped(dump),
		"Content-Encoding: GZIP":                          gzipped(dump),
		"Content-Encoding: zstd":                          zstded(gzipped(dump)),
	} {
		created := s.upload("?name=ledger.log&service=ledger&incident=INC+7", body, header)
		if got := s.get(reports + "/" + created.ID).Body; !bytes.Equal(got, want.Bytes()) {
			t.Errorf("with %s, the report is\n%.600s", header, got)
		}
		if created.URL != s.URL()+"/r/"+created.ID || created.Tags != (store.Tags{Service: "ledger", Incident: "INC 7"}) ||
			created.Findings[0].Kind != "deadlock" || !regexp.MustCompile(`^[a-z2-7]{26}$`).MatchString(created.ID) {
			t.Errorf("with %s, the answer is %+v", header, created)
		}
	}
}

func TestTextEndsWithTheLink(t *testing.T) {
	s := start(t)
	answer := s.post("", st.Deadlock(), "Accept: application/json;q=0.5, text/plain").Want(t, http.StatusCreated, "deadlock", "Accounts.Balance")
	link := answer.Header.Get("Location")
	if !bytes.HasSuffix(answer.Body, []byte("\n"+link+"\n")) {
		t.Errorf("the text does not end with %s:\n%s", link, answer.Body)
	}
	s.get(reports+link[strings.LastIndex(link, "/"):], "Accept: text/plain").Want(t, http.StatusOK, string(answer.Body))
	s.post("", st.Deadlock(), "Accept: application/json, text/plain, */*").Want(t, http.StatusCreated, `"id"`)
	s.post("", []byte("hello"), "Accept: text/plain").Want(t, http.StatusUnprocessableEntity, "taskdump: no dump found")
}

func TestAFormIsOneIncident(t *testing.T) {
	s := start(t)
	fields := []field{{"incident", []byte("first")}, {"@notes.txt", []byte("no dump here")}}
	for _, name := range []string{"goroutine-1.txt", "goroutine-2.txt", "goroutine-3.txt"} {
		fields = append(fields, field{"@pod-a/" + name, st.Must(os.ReadFile(st.Fixture("go-leak-series", name)))})
	}
	body, contentType := form(append(fields, field{"pasted", st.Deadlock()}, field{"service", []byte("last\n")})...)
	created := s.upload("", body, contentType)
	r := st.Decode[report.Report](s.get(reports + "/" + created.ID))
	if len(r.Processes) != 2 || r.Processes[0].Name != "pod-a" || len(r.Processes[0].Snapshots) != 3 {
		t.Errorf("the processes are %+v", r.Processes)
	}
	if created.Tags != (store.Tags{Service: "last", Incident: "first"}) || len(created.Problems) != 1 || created.Problems[0].Path != "notes.txt" {
		t.Errorf("the answer is %+v", created)
	}
}

func TestWhatIsRefusedIsNotStored(t *testing.T) {
	const limit = 1 << 20
	s, dump := start(t, func(c *Config) { c.Limits.Upload = limit }), st.Deadlock()
	fetched := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server fetched a URL") }))
	defer fetched.Close()
	whole, multipart := form(field{"@a.txt", dump}, field{"@b.txt", dump})
	noFile, noFileType := form(field{"service", []byte("x")})
	badTag, badTagType := form(field{"@a.txt", dump}, field{"service", []byte("two\nlines")})
	flipped := gzipped(dump)
	flipped[len(flipped)-6]++
	for _, c := range []struct {
		name, query, header string
		body                []byte
		status              int
		cause               string
	}{
		{"empty", "", "", nil, 422, "empty"},
		{"prose", "", "", []byte("see the attached dump\n"), 422, "not a dump"},
		{"a URL", "?url=" + fetched.URL, "", []byte(fetched.URL), 422, "not a dump"},
		{"a path", "?name=" + st.Fixture("go-panic"), "", nil, 422, "empty"},
		{"curl -d", "", "Content-Type: application/x-www-form-urlencoded", bytes.ReplaceAll(dump, []byte("\n"), nil), 422, "--data-binary"},
		{"no file", "", noFileType, noFile, 422, "holds no file"},
		{"a form cut in a file", "", multipart, whole[:len(whole)-500], 400, "cut or malformed"},
		{"a form cut between files", "", multipart, whole[:bytes.LastIndex(whole, []byte("Content-Disposition"))], 400, "cut or malformed"},
		{"a bad tag in a form", "", badTagType, badTag, 400, "service must be one line"},
		{"a long tag", "?incident=" + strings.Repeat("x", 201), "", dump, 400, "incident must be"},
		{"not gzip", "", "Content-Encoding: gzip", dump, 400, "not the gzip"},
		{"cut gzip", "", "Content-Encoding: gzip", flipped[:len(flipped)/2], 400, "not the gzip"},
		{"a wrong checksum", "", "Content-Encoding: gzip", flipped, 400, "not the gzip"},
		{"brotli", "", "Content-Encoding: br", dump, 415, "gzip or zstd"},
		{"too long", "", "", st.Dump(8 * limit), 413, "limit of 1.0 MiB"},
		{"too long unpacked", "", "Content-Encoding: gzip", gzipped(st.Dump(2 * limit)), 413, "limit of 1.0 MiB"},
		{"a bomb", "", "Content-Encoding: zstd", zstded(make([]byte, 64*limit)), 413, "limit of 1.0 MiB"},
	} {
		t.Log(c.name)
		s.post(c.query, c.body, slices.DeleteFunc([]string{c.header}, func(h string) bool { return h == "" })...).Want(t, c.status, c.cause)
	}
	unsized := struct{ *bytes.Reader }{bytes.NewReader(st.Dump(8 * limit))}
	s.do(http.MethodPost, reports, unsized).Want(t, http.StatusRequestEntityTooLarge)
	s.wantStored(0)
	s.awaitLoad(0, 0)
}

func TestRetriesMakeOneReport(t *testing.T) {
	s, key := start(t), "Idempotency-Key: k"
	answers := make([]st.Answer, 8)
	var retries sync.WaitGroup
	for i := range answers {
		retries.Go(func() {
			body, contentType := form(field{"@a.txt", st.Deadlock()}) // Each has its own boundary.
			answers[i] = s.post("", body, contentType, key)
		})
	}
	retries.Wait()
	fresh := 0
	for _, answer := range answers {
		if answer.Want(t, http.StatusCreated, string(answers[0].Body)).Header.Get("Idempotent-Replayed") == "" {
			fresh++
		}
	}
	if fresh != 1 {
		t.Errorf("%d answers are not replays", fresh)
	}
	other, otherType := form(field{"@a.txt", append(st.Deadlock(), '\n')})
	s.post("", other, otherType, key).Want(t, http.StatusConflict)
	same, sameType := form(field{"@a.txt", st.Deadlock()})
	s.post("?service=other", same, sameType, key).Want(t, http.StatusConflict)
	s.wantStored(1)
}

func TestListHistoryAndDelete(t *testing.T) {
	s := start(t)
	first, second := s.upload("?service=a", st.Deadlock()), s.upload("?service=b&incident=i", st.Deadlock())
	other := s.upload("?service=a", st.Must(os.ReadFile(st.Fixture("go-leak-one-dump", "goroutine.txt"))))
	finding := first.Findings[0].ID
	wantList := func(query string, want ...string) (next string) {
		t.Helper()
		list := st.Decode[api.List](s.get(reports+query).Want(t, http.StatusOK))
		if !slices.EqualFunc(list.Reports, want, func(item api.Item, link string) bool { return item.URL == link }) {
			t.Errorf("%s lists %+v, want %q", query, list.Reports, want)
		}
		return list.Next
	}
	wantList("?service=a", other.URL, first.URL)
	wantList("?incident=i", second.URL)
	wantList("?kind=leak", other.URL)
	wantList("?finding="+finding, second.URL, first.URL)
	wantList("?service=nobody")
	if next := wantList("?limit=2&cursor="+wantList("?limit=2", other.URL, second.URL), first.URL); next != "" {
		t.Errorf("the last page has the cursor %q", next)
	}
	for _, query := range []string{"?limit=0", "?limit=201", "?cursor=x", "?kind=leaks"} {
		s.get(reports+query).Want(t, http.StatusBadRequest, "must be")
	}
	if h := st.Decode[store.History](s.get("/api/v1/findings/" + finding)); h.First.Report != first.ID || h.Last.Report != second.ID || len(h.Services) != 2 {
		t.Errorf("the history is %+v", h)
	}
	for _, id := range []string{first.ID, second.ID} {
		s.do(http.MethodDelete, reports+"/"+id, nil).Want(t, http.StatusNoContent)
		s.do(http.MethodDelete, reports+"/"+id, nil).Want(t, http.StatusNotFound)
		s.get(reports+"/"+id).Want(t, http.StatusNotFound)
		s.get("/r/"+id, html).Want(t, http.StatusNotFound, "may have been deleted")
	}
	s.get("/api/v1/findings/"+finding).Want(t, http.StatusNotFound)
	wantList("", other.URL)
	s.do(http.MethodPut, reports, nil).Want(t, http.StatusMethodNotAllowed, "GET or POST")
	s.get("/metrics").Want(t, http.StatusOK, "taskdump_reports 1\n", `taskdump_requests_total{route="POST /api/v1/reports",code="201"} 3`,
		`taskdump_findings_total{kind="deadlock"`, "# TYPE taskdump_request_duration_seconds histogram")
}

func TestTheUploadIsNotKept(t *testing.T) {
	scratch := t.TempDir()
	s := start(t)
	t.Setenv("TMPDIR", scratch+"/missing") // Any use of a temporary file fails.
	secret := []byte("DATABASE_PASSWORD=correct-horse")
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	st.Must(st.Must(w.CreateHeader(&zip.FileHeader{Name: "service.log"})).Write(slices.Concat(secret, []byte("\n"), st.Dump(2<<20))))
	st.Must(0, w.Close())
	body, contentType := form(field{"@bundle.zip", archive.Bytes()}, field{"@.env", secret})
	created := s.upload("", body, contentType)
	page := s.get("/r/"+created.ID).Want(t, http.StatusOK, "bundle.zip/service.log")
	s.stop()
	if st.Holds(s.config.DataDir, secret) || bytes.Contains(page.Body, secret) || bytes.Contains(s.log.Bytes(), secret) {
		t.Error("a line of the upload was kept")
	}
}

func TestOnlyARetentionDeletes(t *testing.T) {
	dir := t.TempDir()
	in := func(c *Config) { c.DataDir = dir }
	s := start(t, in)
	record := st.Must(store.NewRecord(st.Analyze(t, report.Options{Detail: true}, st.Fixture("go-panic"))))
	old, _, err := s.store.Add(record, time.Now().AddDate(-10, 0, 0))
	st.Must(old, err)
	young := s.upload("", st.Deadlock())
	s.stop()

	s = start(t, in)
	s.upload("", st.Deadlock())
	s.get(reports+"/"+old.ID).Want(t, http.StatusOK)
	s.stop()

	s = start(t, in, func(c *Config) { c.Retention = 24 * time.Hour })
	st.Eventually(t, "the old report is gone", func() bool { return s.get(reports+"/"+old.ID).Status == http.StatusNotFound })
	s.get(reports+"/"+young.ID).Want(t, http.StatusOK)
}

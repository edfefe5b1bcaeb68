package upload

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"taskdump/internal/server"
	"taskdump/internal/server/api"
	"taskdump/internal/server/intake"
	st "taskdump/internal/server/servertest"
	"taskdump/internal/server/store"
	"taskdump/report"
	"taskdump/report/render"
)

func serve(t *testing.T) (address string) {
	ctx, stop := context.WithCancel(context.Background())
	s := st.Must(server.Listen(ctx, server.Config{
		Addr: "127.0.0.1:0", DataDir: t.TempDir(), Limits: intake.DefaultLimits(), Log: slog.New(slog.DiscardHandler),
	}))
	served := make(chan error)
	go func() { served <- s.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		st.Must(0, <-served)
	})
	return s.URL()
}

func clientOf(address string) *Client {
	return &Client{
		Server: st.Must(url.Parse(address)), Token: "secret", Retries: 5, Backoff: time.Millisecond, Stall: time.Minute,
		Progress: func(int64) {}, Retrying: func(error, time.Duration) {},
	}
}

func gather(t *testing.T, paths ...string) *Bundle {
	return st.Must(Gather(t.Context(), paths, iotest.OneByteReader(bytes.NewReader(st.Deadlock()))))
}

func get(address string) st.Answer {
	return st.Must(st.Send(http.DefaultClient, http.MethodGet, address, nil))
}

func uploaded(t *testing.T, address string, paths ...string) st.Answer {
	created := st.Must(clientOf(address).Send(t.Context(), gather(t, paths...), store.Tags{}))
	return get(address + api.ReportsPath + "/" + created.ID)
}

func write(name string, content []byte) string {
	st.Must(0, os.MkdirAll(filepath.Dir(name), 0o700))
	return st.Must(name, os.WriteFile(name, content, 0o600))
}

func leak(number string) []byte {
	return st.Must(os.ReadFile(st.Fixture("go-leak-series", "goroutine-"+number+".txt")))
}

func TestAnUploadGivesTheReportOfAnAnalysis(t *testing.T) {
	address := serve(t)
	t.Chdir(t.TempDir())
	odd := "sé \"ries\"; " + strings.Repeat("long", 30)
	for _, number := range []string{"1", "2", "3"} {
		write(odd+"/dump-"+strings.Repeat("1", int(number[0]-'0'))+".txt", leak(number))
		write("pod-"+number+"/goroutine.txt", leak(number))
	}
	write(odd+"/dump-2.txt", nil)
	for _, paths := range [][]string{
		{st.Fixture("go-fleet-outlier")}, {st.Fixture("jvm21-pinned-jfr-killed")}, {st.Fixture("jvm21-pinned-jstack-json"), st.Fixture("kotlin-leak-series")},
		{odd + "/"}, {odd + "/dump-1.txt", odd + "/dump-11.txt", "./" + odd + "/dump-1.txt"}, {"pod-1", "pod-2"},
		{"pod-1/goroutine.txt", "pod-2/goroutine.txt", "pod-3/goroutine.txt"},
		{"pod-2/goroutine.txt", odd, odd + "/dump-11.txt"}, {"."},
		// Files that are named from several folders.
		{write("in/c/dump-1.txt", leak("1")), write("in/b/dump-2.txt", leak("2")), write("in/a/dump-3.txt", leak("3"))},
		{write("in/e/threads.json", st.Must(os.ReadFile(st.Fixture("jvm21-pinned-carriers", "threads-3.json")))), st.Fixture("jvm21-pinned-jfr", "recording.jfr.gz")},
		{write("in/d/1.txt", leak("1")), st.Must(filepath.Abs(write("in/d/2.txt", leak("2"))))},
		{write("web/first.txt", leak("1")), write("api/second.txt", leak("1")), write("db/third.txt", leak("2"))},
	} {
		var want bytes.Buffer
		st.Must(0, render.JSON(&want, st.Analyze(t, report.Options{}, paths...)))
		if got := uploaded(t, address, paths...).Body; !bytes.Equal(got, want.Bytes()) {
			t.Errorf("%q gives\n%.1500s\nwant\n%.1500s", paths, got, &want)
		}
	}
}

func TestALargeFileOfAFolderIsSentWhereverItsDumpIs(t *testing.T) {
	t.Chdir(t.TempDir())
	log := bytes.Repeat([]byte("GET /cart 200\n"), glance/10)
	write("logs/early", slices.Concat(st.Deadlock(), log))
	write("logs/late", slices.Concat(log, st.Deadlock()))
	write("logs/none", log)
	if b := gather(t, "logs"); len(b.parts) != 2 || b.parts[1].Path != "logs/late" || b.NoDump != 1 || b.Names("logs/late") {
		t.Errorf("the bundle is %+v", b)
	}
}

func TestAPathThatClimbsOutOfALink(t *testing.T) {
	address := serve(t)
	t.Chdir(t.TempDir())
	write("far/dumps/dump.txt", st.Deadlock())
	write("dumps/dump.txt", leak("1"))
	st.Must(0, os.Symlink("far/dumps", "link"))
	got, want := st.Decode[report.Report](uploaded(t, address, "link/../dumps")), st.Analyze(t, report.Options{}, "far/dumps")
	if got.Findings[0].ID != want.Findings[0].ID {
		t.Errorf("another file was sent: %s", got.Findings[0].Title)
	}
}

func TestOnlyWhatIsAskedForIsSent(t *testing.T) {
	t.Chdir(t.TempDir())
	write("dumps/dump.txt", st.Deadlock())
	write("dumps/token.txt", []byte("Authorization: Bearer private\n"))
	write("private/key", []byte("private"))
	st.Must(0, os.Mkdir("empty", 0o700))
	for link, target := range map[string]string{"inside": "dump.txt", "outside": "../private/key", "folder": "../private", "broken": "nothing"} {
		st.Must(0, os.Symlink(target, "dumps/"+link))
	}
	bundle := gather(t, "dumps", "missing", "empty", "dumps/dump.txt")
	var sent, left []string
	for _, p := range bundle.parts {
		sent = append(sent, p.Path)
	}
	for _, omitted := range bundle.LeftOut {
		if left = append(left, omitted.Path); omitted.Named == strings.HasPrefix(omitted.Path, "dumps/") || omitted.Cause == "" {
			t.Errorf("left out: %+v", omitted)
		}
	}
	if got := strings.Join(sent, " ") + " | " + strings.Join(left, " "); bundle.NoDump != 1 ||
		got != "dumps/dump.txt dumps/inside | dumps/broken dumps/folder dumps/outside missing empty" {
		t.Errorf("sent | left out: %s", got)
	}
	if named := gather(t, "dumps/outside"); named.Empty() {
		t.Error("a link that is named is not sent")
	}
}

// inFront returns a proxy that lets meddle have each attempt. It is given the real server's handler.
func inFront(t *testing.T, address string, meddle func(attempt int, w http.ResponseWriter, r *http.Request, behind http.Handler)) string {
	var attempts atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		meddle(int(attempts.Add(1)), w, r, httputil.NewSingleHostReverseProxy(st.Must(url.Parse(address))))
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestRetriesMakeOneReport(t *testing.T) {
	address, log := serve(t), write(filepath.Join(t.TempDir(), "growing.log"), st.Dump(2<<20))
	client := clientOf(inFront(t, address, func(attempt int, w http.ResponseWriter, r *http.Request, behind http.Handler) {
		switch attempt {
		case 1:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			st.Must(io.CopyN(io.Discard, r.Body, 100))
			panic(http.ErrAbortHandler)
		case 3:
			behind.ServeHTTP(httptest.NewRecorder(), r) // The report is stored, and the answer is lost.
			write(log, append(st.Must(os.ReadFile(log)), "one more line\n"...))
			panic(http.ErrAbortHandler)
		default:
			behind.ServeHTTP(w, r)
		}
	}))
	var pauses []time.Duration
	client.Retrying = func(_ error, pause time.Duration) { pauses = append(pauses, pause) }
	created := st.Must(client.Send(t.Context(), gather(t, "-", log), store.Tags{Service: "a & b"}))
	list := st.Decode[api.List](get(address + api.ReportsPath))
	if len(list.Reports) != 1 || list.Reports[0].ID != created.ID || created.Service != "a & b" || len(created.Problems) > 0 || created.Processes != 2 {
		t.Errorf("the answer is %+v, and %d reports are stored", created, len(list.Reports))
	}
	if want := []time.Duration{time.Second, 2 * time.Millisecond, 4 * time.Millisecond}; !reflect.DeepEqual(pauses, want) {
		t.Errorf("the pauses are %v, want %v", pauses, want)
	}
}

func TestItIsSentCompressed(t *testing.T) {
	var sent bytes.Buffer
	const size = 4 << 20
	st.Must(0, gather(t, write(filepath.Join(t.TempDir(), "dump"), st.Dump(size))).encode(&sent, "boundary", func(int64) {}))
	if sent.Len() > size/5 {
		t.Errorf("%d bytes are sent as %d", size, sent.Len())
	}
}

func TestFailures(t *testing.T) {
	address := serve(t)
	elsewhere := inFront(t, address, func(int, http.ResponseWriter, *http.Request, http.Handler) { t.Error("a redirect was followed") })
	for status, c := range map[int]struct {
		attempts int32
		cause    string
	}{
		http.StatusTemporaryRedirect:   {1, "points to " + elsewhere},
		http.StatusUnauthorized:        {1, "TASKDUMP_TOKEN"},
		http.StatusOK:                  {1, "is TASKDUMP_SERVER the address"},
		http.StatusInsufficientStorage: {1, "507"},
		http.StatusBadGateway:          {6, "502"},
	} {
		var attempts atomic.Int32
		client := clientOf(inFront(t, address, func(_ int, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			if attempts.Add(1); status == http.StatusTemporaryRedirect {
				w.Header().Set("Location", elsewhere)
			}
			w.WriteHeader(status)
		}))
		if _, err := client.Send(t.Context(), gather(t, "-"), store.Tags{}); err == nil || !strings.Contains(err.Error(), c.cause) || attempts.Load() != c.attempts {
			t.Errorf("status %d gives %v after %d attempts", status, err, attempts.Load())
		}
	}
}

func TestAServerThatHangsIsGivenUp(t *testing.T) {
	client := clientOf(inFront(t, "", func(_ int, _ http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	client.Retries, client.Stall = 1, 50*time.Millisecond
	_, err := client.Send(t.Context(), gather(t, "-"), store.Tags{})
	if _, retried := errors.AsType[passing](err); !retried || !strings.Contains(err.Error(), "did nothing") {
		t.Errorf("the error is %v", err)
	}
}

func TestAFileThatShrinksMakesNoReport(t *testing.T) {
	address, name := serve(t), write(filepath.Join(t.TempDir(), "dump"), st.Dump(1<<20))
	bundle := gather(t, name)
	write(name, st.Dump(1<<19))
	if _, err := clientOf(address).Send(t.Context(), bundle, store.Tags{}); err == nil || !strings.Contains(err.Error(), "shrank") {
		t.Errorf("the error is %v", err)
	}
	get(address+api.ReportsPath).Want(t, http.StatusOK, `"reports": []`)
}

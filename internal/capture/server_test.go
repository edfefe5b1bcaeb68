package capture

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"
)

// A testServer notes the requests that it gets. Without a handler, it has no pages.
type testServer struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
}

func serve(t *testing.T, handler http.HandlerFunc) *testServer {
	s := &testServer{}
	if handler == nil {
		handler = http.NotFound
	}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.URL.RequestURI())
		s.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *testServer) asked() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

const springDump = `{"threads":[{"threadName":"main","threadId":1,"threadState":"RUNNABLE",` +
	`"stackTrace":[{"className":"shop.Main","methodName":"main","fileName":"Main.java","lineNumber":3}]}]}`

func isFullDump(r *http.Request) bool { return r.FormValue("debug") == "2" }

func TestActuatorIsFoundAndAnnounced(t *testing.T) {
	var said notices
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/debug/pprof/goroutine":
			http.Error(w, "log in", http.StatusUnauthorized)
		case r.URL.Path != "/actuator/threaddump":
			_, _ = io.WriteString(w, "<html>A front end that answers every path</html>")
		case !strings.Contains(said.String(), "pauses the JVM"):
			t.Error("the pause was not announced")
		default:
			_, _ = io.WriteString(w, springDump)
		}
	})
	options := quick(2)
	options.Say = said.say
	result := captureOne(t, urlTarget(t, server.URL), options)
	check(t, result.Err)
	want := []string{"/debug/pprof/goroutine", "/goroutine", "/actuator/metrics/jvm.memory.used?tag=area:heap", "/actuator/threaddump", "/actuator/threaddump"}
	if !slices.Equal(server.asked(), want) {
		t.Errorf("asked for %v, want %v", server.asked(), want)
	}
	if p := analyze(t, result.Folder).Processes; len(p) != 1 || len(p[0].Snapshots) != 2 {
		t.Errorf("got %+v", p)
	}
}

func TestOnlyDumpsAreFetchedAndEachWithCredentials(t *testing.T) {
	var said notices
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "secret" || r.Header.Get("X-Token") != "t" || r.Host != "shop" {
			t.Errorf("%s came without credentials", r.URL)
		}
		if isFullDump(r) && !strings.Contains(said.String(), "stops the Go process") {
			t.Error("the pause was not announced")
		}
		pprof.Index(w, r)
	})
	options := quick(2)
	options.Say, options.Header = said.say, http.Header{"X-Token": {"t"}, "Host": {"shop"}}
	check(t, captureOne(t, urlTarget(t, "http://ann:secret@"+server.Listener.Addr().String()+"/debug/pprof/cmdline?k=v&debug=1"), options).Err)
	allowed := []string{"goroutine?k=v", "goroutine?k=v&debug=2", "mutex?k=v", "block?k=v", "?k=v", "goroutineleak?k=v"}
	for _, request := range server.asked() {
		if !slices.Contains(allowed, strings.TrimPrefix(request, "/debug/pprof/")) {
			t.Errorf("asked for %s", request)
		}
	}
}

func TestSeriesStaysWithTheInstanceThatALoadBalancerChose(t *testing.T) {
	var chosen atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("route"); err != nil {
			chosen.Add(1)
			http.SetCookie(w, &http.Cookie{Name: "route", Value: "a", Path: "/"})
		}
		pprof.Index(w, r)
	})
	if check(t, captureOne(t, urlTarget(t, server.URL), quick(2)).Err); chosen.Load() != 1 {
		t.Errorf("an instance was chosen %d times", chosen.Load())
	}
}

func TestRedirects(t *testing.T) {
	other := serve(t, pprof.Index)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch first, rest, _ := strings.Cut(r.URL.RequestURI()[1:], "/"); first {
		case "away":
			http.Redirect(w, r, other.URL+"/"+rest+"?session=secret", http.StatusFound)
		case "aside":
			http.Redirect(w, r, "/debug/pprof/cmdline", http.StatusFound)
		case "moved":
			http.Redirect(w, r, "/"+rest, http.StatusFound)
		default:
			pprof.Index(w, r)
		}
	})
	options := quick(1)
	options.Header = http.Header{"X-Token": {"secret"}}
	for _, prefix := range []string{"/away", "/aside"} {
		err := captureOne(t, urlTarget(t, server.URL+prefix+"/debug/pprof"), options).Err
		if wantError(t, err, "not followed"); strings.Contains(err.Error(), "secret") {
			t.Error(err)
		}
	}
	if len(other.asked()) > 0 || slices.Contains(server.asked(), "/debug/pprof/cmdline") {
		t.Errorf("asked for %v and %v", other.asked(), server.asked())
	}
	check(t, captureOne(t, urlTarget(t, server.URL+"/moved/debug/pprof"), options).Err)

	secure, plain := httptest.NewRequest(http.MethodGet, "https://h/goroutine", nil), httptest.NewRequest(http.MethodGet, "http://h/goroutine", nil)
	if checkRedirect(plain, []*http.Request{secure}) == nil {
		t.Error("a redirect may leave TLS")
	}
}

func TestProxyNeverSeesCredentials(t *testing.T) {
	token := http.Header{"X-Token": {"t"}}
	for _, c := range []struct {
		url     string
		header  http.Header
		proxied bool
	}{{"http://h", nil, true}, {"https://a:b@h", token, true}, {"http://h", token, false}, {"http://a:b@h", nil, false}, {"http://h?key=k", nil, false}} {
		server, err := url.Parse(c.url)
		check(t, err)
		if proxied := newClient(server, c.header).http.Transport.(*http.Transport).Proxy != nil; proxied != c.proxied {
			t.Errorf("%s with %v: proxied is %t", c.url, c.header, proxied)
		}
	}
}

func TestFailuresNameTheirCauseAndLeaveNothing(t *testing.T) {
	gone := serve(t, nil)
	guarded := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	empty := serve(t, nil)
	gone.Close()
	for address, want := range map[string]string{
		gone.URL: "dial tcp", guarded.URL: "401 Unauthorized: give valid credentials", empty.URL: "net/http/pprof",
	} {
		result := captureOne(t, urlTarget(t, address+"?key=secret"), quick(2))
		wantError(t, result.Err, want)
		if _, err := os.Stat(result.Folder); err == nil || result.Snapshots > 0 || strings.Contains(result.Err.Error(), "secret") {
			t.Errorf("got %+v, with files %v", result, files(t, result.Folder))
		}
	}
}

func TestHungServerKeepsWhatCameAndIsAskedNoMore(t *testing.T) {
	var dumps atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !isFullDump(r) || dumps.Add(1) == 1 {
			pprof.Index(w, r)
			return
		}
		_, _ = io.WriteString(w, strings.Repeat("goroutine 1 [running]:\n", 1000))
		<-r.Context().Done()
	})
	options := quick(5)
	options.Timeout = 3 * time.Second
	result := captureOne(t, urlTarget(t, server.URL), options)
	wantError(t, result.Err, "only 2 of 5 snapshots: no whole answer within 3s")
	wantFiles(t, result.Folder, fullDumpFile, fullDumpFile+partialSuffix, "goroutine.pb.gz")
	wantPartial(t, result.Folder, fullDumpFile)
	if asked := server.asked(); !strings.HasSuffix(asked[len(asked)-1], "debug=2") || dumps.Load() != 2 {
		t.Errorf("asked for %v", asked)
	}
}

// Each answer is cut where its text does not show it.
func TestCutAnswerIsReadAsPartial(t *testing.T) {
	const goroutine = "goroutine 1 [running]:\nmain.main()\n\t/shop/main.go:3 +0x1\n\n"
	for _, c := range []struct{ path, file, body string }{{"/debug/pprof", fullDumpFile, goroutine}, {"/actuator", "threaddump.json", springDump}} {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if !isFullDump(r) && !strings.HasSuffix(r.URL.Path, "threaddump") {
				pprof.Index(w, r)
				return
			}
			w.Header().Set("Content-Length", "100000")
			_, _ = io.WriteString(w, c.body)
		})
		result := captureOne(t, urlTarget(t, server.URL+c.path), quick(1))
		wantError(t, result.Err, "unexpected EOF")
		wantPartial(t, result.Folder, c.file)
	}
}

func TestDumpThatGoHasCutFails(t *testing.T) {
	_, err := io.ReadAll(&fullDump{body: strings.NewReader("end"), size: pprofCut - len("end")})
	wantError(t, err, "cuts a full dump at 64 MiB")
}

func TestActuatorIsSparedLongPauses(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "threaddump") {
			_, _ = io.WriteString(w, springDump)
		} else {
			_, _ = io.WriteString(w, `{"name":"jvm.memory.used","measurements":[{"statistic":"VALUE","value":8.5E9}]}`)
		}
	})
	target, options := urlTarget(t, server.URL+"/actuator"), quick(1)
	wantError(t, captureOne(t, target, options).Err, "7.9 GiB of heap")
	if slices.Contains(server.asked(), "/actuator/threaddump") {
		t.Errorf("asked for %v", server.asked())
	}
	options.Full = true
	check(t, captureOne(t, target, options).Err)

	slow := &actuator{series: &series{}, delay: 3 * time.Second}
	wantError(t, slow.snapshot(t.Context(), nil), "a dump took 3s")
}

func TestStopWaitsForADumpThatIsOnItsWay(t *testing.T) {
	stop := make(chan struct{})
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if isFullDump(r) {
			close(stop)
			time.Sleep(stopGrace / 20)
		}
		pprof.Index(w, r)
	})
	result := captureOne(t, urlTarget(t, server.URL), Options{Count: 3, Interval: time.Millisecond, Timeout: time.Hour, Stop: stop})
	wantError(t, result.Err, "only 1 of 3 snapshots: interrupted")
	wantFiles(t, result.Folder, fullDumpFile)
}

func TestStopKeepsWhatCame(t *testing.T) {
	stop := make(chan struct{})
	stopOnce := sync.OnceFunc(func() { close(stop) })
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "mutex") { // The first snapshot is saved by now.
			stopOnce()
		}
		pprof.Index(w, r)
	})
	incident, err := Read(t.Context(), []Target{urlTarget(t, server.URL)}, Options{Count: 3, Interval: time.Hour, Timeout: time.Hour, Stop: stop})
	check(t, err)
	if len(incident.Processes) != 1 || incident.Inputs[0].Problems[0].Message != "only 1 of 3 snapshots: interrupted" {
		t.Errorf("got %+v", incident)
	}
}

func TestCancelledReadLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "mutex") {
			cancel()
		}
		pprof.Index(w, r)
	})
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	_, err := Read(ctx, []Target{urlTarget(t, server.URL)}, Options{Count: 3, Interval: time.Hour, Timeout: time.Hour})
	if left, _ := os.ReadDir(temp); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}

func TestEndlessAnswerIsCutOff(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for block := make([]byte, 1<<20); ; {
			if _, err := w.Write(block); err != nil {
				return
			}
		}
	})
	wantError(t, captureOne(t, urlTarget(t, server.URL), quick(1)).Err, "larger than 64 MiB")
}

func TestMomentIsNeverReplacedOrWholeInNameOnly(t *testing.T) {
	dir, at := t.TempDir(), time.Now()
	m := newMoment(dir, at)
	check(t, m.save("a", strings.NewReader("first")))
	wantError(t, m.save("b", io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errors.New("lost")))), "lost")
	if err := newMoment(dir, at).save("a", strings.NewReader("second")); !errors.Is(err, os.ErrExist) {
		t.Errorf("got %v", err)
	}
	wantFiles(t, m.folder, "a", "b"+partialSuffix)
}

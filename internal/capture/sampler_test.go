package capture

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"
)

func names(s *Snapshot) string {
	var all []string
	for _, file := range s.Files {
		all = append(all, file.Name)
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func TestASampleOfGoIsOneProfile(t *testing.T) {
	server := serve(t, pprof.Index)
	sampler := NewSampler(urlTarget(t, server.URL), quick(2))
	defer sampler.Close()
	sample, err := sampler.Sample(t.Context())
	if check(t, err); names(sample) != "goroutine.pb.gz" || !slices.Equal(server.asked(), []string{"/debug/pprof/goroutine"}) {
		t.Errorf("got %s by %v", names(sample), server.asked())
	}
	captured, err := sampler.Capture(t.Context(), DumpsOnly, nil)
	if check(t, err); len(captured) != 2 || !strings.Contains(names(captured[1]), "goroutines.txt.gz") {
		t.Fatalf("got %v", captured)
	}
	if slices.ContainsFunc(server.asked(), func(path string) bool { return !strings.HasPrefix(path, "/debug/pprof/goroutine") }) {
		t.Errorf("asked for more than dumps: %v", server.asked())
	}
	server.Close()
	if _, err := sampler.Sample(t.Context()); !IsGone(err) {
		t.Errorf("got %v", err)
	}
}

func TestASnapshotMarksADumpThatWasCut(t *testing.T) {
	var s Snapshot
	check(t, s.add("a.txt", strings.NewReader("first")))
	check(t, s.add("a.txt", strings.NewReader("second")))
	wantError(t, s.add("b.txt", io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))), "EOF")
	whole, err := s.open("a.txt")
	check(t, err)
	if text, err := io.ReadAll(whole); string(text) != "second" || err != nil || names(&s) != "a.txt.gz b.txt.partial.gz" {
		t.Errorf("got %q, %v, in %s", text, err, names(&s))
	}
}

func TestASampledActuatorIsLeftAloneForAWhileAfterALongPause(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, springDump) })
	target := urlTarget(t, server.URL)
	slow := &actuator{
		series: &series{Options: Options{Timeout: patience, depth: cheapest}}, client: target.client(nil), path: "/threaddump", delay: 3 * time.Second, asked: time.Now(),
	}
	wantError(t, slow.snapshot(t.Context(), nil), "a dump took 3s")
	slow.asked = slow.asked.Add(-actuatorRest)
	check(t, slow.snapshot(t.Context(), &moment{packed: &Snapshot{}}))
}

func TestAnAddressOfAHostKeepsItsNameInRequests(t *testing.T) {
	hosts := make(chan string, 1)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { hosts <- r.Host; pprof.Index(w, r) })
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	target := urlTarget(t, "http://ada:secret@localhost:"+port+"/debug/pprof?key=secret").At(netip.MustParseAddr("127.0.0.1"))
	sampler := NewSampler(target, quick(1))
	defer sampler.Close()
	_, err := sampler.Sample(t.Context())
	if check(t, err); <-hosts != "localhost:"+port || target.Name() != "127.0.0.1:"+port || strings.Contains(target.Key(), "secret") {
		t.Errorf("got %s, %s", target.Name(), target.Key())
	}
}

func TestHealthURLsGetCredentialsOnlyOnTheTargetsOwnServer(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Token") != "" || r.Header.Get("Authorization") != "" || r.FormValue("key") != "" {
			w.WriteHeader(http.StatusNoContent)
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}
	own, other := serve(t, echo), serve(t, echo)
	target := urlTarget(t, strings.Replace(own.URL, "//", "//ada:secret@", 1)+"?key=secret")
	for text, passes := range map[string]bool{"/healthz": true, strings.TrimPrefix(other.URL, "http://127.0.0.1") + "/healthz": false, other.URL + "/healthz": false} {
		health, err := ParseHealthURL(text)
		check(t, err)
		if err := health.Check(t.Context(), target, http.Header{"X-Token": {"t"}}, patience); passes {
			check(t, err)
		} else {
			wantError(t, err, "/healthz answers 503")
		}
	}
	for _, text := range []string{"healthz", "ftp://ada:secret@host/", "//host/healthz"} {
		if _, err := ParseHealthURL(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

// A gate is a listener whose server is down for as long as it is shut.
type gate struct {
	net.Listener
	shut sync.Mutex
}

func (g *gate) Accept() (net.Conn, error) {
	for {
		connection, err := g.Listener.Accept()
		if err != nil {
			return nil, err
		} else if g.shut.TryLock() {
			g.shut.Unlock()
			return connection, nil
		}
		_ = connection.Close()
	}
}

func TestASeriesOutlivesARestart(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	door := &gate{Listener: server.Listener}
	var once sync.Once
	server.Listener, server.Config.Handler = door, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if pprof.Index(w, r); isFullDump(r) {
			once.Do(door.shut.Lock)
		}
	})
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	defer server.Close()
	options := quick(4)
	options.Say = func(_, message string) {
		if strings.Contains(message, "has gone") {
			door.shut.Unlock()
		}
	}
	result := captureOne(t, urlTarget(t, server.URL), options)
	wantError(t, result.Err, "only 3 of 4 snapshots")
}

func TestASeriesAsksAgainAfterARefusedConnection(t *testing.T) {
	var server *testServer
	server = serve(t, func(w http.ResponseWriter, r *http.Request) {
		if pprof.Index(w, r); isFullDump(r) {
			_ = server.Listener.Close()
		}
	})
	server.Config.SetKeepAlivesEnabled(false)
	said, options := &notices{}, quick(3)
	options.Say = said.say
	result := captureOne(t, urlTarget(t, server.URL), options)
	if wantError(t, result.Err, "only 1 of 3 snapshots"); !IsGone(result.Err) || !strings.Contains(said.String(), "is asked again") {
		t.Errorf("got %v after %s", result.Err, said)
	}
}

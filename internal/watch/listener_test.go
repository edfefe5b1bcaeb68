package watch

import (
	"encoding/base64"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"taskdump/internal/capture"
	st "taskdump/internal/server/servertest"
)

func (r *rig) ask(method, path, body string, header ...string) st.Answer {
	request, answer := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body)), httptest.NewRecorder()
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	r.routes().ServeHTTP(answer, request)
	return st.Answer{Status: answer.Code, Header: answer.Header(), Body: answer.Body.Bytes()}
}

func notification(status, labels string) string {
	return fmt.Sprintf(`{"version": "4", "alerts": [{"status": %q, "labels": {%s}}]}`, status, labels)
}

func TestAWebhookCanOnlyNameATargetThatIsWatched(t *testing.T) {
	simulate(t, 2, func(t *testing.T, r *rig) {
		r.start()
		time.Sleep(2 * time.Minute)
		for labels, want := range map[string]string{
			`"instance": "127.0.0.1:6060"`:   "127.0.0.1:6060",
			`"instance": "127.0.0.2:9100"`:   "127.0.0.2:6060",
			`"job": "shop"`:                  "127.0.0.1:6060, 127.0.0.2:6060",
			`"alertname": "TaskdumpFault"`:   "",
			`"instance": "127.0.0.9:6060"`:   "404",
			`"instance": "http://localhost"`: "404",
			`"service": "cart"`:              "404",
			``:                               "404",
		} {
			if answer := r.ask(http.MethodPost, "/webhook", notification("firing", labels)); want == "404" {
				answer.Want(t, http.StatusNotFound)
			} else {
				answer.Want(t, http.StatusOK, "captured: "+want+"\n")
			}
		}
		r.ask(http.MethodPost, "/webhook", notification("resolved", `"job": "shop"`)).Want(t, http.StatusOK, "captured: \n")
		r.ask(http.MethodPost, "/webhook", "{}").Want(t, http.StatusBadRequest)
		r.ask(http.MethodPost, "/webhook", notification("firing", `"job": "shop"`), "Origin", "http://elsewhere.test").Want(t, http.StatusForbidden)
		time.Sleep(2 * time.Minute)
		r.wantMetric(`captures_total{service="shop",cause="request"} 2`)
		if len(r.folders(keptFolder)) != 2 || len(r.folders(incidentsFolder)) > 0 {
			t.Errorf("kept %q, and incidents %q", r.folders(keptFolder), r.folders(incidentsFolder))
		}
	})
}

func TestARequestForACaptureIsAnsweredAfterIt(t *testing.T) {
	simulate(t, 1, func(t *testing.T, r *rig) {
		r.config.Token, r.config.Service = "0123456789abcdef0123456789abcdef", `a "shop", {or} \`
		r.start()
		time.Sleep(time.Second)
		r.processes[0].become(stalled)
		for _, route := range []string{"POST /capture", "POST /webhook", "GET /metrics", "GET " + reportPath("any")} {
			method, path, _ := strings.Cut(route, " ")
			r.ask(method, path, "").Want(t, http.StatusUnauthorized)
		}
		r.ask(http.MethodGet, "/healthz", "").Want(t, http.StatusOK)
		bearer := []string{"Authorization", "Bearer " + r.Token}
		r.ask(http.MethodPost, "/capture?service=cart", "", bearer...).Want(t, http.StatusNotFound)
		r.ask(http.MethodPost, "/capture", "", bearer...).Want(t, http.StatusOK, "127.0.0.1:6060: captured")
		r.onlyIncident()
		r.ask(http.MethodGet, "/metrics", "", bearer...).Want(t, http.StatusOK, `faults{service="a \"shop\", {or} \\",kind="contention"`)
		browser := []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(":"+r.Token))}
		r.ask(http.MethodGet, reportPath(r.ledger.incidents[0].name), "", browser...).Want(t, http.StatusOK, "Store.Refresh")
		r.ask(http.MethodGet, reportPath("..%2Fhistory"), "", browser...).Want(t, http.StatusNotFound)

		r.processes[0].kill()
		synctest.Wait()
		r.ask(http.MethodPost, "/capture", "", bearer...).Want(t, http.StatusBadGateway, "connection refused")
	})
}

func TestAFailedHealthURLStartsACaptureThatKeepsNoSecret(t *testing.T) {
	var checks atomic.Int32
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" || r.FormValue("key") != "hunter2" || r.URL.Path == "/healthz" && checks.Add(1) > 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if r.URL.Path != "/healthz" {
			pprof.Index(w, r)
		}
	}))
	defer service.Close()
	r := newRig(t, 0)
	var log strings.Builder
	r.config.Log, r.config.Service, r.config.Every = slog.New(slog.NewTextHandler(&log, nil)), "", 50*time.Millisecond
	r.config.Sources = []Source{URLs([]capture.Target{st.Must(capture.URL(strings.Replace(service.URL, "//", "//ada:hunter2@", 1) + "?key=hunter2"))})}
	r.config.Health, r.config.Capture.Count, r.config.Capture.Interval = st.Must(capture.ParseHealthURL("/healthz")), 1, time.Millisecond
	r.start()
	st.Eventually(t, "a capture is kept", func() bool { return len(r.folders(keptFolder+"/*-health")) > 0 })
	shown := string(r.ask(http.MethodGet, "/metrics", "").Want(t, http.StatusOK, "target_healthy").Body)
	if r.stop(); strings.Contains(shown+log.String(), "hunter2") || st.Holds(r.Dir, []byte("hunter2")) {
		t.Errorf("the password shows:\n%s%s", shown, &log)
	}
}

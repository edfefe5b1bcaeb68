package watch

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"taskdump/internal/server"
	"taskdump/internal/server/api"
	"taskdump/internal/server/intake"
	st "taskdump/internal/server/servertest"
	"taskdump/internal/settings"
	"taskdump/internal/upload"
	"taskdump/report"
)

const storedName = "20270104T031155Z-shop-contention-1874f4b3"

// storedRig has the folder that a watcher of the first release left: an incident that fires, and has yet to be uploaded.
func storedRig(t *testing.T) *rig {
	r := newRig(t, 1)
	r.config.Every, r.config.Release = 50*time.Millisecond, "v42"
	r.processes[0].err = context.DeadlineExceeded // So the fault stays.
	check(t, os.CopyFS(r.config.Dir, os.DirFS("testdata/version-1")))
	return r
}

func TestAnIncidentIsUploadedOnceAsTheServerWantsItThroughOutagesAndRestarts(t *testing.T) {
	ctx, stop := context.WithCancel(context.Background())
	s := st.Must(server.Listen(ctx, server.Config{
		Addr: "127.0.0.1:0", DataDir: t.TempDir(), Limits: intake.DefaultLimits(), Analysis: settings.Analysis{Redact: true}, Log: slog.New(slog.DiscardHandler),
	}))
	var serving sync.WaitGroup
	serving.Go(func() { _ = s.Serve(ctx) })
	defer serving.Wait()
	defer stop()
	var answers atomic.Bool
	var posts atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(st.Must(url.Parse(s.URL())))
	proxy.ModifyResponse = func(answer *http.Response) error {
		if answer.StatusCode == http.StatusCreated && !answers.Load() { // The report has arrived, and its answer is lost.
			answer.StatusCode = http.StatusBadGateway
			posts.Add(1)
		}
		return nil
	}
	front := httptest.NewServer(proxy)
	defer front.Close()

	r := storedRig(t)
	r.config.Server = &upload.Client{Server: st.Must(url.Parse(front.URL)), Stall: time.Minute, KeyByContent: true, Progress: func(int64) {}}
	r.start()
	st.Eventually(t, "it tries again", func() bool { return posts.Load() > 1 })
	r.wantMetric("pending_uploads 1")
	r.stop()
	answers.Store(true)
	r.start()
	var stored record
	st.Eventually(t, "the link is recorded", func() bool {
		stored, _ = readRecord(filepath.Join(r.config.Dir, incidentsFolder, storedName))
		return stored.Link != ""
	})
	list := st.Decode[api.List](st.Must(st.Send(http.DefaultClient, http.MethodGet, s.URL()+api.ReportsPath, nil)))
	if len(list.Reports) != 1 || list.Reports[0].Service != "shop" || list.Reports[0].Release != "v42" || list.Reports[0].Incident != storedName {
		t.Fatalf("got %+v", list.Reports)
	}
	sent := st.Decode[report.Report](st.Must(st.Send(http.DefaultClient, http.MethodGet, s.URL()+api.ReportsPath+"/"+list.Reports[0].ID, nil)))
	if !sent.Redacted || sent.Findings[0].ID != stored.Faults[0].ID {
		t.Errorf("got %+v", sent)
	}
	if link := (&alerter{Watcher: r.Watcher}).alerts(false)[0].Annotations["link"]; link != stored.Link {
		t.Errorf("the alert links to %s", link)
	}
}

func TestAlertsFollowAFaultThroughAnOutageOfAlertmanager(t *testing.T) {
	var mutex sync.Mutex
	var got []alert
	var up atomic.Bool
	manager := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var alerts []alert
		if _, password, _ := r.BasicAuth(); !up.Load() || password != "hunter2" || r.URL.Path != "/api/v2/alerts" || json.NewDecoder(r.Body).Decode(&alerts) != nil {
			panic(http.ErrAbortHandler)
		}
		mutex.Lock()
		defer mutex.Unlock()
		for _, a := range alerts {
			a.firing = a.EndsAt.After(time.Now())
			got = append(got, a)
		}
		w.WriteHeader(http.StatusOK)
	}))
	defer manager.Close()
	await := func(severity string, firing bool) (found alert) {
		st.Eventually(t, "an alert of severity "+severity, func() bool {
			mutex.Lock()
			defer mutex.Unlock()
			return slices.ContainsFunc(got, func(a alert) bool {
				found = a
				return a.Labels["severity"] == severity && a.firing == firing
			})
		})
		return found
	}

	r := storedRig(t)
	var log strings.Builder
	r.config.Log = slog.New(slog.NewTextHandler(&log, nil))
	r.config.Alertmanagers = []*url.URL{st.Must(url.Parse(strings.Replace(manager.URL, "//", "//ada:hunter2@", 1)))}
	r.start()
	st.Eventually(t, "it fails", func() bool { return r.meter.alertFailures.Load() > 1 })
	up.Store(true)
	if a := await("warning", true); a.Annotations["site"] != stallSite+" (/src/shop/stock/store.go:41)" || !strings.Contains(a.Annotations["summary"], "held by Store.Refresh") {
		t.Errorf("got %+v", a)
	}
	r.ledger.mutex.Lock()
	r.ledger.incidents[0].Faults[0].Severity = report.Critical
	r.ledger.mutex.Unlock()
	await("critical", true)
	await("warning", false)
	r.processes[0].kill()
	await("critical", false)
	if r.stop(); strings.Contains(log.String(), "hunter2") || strings.Count(log.String(), "fails") > 2 {
		t.Errorf("the log is:\n%s", &log)
	}
}

func TestADamagedRecordIsLeftAloneAndStopsNothing(t *testing.T) {
	r := storedRig(t)
	name := filepath.Join(r.config.Dir, incidentsFolder, storedName, recordFile)
	check(t, os.WriteFile(name, []byte(strings.Replace(string(st.Must(os.ReadFile(name))), "v42", "v43", 1)), 0o600))
	r.start().stop()
	if len(r.ledger.incidents) > 0 || len(r.folders(incidentsFolder)) != 1 {
		t.Errorf("got %v and %q", r.ledger.incidents, r.folders(incidentsFolder))
	}
}

func TestAStoredHistoryOpens(t *testing.T) {
	r := storedRig(t).start()
	r.stop()
	samples := openHistory(r.disk, filepath.Join(r.folders(historyFolder)[0], "samples"))
	d, err := r.diagnose(t.Context(), "shop", samples.series, false)
	if check(t, err); len(d.Processes[0].Snapshots) != 4 || d.tasks != 62 {
		t.Errorf("got %+v", d.Processes)
	}
}

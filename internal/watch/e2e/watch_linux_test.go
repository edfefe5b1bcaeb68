//go:build monitoring

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	bt "taskdump/internal/batch/batchtest"
	"taskdump/internal/server/api"
)

type alert struct {
	Status, StartsAt    string
	Labels, Annotations map[string]string
}

// A pager is the receiver of a real Alertmanager.
type pager struct {
	mutex sync.Mutex
	pages []alert
}

func (p *pager) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	var notification struct{ Alerts []alert }
	_ = json.NewDecoder(r.Body).Decode(&notification) // A page that is missing fails the test.
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.pages = append(p.pages, notification.Alerts...)
}

func (p *pager) await(t *testing.T, status string) (pages []alert) {
	t.Helper()
	bt.Eventually(t, func() error {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if pages = slices.Clone(p.pages); !slices.ContainsFunc(pages, func(a alert) bool { return a.Status == status }) {
			return fmt.Errorf("no alert is %s: %v", status, pages)
		}
		return nil
	})
	return pages
}

// toldOneFault wants one alert that fired and was resolved. A stall that lasts may replace the warning with a critical one.
func (p *pager) toldOneFault() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	statuses := map[string]string{}
	for _, a := range p.pages {
		if first := p.pages[0]; a.StartsAt != first.StartsAt || a.Labels["finding"] != first.Labels["finding"] {
			return fmt.Errorf("several faults: %v", p.pages)
		}
		statuses[a.Labels["severity"]] += a.Status + " "
	}
	for severity, told := range statuses {
		if told != "firing resolved " {
			return fmt.Errorf("the %s alert was %s: %v", severity, told, p.pages)
		}
	}
	return nil
}

func write(t *testing.T, format string, arguments ...any) string {
	name := filepath.Join(t.TempDir(), "settings.yaml")
	bt.Must(t, os.WriteFile(name, fmt.Appendf(nil, format, arguments...), 0o600))
	return name
}

func startAlertmanager(t *testing.T, alertName, webhook string) (address string) {
	address = freeAddress(t)
	start(t, "http://"+address+"/-/ready", "prometheus-alertmanager", "--web.listen-address="+address, "--cluster.listen-address=", "--storage.path="+t.TempDir(),
		"--config.file="+write(t, `
route: {receiver: none, group_by: ["..."], group_wait: 1s, group_interval: 1s, routes: [{receiver: hook, matchers: [alertname = %s]}]}
receivers: [{name: none}, {name: hook, webhook_configs: [{url: %q}]}]`, alertName, webhook))
	return address
}

// startPrometheus returns a function that makes the URL of a query.
func startPrometheus(t *testing.T, w watcher, alertmanager, rules string) func(string) string {
	address := freeAddress(t)
	start(t, "http://"+address+"/-/ready", "prometheus", "--web.listen-address="+address, "--storage.tsdb.path="+t.TempDir(),
		"--rules.alert.resend-delay=1s", "--config.file="+write(t, `
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
alerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]}
scrape_configs: [{job_name: taskdump-watch, honor_labels: true, static_configs: [{targets: [%q]}]}]`, rules, alertmanager, strings.TrimPrefix(w.url, "http://")))
	return func(query string) string {
		return "http://" + address + "/api/v1/query?query=" + url.QueryEscape(query)
	}
}

func shipped(t *testing.T, name string) string {
	path, err := filepath.Abs("../../../deploy/watch/" + name)
	bt.Must(t, err)
	return path
}

func TestAStallAKillAndARestartAreOneIncidentAndOneAlert(t *testing.T) {
	t.Parallel()
	frugal := []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"} // On a busy machine, compiling delays the recorder by minutes.
	byPID := func(s shop) string { return fmt.Sprint("--pid=", s.pid()) }
	for _, c := range []struct {
		name    string
		command []string
		target  func(shop) string
		cause   string
	}{
		{"Go by URL", goShop(), func(s shop) string { return "--file-sd=" + write(t, "- targets: [%q]", s.address) }, "main.(*Store).Refresh"},
		{"Go by pid", goShop(), byPID, "main.(*Store).Refresh"},
		{"JDK 21", javaShop(t, "21", frugal...), byPID, "Shop$Store.refresh"},
		{"JDK 25", javaShop(t, "25", frugal...), byPID, "Shop$Store.refresh"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			pages := &pager{}
			receiver := httptest.NewServer(pages)
			defer receiver.Close()
			alertmanager, server := startAlertmanager(t, "TaskdumpFault", receiver.URL), freeAddress(t)
			start(t, "http://"+server+"/healthz", taskdump(), "serve", "--addr", server, "--data", t.TempDir())
			s := startShop(t, c.command, 4)
			s.load()
			w := startWatcher(t, c.target(s), "--service=shop", "--release=v42", "--alertmanager=http://"+alertmanager, "--server=http://"+server)
			query := startPrometheus(t, w, alertmanager, shipped(t, "rules.yaml"))
			awaitText(t, query("taskdump_watch_target_up == 1"), `"service":"shop"`)

			s.stall()
			first := pages.await(t, "firing")[0]
			if !strings.HasPrefix(first.Annotations["site"], c.cause+" (") || !strings.Contains(first.Annotations["summary"], "socket read") || first.Labels["kind"] != "contention" {
				t.Errorf("the alert does not name the cause: %v", first)
			}
			awaitText(t, first.Annotations["link"], "socket read")
			awaitText(t, query("taskdump_watch_faults == 1"), `"kind":"contention"`, `"service":"shop"`)
			if c.name == "Go by URL" {
				checkDashboard(t, query)
			}

			w.kill()
			w.start()
			awaitText(t, w.url+"/metrics", "taskdump_watch_tasks{")
			s.kill()
			s.start()
			pages.await(t, "resolved")
			bt.Eventually(t, func() error {
				if len(getJSON[[]json.RawMessage](t, "http://"+alertmanager+"/api/v2/alerts")) > 0 {
					return errors.New("an alert still fires")
				}
				return nil
			})
			awaitText(t, query("taskdump_watch_target_up == 1 and on () sum(taskdump_watch_faults) == 0"), `"service":"shop"`)

			bt.Eventually(t, pages.toldOneFault)
			if incidents := w.folders("incidents/*"); len(incidents) != 1 || len(w.folders("incidents/*/report.*")) != 2 || len(w.folders("incidents/*/*dumps/*")) < 4 {
				t.Errorf("got %q", w.folders("incidents/*/*"))
			}
			if list := getJSON[api.List](t, "http://"+server+api.ReportsPath).Reports; len(list) != 1 || list[0].Release != "v42" {
				t.Errorf("the server has %+v", list)
			}
		})
	}
}

// checkDashboard has Prometheus answer each of its queries, while a fault fires.
func checkDashboard(t *testing.T, query func(string) string) {
	text, err := os.ReadFile(shipped(t, "dashboard.json"))
	bt.Must(t, err)
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	if bt.Must(t, json.Unmarshal(text, &dashboard)); len(dashboard.Panels) == 0 {
		t.Error("the dashboard has no panels")
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			awaitText(t, query(strings.NewReplacer("$service", ".*", "$__rate_interval", "1m").Replace(target.Expr)), `"value":`)
		}
	}
}

func TestAnAlertOfPrometheusStartsACapture(t *testing.T) {
	t.Parallel()
	s := startShop(t, goShop(), 4)
	w := startWatcher(t, s.address, "--service=shop")
	startPrometheus(t, w, startAlertmanager(t, "SlowOrders", w.url+"/webhook"),
		write(t, `groups: [{name: shop, rules: [{alert: SlowOrders, expr: vector(1), labels: {instance: "127.0.0.1:9100"}}]}]`))
	bt.Eventually(t, func() error {
		if len(w.folders("kept/*-request/report.html")) == 0 {
			return errors.New("no capture is kept")
		}
		return nil
	})
	if incidents := w.folders("incidents/*"); len(incidents) > 0 {
		t.Errorf("a healthy process left %q", incidents)
	}
}

// The watcher runs in a namespace of its own, on a small file system that is full before it starts.
func TestAFullDiskDelaysNoAlertAndLosesNoIncident(t *testing.T) {
	t.Parallel()
	pages := &pager{}
	receiver := httptest.NewServer(pages)
	defer receiver.Close()
	s, address, out := startShop(t, goShop(), 4), freeAddress(t), t.TempDir()
	s.load()
	w := watcher{url: "http://" + address, program: start(t, "http://"+address+"/healthz", "unshare", "--map-root-user", "--mount", "sh", "-c",
		`mount -t tmpfs -o size=32m none "$0" && { cat /dev/zero > "$0/filler"; exec "$@"; }`, out,
		taskdump(), "watch", s.address, "--out", out, "--addr", address, "--every=1s", "--interval=1s",
		"--alertmanager=http://"+startAlertmanager(t, "TaskdumpFault", receiver.URL))}
	w.out = fmt.Sprint("/proc/", w.pid(), "/root", out)
	s.stall()
	awaitText(t, pages.await(t, "firing")[0].Annotations["link"], "Store.Refresh")
	awaitText(t, w.url+"/metrics", "taskdump_watch_unsaved_incidents 1", "taskdump_watch_disk_failing 1")
	bt.Must(t, os.Remove(filepath.Join(w.out, "filler")))
	awaitText(t, w.url+"/metrics", "taskdump_watch_unsaved_incidents 0", "taskdump_watch_disk_failing 0")
	if len(w.folders("incidents/*/dumps/*")) < 3 {
		t.Errorf("got %q", w.folders("incidents/*/*"))
	}
}

func TestTheShippedRulesAndUnit(t *testing.T) {
	t.Parallel()
	run(t, "promtool", "check", "rules", "--lint-fatal", shipped(t, "rules.yaml"))
	run(t, "promtool", "test", "rules", "testdata/rules-test.yaml")
	unit, err := os.ReadFile(shipped(t, "taskdump-watch.service"))
	bt.Must(t, err)
	installed := bt.Files{"taskdump-watch.service": []byte(strings.ReplaceAll(string(unit), "/usr/local/bin/taskdump", taskdump()))}.Write(t, t.TempDir())
	if output, err := exec.Command("systemd-analyze", "verify", filepath.Join(installed, "taskdump-watch.service")).CombinedOutput(); err != nil || len(output) > 0 {
		t.Errorf("%v\n%s", err, output)
	}
}

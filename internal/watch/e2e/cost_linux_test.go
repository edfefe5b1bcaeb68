//go:build monitoring

package e2e

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	bt "taskdump/internal/batch/batchtest"
)

var span = flag.Duration("span", 10*time.Minute, "how long each cost is measured")

var defaultPace = []string{"--every=15s", "--interval=5s", "--timeout=30s"}

func (p *program) cpuSeconds() float64 {
	proc, err := procfs.NewProc(p.pid())
	bt.Must(p, err)
	stat, err := proc.Stat()
	bt.Must(p, err)
	return stat.CPUTime()
}

// BenchmarkCostInTheTarget watches idle services of 10,000 tasks at the default pace.
// It takes off what they use unwatched, which for a JVM with so many threads is more than the watching.
func BenchmarkCostInTheTarget(b *testing.B) {
	goCommand, jdk21 := goShop(), javaShop(b, "21")
	shops := map[string]shop{
		"go-url": startShop(b, goCommand, 9_990), "go-pid": startShop(b, goCommand, 10_000),
		"jdk21-virtual": startShop(b, jdk21, -10_000), "jdk21-platform": startShop(b, jdk21, 10_000),
	}
	percentOver := func(d time.Duration) map[string]float64 {
		used := map[string]float64{}
		for name, s := range shops {
			used[name] = s.cpuSeconds()
		}
		time.Sleep(d)
		for name, s := range shops {
			used[name] = 100 * (s.cpuSeconds() - used[name]) / d.Seconds()
		}
		return used
	}
	arguments := append([]string{shops["go-url"].address}, defaultPace...)
	for name, s := range shops {
		if name != "go-url" {
			arguments = append(arguments, fmt.Sprint("--pid=", s.pid()))
		}
	}
	time.Sleep(*span / 20) // They are still starting.
	idle := percentOver(*span / 5)
	w := startWatcher(b, arguments...)
	for name, watched := range percentOver(*span) {
		b.ReportMetric(watched-idle[name], "%core/"+name)
		b.Logf("%s, pid %d: %.2f%% of a core alone, %.2f%% watched", name, shops[name].pid(), idle[name], watched)
	}
	metrics, err := get(w.url + "/metrics")
	bt.Must(b, err)
	b.Log(regexp.MustCompile(`(?m)^taskdump_watch_(sample_interval|tasks|captures).*`).FindAllString(metrics, -1))
	w.report(b)
}

// BenchmarkAHundredTargets stalls them all halfway, which is the most that a watcher has to do at once.
func BenchmarkAHundredTargets(b *testing.B) {
	command, arguments := goShop(), defaultPace
	var shops []shop
	for range 100 {
		s := startShop(b, command, 1000)
		shops, arguments = append(shops, s), append(arguments, s.address)
	}
	w := startWatcher(b, append(arguments, "--service=shop")...)
	time.Sleep(*span / 2)
	for _, s := range shops {
		s.stall()
		for range 30 {
			go func() { _, _ = get(s.ready) }() // It ends when the service is killed.
		}
	}
	time.Sleep(*span / 2)
	b.ReportMetric(float64(len(w.folders("incidents/*"))), "incidents")
	w.report(b)
}

// BenchmarkASlowLeak measures how long it takes at the default pace until 6 lost tasks a minute are an incident.
func BenchmarkASlowLeak(b *testing.B) {
	goCommand, jdk21 := goShop(), javaShop(b, "21")
	shops := map[string]shop{
		"go-url": startShop(b, goCommand, 4), "go-pid": startShop(b, goCommand, 4),
		"jdk21-virtual": startShop(b, jdk21, -4), "jdk21-platform": startShop(b, jdk21, 4),
	}
	watchers := map[string]watcher{}
	for name, s := range shops {
		target := fmt.Sprint("--pid=", s.pid())
		if name == "go-url" {
			target = s.address
		}
		watchers[name] = startWatcher(b, append([]string{target}, defaultPace...)...)
	}
	for began, tick := time.Now(), time.Tick(10*time.Second); len(watchers) > 0; <-tick {
		for name, w := range watchers {
			_, err := get("http://" + shops[name].address + "/lease")
			bt.Must(b, err)
			if records := w.folders("incidents/*/incident.json"); len(records) > 0 {
				record, err := os.ReadFile(records[0])
				if bt.Must(b, err); !strings.Contains(records[0], "-leak-") || !strings.Contains(string(record), "renewLease") {
					b.Errorf("%s: %s", name, record)
				}
				b.ReportMetric(time.Since(began).Minutes(), "minutes/"+name)
				b.Log(name, time.Since(began))
				delete(watchers, name)
			} else if time.Since(began) > 2**span {
				b.Fatalf("%s: no incident", name)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
}

func (w watcher) report(b *testing.B) {
	proc, err := procfs.NewProc(w.pid())
	bt.Must(b, err)
	status, err := proc.NewStatus()
	bt.Must(b, err)
	b.ReportMetric(float64(status.VmHWM)/1e6, "peak-MB/watcher")
	b.ReportMetric(100*w.cpuSeconds()/span.Seconds(), "%core/watcher")
	b.ReportMetric(0, "ns/op")
}

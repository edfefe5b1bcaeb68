package watch

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"taskdump/report"
)

// A meter has the counts that nothing else keeps. All other metrics are read at each scrape, so those of a target leave with it.
type meter struct {
	failingSources, alertFailures atomic.Int64

	mutex    sync.Mutex
	captures map[captureSort]int
}

type captureSort struct {
	service string
	cause   cause
}

type faultSort struct {
	service  string
	kind     report.Kind
	severity report.Severity
}

func (s faultSort) labels() string {
	return fmt.Sprintf("{service=%q,kind=%q,severity=%q}", s.service, s.kind, s.severity)
}

// targetGauges are what a follower shows to others.
type targetGauges struct {
	up, unhealthy       atomic.Bool
	tasks, pause, saved atomic.Int64 // pause is zero until the first try for a sample
}

func newMeter() *meter {
	metrics.ExposeMetadata(true)
	return &meter{captures: map[captureSort]int{}}
}

func (m *meter) captured(service string, why cause) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.captures[captureSort{service, why}]++
}

func (w *Watcher) writeMetrics(to io.Writer) {
	set := metrics.NewSet()
	add := func(name string, value float64) { set.GetOrCreateGauge("taskdump_watch_"+name, nil).Add(value) }
	count := func(name string, value int) { set.GetOrCreateCounter("taskdump_watch_" + name).Add(value) }
	oneIf := func(is bool) float64 { return map[bool]float64{true: 1}[is] }

	followers := w.following()
	add("targets", float64(len(followers)))
	for _, f := range followers {
		g, labels := &f.gauges, fmt.Sprintf("{service=%q,target=%q}", f.Service, tag(f.Name()))
		if add("disk_bytes", float64(g.saved.Load())); g.pause.Load() == 0 {
			continue
		}
		add("target_up"+labels, oneIf(g.up.Load()))
		add("sample_interval_seconds"+labels, time.Duration(g.pause.Load()).Seconds())
		if g.up.Load() {
			add("tasks"+labels, float64(g.tasks.Load()))
		}
		if w.Health != nil {
			add("target_healthy"+labels, oneIf(!g.unhealthy.Load()))
		}
	}

	l := w.ledger
	l.mutex.Lock()
	for i, f := range l.faults {
		if f.isFiring() || time.Since(f.Resolved) < resolvedNews {
			add("faults"+faultSort{i.Service, f.Kind, f.Severity}.labels(), oneIf(f.isFiring()))
		}
	}
	for sort, n := range l.opened {
		count("incidents_total"+sort.labels(), n)
	}
	add("pending_uploads", float64(len(l.where(func(i *incident) bool { return i.AwaitsUpload && w.Server != nil }))))
	add("unsaved_incidents", float64(len(l.where(func(i *incident) bool { return i.unsaved != nil && i.parent == incidentsFolder }))))
	add("disk_bytes", float64(l.used()+w.disk.reserveSize()))
	l.mutex.Unlock()

	add("disk_limit_bytes", float64(w.MaxDisk))
	add("disk_failing", oneIf(w.disk.isFailing()))
	add("failing_sources", float64(w.meter.failingSources.Load()))
	count("alert_failures_total", int(w.meter.alertFailures.Load()))
	w.meter.mutex.Lock()
	for sort, n := range w.meter.captures {
		count(fmt.Sprintf("captures_total{service=%q,cause=%q}", sort.service, sort.cause), n)
	}
	w.meter.mutex.Unlock()
	set.WritePrometheus(to)
	metrics.WriteProcMetrics(to)
}

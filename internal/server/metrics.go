package server

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"taskdump/internal/server/api"
	"taskdump/internal/server/intake"
	"taskdump/internal/server/store"
	"taskdump/report"
	"taskdump/report/render"
)

// The service is the only label that comes from a client. Any beyond the first so many share one name.
const (
	maxServiceLabels = 1000
	otherServices    = "(other)"
)

// A meter keeps the metrics.
type meter struct {
	set     *metrics.Set
	store   *store.Store
	uploads *intake.Intake

	mutex    sync.Mutex
	services map[string]bool
}

func newMeter(db *store.Store, uploads *intake.Intake) *meter {
	metrics.ExposeMetadata(true)
	return &meter{set: metrics.NewSet(), store: db, uploads: uploads, services: map[string]bool{}}
}

func (m *meter) served(route string, status int, took time.Duration) {
	bounds := []float64{0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300}
	m.set.GetOrCreateCounter(fmt.Sprintf(`taskdump_requests_total{route=%q,code="%d"}`, route, status)).Inc()
	m.set.GetOrCreatePrometheusHistogramExt(fmt.Sprintf(`taskdump_request_duration_seconds{route=%q}`, route), bounds).Update(took.Seconds())
}

func (m *meter) stored(tags store.Tags, r *report.Report) {
	for i := range r.Findings {
		f := &r.Findings[i]
		m.set.GetOrCreateCounter(fmt.Sprintf(`taskdump_findings_total{kind=%q,severity=%q,service="%s"}`, f.Kind, f.Severity, m.serviceLabel(tags.Service))).Inc()
	}
}

// serviceLabel escapes as Prometheus does, which knows none of the other escapes of %q. A tag has no line break.
func (m *meter) serviceLabel(service string) string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if !m.services[service] && len(m.services) >= maxServiceLabels {
		return otherServices
	}
	m.services[service] = true
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(render.Plain(service))
}

func (m *meter) serve(w http.ResponseWriter, r *http.Request) error {
	reports, size, err := m.store.Size(r.Context())
	if err != nil {
		return err
	}
	running, waiting := m.uploads.Load()
	var text bytes.Buffer
	metrics.WriteGaugeUint64(&text, "taskdump_reports", uint64(reports))
	metrics.WriteGaugeUint64(&text, "taskdump_store_bytes", uint64(size))
	metrics.WriteGaugeUint64(&text, "taskdump_uploads_running", uint64(running))
	metrics.WriteGaugeUint64(&text, "taskdump_uploads_waiting", uint64(waiting))
	m.set.WritePrometheus(&text)
	metrics.WriteProcMetrics(&text)
	api.Write(w, http.StatusOK, "text/plain; version=0.0.4; charset=utf-8", text.Bytes())
	return nil
}

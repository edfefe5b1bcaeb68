package e2e

import (
	"bufio"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"taskdump/internal/server/api"
	st "taskdump/internal/server/servertest"
)

// BenchmarkUploads posts a dump of 100 KB from 16 clients.
func BenchmarkUploads(b *testing.B) {
	s, dump := serve(b, b.TempDir()), st.Dump(100_000)
	before := s.metric("process_cpu_seconds_total")
	b.ResetTimer()
	inParallel(16, b.N, func() { acknowledged(b, st.Must(s.post(dump))) })
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "uploads/s")
	b.ReportMetric(1000*(s.metric("process_cpu_seconds_total")-before)/float64(b.N), "server-cpu-ms/op")
}

// BenchmarkMemory posts 32 large dumps at once, and gives the server's peak resident memory.
func BenchmarkMemory(b *testing.B) {
	s, dump := serve(b, b.TempDir()), largeDump(b)
	for b.Loop() {
		inParallel(32, 32, func() { s.postFile(b, dump) })
	}
	b.ReportMetric(s.metric("process_resident_memory_peak_bytes")/1e6, "peak-MB")
}

// largeDump returns the file that TASKDUMP_LARGE_DUMP names, or else a Go dump of 300 MB.
func largeDump(b *testing.B) string {
	if name := os.Getenv("TASKDUMP_LARGE_DUMP"); name != "" {
		return name
	}
	file := st.Must(os.Create(filepath.Join(b.TempDir(), "goroutines.txt")))
	defer file.Close()
	w := bufio.NewWriterSize(file, 1<<20)
	st.Must(st.WriteDump(w, 300e6))
	st.Must(0, w.Flush())
	return st.Must(file.Name(), file.Sync())
}

func (s *server) postFile(b *testing.B, name string) {
	file := st.Must(os.Open(name))
	request := st.Must(http.NewRequest(http.MethodPost, s.url+api.ReportsPath, file))
	request.ContentLength = st.Must(file.Stat()).Size()
	response, err := client.Do(request)
	st.Must(0, err)
	defer response.Body.Close()
	acknowledged(b, st.Answer{Status: response.StatusCode})
}

func acknowledged(b *testing.B, answer st.Answer) {
	if answer.Status != http.StatusCreated {
		b.Errorf("status %d %s", answer.Status, answer.Body)
	}
}

func (s *server) metric(name string) float64 {
	value := regexp.MustCompile(`(?m)^` + name + ` (.+)`).FindSubmatch(s.get("/metrics").Body)[1]
	return st.Must(strconv.ParseFloat(string(value), 64))
}

func inParallel(clients, times int, work func()) {
	var done atomic.Int64
	var group sync.WaitGroup
	for range clients {
		group.Go(func() {
			for done.Add(1) <= int64(times) {
				work()
			}
		})
	}
	group.Wait()
}

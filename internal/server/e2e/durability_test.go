//go:build unix

package e2e

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"taskdump/internal/server/api"
	st "taskdump/internal/server/servertest"
)

func TestEveryAcknowledgedReportSurvivesAKill(t *testing.T) {
	dir := t.TempDir()
	var acknowledged sync.Map // id to tasks
	for round := range 3 {
		s := serve(t, dir)
		var count atomic.Int32
		var uploads sync.WaitGroup
		for i := range 8 {
			uploads.Go(func() {
				dump := st.Dump((i + 1) * 20_000)
				for answer, err := s.post(dump); err == nil; answer, err = s.post(dump) {
					if answer.Status != http.StatusCreated {
						t.Errorf("status %d: %s", answer.Status, answer.Body)
					} else {
						acknowledged.Store(st.Decode[api.Created](answer).ID, bytes.Count(dump, []byte(" [select")))
					}
					// The kill follows an answer at once, while the other uploads are at every stage.
					if count.Add(1) == int32(10+7*round) {
						st.Must(0, s.Process.Kill())
					}
				}
			})
		}
		uploads.Wait()
		_ = s.Wait() // It was killed.
	}

	s := serve(t, dir)
	listed := st.Decode[api.List](s.get(api.ReportsPath + "?limit=200")).Reports
	for _, item := range listed {
		tasks, _ := acknowledged.LoadAndDelete(item.ID)
		if s.wantOpens(t, item.ID, item.Tasks); tasks != nil && tasks != item.Tasks {
			t.Errorf("%s has %d tasks, want %d", item.ID, item.Tasks, tasks)
		}
	}
	for id := range acknowledged.Range {
		t.Errorf("%s was acknowledged, and is not among the %d listed", id, len(listed))
	}
	if len(listed) < 10+17+24 {
		t.Errorf("only %d reports are listed", len(listed))
	}
}

// The kernel refuses a write past a limit on the size of files as it does one on a full disk.
func TestAFullDiskHarmsNoEarlierReport(t *testing.T) {
	dir, dump := t.TempDir(), st.Deadlock()
	s := launch(t, exec.Command("sh", "-c", `ulimit -f 1000 && exec "$0" serve --addr 127.0.0.1:0 --data "$1"`, binary, dir))
	var stored []api.Created
	answer := st.Must(s.post(dump))
	for ; answer.Status == http.StatusCreated && len(stored) < 1000; answer = st.Must(s.post(dump)) {
		stored = append(stored, st.Decode[api.Created](answer))
	}
	answer.Want(t, http.StatusInsufficientStorage, "disk is full")
	check := func() {
		s.get("/healthz").Want(t, http.StatusOK)
		for _, created := range stored {
			s.wantOpens(t, created.ID, created.Tasks)
		}
		if listed := len(st.Decode[api.List](s.get(api.ReportsPath + "?limit=200")).Reports); listed != len(stored) || listed == 0 {
			t.Errorf("%d reports are listed, and %d were acknowledged", listed, len(stored))
		}
	}
	check()
	st.Must(0, s.Process.Kill())
	_ = s.Wait() // It was killed.
	s = serve(t, dir)
	check()
	st.Must(s.post(dump)).Want(t, http.StatusCreated)
}

func TestSIGTERMDrains(t *testing.T) {
	dir, dump := t.TempDir(), st.Dump(1<<20)
	s := serve(t, dir, "--drain", "5m")
	body, feed := io.Pipe()
	answers := make(chan st.Answer)
	go func() { answers <- st.Must(st.Send(client, http.MethodPost, s.url+api.ReportsPath, body)) }()
	st.Must(feed.Write(dump[:len(dump)-100]))
	st.Eventually(t, "the upload runs", func() bool { return bytes.Contains(s.get("/metrics").Body, []byte("taskdump_uploads_running 1")) })

	st.Must(0, s.Process.Signal(syscall.SIGTERM))
	st.Eventually(t, "new connections are refused", func() bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		return err != nil || conn.Close() != nil
	})
	st.Must(feed.Write(dump[len(dump)-100:]))
	st.Must(0, feed.Close())
	created := st.Decode[api.Created]((<-answers).Want(t, http.StatusCreated))
	if err := s.Wait(); err != nil {
		t.Errorf("the server ended with %v", err)
	}
	serve(t, dir).wantOpens(t, created.ID, bytes.Count(dump, []byte(" [select")))
}

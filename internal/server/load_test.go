package server

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	st "taskdump/internal/server/servertest"
)

// large is more than the server reads before it gives an upload a worker.
const large = 600 << 10

func TestTheBodyIsAskedForOnlyIfItIsWanted(t *testing.T) {
	s, dump, expect := start(t, withToken), st.Deadlock(), "Expect: 100-continue"
	s.begin(len(dump), nil, expect).answer().Want(t, http.StatusUnauthorized)
	s.begin(3<<30, nil, expect, bearer).answer().Want(t, http.StatusRequestEntityTooLarge, "2.0 GiB")
	u := s.begin(len(dump), nil, expect, bearer)
	u.answer().Want(t, http.StatusContinue)
	st.Must(u.Write(dump))
	u.answer().Want(t, http.StatusCreated)
}

func TestACutUploadMakesNoReport(t *testing.T) {
	s := start(t)
	for _, dump := range [][]byte{st.Deadlock(), st.Dump(large)} {
		u := s.begin(len(dump)+1, dump)
		st.Must(0, u.CloseWrite())
		u.answer().Want(t, http.StatusBadRequest)
	}
	s.wantStored(0)
	s.awaitLoad(0, 0)
}

func TestSlowClientsTimeOut(t *testing.T) {
	s := start(t, func(c *Config) { c.Limits.Patience = 2 * time.Second })
	silent, stalled, trickling := s.begin(1000, nil), s.begin(2*large, st.Dump(large)), s.begin(2*large, st.Dump(large))
	go func() {
		for range time.Tick(20 * time.Millisecond) {
			if _, err := trickling.Write([]byte("\n")); err != nil {
				return
			}
		}
	}()
	noHeaders := st.Must(net.Dial("tcp", s.listener.Addr().String()))
	defer noHeaders.Close()
	for _, u := range []rawUpload{silent, stalled, trickling} {
		u.answer().Want(t, http.StatusRequestTimeout, "stalled")
	}
	st.Must(io.ReadAll(noHeaders)) // It ends when the server hangs up.
	s.wantStored(0)
	s.awaitLoad(0, 0)
}

func TestSlowClientsLeaveAWorkerForOthers(t *testing.T) {
	s := start(t, func(c *Config) { c.Limits.Workers = 2 })
	dump := st.Dump(large)
	for range 3 {
		s.begin(2*large, dump[:520<<10])
		s.begin(1000, nil)
	}
	s.awaitLoad(1, 5)
	s.upload("", st.Deadlock())
}

func TestOverloadAsksForARetry(t *testing.T) {
	s, dump := start(t, func(c *Config) { c.Limits.Workers, c.Limits.Queue, c.Limits.Wait = 1, 1, 50*time.Millisecond }), st.Dump(large)
	working := s.begin(len(dump), dump[:len(dump)-1])
	s.awaitLoad(1, 0)
	s.post("", st.Deadlock()).Want(t, http.StatusServiceUnavailable, "busy") // The description requires Retry-After.
	s.begin(1000, nil)
	s.awaitLoad(1, 1)
	s.post("", st.Deadlock()).Want(t, http.StatusTooManyRequests)
	s.get("/healthz").Want(t, http.StatusOK)
	st.Must(working.Write(dump[len(dump)-1:]))
	working.answer().Want(t, http.StatusCreated)
}

func TestAnAnalysisEndsAtItsLimits(t *testing.T) {
	for cause, adjust := range map[string]func(*Config){
		"--max-memory": func(c *Config) { c.Limits.Memory = 1 },
		"took more":    func(c *Config) { c.Limits.Work = 50 * time.Millisecond },
	} {
		s := start(t, adjust)
		s.begin(2*large, st.Dump(large)).answer().Want(t, http.StatusRequestEntityTooLarge, cause)
		s.awaitLoad(0, 0)
		s.wantStored(0)
	}
}

func TestStoppingCutsOffWhatOutlastsTheDrain(t *testing.T) {
	s := start(t, func(c *Config) { c.Drain = 50 * time.Millisecond })
	u := s.begin(2*large, st.Dump(large))
	s.awaitLoad(1, 0)
	s.stop()
	if answer, _ := io.ReadAll(u); bytes.Contains(answer, []byte("201 Created")) {
		t.Errorf("a cut upload was acknowledged: %s", answer)
	}
}

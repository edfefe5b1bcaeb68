package server

import (
	"net/http"
	"strings"
	"testing"

	"taskdump/internal/server/api"
	"taskdump/internal/server/refusal"
	st "taskdump/internal/server/servertest"
)

func TestABugCostsOneRequest(t *testing.T) {
	s := start(t)
	s.http.Handler.(*router).add(api.Refuse, refusal.Route{Pattern: "GET /bug", Handle: func(http.ResponseWriter, *http.Request) error { panic("a bug") }})
	st.Must(st.Send(s.client, http.MethodGet, s.URL()+"/bug", nil)).Want(t, http.StatusInternalServerError, "its log has the cause")
	s.post("", st.Deadlock()).Want(t, http.StatusCreated, "deadlock")
	if s.stop(); !strings.Contains(s.log.String(), "panic: a bug") {
		t.Errorf("the log is %s", s.log)
	}
}

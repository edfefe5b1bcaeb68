package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"taskdump/internal/server/api"
	st "taskdump/internal/server/servertest"
)

const (
	readToken = "a-token-that-only-reads"
	asReader  = "Authorization: Bearer " + readToken
)

func withReadToken(c *Config) { c.Token, c.ReadToken = token, readToken }

func TestTheReadTokenOpensEverythingAndChangesNothing(t *testing.T) {
	s := start(t, withReadToken)
	created := s.upload("", st.Deadlock(), bearer, "Idempotency-Key: k")
	page, finding := "/r/"+created.ID, "/findings/"+created.Findings[0].ID
	_, session := cookieOf(t, s.signIn(readToken, ""))
	for _, reader := range []string{asReader, session} {
		for _, path := range []string{"/", page, page + "?download", finding, reports, reports + "/" + created.ID, "/api/v1" + finding, "/metrics"} {
			body := string(s.get(path, reader, html).Want(t, http.StatusOK).Body)
			if strings.Contains(body, ">Delete<") || strings.Contains(body, `id="upload"`) {
				t.Errorf("%s offers a reader to delete or upload", path)
			}
		}
		for _, route := range []string{
			"POST " + reports, "DELETE " + reports + "/" + created.ID, "DELETE /api/v1/uploads/k", "GET " + api.SettingsPath,
			"GET " + page + "/delete", "POST " + page + "/delete",
		} {
			method, path, _ := strings.Cut(route, " ")
			s.do(method, path, nil, reader).Want(t, http.StatusForbidden, "read-only")
		}
	}
	s.wantStored(1)
	s.get("/", bearer, html).Want(t, http.StatusOK, ">Delete<", `id="upload"`)
	s.get(page, bearer, html).Want(t, http.StatusOK, ">Delete<")
	s.do(http.MethodPost, "/signout", nil, session).Want(t, http.StatusSeeOther)
	s.get(page, session).Want(t, http.StatusUnauthorized)
}

func TestTheReadTokenNeedsAnotherThatWrites(t *testing.T) {
	for _, writes := range []string{"", readToken} {
		_, err := Listen(t.Context(), Config{Addr: "127.0.0.1:0", DataDir: t.TempDir(), Token: writes, ReadToken: readToken})
		if err == nil || !strings.Contains(err.Error(), "set TASKDUMP_TOKEN") {
			t.Errorf("beside %q: %v", writes, err)
		}
	}
}

func TestGuessesAtAShortReadTokenLeaveALongTokenWorking(t *testing.T) {
	s := start(t, func(c *Config) { c.Token, c.ReadToken = token+token, readToken })
	for i := range 10 {
		s.get(reports, fmt.Sprint("Authorization: Bearer guess", i))
	}
	s.get(reports, asReader).Want(t, http.StatusTooManyRequests)
	s.signIn(readToken, "r/x", html).Want(t, http.StatusTooManyRequests, `name="next" value="r/x"`, "try again")
	s.upload("", st.Deadlock(), bearer+token)
}

package server

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	st "taskdump/internal/server/servertest"
	"taskdump/internal/server/store"
)

func TestHealthFailsOnceTheFileIsDamaged(t *testing.T) {
	s := start(t)
	s.upload("", st.Deadlock())
	// Deleting moves the log into the file.
	s.do(http.MethodDelete, reports+"/"+s.upload("", st.Deadlock()).ID, nil).Want(t, http.StatusNoContent)
	s.get("/healthz").Want(t, http.StatusOK)

	const pageSize = 4096
	file := st.Must(os.OpenFile(filepath.Join(s.config.DataDir, store.FileName), os.O_WRONLY, 0))
	defer file.Close()
	st.Must(file.WriteAt(make([]byte, pageSize), 3*pageSize))
	st.Eventually(t, "the health fails", func() bool { return s.get("/healthz").Status != http.StatusOK })
	s.get("/healthz").Want(t, http.StatusServiceUnavailable, "damaged")
	if s.stop(); !strings.Contains(s.log.String(), "the database is damaged: ") {
		t.Errorf("the log is\n%s", s.log)
	}
}

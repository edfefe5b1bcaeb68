package server

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"taskdump/internal/server/api"
	st "taskdump/internal/server/servertest"
)

func TestCancelLeavesNothingWheneverItComes(t *testing.T) {
	s := start(t)
	cancel := func(key string) { s.do(http.MethodDelete, "/api/v1/uploads/"+key, nil).Want(t, http.StatusNoContent) }
	s.upload("", st.Deadlock(), "Idempotency-Key: kept")

	cancel("before")
	s.post("", st.Deadlock(), "Idempotency-Key: before").Want(t, http.StatusConflict, "cancelled")

	dump := st.Dump(1 << 20)
	during := s.begin(len(dump), dump[:len(dump)-1], "Idempotency-Key: during")
	s.awaitLoad(1, 0)
	cancel("during")
	st.Must(during.Write(dump[len(dump)-1:]))
	during.answer().Want(t, http.StatusConflict, "cancelled")

	s.upload("", st.Deadlock(), "Idempotency-Key: after")
	cancel("after")
	s.wantStored(1)
}

func TestListByDayAndByPartOfATag(t *testing.T) {
	s := start(t)
	created := s.upload("?service=Checkout&incident=INC-7", st.Deadlock()).Created
	day := func(later int) string { return created.AddDate(0, 0, later).Format(time.DateOnly) }
	for query, want := range map[string]int{
		"tag=KOUT+inc": 1, "tag=cart": 0, "service=checkout": 0,
		"from=" + day(0) + "&to=" + day(0): 1, "from=" + day(1): 0, "to=" + day(-1): 0,
		"to=" + created.Format(time.RFC3339Nano): 1, "to=" + created.Add(-time.Second).Format(time.RFC3339): 0,
	} {
		if got := len(st.Decode[api.List](s.get(reports+"?"+query).Want(t, http.StatusOK)).Reports); got != want {
			t.Errorf("%s lists %d reports, want %d", query, got, want)
		}
	}
	s.get(reports+"?from=yesterday").Want(t, http.StatusBadRequest, "from must be a day such as")
}

func TestAReportShowsItsUploadAlsoWhenDownloaded(t *testing.T) {
	s := start(t, withToken)
	body, contentType := form(field{"@ledger.log", st.Deadlock()}, field{"@empty.txt", nil})
	created := s.upload("?service=ledger&incident=INC-7", body, contentType, bearer)
	facts := []string{"Uploaded " + created.Created.Format("2 Jan 2006, 15:04 UTC"), "service: ledger", "incident: INC-7", "1 file held no dump"}
	s.get("/r/"+created.ID, bearer).Want(t, http.StatusOK, facts...).Want(t, http.StatusOK, ">Delete<", ">Sign out<")
	saved := string(s.get("/r/"+created.ID+"?download", bearer).Want(t, http.StatusOK, facts...).Body)
	if strings.Contains(saved, `href="../`) || strings.Contains(saved, "<form") || strings.Contains(saved, created.ID) {
		t.Error("the downloaded page leads to the server")
	}
}

func TestADamagedFileIsNeverAnAllClear(t *testing.T) {
	s := start(t)
	whole := st.Must(os.ReadFile(st.Fixture("go-healthy-series", "goroutine-1.txt.gz")))
	const green = `class="notice ok"`
	s.get("/r/"+s.upload("", whole).ID).Want(t, http.StatusOK, green)
	for name, cut := range map[string]string{
		"read in part": string(whole[:len(whole)/2]),
		"not read":     `{"threadDump": {"processId": "7", "time": "2027-01-04T12:00:00Z", "runtimeVersion": "21.0.1", "threadContainers": [`,
	} {
		body, contentType := form(field{"@a/whole.txt", whole}, field{"@b/cut.txt", []byte(cut)})
		page := s.get("/r/"+s.upload("", body, contentType).ID).Want(t, http.StatusOK, "counts are too low")
		if strings.Contains(string(page.Body), green) {
			t.Errorf("beside a file that is %s, the verdict is green", name)
		}
	}
	s.get("/", html).Want(t, http.StatusOK, "partly checked", "counts are too low")
}

func TestDeletingFromAPageLeadsBackToItsList(t *testing.T) {
	s := start(t)
	for from, want := range map[string]string{"": "", "?tag=a+b": "?tag=a+b", "//other.example": ""} {
		path := "/r/" + s.upload("", st.Deadlock()).ID + "/delete?from=" + url.QueryEscape(from)
		s.get(path, html).Want(t, http.StatusOK, "Delete this report?")
		s.wantStored(1)
		if got := s.do(http.MethodPost, path, nil).Want(t, http.StatusSeeOther).Header.Get("Location"); got != "../../"+want+"#deleted" {
			t.Errorf("from %q it leads to %q", from, got)
		}
		s.wantStored(0)
	}
	first, last := s.upload("", st.Deadlock()), s.upload("", st.Deadlock())
	finding := "findings/" + first.Findings[0].ID
	for _, c := range [][2]string{{first.ID, finding}, {last.ID, ""}} {
		if got := s.do(http.MethodPost, "/r/"+c[0]+"/delete?from="+finding, nil).Header.Get("Location"); got != "../../"+c[1]+"#deleted" {
			t.Errorf("from a finding's page it leads to %q, want %q", got, c[1])
		}
	}
}

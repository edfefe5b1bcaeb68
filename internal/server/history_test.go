package server

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"taskdump/internal/batch/batchtest"
	"taskdump/internal/server/api"
	st "taskdump/internal/server/servertest"
	"taskdump/internal/server/store"
	"taskdump/report"
	"taskdump/report/history"
)

// uploadFolder sends the files under a folder. It dates them back, since the server believes no dump from the future.
func (s *running) uploadFolder(files batchtest.Files, folder, query string) api.Created {
	s.t.Helper()
	var fields []field
	for _, name := range slices.Sorted(maps.Keys(files.Moved(folder, folder))) {
		content := strings.ReplaceAll(string(files[name]), "2027-01-0", "2021-01-0")
		fields = append(fields, field{"@" + strings.ReplaceAll(name, "2027", "2021"), []byte(content)})
	}
	body, contentType := form(fields...)
	return s.upload(query, body, contentType)
}

func (s *running) changes(query string) (lines []string) {
	s.t.Helper()
	for _, f := range st.Decode[history.History](s.get(api.HistoryPath+query).Want(s.t, http.StatusOK)).Faults {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(f.Change, " ", f.Where(), ": ", f.Figures(), "; ", f.Outcome())))
	}
	return lines
}

func TestWhatChanged(t *testing.T) {
	s, nights := start(t), batchtest.Nights(t, "nights-fixed")
	s.get("/history", html).Want(t, http.StatusOK, "No stored report has a warning")
	s.uploadFolder(nights, "2027-01-03/checkout", "?service=checkout&release=v42")
	pinned := s.uploadFolder(nights, "2027-01-03/stock", "?service=stock&release=v7")
	leaking := s.uploadFolder(nights, "2027-01-04/checkout", "?service=checkout&release=v43")
	mended := s.uploadFolder(nights, "2027-01-04/stock", "?service=stock&release=v8")
	want := []string{
		"worse main.renewLease (checkout): 80 → 324 tasks per instance, since 2021-01-03;",
		"fixed StockService.price (stock): was 183 tasks each on 3 of 3 instances; gone in v8, since 2021-01-04",
	}
	if got := s.changes(""); !slices.Equal(got, want) {
		t.Errorf("the changes are %q", got)
	}
	if got := s.changes("?service=stock"); !slices.Equal(got, want[1:]) {
		t.Errorf("those of one service are %q", got)
	}
	leak := leaking.Findings[0].ID
	s.get("/history", html).Want(t, http.StatusOK, "80 → 324 tasks per instance", "first seen in v42", `href="r/`+leaking.ID+"#finding-"+leak, "gone in v8")
	s.get("/r/"+leaking.ID).Want(t, http.StatusOK, "first seen in v42")
	s.get("/findings/"+leak, html).Want(t, http.StatusOK, "</a> in v42", "</a> in v43")
	if list := st.Decode[api.List](s.get(reports + "?release=v7")); len(list.Reports) != 1 || list.Reports[0].ID != pinned.ID || list.Reports[0].Release != "v7" {
		t.Errorf("the reports of v7 are %+v", list.Reports)
	}

	s.do(http.MethodDelete, reports+"/"+mended.ID, nil).Want(t, http.StatusNoContent)
	if got := s.changes(""); !strings.HasPrefix(got[1], "unconfirmed StockService.price") {
		t.Errorf("without the report that showed the fix: %q", got)
	}
}

func TestUploadsOfSeveralNightsShowASlowLeak(t *testing.T) {
	s, nights := start(t), batchtest.Nights(t, "nights-slow-leak")
	for night := 1; night <= 6; night++ {
		s.uploadFolder(nights, fmt.Sprint("2027-01-0", night), "?service=checkout")
	}
	if got := s.changes(""); !slices.Equal(got, []string{"worse main.renewLease (checkout): 33 → 53 tasks per instance, since 2021-01-01;"}) {
		t.Errorf("the changes are %q", got)
	}
}

func TestAnUploadAfterARestartOrACutOneShowsNoFix(t *testing.T) {
	s, restart, cut := start(t), batchtest.Nights(t, "restart-is-no-fix"), batchtest.Nights(t, "nights-cut")
	s.uploadFolder(restart.Moved("before", "pod"), "pod", "?service=orders&release=v1")
	s.uploadFolder(restart.Moved("after", "pod"), "pod", "?service=orders&release=v2")
	s.uploadFolder(cut, "2027-01-01", "?service=cart")
	s.uploadFolder(cut, "2027-01-02", "?service=cart")
	for service, why := range map[string]string{"orders": "and was idle", "cart": "could not be read whole"} {
		if got := s.changes("?service=" + service); len(got) != 1 || !strings.HasPrefix(got[0], "unconfirmed") || !strings.HasSuffix(got[0], why) {
			t.Errorf("%s: %q", service, got)
		}
	}
}

func TestFindingsInTheMetricsCarryTheirService(t *testing.T) {
	s := start(t)
	for _, service := range []string{"", "ledger", `a"b\c}, {x=é\`} {
		s.upload("?service="+url.QueryEscape(service), st.Deadlock())
	}
	const counter = `taskdump_findings_total{kind="deadlock",severity="warning",service=`
	s.get("/metrics").Want(t, http.StatusOK, counter+`""} 1`, counter+`"ledger"} 1`, counter+`"a\"b\\c}, {x=é\\"} 1`)

	r := &report.Report{Findings: []report.Finding{{Kind: "deadlock", Severity: report.Warning}}}
	for i := range maxServiceLabels {
		s.http.Handler.(*router).meter.stored(store.Tags{Service: fmt.Sprint(i)}, r)
	}
	s.upload("?service=ledger", st.Deadlock())
	s.get("/metrics").Want(t, http.StatusOK, counter+`"(other)"} 3`, counter+`"ledger"} 2`)
}

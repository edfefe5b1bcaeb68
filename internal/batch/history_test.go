package batch_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"strings"
	"testing"

	. "taskdump/internal/batch/batchtest"
	"taskdump/report"
	"taskdump/report/baseline"
	"taskdump/report/history"
	"taskdump/report/render"
)

const releaseInName = "{time}/{service}/*-{release}-*"

func changes(r *report.Report) string {
	var lines []string
	for _, f := range r.History.Faults {
		line := fmt.Sprint(f.Change, " ", f.Where())
		if f.Doubt != nil {
			line += ": " + string(f.Doubt.Reason)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	Must(t, write(&out))
	return out.String()
}

func together(all ...Files) Files {
	files := Files{}
	for _, some := range all {
		maps.Copy(files, some)
	}
	return files
}

func TestAFixedFaultIsOneLineAndAWorseOneLeads(t *testing.T) {
	r := reportOn(t, Nights(t, "nights-fixed"), releaseInName)
	equal(t, "changes", changes(r), "worse main.renewLease (checkout); fixed StockService.price (stock)")
	equal(t, "what --fail-on sees", r.Worst(), report.Warning)
	equal(t, "the first finding", r.Findings[0].Change, history.Worse)
	equal(t, "the last finding is fixed", r.Findings[len(r.Findings)-1].Fixed, true)
	equal(t, "live instances", r.Fleet.Live, 9)

	text := written(t, func(w io.Writer) error { return render.Text(w, r, render.TextOptions{Width: 200}) })
	contains(t, text, "80 → 324 tasks per instance", "01-03: 80 on 3 of 3 · 01-04: 324 on 3 of 3", "first seen in v42", ": 3 of 3 live instances",
		"\nFIXED  pinning  StockService.price (stock) · 183 → 0 · gone in v8, since 2027-01-04")
	for _, gap := range []string{"pins between dumps", "lock delay over time"} {
		equal(t, "mentions of "+gap, strings.Count(text, gap), 1)
	}
	markdown := written(t, func(w io.Writer) error { return render.Markdown(w, r, render.MarkdownOptions{}) })
	contains(t, markdown, "## 1 fault found", "| worse | warning leak | 80 on 3 of 3 | 324 on 3 of 3 |", "## Fixed", "first seen in `v42`")
	page := written(t, func(w io.Writer) error { return render.HTML(w, r) })
	contains(t, page, `data-change="worse"`, `data-change="fixed"`, "80 → 324 tasks per instance", "first seen in v42")
	for format, output := range map[string]string{"text": text, "Markdown": markdown, "HTML": page} {
		equal(t, format+" tells the fixed fault in full", strings.Contains(output, "The map holds a monitor"), false)
	}
	contains(t, written(t, func(w io.Writer) error { return render.CSV(w, r) }), ",worse,v42,\n", ",fixed,v7,\n")
}

func TestAFleetWhoseFaultsAreAllFixedSaysSo(t *testing.T) {
	nights := Nights(t, "nights-fixed")
	r := reportOn(t, together(nights.Moved("2027-01-03/stock", "2027-01-03/stock"), nights.Moved("2027-01-04/stock", "2027-01-04/stock")), "")
	equal(t, "what --fail-on sees", r.Worst(), report.Info)
	contains(t, r.Verdict().Text, "No fault")
}

func TestPoorerDumpsShowNoFix(t *testing.T) {
	for name, c := range map[string]struct {
		alter func(name string, dump []byte) []byte // of stock's second night; nil deletes it
		want  history.Reason
	}{
		"no dumps": {func(string, []byte) []byte { return nil }, history.Missing},
		"no virtual threads": {func(name string, dump []byte) []byte {
			return map[bool][]byte{true: dump}[path.Ext(name) == ".txt"]
		}, history.Missing},
		"cut":        {func(_ string, dump []byte) []byte { return dump[:len(dump)/2] }, history.Cut},
		"one second": {func(_ string, dump []byte) []byte { return elapsed.ReplaceAll(dump, []byte("elapsed=1.00s")) }, history.Fresh},
	} {
		files := Nights(t, "nights-fixed")
		for file, dump := range files.Moved("2027-01-04/stock", "2027-01-04/stock") {
			if files[file] = c.alter(file, dump); files[file] == nil {
				delete(files, file)
			}
		}
		r := reportOn(t, files, releaseInName)
		contains(t, name+": "+changes(r), "unconfirmed StockService.price (stock): "+string(c.want))
		equal(t, name+": what --fail-on sees", r.Worst(), report.Critical)
	}
}

var elapsed = regexp.MustCompile(`elapsed=[\d.]+s`)

func TestARestartIsNoFix(t *testing.T) {
	dumps := Nights(t, "restart-is-no-fix")
	files := dumps.Moved("before/20270104", "orders/pod/20270104")
	for day := 5; day < 9; day++ {
		maps.Copy(files, dumps.Moved("after/20270104", fmt.Sprint("orders/pod/2027010", day)))
	}
	equal(t, "changes", changes(reportOn(t, files, "")), "unconfirmed Orders.Place (orders): fresh")
}

func TestACutNightLeavesTheLeak(t *testing.T) {
	nights := Nights(t, "nights-cut")
	r := reportOn(t, nights, "")
	baseline.ApplyToFleet(r, reportOn(t, nights.Moved("2027-01-01", "2027-01-01"), ""))
	equal(t, "changes", changes(r), "unconfirmed Quoter.Quote (cart): cut")
	equal(t, "gone", len(r.Gone), 0)
	equal(t, "by day", r.History.Faults[0].ByDay(2), "01-01: 400 · 01-02: not checked")
}

func TestOneProcessThatGrowsOverNightsLeaks(t *testing.T) {
	r := reportOn(t, Nights(t, "nights-slow-leak"), "")
	equal(t, "changes", changes(r), "worse main.renewLease (checkout)")
	f := r.Findings[0]
	equal(t, "finding", fmt.Sprintln(f.Severity, f.Kind, f.Tasks, f.Growth.Counts), "warning leak 53 [33 37 41 45 49 53]\n")
	equal(t, "the id of the same leak in one series", f.ID, reportOn(t, Nights(t, "nights-fixed"), "").Findings[0].ID)
	equal(t, "the first gap", r.Gaps()[0].Subjects()[0], "queues that build up within minutes")
}

func TestNearMissesOfASlowLeak(t *testing.T) {
	nights := Nights(t, "nights-slow-leak")
	night := func(n int) []byte { return nights[fmt.Sprintf("2027-01-0%d/checkout/pod-a/goroutines.txt", n)] }
	// renumbered gives the goroutines ids that no other night has, as those of requests that come and go.
	renumbered := func(n int) []byte {
		return regexp.MustCompile(`(?m)^goroutine (\d\d+) `).ReplaceAll(night(n), fmt.Appendf(nil, "goroutine %d000${1} ", n))
	}
	for name, c := range map[string]struct {
		dumps [][]byte
		want  string
	}{
		"counts that wander":    {[][]byte{night(3), night(1), night(5), night(2), night(6), night(4)}, ""},
		"other tasks each time": {[][]byte{renumbered(1), renumbered(2), renumbered(3), renumbered(4), renumbered(5), renumbered(6)}, ""},
		"warm-up":               {[][]byte{night(1), night(4), night(6), night(6), night(6), night(6)}, ""},
		"two nights":            {[][]byte{night(1), night(6)}, ""},
		"a cut night between":   {[][]byte{night(1), night(2), night(3)[:3000], night(4), night(5), night(6)}, "worse main.renewLease (checkout)"},
		"a restart at the end":  {[][]byte{night(1), night(2), night(3), night(4), night(5), Nights(t, "restart-is-no-fix")["after/20270104T142612.637Z/goroutines.txt"]}, "unconfirmed main.renewLease (checkout): fresh"},
	} {
		files := Files{}
		for i, dump := range c.dumps {
			files[fmt.Sprintf("2027-01-0%d/checkout/pod-a/g.txt", i+1)] = dump
		}
		r := reportOn(t, files, "")
		equal(t, name, changes(r), c.want)
		equal(t, name+": warnings", len(alarms(r)), len(r.History.Faults))
	}
	replicas := Files{}
	for n := 1; n <= 6; n++ {
		replicas[fmt.Sprintf("2027-01-0%d/checkout/pod-%d/g.txt", n, n)] = night(n)
	}
	equal(t, "another instance each night", changes(reportOn(t, replicas, "")), "")
}

func TestTheReleaseInAPath(t *testing.T) {
	leaking, healthy := Fixture(t, "go-fleet-outlier", "quotes-4/goroutine.txt"), Fixture(t, "go-fleet-outlier", "quotes-1/goroutine.txt")
	// The instance keeps its name, and both dumps lie within one series' gap.
	files := Files{"quotes/v41/pod/20270101T020000.txt": healthy, "quotes/v42/pod/20270101T030000.txt": leaking}
	for _, pattern := range []string{"{service}/{release}/{instance}", "*/{release}"} {
		r := reportOn(t, files, pattern)
		equal(t, pattern, fmt.Sprint(r.Fleet.Instances, " ", changes(r), ", ", r.History.Faults[0].Since()), "1 new Quoter.lookup (quotes), first seen in v42, on 2027-01-01")
	}
	built := bytes.ReplaceAll(leaking, []byte("example.com/shop/quotes/"), []byte("example.com/shop@v1.4.2/quotes/"))
	built = append(built, "\ngoroutine 99999 [select]:\nmain.main()\n\texample.com/shop@v1.4.2/quotes/main.go:9 +0x1\n"...)
	equal(t, "the build's own", reportOn(t, Files{"quotes/pod/g.txt": built}, "").History.Faults[0].FirstRelease, "v1.4.2")
	equal(t, "the path's, before that", reportOn(t, Files{"quotes/v9/pod/g.txt": built}, "*/{release}").History.Faults[0].FirstRelease, "v9")
}

func TestAFaultThatIsFixedInOneServiceCountsOnlyTheOthers(t *testing.T) {
	leaking, healthy := Fixture(t, "go-fleet-outlier", "quotes-4/goroutine.txt"), Fixture(t, "go-fleet-outlier", "quotes-1/goroutine.txt")
	r := reportOn(t, Files{
		"2027-01-01/eu/old/g.txt": leaking, "2027-01-02/eu/a/g.txt": leaking, "2027-01-02/eu/b/g.txt": healthy,
		"2027-01-01/us/a/g.txt": leaking, "2027-01-02/us/a/g.txt": healthy, "2027-01-02/mail/a/g.txt": healthy,
	}, "")
	equal(t, "changes", changes(r), "steady Quoter.lookup (eu); fixed Quoter.lookup (us)")
	equal(t, "what --fail-on sees", r.Worst(), report.Warning)
	contains(t, written(t, func(w io.Writer) error { return render.Text(w, r, render.TextOptions{}) }), "on      eu/a: 1 of 2 live instances")
	contains(t, written(t, func(w io.Writer) error { return render.HTML(w, r) }), "<dd>1 of 2 live instances</dd>")
}

// The sample has the activity and the leak candidates that the first results of version 2 lack. It must never be made anew.
func TestStoredResultsKeepTheirHistory(t *testing.T) {
	r := job{T: t, out: "testdata/version2-history"}.merge()
	equal(t, "changes", changes(r), "worse main.renewLease (checkout); fixed StockService.price (stock)")
	equal(t, "the slow leak", fmt.Sprint(r.Findings[0].Growth.Counts), "[33 37 41 45 49 53]")
	equal(t, "the release", r.History.Faults[1].Fix.Release, "v8")
}

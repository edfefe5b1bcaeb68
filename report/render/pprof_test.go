package render_test

import (
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"taskdump/report"
	"taskdump/report/render"
)

func pprofOf(t *testing.T, r *report.Report) []byte {
	t.Helper()
	return []byte(written(t, func(w io.Writer) error { return render.Pprof(w, r) }))
}

func TestPprofSumsAreTheReports(t *testing.T) {
	eachCase(t, func(t *testing.T, r *report.Report) {
		p, err := profile.ParseData(pprofOf(t, r))
		check(t, err)
		got, want := map[string]int64{}, map[string]int64{}
		for _, sample := range p.Sample {
			for i, value := range sample.Value {
				if value != 0 {
					got[p.SampleType[i].Type+" "+sample.Label["state"][0]] += value
				}
			}
		}
		for _, process := range r.Processes {
			for _, group := range process.Groups {
				want["tasks "+group.State] += int64(group.Tasks)
			}
			for _, wait := range process.Detail.Recorded {
				event := strings.ReplaceAll(wait.Event, " ", "_")
				want[event+"_count "+wait.State] += wait.Count
				want[event+"_time "+wait.State] += wait.Total.Nanoseconds()
			}
		}
		maps.DeleteFunc(want, func(_ string, sum int64) bool { return sum == 0 })
		if !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestGoToolPprofOpensEveryRuntime(t *testing.T) {
	for _, test := range []struct{ fixture, flags, want string }{
		{"go-leak-debug1-series", "-top -tagfocus=tenant=acme", `(?m)^ +89 .* main\.\(\*Quoter\)\.lookup$`},
		{"go-contention-profiles-protobuf", "-top -cum", `(?s)Type: unlock_time.*main\.\(\*Table\)\.Refresh`},
		{"jvm25-deadlock-jstack", "-top -cum -lines -tagfocus=name=transfer", `(?m)% +2 .* shop\.wallet\.Escrow\.deposit WalletService.java:78$`},
		{"jvm21-pinned-carriers", "-tags", `(?s)state: Total 601.*579 .*: runnable`},
		{"jvm21-pinned-jfr", "-traces", `(?s)Type: pinned_time.*WarehouseClient\.reserve`},
		{"jvm25-pinned-initializer-jfr", "-top -sample_index=pinned_count", `\.<clinit>`},
		{"kotlin-leak-series", "-top -cum -tagfocus=cause_of=.", `(?m)% +243 .* shop\.auctions\.AuctionRoom\.watchPrice$`},
	} {
		file := filepath.Join(t.TempDir(), "tasks.pprof")
		check(t, os.WriteFile(file, pprofOf(t, analyzeCase(t, test.fixture)), 0o600))
		var complaints strings.Builder
		command := exec.CommandContext(t.Context(), "go", strings.Fields("tool pprof "+test.flags+" tasks.pprof")...)
		command.Dir, command.Stderr = filepath.Dir(file), &complaints
		shown, err := command.Output()
		if err != nil || complaints.Len() > 0 || !regexp.MustCompile(test.want).Match(shown) {
			t.Errorf("%s: go tool pprof %s: %v\n%s%s", test.fixture, test.flags, err, &complaints, shown)
		}
	}
}

func TestPprofNeedsDetail(t *testing.T) {
	if err := render.Pprof(io.Discard, reportSaying("word")); err == nil {
		t.Error("a report without stacks gave a profile")
	}
}

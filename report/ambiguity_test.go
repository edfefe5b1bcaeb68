package report_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"taskdump/parse"
	"taskdump/report"
	"taskdump/report/stored"
)

// sessions is a profile of a server in which so many wait in one place.
func sessions(count int) string {
	return fmt.Sprintf(`goroutine profile: total %d
%d @ 0x43e1ce 0x40a012 0x6f1a31
#	0x40a011	runtime.chanrecv1+0x11	/usr/local/go/src/runtime/chan.go:506
#	0x6f1a30	main.(*Session).run+0x30	/src/main.go:41

1 @ 0x43e1ce 0x6f2b11 0x43dd4b
#	0x6f2b10	main.main+0x110	/src/main.go:20
#	0x43dd4a	runtime.main+0x28a	/usr/local/go/src/runtime/proc.go:283

`, count+1, count)
}

// proved is sessions in which the runtime has proved some stuck.
func proved(count int) string {
	dump := "goroutine 1 [running]:\nmain.main()\n\t/src/main.go:20 +0x1\n"
	for i := range count {
		dump += fmt.Sprintf("\ngoroutine %d [chan receive (leaked)]:\nmain.(*Session).run()\n\t/src/main.go:41 +0x1\n", 20+i)
	}
	return dump + "\ngoroutine 2 [select]:\nmain.tick()\n\t/src/main.go:60 +0x1\n"
}

func TestAGuessDecidesNoVerdict(t *testing.T) {
	each := func(dump func(int) string, counts ...int) (all []string) {
		for _, count := range counts {
			all = append(all, dump(count))
		}
		return all
	}
	for _, c := range []struct {
		name, paths string
		dumps       []string
		processes   int
		severity    report.Severity // of the first finding; zero for no more than an ordinary hint
		says        string
	}{
		{"growth only as a series", "web-0 web-1 web-2", each(sessions, 100, 200, 300), 3, report.Info, "if the files are of one process"},
		{"settled as a series", "dump-1 dump-2 dump-3", each(sessions, 100, 200, 300), 1, report.Warning, ""},
		{"settled as replicas", "a/g b/g c/g", each(sessions, 100, 200, 300), 3, 0, ""},
		{"times of day are no replicas", "web-1030 web-1035 web-1040", each(sessions, 100, 200, 300), 1, report.Warning, ""},
		{"healthy either way", "web-0 web-1 web-2", each(sessions, 20, 10, 21), 1, 0, ""},
		{"faulty either way", "web-0 web-1", each(proved, 30, 40), 1, report.Critical, ""},
		{"one dump proves it", "web-0 web-1", each(proved, 30, 0), 2, report.Critical, "do not bear it out"},
		{"an outlier only as replicas", "web-0 web-1 web-2 web-3 web-4", each(sessions, 4, 400, 5, 6, 3), 5, report.Info, "if the files are of replicas"},
		{"words that may be moments", "mon-20270104T1000 tue-20270105T1000 wed-20270106T1000", each(sessions, 100, 200, 300), 3, report.Info, "to settle it"},
		{"a count that collapses", "g-1 g-2 g-3 g-4", each(sessions, 300, 600, 900, 20), 2, report.Warning, "seems to have restarted before g-4"},
		{"a steady count that collapses", "g-1 g-2 g-3", each(sessions, 300, 299, 20), 1, 0, ""},
		{"a burst in one profile", "g-1 g-2 g-3", each(sessions, 20, 900, 21), 1, 0, ""},
	} {
		files := fstest.MapFS{}
		for i, path := range strings.Fields(c.paths) {
			files[path] = &fstest.MapFile{Data: []byte(c.dumps[i])}
		}
		incident, err := parse.FS(t.Context(), parse.Place{Path: "dumps", FS: files})
		if err != nil {
			t.Fatal(err)
		}
		r := report.Analyze(incident, report.Options{Detail: true})
		var first report.Finding
		if len(r.Findings) > 0 && (r.Findings[0].Severity > report.Info || r.Findings[0].Unsettled) {
			first = r.Findings[0]
		}
		says := fmt.Sprint(first.Title, first.Why, r.Processes[len(r.Processes)-1].Grouping)
		if len(r.Processes) != c.processes || first.Severity != c.severity || !strings.Contains(says, c.says) || stored.Validate(r) != nil {
			t.Errorf("%s: %d processes, %v, %s; %v", c.name, len(r.Processes), first.Severity, says, stored.Validate(r))
		}
	}
}

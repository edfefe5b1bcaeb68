package batch_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"taskdump/internal/batch"
	. "taskdump/internal/batch/batchtest"
	"taskdump/parse"
	"taskdump/report"
	"taskdump/report/baseline"
)

func day(at time.Time) string { return at.Format(time.DateOnly) }

func TestOneFindingAcrossInstancesAndNights(t *testing.T) {
	r := reportOn(t, Fleet(t, 12), "")
	equal(t, "findings", len(r.Findings), 2)
	equal(t, "first kind", r.Findings[0].Kind, "deadlock")
	leak := r.Findings[1]
	equal(t, "instances", leak.InstanceCount, 2)
	equal(t, "tasks, not summed over nights", leak.Tasks, 2*leak.Instances[0].Tasks)
	equal(t, "first seen", day(leak.FirstSeen), "2027-01-01")
	equal(t, "last seen", day(leak.LastSeen), "2027-01-02")
	equal(t, "service", leak.Services[0].Name, "quotes")
	equal(t, "example", leak.Example[0], "quotes/quotes-3/2027-01-02/goroutine.txt")
	equal(t, "outlier", leak.Outlier, true)
	equal(t, "instances of the fleet", r.Fleet.Instances, 13)
	equal(t, "inputs", r.Fleet.Inputs, report.InputCounts{OK: 25, Failed: 1})
	corrupt := r.Inputs[slices.IndexFunc(r.Inputs, func(input report.Input) bool { return input.Status == "failed" })]
	contains(t, corrupt.Path+": "+corrupt.Message, "quotes/quotes-0/2027-01-02/goroutine.txt.gz: ", "gzip")
}

func verdict(r *report.Report) (lines string) {
	for _, f := range r.Findings {
		lines += fmt.Sprintln(f.ID, f.Severity, f.Tasks, f.Outlier, f.Title, f.Why)
	}
	return lines
}

func TestEveryCaseGetsTheVerdictOfAnalyze(t *testing.T) {
	cases, err := filepath.Glob(Module("fixtures/cases/*/input"))
	Must(t, err)
	for _, folder := range cases {
		incident, err := parse.Paths(t.Context(), []string{folder}, nil)
		Must(t, err)
		j := job{t, folder, t.TempDir()}
		j.run(batch.Options{})
		equal(t, folder, verdict(j.merge()), verdict(report.Analyze(incident, report.Options{})))
	}
}

// queue returns a goroutine profile in which so many wait in one place. It tells nothing of restarts.
func queue(waiters int) []byte {
	return fmt.Appendf(nil, `goroutine profile: total %d
%d @ 0x43e1ce 0x40a225 0x40a012 0x6f1a31 0x477c01
#	0x40a011	runtime.chanrecv1+0x11	/usr/local/go/src/runtime/chan.go:506
#	0x6f1a30	shop/cart.(*Cart).Price+0x30	/src/cart/cart.go:41

1 @ 0x43e1ce 0x6f2b11 0x43dd4b 0x477c01
#	0x6f2b10	main.main+0x110	/src/main.go:20
#	0x43dd4a	runtime.main+0x28a	/usr/local/go/src/runtime/proc.go:283

`, waiters+1, waiters)
}

func alarms(r *report.Report) []report.Finding {
	return slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return f.Severity < report.Warning })
}

func TestOutliersAreJudgedWithinServiceAndNight(t *testing.T) {
	fleet := func(oddOne string) Files {
		files := Files{oddOne + "/g.txt": queue(400)}
		for i := range 4 {
			files[fmt.Sprintf("cart/pod-%d/20270101T235900/g.txt", i)] = queue(3 + i)
		}
		return files
	}
	found := alarms(reportOn(t, fleet("cart/odd/20270102T000100"), ""))
	if len(found) != 1 || found[0].Rule != "fleet-outlier" || found[0].Why[0] != "the median of 5 instances is 5" {
		t.Errorf("among its siblings: %+v", found)
	}
	equal(t, "in another service", len(alarms(reportOn(t, fleet("search/odd/20270102T000100"), ""))), 0)
	equal(t, "on another night", len(alarms(reportOn(t, fleet("cart/odd/20270103T000100"), ""))), 0)
}

func TestNightsAreNoSeries(t *testing.T) {
	for layout, want := range map[string]int{
		"pod/g-20270101T02000%d.txt":  1,
		"2027/01/01/02/0%d/pod/g.txt": 1,
		"2027-01-01T02-0%d/pod/g.txt": 1,
		"pod/g-2027010%dT020000.txt":  0,
		"pod/g-2027-01-0%d.txt":       0,
		"2027-01-0%d/pod/g.txt":       0,
	} {
		files := Files{}
		for i := 1; i <= 4; i++ {
			files[fmt.Sprintf(layout, i)] = queue(100 * i)
		}
		r := reportOn(t, files, "")
		equal(t, layout+": instances", r.Fleet.Instances, 1)
		equal(t, layout+": input", r.Inputs[0].Path, fmt.Sprintf(layout, 1))
		if found := alarms(r); len(found) != want {
			t.Errorf("%s: %+v", layout, found)
		} else if want == 1 {
			equal(t, layout+": example", found[0].Example[3], fmt.Sprintf(layout, 4))
			equal(t, layout+": has a rate", found[0].Growth.PerMinute > 0, true)
		}
	}
}

func TestTheDumpsOwnTimeCounts(t *testing.T) {
	dump := Fixture(t, "jvm25-deadlock-jstack", "jstack.txt")
	on := func(date string) []byte {
		return regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\d `).ReplaceAll(dump, []byte(date+" "))
	}
	r := reportOn(t, Files{"2027-03-09/pod/a.txt": on("2026-05-01"), "2027-03-09/pod/b.txt": on("2026-05-03")}, "")
	equal(t, "series", r.Fleet.Series, 2)
	equal(t, "instances", r.Findings[0].InstanceCount, 1)
	equal(t, "seen", day(r.Findings[0].FirstSeen)+" "+day(r.Findings[0].LastSeen), "2026-05-01 2026-05-03")

	undated := reportOn(t, Files{"pod/g.txt": Fixture(t, "go-leak-one-dump", "goroutine.txt")}, "")
	equal(t, "without any time", undated.Findings[0].Seen, report.Seen{})
}

func TestAFaultIsFixedAndComesBack(t *testing.T) {
	leaking, healthy := Fixture(t, "go-fleet-outlier", "quotes-4/goroutine.txt"), Fixture(t, "go-fleet-outlier", "quotes-1/goroutine.txt")
	files := Files{}
	var yesterday *report.Report
	for i, night := range []struct {
		dump []byte
		want string
	}{{leaking, ""}, {leaking, "known"}, {healthy, "known fixed gone"}, {healthy, "known fixed"}, {leaking, ""}} {
		files[fmt.Sprintf("2027-01-0%d/quotes/pod-%d/g.txt", i+1, i)] = night.dump
		r := reportOn(t, files, "")
		if yesterday != nil {
			baseline.ApplyToFleet(r, yesterday)
		}
		var state []string
		for word, holds := range map[string]bool{"known": r.Findings[0].Known, "fixed": r.Findings[0].Fixed, "gone": len(r.Gone) > 0} {
			if holds != strings.Contains(night.want, word) {
				state = append(state, word)
			}
		}
		equal(t, fmt.Sprint("wrong on night ", i+1), strings.Join(state, " "), "")
		equal(t, "first seen", day(r.Findings[0].FirstSeen), "2027-01-01")
		yesterday = r
	}
}

func TestAFaultIsNotFixedForWantOfDumps(t *testing.T) {
	leaking, healthy := Fixture(t, "go-fleet-outlier", "quotes-4/goroutine.txt"), Fixture(t, "go-fleet-outlier", "quotes-1/goroutine.txt")
	for name, c := range map[string]struct {
		files Files
		fixed bool
	}{
		"the same instance":      {Files{"2027-01-01/a/g.txt": leaking, "2027-01-02/a/g.txt": healthy}, true},
		"just after a restart":   {Files{"20270101T020000/a/g.txt": leaking, "20270101T090000/a/g.txt": healthy}, false},
		"of no known service":    {Files{"2027-01-01/a/g.txt": leaking, "2027-01-02/b/g.txt": healthy}, false},
		"of another program":     {Files{"2027-01-01/s/a/g.txt": leaking, "2027-01-02/s/b/g.txt": queue(1)}, false},
		"too few of its service": {Files{"2027-01-01/s/a/g.txt": leaking, "2027-01-01/s/b/g.txt": healthy, "2027-01-01/s/c/g.txt": healthy, "2027-01-02/s/b/g.txt": healthy}, false},
	} {
		equal(t, "a later dump, "+name, reportOn(t, c.files, "").Findings[0].Fixed, c.fixed)
	}
}

func TestACutDumpMakesNothingGone(t *testing.T) {
	leaking, healthy := Fixture(t, "go-fleet-outlier", "quotes-4/goroutine.txt"), Fixture(t, "go-fleet-outlier", "quotes-1/goroutine.txt")
	first := Files{"2027-01-01/s/a/g.txt": leaking}
	yesterday := reportOn(t, first, "")
	cut, unreadable := leaking[:1500], []byte("\x1f\x8b\x08")
	for name, c := range map[string]struct {
		night             Files
		deleted           bool // the first night's dumps
		gone, unconfirmed int
	}{
		"its own":                     {Files{"2027-01-02/s/a/g.txt": cut}, false, 0, 0},
		"a successor's":               {Files{"2027-01-02/s/b/g.txt": cut}, false, 0, 0},
		"its own, beside a whole one": {Files{"2027-01-02/s/a/g.txt": cut, "2027-01-02/s/b/g.txt": healthy}, false, 0, 0},
		"its own, cut to nothing":     {Files{"2027-01-02/s/a/g.txt": unreadable, "2027-01-02/s/b/g.txt": healthy}, false, 0, 0},
		"another's":                   {Files{"2027-01-02/s/a/g.txt": healthy, "2027-01-02/s/b/g.txt": cut}, false, 1, 0},
		"the only one left":           {Files{"2027-01-02/s/a/g.txt": cut}, true, 0, 1},
		"another service's":           {Files{"2027-01-02/s/a/g.txt": healthy, "2027-01-02/mail/b/g.txt": cut}, true, 1, 0},
	} {
		if !c.deleted {
			maps.Copy(c.night, first)
		}
		r := reportOn(t, c.night, "")
		baseline.ApplyToFleet(r, yesterday)
		equal(t, name+" is cut: gone and unconfirmed", fmt.Sprint(len(r.Gone), len(r.Unconfirmed)), fmt.Sprint(c.gone, c.unconfirmed))
	}
}

// Each layout is one night's, so that the gap between series parts nothing.
func TestFilesAreGroupedAsAnalyzeGroupsThem(t *testing.T) {
	leak := Fixture(t, "go-leak-one-dump", "goroutine.txt")
	half := len(leak) / 2
	growing := func(layout string) Files {
		files := Files{}
		for i := 1; i <= 3; i++ {
			files[fmt.Sprintf(layout, i)] = queue(100 * i)
		}
		return files
	}
	restarted := growing("pod/g-%d.txt")
	restarted["pod/g-4.txt"] = queue(3)
	for _, files := range []Files{
		growing("pod/web-%d.txt"), growing("pod/000%d/g.txt"), growing("2027/01/01/02/0%d/pod/g.txt"), growing("pod_2027-01-01T02-0%d/g.txt"), restarted,
		{"pod/before/g.txt": queue(100), "pod/later/g.txt": queue(900)},
		{"pod/0.log.20270101-020000": leak[:half], "pod/0.log.20270103-020000": leak[half : half+99], "pod/0.log": leak[half+99:]},
		{"pod/app.log.10": leak[:half], "pod/app.log.9": leak[half:]},
	} {
		j := newJob(t, files)
		incident, err := parse.FS(t.Context(), parse.Place{Path: ".", FS: os.DirFS(j.root)})
		Must(t, err)
		want := report.Analyze(incident, report.Options{})
		j.run(batch.Options{})
		got := j.merge()
		equal(t, "processes of "+want.Inputs[0].Path, got.Fleet.Series, len(want.Processes))
		equal(t, "findings of "+want.Inputs[0].Path, verdict(got), verdict(want))
	}
}

func TestArchivesAndRestarts(t *testing.T) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for i := 1; i <= 6; i++ {
		name := fmt.Sprintf("quotes-%d/goroutine.txt", i)
		member, err := w.Create(name)
		Must(t, err)
		_, err = member.Write(Fixture(t, "go-fleet-outlier", name))
		Must(t, err)
	}
	Must(t, w.Close())
	r := reportOn(t, Files{"quotes/all-2027-01-01.zip": archive.Bytes(), "quotes/all-2027-01-02.zip": archive.Bytes()}, "")
	equal(t, "the folders of an archive", r.Fleet.Instances, 6)
	equal(t, "on two nights", fmt.Sprintln(r.Findings[0].InstanceCount, day(r.Findings[0].FirstSeen), day(r.Findings[0].LastSeen)), "1 2027-01-01 2027-01-02\n")

	crash := Fixture(t, "go-panic", "pricing.log")
	r = reportOn(t, Files{"pod/crash-20270101T020000.log": crash, "pod/crash-20270101T020500.log": append([]byte("starting\n"), crash...)}, "")
	equal(t, "crashes", r.Fleet.Series, 2)
	equal(t, "of one instance", r.Findings[0].InstanceCount, 1)
}

func TestPatternAndOddFiles(t *testing.T) {
	leak := Fixture(t, "go-leak-one-dump", "goroutine.txt")
	j := newJob(t, Files{"cart/a.txt": leak, "cart/b.txt": leak, "README": leak, "cart/c.txt": []byte("\x00\x01 not a dump")})
	Must(t, os.Symlink(j.root, filepath.Join(j.root, "loop")))
	pattern, err := batch.ParsePattern("{service}/{instance}.txt")
	Must(t, err)
	j.run(batch.Options{Pattern: pattern})
	r := j.merge()
	equal(t, "instances", r.Findings[0].InstanceCount, 2)
	equal(t, "inputs", r.Fleet.Inputs, report.InputCounts{OK: 2, Skipped: 3})
	contains(t, fmt.Sprint(r.Inputs), "README  skipped its path does not match", "loop  skipped it is a link")

	pattern, err = batch.ParsePattern("x/{instance}")
	Must(t, err)
	_, err = batch.Run(t.Context(), store(t, j.root), store(t, j.out), batch.Options{Pattern: pattern})
	contains(t, fmt.Sprint(err), "matches the pattern")
}

func TestRedactedResultsHoldNoHomeFolder(t *testing.T) {
	j := newJob(t, Files{"home/alice/pod/g.txt": bytes.ReplaceAll(queue(400), []byte("/src/"), []byte("/home/alice/"))})
	j.run(batch.Options{Analysis: report.Options{Redact: true}})
	if text := j.json(); strings.Contains(text, "alice") || !strings.Contains(text, `"redacted": true`) {
		t.Error(text)
	}
}

func TestRedactionKeepsInstancesApartAndTogether(t *testing.T) {
	log := func(writers ...string) (text []byte) {
		for _, writer := range writers {
			for line := range bytes.Lines(queue(400)) {
				text = append(append(text, "2027-01-01T00:00:00Z ["+writer+"] "...), line...)
			}
		}
		return text
	}
	merged := func(secret string, redact bool) (*report.Report, string) {
		j := newJob(t, Files{
			"home/" + secret + "a/pod/g.txt": queue(400), "home/" + secret + "b/pod/g.txt": queue(400),
			"2027-01-01/cart/logs/app.log": log(secret+"x", secret+"y"), "2027-01-03/cart/logs/app.log": log(secret+"z", secret+"y"),
		})
		j.run(batch.Options{Analysis: report.Options{Redact: redact}})
		return j.merge(), j.json()
	}
	open, _ := merged("qz", false)
	redacted, text := merged("qz", true)
	equal(t, "instances", open.Fleet.Instances, 5)
	equal(t, "redacted instances", redacted.Fleet.Instances, 5)
	equal(t, "redacted services", len(redacted.Fleet.Services), len(open.Fleet.Services))
	contains(t, text, "home/user-2/pod", "cart/logs/writer-3")
	if strings.Contains(text, "qz") || strings.Contains(text, "-#") {
		t.Error(text)
	}
}

package render_test

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/clipperhouse/displaywidth"

	"taskdump/report"
	"taskdump/report/baseline"
	"taskdump/report/dig"
	"taskdump/report/render"
)

func textOf(t *testing.T, r *report.Report, options render.TextOptions) string {
	t.Helper()
	return written(t, func(w io.Writer) error { return render.Text(w, r, options) })
}

func TestGoldens(t *testing.T) {
	pinned := analyzeCase(t, "jvm21-pinned-carriers")
	golden(t, "pinned.txt", textOf(t, pinned, render.TextOptions{}))
	golden(t, "pinned.md", markdownOf(t, pinned, render.MarkdownOptions{}))

	fleet := analyzeCase(t, "go-fleet-outlier")
	earlier := &report.Report{Findings: []report.Finding{fleet.Findings[0], pinned.Findings[0]}}
	baseline.Apply(fleet, earlier)
	golden(t, "fleet-known.txt", textOf(t, fleet, render.TextOptions{Width: 72}))
}

func fits(t *testing.T, text string, width int) {
	t.Helper()
	for line := range strings.SplitSeq(text, "\n") {
		// A word of a command is never broken, so that it can be pasted.
		if displaywidth.String(line) > width && len(strings.Fields(strings.TrimSuffix(line, " \\"))) > 1 || strings.HasSuffix(line, " ") ||
			displaywidth.String(line) > width && !strings.ContainsAny(line, "'$") {
			t.Fatalf("at width %d: %q", width, line)
		}
	}
	if strings.Contains(text, "\n\n\n") || strings.HasSuffix(text, "\n\n") || !strings.HasSuffix(text, "\n") {
		t.Fatalf("stray blank lines in:\n%s", text)
	}
}

func TestTextFitsAnyWidth(t *testing.T) {
	eachCase(t, func(t *testing.T, r *report.Report) {
		for _, width := range []int{40, 57, 80} {
			options := render.TextOptions{Width: width, All: width != 57}
			fits(t, textOf(t, r, options), width)
			fits(t, written(t, func(w io.Writer) error {
				return render.Diff(w, dig.Compare(r, r, dig.CompareOptions{SameProcess: true}), options)
			}), width)
		}
	})
	pinned, wide := analyzeCase(t, "jvm21-pinned-carriers"), reportSaying(strings.Repeat("注文👩‍🚀é", 30))
	wide.Gone[0].Kind = "contention"
	for width := 40; width <= 140; width++ {
		fits(t, textOf(t, pinned, render.TextOptions{Width: width}), width)
		fits(t, textOf(t, wide, render.TextOptions{Width: width, All: true}), width)
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	r := analyzeCase(t, "jvm25-deadlock-jstack")
	listing, err := dig.Tasks(r, dig.Query{})
	check(t, err)
	for _, write := range []func(io.Writer, render.TextOptions) error{
		func(w io.Writer, o render.TextOptions) error { return render.Text(w, r, o) },
		func(w io.Writer, o render.TextOptions) error { return render.Tasks(w, listing, o) },
		func(w io.Writer, o render.TextOptions) error {
			return render.Diff(w, dig.Compare(r, r, dig.CompareOptions{SameProcess: true}), o)
		},
	} {
		plain := written(t, func(w io.Writer) error { return write(w, render.TextOptions{}) })
		coloured := written(t, func(w io.Writer) error { return write(w, render.TextOptions{Colour: true}) })
		if coloured == plain || regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "") != plain {
			t.Errorf("plain:\n%s\ncoloured:\n%q", plain, coloured)
		}
	}
}

func TestTextShowsControlsAsEscapes(t *testing.T) {
	text := textOf(t, reportSaying("a\x1b[2J\r\u009b\u202e\xff\nCRITICAL"), render.TextOptions{All: true, Width: 200})
	if strings.ContainsAny(text, "\x1b\r\t\u009b\u202e") || strings.Contains(text, "\nCRITICAL") || !strings.Contains(text, `a\x1b[2J\r\u009b\u202e`+"\uFFFD"+`\nCRITICAL`) {
		t.Errorf("%q", text)
	}
}

func TestNewFindingsComeBeforeKnownOnes(t *testing.T) {
	r := &report.Report{HasBaseline: true}
	for range 30 {
		r.Findings = append(r.Findings, report.Finding{Severity: report.Critical, Kind: "leak", Title: "old", Known: true})
	}
	r.Findings = append(r.Findings, report.Finding{Severity: report.Warning, Kind: "leak", Title: "fresh"})
	text := textOf(t, r, render.TextOptions{})
	if !strings.Contains(text, "1 new, 30 known, 0 gone.\n\nWARNING  leak  fresh\n") || !strings.Contains(text, "\n20 more findings (--all)") {
		t.Error(text)
	}
}

func TestAMergedReportIsCountedWhole(t *testing.T) {
	r := reportSaying("pod")
	r.Fleet = &report.Fleet{Instances: 5000, Services: []report.Service{{Name: "pod", Instances: 4500, Live: 4000}, {Name: "shop", Instances: 500, Live: 500}}, Inputs: report.InputCounts{Partial: 40}}
	r.Findings[0].InstanceCount = 1200
	for _, output := range []string{textOf(t, r, render.TextOptions{}), markdownOf(t, r, render.MarkdownOptions{})} {
		for _, want := range []string{"pod and 1,199 more: 1,200 of 4,000 live instances", "Incomplete: 40 inputs", "39 more could not", "shop"} {
			if !strings.Contains(output, want) {
				t.Errorf("no %q in:\n%s", want, output)
			}
		}
	}
}

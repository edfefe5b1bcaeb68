package render_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"go/build"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"taskdump/report"
	"taskdump/report/gate"
	"taskdump/report/render"
)

type sarifResult struct {
	Level, BaselineState string
	Message              struct{ Text string }
	Suppressions         []struct{ Justification string }
	Locations            []struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI, URIBaseID string }
			Region           struct{ StartLine int }
		}
	}
}

func (r sarifResult) place() string {
	at := r.Locations[0].PhysicalLocation
	return fmt.Sprintf("%s%s:%d", at.ArtifactLocation.URIBaseID, at.ArtifactLocation.URI, at.Region.StartLine)
}

// sarifSchema returns the schema of OASIS, which go-sarif keeps in an unexported string. Its own Validate
// sees only what its types have decoded, and so would miss a misspelt field.
func sarifSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	library, err := build.Import(reflect.TypeFor[sarif.Report]().PkgPath(), ".", build.FindOnly)
	check(t, err)
	source, err := os.ReadFile(filepath.Join(library.Dir, "schema.go"))
	check(t, err)
	_, literal, _ := strings.Cut(string(source), "`")
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(strings.TrimRight(literal, "`\n")))
	check(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	check(t, compiler.AddResource("sarif.json", document))
	schema, err := compiler.Compile("sarif.json")
	check(t, err)
	return schema
}

// sarifOf holds the log to the schema of OASIS, and returns its results.
func sarifOf(t *testing.T, schema *jsonschema.Schema, r *report.Report, options render.CIOptions) []sarifResult {
	t.Helper()
	text := written(t, func(w io.Writer) error { return render.SARIF(w, r, options) })
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	check(t, err)
	check(t, schema.Validate(document))
	var log struct {
		Runs []struct{ Results []sarifResult }
	}
	check(t, json.Unmarshal([]byte(text), &log))
	return log.Runs[0].Results
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
}

func (c junitCase) outcome() string {
	switch {
	case c.Failure != nil:
		return "failure"
	case c.Error != nil:
		return "error"
	case c.Skipped != nil:
		return "skipped"
	}
	return "passed"
}

// junitOf checks that the counts are those of the cases, and returns these.
func junitOf(t *testing.T, r *report.Report, options render.CIOptions) []junitCase {
	t.Helper()
	var suites struct {
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr"`
		Cases    []junitCase `xml:"testsuite>testcase"`
	}
	check(t, xml.Unmarshal([]byte(written(t, func(w io.Writer) error { return render.JUnit(w, r, options) })), &suites))
	counts := map[string]int{}
	for _, c := range suites.Cases {
		counts[c.outcome()]++
	}
	if suites.Tests != len(suites.Cases) || suites.Failures != counts["failure"] || suites.Errors != counts["error"] {
		t.Errorf("the counts are not those of the cases: %+v", suites)
	}
	return suites.Cases
}

func TestEveryFindingOfEveryCaseReachesCI(t *testing.T) {
	schema := sarifSchema(t)
	eachCase(t, func(t *testing.T, r *report.Report) {
		paths, err := render.FindPaths(r, os.DirFS("../../fixtures/programs"), "fixtures/programs")
		check(t, err)
		results, cases := sarifOf(t, schema, r, render.CIOptions{Paths: paths}), junitOf(t, r, render.CIOptions{Paths: paths})
		if len(results) != len(r.Findings) {
			t.Fatalf("%d results for %d findings", len(results), len(r.Findings))
		}
		for i, f := range r.Findings {
			if (cases[i].Failure != nil) != (f.Severity >= report.Warning) || results[i].Locations[0].PhysicalLocation.ArtifactLocation.URI == "" {
				t.Errorf("%s is %s, at %s", f.Title, cases[i].outcome(), results[i].place())
			}
			if f.Source == nil {
				continue
			}
			want := fmt.Sprintf("fixtures/programs/%s:%d", f.Source.File, f.Site.Line)
			if results[i].place() != "%SRCROOT%"+want || fmt.Sprintf("%s:%d", cases[i].File, cases[i].Line) != want {
				t.Errorf("%s is at %s and %+v, want %s", f.Title, results[i].place(), cases[i], want)
			}
		}
	})
}

func TestCIShowsWhatTheGateDecides(t *testing.T) {
	schema := sarifSchema(t)
	r := &report.Report{
		HasBaseline: true, UnusedMutes: []report.UnusedMute{{Line: 2, Match: "id 00000000"}},
		Inputs: []report.Input{{Path: "cut.jfr", Status: "partial"}},
		Findings: []report.Finding{
			{Severity: report.Critical, Kind: "deadlock"}, {Severity: report.Warning, Kind: "leak"}, {Severity: report.Info, Kind: "pinning"},
			{Severity: report.Critical, Kind: "pinning", Muted: "the reason"}, {Severity: report.Critical, Kind: "pinning", Known: true},
			{Severity: report.Critical, Kind: "pinning", Fixed: true},
		},
	}
	for _, test := range []struct {
		gate         gate.Gate
		junit, sarif string
	}{
		{nil, "failure failure passed skipped skipped skipped skipped", "error warning note note warning"},
		{gate.Gate{"pinning", gate.DamagedInput}, "passed passed failure skipped skipped failure skipped", "warning warning error note warning"},
	} {
		var outcomes, levels []string
		for _, c := range junitOf(t, r, render.CIOptions{Gate: test.gate}) {
			outcomes = append(outcomes, c.outcome())
		}
		results := sarifOf(t, schema, r, render.CIOptions{Gate: test.gate})
		for _, result := range results {
			levels = append(levels, result.Level)
		}
		if strings.Join(outcomes, " ") != test.junit || strings.Join(levels, " ") != test.sarif {
			t.Errorf("with %v: %v and %v", test.gate, outcomes, levels)
		}
		if len(results[2].Suppressions) > 0 || results[3].Suppressions[0].Justification != "the reason" || results[4].BaselineState != "unchanged" {
			t.Errorf("%+v", results)
		}
	}
	r.Inputs[0].Status = "failed"
	if !slices.ContainsFunc(junitOf(t, r, render.CIOptions{}), func(c junitCase) bool { return c.Error != nil }) {
		t.Error("an unreadable input is no error")
	}
}

func TestAFindingIsPlacedWhereCICanShowIt(t *testing.T) {
	sources := fstest.MapFS{
		"src/main/java/shop/Cart.java":  {Data: []byte("package shop;\nvoid add() {}\n")},
		"src/main/java/admin/Cart.java": {Data: []byte("package admin;\nvoid add() {}\n")},
		"db/my pool.go":                 {Data: []byte("package db\nfunc Get() {}\n")},
	}
	library := report.Frame{Function: "org.pg.Stream.read", File: "Stream.java", Line: 9}
	schema := sarifSchema(t)
	for _, test := range []struct {
		stack []report.Frame // the first is the site
		want  string
	}{
		{[]report.Frame{{Function: "shop.Cart.add", File: "Cart.java", Line: 2}}, "%SRCROOT%app/src/main/java/shop/Cart.java:2"},
		{[]report.Frame{{Function: "admin.Cart.add", Line: 2}}, "%SRCROOT%app/src/main/java/admin/Cart.java:2"},
		{[]report.Frame{library, {Function: "shop.Cart.add", Line: 2}}, "%SRCROOT%app/src/main/java/shop/Cart.java:2"},
		{[]report.Frame{{Function: "example.com/shop/v2/db.Get", File: "example.com/shop/v2/db/my pool.go", Line: 2}}, "%SRCROOT%app/db/my%20pool.go:2"},
		{[]report.Frame{{Function: "shop/db.Get", File: "/build/db/my pool.go", Line: 2}}, "%SRCROOT%app/db/my%20pool.go:2"},
		{[]report.Frame{library}, "org/pg/Stream.java:9"},
		{[]report.Frame{{Function: "main.f", File: "C:/work/main.go", Line: 3}}, "file:///C:/work/main.go:3"},
		{[]report.Frame{{Function: "main.f", File: "//host/main.go", Line: 3}}, "file:///host/main.go:3"},
		{[]report.Frame{{Function: "main.f", File: "https://host/main.go", Line: 3}}, "./https://host/main.go:3"},
		{[]report.Frame{{Function: "org.pg.Stream.read", Line: 9}}, "target/tests.jfr:0"},
	} {
		r := &report.Report{Inputs: []report.Input{{Path: "target/tests.jfr"}}, Findings: []report.Finding{{Site: test.stack[0], Stack: test.stack}}}
		paths, err := render.FindPaths(r, sources, "app")
		check(t, err)
		if got := sarifOf(t, schema, r, render.CIOptions{Paths: paths})[0].place(); got != test.want {
			t.Errorf("%v is at %s, want %s", test.stack, got, test.want)
		}
	}
}

func TestTextFromADumpStaysTextInCI(t *testing.T) {
	const words = "</failure>]]><x a=\"&\x00\x1b\uffff\xff {0} [a](https://example.com) [[ATTACHMENT|/etc/passwd]]"
	r := reportSaying(words)
	failure := junitOf(t, r, render.CIOptions{})[0].Failure
	if want := `</failure>]]><x a="&\x00\x1b\uffff`; !strings.HasPrefix(failure.Message, want) || !strings.Contains(failure.Details, want) {
		t.Errorf("the failure reads back as %+v", failure)
	}
	if text := written(t, func(w io.Writer) error { return render.JUnit(w, r, render.CIOptions{}) }); strings.Contains(text, "[[ATTACHMENT") {
		t.Error(text)
	}
	if text := sarifOf(t, sarifSchema(t), r, render.CIOptions{})[0].Message.Text; !strings.Contains(text, " {{0}} ") || strings.Contains(text, "](") {
		t.Error(text)
	}
}

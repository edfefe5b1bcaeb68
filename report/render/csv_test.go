package render

import (
	"bytes"
	"encoding/csv"
	"testing"

	"github.com/google/pprof/profile"

	"taskdump/report"
)

func TestCSVCellsStayText(t *testing.T) {
	for text, want := range map[string]string{
		"shop.Cart.price":          "shop.Cart.price",
		`say "a, b"`:               `say "a, b"`,
		`=HYPERLINK("http://x")`:   `'=HYPERLINK("http://x")`,
		"+1":                       "'+1",
		"-2+3":                     "'-2+3",
		"@SUM(A1)":                 "'@SUM(A1)",
		"  =1+1":                   "'  =1+1",
		"＝1+1":                     "'＝1+1",
		"pod;=1+1":                 "pod;'=1+1",
		"08783895":                 "'08783895",
		"1234e567":                 "'1234e567",
		"3/4":                      "'3/4",
		"a\r\n=1+1\t=2\x1b[0m end": Plain("a\r\n=1+1\t=2\x1b[0m end"),
	} {
		site := report.Frame{Function: text, File: text}
		r := &report.Report{
			Findings: []report.Finding{{
				ID: text, Title: text, Site: site, Fix: text, Example: []string{text},
				Services: []report.Service{{Name: text}}, Instances: []report.Instance{{Process: text}},
			}},
			HasBaseline: true, Gone: []report.Gone{{ID: text, Title: text, Site: site}},
		}
		var out bytes.Buffer
		if err := CSV(&out, r); err != nil {
			t.Fatal(err)
		}
		if lines := bytes.Count(out.Bytes(), []byte("\n")); lines != 3 {
			t.Errorf("%q takes %d lines", text, lines)
		}
		rows, err := csv.NewReader(&out).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for i, column := range rows[0] {
			switch column {
			case "id", "title", "function", "file":
				if rows[2][i] != want {
					t.Errorf("%s of what is gone: %q, want %q", column, rows[2][i], want)
				}
				fallthrough
			case "services", "worst_instance", "example", "fix":
				if rows[1][i] != want {
					t.Errorf("%s: %q, want %q", column, rows[1][i], want)
				}
			}
		}
	}
}

func TestFindingsPprofSharesTasksOutByService(t *testing.T) {
	var out bytes.Buffer
	err := FindingsPprof(&out, &report.Report{Findings: []report.Finding{{
		ID: "9f2c41d0", Stack: []report.Frame{{Function: "inner"}, {Function: "outer"}},
		Services: []report.Service{{Name: "cart", Tasks: 30}, {Name: "search", Tasks: 4}},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	p, err := profile.Parse(&out)
	if err != nil {
		t.Fatal(err)
	}
	if s := p.Sample[1]; len(p.Sample) != 2 || s.Value[0] != 4 || s.Label["process"][0] != "search" || s.Label["cause_of"][0] != "9f2c41d0" || s.Location[1].Line[0].Function.Name != "outer" {
		t.Error(p)
	}
}

package render_test

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"html"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"taskdump/report"
	"taskdump/report/render"
)

func htmlOf(t *testing.T, r *report.Report, options render.HTMLOptions) string {
	t.Helper()
	var page strings.Builder
	if err := render.HTMLWith(&page, r, options); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

// reportOfText returns a report in which every string is text and every list has two items, so
// that a field added later is tested too.
func reportOfText(text string) *report.Report {
	var set func(v reflect.Value)
	set = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.String:
			v.SetString(text)
		case reflect.Int:
			v.SetInt(1)
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			set(v.Elem())
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
			set(v.Index(0))
			set(v.Index(1))
		case reflect.Map:
			key := reflect.New(v.Type().Key()).Elem()
			set(key)
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(key, reflect.Zero(v.Type().Elem()))
		case reflect.Struct:
			for field, value := range v.Fields() {
				if field.IsExported() {
					set(value)
				}
			}
		default:
		}
	}
	var r report.Report
	set(reflect.ValueOf(&r).Elem())
	for i := range r.Findings {
		r.Findings[i].Severity = report.Critical
	}
	return &r
}

func TestHTMLKeepsTextAsText(t *testing.T) {
	tags := regexp.MustCompile(`<[/!]?[a-z-]*`)
	attributes := regexp.MustCompile(` [a-z-]+="`)
	shapes := map[string]func(*report.Report){
		"merged": func(*report.Report) {},
		"fleet":  func(r *report.Report) { r.Fleet = nil },
		"one process": func(r *report.Report) {
			r.Fleet, r.Processes = nil, r.Processes[:1]
			r.Processes[0].Groups[0].Idle = false
		},
	}
	for name, shape := range shapes {
		page := func(text string) string {
			r := reportOfText(text)
			shape(r)
			// Where a line may break depends on the text.
			breaks := strings.NewReplacer("<wbr>", "", `<span class="whole">`, "", "</span>", "")
			return breaks.Replace(htmlOf(t, r, render.HTMLOptions{Links: []render.Link{{Text: text, URL: text}}}))
		}
		harmless := page("harmless")
		for _, text := range []string{
			`</script><script>alert(1)</script>`, `<!--<script>`, `" onfocus="alert(1)`, `</title></style><img src=x>`,
			"javascript:alert(1)", "\x1b[2J\x07", "\u202egnp.exe\u2066", "\xff\x00",
		} {
			got := page(text)
			for _, markup := range []*regexp.Regexp{tags, attributes} {
				if !reflect.DeepEqual(markup.FindAllString(got, -1), markup.FindAllString(harmless, -1)) {
					t.Errorf("%s: %q changes the markup", name, text)
				}
			}
			if strings.ContainsAny(got, "\x1b\x07\x00\u202e\u2066") || strings.Contains(got, `href="javascript:`) {
				t.Errorf("%s: %q reaches the page as it is", name, text)
			}
		}
	}
}

func TestHTMLPolicyNamesWhatThePageHolds(t *testing.T) {
	page, policy := htmlOf(t, &report.Report{}, render.HTMLOptions{}), render.HTMLPolicy()
	for directive, pattern := range map[string]string{"script-src": `(?s)<script type="module">(.*?)</script>`, "style-src": `(?s)<style>(.*?)</style>`} {
		sum := sha256.Sum256([]byte(regexp.MustCompile(pattern).FindStringSubmatch(page)[1]))
		if want := directive + " 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "';"; !strings.Contains(policy, want) {
			t.Errorf("the policy lacks %s: %s", want, policy)
		}
	}
	if !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is not strict: %s", policy)
	}
	if !strings.Contains(html.UnescapeString(page), `content="`+policy+`"`) {
		t.Error("the page does not carry the policy")
	}
}

func TestHTMLVerdictsAndLinks(t *testing.T) {
	process := []report.Process{{Name: "cart", NotChecked: []report.Gap{{What: "lock owners", Command: "jcmd PID Thread.print"}}}}
	leak := report.Finding{ID: "0a1b2c3d", Kind: "leak", Severity: report.Warning, Title: "it leaks"}
	hint, merged := leak, leak
	hint.Severity = report.Info
	day := time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)
	merged.Seen, merged.InstanceCount = report.Seen{FirstSeen: day, LastSeen: day.Add(time.Hour)}, 1200
	merged.Services = []report.Service{{Name: "checkout", Instances: 1200}}
	for name, test := range map[string]struct {
		report   report.Report
		options  render.HTMLOptions
		want     []string
		unwanted string
	}{
		"nothing read is not healthy": {
			report: report.Report{Inputs: []report.Input{{Path: "a.jfr", Status: "failed", Message: "cut short"}}},
			want:   []string{"Nothing was checked", "Incomplete", "cut short"}, unwanted: "No fault",
		},
		"a hint is no fault": {
			report: report.Report{Processes: process, Findings: []report.Finding{hint}},
			want:   []string{"No fault", "it leaks", "lock owners", "jcmd PID Thread.print"}, unwanted: "Incomplete",
		},
		"a server's links": {
			report: report.Report{Processes: process, Findings: []report.Finding{leak}},
			options: render.HTMLOptions{
				Links: []render.Link{{Text: "All reports", URL: "/reports?a=1&b=2"}}, FindingURL: func(id string) string { return "/findings/" + id },
			},
			want: []string{`<a href="/reports?a=1&amp;b=2">All reports</a>`, `href="/findings/0a1b2c3d">History`}, unwanted: "No fault",
		},
		"a merged report counts what it does not list": {
			report: report.Report{
				Processes: process, Findings: []report.Finding{merged},
				Fleet: &report.Fleet{Instances: 5000, Inputs: report.InputCounts{OK: 9000, Failed: 7}},
			},
			want:     []string{"5,000 instances", "1,200 instances", "checkout", "2026-03-01 09:30 to 2026-03-01 10:30 UTC", "7 inputs</a> could not", "9,007"},
			unwanted: "No fault",
		},
	} {
		page := htmlOf(t, &test.report, test.options)
		for _, want := range test.want {
			if !strings.Contains(page, want) {
				t.Errorf("%s: the page lacks %q", name, want)
			}
		}
		if strings.Contains(page, test.unwanted) {
			t.Errorf("%s: the page says %q", name, test.unwanted)
		}
	}
}

// A cappedWriter fails once it has taken so many bytes.
type cappedWriter struct{ room int }

var errNoRoom = errors.New("no room")

func (w *cappedWriter) Write(text []byte) (int, error) {
	if w.room -= len(text); w.room < 0 {
		return 0, errNoRoom
	}
	return len(text), nil
}

func TestHTMLReportsAFailedWrite(t *testing.T) {
	r := reportOfText("text")
	size := len(htmlOf(t, r, render.HTMLOptions{}))
	for _, room := range []int{0, size / 3, size / 2, size - 1} {
		if err := render.HTML(&cappedWriter{room}, r); !errors.Is(err, errNoRoom) {
			t.Errorf("with room for %d of %d bytes: %v", room, size, err)
		}
	}
}

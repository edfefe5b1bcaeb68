package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"taskdump/report/stored"
)

// A planting is a real case with the text PLANT put where programs put their own text.
type planting struct {
	name, fixture string
	pattern, with string
	shows         bool // an output that is not redacted has the planted text
}

var plantings = []planting{
	{"thread in a cycle", "jvm25-deadlock-jstack", `"transfer-`, `"PLANT-`, true},
	{"virtual thread in a cycle", "jvm25-deadlock-virtual-plain", `(?m)^(#\d+ ")`, `${1}PLANT`, true},
	{"pool", "jvm21-self-waiting-pool", `"report-`, `"PLANT-`, true},
	{"family of pools", "jvm21-executor-per-request", `"pool-`, `"PLANT-`, true},
	{"coroutine", "kotlin-leak-series", `(?m)^Coroutine (?:"[^"#]*(#\d+)?":)?`, `Coroutine "PLANT${1}":`, true},
	{"label in a profile", "go-leak-debug1-series", `"tenant":"acme"`, `"PLANT":"PLANT"`, true},
	{"label in a traceback", "go-leak-series", `\[chan send\]:`, `[chan send labels:{"user": "PLANT"}]:`, true},
	{"panic message", "go-panic", `panic: runtime error:`, `panic: PLANT`, true},
	{"subtest", "go-test-timeout", `TestCloseFlushes \(`, `TestCloseFlushes/PLANT (`, true},
	{"Linux home", "go-leak-one-dump", `\texample.com/`, "\t/home/PLANT/go/src/example.com/", true},
	{"macOS home", "go-panic", `\texample.com/`, "\t/Users/PLANT/src/", true},
	{"Windows home", "go-test-timeout", `\texample.com/`, "\tC:/Users/PLANT/src/", true},
	{"package outside a module", "go-test-timeout", `(?m)^(created by )?example.com/`, "${1}_/home/PLANT/", true},
	{"password in a panic", "go-panic", `panic: runtime error:`, `panic: dial postgres://app:PLANT@db/shop:`, false},
	{"token in a thread's name", "jvm25-deadlock-jstack", `"transfer-`, `"GET /pay?token=PLANT`, false},
	{"token in a label", "go-leak-debug1-series", `"tenant":"acme"`, `"authorization":"Bearer PLANT"`, false},
	{"writer of a log", "go-leak-one-dump", wholeFile, twoWriters("PLANT"), true},
	{"session in a log's prefix", "go-leak-one-dump", wholeFile, twoWriters("session=PLANT"), false},
	{"argument", "go-leak-one-dump", `\(0x`, `(PLANT, 0x`, false},
	{"log line", "go-panic", `pricing is ready`, `token=PLANT`, false},
}

const wholeFile = `(?s)\A.*\z`

// twoWriters returns a log with the same leak in two processes, which only a word in its prefix tells apart.
func twoWriters(word string) string {
	dump := "goroutine 1 [chan receive, 20 minutes]:\nmain.main()\n\t/src/main.go:10 +0x1a\n\n"
	for i := range 40 {
		dump += fmt.Sprintf("goroutine %d [chan send, 9 minutes]:\nshop.lookup()\n\t/src/q.go:34 +0x1a\ncreated by shop.Quote in goroutine %d\n\t/src/q.go:20 +0x2b\n\n", 10+2*i, 9+2*i)
	}
	var log strings.Builder
	for _, writer := range []string{"A", "B"} {
		for line := range strings.Lines(dump) {
			log.WriteString("2027-01-01T00:00:00Z [" + word + writer + "] " + line)
		}
	}
	return log.String()
}

// plant writes the case under dir, unpacked.
func (p planting) plant(t *testing.T, dir, text string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join("..", "..", "fixtures", "cases", p.fixture, "input", "*"))
	planted := false
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		changed := regexp.MustCompile(p.pattern).ReplaceAllString(gunzipped(t, content), p.with)
		planted = planted || strings.Contains(changed, "PLANT")
		writeFile(t, filepath.Join(dir, strings.TrimSuffix(filepath.Base(file), ".gz")), strings.ReplaceAll(changed, "PLANT", text))
	}
	if !planted {
		t.Fatalf("%s has no %s", p.fixture, p.pattern)
	}
}

func gunzipped(t *testing.T, content []byte) string {
	t.Helper()
	if !bytes.HasPrefix(content, []byte("\x1f\x8b")) {
		return string(content)
	}
	r, err := gzip.NewReader(bytes.NewReader(content))
	if err == nil {
		content, err = io.ReadAll(r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// runTaskdump runs the program, which may end with any status that it documents.
func runTaskdump(t *testing.T, args ...string) (stdout []byte, stderr string) {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), "taskdump", args...)
	command.Stderr = &complaints
	stdout, err := command.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || strings.Contains(complaints.String(), "goroutine 1 [") {
		t.Fatalf("%v: %v\n%s", args, err, &complaints)
	}
	return stdout, complaints.String()
}

// everyOutput returns all that the commands say of a folder, with whatever is packed in it unpacked.
func everyOutput(t *testing.T, dir string, flags ...string) map[string]string {
	t.Helper()
	outputs := map[string]string{}
	healthy := filepath.Join("..", "..", "fixtures", "cases", "go-healthy-sigquit", "input")
	for name, args := range map[string][]string{
		"text":       {"analyze", dir, "--all", filepath.Join(dir, "missing.txt")},
		"json":       {"analyze", dir, "--format=json"},
		"markdown":   {"analyze", dir, "--format=markdown", "--all"},
		"html":       {"analyze", dir, "--format=html"},
		"pprof":      {"analyze", dir, "--format=pprof"},
		"tasks":      {"tasks", dir, "--each", "--all"},
		"tasks json": {"tasks", dir, "--each", "--format=json"},
		"diff":       {"diff", dir, healthy, "--all"},
		"diff json":  {"diff", healthy, dir, "--format=json"},
	} {
		stdout, stderr := runTaskdump(t, slices.Concat(args, flags)...)
		if len(stdout) == 0 {
			t.Fatalf("%v wrote nothing: %s", args, stderr)
		}
		outputs[name], outputs[name+" stderr"] = gunzipped(t, stdout), stderr
	}
	for _, block := range regexp.MustCompile(`type="application/gzip"[^>]*>([^<]+)<`).FindAllStringSubmatch(outputs["html"], -1) {
		packed, err := base64.StdEncoding.DecodeString(block[1])
		if err != nil {
			t.Fatal(err)
		}
		outputs["html data"] += gunzipped(t, packed)
	}
	if !strings.Contains(outputs["html data"], `"stacks"`) {
		t.Fatal("the page's data was not found, so it cannot be checked")
	}
	return outputs
}

func TestRedactLeavesNoCanary(t *testing.T) {
	const canary = "qzcanary"
	for _, p := range plantings {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			// Where the dumps lie must not show either.
			const owner = "qzowner"
			dir := filepath.Join(t.TempDir(), "home", owner, "dumps")
			p.plant(t, dir, canary)
			open, _ := runTaskdump(t, "analyze", dir, "--format=json")
			if listed, _ := runTaskdump(t, "tasks", dir, "--each"); strings.Contains(string(open)+string(listed), canary) != p.shows {
				t.Fatalf("without --redact, the canary shows: %v, want %v", !p.shows, p.shows)
			}

			outputs := everyOutput(t, dir, "--redact")
			baseline := filepath.Join(dir, "..", "baseline.json")
			writeFile(t, baseline, string(open))
			gone, _ := runTaskdump(t, "analyze", "../../fixtures/cases/go-healthy-sigquit/input", "--redact", "--baseline", baseline, "--format=json")
			outputs["gone findings"] = string(gone)
			_, outputs["no dump"] = runTaskdump(t, "analyze", baseline, "--redact")
			_, outputs["bad flag"] = runTaskdump(t, "analyze", dir, "--redact", "-o", filepath.Join(dir, "no", "report.txt"))
			for name, output := range outputs {
				if leak := regexp.MustCompile(`.{0,60}(` + canary + `|` + owner + `).{0,20}`).FindString(output); leak != "" {
					t.Errorf("%s leaks: %q", name, leak)
				}
			}
			was, is := verdicts(t, open), verdicts(t, []byte(outputs["json"]))
			if p.name == "family of pools" {
				if was[0].ID == is[0].ID {
					t.Error("the id would confirm a guess at the threads' name")
				}
				was[0].ID = is[0].ID
			}
			if len(was) == 0 || !reflect.DeepEqual(was, is) {
				t.Errorf("the verdicts are %v, and redacted %v", was, is)
			}
		})
	}
}

// If the output is the same whatever was planted, nobody can try a guess against it.
func TestARedactedReportConfirmsNoGuess(t *testing.T) {
	for _, p := range plantings {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			top := t.TempDir()
			outputs := func(secret string) map[string]string {
				dir := filepath.Join(top, "home", secret)
				p.plant(t, dir, secret)
				return everyOutput(t, dir, "--redact")
			}
			first, second := outputs("qzalice"), outputs("qzbob")
			for name := range first {
				if first[name] != second[name] {
					t.Errorf("%s depends on the secret:\n%.2000s\nand\n%.2000s", name, first[name], second[name])
				}
			}
		})
	}
}

type verdict struct {
	ID, Rule, Severity, Kind string
	Tasks                    int
}

func verdicts(t *testing.T, text []byte) []verdict {
	t.Helper()
	var r struct{ Findings []verdict }
	if err := json.Unmarshal(text, &r); err != nil {
		t.Fatal(err)
	}
	return r.Findings
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = "</script><img/src=x>\x1b[2J\x1b]8;;http://evil.test\a\u009b\u202e`|[a](http://evil.test)@oncall"
	acts := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) }
	for _, p := range plantings {
		if !p.shows || strings.Contains(p.name, "home") || strings.Contains(p.name, "module") || strings.Contains(p.name, "writer") {
			continue
		}
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			p.plant(t, dir, hostile)
			outputs := everyOutput(t, dir)
			if !strings.Contains(outputs["tasks"]+outputs["text"], "<img/src=x>") {
				t.Fatalf("the text is lost, not escaped:\n%s", outputs["text"])
			}
			for name, output := range outputs {
				// The page's data is JSON for its script, and a profile is binary.
				if at := strings.IndexFunc(output, acts); at >= 0 && name != "html data" && name != "pprof" {
					t.Errorf("%s has a control character: %q", name, output[at:min(at+30, len(output))])
				}
			}
			if strings.Contains(outputs["pprof"], "\u202e") {
				t.Error("the profile has a name that go tool pprof would print raw")
			}
			if strings.Contains(outputs["html"], "<img/src") {
				t.Error("the page has an element from the dump")
			}
			outsideCode := regexp.MustCompile("(?s)```.*?```|`[^`]*`").ReplaceAllString(outputs["markdown"], "")
			if strings.ContainsAny(outsideCode, "<@[") {
				t.Errorf("the Markdown has markup from the dump:\n%s", outputs["markdown"])
			}
			if _, err := stored.Decode(strings.NewReader(outputs["json"])); err != nil {
				t.Error(err)
			}
		})
	}
}

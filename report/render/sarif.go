package render

import (
	"cmp"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"taskdump/report"
	"taskdump/report/rules"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	sarifRoot   = "%SRCROOT%" // the customary name for the top of the repository
)

// SARIF writes the report as a SARIF 2.1.0 log, with one result for each finding. Its level is error
// if the gate fails it, or without a gate if it is critical. A muted one is a suppressed note.
func SARIF(w io.Writer, r *report.Report, options CIOptions) error {
	run := sarifRun{Invocations: []sarifInvocation{sarifInvocationOf(r)}, Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "taskdump", Version: options.Version}
	for i := range r.Findings {
		if f := &r.Findings[i]; !f.Fixed {
			run.Results = append(run.Results, sarifResultOf(r, f, options))
		}
	}
	for _, rule := range rules.All() {
		if slices.ContainsFunc(run.Results, func(result sarifResult) bool { return result.RuleID == rule.Name }) {
			help := sarifMessage{Text: escapeBraces(rule.Doc()), Markdown: escapeBraces(rule.Doc())}
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{rule.Name, sarifText(capital(rule.Summary)), help})
		}
	}
	return writeJSON(w, &sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}})
}

func sarifResultOf(r *report.Report, f *report.Finding, options CIOptions) sarifResult {
	lines := []string{f.Title + "."}
	for _, fact := range append([]fact{{"where", where(f)}}, (text{Report: r, all: true}).facts(f)...) {
		if fact.text != "" {
			lines = append(lines, capital(fact.name)+": "+fact.text)
		}
	}
	result := sarifResult{
		RuleID: f.Rule, Level: sarifLevel(f, options), Message: sarifText(lines...),
		Locations:    []sarifLocation{sarifLocationOf(options.Paths.locate(f))},
		Fingerprints: map[string]string{"taskdumpId/v" + strconv.Itoa(report.IDVersion): f.ID},
		Suppressions: []sarifSuppression{}, // Either every result has this, or none may.
		Properties:   sarifProperties{ID: f.ID, Kind: f.Kind, Severity: f.Severity, Tasks: f.Tasks},
	}
	// Some systems refuse a whole log in which one result has no file.
	if dump := dumpOf(r, f); result.Locations[0].Physical == nil && dump != "" {
		result.Locations[0].Physical = &sarifPhysical{Artifact: sarifArtifact{URI: fileURI(dump)}}
	}
	if len(f.Stack) > 0 {
		result.Stacks = make([]sarifStack, 1)
		for _, frame := range f.Stack {
			result.Stacks[0].Frames = append(result.Stacks[0].Frames, sarifFrame{sarifLocationOf(options.Paths.of(frame))})
		}
	}
	if f.Muted != "" {
		result.Suppressions = []sarifSuppression{{Kind: "external", Status: "accepted", Justification: Plain(f.Muted)}}
	}
	if r.HasBaseline {
		result.BaselineState = map[bool]string{true: "unchanged", false: "new"}[f.Known]
	}
	return result
}

func sarifLevel(f *report.Finding, options CIOptions) string {
	switch {
	case options.Gate.Fails(f), len(options.Gate) == 0 && f.Severity == report.Critical && !f.Excused():
		return "error"
	case f.Severity >= report.Warning && f.Muted == "":
		return "warning"
	}
	return "note"
}

// dumpOf returns the path of an input that shows the finding, or else of the first.
func dumpOf(r *report.Report, f *report.Finding) string {
	paths := slices.Clone(f.Example)
	for i := range r.Processes {
		if p := &r.Processes[i]; len(f.Instances) > 0 && p.Name == f.Instances[0].Process {
			for _, recording := range p.Recordings {
				paths = append(paths, recording.Sources...)
			}
			for _, snapshot := range slices.Backward(p.Snapshots) {
				paths = append(paths, snapshot.Sources...)
			}
		}
	}
	for _, input := range r.Inputs {
		paths = append(paths, input.Path)
	}
	return cmp.Or(paths...)
}

func sarifLocationOf(at location) (l sarifLocation) {
	if at.Function != "" {
		l.Logical = []sarifLogical{{Name: Plain(at.Function), Kind: "function"}}
	}
	if at.File == "" {
		return l
	}
	l.Physical = &sarifPhysical{Artifact: sarifArtifact{URI: fileURI(at.File)}, Region: sarifRegion{StartLine: max(at.Line, 0)}}
	if at.inRepository {
		l.Physical.Artifact.Base = sarifRoot
	}
	return l
}

var windowsDrive = regexp.MustCompile(`^[A-Za-z]:/`)

// fileURI never gives another scheme than file, or a host, whatever a dump calls its path.
func fileURI(file string) string {
	if file = strings.ReplaceAll(file, `\`, "/"); windowsDrive.MatchString(file) {
		file = "/" + file
	}
	if strings.HasPrefix(file, "/") {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimLeft(file, "/")}).String()
	}
	return (&url.URL{Path: file}).String()
}

func sarifInvocationOf(r *report.Report) sarifInvocation {
	invocation := sarifInvocation{Successful: text{Report: r}.countInputs("failed") == 0}
	if len(r.Processes) == 0 && r.Verdict().Text != "" {
		invocation.Execution = append(invocation.Execution, sarifNotification{"note", sarifText(r.Verdict().Text)})
	}
	for _, input := range r.Inputs {
		if input.Damaged() {
			level := map[bool]string{true: "error", false: "warning"}[input.Status == "failed"]
			invocation.Execution = append(invocation.Execution, sarifNotification{level, sarifText(describeInput(input))})
		}
	}
	for _, gap := range r.Gaps() {
		invocation.Execution = append(invocation.Execution, sarifNotification{"note", sarifText("Not checked: " + gap.What + ". Add: " + gap.Command)})
	}
	for _, unused := range r.UnusedMutes {
		invocation.Configuration = append(invocation.Configuration, sarifNotification{"warning", sarifText(DescribeUnusedMute(unused))})
	}
	return invocation
}

// sarifText keeps text from a dump from becoming a placeholder or a link, which even plain messages can hold.
func sarifText(lines ...string) sarifMessage {
	plain := make([]string, len(lines))
	for i, line := range lines {
		plain[i] = escapeBraces(strings.ReplaceAll(Plain(line), "](", "] ("))
	}
	return sarifMessage{Text: strings.Join(plain, "\n")}
}

func escapeBraces(text string) string { return strings.NewReplacer("{", "{{", "}", "}}").Replace(text) }

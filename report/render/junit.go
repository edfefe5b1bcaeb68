package render

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"taskdump/report"
	"taskdump/report/gate"
)

// JUnit writes the report as JUnit XML, with one test case for each finding. It fails if the gate
// fails it, or without a gate if it is at least a warning. It is skipped if it is muted or known.
func JUnit(w io.Writer, r *report.Report, options CIOptions) error {
	if len(options.Gate) == 0 {
		options.Gate = gate.Gate{report.Warning.String()}
	}
	suite := junitSuite{Name: "taskdump"}
	for i := range r.Findings {
		if f := &r.Findings[i]; !f.Fixed {
			suite.add(findingCase(r, f, options))
		}
	}
	suite.add(inputsCase(r, options.Gate))
	for _, gap := range r.Gaps() {
		suite.add(junitCase{Class: "taskdump.not-checked", Name: junitText(gap.What), Skipped: &junitOutcome{Message: junitText("Not checked. Add: " + gap.Command)}})
	}
	for _, unused := range r.UnusedMutes {
		suite.add(junitCase{Class: "taskdump.unused-mutes", Name: junitText(unused.Match), Skipped: &junitOutcome{Message: junitText(DescribeUnusedMute(unused))}})
	}
	document, err := xml.MarshalIndent(junitSuites{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	return err
}

// findingCase has no count or line in its name, so that a CI system can follow it from build to build.
func findingCase(r *report.Report, f *report.Finding, options CIOptions) junitCase {
	at := options.Paths.locate(f)
	c := junitCase{Class: junitText("taskdump." + f.Kind), Name: junitText(cmp.Or(f.Site.Function, f.Rule) + " (" + f.ID + ")")}
	details := junitText(findingText(r, f, defaultWidth))
	if at.File != "" {
		c.File, c.Line = junitText(at.File), at.Line
		details += junitText(fmt.Sprintf("\n\n%s:%d", Plain(at.File), at.Line)) // Some systems look for it only here.
	}
	switch {
	case options.Gate.Fails(f):
		c.Failure = &junitOutcome{Message: junitText(f.Title), Type: junitText(f.Rule), Details: details}
		return c
	case f.Muted != "":
		c.Skipped = &junitOutcome{Message: junitText("Muted: " + f.Muted)}
	case f.Known:
		c.Skipped = &junitOutcome{Message: "Known: the baseline has it too."}
	}
	c.Output = details
	return c
}

// inputsCase is always there, since CI systems take a file without tests for a broken build.
func inputsCase(r *report.Report, g gate.Gate) junitCase {
	t := text{Report: r, all: true}
	c := junitCase{Class: "taskdump.inputs", Name: "the inputs are read whole"}
	var damaged []string
	for _, input := range r.Inputs {
		if input.Damaged() {
			damaged = append(damaged, describeInput(input))
		}
	}
	loss := &junitOutcome{Message: junitText(strings.TrimSuffix(t.loss(), "; see the end.")), Details: junitText(strings.Join(damaged, "\n"))}
	switch {
	case loss.Message == "":
		c.Output = junitText(strings.TrimSpace(Plain(t.subject()) + "\n" + Plain(r.Verdict().Text)))
	case g.FailsOnDamage():
		c.Failure = loss
	case t.countInputs("failed") > 0:
		c.Error = loss
	default:
		c.Skipped = loss
	}
	return c
}

// A junitText may hold anything from a dump.
type junitText string

// MarshalText makes each line [Plain]. It also breaks the mark by which Jenkins and GitLab attach a file.
func (t junitText) MarshalText() ([]byte, error) {
	lines := strings.Split(strings.ReplaceAll(string(t), "[[ATTACHMENT|", "[ [ATTACHMENT|"), "\n")
	for i, line := range lines {
		lines[i] = Plain(line)
	}
	return []byte(strings.Join(lines, "\n")), nil
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

func (s *junitSuite) add(c junitCase) {
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

type junitCase struct {
	Class   junitText     `xml:"classname,attr"`
	Name    junitText     `xml:"name,attr"`
	File    junitText     `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  junitText     `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message junitText `xml:"message,attr"`
	Type    junitText `xml:"type,attr,omitempty"`
	Details junitText `xml:",chardata"`
}

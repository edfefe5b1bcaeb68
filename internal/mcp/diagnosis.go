package mcp

import (
	"context"
	"fmt"
	"strings"

	"taskdump/graph"
	"taskdump/report"
)

// A diagnosis is a report, and what every reply about it begins with.
type diagnosis struct {
	*report.Report
	overview overview
}

// An overview is what an assistant must know even if it reads nothing else.
type overview struct {
	RootCause        string         `json:"root_cause"`
	NotChecked       []report.Gap   `json:"not_checked,omitempty"`
	IncompleteInputs []report.Input `json:"incomplete_inputs,omitempty"`
	Read             string         `json:"read"`
	Redacted         bool           `json:"redacted,omitzero"`
	Notice           string         `json:"notice"`
}

// A noDump says why none of the files was of use.
type noDump []report.Input

func (n noDump) Error() string {
	causes := make([]string, min(len(n), 5))
	for i := range causes {
		causes[i] = n[i].Path + ": " + n[i].Message
	}
	if more := len(n) - len(causes); more > 0 {
		causes = append(causes, fmt.Sprintf("nor in %d more files", more))
	}
	return "no dump found: " + strings.Join(causes, "; ")
}

func (s *service) diagnose(ctx context.Context, paths []string, detail bool) (*diagnosis, error) {
	incident, err := s.Folders.read(ctx, paths)
	if err != nil {
		return nil, err
	}
	options := s.Options
	options.Detail, options.StandIns = detail, &s.Folders.standIns
	r, err := report.AnalyzeContext(ctx, incident, options)
	if err != nil {
		return nil, err
	}
	if len(r.Processes) == 0 {
		return nil, noDump(r.Inputs)
	}
	return &diagnosis{r, overviewOf(r, func(input int) bool { return incident.Inputs[input].Named })}, nil
}

// overviewOf counts a file that holds no dump as incomplete only if it was named.
func overviewOf(r *report.Report, named func(input int) bool) overview {
	o := overview{RootCause: r.Verdict().Text, NotChecked: r.Gaps(), Redacted: r.Redacted, Notice: dataNotice}
	if len(r.Findings) > 0 && r.Findings[0].Severity >= report.Warning {
		f := &r.Findings[0]
		o.RootCause = fmt.Sprintf("%s %s: %s (finding %s)", f.Severity, f.Kind, f.Title, f.ID)
		if f.Site.Function != "" {
			o.RootCause += ", at " + formatFrame(f.Site)
		}
	}
	tasks, skipped := 0, 0
	for i := range r.Processes {
		tasks += r.Processes[i].Tasks
	}
	for i, input := range r.Inputs {
		if input.Status == graph.Skipped.String() && !named(i) {
			skipped++
		} else if input.Status != graph.OK.String() {
			input.Events = nil
			o.IncompleteInputs = append(o.IncompleteInputs, input)
		}
	}
	o.Read = fmt.Sprintf("processes: %d, tasks: %d, findings: %d, files: %d (incomplete: %d, skipped as no dump: %d)",
		len(r.Processes), tasks, len(r.Findings), len(r.Inputs), len(o.IncompleteInputs), skipped)
	o.IncompleteInputs = o.IncompleteInputs[:min(len(o.IncompleteInputs), 10)]
	return o
}

// formatFrame gives a frame in one string, which takes an assistant half the tokens of an object.
func formatFrame(frame report.Frame) string {
	const most = 1000 // A stack can repeat one long name many times.
	function := shorten(frame.Function, most)
	switch {
	case frame.Line > 0:
		return fmt.Sprintf("%s (%s:%d)", function, shorten(frame.File, most), frame.Line)
	case frame.File != "":
		return fmt.Sprintf("%s (%s)", function, shorten(frame.File, most))
	}
	return function
}

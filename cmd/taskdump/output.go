package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"taskdump/report"
	"taskdump/report/render"
)

// A reportFormat is one way to write a report.
type reportFormat = format[*report.Report]

// outputFlags are the flags of every command whose result is a report. A command calls register,
// then prepare before its work, and finish after it.
type outputFlags struct {
	destination[*report.Report]
	failOn       threshold
	baselineFile string
	all          bool

	baseline *report.Report
}

// register adds the flags, with any formats that only this command has.
func (o *outputFlags) register(command *cobra.Command, more ...reportFormat) {
	o.formats = append([]reportFormat{
		{name: "text", extensions: textExtensions, write: func(w io.Writer, r *report.Report) error {
			return render.Text(w, r, o.textOptions(o.all))
		}},
		{name: "json", extensions: []string{".json"}, write: render.JSON},
		{name: "markdown", extensions: []string{".md", ".markdown"}, write: func(w io.Writer, r *report.Report) error {
			return render.Markdown(w, r, render.MarkdownOptions{All: o.all})
		}},
		{name: "html", extensions: []string{".html", ".htm"}, detail: true, write: render.HTML},
		{name: "pprof", extensions: []string{".pprof", ".prof", ".pb", ".gz"}, detail: true, binary: true, write: render.Pprof},
	}, more...)
	o.destination.register(command)
	o.failOn.register(command, "exit with status 1 if a finding is at least this severe")
	command.Flags().StringVar(&o.baselineFile, "baseline", "", "mark the findings of an earlier `REPORT.json` as known, so that only new or worse ones fail")
	command.Flags().BoolVar(&o.all, "all", false, "show idle tasks, and every finding, process and skipped file")
}

// prepare checks the flags and reads the baseline. The inputs are the paths that the command will read.
func (o *outputFlags) prepare(inputs []string) error {
	if o.baselineFile == "" {
		return o.destination.prepare(inputs)
	}
	var err error
	if o.baseline, err = readReport(o.baselineFile); err != nil {
		return fmt.Errorf("--baseline: %w", err)
	}
	return o.destination.prepare(append([]string{o.baselineFile}, inputs...))
}

// needsDetail reports whether the chosen format needs report.Options.Detail.
func (o *outputFlags) needsDetail() bool { return o.chosen.detail }

// finish applies the baseline and writes the report. It returns exitFinding if --fail-on is reached.
func (o *outputFlags) finish(r *report.Report) error {
	if o.baseline != nil {
		r.ApplyBaseline(o.baseline)
	}
	if err := o.write(r); err != nil {
		return err
	}
	return o.failOn.judge(r.Worst())
}

func readReport(name string) (*report.Report, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	saved, err := report.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return saved, nil
}

// A threshold is --fail-on.
type threshold struct{ choice }

func (t *threshold) register(command *cobra.Command, usage string) {
	t.options = []string{report.Warning.String(), report.Critical.String()}
	t.choice.register(command, "fail-on", usage)
}

// judge returns exitFinding if the flag is set and worst reaches it.
func (t *threshold) judge(worst report.Severity) error {
	if t.value != "" && (worst == report.Critical || worst.String() == t.value) {
		return exitFinding
	}
	return nil
}

package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"taskdump/internal/bucket"
	"taskdump/report"
	"taskdump/report/baseline"
	"taskdump/report/render"
	"taskdump/report/source"
	"taskdump/report/stored"
)

// A reportFormat is one way to write a report.
type reportFormat = format[*report.Report]

// outputFlags are the flags of every command whose result is a report. A command calls register,
// then prepare before its work, and finish after it.
type outputFlags struct {
	destination[*report.Report]
	gate         gateFlags
	source       sourceFlag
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
		{name: "junit", extensions: []string{".xml"}, write: o.forCI(render.JUnit)},
		{name: "sarif", extensions: []string{".sarif", ".sarif.json"}, write: o.forCI(render.SARIF)},
	}, more...)
	o.destination.register(command)
	o.gate.register(command, "a finding")
	command.Flags().StringVar(&o.baselineFile, "baseline", "", "mark the findings of an earlier `REPORT.json` as known, so that only new or worse ones fail")
	command.Flags().BoolVar(&o.all, "all", false, "show idle tasks, and every finding, process and skipped file")
	o.source.register(command)
}

func (o *outputFlags) forCI(write func(io.Writer, *report.Report, render.CIOptions) error) func(io.Writer, *report.Report) error {
	return func(w io.Writer, r *report.Report) error {
		paths, err := o.source.repositoryPaths(r)
		if err != nil {
			return fmt.Errorf("looking for the code of the findings: %w", err)
		}
		return write(w, r, render.CIOptions{Gate: o.gate.failOn.Gate, Paths: paths, Version: version()})
	}
}

// prepare checks the flags, and reads the mutes and the baseline. The inputs are the paths that the command will read.
func (o *outputFlags) prepare(ctx context.Context, inputs []string) (err error) {
	if err := o.gate.load(); err != nil {
		return err
	}
	if o.baselineFile != "" {
		if o.baseline, err = o.readBaseline(ctx); err != nil {
			return fmt.Errorf("--baseline: %w", err)
		}
	}
	return o.destination.prepare(append([]string{o.baselineFile, o.gate.muteFile}, inputs...))
}

// needsDetail reports whether the chosen format needs report.Options.Detail.
func (o *outputFlags) needsDetail() bool { return o.chosen.detail }

// finish applies the baseline, the mutes and --source, and writes the report. It returns exitFinding if that fails the gate.
func (o *outputFlags) finish(ctx context.Context, r *report.Report) error {
	if o.baseline != nil {
		baseline.Apply(r, o.baseline)
	}
	o.gate.mutes.Apply(r)
	if err := o.source.attach(source.WantedBy(r)); err != nil {
		return err
	}
	if err := o.write(ctx, r); err != nil {
		return err
	}
	return o.gate.judge(r)
}

func (o *outputFlags) readBaseline(ctx context.Context) (*report.Report, error) {
	if !o.isObject(o.baselineFile) {
		return readReport(o.baselineFile)
	}
	object, err := bucket.OpenObject(ctx, o.baselineFile)
	if err != nil {
		return nil, err
	}
	defer object.Close()
	return decodeReport(o.baselineFile, object)
}

func readReport(name string) (*report.Report, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return decodeReport(name, file)
}

func decodeReport(name string, content io.Reader) (*report.Report, error) {
	saved, err := stored.Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return saved, nil
}

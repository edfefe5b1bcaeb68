package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"taskdump/graph"
	"taskdump/parse"
	"taskdump/report"
	"taskdump/report/catalog"
	"taskdump/report/render"
)

type analyzeFlags struct {
	format   choice
	failOn   choice
	catalogs []string
	all      bool
}

func analyzeCommand() *cobra.Command {
	flags := analyzeFlags{
		format: choice{value: "text", options: []string{"text", "json"}},
		failOn: choice{options: []string{report.Warning.String(), report.Critical.String()}},
	}
	command := &cobra.Command{
		Use:   "analyze PATH...",
		Short: "Diagnose dumps, the root cause first",
		Long: `Analyze reads dumps from files, folders, archives or standard input (-), and names the root cause first.

Formats are told by content. Several dumps of one process are a series, which tells a leak from a
queue; sub-folders are a fleet; one moment in two formats is joined.

Exit status: 0 analysed; 1 a finding reaches --fail-on; 2 bad usage, no dump found, or a named file unreadable.`,
		Example: `  taskdump analyze goroutines.txt
  taskdump analyze threads-1.json threads-2.json threads-3.json recording.jfr
  kubectl logs --previous checkout-7d9f | taskdump analyze -
  taskdump analyze --format json --fail-on warning dumps/`,
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name a dump, a folder, or - for standard input; see taskdump analyze --help")
			}
			return nil
		},
		RunE: flags.run,
	}
	command.Flags().Var(&flags.format, "format", "how to write the report")
	command.Flags().Var(&flags.failOn, "fail-on", "exit with status 1 if a finding is at least this severe")
	command.Flags().StringArrayVar(&flags.catalogs, "catalog", nil, "add the catalog entries in a YAML `FILE` (repeatable)")
	command.Flags().BoolVar(&flags.all, "all", false, "show idle tasks, and every finding, process and skipped file")
	return command
}

func (f *analyzeFlags) run(command *cobra.Command, paths []string) error {
	known, err := loadCatalogs(f.catalogs)
	if err != nil {
		return err
	}
	incident, err := parse.Paths(command.Context(), paths, command.InOrStdin())
	if err != nil {
		return err
	}
	result := report.Analyze(incident, report.Options{Catalog: known})
	if len(incident.Processes) == 0 {
		complainOfNoDump(paths, result.Inputs)
		return exitBadInput
	}
	if f.format.value == "json" {
		err = render.JSON(os.Stdout, result)
	} else {
		err = render.Text(os.Stdout, result, render.TextOptions{Width: terminalWidth(), Colour: wantsColour(), All: f.all})
	}
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return f.status(incident, result)
}

// status tells of the named files that gave nothing, and returns the exit status, or nil for zero.
func (f *analyzeFlags) status(incident *graph.Incident, result *report.Report) error {
	var status error
	if f.failOn.value != "" && (result.Worst() == report.Critical || result.Worst().String() == f.failOn.value) {
		status = exitFinding
	}
	for i, input := range incident.Inputs {
		if input.Named && (input.Status == graph.Skipped || input.Status == graph.Failed) {
			complain(input.Path + ": " + result.Inputs[i].Message)
			if input.Status == graph.Failed {
				status = exitBadInput
			}
		}
	}
	return status
}

func complainOfNoDump(paths []string, inputs []report.Input) {
	const most = 10
	for _, input := range inputs[:min(len(inputs), most)] {
		complain(input.Path + ": " + input.Message)
	}
	switch {
	case len(inputs) == 0:
		complain(paths[0] + ": no files to read")
	case len(inputs) > most:
		complain(fmt.Sprintf("no dump in the other %d files either", len(inputs)-most))
	}
}

func loadCatalogs(files []string) (*catalog.Catalog, error) {
	var known *catalog.Catalog
	for _, file := range files {
		document, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if known, err = known.With(file, document); err != nil {
			return nil, err
		}
	}
	return known, nil
}

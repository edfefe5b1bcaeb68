package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"taskdump/graph"
	"taskdump/parse"
	"taskdump/report"
)

type analyzeFlags struct {
	analysis analysisFlags
	source   sourceFlag
	output   outputFlags
}

func analyzeCommand() *cobra.Command {
	var flags analyzeFlags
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
	flags.output.register(command)
	flags.analysis.register(command)
	flags.source.register(command)
	return command
}

func (f *analyzeFlags) run(command *cobra.Command, paths []string) error {
	if err := f.output.prepare(paths); err != nil {
		return err
	}
	options, err := f.analysis.options()
	if err != nil {
		return err
	}
	incident, err := parse.Paths(command.Context(), paths, command.InOrStdin())
	if err != nil {
		return err
	}
	options.Detail = f.output.needsDetail()
	result := report.Analyze(incident, options)
	if len(incident.Processes) == 0 {
		complainOfNoDump(paths, result.Inputs)
		return exitBadInput
	}
	if err := f.source.attach(result); err != nil {
		return err
	}
	return cmp.Or(complainOfNamed(incident, result), f.output.finish(result))
}

// complainOfNamed tells of the named files that gave nothing. It returns exitBadInput if one is unreadable.
func complainOfNamed(incident *graph.Incident, result *report.Report) error {
	var status error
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

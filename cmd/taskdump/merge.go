package main

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"taskdump/graph"
	"taskdump/internal/batch"
	"taskdump/internal/bucket"
	"taskdump/report"
	"taskdump/report/baseline"
	"taskdump/report/merge"
	"taskdump/report/render"
)

type mergeFlags struct {
	output     outputFlags
	ifComplete bool
}

func mergeCommand() *cobra.Command {
	var f mergeFlags
	f.output.takesObjects = true
	command := &cobra.Command{
		Use:   "merge DIR",
		Short: "Report on a fleet from the results of batch",
		Long: `Merge makes one ranked report of the results that taskdump batch has left in DIR: which faults
exist, in which services, on how many instances, and since when. It reads no dumps.

DIR, -o and --baseline may each be s3://bucket/key.

Exit status: 0 reported; 1 --fail-on is met; 2 bad usage, a shard is missing, or no dump was found.`,
		Example: `  taskdump merge results/
  taskdump merge results/ -o fleet.csv
  taskdump merge s3://reports/prod --baseline yesterday.json --fail-on warning -o today.json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name the one folder that taskdump batch wrote to; see taskdump merge --help")
			}
			return nil
		},
		RunE: f.run,
	}
	f.output.register(command, reportFormat{name: "csv", extensions: []string{".csv"}, write: render.CSV})
	f.output.formats[slices.Index(f.output.format.options, "pprof")].write = render.FindingsPprof
	command.Flags().BoolVar(&f.ifComplete, "if-complete", false, "while a shard is missing, write nothing and exit with status 0")
	return command
}

func (f *mergeFlags) run(command *cobra.Command, args []string) error {
	ctx := command.Context()
	results, err := bucket.Open(args[0])
	if err != nil {
		return err
	}
	if err := f.output.prepare(ctx, []string{filepath.Join(args[0], "run.json")}); err != nil {
		return err
	}
	merged, err := f.merge(ctx, results)
	if merged == nil {
		return err
	}
	var dumps []string // They are found only if ROOT is the working folder.
	for _, input := range merged.Inputs {
		if input.Status != graph.Skipped.String() {
			dumps = append(dumps, input.Path)
		}
	}
	if err := f.output.protect(dumps); err != nil {
		return err
	}
	return f.output.finish(ctx, merged)
}

// merge returns nil if there is nothing to write.
func (f *mergeFlags) merge(ctx context.Context, results bucket.Store) (*report.Report, error) {
	display := startProgress("merging " + results.String())
	merged, err := batch.Merge(ctx, results, merge.Options{All: f.output.all})
	display.stop()
	switch {
	case f.ifComplete && errors.As(err, new(*batch.IncompleteError)):
		complain("no report yet: " + err.Error())
		return nil, nil
	case err != nil:
		return nil, err
	case merged.Fleet.Instances == 0:
		complainOfNoDump([]string{results.String()}, merged.Inputs)
		return nil, exitBadInput
	}
	if f.output.baseline != nil {
		baseline.ApplyToFleet(merged, f.output.baseline)
		f.output.baseline = nil
	}
	return merged, nil
}

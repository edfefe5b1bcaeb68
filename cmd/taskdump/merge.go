package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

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
	// The output flags know only files, so one stands in for each object.
	baselineURL, outputURL := f.output.baselineFile, f.output.file
	if bucket.IsURL(baselineURL) || bucket.IsURL(outputURL) {
		stage, err := os.MkdirTemp("", "taskdump-merge-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(stage) }() // It is temporary.
		if err := f.stage(ctx, stage); err != nil {
			return err
		}
	}
	if err := f.output.prepare([]string{filepath.Join(args[0], "run.json")}); err != nil {
		return err
	}
	merged, err := f.merge(ctx, results)
	if merged == nil {
		return err
	}
	var dumps []string // They are found only if ROOT is the working folder.
	for _, input := range merged.Inputs {
		if input.Status != "skipped" {
			dumps = append(dumps, input.Path)
		}
	}
	if err := f.output.spare(dumps); err != nil {
		return err
	}
	status := f.output.finish(merged)
	if bucket.IsURL(outputURL) && (status == nil || errors.Is(status, exitFinding)) {
		return cmp.Or(upload(ctx, f.output.file, outputURL), status)
	}
	return status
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

func (f *mergeFlags) stage(ctx context.Context, folder string) error {
	if _, key := bucket.Split(f.output.file); bucket.IsURL(f.output.file) {
		if key == "" {
			return fmt.Errorf("-o %s: name an object, such as s3://bucket/report.html", f.output.file)
		}
		f.output.file = filepath.Join(folder, "report"+filepath.Ext(key))
	}
	if url := f.output.baselineFile; bucket.IsURL(url) {
		f.output.baselineFile = filepath.Join(folder, "baseline.json")
		if err := download(ctx, url, f.output.baselineFile); err != nil {
			return fmt.Errorf("--baseline: %w", err)
		}
	}
	return nil
}

func download(ctx context.Context, url, name string) error {
	location, key := bucket.Split(url)
	store, err := bucket.Open(location)
	if err != nil {
		return err
	}
	object, err := store.Open(ctx, key)
	if err != nil {
		return err
	}
	defer func() { _ = object.Close() }() // Nothing was written.
	content, err := io.ReadAll(object)
	if err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o600)
}

func upload(ctx context.Context, name, url string) error {
	location, key := bucket.Split(url)
	store, err := bucket.Open(location)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return store.Put(ctx, key, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
}

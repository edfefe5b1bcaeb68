package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"taskdump/internal/batch"
	"taskdump/internal/bucket"
)

type batchFlags struct {
	analysis            analysisFlags
	out, pattern, shard string
	options             batch.Options
}

func batchCommand() *cobra.Command {
	var f batchFlags
	command := &cobra.Command{
		Use:   "batch ROOT --out DIR",
		Short: "Analyse a fleet's collected dumps, for merge to report on",
		Long: `Batch finds the processes and series under ROOT, analyses them on all cores, and leaves the results
in DIR for taskdump merge. Both may be folders or s3://bucket/prefix.

By default the innermost folder is the instance, the folders above it are the service, and a date or
time is taken from wherever it stands in the path. --pattern describes any other layout.

Run it again to resume, or to bring DIR up to date: only new and changed dumps are read.

Exit status: 0 done, even if some dumps are corrupt; 2 bad usage, interrupted, or ROOT or DIR unusable.`,
		Example: `  taskdump batch dumps/ --out results/ && taskdump merge results/
  taskdump batch dumps/ --out results/ --pattern '{time}/{service}/{instance}.*'
  taskdump batch dumps/ --out results/ --pattern '{time}/{service}/{release}/{instance}'
  taskdump batch s3://dumps/prod --out s3://reports/prod --shard 3/16`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || f.out == "" {
				return errors.New("name one folder of dumps, and --out DIR for the results; see taskdump batch --help")
			}
			return nil
		},
		RunE: f.run,
	}
	flags := command.Flags()
	flags.StringVar(&f.out, "out", "", "keep the results in `DIR`")
	flags.StringVar(&f.pattern, "pattern", "", "where {service}, {instance}, {release} and {time} stand in a path under ROOT, with * and **/ for the rest")
	flags.StringVar(&f.shard, "shard", "0/1", "take share `I/N` of the instances, from 0; in /N, I is $JOB_COMPLETION_INDEX")
	flags.StringVar(&f.options.Run, "run", "", "merge the shards that have this `NAME`, even if dumps arrive between their starts")
	flags.DurationVar(&f.options.Gap, "series-gap", batch.DefaultGap, "a longer pause between an instance's dumps starts a new series")
	flags.IntVar(&f.options.Jobs, "jobs", 0, "read `N` series at a time (default one for each core, or eight from a bucket)")
	f.analysis.register(command)
	return command
}

func (f *batchFlags) run(command *cobra.Command, args []string) error {
	if err := f.prepare(); err != nil {
		return err
	}
	root, err := bucket.Open(args[0])
	if err != nil {
		return err
	}
	results, err := bucket.Open(f.out)
	if err != nil {
		return err
	}
	ctx, release := untilSignal(command.Context())
	defer release()

	display := startProgress("listing " + root.String())
	f.options.Progress = reportProgress(display)
	done, err := batch.Run(ctx, root, results, f.options)
	display.stop()
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted; the same command goes on from here")
	case err != nil:
		return err
	}
	return f.conclude(done)
}

func (f *batchFlags) prepare() (err error) {
	if f.options.Gap <= 0 || f.options.Jobs < 0 {
		return errors.New("--series-gap and --jobs must be above zero")
	}
	if f.options.Pattern, err = batch.ParsePattern(f.pattern); err != nil {
		return fmt.Errorf("--pattern %s: %w", f.pattern, err)
	}
	if f.options.Shard, err = batch.ParseShard(f.shard, os.Getenv("JOB_COMPLETION_INDEX")); err != nil {
		return fmt.Errorf("--shard %s: %w", f.shard, err)
	}
	analysis, err := f.analysis.settings()
	if err != nil {
		return err
	}
	for _, catalog := range analysis.Catalogs {
		f.options.Catalogs = append(f.options.Catalogs, string(catalog.YAML))
	}
	if f.options.Analysis, err = f.analysis.optionsOf(analysis); err != nil {
		return err
	}
	f.options.Build, err = batch.ThisBuild()
	return err
}

// reportProgress keeps a terminal's line up to date, and gives a job's log a line now and then.
func reportProgress(display *progress) func(batch.Progress) {
	const logEvery = 10 * time.Second
	inLog, said, logged := !isTerminal(os.Stderr), time.Time{}, time.Now()
	return func(p batch.Progress) {
		if time.Since(said) < progressTick {
			return
		}
		said = time.Now()
		text := "listed " + commas(p.Files) + " files"
		if !p.Listing {
			text = fmt.Sprintf("%s of %s files (%d%%)", commas(p.Done), commas(p.Files), 100*p.Done/p.Files)
		}
		if display.say(text); inLog && said.Sub(logged) >= logEvery {
			logged = said
			complain(text)
		}
	}
}

func commas(n int) string { return humanize.Comma(int64(n)) }

// conclude sums the run up. It fails if nothing could be read, so that a job tries the shard again.
func (f *batchFlags) conclude(p batch.Progress) error {
	text := fmt.Sprintf("%s files: %s analysed, %s reused", commas(p.Files), commas(p.Done-p.Reused), commas(p.Reused))
	if f.options.Shard != batch.Whole {
		text = "shard " + f.options.Shard.String() + ": " + text
	}
	for _, part := range []struct {
		count int
		what  string
	}{{p.Inputs.Failed, "failed"}, {p.Inputs.Partial, "read in part"}, {p.Inputs.Skipped, "skipped"}, {p.Retry, "to be tried again by the next run"}} {
		if part.count > 0 {
			text += "; " + commas(part.count) + " " + part.what
		}
	}
	complain(text + ". For the report: taskdump merge " + f.out)
	if p.Retry > 0 && p.Inputs.OK+p.Inputs.Partial == 0 {
		return exitBadInput
	}
	return nil
}

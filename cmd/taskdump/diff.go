package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"taskdump/internal/capture"
	"taskdump/report/dig"
	"taskdump/report/render"
)

type diffFlags struct {
	analysis analysisFlags
	source   sourceFlag
	output   destination[*dig.Diff]
	failOn   threshold
	all      bool
	options  dig.CompareOptions
}

func diffCommand() *cobra.Command {
	var f diffFlags
	command := &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Show what grew, shrank, appeared, went and stayed stuck",
		Long: `Diff compares two dumps, folders or archives, or reports saved by analyze --format json. Of a series
it takes the newest snapshot, and of a fleet the sum.

Tasks are grouped by function and by what they wait on, without lines or the numbering of lambdas, so
the sides may be different builds. If they prove to be one process, or with --same-process, single
tasks are followed by their ids.

Exit status: 0 compared; 1 a new finding reaches --fail-on; 2 bad usage, no dump found, or a named file unreadable.`,
		Example: `  taskdump diff goroutines-1.txt goroutines-2.txt
  taskdump diff threads-1.json threads-3.json --same-process
  taskdump diff before-fix.jfr after-fix.jfr
  taskdump diff last-release.json dumps/ --fail-on warning --format json`,
		Args: func(_ *cobra.Command, paths []string) error {
			switch {
			case len(paths) != 2:
				return errors.New("name two sides, BEFORE and AFTER, each a dump or a folder; see taskdump diff --help")
			case paths[0] == "-" && paths[1] == "-":
				return errors.New("only one side can be standard input")
			}
			return nil
		},
		RunE: f.run,
	}
	command.Flags().SortFlags = false
	f.output.formats = []format[*dig.Diff]{
		{name: "text", extensions: textExtensions, write: func(w io.Writer, d *dig.Diff) error {
			return render.Diff(w, d, f.output.textOptions(f.all))
		}},
		{name: "json", extensions: []string{".json"}, write: render.DiffJSON},
	}
	f.output.register(command)
	f.failOn.register(command, "exit with status 1 if a new finding is at least this severe")
	command.Flags().BoolVar(&f.all, "all", false, "show unchanged groups, hints, and every change")
	command.Flags().BoolVar(&f.options.SameProcess, "same-process", false, "both sides are one run of a process: follow single tasks even if the dumps cannot prove it")
	f.source.register(command)
	f.analysis.register(command)
	return command
}

func (f *diffFlags) run(command *cobra.Command, paths []string) error {
	if err := f.output.prepare(slices.Concat(paths, f.analysis.catalogs)); err != nil {
		return err
	}
	before, err := f.side(command, paths[0])
	if err != nil {
		return err
	}
	after, err := f.side(command, paths[1])
	if err != nil {
		return err
	}
	diff := dig.Compare(before.Report, after.Report, f.options)
	if err := cmp.Or(f.source.attach(diff), f.output.spareDumps(slices.Concat(before.read, after.read))); err != nil {
		return err
	}
	return after.status(before.status(cmp.Or(f.output.write(diff), f.failOn.judge(diff.Worst()))))
}

func (f *diffFlags) side(command *cobra.Command, path string) (*reading, error) {
	if !isSavedReport(path) {
		if _, err := os.Lstat(path); err != nil && capture.IsURL(path) {
			return nil, errors.New("diff takes no URL; keep each side with taskdump capture")
		}
		return f.analysis.analyze(command, &liveFlags{}, []string{path}, true)
	}
	saved, err := readReport(path)
	switch {
	case err != nil:
		return nil, err
	case f.analysis.redact && !saved.Redacted:
		return nil, fmt.Errorf("%s was saved without --redact, and a report cannot be redacted afterwards; name its dumps", path)
	}
	return &reading{Report: saved}, nil
}

// isSavedReport looks at the first member of a JSON file. It leaves a pipe alone, which can be read only once.
func isSavedReport(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 128)
	count, _ := io.ReadFull(file, head)
	// Without its zero bytes, UTF-16 reads as ASCII.
	return regexp.MustCompile(`^[^{]{0,3}\s*\{\s*"schema"\s*:`).Match(bytes.ReplaceAll(head[:count], []byte{0}, nil))
}

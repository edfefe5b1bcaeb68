package main

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"taskdump/report"
	"taskdump/report/dig"
	"taskdump/report/render"
)

type diffFlags struct {
	analysis analysisFlags
	source   sourceFlag
	output   destination[*dig.Diff]
	gate     gateFlags
	all      bool
	options  dig.CompareOptions
	live     liveFlags
	server   serverFlags
}

func diffCommand() *cobra.Command {
	var f diffFlags
	command := &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Show what grew, shrank, appeared, went and stayed stuck",
		Long: `Diff compares two sides. Each is a dump, a folder or an archive; a report saved by analyze --format json;
a report's link on a server; or the URL of a running process. With --pid, that process is AFTER. Of a
series it takes the newest snapshot, and of a fleet the sum.

A finding is gone only if the later side would have shown it: not if that is cut, fresh or idle.
The token in TASKDUMP_TOKEN goes only to the server that TASKDUMP_SERVER names.

Tasks are grouped by function and by what they wait on, without lines or the numbering of lambdas, so
the sides may be different builds. If they prove to be one process, or with --same-process, single
tasks are followed by their ids.

Exit status: 0 compared; 1 a new finding meets --fail-on; 2 bad usage, no dump found, or a named file unreadable.`,
		Example: `  taskdump diff goroutines-1.txt goroutines-2.txt
  taskdump diff threads-1.json threads-3.json --same-process
  taskdump diff before-fix.jfr after-fix.jfr
  taskdump diff known.json http://127.0.0.1:6060
  taskdump diff known.json --pid 4242
  taskdump diff last-release.json dumps/ --fail-on warning --format json`,
		Args: func(_ *cobra.Command, paths []string) error {
			switch {
			case f.live.given() && len(paths) == 1 && paths[0] != "":
			case f.live.given():
				return errors.New("--pid is the side AFTER, so name only BEFORE beside it")
			case len(paths) != 2 || slices.Contains(paths, ""):
				return errors.New("name two sides, BEFORE and AFTER, each a dump, a folder, a report or a URL; see taskdump diff --help")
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
	f.gate.register(command, "a new finding")
	command.Flags().BoolVar(&f.all, "all", false, "show unchanged groups, hints, and every change")
	command.Flags().BoolVar(&f.options.SameProcess, "same-process", false, "both sides are one run of a process: follow single tasks even if the dumps cannot prove it")
	f.source.register(command)
	f.analysis.register(command)
	f.live.register(command)
	f.server.register(command)
	return command
}

func (f *diffFlags) run(command *cobra.Command, paths []string) error {
	if err := cmp.Or(f.gate.load(), f.output.prepare(slices.Concat(paths, f.analysis.catalogs, []string{f.gate.muteFile}))); err != nil {
		return err
	}
	f.analysis.everyPin = f.gate.failOn.ForbidsPins()
	if f.live.given() {
		paths = append(paths, "")
	}
	before, err := f.side(command, paths[0])
	if err != nil {
		return err
	}
	after, err := f.side(command, paths[1])
	if err != nil {
		return err
	}
	f.gate.mutes.Apply(after.Report)
	diff := dig.Compare(before.Report, after.Report, f.options)
	if err := cmp.Or(f.source.attach(diff.WantedSource()), f.output.protectDumps(slices.Concat(before.read, after.read))); err != nil {
		return err
	}
	outcome := f.output.write(command.Context(), diff)
	if outcome == nil {
		after.Findings = slices.DeleteFunc(after.Findings, func(found report.Finding) bool { return !diff.IsNew(found.ID) })
		outcome = f.gate.judge(after.Report)
	}
	return after.status(before.status(outcome))
}

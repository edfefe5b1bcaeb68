package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"taskdump/report/dig"
	"taskdump/report/render"
)

// screenful is how many entries a terminal gets unless more are asked for.
const screenful = 20

type tasksFlags struct {
	analysis analysisFlags
	source   sourceFlag
	output   destination[*dig.Listing]
	live     liveFlags
	query    dig.Query
	ids      []string
	sort     choice
	all      bool
}

func tasksCommand() *cobra.Command {
	f := tasksFlags{sort: choice{value: "count", options: []string{"count", "wait"}}}
	command := &cobra.Command{
		Use:   "tasks PATH|URL...",
		Short: "List tasks with their whole stacks",
		Long: `Tasks lists the goroutines, threads and coroutines of the newest snapshot, those with the same stack
together: the most tasks first, idle ones last. A task must pass every filter. If the inputs cannot
show what a filter asks, a note says so.

A PATTERN matches text that holds it as it stands, or as a regular expression. --frame also takes
a function as a finding prints it, such as Quoter.Quote or Quoter.Quote:20, or a line pasted from a dump.

Exit status: 0 listed, even if nothing matches; 2 bad usage, no dump found, or a named file unreadable.`,
		Example: `  taskdump tasks dumps/ --finding 8efc9843
  taskdump tasks jstack.txt --state blocked --each
  taskdump tasks goroutines.txt --frame '(*Pool).Get' --min-wait 10m
  taskdump tasks goroutine.pb.gz --label tenant=acme --format json
  taskdump tasks recording.jfr --frame 'jdbc|postgres'`,
		Args: f.live.needTargets,
		RunE: f.run,
	}
	flags, q := command.Flags(), &f.query
	flags.SortFlags = false
	flags.StringVar(&q.Finding, "finding", "", "only the tasks that the finding with this `ID` blames or blocks")
	flags.StringSliceVar(&q.States, "state", nil, "only tasks in a `STATE`: "+strings.Join(dig.States(), ", "))
	flags.StringSliceVar(&q.WaitsOn, "waits-on", nil, "only tasks that wait on `WHAT`, such as lock, monitor, send, socket or carrier")
	flags.StringSliceVar(&q.Kinds, "kind", nil, "only tasks of a `KIND`: goroutine, coroutine, virtual-thread, platform-thread")
	flags.StringArrayVar(&q.Frames, "frame", nil, "only stacks with a function or file:line that matches `PATTERN` (repeatable)")
	flags.DurationVar(&q.MinWait, "min-wait", 0, "only tasks that have waited this long, such as 10m")
	flags.StringArrayVar(&q.Labels, "label", nil, "only goroutines with the profiler label `KEY[=VALUE]` (repeatable)")
	flags.StringVar(&q.Name, "name", "", "only tasks whose name matches `PATTERN`")
	flags.StringSliceVar(&f.ids, "id", nil, "only the task with this `ID` (repeatable)")
	flags.StringVar(&q.Process, "process", "", "only the processes of a fleet whose name matches `PATTERN`")
	flags.BoolVar(&q.NoIdle, "no-idle", false, "leave out tasks that wait for work, and the runtime's own")
	flags.BoolVar(&q.Each, "each", false, "list every single task under its stack")
	flags.BoolVar(&q.Recorded, "recorded", false, "list the waits in recordings, traces and block or mutex profiles")
	f.sort.register(command, "sort", "put the most tasks or the longest wait first")
	flags.IntVar(&q.Limit, "limit", 0, "list at most `N` stacks, or with --each tasks (default 20 on a terminal, else all)")
	flags.IntVar(&q.Offset, "offset", 0, "skip the first `N`")
	flags.BoolVar(&f.all, "all", false, "list everything, on a terminal too")
	command.MarkFlagsMutuallyExclusive("all", "limit")
	f.output.formats = []format[*dig.Listing]{
		{name: "text", extensions: textExtensions, write: func(w io.Writer, l *dig.Listing) error {
			return render.Tasks(w, l, f.output.textOptions(f.all))
		}},
		{name: "json", extensions: []string{".json"}, write: render.TasksJSON},
	}
	f.output.register(command)
	f.source.register(command)
	f.analysis.register(command)
	f.live.register(command)
	flags.Lookup("count").DefValue = "1, or 3 with --finding"
	return command
}

func (f *tasksFlags) run(command *cobra.Command, paths []string) error {
	if err := f.output.prepare(slices.Concat(paths, f.analysis.catalogs)); err != nil {
		return err
	}
	if err := f.completeQuery(command); err != nil {
		return err
	}
	// Only the newest snapshot is listed, so a series would pause the process for nothing.
	if !command.Flags().Changed("count") && f.query.Finding == "" {
		f.live.options.Count = 1
	}
	result, err := f.analysis.analyze(command, &f.live, paths, true)
	if err != nil {
		return err
	}
	listing, err := dig.Tasks(result.Report, f.query)
	if err != nil {
		return result.status(err)
	}
	if err := cmp.Or(f.source.attach(listing.WantedSource()), f.output.protectDumps(result.read)); err != nil {
		return err
	}
	return result.status(f.output.write(command.Context(), listing))
}

func (f *tasksFlags) completeQuery(command *cobra.Command) error {
	q := &f.query
	if q.Limit < 0 || q.Offset < 0 || q.MinWait < 0 {
		return errors.New("--limit, --offset and --min-wait cannot be negative")
	}
	for _, text := range f.ids {
		id, err := strconv.ParseUint(strings.TrimPrefix(text, "#"), 0, 64)
		if err != nil {
			return fmt.Errorf("--id %s: a task's id is a number; --finding takes a finding's", text)
		}
		q.IDs = append(q.IDs, id)
	}
	onScreen := f.output.chosen.name == "text" && f.output.file == "" && isTerminal(os.Stdout)
	if onScreen && !f.all && !command.Flags().Changed("limit") {
		q.Limit = screenful
	}
	q.ByWait = f.sort.value == "wait"
	return q.Check()
}

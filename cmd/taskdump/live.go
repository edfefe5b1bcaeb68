package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"taskdump/graph"
	"taskdump/internal/bucket"
	"taskdump/internal/capture"
)

// liveFlags let a command take running processes as well as files.
type liveFlags struct {
	pids    []int
	headers []string
	options capture.Options
}

func (f *liveFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.IntSliceVar(&f.pids, "pid", nil, "capture the Go program or JVM with process id `N` (repeatable)")
	flags.IntVar(&f.options.Count, "count", 3, "take `N` snapshots of each running process")
	flags.DurationVar(&f.options.Interval, "interval", 5*time.Second, "the time between snapshots")
	flags.DurationVar(&f.options.Timeout, "timeout", 30*time.Second, "how long to wait for each answer of a running process")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "send `'Name: value'` to each URL, or with @FILE the lines of a file (repeatable)")
	flags.BoolVar(&f.options.Full, "full", false, "lift the limits that spare a large process long pauses, and one short of memory a recording")
	flags.BoolVar(&f.options.Agent, "agent", false, "on JDK 25, list the virtual threads by loading an agent, which stays in the JVM")
}

// registerKeep is for the commands that would otherwise remove what they capture.
func (f *liveFlags) registerKeep(command *cobra.Command) {
	command.Flags().StringVar(&f.options.Keep, "keep", "", "keep the dumps of running processes in `DIR`, as taskdump capture does")
}

// given reports whether the flags name a process, so that the command needs no arguments.
func (f *liveFlags) given() bool { return len(f.pids) > 0 }

// read returns the incident for any mix of paths, URLs and pids, and keeps a capture only with --keep.
func (f *liveFlags) read(ctx context.Context, args []string, stdin io.Reader) (*graph.Incident, error) {
	var paths, urls []string
	for _, arg := range args {
		if _, err := os.Lstat(arg); err != nil && capture.IsURL(arg) {
			urls = append(urls, arg)
		} else {
			paths = append(paths, arg)
		}
	}
	cores, paths, err := capture.Cores(paths)
	if err != nil {
		return nil, err
	} else if len(urls)+len(cores) == 0 && !f.given() {
		if f.options.Keep != "" {
			return nil, errors.New("--keep is for the dumps of a URL or a --pid, and none is named")
		}
		return bucket.Read(ctx, paths, stdin)
	}
	targets, options, err := f.plan(cores, urls)
	if err != nil {
		return nil, err
	}
	incident, err := bucket.Read(ctx, paths, stdin)
	if err != nil {
		return nil, err
	}
	ctx, release := beginCapture(ctx, &options)
	defer release()
	live, err := capture.Read(ctx, targets, options)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	if options.Keep != "" && len(live.Processes) > 0 {
		complain("the dumps are kept in " + options.Keep)
	}
	incident.Inputs = append(incident.Inputs, live.Inputs...)
	incident.Processes = append(incident.Processes, live.Processes...)
	return incident, nil
}

// plan checks all that the user gave before any process is touched.
func (f *liveFlags) plan(cores []capture.Target, urls []string) (targets []capture.Target, options capture.Options, err error) {
	if options, err = f.checkedOptions(); err != nil {
		return nil, options, err
	}
	for _, text := range urls {
		target, err := capture.URL(text)
		if err != nil {
			return nil, options, err
		}
		targets = append(targets, target)
	}
	for _, pid := range f.pids {
		target, err := capture.PID(pid)
		if err != nil {
			return nil, options, err
		}
		targets = append(targets, target)
	}
	if len(targets) == 0 {
		options.Count = 1
	}
	options.Say = func(target, message string) { complain(target + ": " + message) }
	return append(targets, cores...), options, nil
}

func (f *liveFlags) checkedOptions() (options capture.Options, err error) {
	if options = f.options; options.Count < 1 || options.Interval <= 0 || options.Timeout <= 0 {
		return options, errors.New("--count, --interval and --timeout must be more than zero")
	}
	options.Header, err = capture.Header(f.headers)
	return options, err
}

// needTargets is the check of arguments for a command that takes dumps or running processes.
func (f *liveFlags) needTargets(command *cobra.Command, args []string) error {
	if len(args) == 0 && !f.given() {
		return fmt.Errorf("name a dump, a folder, a URL, a --pid, or - for standard input; see %s --help", command.CommandPath())
	}
	return nil
}

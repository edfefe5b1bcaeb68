package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"taskdump/graph"
	"taskdump/internal/bucket"
	"taskdump/internal/capture"
	"taskdump/report/render"
)

func captureCommand() *cobra.Command {
	var live liveFlags
	var dir string
	command := &cobra.Command{
		Use:   "capture [URL...] [--pid N]... -o DIR",
		Short: "Take a series of dumps from running processes, and keep them",
		Long: `Capture takes a series of dumps from each target at once, with the profiles or the flight recording
that the rules need, and keeps them in DIR for taskdump analyze. It never replaces an earlier capture.

A target is the pid of a Go program or a JVM on this machine, the URL of a Go pprof server or a Spring
actuator, or a Go core file with its executable. A Go program is read by --pid without any pause.
Whatever pauses a process is announced first. Ctrl-C ends the series and keeps what it has.
A server that goes away during the series is asked again for each snapshot, in case it restarts.

Exit status: 0 every target gave every snapshot; 2 one did not, or bad usage.`,
		Example: `  taskdump capture http://127.0.0.1:6060 -o incident
  taskdump capture --pid 4242 --count 6 --interval 30s -o incident
  taskdump capture https://orders-1:8081/actuator https://orders-2:8081/actuator --header @token.txt -o incident`,
		RunE: func(command *cobra.Command, args []string) error { return live.keep(command, args, dir) },
	}
	command.Flags().StringVarP(&dir, "output", "o", "", "keep the dumps in `DIR`, one sub-folder for each target")
	command.Flags().BoolVar(&live.options.Coroutines, "coroutines", false,
		"have a JVM that has the kotlinx.coroutines agent print its coroutines to its standard output, even if that is no file")
	live.register(command)
	return command
}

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
	ctx, release := begin(ctx, &options)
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

func (f *liveFlags) keep(command *cobra.Command, args []string, dir string) error {
	cores, urls, err := capture.Cores(args)
	switch {
	case err != nil:
		return err
	case len(args) == 0 && !f.given():
		return errors.New("name a URL or a --pid; see taskdump capture --help")
	case dir == "":
		return errors.New("name a folder for the dumps with -o DIR; taskdump analyze takes the same targets and keeps nothing")
	}
	targets, options, err := f.plan(cores, urls)
	if err != nil {
		return err
	}
	ctx, release := begin(command.Context(), &options)
	defer release()
	results, err := capture.Run(ctx, targets, dir, options)
	if err != nil {
		return err
	}
	var status error
	var summary string
	for _, result := range results {
		if result.Err != nil {
			complain(result.Target + ": " + result.Err.Error())
			status = exitBadInput
		}
		if result.Snapshots > 0 {
			summary += render.Plain(fmt.Sprintf("%s: %s in %s", result.Target, english.Plural(result.Snapshots, "snapshot", ""), result.Folder)) + "\n"
		}
	}
	if _, err := io.WriteString(command.OutOrStdout(), summary); err != nil {
		return err
	}
	return status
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

// begin announces a capture and takes over the signals. The first ends the series in good order, and
// a later one cancels the context. Neither ends the program, which has files to remove.
func begin(ctx context.Context, options *capture.Options) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	signals, stop := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // It is under nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		var first time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case <-signals:
			}
			if first.IsZero() {
				first = time.Now()
				close(stop)
				complain("stopping, and keeping what came; Ctrl-C again gives up")
			} else if time.Since(first) > time.Second { // Programs such as timeout send one signal twice.
				cancel(errors.New("interrupted"))
			}
		}
	}()
	if options.Stop = stop; options.Count > 1 {
		complain(fmt.Sprintf("taking %d snapshots, %s apart; Ctrl-C ends the series early", options.Count, options.Interval))
	}
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}

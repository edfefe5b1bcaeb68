package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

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
	ctx, release := beginCapture(command.Context(), &options)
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

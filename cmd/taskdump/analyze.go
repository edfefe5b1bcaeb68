package main

import (
	"slices"

	"github.com/spf13/cobra"
)

type analyzeFlags struct {
	analysis analysisFlags
	output   outputFlags
	live     liveFlags
}

func analyzeCommand() *cobra.Command {
	var flags analyzeFlags
	command := &cobra.Command{
		Use:   "analyze PATH|URL...",
		Short: "Diagnose dumps or a running process, the root cause first",
		Long: `Analyze reads dumps from files, folders, archives or standard input (-), and names the root cause first.
Given the --pid of a Go program or a JVM, or the URL of a pprof server or a Spring actuator, it captures
a short series, which --keep saves. A Go core file is read if its executable is named too.

Formats are told by content. Several dumps of one process are a series, which tells a leak from a
queue; sub-folders are a fleet; one moment in two formats is joined.

Exit status: 0 analysed; 1 --fail-on is met; 2 bad usage, no dump found (but see --allow-empty), or a named
file unreadable.`,
		Example: `  taskdump analyze --pid 4242
  taskdump analyze goroutines.txt
  taskdump analyze core.4242 ./server
  taskdump analyze threads-1.json threads-2.json threads-3.json recording.jfr
  taskdump analyze http://127.0.0.1:6060 -o report.html --keep incident
  kubectl logs --previous checkout-7d9f | taskdump analyze -
  taskdump analyze dumps/ --redact --format markdown
  taskdump analyze dumps/ --baseline known.json --fail-on warning
  taskdump analyze recording.jfr --fail-on pinning --mute taskdump-mutes.yaml -o taskdump.sarif`,
		Args: flags.live.needTargets,
		RunE: flags.run,
	}
	command.Flags().SortFlags = false
	flags.output.register(command)
	command.Flags().BoolVar(&flags.analysis.allowEmpty, "allow-empty", false, "pass if the inputs are readable and hold no dump, as a clean log does")
	flags.analysis.register(command)
	flags.live.register(command)
	flags.live.registerKeep(command)
	return command
}

func (f *analyzeFlags) run(command *cobra.Command, paths []string) error {
	if err := f.output.prepare(command.Context(), slices.Concat(paths, f.analysis.catalogs)); err != nil {
		return err
	}
	f.analysis.everyPin = f.output.gate.failOn.ForbidsPins()
	result, err := f.analysis.analyze(command, &f.live, paths, f.output.needsDetail())
	if err != nil {
		return err
	}
	if err := f.output.protectDumps(result.read); err != nil {
		return err
	}
	return result.status(f.output.finish(command.Context(), result.Report))
}

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"taskdump/graph"
	"taskdump/internal/server/api"
	"taskdump/internal/server/store"
	"taskdump/internal/upload"
	"taskdump/report/render"
	"taskdump/report/source"
)

type uploadFlags struct {
	server  serverFlags
	retries int
	tags    store.Tags
	client  *upload.Client

	redact bool
	source sourceFlag
	live   liveFlags
}

func uploadCommand() *cobra.Command {
	var f uploadFlags
	command := &cobra.Command{
		Use:   "upload PATH|URL...",
		Short: "Diagnose dumps or a running process, and print the link of the report on a server",
		Long: `Upload analyses what taskdump analyze does, on this machine and with the server's --catalog, --app and
--redact. It sends only the report, to the server that TASKDUMP_SERVER names, with the token in
TASKDUMP_TOKEN. The link goes to standard output, and the top findings to standard error.

It tries again if the server is busy or cannot be reached. That never makes a second report.

Exit status: 0 uploaded; 2 bad usage, refused, no dump found, or a named file unreadable.`,
		Example: `  export TASKDUMP_SERVER=https://taskdump.example.com
  taskdump upload --service checkout --incident INC-4821 dumps/
  taskdump upload --service checkout --redact http://127.0.0.1:6060
  taskdump upload --service checkout --release v42 --pid 4242 --keep incident
  kubectl logs --previous checkout-7d9f | taskdump upload --service checkout -`,
		Args: f.live.needTargets,
		RunE: f.run,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.tags.Service, "service", "", "tag the report with the `NAME` of its service")
	flags.StringVar(&f.tags.Incident, "incident", "", "tag the report with the `NAME` of its incident")
	flags.StringVar(&f.tags.Release, "release", "", "tag the report with the `VERSION` that was running")
	registerRedact(command, &f.redact)
	f.source.register(command)
	f.server.register(command)
	flags.IntVar(&f.retries, "retries", 5, "try the server up to `N` more times")
	f.live.register(command)
	f.live.registerKeep(command)
	return command
}

func (f *uploadFlags) run(command *cobra.Command, targets []string) (err error) {
	if f.client, err = f.server.client(); err != nil {
		return err
	}
	f.client.Retries = f.retries
	ctx := command.Context()
	f.client.Retrying = func(cause error, pause time.Duration) { complain(fmt.Sprintf("%v; next attempt in %s", cause, pause)) }
	// The server is asked first, so that no process is paused for a report that has nowhere to go.
	settings, err := f.client.Settings(ctx)
	if err != nil {
		return err
	}
	incident, working, err := readTargets(command, &f.live, targets)
	defer working.stop()
	if err != nil {
		return err
	}
	f.client.Progress = func(sent int64) { working.say("sending: " + humanize.IBytes(uint64(sent))) }
	withholdOtherFiles(incident)
	working.say("analysing")
	result, created, err := f.send(ctx, incident, targets, settings)
	if errors.Is(err, upload.ErrSettingsChanged) {
		if settings, err = f.client.Settings(ctx); err == nil {
			result, created, err = f.send(ctx, incident, targets, settings)
		}
	}
	if working.stop(); err != nil {
		return err
	}
	for i, input := range result.read {
		// The named files that gave nothing are told with the status.
		if input.Status == graph.Partial || input.Status == graph.Failed && !input.Named {
			complain(result.Inputs[i].Path + ": " + input.Status.String() + ": " + result.Inputs[i].Message)
		}
	}
	stderr.show(headlines(created))
	_, err = fmt.Fprintln(command.OutOrStdout(), render.Plain(created.URL))
	return result.status(err)
}

// withholdOtherFiles leaves out of the report even the names of the files that lie beside the dumps.
// If there is no dump nothing is sent, and they are what the user needs to hear of.
func withholdOtherFiles(incident *graph.Incident) {
	if len(incident.Processes) == 0 {
		return
	}
	all := len(incident.Inputs)
	incident.Inputs = slices.DeleteFunc(incident.Inputs, func(input graph.Input) bool { return input.Status == graph.Skipped && !input.Named })
	if skipped := all - len(incident.Inputs); skipped > 0 {
		complain("skipped " + english.Plural(skipped, "file", "") + " with no dump; taskdump analyze --all says why")
	}
}

func (f *uploadFlags) send(ctx context.Context, incident *graph.Incident, targets []string, settings upload.Settings) (*reading, *api.Created, error) {
	settings.Redact = settings.Redact || f.redact
	result, err := diagnose(incident, targets, settings.Options)
	if err != nil {
		return nil, nil, err
	}
	if err := f.source.attach(source.WantedBy(result.Report)); err != nil {
		return nil, nil, err
	}
	created, err := f.client.Send(ctx, result.Report, settings, f.tags)
	return result, created, err
}

func headlines(created *api.Created) string {
	if created.FindingCount == 0 {
		return "No findings. The report says what could not be checked.\n"
	}
	var text strings.Builder
	for _, f := range created.Findings {
		text.WriteString(render.Plain(fmt.Sprintf("%s  %s  %s", strings.ToUpper(f.Severity.String()), f.Kind, f.Title)) + "\n")
	}
	if more := created.FindingCount - len(created.Findings); more > 0 {
		fmt.Fprintf(&text, "and %d more\n", more)
	}
	return text.String()
}

package main

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"taskdump/internal/server/access"
	"taskdump/internal/server/api"
	"taskdump/internal/server/store"
	uploader "taskdump/internal/upload"
	"taskdump/report/render"
)

type uploadFlags struct {
	server    string
	authority string
	tags      store.Tags
	client    uploader.Client
}

func uploadCommand() *cobra.Command {
	f := uploadFlags{client: uploader.Client{Backoff: time.Second}}
	command := &cobra.Command{
		Use:   "upload PATH...",
		Short: "Send dumps to a server, and print the report's link",
		Long: `Upload sends files, folders, archives or standard input (-) to the server that TASKDUMP_SERVER names,
with the token in TASKDUMP_TOKEN. The link goes to standard output, and the top findings to standard error.

Of a folder it sends only the files that hold a dump. Each file goes whole, a log with all its lines.
It tries again if the server is busy or cannot be reached. That never makes a second report.

Exit status: 0 uploaded; 2 bad usage, refused, no dump found, or a named file unreadable.`,
		Example: `  export TASKDUMP_SERVER=https://taskdump.example.com
  taskdump upload --service checkout --incident INC-4821 dumps/
  kubectl logs --previous checkout-7d9f | taskdump upload --service checkout -`,
		RunE: f.run,
	}
	flags := command.Flags()
	flags.StringVar(&f.server, "server", "", "the server's `URL` (default: TASKDUMP_SERVER)")
	flags.StringVar(&f.tags.Service, "service", "", "tag the report with the `NAME` of its service")
	flags.StringVar(&f.tags.Incident, "incident", "", "tag the report with the `NAME` of its incident")
	flags.StringVar(&f.authority, "ca-cert", "", "trust only the certificates in this PEM `FILE`")
	flags.IntVar(&f.client.Retries, "retries", 5, "try up to `N` more times")
	flags.DurationVar(&f.client.Stall, "timeout", 3*time.Minute, "give up an attempt that makes no progress for this long")
	return command
}

func (f *uploadFlags) run(command *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return errors.New("name a dump, a folder, or - for standard input; see taskdump upload --help")
	}
	if err := f.complete(); err != nil {
		return err
	}
	progress := startProgress("reading")
	defer progress.stop()
	bundle, err := uploader.Gather(command.Context(), paths, command.InOrStdin())
	if err != nil {
		return err
	}
	var status error
	for _, omitted := range bundle.LeftOut {
		if complain(omitted.Path + ": not sent: " + omitted.Cause); omitted.Named {
			status = exitBadInput
		}
	}
	if bundle.NoDump > 0 {
		complain("skipped " + english.Plural(bundle.NoDump, "file", "") + " with no dump; such a file is sent only if you name it")
	}
	if bundle.Empty() {
		return exitBadInput
	}
	f.client.Progress = func(sent int64) { progress.say("sending: " + humanize.IBytes(uint64(sent))) }
	f.client.Retrying = func(cause error, pause time.Duration) { complain(fmt.Sprintf("%v; next attempt in %s", cause, pause)) }
	created, err := f.client.Send(command.Context(), bundle, f.tags)
	if progress.stop(); err != nil {
		return err
	}
	status = cmp.Or(complainOfInputs(created, bundle), status)
	stderr.show(headlines(created))
	_, err = fmt.Fprintln(command.OutOrStdout(), render.Plain(created.URL))
	return cmp.Or(err, status)
}

func (f *uploadFlags) complete() (err error) {
	address := cmp.Or(f.server, os.Getenv("TASKDUMP_SERVER"))
	if address == "" {
		return errors.New("name the server with TASKDUMP_SERVER or --server, such as http://127.0.0.1:7070")
	}
	if f.client.Server, err = access.ParseURL(address); err != nil {
		return fmt.Errorf("TASKDUMP_SERVER or --server: %w", err)
	}
	if f.client.Stall <= 0 {
		return errors.New("--timeout must be more than zero")
	}
	if f.authority != "" {
		certificates, err := os.ReadFile(f.authority)
		if err != nil {
			return fmt.Errorf("--ca-cert: %w", err)
		}
		if f.client.Roots = x509.NewCertPool(); !f.client.Roots.AppendCertsFromPEM(certificates) {
			return fmt.Errorf("--ca-cert: %s holds no PEM certificate", f.authority)
		}
	}
	f.client.Token, err = tokenFromEnvironment()
	return err
}

// complainOfInputs tells of what the server could not read whole, and returns the exit status, or nil for zero.
func complainOfInputs(created *api.Created, bundle *uploader.Bundle) (status error) {
	skipped := 0
	for _, input := range created.Problems {
		named := bundle.Names(input.Path)
		if input.Status == "skipped" && !named {
			skipped++
			continue
		}
		if complain(input.Path + ": " + input.Status + ": " + input.Message); named && input.Status == "failed" {
			status = exitBadInput
		}
	}
	if skipped > 0 {
		complain("skipped " + english.Plural(skipped, "file", "") + " with no dump; the report lists them")
	}
	return status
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

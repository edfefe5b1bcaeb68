package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"taskdump/internal/capture"
	"taskdump/internal/watch"
)

type watchFlags struct {
	config                 watch.Config
	programs, names, files []string
	health                 string
	alertmanagers          []string
	maxDisk                byteSize

	server   serverFlags
	analysis analysisFlags
	live     liveFlags
}

func watchCommand() *cobra.Command {
	f := watchFlags{maxDisk: 1 << 30}
	command := &cobra.Command{
		Use:   "watch [URL...] --out DIR",
		Short: "Sample running processes for days, and raise an incident with its cause for each new fault",
		Long: `Watch samples its targets by the cheapest safe means, and keeps a history that is dense for minutes and
thinned over a week. A suspicion from the diagnosis starts a full capture, which confirms or drops it.
So does a failed --health URL, or a notification of Alertmanager to /webhook.

Each new fault is one incident: a folder in DIR/incidents with its dumps, report.json and report.html.
It is uploaded if TASKDUMP_SERVER is set, and is an alert until it has gone. A healthy process leaves none.

It serves /metrics on loopback. To serve other machines, set TASKDUMP_WATCH_TOKEN.
--count, --interval, --full and --agent are for the full captures.`,
		Example: `  taskdump watch http://127.0.0.1:6060 --out watched
  taskdump watch --process java --service orders --health :8080/healthz --out watched
  taskdump watch --dns checkout-pods:6060 --alertmanager http://alertmanager:9093 --out watched
  taskdump watch --file-sd targets.json --out watched`,
		RunE: f.run,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.config.Dir, "out", "o", "", "keep the history and the incidents in `DIR`")
	flags.DurationVar(&f.config.Every, "every", watch.DefaultEvery, "the time between samples; a slow target gets more")
	flags.StringArrayVar(&f.programs, "process", nil, "watch each process on this machine that was started as `NAME` (repeatable)")
	flags.StringArrayVar(&f.names, "dns", nil, "watch this `URL` at each address of its host, such as a headless Service (repeatable)")
	flags.StringArrayVar(&f.files, "file-sd", nil, "watch the targets in a file_sd `FILE` of Prometheus (repeatable)")
	flags.StringVar(&f.config.Service, "service", "", "the `NAME` of the targets' service (default: each one's program, host or job)")
	flags.StringVar(&f.config.Release, "release", "", "tag incidents with the `VERSION` that is running")
	flags.StringVar(&f.health, "health", "", "capture a target when this `URL` fails; /PATH and :PORT/PATH are on each target's host")
	flags.StringArrayVar(&f.alertmanagers, "alertmanager", nil, "send alerts to the Alertmanager at `URL` (repeatable; default: TASKDUMP_ALERTMANAGER)")
	flags.StringVar(&f.config.Addr, "addr", "127.0.0.1:7071", "serve metrics, reports and the webhook on `HOST:PORT`")
	flags.Var(&f.maxDisk, "max-disk", "use no more of DIR than this")
	f.server.register(command)
	f.analysis.register(command)
	f.live.register(command)
	flags.Lookup("pid").Usage = "watch the Go program or JVM with process id `N`, and after a restart the next with its command (repeatable)"
	return command
}

func (f *watchFlags) run(command *cobra.Command, urls []string) error {
	config, err := f.complete(command.Context(), urls)
	if err != nil {
		return err
	}
	ctx, stop := untilSignal(command.Context())
	defer stop()
	return watch.Run(ctx, config)
}

// complete checks all that the user gave before any process is touched.
func (f *watchFlags) complete(ctx context.Context, urls []string) (config watch.Config, err error) {
	config = f.config
	config.MaxDisk, config.Log = int64(f.maxDisk), slog.New(slog.NewTextHandler(os.Stderr, nil))
	const fastest = 100 * time.Millisecond
	switch {
	case config.Dir == "":
		return config, errors.New("name a folder for the history and the incidents with --out DIR")
	case config.Every < fastest:
		return config, fmt.Errorf("--every must be at least %s", fastest)
	case config.MaxDisk < watch.MinDisk:
		return config, fmt.Errorf("--max-disk must be at least %s", humanize.IBytes(watch.MinDisk))
	}
	if config.Sources, err = f.sources(ctx, urls); err != nil {
		return config, err
	}
	if config.Capture, err = f.live.checkedOptions(); err != nil {
		return config, err
	}
	if f.health != "" {
		if config.Health, err = capture.ParseHealthURL(f.health); err != nil {
			return config, fmt.Errorf("--health: %w", err)
		} else if config.Health.NeedsServer() && (f.live.given() || len(f.programs) > 0) {
			return config, errors.New("--health needs a port for a --pid or a --process, as in :8080/healthz")
		}
	}
	if config.Alertmanagers, err = f.alertmanagerURLs(); err != nil {
		return config, err
	}
	if f.server.address() != "" {
		if config.Server, err = f.server.client(); err != nil {
			return config, err
		}
		config.Server.KeyByContent = true
	}
	if config.Token, err = tokenIn("TASKDUMP_WATCH_TOKEN"); err != nil {
		return config, err
	}
	config.Analysis, err = f.analysis.options()
	config.Analysis.StandIns = nil // They would grow for as long as the watch lasts.
	return config, err
}

func (f *watchFlags) sources(ctx context.Context, urls []string) (sources []watch.Source, err error) {
	var named []capture.Target
	for _, text := range urls {
		target, err := capture.URL(text)
		if err != nil {
			return nil, err
		}
		named = append(named, target)
	}
	if len(named) > 0 {
		sources = append(sources, watch.URLs(named))
	}
	if f.live.given() {
		source, err := watch.PIDs(f.live.pids)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	for _, name := range f.programs {
		if name == "" {
			return nil, errors.New("--process needs a name")
		}
		sources = append(sources, watch.Program(name))
	}
	for _, text := range f.names {
		target, err := capture.URL(text)
		if err != nil {
			return nil, errors.New("--dns takes HOST:PORT or a well-formed HTTP URL")
		}
		sources = append(sources, watch.DNS(target, net.DefaultResolver))
	}
	for _, name := range f.files {
		if _, err := watch.File(name)(ctx); err != nil {
			return nil, fmt.Errorf("--file-sd: %w", err)
		}
		sources = append(sources, watch.File(name))
	}
	if len(sources) == 0 {
		return nil, errors.New("name a URL, a --pid, a --process, a --dns name or a --file-sd; see taskdump watch --help")
	}
	return sources, nil
}

func (f *watchFlags) alertmanagerURLs() (all []*url.URL, err error) {
	texts := f.alertmanagers
	if len(texts) == 0 { // Other users can see a command line, and the URL may have a password.
		texts = strings.Fields(os.Getenv("TASKDUMP_ALERTMANAGER"))
	}
	for _, text := range texts {
		address, err := url.Parse(text)
		if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" || strings.Contains(address.Path+address.Fragment, "@") {
			return nil, errors.New("--alertmanager or TASKDUMP_ALERTMANAGER must be an address such as http://alertmanager:9093")
		}
		all = append(all, address)
	}
	return all, nil
}

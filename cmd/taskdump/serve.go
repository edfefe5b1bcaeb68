package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"taskdump/internal/server"
	"taskdump/internal/server/access"
	"taskdump/internal/server/intake"
)

type serveFlags struct {
	config               server.Config
	analysis             analysisFlags
	baseURL              string
	certificate, key     string
	maxUpload, maxMemory byteSize
}

func serveCommand() *cobra.Command {
	limits := intake.DefaultLimits()
	f := serveFlags{config: server.Config{Limits: limits}, maxUpload: byteSize(limits.Upload), maxMemory: byteSize(limits.Memory)}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Take uploads, and give each report a link to share",
		Long: `Serve analyses uploaded dumps and keeps their reports, but never the dumps themselves.

It listens on loopback. To serve other machines, set TASKDUMP_TOKEN: everything but /healthz then
needs that token, as a Bearer header or through the sign-in page. TASKDUMP_READ_TOKEN is a
second token for colleagues: it opens reports, but cannot upload or delete. SIGTERM lets uploads finish.`,
		Example: `  taskdump serve --data /var/lib/taskdump
  curl --data-binary @dump.txt http://127.0.0.1:7070/api/v1/reports

  export TASKDUMP_TOKEN=$(openssl rand -hex 32)
  taskdump serve --addr :8443 --data /var/lib/taskdump --tls-cert cert.pem --tls-key key.pem --retention 90d`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := command.Flags()
	flags.StringVar(&f.config.Addr, "addr", "127.0.0.1:7070", "listen on `HOST:PORT`")
	flags.StringVar(&f.config.DataDir, "data", "", "keep the reports in `DIR` (default: taskdump/server in the user's configuration folder)")
	flags.StringVar(&f.baseURL, "base-url", "", "begin links with this `URL`, such as a proxy's")
	flags.BoolVar(&f.config.ProxySignsIn, "proxy-signs-in", false, "need no TASKDUMP_TOKEN with --base-url, since the proxy keeps strangers out")
	flags.StringVar(&f.certificate, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "the certificate's key, in a PEM `FILE`")
	flags.Var((*age)(&f.config.Retention), "retention", "delete reports older than this, such as 90d or 12h (default: keep all)")
	flags.Var(&f.maxUpload, "max-upload", "refuse a larger upload")
	flags.Var(&f.maxMemory, "max-memory", "end the longest analysis if the data in use passes this")
	flags.IntVar(&f.config.Limits.Workers, "workers", limits.Workers, "analyse `N` uploads at once")
	flags.IntVar(&f.config.Limits.Queue, "queue", limits.Queue, "let `N` more wait")
	flags.DurationVar(&f.config.Drain, "drain", 25*time.Second, "how long requests may go on after SIGTERM")
	f.analysis.register(command)
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return command
}

func (f *serveFlags) run(command *cobra.Command, _ []string) error {
	config, err := f.complete()
	if err != nil {
		return err
	}
	ctx, stop := untilSignal(command.Context())
	defer stop()
	s, err := server.Listen(ctx, config)
	if err != nil {
		return err
	}
	config.Log.Info("listening on "+s.URL(), "data", config.DataDir)
	return s.Serve(ctx)
}

func (f *serveFlags) complete() (config server.Config, err error) {
	config = f.config
	config.Limits.Upload, config.Limits.Memory = int64(f.maxUpload), uint64(f.maxMemory)
	config.Log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	if config.Limits.Workers < 1 || config.Limits.Queue < 0 {
		return config, errors.New("--workers must be at least 1, and --queue at least 0")
	}
	if config.Token, err = tokenIn("TASKDUMP_TOKEN"); err != nil {
		return config, err
	}
	if config.ReadToken, err = tokenIn("TASKDUMP_READ_TOKEN"); err != nil {
		return config, err
	}
	if config.DataDir == "" {
		home, err := os.UserConfigDir()
		if err != nil {
			return config, fmt.Errorf("name a folder with --data: %w", err)
		}
		config.DataDir = filepath.Join(home, "taskdump", "server")
	}
	if f.baseURL != "" {
		if config.BaseURL, err = access.ParseURL(f.baseURL); err != nil {
			return config, fmt.Errorf("--base-url: %w", err)
		}
	}
	if f.certificate != "" || f.key != "" {
		pair, err := tls.LoadX509KeyPair(f.certificate, f.key)
		if err != nil {
			return config, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config.Certificate = &pair
	}
	config.Analysis, err = f.analysis.settings()
	return config, err
}

package main

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"taskdump/internal/server/access"
	"taskdump/internal/upload"
)

// serverFlags say how to reach taskdump serve.
type serverFlags struct {
	url       string
	authority string
	stall     time.Duration
}

func (f *serverFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.url, "server", "", "the server's `URL` (default: TASKDUMP_SERVER)")
	flags.StringVar(&f.authority, "ca-cert", "", "trust only the certificates in this PEM `FILE` for the server")
	flags.DurationVar(&f.stall, "server-timeout", 3*time.Minute, "give up an attempt on the server that makes no progress for this long")
}

func (f *serverFlags) address() string { return cmp.Or(f.url, os.Getenv("TASKDUMP_SERVER")) }

// client returns one that tries once, and tells of nothing.
func (f *serverFlags) client() (_ *upload.Client, err error) {
	if f.address() == "" {
		return nil, errors.New("name the server with TASKDUMP_SERVER or --server, such as http://127.0.0.1:7070")
	}
	client := &upload.Client{Backoff: time.Second, Stall: f.stall, Progress: func(int64) {}, Retrying: func(error, time.Duration) {}}
	if client.Server, err = access.ParseURL(f.address()); err != nil {
		return nil, fmt.Errorf("TASKDUMP_SERVER or --server: %w", err)
	}
	if f.stall <= 0 {
		return nil, errors.New("--server-timeout must be more than zero")
	}
	if f.authority != "" {
		certificates, err := os.ReadFile(f.authority)
		if err != nil {
			return nil, fmt.Errorf("--ca-cert: %w", err)
		}
		if client.Roots = x509.NewCertPool(); !client.Roots.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("--ca-cert: %s holds no PEM certificate", f.authority)
		}
	}
	client.Token, err = tokenIn("TASKDUMP_TOKEN")
	return client, err
}

// tokenIn drops the line break that a secret's file ends in. There is no flag for the
// token, since other users can see a command line.
func tokenIn(variable string) (string, error) {
	token := strings.TrimSpace(os.Getenv(variable))
	if strings.ContainsFunc(token, unicode.IsControl) {
		return "", fmt.Errorf("%s must be one line of text", variable)
	}
	return token, nil
}

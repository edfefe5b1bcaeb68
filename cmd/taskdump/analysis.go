package main

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"taskdump/internal/settings"
	"taskdump/report"
)

// analysisFlags are the flags of every command that analyses dumps.
type analysisFlags struct {
	catalogs []string
	app      []string
	redact   bool
	standIns report.StandIns // one for all the reports of a command, such as the two sides of a diff
}

func (a *analysisFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&a.catalogs, "catalog", nil, "add the catalog entries in a YAML `FILE` (repeatable)")
	flags.StringSliceVar(&a.app, "app", nil, "take only functions that begin with `PREFIX` for the application's (repeatable)")
	registerRedact(command, &a.redact)
}

func registerRedact(command *cobra.Command, redact *bool) {
	command.Flags().BoolVar(redact, "redact", false, "put stand-ins for task names, labels, messages, log prefixes and home folders")
}

// settings reads the catalogs.
func (a *analysisFlags) settings() (settings.Analysis, error) {
	analysis := settings.Analysis{App: a.app, Redact: a.redact}
	for _, file := range a.catalogs {
		document, err := os.ReadFile(file)
		if err != nil {
			return analysis, fmt.Errorf("--catalog: %w", err)
		}
		analysis.Catalogs = append(analysis.Catalogs, settings.Catalog{File: file, YAML: document})
	}
	return analysis, nil
}

func (a *analysisFlags) options() (report.Options, error) {
	analysis, err := a.settings()
	if err != nil {
		return report.Options{}, err
	}
	options, err := analysis.Options()
	options.StandIns = &a.standIns
	return options, err
}

// sourceFlag is --source.
type sourceFlag struct {
	dir  string
	root *os.Root // Neither a link nor a path in a dump leads out of it.
}

func (s *sourceFlag) register(command *cobra.Command) {
	command.Flags().Var(s, "source", "show the lines around each site, from the code in `DIR`")
}

func (s *sourceFlag) String() string { return s.dir }

func (s *sourceFlag) Type() string { return "string" }

func (s *sourceFlag) Set(dir string) (err error) {
	s.dir = dir
	s.root, err = os.OpenRoot(dir)
	return err
}

// A sourceTaker is a result with sites in the code.
type sourceTaker interface {
	AttachSource(fs.FS) (report.SourceSearch, error)
}

// attach gives the result its lines of code, if the flag is set.
func (s *sourceFlag) attach(result sourceTaker) error {
	if s.root == nil {
		return nil
	}
	search, err := result.AttachSource(s.root.FS())
	if err != nil {
		return fmt.Errorf("--source %s: %w", s.dir, err)
	}
	if search.Found == 0 && search.Missed > 0 {
		complain("--source: no single file there has a site's function at its line; is it the version that was running?")
	}
	return nil
}

package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"taskdump/internal/settings"
	"taskdump/report"
	"taskdump/report/redact"
)

// analysisFlags are the flags of every command that analyses dumps.
type analysisFlags struct {
	catalogs []string
	app      []string
	redact   bool
	standIns redact.StandIns // one for all the reports of a command, such as the two sides of a diff

	// Only some commands set these.
	everyPin   bool
	allowEmpty bool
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
	return a.optionsOf(analysis)
}

func (a *analysisFlags) optionsOf(analysis settings.Analysis) (report.Options, error) {
	options, err := analysis.Options()
	options.StandIns, options.EveryPin = &a.standIns, a.everyPin
	return options, err
}

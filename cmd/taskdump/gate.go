package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"taskdump/report"
	"taskdump/report/gate"
	"taskdump/report/mute"
	"taskdump/report/render"
)

// gateFlags are --fail-on and --mute. A command calls register, then load before its work, applies the
// mutes to its report, and calls judge once that is written.
type gateFlags struct {
	failOn   failOnFlag
	muteFile string
	mutes    mute.List
}

// register takes what the command can fail on, such as "a new finding".
func (g *gateFlags) register(command *cobra.Command, what string) {
	command.Flags().Var(&g.failOn, "fail-on", "exit with status 1 if "+what+" reaches a severity, or is of a kind or rule, in a `LIST` such as warning,pinning")
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc("fail-on", completeConditions)
	command.Flags().StringVar(&g.muteFile, "mute", "", "mute the findings that a YAML `FILE` lists, each with its reason")
}

func completeConditions(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	words := gate.Conditions()
	for i, word := range words {
		words[i] = typed[:strings.LastIndex(typed, ",")+1] + word
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

func (g *gateFlags) load() error {
	if g.muteFile == "" {
		return nil
	}
	document, err := os.ReadFile(g.muteFile)
	if err != nil {
		return fmt.Errorf("--mute: %w", err)
	}
	if g.mutes, err = mute.Parse(document); err != nil {
		return fmt.Errorf("--mute %s: %w", g.muteFile, err)
	}
	return nil
}

// judge returns exitFinding if r fails the gate. It says why on standard error, since the report may
// have gone to a file, and tells there too of what a passing build should not hide.
func (g *gateFlags) judge(r *report.Report) error {
	for _, unused := range r.UnusedMutes {
		complain("--mute: " + render.DescribeUnusedMute(unused))
	}
	if len(g.failOn.Gate) == 0 {
		return nil
	}
	var failures, damage []string
	for i := range r.Findings {
		if f := &r.Findings[i]; g.failOn.Fails(f) {
			failures = append(failures, fmt.Sprintf("--fail-on: %s %s: %s (id %s)", f.Severity, f.Kind, f.Title, f.ID))
		}
	}
	for _, input := range r.Inputs {
		if input.Damaged() {
			damage = append(damage, "--fail-on: a fault may be missed, since "+input.Path+" was not read whole: "+input.Message)
		}
	}
	complainOfMany(damage, "--fail-on: %d more inputs were not read whole")
	complainOfMany(failures, "--fail-on: %d more findings")
	if len(failures) > 0 || len(damage) > 0 && g.failOn.FailsOnDamage() {
		return exitFinding
	}
	return nil
}

// A failOnFlag adds up the lists of a flag that is repeated.
type failOnFlag struct{ gate.Gate }

func (f *failOnFlag) String() string { return strings.Join(f.Gate, ",") }

func (f *failOnFlag) Type() string { return "strings" }

func (f *failOnFlag) Set(list string) error {
	more, err := gate.Parse(list)
	f.Gate = append(f.Gate, more...)
	return err
}

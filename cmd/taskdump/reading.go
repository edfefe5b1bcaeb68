package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"taskdump/graph"
	"taskdump/report"
)

// A reading is a report, and the news of the named files that gave nothing to it.
type reading struct {
	*report.Report
	read       []graph.Input // with their real paths, which a redacted report lacks
	complaints []string
	unreadable bool
}

// analyze reads and diagnoses the targets. If they hold no dump and must, it says why and returns exitBadInput.
func (a *analysisFlags) analyze(command *cobra.Command, live *liveFlags, targets []string, detail bool) (*reading, error) {
	options, err := a.options()
	if err != nil {
		return nil, err
	}
	options.Detail = detail
	incident, working, err := readTargets(command, live, targets)
	defer working.stop()
	if err != nil {
		return nil, err
	}
	working.say("analysing")
	if !a.allowEmpty {
		return diagnose(incident, targets, options)
	}
	return diagnoseOrPass(incident, options)
}

// diagnoseOrPass is diagnose for --allow-empty. To hold no dump is no fault in a file that was searched to its end.
func diagnoseOrPass(incident *graph.Incident, options report.Options) (*reading, error) {
	result := &reading{Report: report.Analyze(incident, options), read: incident.Inputs}
	empty := len(incident.Processes) == 0
	for i, input := range incident.Inputs {
		if lost := input.Status == graph.Failed || input.Unread; lost && (input.Named || empty) {
			result.complaints = append(result.complaints, result.Inputs[i].Path+": "+result.Inputs[i].Message)
			result.unreadable = true
		}
	}
	if empty && result.unreadable {
		complainOfMany(result.complaints, "%d more files could not be read")
		return nil, exitBadInput
	}
	return result, nil
}

// readTargets leaves its progress showing, for the caller to go on with and to stop.
func readTargets(command *cobra.Command, live *liveFlags, targets []string) (*graph.Incident, *progress, error) {
	working := &progress{stop: func() {}}
	if !slices.Contains(targets, "-") || !isTerminal(os.Stdin) { // It would write over a dump that is being pasted.
		working = startProgress("reading dumps")
	}
	incident, err := live.read(command.Context(), targets, command.InOrStdin())
	if err != nil {
		return nil, working, err
	}
	for i := range incident.Inputs {
		if input := &incident.Inputs[i]; input.Named && input.Status == graph.Failed {
			input.Path = hidePasswords(input.Path) // A URL with a typo is a file that does not exist.
		}
	}
	return incident, working, nil
}

func diagnose(incident *graph.Incident, targets []string, options report.Options) (*reading, error) {
	result := &reading{Report: report.Analyze(incident, options), read: incident.Inputs}
	if len(incident.Processes) == 0 {
		complainOfNoDump(targets, result.Inputs)
		return nil, exitBadInput
	}
	for i, input := range incident.Inputs {
		if input.Named && (input.Status == graph.Skipped || input.Status == graph.Failed) {
			result.complaints = append(result.complaints, result.Inputs[i].Path+": "+result.Inputs[i].Message)
			result.unreadable = result.unreadable || input.Status == graph.Failed
		}
	}
	return result, nil
}

// status is called once the result is written, with the outcome of that. It tells of the named files
// that gave nothing, where they will be seen. An unreadable one outweighs a finding.
func (r *reading) status(outcome error) error {
	for _, complaint := range r.complaints {
		complain(complaint)
	}
	if r.unreadable && (outcome == nil || errors.Is(outcome, exitFinding)) {
		return exitBadInput
	}
	return outcome
}

func complainOfNoDump(paths []string, inputs []report.Input) {
	if len(inputs) == 0 {
		complain("there are no files to read in " + strings.Join(paths, ", "))
	}
	var messages []string
	for _, input := range inputs {
		messages = append(messages, input.Path+": "+input.Message)
	}
	complainOfMany(messages, "no dump in the other %d files either")
}

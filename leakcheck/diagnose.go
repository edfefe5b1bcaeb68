package leakcheck

import (
	"errors"
	"fmt"
	"strings"

	"taskdump/graph"
	"taskdump/report"
	"taskdump/report/render"
)

// maxStacks is how many distinct stacks a failure shows in full.
const maxStacks = 5

// diagnose analyses the leftovers as if they were all of the process.
func diagnose(p *graph.Process, left *graph.Snapshot) error {
	p.Name, p.Grouping = "goroutines left behind", nil
	p.Snapshots, p.Crash = []*graph.Snapshot{left}, &graph.Crash{Cause: graph.TestsLeftTasks}
	result := report.Analyze(&graph.Incident{Processes: []*graph.Process{p}}, report.Options{Detail: true})
	result.Processes[0].NotChecked = nil // They tell how to dump a running service.

	var text strings.Builder
	if err := render.Text(&text, result, render.TextOptions{All: true}); err != nil {
		return err
	}
	detail := result.Processes[0].Detail
	for _, stack := range detail.Stacks[:min(len(detail.Stacks), maxStacks)] {
		fmt.Fprintf(&text, "\n%d with this stack:\n", stack.Tasks)
		for i, index := range append(stack.Frames, stack.Creator...) {
			frame := detail.Frames[index]
			if i == len(stack.Frames) {
				frame.Function = "created by " + frame.Function
			}
			fmt.Fprintf(&text, "  %s\n      %s:%d\n", frame.Function, frame.File, frame.Line)
		}
	}
	return errors.New(text.String())
}

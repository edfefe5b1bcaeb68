package leakcheck

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report"
)

// maxStacks is how many distinct stacks a failure shows in full.
const maxStacks = 5

// diagnose analyses the leftovers as if they were all of the process. It does not use package render,
// whose terminal libraries would become requirements of the user's module.
func diagnose(p *graph.Process, left *graph.Snapshot) error {
	p.Snapshots, p.Crash = []*graph.Snapshot{left}, &graph.Crash{Cause: graph.TestsLeftTasks}
	result := report.Analyze(&graph.Incident{Processes: []*graph.Process{p}}, report.Options{Detail: true})

	var text strings.Builder
	fmt.Fprintf(&text, "goroutines left behind: %d\n", len(left.Tasks))
	for i := range result.Findings {
		writeFinding(&text, &result.Findings[i])
	}
	writeStacks(&text, result.Processes[0].Detail)
	return errors.New(text.String())
}

func writeFinding(text *strings.Builder, f *report.Finding) {
	fmt.Fprintf(text, "\n%s  %s  %s\n", strings.ToUpper(f.Severity.String()), f.Kind, f.Title)
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(text, "  %-8s%s\n", name, value)
		}
	}
	if f.Site.Function != "" {
		field("where", strings.TrimSuffix(fmt.Sprintf("%s:%d, %s", f.Site.File, f.Site.Line, f.Doing), ", "))
	}
	field("why", strings.Join(f.Why, "; "))
	field("so", f.So)
	field("fix", f.Fix)
}

func writeStacks(text *strings.Builder, detail *report.Detail) {
	for _, stack := range detail.Stacks[:min(len(detail.Stacks), maxStacks)] {
		fmt.Fprintf(text, "\n%d with this stack:\n", stack.Tasks)
		for i, index := range slices.Concat(stack.Frames, stack.Creator) {
			frame := detail.Frames[index]
			if i == len(stack.Frames) {
				frame.Function = "created by " + frame.Function
			}
			fmt.Fprintf(text, "  %s\n      %s:%d\n", frame.Function, frame.File, frame.Line)
		}
	}
	if more := len(detail.Stacks) - maxStacks; more > 0 {
		fmt.Fprintf(text, "\nOther stacks, not shown: %d\n", more)
	}
}

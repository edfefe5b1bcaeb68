package render

import (
	"cmp"
	"io"

	"taskdump/report"
)

// FindingsPprof is [Pprof] for a merged report, which keeps only the stack of each finding. Every
// finding has one sample in each of its services, with its tasks there, labelled by its id.
func FindingsPprof(w io.Writer, r *report.Report) error {
	samples := report.Report{Findings: r.Findings}
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.Fixed {
			continue
		}
		stack := f.Stack
		if len(stack) == 0 {
			stack = []report.Frame{f.Site}
		}
		frames, indexes := make([]report.DetailFrame, len(stack)), make([]int, len(stack))
		for j, frame := range stack {
			frames[j].Frame, indexes[j] = frame, j
		}
		for _, service := range f.Services {
			samples.Processes = append(samples.Processes, report.Process{
				Name:   cmp.Or(service.Name, "(no service)"),
				Groups: []report.Group{{Kind: string(f.Kind), State: "unknown", WaitsOn: cmp.Or(f.Doing, "unknown"), Holds: "unknown"}},
				Detail: &report.Detail{Frames: frames, Stacks: []report.Stack{{Tasks: max(service.Tasks, 1), Frames: indexes, CauseOf: []string{f.ID}}}},
			})
		}
	}
	return Pprof(w, &samples)
}

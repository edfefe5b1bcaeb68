package mcp

import (
	"context"

	"taskdump/report"
	"taskdump/report/dig"
)

const analyzeDescription = `Diagnose goroutine, thread and coroutine dumps, profiles and flight recordings: what is stuck, why, on which line, and what to do. Start here.
Formats are told by content, inside logs and archives too. Several dumps of one process are a series, which tells a leak from a queue; sub-folders are a fleet; one moment in two formats is joined. So name everything from one incident in one call.
The reply is JSON: root_cause, not_checked (unknown, not healthy, with the command that captures the evidence), incomplete_inputs, then a page of findings in rank order. tasks gives a finding's whole stacks.`

const (
	findingsSection  = "findings"
	processesSection = "processes"
	inputsSection    = "inputs"
)

// dumps is the argument that names an incident.
type dumps struct {
	Paths []string `json:"paths" jsonschema:"files, folders or archives, as list_files spells them"`
}

type analyzeArguments struct {
	dumps
	Section string `json:"section,omitempty" jsonschema:"what to list: findings (the default), processes with their counts and how their dumps were grouped, or inputs with how much of each file was read"`
	paging
}

type analyzeReply struct {
	overview
	Page      position       `json:"page"`
	Findings  []finding      `json:"findings,omitempty"`
	Processes []process      `json:"processes,omitempty"`
	Inputs    []report.Input `json:"inputs,omitempty"`
}

type finding struct {
	*report.Finding
	Stack []string `json:"stack,omitempty"` // the innermost frames; the tasks tool pages through the rest
}

// A process leaves its groups to the tasks tool.
type process struct {
	*report.Process
	Groups []report.Group `json:"groups,omitempty"`
}

func (s *service) analyze(ctx context.Context, in analyzeArguments) (string, error) {
	d, err := s.diagnose(ctx, in.Paths, false)
	if err != nil {
		return "", err
	}
	return fit(ctx, in.paging, 10, func(page dig.Page) (analyzeReply, error) {
		reply := analyzeReply{overview: d.overview}
		switch in.Section {
		case inputsSection:
			reply.Page, reply.Inputs = positionOf(page, len(d.Inputs), inputsSection), onPage(d.Inputs, page)
		case processesSection:
			reply.Page = positionOf(page, len(d.Processes), processesSection)
			for _, p := range onPage(d.Processes, page) {
				reply.Processes = append(reply.Processes, process{Process: &p})
			}
		default:
			reply.Page = positionOf(page, len(d.Findings), findingsSection)
			for _, f := range onPage(d.Findings, page) {
				shown := finding{Finding: &f}
				for _, frame := range onPage(f.Stack, dig.Page{Limit: framesAtOnce}) {
					shown.Stack = append(shown.Stack, formatFrame(frame))
				}
				if more := len(f.Stack) - framesAtOnce; more > 0 {
					shown.Stack = append(shown.Stack, andMore(more))
				}
				reply.Findings = append(reply.Findings, shown)
			}
		}
		return reply, nil
	})
}

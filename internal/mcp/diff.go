package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"taskdump/report"
	"taskdump/report/dig"
	"taskdump/report/stored"
)

const diffDescription = `Compare two dumps, folders or archives, or reports saved by taskdump analyze --format json: which findings are new, known, gone, or unconfirmed because the later side is cut, lacks evidence, or is fresh or idle, and which groups of tasks grew, shrank, appeared, went or stayed stuck.
Of a series it takes the newest snapshot, and of a fleet the sum. Lines are ignored, so the sides may be different builds.
The reply is JSON: the root cause of the later side and what was not checked there, then one page each of findings, groups and recorded waits.`

type diffArguments struct {
	Before string `json:"before" jsonschema:"the earlier file, folder or archive, as list_files spells it"`
	After  string `json:"after" jsonschema:"the later one"`
	All    bool   `json:"all,omitempty" jsonschema:"list the groups that are idle, or neither changed nor stuck, too"`

	SameProcess bool `json:"same_process,omitempty" jsonschema:"as --same-process: the user knows that both sides are one run of a process, so single tasks are followed even if the dumps cannot prove it"`
	paging
}

type diffReply struct {
	overview
	Notes    []string            `json:"notes,omitempty"`
	Before   dig.Side            `json:"before"`
	After    dig.Side            `json:"after"`
	Page     position            `json:"page"`
	Findings []dig.FindingChange `json:"findings"`
	Groups   []dig.GroupChange   `json:"groups"`
	Waits    []dig.WaitChange    `json:"waits,omitempty"`
}

func (s *service) diff(ctx context.Context, in diffArguments) (string, error) {
	before, err := s.side(ctx, in.Before)
	if err != nil {
		return "", fmt.Errorf("before: %w", err)
	}
	after, err := s.side(ctx, in.After)
	if err != nil {
		return "", fmt.Errorf("after: %w", err)
	}
	d := dig.Compare(before.Report, after.Report, dig.CompareOptions{SameProcess: in.SameProcess})
	groups := slices.DeleteFunc(d.Groups, func(g dig.GroupChange) bool { return !in.All && !g.Notable() })
	return fit(ctx, in.paging, 20, func(page dig.Page) (diffReply, error) {
		return diffReply{
			overview: after.overview, Notes: d.Notes, Before: d.Before, After: d.After,
			Page:     positionOf(page, max(len(d.Findings), len(groups), len(d.Waits)), "findings, groups and waits, side by side"),
			Findings: onPage(d.Findings, page), Groups: onPage(groups, page), Waits: onPage(d.Waits, page),
		}, nil
	})
}

// side takes a file that holds no dump for a saved report, if it is one.
func (s *service) side(ctx context.Context, path string) (*diagnosis, error) {
	d, err := s.diagnose(ctx, []string{path}, true)
	if !errors.As(err, new(noDump)) {
		return d, err
	}
	saved, savedErr := s.savedReport(path)
	switch {
	case savedErr != nil:
		return nil, fmt.Errorf("%w; as a saved report: %w", err, savedErr)
	case s.Options.Redact && !saved.Redacted:
		return nil, fmt.Errorf("%q is a report that is not redacted, and this server redacts; name its dumps", path)
	}
	saved = saved.WithoutDetail() // taskdump saves none, and its indexes would be taken on trust.
	return &diagnosis{saved, overviewOf(saved, func(int) bool { return false })}, nil
}

func (s *service) savedReport(path string) (*report.Report, error) {
	p, info, err := s.Folders.find(path)
	if err != nil {
		return nil, err
	} else if info.IsDir() {
		return nil, errors.New("it is a folder")
	}
	file, err := p.Open(".")
	if err != nil {
		return nil, cause(err)
	}
	defer file.Close()
	return stored.Decode(file)
}

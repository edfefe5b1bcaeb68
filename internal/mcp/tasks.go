package mcp

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"taskdump/report"
	"taskdump/report/dig"
)

const tasksDescription = `List the goroutines, threads and coroutines of the newest snapshot with their stacks, innermost frame first. Those with the same stack come together: the most tasks first, idle ones last.
A task must pass every filter. A pattern matches text that holds it as it stands, or as a regular expression. Where the dumps cannot show what a filter asks, notes says so.
The reply is JSON: the root cause and what was not checked, then a page of entries.`

// framesAtOnce is as deep as most stacks are.
const framesAtOnce = 64

type tasksArguments struct {
	dumps
	Finding        string   `json:"finding,omitempty" jsonschema:"only the tasks that the finding with this id blames or blocks"`
	States         []string `json:"states,omitempty" jsonschema:"only tasks in one of these states"`
	WaitsOn        []string `json:"waits_on,omitempty" jsonschema:"only tasks that wait on one of these"`
	Kinds          []string `json:"kinds,omitempty" jsonschema:"only tasks of one of these kinds"`
	Frames         []string `json:"frames,omitempty" jsonschema:"patterns that must each match a function or file:line in the stack; a name as a finding prints it will do"`
	Name           string   `json:"name,omitempty" jsonschema:"a pattern for the task's name"`
	Process        string   `json:"process,omitempty" jsonschema:"a pattern for the names of the processes of a fleet"`
	Labels         []string `json:"labels,omitempty" jsonschema:"profiler labels, key or key=value, that a goroutine must all have"`
	IDs            []string `json:"ids,omitempty" jsonschema:"only the tasks with these ids"`
	MinWaitSeconds int      `json:"min_wait_seconds,omitempty" jsonschema:"only tasks that have waited this long"`
	NoIdle         bool     `json:"no_idle,omitempty" jsonschema:"leave out tasks that wait for work, and the runtime's own"`
	Each           bool     `json:"each,omitempty" jsonschema:"list every single task under its stack; offset and limit then count tasks"`
	Recorded       bool     `json:"recorded,omitempty" jsonschema:"list the waits in recordings, traces and block or mutex profiles"`
	Sort           string   `json:"sort,omitempty" jsonschema:"put the most tasks (the default) or the longest wait first"`
	FrameOffset    int      `json:"frame_offset,omitempty" jsonschema:"skip this many innermost frames of each stack, to read on in a deep one"`
	paging
}

func (in *tasksArguments) query() (dig.Query, error) {
	q := dig.Query{Each: in.Each, Recorded: in.Recorded, ByWait: in.Sort == "wait", Filter: dig.Filter{
		Finding: in.Finding, States: in.States, WaitsOn: in.WaitsOn, Kinds: in.Kinds, Frames: in.Frames, Name: in.Name,
		Process: in.Process, Labels: in.Labels, MinWait: time.Duration(in.MinWaitSeconds) * time.Second, NoIdle: in.NoIdle,
	}}
	for _, text := range in.IDs {
		id, err := strconv.ParseUint(text, 0, 64)
		if err != nil {
			return q, fmt.Errorf("ids: %q is not a number; a finding's id goes in finding", text)
		}
		q.IDs = append(q.IDs, id)
	}
	return q, nil
}

type tasksReply struct {
	overview
	Notes    []string      `json:"notes,omitempty"`
	Recorded bool          `json:"recorded,omitzero"`
	Total    int           `json:"total"`
	Matched  int           `json:"matched"`
	Page     position      `json:"page"`
	Findings []dig.Finding `json:"findings,omitempty"`
	Entries  []entry       `json:"entries"`
}

type entry struct {
	*dig.Entry
	Frames  []string `json:"frames"`
	Creator []string `json:"creator,omitempty"`
}

func (s *service) tasks(ctx context.Context, in tasksArguments) (string, error) {
	q, err := in.query()
	if err != nil {
		return "", err
	}
	d, err := s.diagnose(ctx, in.Paths, true)
	if err != nil {
		return "", err
	}
	usualLimit := 10
	if in.Each {
		usualLimit = 100
	}
	return fit(ctx, in.paging, usualLimit, func(page dig.Page) (*tasksReply, error) {
		q.Page = page
		l, err := dig.Tasks(d.Report, q)
		if err != nil {
			return nil, err
		}
		reply := &tasksReply{
			overview: d.overview, Notes: l.Notes, Recorded: l.Recorded, Total: l.Total, Matched: l.Matched,
			Page: positionOf(page, l.Stacks, "stacks"), Findings: l.Findings, Entries: make([]entry, len(l.Entries)),
		}
		shown := 0
		for i := range l.Entries {
			e := &l.Entries[i]
			reply.Entries[i] = entry{e, window(e.Frames, in.FrameOffset), formatFrames(e.Creator)}
			shown += max(len(e.Tasks), 1)
		}
		if l.Each {
			reply.Page = positionOf(page, min(page.Offset+shown+l.More, l.Matched), "tasks")
		}
		return reply, nil
	})
}

// window returns part of a stack, and how to get the rest.
func window(frames []*report.DetailFrame, offset int) []string {
	shown := formatFrames(onPage(frames, dig.Page{Offset: offset, Limit: framesAtOnce}))
	if next := offset + framesAtOnce; next < len(frames) {
		shown = append(shown, fmt.Sprintf("%s: call again with frame_offset %d", andMore(len(frames)-next), next))
	}
	return shown
}

func formatFrames(frames []*report.DetailFrame) []string {
	lines := make([]string, len(frames))
	for i, frame := range frames {
		lines[i] = formatFrame(frame.Frame)
	}
	return lines
}

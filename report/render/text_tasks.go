package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fatih/color"

	"taskdump/report"
	"taskdump/report/dig"
	"taskdump/report/internal/words"
)

// Tasks writes a listing for a terminal. Frames and names are never cut or wrapped, so that they can
// be searched and copied.
func Tasks(w io.Writer, l *dig.Listing, options TextOptions) error {
	t := listing{page: newPage(options), Listing: l, all: options.All, frames: map[*report.DetailFrame]string{}}
	t.line(t.summary(), color.Bold)
	t.notes(l.Notes)
	t.gap()
	for _, f := range l.Findings[:t.first(len(l.Findings), maxHints)] {
		t.headline(strings.ToUpper(f.Severity.String()), tint(f.Severity), string(f.Kind), f.Title+" (id "+f.ID+")")
	}
	for i := range l.Entries {
		// A listing can be far larger than a report, so it is not held whole.
		t.gap()
		if _, err := io.WriteString(w, t.String()); err != nil {
			return err
		}
		t.Reset()
		t.entry(&l.Entries[i])
	}
	if t.gap(); l.More > 0 {
		noun := "more stack"
		if l.Each {
			noun = "more task"
		}
		t.line(fmt.Sprintf("%s (--all, or --offset %d)", words.Count(l.More, noun), l.Page.Offset+l.Page.Limit), color.Faint)
	}
	return t.finish(w)
}

type listing struct {
	*page
	*dig.Listing
	all    bool
	frames map[*report.DetailFrame]string // each is written many times
}

func (t listing) first(count, limit int) int { return text{all: t.all}.first(count, limit) }

func (p *page) notes(notes []string) {
	const label = "Note: "
	for _, note := range notes {
		p.hang(p.paint(label, color.FgYellow), len(label), note)
	}
}

func (t listing) summary() string {
	noun := "task"
	if t.Recorded {
		noun = "recorded wait"
	}
	summary := words.Count(t.Total, noun)
	switch {
	case t.Total == 0:
		return "No " + noun + "s to list."
	case t.Matched == 0:
		return "No match among " + summary + "."
	case t.Matched < t.Total:
		summary = words.Number(t.Matched) + " of " + summary
	}
	if summary += " · " + words.Count(t.Stacks, "stack"); t.Processes > 1 {
		summary += " · " + words.Count(t.Processes, "process")
	}
	return summary
}

func (t listing) entry(e *dig.Entry) {
	t.line(describeEntry(e), color.Bold)
	if t.Processes > 1 {
		t.verbatim("in", e.Process)
	}
	var parts []string
	if len(e.CauseOf) > 0 {
		parts = append(parts, "at fault in "+words.List(e.CauseOf, 5))
	}
	if len(e.VictimOf) > 0 {
		parts = append(parts, "blocked by "+words.List(e.VictimOf, 5))
	}
	t.field("finding", strings.Join(parts, "; "))
	t.members(e)
	shown := t.first(len(e.Labels), 5)
	for _, labels := range e.Labels[:shown] {
		t.verbatim("labels", labels.Text+" ("+words.Number(labels.Tasks)+")")
	}
	if more := len(e.Labels) - shown; more > 0 {
		t.field("labels", words.Count(more, "more set")+" (--all)")
	}
	t.stack(e.Frames, e.Site)
	if len(e.Creator) > 0 {
		t.WriteString(t.paint("  started by", color.Faint) + "\n")
		t.stack(e.Creator, nil)
	}
	if e.Site != nil {
		t.source(e.Source, e.Site.Line)
	}
}

func describeEntry(e *dig.Entry) string {
	if e.Delay != nil {
		parts := []string{words.Count(e.Count, "wait"), strings.Join(slices.Compact([]string{e.Delay.Event, e.WaitsOn}), ": ")}
		if e.Delay.Total > 0 {
			parts = append(parts, words.Duration(e.Delay.Total)+" in all")
		}
		if e.Delay.Max > 0 {
			parts = append(parts, "the longest "+words.Duration(e.Delay.Max))
		}
		return strings.Join(parts, " · ")
	}
	state := e.State
	if e.WaitsOn != "nothing" && e.WaitsOn != "unknown" {
		state += ": " + e.WaitsOn
	}
	if e.Object != "" {
		state += " (" + e.Object + ")"
	}
	parts := []string{words.Count(e.Count, e.Kind), state}
	switch {
	case e.MaxWaitSeconds == 0:
	case e.MinWaitSeconds == 0:
		parts = append(parts, "for up to "+seconds(e.MaxWaitSeconds))
	default:
		parts = append(parts, "for "+strings.Join(slices.Compact([]string{seconds(e.MinWaitSeconds), seconds(e.MaxWaitSeconds)}), " to "))
	}
	switch {
	case e.Holds == "carrier" && e.State == "blocked":
		parts = append(parts, "pinned")
	case e.Holds == "carrier" || e.Holds == "worker" || e.Holds == "thread" && e.Kind == "goroutine" && e.State != "running":
		parts = append(parts, "on a "+e.Holds)
	}
	if parts = append(parts, e.Marks...); e.Idle {
		parts = append(parts, "idle")
	}
	return strings.Join(parts, " · ")
}

func seconds(count int) string { return words.Duration(time.Duration(count) * time.Second) }

// verbatim is a field that is not wrapped.
func (t listing) verbatim(name, value string) {
	t.WriteString(t.paint(fmt.Sprintf("  %-*s", fieldIndent-2, name), color.Faint) + Plain(value) + "\n")
}

// members does not write #23 "name", as a dump does, or a listing that is saved among dumps would pass for one.
func (t listing) members(e *dig.Entry) {
	var names []string
	for _, task := range e.Tasks {
		name := task.Name
		if task.ID != 0 {
			name = strings.TrimSuffix(strconv.FormatUint(task.ID, 10)+" ("+task.Name+")", " ()")
		}
		if name = cmp.Or(name, "(no id)"); !t.Each {
			names = append(names, name)
			continue
		}
		if task.WaitSeconds > 0 {
			name += ", for " + seconds(task.WaitSeconds)
		}
		if task.Parent != 0 {
			name += ", started by " + strconv.FormatUint(task.Parent, 10)
		}
		if t.verbatim("task", name); task.Target != "" {
			t.verbatim("", task.Target)
		}
	}
	if more := e.Count - len(names); len(names) > 0 && more > 0 {
		t.verbatim("tasks", strings.Join(names, ", ")+" and "+words.Number(more)+" more")
	} else if len(names) > 0 {
		t.verbatim(words.Verb(len(names), "task", "tasks"), strings.Join(names, ", "))
	}
	if len(names) > 0 && e.Tasks[0].Target != "" {
		t.verbatim("", strconv.FormatUint(e.Tasks[0].ID, 10)+" "+e.Tasks[0].Target)
	}
}

// stack marks the site, and dims what is not the application's.
func (t listing) stack(frames []*report.DetailFrame, site *report.Frame) {
	for _, frame := range frames {
		if t.frames[frame] == "" {
			t.frames[frame] = t.frame(frame)
		}
		if site != nil && frame.Frame == *site {
			t.WriteString(t.paint("  > ", color.Bold))
			site = nil
		} else {
			t.WriteString("    ")
		}
		t.WriteString(t.frames[frame])
	}
}

func (t listing) frame(frame *report.DetailFrame) string {
	function, file := Plain(frame.Function), Plain(frame.File)
	if frame.Line > 0 && file == "" {
		file = "line " + strconv.Itoa(frame.Line)
	} else if frame.Line > 0 {
		file += ":" + strconv.Itoa(frame.Line)
	}
	if file != "" {
		file = "  " + t.paint(file, color.Faint)
	}
	if !frame.Application {
		function = t.paint(function, color.Faint)
	}
	return function + file + "\n"
}

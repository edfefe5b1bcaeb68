package render

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fatih/color"

	"taskdump/report"
	"taskdump/report/internal/words"
)

func (t text) findings() {
	alarms := len(t.Findings)
	if i := slices.IndexFunc(t.Findings, func(f report.Finding) bool { return f.Severity < report.Warning }); i >= 0 {
		alarms = i
	}
	if alarms == 0 {
		t.line("No fault found in what could be checked.", color.FgGreen)
		t.gap()
	}
	shown := slices.Concat(t.Findings[:t.first(alarms, maxFindings)], t.Findings[alarms:][:t.first(len(t.Findings)-alarms, maxHints)])
	for i := range shown {
		t.finding(&shown[i])
	}
	if more := len(t.Findings) - len(shown); more > 0 {
		t.line(words.Count(more, "more finding") + " (--all)")
		t.gap()
	}
}

func (t text) finding(f *report.Finding) {
	tint := map[report.Severity]color.Attribute{report.Critical: color.FgRed, report.Warning: color.FgYellow, report.Info: color.FgCyan}
	severity, kind := strings.ToUpper(f.Severity.String()), "  "+string(f.Kind)+"  "
	t.hang(t.paint(severity, tint[f.Severity], color.Bold)+kind, len(severity)+len(kind), f.Title, color.Bold)
	t.field("where", where(f))
	t.field("on", t.instances(f))
	t.field("why", strings.Join(f.Why, "; "))
	if f.Severity >= report.Warning || t.all {
		t.field("chain", strings.Join(f.Chain, " ← "))
		t.field("so", f.So)
		t.field("also", strings.Join(f.Symptoms, "; "))
		t.field("fix", f.Fix)
		t.field("basis", fmt.Sprintf("%s · id %s · taskdump explain %s", f.Basis, f.ID, f.Rule))
	}
	t.gap()
}

func (t text) field(name, value string) {
	if label := fmt.Sprintf("  %-8s", name); value != "" {
		t.hang(t.paint(label, color.Faint), len(label), value)
	}
}

func where(f *report.Finding) string {
	if f.Site.Function == "" {
		return ""
	}
	text := place(f.Site)
	if f.Doing != "" {
		text += ", " + f.Doing
	}
	if f.StartedAt != nil && (f.Kind == "leak" || f.Kind == "crash") {
		text += "; started by " + place(*f.StartedAt)
	}
	return text
}

// place returns "shop.Warehouse.reserve (Warehouse.java:41)".
func place(frame report.Frame) string {
	switch {
	case frame.File != "" && frame.Line > 0:
		return fmt.Sprintf("%s (%s:%d)", frame.Function, path.Base(frame.File), frame.Line)
	case frame.Line > 0:
		return fmt.Sprintf("%s (line %d)", frame.Function, frame.Line)
	}
	return frame.Function
}

func (t text) instances(f *report.Finding) string {
	if len(t.Processes) < 2 {
		return ""
	}
	names := make([]string, len(f.Instances))
	for i, instance := range f.Instances {
		names[i] = instance.Process
		if len(names) > 1 {
			names[i] += " (" + words.Number(instance.Tasks) + ")"
		}
	}
	text := fmt.Sprintf("%s: %d of %d processes", words.List(names, t.first(len(names), 5)), len(names), len(t.Processes))
	if f.Outlier {
		text += ", unlike " + words.Verb(len(names), "its", "their") + " siblings"
	}
	if len(names) > 1 {
		text += "; the figures here are the first one's"
	}
	return text
}

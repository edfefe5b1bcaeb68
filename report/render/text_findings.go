package render

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fatih/color"

	"taskdump/report"
	"taskdump/report/history"
	"taskdump/report/internal/words"
)

// sortFindings parts the warnings and criticals that are new from those that the baseline has, and from hints.
// It leaves out the muted ones.
func (t text) sortFindings() (fresh, known, hints []*report.Finding) {
	for i := range t.Findings {
		switch f := &t.Findings[i]; {
		case f.Fixed: // It gets a line among the changes.
		case f.Muted != "":
		case f.Severity < report.Warning:
			hints = append(hints, f)
		case f.Known:
			known = append(known, f)
		default:
			fresh = append(fresh, f)
		}
	}
	return fresh, known, hints
}

func (t text) muted() (muted []*report.Finding) {
	for i := range t.Findings {
		if f := &t.Findings[i]; f.Muted != "" && !f.Fixed {
			muted = append(muted, f)
		}
	}
	return muted
}

// DescribeUnusedMute says which mute matches nothing.
func DescribeUnusedMute(m report.UnusedMute) string {
	return fmt.Sprintf("The mute on line %d (%s) matches no finding.", m.Line, m.Match)
}

// An outline is what there is room to say of the findings, for text and Markdown alike.
type outline struct {
	verdict  report.Verdict
	findings []*report.Finding
	fixed    []history.Fault
	gone     []report.Gone
	hidden   int // the findings that there is no room for
}

func (t text) outline() outline {
	fresh, known, hints := t.sortFindings()
	fixed, muted := t.fixed(), t.muted()
	gone := slices.DeleteFunc(slices.Clone(t.Gone), func(g report.Gone) bool { return len(t.History.Of(g.ID)) > 0 })
	o := outline{
		verdict:  t.Verdict(),
		findings: slices.Concat(fresh[:t.first(len(fresh), maxFindings)], known[:t.first(len(known), maxFindings)], hints[:t.first(len(hints), maxHints)], muted),
		fixed:    fixed[:t.first(len(fixed), maxFindings)],
		gone:     gone[:t.first(len(gone), maxFindings)],
	}
	o.hidden = len(fresh) + len(known) + len(hints) + len(muted) + len(fixed) + len(gone) - len(o.findings) - len(o.fixed) - len(o.gone)
	slices.SortStableFunc(o.findings, func(a, b *report.Finding) int { return t.sectionOf(a).rank - t.sectionOf(b).rank })
	return o
}

func moreFindings(count int) string { return words.Count(count, "more finding") + " (--all)" }

// inFull reports whether a finding gets more than its place and evidence.
func (t text) inFull(f *report.Finding) bool {
	return t.all || f.Severity >= report.Warning && !f.Excused()
}

func (t text) findings() {
	o := t.outline()
	if o.verdict.Text != "" {
		t.line(o.verdict.Text, map[bool]color.Attribute{true: color.FgGreen, false: color.FgYellow}[o.verdict.Clear])
		t.gap()
	}
	for heading, f := range t.withHeadings(o.findings) {
		if heading != "" {
			t.line(heading, color.Bold, color.Underline)
			t.gap()
		}
		t.finding(f)
	}
	t.fixedLines(o.fixed)
	for _, f := range t.Unconfirmed[:t.first(len(t.Unconfirmed), maxFindings)] {
		t.headline("UNCONFIRMED", color.FgYellow, string(f.Kind), f.Title+" (id "+f.ID+")")
		if f.Doubt != nil {
			t.field("why", f.Doubt.Text)
		}
	}
	for _, gone := range o.gone {
		t.headline("GONE", color.FgGreen, string(gone.Kind), gone.Title+" (id "+gone.ID+")")
	}
	t.gap()
	if o.hidden > 0 {
		t.line(moreFindings(o.hidden))
		t.gap()
	}
	for _, unused := range t.UnusedMutes {
		t.line(DescribeUnusedMute(unused), color.FgYellow)
	}
	t.gap()
}

func tint(severity report.Severity) color.Attribute {
	return map[report.Severity]color.Attribute{report.Critical: color.FgRed, report.Warning: color.FgYellow, report.Info: color.FgCyan}[severity]
}

func (p *page) headline(status string, tint color.Attribute, kind, title string, attributes ...color.Attribute) {
	kind = "  " + Plain(kind) + "  "
	label, indent := p.paint(status, tint, color.Bold)+kind, len(status)+len(kind)
	if p.width-indent < leastLastWidth {
		p.WriteString(strings.TrimRight(label, " ") + "\n")
		label, indent = gutter, len(gutter)
	}
	p.hang(label, indent, title, attributes...)
}

// excuse returns the word that goes before the severity of a finding that fails no build.
func excuse(f *report.Finding) string {
	switch {
	case f.Muted != "":
		return "muted"
	case f.Known:
		return "known"
	}
	return ""
}

func (t text) finding(f *report.Finding) {
	if severity := strings.ToUpper(f.Severity.String()); excuse(f) != "" {
		t.headline(strings.ToUpper(excuse(f))+" "+severity, color.Faint, string(f.Kind), f.Title)
	} else {
		t.headline(severity, tint(f.Severity), string(f.Kind), f.Title, color.Bold)
	}
	t.field("where", where(f))
	if t.inFull(f) {
		t.source(f.Source, f.Site.Line)
	}
	for _, fact := range t.facts(f) {
		t.field(fact.name, fact.text)
	}
	if t.inFull(f) {
		t.field("basis", fmt.Sprintf("%s · id %s · taskdump explain %s", f.Basis, f.ID, f.Rule))
	}
	t.gap()
}

type fact struct{ name, text string }

func (t text) facts(f *report.Finding) []fact {
	facts := slices.Concat([]fact{{"muted", f.Muted}}, t.changes(f), []fact{{"via", strings.Join(f.Via, " → ")}, {"on", t.instances(f)}}, t.spread(f), []fact{{"why", strings.Join(f.Why, "; ")}})
	if t.inFull(f) {
		facts = append(facts, fact{"chain", strings.Join(f.Chain, " ← ")}, fact{"so", f.So}, fact{"also", strings.Join(f.Symptoms, "; ")}, fact{"fix", f.Fix})
	}
	return slices.DeleteFunc(facts, func(f fact) bool { return f.text == "" })
}

const fieldIndent = 10

func (p *page) field(name, value string) {
	if value != "" {
		p.hang(p.paint(fmt.Sprintf("  %-*s", fieldIndent-2, name), color.Faint), fieldIndent, value)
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
	if !t.manyProcesses() {
		return ""
	}
	instances, count, all := t.affected(f)
	names := make([]string, len(instances))
	for i, instance := range instances {
		names[i] = instance.Process
		if len(names) > 1 {
			names[i] += " (" + words.Number(instance.Tasks) + ")"
		}
	}
	listed := t.first(len(names), 5)
	text := words.List(names[:listed], listed)
	if count > listed {
		text = strings.Join(names[:listed], ", ") + " and " + words.Number(count-listed) + " more"
	}
	text += ": " + words.Number(count) + " of " + all
	if f.Outlier {
		text += ", unlike " + words.Verb(len(names), "its", "their") + " siblings"
	}
	if len(names) > 1 {
		text += "; the figures here are the first one's"
	}
	return text
}

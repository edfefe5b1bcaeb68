package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/fatih/color"

	"taskdump/report"
	"taskdump/report/dig"
	"taskdump/report/internal/words"
)

// Diff writes a comparison for a terminal: the findings, then the groups that changed or stayed stuck.
func Diff(w io.Writer, d *dig.Diff, options TextOptions) error {
	t := comparison{text{page: newPage(options), all: options.All}, d}
	t.side("before  ", d.Before, "")
	if since := d.After.Time.Sub(d.Before.Time); !d.Before.Time.IsZero() && !d.After.Time.IsZero() && since > 0 {
		t.side("after   ", d.After, words.Duration(since)+" later")
	} else {
		t.side("after   ", d.After, "")
	}
	t.gap()
	t.findingChanges()
	t.groupChanges()
	t.waitChanges()
	t.notes(d.Notes)
	return t.finish(w)
}

type comparison struct {
	text
	diff *dig.Diff
}

func (t comparison) side(label string, side dig.Side, when string) {
	parts := []string{side.Name, side.Release, side.Runtime}
	if side.Processes > 1 {
		parts = append(parts, words.Count(side.Processes, "process"))
	}
	if side.Tasks > 0 {
		parts = append(parts, words.Count(side.Tasks, "task"))
	}
	if side.Window > 0 {
		parts = append(parts, words.Duration(side.Window)+" recorded")
	}
	if when != "" {
		parts = append(parts, when)
	}
	t.hang(t.paint(label, color.Faint), len(label), joinDots(parts...), color.Bold)
}

func (t comparison) findingChanges() {
	findings := slices.DeleteFunc(slices.Clone(t.diff.Findings), func(f dig.FindingChange) bool { return f.Severity < report.Warning && f.Muted == "" && !t.all })
	switch {
	case len(t.diff.Findings) == 0:
		t.line("No fault found on either side, in what could be checked.", color.FgGreen)
	case len(findings) == 0:
		t.line("No fault is proved on either side. Worth a look: " + t.diff.Findings[0].Title + ".")
	}
	shown := t.first(len(findings), maxFindings)
	for _, f := range findings[:shown] {
		status, hue := strings.ToUpper(string(f.Change)+" "+f.Severity.String()), tint(f.Severity)
		switch f.Change {
		case dig.Gone:
			status, hue = "GONE", color.FgGreen
		case dig.Unconfirmed:
			status, hue = "UNCONFIRMED", color.FgYellow
		case dig.Known:
			status = strings.ToUpper("still " + f.Severity.String())
		}
		if f.Muted != "" {
			status, hue = "MUTED "+status, color.Faint
		}
		t.headline(status, hue, string(f.Kind), f.Title, color.Bold)
		t.field("muted", f.Muted)
		if f.Site.Function != "" {
			t.field("where", place(f.Site))
		}
		t.source(f.Source, f.Site.Line)
		if f.Doubt != nil {
			t.field("why", "it is not found again, but "+f.Doubt.Text)
		}
		if f.Before+f.After > 0 && f.Change != dig.Unconfirmed {
			t.field("tasks", words.Series([]int{f.Before, f.After})+" · id "+f.ID)
		} else {
			t.field("id", f.ID)
		}
		t.gap()
	}
	if more := len(findings) - shown; more > 0 {
		t.line(moreFindings(more))
	}
	t.gap()
}

func (t comparison) groupChanges() {
	if len(t.diff.Groups) == 0 {
		return
	}
	rows := slices.DeleteFunc(slices.Clone(t.diff.Groups), func(g dig.GroupChange) bool { return !g.Notable() && !t.all })
	idle := 0
	for i := range t.diff.Groups {
		if g := &t.diff.Groups[i]; g.Idle && !g.Notable() && !t.all {
			idle++
		}
	}
	unchanged, smaller := len(t.diff.Groups)-len(rows)-idle, len(rows)-t.first(len(rows), 2*maxRows)
	rows = rows[:len(rows)-smaller]
	number := func(title string, spare bool, count func(*dig.GroupChange) int) column {
		return columnOf(rows, column{title: title, numeric: true, spare: spare}, func(g *dig.GroupChange) string { return words.Number(count(g)) })
	}
	g := grid{columns: []column{
		columnOf(rows, column{title: "CHANGE"}, describeChange),
		number("BEFORE", true, func(g *dig.GroupChange) int { return g.Before }),
		number("AFTER", false, func(g *dig.GroupChange) int { return g.After }),
	}}
	if t.diff.Followed > 0 {
		g.columns = append(g.columns, number("STAYED", true, func(g *dig.GroupChange) int { return *g.Stayed }))
	}
	g.columns = append(g.columns,
		columnOf(rows, column{title: "WAITS ON", spare: true}, func(g *dig.GroupChange) string {
			if g.Idle {
				return g.WaitsOn + ", idle"
			}
			return g.WaitsOn
		}),
		columnOf(rows, column{title: "WHERE"}, func(g *dig.GroupChange) string { return site(&report.Group{Site: g.Site, Unstarted: g.Unstarted}) }),
	)
	var hidden []string
	if smaller += t.diff.MoreGroups; smaller > 0 {
		hidden = append(hidden, words.Count(smaller, "smaller group"))
	}
	if unchanged > 0 {
		hidden = append(hidden, words.Count(unchanged, "unchanged group"))
	}
	if idle > 0 {
		hidden = append(hidden, words.Count(idle, "idle or runtime group"))
	}
	if len(hidden) > 0 {
		g.hidden = fmt.Sprintf("%s %s hidden (--all)", words.List(hidden, len(hidden)), words.Verb(smaller+unchanged+idle, "is", "are"))
	}
	if len(rows) == 0 {
		t.line("No group that is at work grew, shrank, appeared or went.")
	}
	if t.grid(g); t.diff.Followed > 0 && len(rows) > 0 {
		t.line("STAYED counts tasks with the same id and stack on both sides.", color.Faint)
	}
	t.gap()
}

func describeChange(g *dig.GroupChange) string {
	switch {
	case g.Change == dig.Same && g.Stuck:
		return "stuck"
	case g.Change == dig.Same && g.Notable():
		return "stayed"
	case g.Stuck:
		return string(g.Change) + ", stuck"
	}
	return string(g.Change)
}

func (t comparison) waitChanges() {
	rows := t.diff.Waits[:t.first(len(t.diff.Waits), maxRows)]
	total := func(title string, spare bool, of func(*dig.WaitChange) time.Duration) column {
		return columnOf(rows, column{title: title, numeric: true, spare: spare}, func(w *dig.WaitChange) string {
			if of(w) == 0 {
				return "0"
			}
			return words.Duration(of(w))
		})
	}
	g := grid{columns: []column{
		columnOf(rows, column{title: "CHANGE"}, func(w *dig.WaitChange) string { return string(w.Change) }),
		total("BEFORE", true, func(w *dig.WaitChange) time.Duration { return w.Before }),
		total("AFTER", false, func(w *dig.WaitChange) time.Duration { return w.After }),
		columnOf(rows, column{title: "RECORDED AS", spare: true}, func(w *dig.WaitChange) string { return w.Event }),
		columnOf(rows, column{title: "WHERE"}, func(w *dig.WaitChange) string { return site(&report.Group{Site: w.Site}) }),
	}}
	if more := len(t.diff.Waits) - len(rows) + t.diff.MoreWaits; more > 0 {
		g.hidden = fmt.Sprintf("%s %s hidden (--all)", words.Count(more, "smaller change"), words.Verb(more, "is", "are"))
	}
	t.grid(g)
	t.gap()
}

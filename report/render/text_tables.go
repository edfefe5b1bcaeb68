package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"taskdump/report"
	"taskdump/report/internal/words"
)

func (t text) groups(p *report.Process) grid {
	rows := slices.DeleteFunc(slices.Clone(p.Groups), func(g report.Group) bool { return g.Idle && !t.all })
	idle := 0
	for _, g := range p.Groups {
		if g.Idle && !t.all {
			idle += g.Tasks
		}
	}
	rest := rows[t.first(len(rows), maxRows):]
	rows = rows[:len(rows)-len(rest)]
	columns := []column{
		columnOf(rows, column{title: "TASKS", numeric: true}, func(g *report.Group) string { return words.Number(g.Tasks) }),
		columnOf(rows, column{title: "TREND", spare: true}, func(g *report.Group) string { return sparkline(g.Counts) }),
		columnOf(rows, column{title: "STATE"}, func(g *report.Group) string { return g.State }),
		columnOf(rows, column{title: "WAITS ON", spare: true}, func(g *report.Group) string { return g.WaitsOn }),
		columnOf(rows, column{title: "HOLDS A THREAD", spare: true}, holds),
		columnOf(rows, column{title: "CPU", numeric: true, spare: true}, cpu),
		columnOf(rows, column{title: "WHERE"}, site),
	}
	// A column in which no row has anything to say is left out.
	columns = slices.DeleteFunc(columns, func(c column) bool {
		return c.spare && !slices.ContainsFunc(c.cells, func(cell string) bool { return cell != "" && cell != "no" })
	})
	var hidden []string
	if len(rest) > 0 {
		hidden = append(hidden, words.Count(len(rest), "smaller group"))
	}
	if idle > 0 {
		hidden = append(hidden, words.Count(idle, "idle or runtime task"))
	}
	if len(hidden) == 0 {
		return grid{columns: columns}
	}
	return grid{columns, fmt.Sprintf("%s %s hidden (--all)", words.List(hidden, 2), words.Verb(idle+len(rest), "is", "are"))}
}

func holds(g *report.Group) string {
	switch g.Holds {
	case "nothing":
		return "no"
	case "unknown":
		return g.Holds
	case "thread":
		return "yes"
	case "carrier":
		if g.State == "blocked" {
			return "yes, pinned"
		}
	}
	return "yes, a " + g.Holds
}

// cpu gives a group's share of a CPU over a series, or else the time that its threads have used.
func cpu(g *report.Group) string {
	switch {
	case g.CPUShare > 0:
		return words.Percent(g.CPUShare)
	case g.CPUSeconds > 0:
		return words.Duration(time.Duration(g.CPUSeconds * float64(time.Second)))
	}
	return ""
}

func site(g *report.Group) string {
	switch {
	case g.Site != nil && g.Site.Line > 0:
		return fmt.Sprintf("%s:%d", g.Site.Function, g.Site.Line)
	case g.Site != nil:
		return g.Site.Function
	case g.Unstarted:
		return "(not yet started)"
	}
	return "(no stack)"
}

// sparkline draws counts from zero to their highest, with at most eight bars.
func sparkline(counts []int) string {
	if len(counts) == 0 {
		return ""
	}
	bars := []rune("▁▂▃▄▅▆▇█")
	highest := max(slices.Max(counts), 1)
	if slices.Min(counts) == highest {
		highest *= 2 // A flat line stands at half height, not like a full pool.
	}
	shown := min(len(counts), len(bars))
	var line strings.Builder
	for i := range shown {
		line.WriteRune(bars[counts[i*(len(counts)-1)/max(shown-1, 1)]*(len(bars)-1)/highest])
	}
	return line.String()
}

func (t text) processes() grid {
	if t.Fleet != nil {
		return t.services()
	}
	rows := slices.Clone(t.Processes)
	slices.SortStableFunc(rows, func(a, b report.Process) int { return b.Tasks - a.Tasks })
	rows = rows[:t.first(len(rows), maxRows)]
	number := func(title string, spare bool, count func(*report.Process) int) column {
		return columnOf(rows, column{title: title, numeric: true, spare: spare}, func(p *report.Process) string { return words.Number(count(p)) })
	}
	g := grid{columns: []column{
		number("TASKS", false, func(p *report.Process) int { return p.Tasks }),
		number("RUNNING", true, func(p *report.Process) int { return p.States.Running }),
		number("RUNNABLE", true, func(p *report.Process) int { return p.States.Runnable }),
		number("WAITING", true, func(p *report.Process) int { return p.States.Waiting }),
		number("BLOCKED", false, func(p *report.Process) int { return p.States.Blocked }),
		number("HOLD A THREAD", true, func(p *report.Process) int { return p.Holds.Thread + p.Holds.Worker + p.Holds.Carrier }),
		number("DUMPS", true, func(p *report.Process) int { return len(p.Snapshots) + len(p.Recordings) }),
		columnOf(rows, column{title: "PROCESS"}, func(p *report.Process) string { return p.Name }),
	}}
	if more := len(t.Processes) - len(rows); more > 0 {
		g.hidden = words.Count(more, "smaller process") + " hidden (--all)"
	}
	return g
}

func (t text) fleet() {
	t.grid(t.processes())
	t.gap()
	if !t.all && t.Fleet == nil {
		var grouping []string
		for i := range t.Processes {
			for _, sentence := range t.Processes[i].Grouping {
				if len(grouping) < 2 && !slices.Contains(grouping, sentence) {
					grouping = append(grouping, sentence)
				}
			}
		}
		t.labelled("Grouping: ", grouping)
		t.gap()
	}
}

package render

import (
	"strings"

	"taskdump/report/history"
	"taskdump/report/internal/words"
)

func (m markdown) fixedList(fixed []history.Fault) {
	var items []string
	for i := range fixed {
		items = append(items, "- "+prose(capital(string(fixed[i].Kind))+" in "+describeFixed(&fixed[i]))+" ("+code(fixed[i].ID)+")")
	}
	if len(items) > 0 {
		m.block("## " + changeHeading(history.Fixed))
		m.block(items...)
	}
}

func (m markdown) unconfirmedList() {
	var items []string
	for _, f := range m.Unconfirmed[:m.first(len(m.Unconfirmed), maxFindings)] {
		sentence := capital(string(f.Kind)) + ": " + f.Title
		if f.Doubt != nil {
			sentence = joinClauses(sentence, f.Doubt.Text)
		}
		items = append(items, "- "+prose(sentence)+" ("+code(f.ID)+")")
	}
	if len(items) > 0 {
		m.block("### In the baseline, and not shown to be gone")
		m.block(items...)
	}
}

// changesTable gives the tasks per instance by day, with the instances that had them.
func (m markdown) changesTable() {
	if !m.History.HasPast() {
		return
	}
	rows := m.History.Faults[:m.first(len(m.History.Faults), maxRows)]
	g := grid{columns: []column{
		columnOf(rows, column{title: "CHANGE"}, func(f *history.Fault) string { return strings.ToLower(f.Change.Heading()) }),
		columnOf(rows, column{title: "FAULT"}, func(f *history.Fault) string { return f.Severity.String() + " " + string(f.Kind) }),
	}}
	days := m.History.Days()
	for _, day := range days[len(days)-m.first(len(days), maxDays):] {
		g.columns = append(g.columns, columnOf(rows, column{title: code(day), numeric: true}, func(f *history.Fault) string { return f.On(day) }))
	}
	g.columns = append(g.columns, columnOf(rows, column{title: "WHERE"}, (*history.Fault).Where))
	if more := len(m.History.Faults) - len(rows); more > 0 {
		g.hidden = words.Count(more, "more row") + " (--all)"
	}
	m.grid(g)
	m.block("Each day shows the tasks per instance, and how many of the dumped instances had the fault.")
}

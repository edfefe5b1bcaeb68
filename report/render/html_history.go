package render

import (
	"html/template"
	"slices"
	"strings"

	"taskdump/report"
	"taskdump/report/history"
	"taskdump/report/internal/words"
)

const maxDayColumns = 14

// HistoryLinks says where the rows of a history lead. A nil function, or an empty address, makes no link.
type HistoryLinks struct {
	Fault   func(*history.Fault) string
	Service func(name string) string
}

// HistoryHTML returns the section of the HTML report that says what changed, for a page that has [HTMLStyle].
func HistoryHTML(h *history.History, links HistoryLinks) (template.HTML, error) {
	return fragment("changes", changesView{h, links})
}

// A changesView is what the template "changes" sees.
type changesView struct {
	*history.History
	links HistoryLinks
}

// Changes links each row to its finding's card, which a fixed one lacks.
func (p *htmlPage) Changes() changesView {
	return changesView{p.History, HistoryLinks{Fault: func(f *history.Fault) string {
		if slices.ContainsFunc(p.Findings, func(own report.Finding) bool { return own.ID == f.ID && !own.Fixed }) {
			return "#finding-" + f.ID
		}
		return ""
	}}}
}

// A changeRow is one fault in one service.
type changeRow struct {
	*history.Fault
	URL, ServiceURL string
	Bars            []dayBar
}

// A dayBar is one day of a row. Height is in percent of the row's highest day.
type dayBar struct {
	history.Count
	Height int
}

// Row scales the bars by the tasks per instance, or by the instances for a fault that has no tasks.
func (v changesView) Row(f history.Fault) changeRow {
	row := changeRow{Fault: &f}
	if v.links.Fault != nil {
		row.URL = v.links.Fault(&f)
	}
	if v.links.Service != nil {
		row.ServiceURL = v.links.Service(f.Service)
	}
	days := f.Days[max(len(f.Days)-maxDayColumns, 0):]
	size := func(c history.Count) int { return max(c.Tasks, min(c.Instances, 1)) }
	highest := 1
	for _, c := range days {
		highest = max(highest, size(c))
	}
	const lowestBar = 4
	for _, c := range days {
		row.Bars = append(row.Bars, dayBar{c, max(100*size(c)/highest, lowestBar)})
	}
	return row
}

// Top is where the bar begins, from above.
func (b dayBar) Top() int { return 100 - b.Height }

// Tint returns the class that colours a change.
func (changesView) Tint(c history.Change) string {
	return map[history.Change]string{history.New: "critical", history.Worse: "critical", history.Steady: "neutral", history.Unconfirmed: "warning", history.Fixed: "ok"}[c]
}

// onLiveInstances returns the finding with the instances that the text report names.
func (p *htmlPage) onLiveInstances(f *report.Finding) *report.Finding {
	live := *f
	live.Instances, live.InstanceCount, _ = p.wording.affected(f)
	live.Services = p.wording.servicesOf(f)
	return &live
}

// A cardPast is what a finding's card says of its history.
type cardPast struct {
	Badge string
	Facts []cardFact
}

type cardFact struct{ Name, Text string }

func (p *htmlPage) pastOf(f *report.Finding) (past cardPast) {
	if p.History.HasPast() && f.Severity >= report.Warning {
		past.Badge = strings.ToLower(f.Change.Heading())
	}
	for _, fact := range p.wording.changes(f) {
		if fact.text != "" && fact.name != "by day" { // The section above draws those.
			past.Facts = append(past.Facts, cardFact{capital(fact.name), fact.text})
		}
	}
	if p.History.HasPast() {
		_, count, of := p.wording.affected(f)
		past.Facts = append(past.Facts, cardFact{"Share", words.Number(count) + " of " + of})
	}
	if release := p.FirstReleases[f.ID]; release != "" {
		past.Facts = append(past.Facts, cardFact{"Since", (&history.Fault{FirstRelease: release}).Since()})
	}
	return past
}

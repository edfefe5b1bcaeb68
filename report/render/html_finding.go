package render

import (
	"net/url"
	"slices"
	"strconv"
	"sync"

	"taskdump/report"
	"taskdump/report/internal/words"
)

// A findingCard is a finding as the page shows it.
type findingCard struct {
	*report.Finding
	Open    bool
	InFleet bool
	History string
	Past    cardPast

	Runs  []frameRun
	Views []Link // of its worst instance
	On    []instanceLink
}

// A frameRun is a stretch of a stack that is either shown or folded.
type frameRun struct {
	Frames []report.Frame
	Folded bool
}

type instanceLink struct {
	report.Instance
	URL string // empty if the report does not hold the process
}

// An indexedProcess answers what the cards ask of a process.
type indexedProcess struct {
	*report.Process
	place string // in a link; empty for the only process
	facts func() detailFacts
}

type detailFacts struct {
	application map[string]bool // by function
	involved    map[string]bool // by the id of a finding: whether some tasks are its cause or its victims
}

func indexProcesses(r *report.Report) map[string]indexedProcess {
	byName := make(map[string]indexedProcess, len(r.Processes))
	for i := range slices.Backward(r.Processes) {
		p := &r.Processes[i]
		place := ""
		if len(r.Processes) > 1 {
			place = strconv.Itoa(i)
		}
		byName[p.Name] = indexedProcess{p, place, sync.OnceValue(func() detailFacts { return factsOf(p.Detail) })}
	}
	return byName
}

func factsOf(detail *report.Detail) detailFacts {
	if detail == nil {
		return detailFacts{}
	}
	facts := detailFacts{map[string]bool{}, map[string]bool{}}
	for _, frame := range detail.Frames {
		if frame.Application {
			facts.application[frame.Function] = true
		}
	}
	for i := range detail.Stacks {
		for _, id := range slices.Concat(detail.Stacks[i].CauseOf, detail.Stacks[i].VictimOf) {
			facts.involved[id] = true
		}
	}
	return facts
}

func newFindingCard(f *report.Finding, processes map[string]indexedProcess) findingCard {
	card := findingCard{Finding: f}
	var application map[string]bool
	for i, instance := range f.Instances[:min(len(f.Instances), maxInstances)] {
		link := instanceLink{Instance: instance}
		if p, ok := processes[instance.Process]; ok {
			views := p.viewsOf(f)
			if len(views) > 0 {
				link.URL = views[0].URL
			}
			if i == 0 {
				card.Views, application = views, p.facts().application
			}
		}
		card.On = append(card.On, link)
	}
	for _, frame := range f.Stack {
		folded := !application[frame.Function] && frame != f.Site
		if last := len(card.Runs) - 1; last < 0 || card.Runs[last].Folded != folded {
			card.Runs = append(card.Runs, frameRun{Folded: folded})
		}
		run := &card.Runs[len(card.Runs)-1]
		run.Frames = append(run.Frames, frame)
	}
	return card
}

// viewsOf returns links to the views that show more of a finding.
func (p indexedProcess) viewsOf(f *report.Finding) []Link {
	var links []Link
	add := func(text, view, key, value string) {
		query := url.Values{}
		if p.place != "" {
			query.Set("process", p.place)
		}
		if value != "" {
			query.Set(key, value)
		}
		if len(query) > 0 {
			view += "?" + query.Encode()
		}
		links = append(links, Link{text, "#" + view})
	}
	switch {
	case p.facts().involved[f.ID]:
		add("Tasks", "tasks", "finding", f.ID)
		add("Waits", "waits", "finding", f.ID)
		add("Flame graph", "flame", "finding", f.ID)
	case len(p.Groups) > 0:
		add("All tasks", "tasks", "", "")
	}
	if p.Detail == nil {
		return links
	}
	if slices.ContainsFunc(p.Detail.Recorded, func(w report.RecordedWait) bool { return w.Site != nil && w.Site.Function == f.Site.Function }) {
		add("Recorded waits", "recorded", "q", f.Site.Function)
	}
	if f.Kind == "pinning" && len(p.Detail.Pins) > 0 {
		add("Pins over time", "time", "", "")
	}
	return links
}

// Spread counts the processes that have the fault, listed or not.
func (c findingCard) Spread() int { return max(c.InstanceCount, len(c.Instances)) }

// Starter returns where the tasks were started, if that helps to fix the fault.
func (c findingCard) Starter() *report.Frame {
	if c.Kind == "leak" || c.Kind == "crash" {
		return c.StartedAt
	}
	return nil
}

// Pace returns how fast the count grows, if the dumps carry times.
func (c findingCard) Pace() string {
	if c.Growth.PerMinute <= 0 {
		return ""
	}
	return "growing by " + words.Decimal(c.Growth.PerMinute) + " a minute"
}

package render

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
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
	worst *indexedProcess // nil if the report does not hold it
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
	application map[string]bool   // by function
	involved    map[string]bool   // by the id of a finding: whether some tasks are its cause or its victims
	drawn       map[string]bool   // the same for whether it has a picture of waits
	events      map[string]string // the same for the event that most of its recorded evidence is of
	named       map[string][]int  // the tasks that findings name
}

func indexProcesses(r *report.Report) []indexedProcess {
	described := map[string][]*report.Finding{}
	for i := range r.Findings {
		if f := &r.Findings[i]; len(f.Instances) > 0 {
			described[f.Instances[0].Process] = append(described[f.Instances[0].Process], f)
		}
	}
	indexed := make([]indexedProcess, len(r.Processes))
	for i := range r.Processes {
		p := &r.Processes[i]
		place := ""
		if len(r.Processes) > 1 {
			place = strconv.Itoa(i)
		}
		indexed[i] = indexedProcess{p, place, sync.OnceValue(func() detailFacts { return factsOf(p.Detail, described[p.Name]) })}
	}
	return indexed
}

func factsOf(detail *report.Detail, described []*report.Finding) detailFacts {
	if detail == nil {
		return detailFacts{}
	}
	facts := detailFacts{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]string{}, namedTasks(&detail.Tasks, described)}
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
	for _, g := range detail.Graphs {
		facts.drawn[g.Finding] = true
	}
	for _, wait := range slices.Backward(detail.Recorded) {
		for _, id := range wait.EvidenceOf {
			facts.events[id] = wait.Event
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
				card.worst, card.Views, application = &p, views, p.facts().application
			}
		}
		card.On = append(card.On, link)
	}
	card.Runs = foldStack(f, application)
	return card
}

// maxShownFrames keeps the links below a deep stack of a server's own code on the screen.
const maxShownFrames = 8

// foldStack shows the site and the innermost of the application's frames.
func foldStack(f *report.Finding, application map[string]bool) (runs []frameRun) {
	shown := 0
	for _, frame := range f.Stack {
		folded := frame != f.Site && (!application[frame.Function] || shown >= maxShownFrames)
		if !folded {
			shown++
		}
		if len(runs) == 0 || runs[len(runs)-1].Folded != folded {
			runs = append(runs, frameRun{Folded: folded})
		}
		run := &runs[len(runs)-1]
		run.Frames = append(run.Frames, frame)
	}
	return runs
}

// linkTo returns the address of one of the process's views, with pairs of a choice and its value.
func (p indexedProcess) linkTo(view string, choices ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(append(choices, "process", p.place), 2) {
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return strings.TrimSuffix("#"+view+"?"+query.Encode(), "?")
}

// viewsOf returns links to the views that show more of a finding.
func (p indexedProcess) viewsOf(f *report.Finding) []Link {
	var links []Link
	add := func(text, view string, choices ...string) {
		links = append(links, Link{text, p.linkTo(view, choices...)})
	}
	switch facts := p.facts(); {
	case facts.involved[f.ID]:
		if add("Tasks", "tasks", "finding", f.ID); facts.drawn[f.ID] {
			add("Waits", "waits", "finding", f.ID)
		}
		add("Flame graph", "flame", "finding", f.ID)
	case len(p.Groups) > 0:
		add("All tasks", "tasks")
	}
	if p.Detail == nil {
		return links
	}
	atSite := func(w report.RecordedWait) bool { return w.Site != nil && w.Site.Function == f.Site.Function }
	if event := p.facts().events[f.ID]; event != "" {
		add("Recorded waits", "recorded", "finding", f.ID, "event", event)
	} else if i := slices.IndexFunc(p.Detail.Recorded, atSite); i >= 0 {
		add("Recorded waits", "recorded", "function", f.Site.Function, "event", p.Detail.Recorded[i].Event)
	}
	if f.Kind == "pinning" && len(p.Detail.Pins) > 0 {
		add("Pins over time", "time")
	} else if (f.Growth != nil || f.Over != nil) && len(p.Snapshots) > 1 {
		add("Over time", "time")
	}
	return links
}

// Sentence splits one of the finding's sentences at the names of tasks, which become links.
func (c findingCard) Sentence(text string) []sentencePart {
	return splitSentence(text, func(name string) string {
		if c.worst == nil || c.worst.facts().named[name] == nil {
			return ""
		}
		return c.worst.linkTo("tasks", "list", "tasks", "q", name)
	})
}

// Sentences is [findingCard.Sentence] for several.
func (c findingCard) Sentences(texts []string) [][]sentencePart {
	all := make([][]sentencePart, len(texts))
	for i, text := range texts {
		all[i] = c.Sentence(text)
	}
	return all
}

// Name returns a frame in the parts between which a line may break.
func (c findingCard) Name(frame report.Frame) codeName {
	if c.worst == nil {
		return codeNameOf(frame, "")
	}
	return codeNameOf(frame, c.worst.Runtime)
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

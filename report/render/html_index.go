package render

import (
	"cmp"
	"maps"
	"slices"

	"taskdump/graph"
	"taskdump/report"
	"taskdump/report/dig"
)

// The types here are what the page's script reads first; web/script/types.d.ts describes them there.

// An indexEntry is a process in the list of all.
type indexEntry struct {
	Name     string           `json:"name"`
	Runtime  string           `json:"runtime"`
	Tasks    int              `json:"tasks"`
	Counts   []int            `json:"counts"`
	States   report.States    `json:"states"`
	Findings []processFinding `json:"findings"`
	Views    []string         `json:"views"` // those that it has something for
}

type processFinding struct {
	ID       string          `json:"id"`
	Severity report.Severity `json:"severity"`
}

type findingLabel struct {
	ID    string      `json:"id"`
	Kind  report.Kind `json:"kind"`
	Title string      `json:"title"`
	So    string      `json:"so"`
	Site  string      `json:"site"` // its function

	// The figures of a finding are those of its worst process.
	Process string `json:"process"`
	Over    []int  `json:"over,omitempty"` // the tasks of a fault that has ended, over the series
}

type pageIndex struct {
	Processes []indexEntry   `json:"processes"`
	Findings  []findingLabel `json:"findings"`
	First     map[string]int `json:"first"` // by view, the process to show until another is chosen

	// A merged report has some processes only by name, as instances of its findings, and only counts others.
	Named    []indexEntry `json:"named"`
	Unlisted int          `json:"unlisted"`

	// What the search knows of the ways in which dumps and findings are written.
	Rewrites      []dig.Rewrite `json:"rewrites"`
	RuntimeStates []string      `json:"runtime_states"`
}

// A processView is a tab that a script draws for one process at a time.
type processView struct {
	ID, Name string
	has      func(*report.Process) bool
}

func processViews() []processView {
	hasStacks := func(p *report.Process) bool { return p.Detail != nil && len(p.Detail.Stacks) > 0 }
	waits := func(g report.Group) bool { return !g.Idle && g.State != "running" }
	return []processView{
		{"waits", "Waits", func(p *report.Process) bool {
			return hasStacks(p) && (len(p.Detail.Graphs) > 0 || slices.ContainsFunc(p.Groups, waits))
		}},
		{"flame", "Flame graph", hasStacks},
		{"time", "Over time", func(p *report.Process) bool { return len(p.Snapshots) > 1 || p.Detail != nil && len(p.Detail.Pins) > 0 }},
		{"tasks", "Tasks", func(p *report.Process) bool { return len(p.Groups) > 0 }},
		{"recorded", "Recorded waits", func(p *report.Process) bool { return p.Detail != nil && len(p.Detail.Recorded) > 0 }},
	}
}

func (p *htmlPage) index() pageIndex {
	index := pageIndex{
		Processes: make([]indexEntry, len(p.Processes)), Findings: make([]findingLabel, len(p.Findings)), Named: []indexEntry{},
		Rewrites: dig.Rewrites(), RuntimeStates: graph.RuntimeStateNames(),
	}
	found, rank := map[string][]processFinding{}, map[string]int{}
	for i := range p.Findings {
		f := &p.Findings[i]
		index.Findings[i] = findingLabel{ID: f.ID, Kind: f.Kind, Title: f.Title, So: f.So, Site: f.Site.Function}
		if f.Over != nil {
			index.Findings[i].Over = f.Over.Counts
		}
		for _, instance := range f.Instances {
			index.Findings[i].Process = cmp.Or(index.Findings[i].Process, instance.Process)
			found[instance.Process] = append(found[instance.Process], processFinding{f.ID, instance.Severity})
			rank[instance.Process] = cmp.Or(rank[instance.Process], len(rank)+1)
		}
	}
	for i := range p.Processes {
		index.Processes[i] = entryOf(&p.Processes[i], found[p.Processes[i].Name])
	}
	index.First = firstProcesses(index.Processes, func(name string) int { return cmp.Or(rank[name], len(rank)+1) })
	for i := range p.Processes {
		delete(found, p.Processes[i].Name)
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		index.Named = append(index.Named, indexEntry{Name: name, Counts: []int{}, Findings: found[name], Views: []string{}})
	}
	if p.Fleet != nil {
		index.Unlisted = max(p.Fleet.Instances-len(p.Processes)-len(index.Named), 0)
	}
	return index
}

func entryOf(p *report.Process, findings []processFinding) indexEntry {
	entry := indexEntry{p.Name, p.Runtime, p.Tasks, make([]int, len(p.Snapshots)), p.States, append([]processFinding{}, findings...), []string{}}
	for i, snapshot := range p.Snapshots {
		entry.Counts[i] = snapshot.Tasks
	}
	for _, view := range processViews() {
		if view.has(p) {
			entry.Views = append(entry.Views, view.ID)
		}
	}
	return entry
}

// firstProcesses returns, for each view, the process of the lowest rank that has something for it.
func firstProcesses(entries []indexEntry, rank func(name string) int) map[string]int {
	first := map[string]int{}
	for i, entry := range entries {
		for _, view := range entry.Views {
			if best, ok := first[view]; !ok || rank(entry.Name) < rank(entries[best].Name) {
				first[view] = i
			}
		}
	}
	return first
}

package render

import (
	"cmp"
	"html/template"
	"slices"
	"strings"

	"taskdump/report"
	"taskdump/report/internal/words"
	"taskdump/report/render/web"
)

// What the page lists without a script. Its views of tasks and processes have the rest.
const (
	maxOpenFindings = 3
	maxInstances    = 8
	maxSummaryRows  = 7
	maxListedInputs = 1000
)

// An htmlPage is what the templates see.
type htmlPage struct {
	*report.Report
	HTMLOptions
	wording text // so that the page says what the terminal says

	indexed []indexedProcess

	Cards  []findingCard
	Alarms int // the findings above a hint
}

func newHTMLPage(r *report.Report, options HTMLOptions) *htmlPage {
	page := &htmlPage{Report: r, HTMLOptions: options, wording: text{Report: r}}
	page.indexed = indexProcesses(r)
	processes := make(map[string]indexedProcess, len(page.indexed))
	for _, p := range slices.Backward(page.indexed) {
		processes[p.Name] = p
	}
	open := 0
	for i := range r.Findings {
		if r.Findings[i].Fixed { // It gets a row among the changes.
			continue
		}
		card := newFindingCard(page.onLiveInstances(&r.Findings[i]), processes)
		if card.Severity >= report.Warning {
			page.Alarms++
		}
		if !card.Excused() && open < maxOpenFindings && (card.Severity >= report.Warning || i == 0) {
			card.Open = true
			open++
		}
		card.InFleet = page.wording.manyProcesses()
		if options.FindingURL != nil {
			card.History = options.FindingURL(card.ID)
		}
		card.Past = page.pastOf(&r.Findings[i])
		page.Cards = append(page.Cards, card)
	}
	return page
}

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"style":  func() template.CSS { return template.CSS(web.Style()) }, //nolint:gosec // It is our own file.
		"number": words.Number, "count": words.Count, "verb": words.Verb, "series": words.Series,
		"site": site, "pieces": pieces, "pathParts": pathParts, "codeName": codeNameOf, "columns": columns, "seen": seenSpan, "unusedMute": DescribeUnusedMute,
		"add": func(a, b int) int { return a + b },
	}
}

// Only returns the process of a report that has just one.
func (p *htmlPage) Only() *report.Process {
	if len(p.Processes) == 0 || p.wording.manyProcesses() {
		return nil
	}
	return &p.Processes[0]
}

// HeadingFacts returns the heading in the parts between which a line may break.
func (p *htmlPage) HeadingFacts() []string { return strings.Split(p.wording.subject(), " · ") }

// seenSpan returns "" if the dumps carry no times.
func seenSpan(seen report.Seen) string {
	const layout = "2006-01-02 15:04"
	switch first, last := seen.FirstSeen.UTC().Format(layout), seen.LastSeen.UTC().Format(layout); {
	case seen.FirstSeen.IsZero():
		return ""
	case first == last:
		return first + " UTC"
	default:
		return first + " to " + last + " UTC"
	}
}

func (p *htmlPage) Tasks() int {
	tasks := 0
	for i := range p.Processes {
		tasks += p.Processes[i].Tasks
	}
	return tasks
}

// Views returns the tabs that a script draws: those for which some process has something to show.
func (p *htmlPage) Views() []processView {
	var views []processView
	if p.wording.manyProcesses() && len(p.Processes) > 0 {
		views = append(views, processView{ID: "processes", Name: "Processes"})
	}
	for _, view := range processViews() {
		if slices.ContainsFunc(p.indexed, func(process indexedProcess) bool { return view.has(process.Process) }) {
			views = append(views, view)
		}
	}
	return views
}

// A share is one state's part of all tasks. Start and Width are percentages.
type share struct {
	State        string
	Tasks        int
	Start, Width float64
}

func (p *htmlPage) Shares() []share {
	shares := []share{{State: "blocked"}, {State: "runnable"}, {State: "running"}, {State: "waiting"}, {State: "unknown"}}
	for i := range p.Processes {
		s := p.Processes[i].States
		for j, tasks := range [...]int{s.Blocked, s.Runnable, s.Running, s.Waiting, s.Unknown} {
			shares[j].Tasks += tasks
		}
	}
	start, total := 0.0, float64(max(p.Tasks(), 1))
	for i := range shares {
		shares[i].Start, shares[i].Width = start, 100*float64(shares[i].Tasks)/total
		start += shares[i].Width
	}
	return slices.DeleteFunc(shares, func(s share) bool { return s.Tasks == 0 })
}

// Holding says what waits with the tasks of the only process.
func (p *htmlPage) Holding() string {
	_, holding, _ := strings.Cut(describeStates(p.Only()), ". ")
	return holding
}

// A ranked is an item with its place in the list that it came from.
type ranked[T report.Group | report.Process] struct {
	Index int
	Item  *T
}

func top[T report.Group | report.Process](items []T, weight func(*T) int) []ranked[T] {
	var all []ranked[T]
	for i := range items {
		if weight(&items[i]) > 0 {
			all = append(all, ranked[T]{i, &items[i]})
		}
	}
	slices.SortStableFunc(all, func(a, b ranked[T]) int { return weight(b.Item) - weight(a.Item) })
	return all[:min(len(all), maxSummaryRows)]
}

// BusyGroups returns the largest groups of the only process that are not idle.
func (p *htmlPage) BusyGroups() []ranked[report.Group] {
	return top(p.Only().Groups, func(g *report.Group) int {
		if g.Idle {
			return 0
		}
		return g.Tasks
	})
}

func (p *htmlPage) LargestProcesses() []ranked[report.Process] {
	return top(p.Processes, func(p *report.Process) int { return p.Tasks })
}

// Lost counts the inputs that could not be read whole.
func (p *htmlPage) Lost() int { return p.wording.countInputs("partial", "failed") }

// InputCount includes the inputs that a merged report only counts.
func (p *htmlPage) InputCount() int {
	return p.wording.countInputs("ok", "partial", "skipped", "failed")
}

// ListedInputs puts the damaged inputs first.
func (p *htmlPage) ListedInputs() []report.Input {
	order := []string{"failed", "partial", "ok", "skipped"}
	inputs := slices.Clone(p.Inputs)
	slices.SortStableFunc(inputs, func(a, b report.Input) int {
		return cmp.Compare(slices.Index(order, a.Status), slices.Index(order, b.Status))
	})
	return inputs[:min(len(inputs), maxListedInputs)]
}

func (p *htmlPage) UnlistedInputs() int {
	return max(p.InputCount()-min(len(p.Inputs), maxListedInputs), 0)
}

// Grouping says why files were taken for one process, without repeats.
func (p *htmlPage) Grouping() []string {
	var sentences []string
	for i := range p.Processes {
		for _, sentence := range p.Processes[i].Grouping {
			if len(sentences) < maxSummaryRows && !slices.Contains(sentences, sentence) {
				sentences = append(sentences, sentence)
			}
		}
	}
	return sentences
}

// Baseline counts the new, known and gone findings.
func (p *htmlPage) Baseline() string { return p.wording.baseline() }

// A bar is one column of a small chart that is 100 units high.
type bar struct{ X, Y, Height int }

// columns draws counts from zero to their highest, each 10 units from the last.
func columns(counts []int) []bar {
	bars := make([]bar, len(counts))
	highest := slices.Max(append([]int{1}, counts...))
	for i, count := range counts {
		height := max(100*count/highest, 3)
		bars[i] = bar{10 * i, 100 - height, height}
	}
	return bars
}

// Title names the browser's tab.
func (p *htmlPage) Title() string {
	parts := []string{p.wording.subject(), "taskdump"}
	if p.Alarms > 0 {
		parts[0] = p.Findings[0].Title
	}
	return strings.Join(parts, " · ")
}

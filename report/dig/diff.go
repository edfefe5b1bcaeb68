package dig

import (
	"path"
	"slices"
	"strings"
	"time"

	"taskdump/report"
	"taskdump/report/baseline"
	"taskdump/report/history"
	"taskdump/report/internal/words"
	"taskdump/report/rules"
	"taskdump/report/source"
)

// A Diff is what changed from one report to another. Of a series it compares the newest snapshots,
// and of a fleet the sums over all processes.
type Diff struct {
	Schema   int  `json:"schema"`
	Redacted bool `json:"redacted,omitzero"`
	Before   Side `json:"before"`
	After    Side `json:"after"`

	// Followed counts the processes that both sides show, whose tasks were followed by their ids.
	Followed int `json:"followed"`

	Findings []FindingChange `json:"findings"` // new ones first, gone ones last
	Groups   []GroupChange   `json:"groups"`   // one page of them: the greatest change first, idle ones last
	Waits    []WaitChange    `json:"waits"`    // the same page of the recorded waits, if both sides have any

	Page       Page     `json:"page"`
	MoreGroups int      `json:"more_groups"`
	MoreWaits  int      `json:"more_waits"`
	Notes      []string `json:"notes"` // how the sides were compared, and what could not be
}

// A Side is one of the two reports.
type Side struct {
	Name      string        `json:"name"` // its file or folder
	Runtime   string        `json:"runtime"`
	Release   string        `json:"release,omitempty"`
	Processes int           `json:"processes"`
	Tasks     int           `json:"tasks"`
	Time      time.Time     `json:"time,omitzero"`      // of the newest snapshot
	Window    time.Duration `json:"window_ns,omitzero"` // the longest recording
}

// A Change says how something differs from before.
type Change string

// The changes of a group or a recorded wait.
const (
	Appeared Change = "appeared"
	Grew     Change = "grew"
	Same     Change = "same"
	Shrank   Change = "shrank"
	Gone     Change = "gone"
)

// The changes of a finding, beside [Gone].
const (
	New   Change = "new" // it was not there, or was less severe
	Known Change = "known"
)

// Unconfirmed takes the place of [Gone] or [Shrank] where the cause may be that the later side is damaged,
// lacks evidence, or is of a fresh or idle process.
const Unconfirmed Change = "unconfirmed"

// A FindingChange is a finding of either side, described as the later one has it.
type FindingChange struct {
	Change Change `json:"change"`
	Finding
	Before int            `json:"before"` // its tasks
	After  int            `json:"after"`
	Doubt  *history.Doubt `json:"doubt,omitempty"` // why it is unconfirmed
	Muted  string         `json:"muted,omitempty"` // the reason, if the later side has it muted
	Source *report.Source `json:"source,omitempty"`
}

// A GroupChange counts the tasks that do the same thing in one function. Lines and the numbering of
// closures are ignored, since they differ between builds.
type GroupChange struct {
	Change Change `json:"change"`
	Before int    `json:"before"`
	After  int    `json:"after"`

	// Stayed counts the very same tasks with the very same stack on both sides; it is nil if no task
	// could be followed. Stuck says that they are neither workers at rest nor a queue that moves: a
	// finding blames them, or they are blocked and have been all along.
	Stayed *int `json:"stayed"`
	Stuck  bool `json:"stuck,omitzero"`

	Kind           string        `json:"kind"`
	State          string        `json:"state"`
	WaitsOn        string        `json:"waits_on"`
	Idle           bool          `json:"idle,omitzero"`
	Unstarted      bool          `json:"unstarted,omitzero"`
	MaxWaitSeconds int           `json:"max_wait_seconds,omitzero"` // after
	Site           *report.Frame `json:"site"`                      // after, unless it is gone

	atFault bool // a finding of either side has its site in this function
}

// A WaitChange is the time that one function spent in recorded waits of one event.
type WaitChange struct {
	Change Change        `json:"change"` // of the share of the time recorded, if both sides give that
	Event  string        `json:"event"`
	Before time.Duration `json:"before_ns"`
	After  time.Duration `json:"after_ns"`
	Site   *report.Frame `json:"site"`

	Application bool `json:"application,omitzero"` // the application's code is on the stack
}

// CompareOptions adjust [Compare].
type CompareOptions struct {
	Page Page

	// SameProcess vouches that both sides show one run of each process, where the dumps cannot prove
	// it. Dumps that disprove it are still taken for two.
	SameProcess bool
}

// Compare says what changed. Tasks are followed, and recorded waits compared, only if both reports
// were made with [report.Options.Detail]. Both or neither must be redacted, and if both, with the same
// [report.Options.StandIns].
func Compare(before, after *report.Report, options CompareOptions) *Diff {
	var n notebook
	findings := compareFindings(before, after)
	before, after = lastRuns(before, "first", &n), lastRuns(after, "second", &n)
	page := options.Page
	d := &Diff{
		Schema: report.Schema, Redacted: after.Redacted, Before: sideOf(before), After: sideOf(after), Page: page,
		Findings: findings,
	}
	groups, waits := []GroupChange{}, []WaitChange{}
	switch was, is := has(before, hasSnapshot), has(after, hasSnapshot); {
	case was && is:
		groups = d.compareGroups(before, after, options.SameProcess, &n)
	case was || is:
		n.say(true, "Only one side has a dump of tasks, so tasks are not compared.")
	}
	// A recording with no waits is news too: it is how a mended pin looks.
	recorded := func(p *report.Process) bool { return len(p.Recordings) > 0 && p.Detail != nil }
	switch was, is := has(before, recorded), has(after, recorded); {
	case was && is:
		waits = d.compareWaits(before, after)
	case was || is:
		n.say(true, "Only one side has recorded waits, so they are not compared.")
	}
	d.Groups, d.MoreGroups = paged(groups, page)
	d.Waits, d.MoreWaits = paged(waits, page)
	n.say(d.Before.Processes != d.After.Processes, "The counts are sums over "+words.Count(d.Before.Processes, "process")+
		" before and "+words.Number(d.After.Processes)+" after.")
	n.say(!d.After.Time.IsZero() && d.After.Time.Before(d.Before.Time), "The second side is the older one.")
	n.say(d.laterSideRests(), "A restart clears a fault for a while. To confirm a fix, capture again once the process has run as long as the first, and under the same load.")
	d.noteUnchecked(before, after, &n)
	n.say(slices.ContainsFunc(after.Inputs, report.Input.Damaged), "The second side was not read whole, so what it lacks may not be gone.")
	d.Notes = append([]string{}, slices.Concat(n, losses(before), losses(after))...)
	return d
}

// lastRuns leaves out the processes that a restart has replaced, as it does all but the newest snapshot.
func lastRuns(r *report.Report, side string, n *notebook) *report.Report {
	current := *r
	current.Processes = slices.DeleteFunc(slices.Clone(r.Processes), func(p report.Process) bool { return p.Restarted && r.Fleet == nil })
	n.say(len(current.Processes) < len(r.Processes), "The "+side+" side has a restart. Its findings are those of all runs, and its tasks those of the last.")
	return &current
}

func has(r *report.Report, test func(*report.Process) bool) bool {
	return slices.ContainsFunc(r.Processes, func(p report.Process) bool { return test(&p) })
}

func paged[T any](items []T, page Page) (shown []T, more int) {
	from, to := page.bounds(len(items))
	return items[from:to], len(items) - to
}

func sideOf(r *report.Report) Side {
	side := Side{Name: commonPath(r.Inputs), Processes: len(r.Processes)}
	var runtimes, releases []string
	for i := range r.Processes {
		p := &r.Processes[i]
		side.Tasks += p.Tasks
		if !slices.Contains(runtimes, p.Runtime) {
			runtimes = append(runtimes, p.Runtime)
		}
		if p.Release != "" && !slices.Contains(releases, p.Release) {
			releases = append(releases, p.Release)
		}
		if takenAt(p).After(side.Time) {
			side.Time = takenAt(p)
		}
		for _, recording := range p.Recordings {
			side.Window = max(side.Window, recording.Window)
		}
	}
	side.Runtime, side.Release = words.List(runtimes, 3), words.List(releases, 3)
	return side
}

// commonPath returns the only input, or the deepest folder that holds them all.
func commonPath(inputs []report.Input) string {
	common := ""
	for i, input := range inputs {
		if i == 0 {
			common = input.Path
		}
		for common != path.Dir(common) && !strings.HasPrefix(input.Path+"/", common+"/") {
			common = path.Dir(common)
		}
	}
	return common
}

// compareFindings leaves out hints that have gone, as a baseline does.
func compareFindings(before, after *report.Report) []FindingChange {
	before, after = withoutFixed(before), withoutFixed(after)
	marked := report.Report{Inputs: after.Inputs, Processes: after.Processes, Findings: after.Findings, Redacted: after.Redacted, Fleet: after.Fleet}
	baseline.Apply(&marked, before)
	earlier := make(map[string]*report.Finding, len(before.Findings))
	for i := range before.Findings {
		earlier[before.Findings[i].ID] = &before.Findings[i]
	}
	var fresh, known []FindingChange
	for i := range marked.Findings {
		f := &marked.Findings[i]
		change := FindingChange{Change: New, Finding: brief(f), After: f.Tasks, Muted: f.Muted}
		if old := earlier[f.ID]; old != nil {
			change.Before = old.Tasks
		}
		if f.Known {
			change.Change = Known
			known = append(known, change)
		} else {
			fresh = append(fresh, change)
		}
	}
	missing := func(change Change, findings []report.Gone) (changes []FindingChange) {
		for _, g := range findings {
			was := *earlier[g.ID]
			was.Title, was.Site = g.Title, g.Site
			changes = append(changes, FindingChange{Change: change, Finding: brief(&was), Before: was.Tasks, Doubt: g.Doubt})
		}
		return changes
	}
	return append([]FindingChange{}, slices.Concat(fresh, known, missing(Unconfirmed, marked.Unconfirmed), missing(Gone, marked.Gone))...)
}

// withoutFixed returns a copy without the faults that a merged report lists only for their past.
func withoutFixed(r *report.Report) *report.Report {
	present := *r
	present.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool { return f.Fixed })
	return &present
}

// laterSideRests reports whether a finding is missing only from a fresh or idle process. Then it means
// nothing that tasks or waits are missing too.
func (d *Diff) laterSideRests() bool {
	return slices.ContainsFunc(d.Findings, func(f FindingChange) bool {
		return f.Doubt != nil && (f.Doubt.Reason == history.Fresh || f.Doubt.Reason == history.Idle)
	})
}

// noteUnchecked keeps a finding from seeming mended, or new, when one side only lacks the evidence.
func (d *Diff) noteUnchecked(before, after *report.Report, n *notebook) {
	for _, side := range [...]struct {
		change       Change
		name         string
		lacks, other *report.Report
	}{{Gone, "second", after, before}, {New, "first", before, after}} {
		if slices.ContainsFunc(d.Findings, func(f FindingChange) bool { return f.Change == side.change && f.Kind != rules.Crash }) {
			others := unchecked(side.other)
			only := slices.DeleteFunc(unchecked(side.lacks), func(what string) bool { return slices.Contains(others, what) })
			n.say(len(only) > 0, "A finding may be "+string(side.change)+" only because the "+side.name+" side cannot show "+strings.Join(only, "; ")+".")
		}
	}
}

func unchecked(r *report.Report) []string {
	var all []string
	for _, gap := range r.Gaps() {
		for _, subject := range gap.Subjects() {
			if !slices.Contains(all, subject) {
				all = append(all, subject)
			}
		}
	}
	return all
}

// IsNew reports whether the finding of the later side with this id is [New].
func (d *Diff) IsNew(id string) bool {
	return slices.ContainsFunc(d.Findings, func(f FindingChange) bool { return f.ID == id && f.Change == New })
}

// WantedSource asks [source.Find] to give the findings of the later side the lines around their sites.
func (d *Diff) WantedSource() []source.Wanted {
	var wanted []source.Wanted
	for i := range d.Findings {
		if f := &d.Findings[i]; f.Change == New || f.Change == Known {
			wanted = append(wanted, source.Wanted{Site: f.Site, Into: &f.Source})
		}
	}
	return wanted
}

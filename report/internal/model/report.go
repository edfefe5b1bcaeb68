// Package model defines the types of a report. Package report gives them their public names; they stand
// here so that the steps that fill them in can import them.
package model

import (
	"math"
	"slices"
	"time"

	"taskdump/report/history"
	"taskdump/report/rules"
)

// Schema is the version of the JSON form of a [Report]. Fields may be added without changing it.
const Schema = 1

// IDVersion numbers the ways in which findings have got their ids. What was stored without one has version 1.
const IDVersion = 2

// A Report is the whole result of an analysis. The same incident always gives the same report.
type Report struct {
	Schema    int       `json:"schema"`
	IDVersion int       `json:"id_version,omitzero"` // see [IDVersion]
	Inputs    []Input   `json:"inputs"`
	Processes []Process `json:"processes"`
	Findings  []Finding `json:"findings"` // root cause first

	Redacted    bool   `json:"redacted,omitzero"`
	HasBaseline bool   `json:"has_baseline,omitzero"` // see package baseline
	Gone        []Gone `json:"gone,omitempty"`
	Unconfirmed []Gone `json:"unconfirmed,omitempty"` // they are not found, but may not be gone

	UnusedMutes []UnusedMute `json:"unused_mutes,omitempty"` // see package mute

	// Fleet is set in a report that package merge made. Inputs, Processes and Instances may then be cut short.
	Fleet   *Fleet           `json:"fleet,omitempty"`
	History *history.History `json:"history,omitempty"` // likewise

	Upgraded bool `json:"-"` // it was stored with ids of an earlier version
}

// Worst returns the highest severity of any finding that is not [Finding.Excused], or zero if there is none.
func (r *Report) Worst() rules.Severity {
	var worst rules.Severity
	for i := range r.Findings {
		if f := &r.Findings[i]; !f.Excused() {
			worst = max(worst, f.Severity)
		}
	}
	return worst
}

// WithoutDetail returns a shallow copy whose processes have no [Detail].
func (r *Report) WithoutDetail() *Report {
	brief := *r
	brief.Processes = slices.Clone(r.Processes)
	for i := range brief.Processes {
		brief.Processes[i].Detail = nil
	}
	return &brief
}

// Excused reports whether the finding fails no build: it is muted, in the baseline, or fixed.
func (f *Finding) Excused() bool { return f.Muted != "" || f.Known || f.Fixed }

// An UnusedMute is an entry of a mute file that matches no finding.
type UnusedMute struct {
	Line   int    `json:"line"`
	Match  string `json:"match"` // such as "id 9f2c41d0"
	Reason string `json:"reason"`
}

// An Input is one file that was looked at.
type Input struct {
	Path    string           `json:"path"`
	Format  string           `json:"format"`
	Status  string           `json:"status"`  // ok, partial, skipped or failed
	Message string           `json:"message"` // why, unless it is ok
	Events  map[string]int64 `json:"events,omitempty"`
}

// Damaged reports whether some or all of the file was lost. What is not found may have been in that part.
func (input Input) Damaged() bool { return input.Status == "partial" || input.Status == "failed" }

// A Process sums up one running program.
type Process struct {
	Name       string      `json:"name"`
	Runtime    string      `json:"runtime"`
	Release    string      `json:"release,omitempty"` // of the program, from its build or from a path
	PID        int         `json:"pid,omitzero"`
	Grouping   []string    `json:"grouping,omitempty"` // why these inputs were taken for one process
	Run        int         `json:"run,omitzero"`       // numbers the lives of a process that restarted, from 1
	Restarted  bool        `json:"restarted,omitzero"` // this run has ended, and another follows
	Tasks      int         `json:"tasks"`              // in the newest snapshot
	Snapshots  []Snapshot  `json:"snapshots"`
	Recordings []Recording `json:"recordings,omitempty"`

	States     States         `json:"states"`
	WaitsOn    map[string]int `json:"waits_on"`
	Holds      Holds          `json:"holds_while_waiting"`
	Groups     []Group        `json:"groups"`
	NotChecked []rules.Gap    `json:"not_checked"`

	// These are what a comparison with other days needs. Reports of earlier releases have neither.
	Activity       *history.Activity       `json:"activity,omitempty"`
	LeakCandidates []history.LeakCandidate `json:"leak_candidates,omitempty"`

	Detail *Detail `json:"detail,omitempty"` // nil unless the option Detail is set
}

// Sources returns the files that the process was read from, the newest last.
func (p *Process) Sources() []string {
	var all []string
	seen := map[string]bool{}
	add := func(sources []string) {
		for _, source := range sources {
			if !seen[source] {
				all, seen[source] = append(all, source), true
			}
		}
	}
	for _, recording := range p.Recordings {
		add(recording.Sources)
	}
	for _, snapshot := range p.Snapshots {
		add(snapshot.Sources)
	}
	return all
}

// A Snapshot is one moment of a process.
type Snapshot struct {
	Tasks   int       `json:"tasks"`
	Time    time.Time `json:"time,omitzero"`
	Sources []string  `json:"sources,omitempty"`
}

// A Recording is one recording, trace or profile of waits.
type Recording struct {
	Sources []string      `json:"sources,omitempty"`
	Window  time.Duration `json:"window_ns,omitzero"`
	Pinned  time.Duration `json:"pinned_ns"` // the sum of all jdk.VirtualThreadPinned events
}

// States counts the tasks in each normalized state.
type States struct {
	Running  int `json:"running"`
	Runnable int `json:"runnable"`
	Waiting  int `json:"waiting"`
	Blocked  int `json:"blocked"`
	Unknown  int `json:"unknown"`
}

// Holds counts the waiting and blocked tasks by what waits with them.
type Holds struct {
	Nothing int `json:"nothing"`
	Thread  int `json:"thread"`
	Worker  int `json:"worker"`
	Carrier int `json:"carrier"`
	Unknown int `json:"unknown"`
}

// A Group is the tasks that do the same thing at one site.
type Group struct {
	Tasks   int    `json:"tasks"`
	Counts  []int  `json:"counts,omitempty"` // over a series, oldest first
	Kind    string `json:"kind"`
	State   string `json:"state"`
	WaitsOn string `json:"waits_on"`
	Holds   string `json:"holds"`
	Site    *Frame `json:"site"` // nil if the tasks have no stack

	Idle           bool `json:"idle"` // it waits for work, serves another task, or is the runtime's own
	Unstarted      bool `json:"unstarted,omitzero"`
	MaxWaitSeconds int  `json:"max_wait_seconds,omitzero"`

	CPUSeconds float64 `json:"cpu_seconds,omitzero"` // that its threads have used since they started
	CPUShare   float64 `json:"cpu_share,omitzero"`   // of one CPU, for each that was here in the last two snapshots
}

// A Frame is a place in the code. Function is spelled as in the dump.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// A Finding is one fault, with all its symptoms and all the instances that have it.
type Finding struct {
	ID        string         `json:"id"` // the same for the same fault in another dump, process or build
	Kind      rules.Kind     `json:"kind"`
	Severity  rules.Severity `json:"severity"`
	Title     string         `json:"title"`
	Tasks     int            `json:"tasks"` // summed over Instances
	Site      Frame          `json:"site"`  // the frame to open first; empty if the input shows none
	Rule      string         `json:"rule"`
	Basis     Basis          `json:"basis"`
	Unsettled bool           `json:"unsettled,omitzero"` // it rests on a guess at which dumps are of one process
	Known     bool           `json:"known,omitzero"`     // the baseline has it too
	Muted     string         `json:"muted,omitempty"`    // the reason, if it is muted

	Doing     string   `json:"doing,omitempty"` // what happens at the site
	Via       []string `json:"via,omitempty"`   // the path to the wait, outermost first
	StartedAt *Frame   `json:"started_at,omitempty"`
	Why       []string `json:"why"`
	So        string   `json:"so"`
	Fix       string   `json:"fix"`
	Chain     []string `json:"chain,omitempty"`    // each link waits for the next; the last is the cause
	Symptoms  []string `json:"symptoms,omitempty"` // what else is under strain because of it
	Stack     []Frame  `json:"stack,omitempty"`    // of one task at fault, innermost first
	Source    *Source  `json:"source,omitempty"`   // see package source

	Over                *Over   `json:"over,omitempty"` // nil unless the fault had ended by the last snapshot
	Growth              *Growth `json:"growth,omitempty"`
	ExpectedWaitSeconds float64 `json:"expected_wait_seconds,omitzero"`
	LostSeconds         float64 `json:"lost_seconds,omitzero"` // to a lock or pool, in a recording
	EstimatedBytes      int64   `json:"estimated_bytes,omitzero"`

	// Instances are the processes that have the fault, the worst first; the rest of the finding
	// describes that one. Outlier says that most processes that run the same program do not have it.
	Instances []Instance `json:"instances"`
	Outlier   bool       `json:"outlier,omitzero"`

	// The rest is set only in a report that has a [Fleet].
	Seen
	InstanceCount int            `json:"instance_count,omitzero"`
	Services      []Service      `json:"services,omitempty"` // the one with the most instances first
	Example       []string       `json:"example,omitempty"`  // the dumps of the worst sighting
	Change        history.Change `json:"change,omitempty"`   // the most pressing in any of its services; see [Report.History]
	Fixed         bool           `json:"lapsed,omitzero"`    // its Change is history.Fixed
}

// A Source is the lines of code around a site.
type Source struct {
	File      string   `json:"file"` // within the source folder
	FirstLine int      `json:"first_line"`
	Lines     []string `json:"lines"`
}

// Over says when a fault that has ended was seen. The times are absent if the dumps carry none.
type Over struct {
	Counts []int     `json:"counts"` // of the tasks involved, over the whole series
	Start  time.Time `json:"start,omitzero"`
	Peak   time.Time `json:"peak,omitzero"`
	End    time.Time `json:"end,omitzero"` // of the first snapshot without it
}

// A Gone is a finding of the baseline that was not found again.
type Gone struct {
	ID    string     `json:"id"`
	Kind  rules.Kind `json:"kind"`
	Title string     `json:"title"`
	Site  Frame      `json:"site"`

	Doubt *history.Doubt `json:"doubt,omitempty"` // why it is unconfirmed
}

// Growth is how a count rose over a series. The rates are absent if the dumps carry no times.
type Growth struct {
	Counts           []int   `json:"counts"`
	PerMinute        float64 `json:"per_minute,omitzero"`
	DoublesInSeconds float64 `json:"doubles_in_seconds,omitzero"`
}

// An Instance is one process's share of a finding.
type Instance struct {
	Process  string         `json:"process"`
	Severity rules.Severity `json:"severity"`
	Tasks    int            `json:"tasks"`
	Service  string         `json:"service,omitempty"`
	Past     bool           `json:"past,omitzero"` // in a merged report: only dumps from before its service's latest have the fault
	Seen
}

// A Basis says how a finding is known.
type Basis string

// The bases of a finding.
const (
	Proved   Basis = "proved"   // the input states it
	Inferred Basis = "inferred" // it is read from the shape of the stacks or from a trend
)

// Round keeps the two decimals with which a figure stands in a report.
func Round(x float64) float64 { return math.Round(x*100) / 100 }

// MaxCount is far above any real count, and keeps sums and percentages from overflowing.
const MaxCount int64 = 1 << 40

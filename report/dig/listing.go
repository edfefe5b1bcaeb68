package dig

import (
	"time"

	"taskdump/report"
	"taskdump/report/source"
)

// A Query says which tasks to list, and how.
type Query struct {
	Filter
	Page

	Each     bool // list every single task, and count the page in tasks instead of stacks
	Recorded bool // list recorded waits instead of tasks; that is also done if the inputs have nothing else
	ByWait   bool // the longest wait first, instead of the most tasks
}

// A Listing is one page of the tasks that match a [Query].
type Listing struct {
	Schema   int  `json:"schema"`
	Redacted bool `json:"redacted,omitzero"`
	Recorded bool `json:"recorded,omitzero"` // the entries are recorded waits, and the counts are of waits
	Each     bool `json:"each,omitzero"`

	Processes int `json:"processes"`
	Total     int `json:"total"`   // the tasks in the newest snapshots
	Matched   int `json:"matched"` // those that pass the filter
	Stacks    int `json:"stacks"`  // and their distinct stacks

	Page    Page    `json:"page"`
	More    int     `json:"more"` // the stacks after this page, or with Each the tasks
	Entries []Entry `json:"entries"`

	Findings []Finding `json:"findings"` // those that the entries name
	Notes    []string  `json:"notes"`    // what the inputs cannot show
}

// An Entry is the matching tasks of one process that have the very same stack.
type Entry struct {
	Process string `json:"process"`
	Count   int    `json:"count"`
	Kind    string `json:"kind,omitempty"`
	State   string `json:"state"`
	WaitsOn string `json:"waits_on"`
	Object  string `json:"object,omitempty"` // the class of what they wait on
	Holds   string `json:"holds,omitempty"`
	Idle    bool   `json:"idle,omitzero"`

	Marks          []string `json:"marks,omitempty"` // as in [report.Stack], and unstarted
	MinWaitSeconds int      `json:"min_wait_seconds,omitzero"`
	MaxWaitSeconds int      `json:"max_wait_seconds,omitzero"`
	CauseOf        []string `json:"cause_of,omitempty"`
	VictimOf       []string `json:"victim_of,omitempty"`

	// Tasks is all of them on the page with [Query.Each], and otherwise a few. A profile lists none.
	Tasks  []Task          `json:"tasks,omitempty"`
	Labels []report.Labels `json:"labels,omitempty"`
	Delay  *Delay          `json:"delay,omitempty"` // for recorded waits

	Site    *report.Frame         `json:"site"`
	Frames  []*report.DetailFrame `json:"frames"` // innermost first
	Creator []*report.DetailFrame `json:"creator,omitempty"`
	Source  *report.Source        `json:"source,omitempty"` // see [Listing.WantedSource]
}

// A Task is one goroutine, thread or coroutine. Zero stands for what the dump does not say.
type Task struct {
	ID          uint64 `json:"id,omitzero"`
	Name        string `json:"name,omitempty"` // of a goroutine, its labels
	Parent      uint64 `json:"parent,omitzero"`
	WaitSeconds int    `json:"wait_seconds,omitzero"`
	Target      string `json:"target,omitempty"` // what memory states of its wait, and of what it may hold
}

// A Delay is the time that recorded waits took.
type Delay struct {
	Event string        `json:"event"`
	Total time.Duration `json:"total_ns"`
	Max   time.Duration `json:"max_ns,omitzero"`
}

// WantedSource asks [source.Find] to give each entry the lines around its site.
func (l *Listing) WantedSource() []source.Wanted {
	var wanted []source.Wanted
	for i := range l.Entries {
		if e := &l.Entries[i]; e.Site != nil {
			wanted = append(wanted, source.Wanted{Site: *e.Site, Into: &e.Source})
		}
	}
	return wanted
}

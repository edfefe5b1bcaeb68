package report

import (
	"strconv"
	"time"

	"taskdump/identity"
)

// Detail is what lies below the groups of a process: whole stacks, single tasks, who waits for whom,
// and the waits that were recorded. Its parts refer to each other by index.
type Detail struct {
	Frames []DetailFrame `json:"frames"`
	Stacks []Stack       `json:"stacks"` // of the newest snapshot, in the order of their groups
	Tasks  Tasks         `json:"tasks"`
	Edges  []Edge        `json:"edges"`

	// Fingerprint tells the process of the newest snapshot from its replicas. It is never written out.
	Fingerprint *identity.Fingerprint `json:"-"`

	Recorded []RecordedWait `json:"recorded"` // the longest total first
	Pins     []PinTimeline  `json:"pins"`     // one for each recording that has pins
}

// A DetailFrame is a frame with whose code it is.
type DetailFrame struct {
	Frame
	Application bool `json:"application,omitzero"`
}

// A Stack is the tasks of one group that have the very same frames.
type Stack struct {
	Group   int   `json:"group"` // in [Process.Groups]
	Tasks   int   `json:"tasks"`
	Frames  []int `json:"frames"`            // in [Detail.Frames], innermost first
	Creator []int `json:"creator,omitempty"` // where the tasks were started

	Object         string   `json:"object,omitempty"` // the class of what they wait on
	Marks          []string `json:"marks,omitempty"`  // leaked, cancelling, faulting, truncated, estimated
	MinWaitSeconds int      `json:"min_wait_seconds,omitzero"`
	MaxWaitSeconds int      `json:"max_wait_seconds,omitzero"`
	Labels         []Labels `json:"labels,omitempty"` // in a profile; a listed goroutine has its labels as its name

	CauseOf  []string `json:"cause_of,omitempty"`  // the ids of the findings that blame these tasks
	VictimOf []string `json:"victim_of,omitempty"` // and of those that hold them up
}

// Labels counts the tasks that carry one set of profiler labels.
type Labels struct {
	Text  string `json:"text"` // "key=value, key=value"
	Tasks int    `json:"tasks"`
}

// Tasks lists single tasks in the dump's order, one column a field so that a million stay small.
// It is empty for a profile, which only counts. Zero stands for what the dump does not say.
type Tasks struct {
	ID          []uint64 `json:"id"`
	Parent      []uint64 `json:"parent"` // the id of the task that started it
	Stack       []int32  `json:"stack"`  // in [Detail.Stacks]
	WaitSeconds []uint32 `json:"wait_seconds"`

	// A task's name is Stems[Stem], followed by Serial unless that is negative.
	Stem   []int32  `json:"stem"`
	Serial []int32  `json:"serial"`
	Stems  []string `json:"stems"`

	// Targets says, by a task's index, what a process's memory states of its wait. It is never written out.
	Targets map[int]string `json:"-"`
}

// Len returns the number of tasks.
func (t *Tasks) Len() int { return len(t.ID) }

// Name returns the name of the task at index i.
func (t *Tasks) Name(i int) string {
	if t.Serial[i] < 0 {
		return t.Stems[t.Stem[i]]
	}
	return t.Stems[t.Stem[i]] + strconv.Itoa(int(t.Serial[i]))
}

// An Edge says that tasks of one group wait for those of another, or of the same.
type Edge struct {
	From  int    `json:"from"` // in [Process.Groups]
	To    int    `json:"to"`
	Tasks int    `json:"tasks"`
	Via   string `json:"via"` // what they wait on, such as a monitor or a carrier
	Basis Basis  `json:"basis"`
	Cycle bool   `json:"cycle,omitzero"` // it is part of a deadlock

	Resource string `json:"resource,omitempty"` // whose lock or pool that is

	// The members of a proved cycle stand for themselves, not for their group. These are their places in [Detail.Tasks].
	FromTask *int `json:"from_task,omitempty"`
	ToTask   *int `json:"to_task,omitempty"`
}

// A RecordedWait sums the waits at one stack in a recording, a trace or a profile of delays.
// One wait can be recorded as two events, so totals of different events must not be added.
type RecordedWait struct {
	Event   string        `json:"event"`
	State   string        `json:"state"` // of a task in this wait
	WaitsOn string        `json:"waits_on"`
	Frames  []int         `json:"frames"`
	Site    *Frame        `json:"site"` // nil if the event has no stack
	Count   int64         `json:"count"`
	Total   time.Duration `json:"total_ns"`
	Max     time.Duration `json:"max_ns,omitzero"`
}

// A PinTimeline is how many carriers were pinned over the length of a recording.
type PinTimeline struct {
	Start    time.Time     `json:"start"`
	Step     time.Duration `json:"step_ns"`
	Pinned   []float64     `json:"pinned"`   // the mean number in each step
	Carriers int           `json:"carriers"` // zero if unknown
}

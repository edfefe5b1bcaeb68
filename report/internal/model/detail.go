package model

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

	Threads []Thread    `json:"threads,omitempty"` // in the order of Tasks
	Graphs  []WaitGraph `json:"graphs,omitempty"`  // see [Process.WaitGraphs]
	Edges   []Edge      `json:"edges"`             // empty, but in a report that was stored without Graphs

	// Counted says which of [Process.Snapshots] the counts of a kind of task are from, if not from all.
	Counted map[string][]int `json:"counted,omitempty"`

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

// A Stack is the tasks of one group that have the very same frames, and the same part in the findings.
type Stack struct {
	Group   int   `json:"group"` // in [Process.Groups]
	Tasks   int   `json:"tasks"`
	Frames  []int `json:"frames"`            // in [Detail.Frames], innermost first
	Creator []int `json:"creator,omitempty"` // where the tasks were started
	Origin  []int `json:"origin,omitempty"`  // a goroutine's ancestors, or the own stack of a coroutine that runs on a thread

	RuntimeState string `json:"runtime_state,omitempty"` // as a dump words it, such as "chan send" or TIMED_WAITING
	Counts       []int  `json:"counts,omitempty"`        // over a series, if they are known and the group has other stacks too

	Object         string   `json:"object,omitempty"` // the class of what they wait on
	Marks          []string `json:"marks,omitempty"`  // leaked, cancelling, faulting, truncated, estimated
	MinWaitSeconds int      `json:"min_wait_seconds,omitzero"`
	MaxWaitSeconds int      `json:"max_wait_seconds,omitzero"`
	Labels         []Labels `json:"labels,omitempty"` // in a profile; a listed goroutine has its labels as its name

	CauseOf  []string `json:"cause_of,omitempty"`  // the ids of the findings that blame these tasks
	VictimOf []string `json:"victim_of,omitempty"` // and of those that block them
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

// A Thread is what a JVM's dump says of a platform thread, or of a virtual one that holds a lock.
type Thread struct {
	Task       int      `json:"task"` // in [Detail.Tasks]
	AgeSeconds float32  `json:"age_seconds,omitzero"`
	CPUMillis  uint32   `json:"cpu_ms,omitzero"`
	Awaits     string   `json:"awaits,omitempty"` // an object's class and address
	Holds      []string `json:"holds,omitempty"`
}

// A WaitGraph is the part of the wait graph that leads to one finding, or a queue that is no fault.
type WaitGraph struct {
	Finding string     `json:"finding,omitempty"` // its id
	Nodes   []WaitNode `json:"nodes"`
	Edges   []WaitEdge `json:"edges,omitempty"`
	Omitted int        `json:"omitted,omitzero"` // the resources that there was no room for
}

// A WaitNode is some tasks, or something that tasks wait for.
type WaitNode struct {
	Title string   `json:"title"`
	Notes []string `json:"notes,omitempty"`
	Verb  string   `json:"verb,omitempty"` // what its edges mean, such as "wait for" or "held by"

	// The rest is set for tasks: all those of Stacks, and the single Tasks.
	Stacks []int `json:"stacks,omitempty"`
	Tasks  []int `json:"tasks,omitempty"`
	Group  *int  `json:"group,omitempty"` // nil if they are of several
	Role   Role  `json:"role,omitempty"`
}

// A Role is the part that tasks have in a finding.
type Role string

// The roles. Tasks that only stand beside a fault have none.
const (
	Cause  Role = "cause"
	Victim Role = "victim"
)

// A WaitEdge leads from tasks to what they wait for, or from a resource to its holders.
type WaitEdge struct {
	From  int   `json:"from"` // in [WaitGraph.Nodes]
	To    int   `json:"to"`
	Basis Basis `json:"basis"`
	Cycle bool  `json:"cycle,omitzero"` // it is part of a deadlock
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

	EvidenceOf []string `json:"evidence_of,omitempty"` // the ids of the findings whose figures count these waits
}

// A PinTimeline is how many carriers were pinned over the length of a recording.
type PinTimeline struct {
	Start    time.Time     `json:"start"`
	Step     time.Duration `json:"step_ns"`
	Pinned   []float64     `json:"pinned"`   // the mean number in each step
	Carriers int           `json:"carriers"` // zero if unknown
}

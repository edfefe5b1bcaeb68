package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"taskdump/report/rules"
)

// An Observation is one look at one instance: a dump, a series or a recording. The server stores
// these as JSON, so a field may be added but not changed.
type Observation struct {
	Service  string    `json:"-"`
	Instance string    `json:"instance"`
	Release  string    `json:"release,omitempty"`
	Time     time.Time `json:"time,omitzero"`
	Report   string    `json:"-"` // the id of the stored report that it is from, if any

	Cut            bool            `json:"cut,omitzero"`       // some or all of what was captured could not be read
	Activity       *Activity       `json:"activity,omitempty"` // nil if an earlier taskdump analysed it
	Places         map[string]int  `json:"places,omitempty"`   // tasks by function and wait
	LeakCandidates []LeakCandidate `json:"leak_candidates,omitempty"`
	Sightings      []Sighting      `json:"sightings,omitempty"`
}

// A Sighting is a finding in one observation.
type Sighting struct {
	ID       string         `json:"id"`
	Kind     rules.Kind     `json:"kind"`
	Severity rules.Severity `json:"severity"`
	Title    string         `json:"title"`
	Site     Frame          `json:"site"`
	Tasks    int            `json:"tasks"`

	Proved    bool       `json:"proved,omitzero"`
	Needs     []Evidence `json:"needs,omitempty"`     // no look without these could find it
	Place     string     `json:"place,omitempty"`     // the key of its tasks in Places
	PerMinute float64    `json:"per_minute,omitzero"` // the pace of a leak

	overDays bool // it is a [SlowLeak], which no single report has
}

func (s *Sighting) isHint() bool { return s.Severity < rules.Warning }

// A Frame is a place in the code.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// Activity is what the dumps of a process can show, how long it had run and how much it had to do.
// It says how much it means that a fault was not found.
type Activity struct {
	Program string     `json:"program,omitempty"` // a hash; only the same program can show a fault to be fixed
	Shows   []Evidence `json:"shows"`

	UptimeSeconds    int    `json:"uptime_seconds,omitzero"`     // as the dump states it
	MinUptimeSeconds int    `json:"min_uptime_seconds,omitzero"` // the longest wait, series or recording
	HighestID        uint64 `json:"highest_id,omitzero"`         // about how many goroutines or threads it has ever started
	CPUSeconds       int    `json:"cpu_seconds,omitzero"`        // used by its threads, without the runtime's own

	Requests      int `json:"requests,omitzero"`       // the most in flight in one snapshot
	Jobs          int `json:"jobs,omitzero"`           // the most other tasks at work in the application's code
	Started       int `json:"started,omitzero"`        // about how many tasks it started during the series
	CPUPercent    int `json:"cpu_percent,omitzero"`    // of one CPU, between the last two snapshots, without the runtime's own threads
	RecordedWaits int `json:"recorded_waits,omitzero"` // of work in the application's code
}

// Evidence is something that dumps can show. It reads as the object of a sentence.
type Evidence string

// The first four say that every task of that kind is listed.
const (
	Goroutines      Evidence = "goroutines"
	PlatformThreads Evidence = "platform threads"
	VirtualThreads  Evidence = "virtual threads"
	Coroutines      Evidence = "coroutines"

	Series     Evidence = "change over time"
	WaitTimes  Evidence = "wait times"
	LockOwners Evidence = "lock owners"

	RecordedWaits Evidence = "recorded waits"
	Pins          Evidence = "recorded pins"
	LockDelays    Evidence = "lock delay"
)

// MaxLeakCandidates keeps stored results small. A leak that lasts becomes one of the largest.
const MaxLeakCandidates = 6

// A LeakCandidate is tasks that wait at one site, are no fault so far, and would be a leak if they kept growing.
type LeakCandidate struct {
	ID        string `json:"id"`   // that the leak would have
	Kind      string `json:"kind"` // of task
	Tasks     int    `json:"tasks"`
	Others    int    `json:"others"`           // the rest of the process's tasks
	Clients   int    `json:"clients,omitzero"` // of those, the ones that wait for a client to speak
	WaitsOn   string `json:"waits_on"`
	Site      Frame  `json:"site"`
	StartedAt *Frame `json:"started_at,omitempty"`

	// Sample is what [SampleOf] picks of their ids. It is empty if ids do not show that a task is still in the same wait.
	Sample []uint64 `json:"sample,omitempty"`
}

// Trim makes o small enough to store. It keeps the largest places, and those of its sightings.
func (o *Observation) Trim() {
	places := slices.SortedFunc(maps.Keys(o.Places), func(a, b string) int { return cmp.Or(o.Places[b]-o.Places[a], strings.Compare(a, b)) })
	for _, place := range places[min(len(places), maxStoredPlaces):] {
		if !slices.ContainsFunc(o.Sightings, func(s Sighting) bool { return s.Place == place }) {
			delete(o.Places, place)
		}
	}
}

// program is empty if it is unknown.
func (o *Observation) program() string {
	if o.Activity == nil {
		return ""
	}
	return o.Activity.Program
}

// SameProgram reports whether nothing shows that o and other are of different programs.
func (o *Observation) SameProgram(other *Observation) bool {
	return o.program() == other.program() || o.program() == "" || other.program() == ""
}

// has reports whether o has a finding with this id that is a hint, or that is more than one.
func (o *Observation) has(id string, hint bool) bool {
	for i := range o.Sightings {
		if s := &o.Sightings[i]; s.ID == id && s.isHint() == hint {
			return true
		}
	}
	return false
}

// day is a UTC date, as the days since 1970.
type day int

const dayLength = 24 * time.Hour

func dayOf(at time.Time) day { return day(at.Unix() / int64(dayLength.Seconds())) }

func (d day) start() time.Time { return time.Unix(int64(d)*int64(dayLength.Seconds()), 0).UTC() }

func (d day) String() string { return d.start().Format(time.DateOnly) }

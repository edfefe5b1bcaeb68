// Package view is a process as the rules see it: the graph read through the catalog, with tasks
// sorted into cohorts that can be followed from one snapshot to the next. It infers who waits for
// whom, but leaves it to the rules to say what is a fault.
package view

import (
	"math/bits"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/redact"
)

// A View is one process. It is not safe for concurrent use, since it fills its indexes on demand.
type View struct {
	*graph.Process

	// Moments are the snapshots in time order: the process's own, or else those in its recordings.
	Moments []*graph.Snapshot
	// Now is the last of them; it is empty, not nil, if there are none.
	Now *graph.Snapshot
	// Cohorts are the tasks of Now, the largest cohort first.
	Cohorts Set

	options  Options
	standIns redact.StandIns
	gone     Set // the cohorts that only earlier moments have
	matcher  *catalog.Matcher
	appRoot  string
	stacks   []*Stack    // by StackID
	cohortOf [][]*Cohort // by moment and GroupID

	kin        *families
	leaders    map[*Cohort]*Cohort
	frameFacts []*frameFacts   // by FrameID
	byName     map[string]*Set // the busy cohorts, by enclosing function and by owner
	compared   int             // stacks, in the search for holders
	frameOrder []int32         // by FrameID
	holdings   map[*Cohort][]graph.Holding
	owners     map[graph.TaskIndex]graph.TaskIndex
	locks      []*LockQueue
	pools      map[int][]*Pool // by moment
	windows    []*graph.Recording
}

// Options says how to read a process; package report describes them.
type Options struct {
	Catalog *catalog.Catalog
	App     []string
	Redact  bool
}

// New reads process through the catalog.
func New(process *graph.Process, options Options) *View {
	v := &View{
		Process:    process,
		Moments:    moments(process),
		Now:        &graph.Snapshot{},
		options:    options,
		matcher:    options.Catalog.Matcher(process),
		stacks:     make([]*Stack, process.Symbols.Stacks()),
		frameFacts: make([]*frameFacts, process.Symbols.Frames()),
		frameOrder: orderFrames(process.Symbols),
		pools:      map[int][]*Pool{},
	}
	if len(v.Moments) > 0 {
		v.Now = v.Moments[len(v.Moments)-1]
	}
	v.appRoot = v.findAppRoot()
	v.sortIntoCohorts()
	return v
}

// moments ends the series at the last snapshot that lists the most kinds of task, so that a late
// jstack does not make every virtual thread seem to have gone.
func moments(process *graph.Process) []*graph.Snapshot {
	all := process.Snapshots
	if len(all) == 0 {
		for _, recording := range process.Recordings {
			all = append(all, recording.Snapshots...)
		}
	}
	end, most := 0, 0
	for i, snapshot := range all {
		kinds := bits.OnesCount32(uint32(snapshot.Evidence & graph.AllTasks))
		if kinds >= most || process.Crash != nil {
			end, most = i+1, kinds
		}
	}
	return all[:end]
}

// Where returns the cohorts of Now that pass the test, the largest first.
func (v *View) Where(test func(*Cohort) bool) Set { return v.Cohorts.Where(test) }

// Ever is [View.Where] for the whole series: it includes cohorts that have emptied.
func (v *View) Ever(test func(*Cohort) bool) Set {
	return append(v.Cohorts.Where(test), v.gone.Where(test)...)
}

// CohortOf returns the cohort of a task of Now.
func (v *View) CohortOf(task graph.TaskIndex) *Cohort { return v.cohortAt(len(v.Moments)-1, task) }

// CohortOfGroup returns the cohort of a group of Now.
func (v *View) CohortOfGroup(group graph.GroupID) *Cohort { return v.cohortOf[len(v.Moments)-1][group] }

func (v *View) cohortAt(moment int, task graph.TaskIndex) *Cohort {
	return v.cohortOf[moment][v.Moments[moment].Tasks[task].Group]
}

// Function returns the name of a frame's function.
func (v *View) Function(frame graph.FrameID) string { return v.Symbols.Function(frame) }

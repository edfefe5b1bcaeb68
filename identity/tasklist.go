package identity

import (
	"cmp"
	"slices"

	"taskdump/graph"
)

const (
	// A runtime counts its ids up from 1. One from here on was made of a coroutine's hash, or of a thread's name.
	firstMadeUpID = 1 << 52

	goBatch = 16 // A processor takes this many goroutine ids at once, and hands them out in order.
)

// A taskList is all tasks of a dump that are not the runtime's own.
type taskList struct {
	entries []entry // by id
	// The highest ids of goroutines or threads, and of coroutines. Those that were made up do not count.
	highest, highestCoroutine taskKey
}

type entry struct {
	id             taskKey
	origin, parent uint32 // of a goroutine
}

func (f *Fingerprint) taskList() *taskList {
	f.makeTaskList.Do(func() { f.madeTaskList = newTaskList(f.tasks, f.groups) })
	return f.madeTaskList
}

func newTaskList(tasks []graph.Task, groups []groupOrigin) *taskList {
	r := &taskList{entries: make([]entry, 0, len(tasks))}
	for i := range tasks {
		task := &tasks[i]
		l := groups[task.Group]
		if task.ID == 0 || task.ID >= firstMadeUpID && l.kind != graph.Coroutine || l.system {
			continue
		}
		e := entry{id: keyOf(task.ID, l.kind)}
		if l.kind == graph.Goroutine {
			e.origin, e.parent = l.origin, uint32(task.Parent)
		}
		switch r.entries = append(r.entries, e); {
		case l.kind != graph.Coroutine:
			r.highest = max(r.highest, e.id)
		case task.ID < firstMadeUpID:
			r.highestCoroutine = max(r.highestCoroutine, taskKey(task.ID))
		}
	}
	slices.SortFunc(r.entries, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	return r
}

// An overlap is how the tasks of a later dump stand to those of an earlier one.
type overlap struct {
	shared int
	// sharedAfterGap are shared ids that follow a gap in both. Start-up makes few, and chance hardly any.
	sharedAfterGap int
	// otherCreator are shared ids with different creators.
	otherCreator int
	// missedEarlier are later tasks that were started before the earlier dump, and yet are not in it.
	missedEarlier int
}

func overlapOf(earlier, later *Fingerprint) overlap {
	var o overlap
	was, is := earlier.taskList(), later.taskList()
	// A dump of other kinds of task, or a cut one, lacks tasks for no such reason.
	comparable := earlier.allListed != 0 && earlier.allListed == later.allListed
	rest := was.entries
	var before taskKey // the last id of either dump
	for _, e := range is.entries {
		for ; len(rest) > 0 && rest[0].id < e.id; rest = rest[1:] {
			before = max(before, rest[0].id)
		}
		switch {
		case len(rest) > 0 && rest[0].id == e.id:
			if o.shared++; before+1 < e.id {
				o.sharedAfterGap++
			}
			if differ(rest[0].origin, e.origin) || differ(rest[0].parent, e.parent) {
				o.otherCreator++
			}
		case comparable && len(rest) > 0 && earlier.predates(e.id, rest[0].id):
			o.missedEarlier++
		}
		before = e.id
	}
	return o
}

// predates reports whether the task with an id that f lacks was started before f was taken. next is
// the lowest id above it that f has.
func (f *Fingerprint) predates(id, next taskKey) bool {
	switch r := f.taskList(); {
	case f.runtime.Family == graph.Go:
		// With cgo the batches begin one later.
		return (id-1)/goBatch == (next-1)/goBatch && (id-2)/goBatch == (next-2)/goBatch
	case id&coroutineBit != 0:
		return id&^coroutineBit < r.highestCoroutine/2
	default:
		// A JSON dump misses threads that start while it is written.
		return !f.reusesIDs() && id < r.highest/2
	}
}

// reusesIDs reports whether the threads may be Android's, which names no JDK and hands ids out again.
func (f *Fingerprint) reusesIDs() bool { return f.runtime.Major == 0 }

// Precedes reports whether the ids of two dumps of one process prove that f was taken first: it has
// tasks that had started before other was taken, and had ended by then.
func (f *Fingerprint) Precedes(other *Fingerprint) bool {
	const maxBatches = 64 // This many may be part-used at a time, one for each processor.
	if overlapOf(other, f).missedEarlier > 0 {
		return true
	}
	later, batches := other.taskList(), map[taskKey]bool{}
	for _, e := range f.taskList().entries {
		_, alive := slices.BinarySearchFunc(later.entries, e.id, func(e entry, id taskKey) int { return cmp.Compare(e.id, id) })
		if !alive && e.id < later.highest {
			batches[e.id/goBatch] = true
		}
	}
	return len(batches) > maxBatches
}

// HighestID returns the highest id of a snapshot's tasks, or zero if it lists none whose ids count up.
func HighestID(s *graph.Snapshot) graph.TaskID {
	var highest graph.TaskID
	for i := range s.Tasks {
		if id := s.Tasks[i].ID; id < firstMadeUpID {
			highest = max(highest, id)
		}
	}
	return highest
}

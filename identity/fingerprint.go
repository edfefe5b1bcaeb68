package identity

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"taskdump/graph"
)

const (
	maxMarkedID = 1024 // Low ids are those that two processes both use, and they keep a fingerprint small.

	heapRegionBits = 38         // One Go heap does not spread over more than two such regions.
	maxHeapRegions = 8          // More come only from numbers that look like addresses.
	minHeapAddress = 1 << 36    // Globals lie below.
	maxHeapAddress = 0x7e << 40 // C's memory lies above.
)

// A Fingerprint is what tells the process of one dump from another process, and from another run.
// It is safe for concurrent use.
type Fingerprint struct {
	format  string
	runtime graph.Runtime
	crashed bool
	partial bool
	program uint32 // a hash of where the main task began

	vmThread uint64
	taken    time.Time
	uptime   time.Duration

	heap     []uint64          // the regions that heap addresses lie in
	marks    []taskMark        // by id
	counters map[uint32]uint64 // by stack, what only ever rises; nil unless the dump is of such counts

	allListed  graph.Evidence  // the kinds of task of which it lists every one
	coroutines map[uint32]bool // the outermost functions of its coroutines

	// What the task list is made of, once two dumps are compared.
	tasks        []graph.Task
	groups       []groupOrigin
	makeTaskList sync.Once
	madeTaskList *taskList
}

// A taskMark describes one task by what stays the same all its life, or for long. Zero is unknown.
type taskMark struct {
	id         taskKey
	origin     uint32 // a hash of a thread's outermost frames
	stem, name uint32 // hashes
	cpuMillis  uint32
	// The low halves of the addresses of the outermost object that it works on, and of the one that it waits on.
	receiver, awaits uint32
}

// A taskKey is an id, with the top bit set for a coroutine, since those number themselves apart.
type taskKey uint64

const coroutineBit = 1 << 63

func keyOf(id graph.TaskID, kind graph.TaskKind) taskKey {
	if kind == graph.Coroutine {
		return taskKey(id) | coroutineBit
	}
	return taskKey(id)
}

// NewFingerprint takes the fingerprint of one snapshot of a process, or of its recordings if snapshot is
// nil. Frames and counts are compared only within one format. It refers to the snapshot's tasks, which
// must keep their ids and groups.
func NewFingerprint(process *graph.Process, snapshot *graph.Snapshot, format string) *Fingerprint {
	f := &Fingerprint{format: format, runtime: process.Runtime, crashed: process.Crash != nil && snapshot == process.Newest()}
	if snapshot == nil {
		snapshot = f.noteRecordings(process)
	}
	f.partial, f.vmThread, f.taken, f.uptime = snapshot.Partial, snapshot.VMThread, snapshot.Time, snapshot.Uptime
	if !snapshot.Partial && len(snapshot.Tasks) >= snapshot.Total() {
		f.allListed = snapshot.Evidence & graph.AllTasks
	}
	if snapshot.Evidence.Has(graph.LeakVerdicts) && len(snapshot.Tasks) == 0 && !snapshot.Partial {
		f.counters = map[uint32]uint64{}
	}
	if snapshot.Evidence.Has(graph.Identities) {
		f.tasks = snapshot.Tasks
	}
	f.groups = make([]groupOrigin, len(snapshot.Groups))
	for i := range snapshot.Groups {
		f.groups[i] = f.noteGroup(process.Symbols, &snapshot.Groups[i])
	}
	f.noteTasks(process.Symbols, snapshot)
	return f
}

// noteRecordings returns the last dump inside the recordings, or an empty one.
func (f *Fingerprint) noteRecordings(process *graph.Process) *graph.Snapshot {
	last := &graph.Snapshot{}
	for _, recording := range process.Recordings {
		if n := len(recording.Snapshots); n > 0 {
			last = recording.Snapshots[n-1]
		}
		if process.Runtime.Family != graph.Go || recording.Window > 0 || len(recording.Waits) == 0 {
			continue
		}
		// Go's block and mutex profiles count from the start of the process. An empty one does not say which it is.
		f.counters = map[uint32]uint64{}
		for i := range recording.Waits {
			f.counters[counterKey(process.Symbols, recording.Waits[i].Stack)] += uint64(recording.Waits[i].Count)
		}
	}
	return last
}

// A groupOrigin is what the tasks of a group keep all their lives.
type groupOrigin struct {
	kind   graph.TaskKind
	origin uint32 // a hash of a goroutine's go statement, or of a thread's outermost frames
	system bool   // it is the runtime's own, which some dumps hide and some show
}

func (f *Fingerprint) noteGroup(symbols *graph.Symbols, group *graph.Group) groupOrigin {
	const outermostFrames = 3
	l := groupOrigin{kind: group.Kind, system: group.Flags.Has(graph.System | graph.Guest)}
	frames := symbols.Stack(group.Stack)
	if f.counters != nil && group.Flags.Has(graph.Leaked) {
		f.counters[counterKey(symbols, group.Stack)] += uint64(group.Count)
	}
	outermost := frames[max(len(frames)-outermostFrames, 0):]
	if group.Flags.Has(graph.Truncated) {
		outermost = nil
	}
	switch group.Kind {
	case graph.Goroutine:
		creator := symbols.Stack(group.Creator)
		l.origin = hashFrames(symbols, creator, true)
		l.system = l.system || len(creator) > 0 && strings.HasPrefix(symbols.Function(creator[0]), "runtime.")
		for _, frame := range outermost {
			if symbols.Function(frame) == "main.main" && !f.partial {
				f.program = hash(symbols.Frame(frame).File)
			}
		}
	case graph.Coroutine:
		if f.coroutines == nil {
			f.coroutines = map[uint32]bool{}
		}
		f.coroutines[hashFrames(symbols, outermost[max(len(outermost)-1, 0):], false)] = true
	default:
		l.origin = hashFrames(symbols, outermost, false)
	}
	return l
}

func (f *Fingerprint) noteTasks(symbols *graph.Symbols, snapshot *graph.Snapshot) {
	receivers := map[graph.TaskIndex]uint32{}
	for task := range graph.TaskIndex(len(snapshot.Tasks)) {
		var outermost uint32
		for receiver := range snapshot.Receivers.Of(task) {
			outermost = cmp.Or(f.noteHeap(receiver.Address), outermost)
		}
		if outermost != 0 && len(receivers) < maxMarkedID {
			receivers[task] = outermost
		}
	}
	names := nameHasher{symbols, map[graph.StringID]hashedStem{}}
	for i := range snapshot.Tasks {
		task := &snapshot.Tasks[i]
		l := f.groups[task.Group]
		m := taskMark{id: keyOf(task.ID, l.kind)}
		if l.kind == graph.Goroutine {
			m.awaits, m.receiver = f.noteHeap(task.Awaits), receivers[graph.TaskIndex(i)]
		}
		if task.ID == 0 || task.ID > maxMarkedID && m.receiver == 0 {
			continue
		}
		if l.kind != graph.Goroutine {
			m.origin = l.origin
			m.stem, m.name = names.hash(task.Name)
		}
		if !l.system { // A compiler thread starts afresh under its old id.
			m.cpuMillis = task.CPUMillis
		}
		if frames := symbols.Stack(snapshot.Groups[task.Group].Stack); l.kind == graph.PlatformThread && task.ID == 1 && len(frames) > 0 {
			if function := symbols.Function(frames[len(frames)-1]); strings.HasSuffix(function, ".main") && !f.partial {
				f.program = hash(function)
			}
		}
		f.marks = append(f.marks, m)
	}
	slices.SortStableFunc(f.marks, func(a, b taskMark) int { return cmp.Compare(a.id, b.id) })
}

// noteHeap returns the low half of an address in a Go heap, and zero for any other.
func (f *Fingerprint) noteHeap(address graph.Address) uint32 {
	if address < minHeapAddress || address >= maxHeapAddress {
		return 0
	}
	if region := uint64(address) >> heapRegionBits; len(f.heap) < maxHeapRegions && !slices.Contains(f.heap, region) {
		f.heap = append(f.heap, region)
	}
	return uint32(address) | 1
}

// Detail ranks fingerprints by how well they can tell processes apart. It is zero for a profile.
func (f *Fingerprint) Detail() int {
	return int(min(f.vmThread, 1)) + min(f.runtime.PID, 1) + min(len(f.marks), 1)
}

// Started returns when the process began, if its dump says both the time and the uptime.
func (f *Fingerprint) Started() time.Time {
	if f.uptime == 0 || f.taken.IsZero() {
		return time.Time{}
	}
	return f.taken.Add(-f.uptime)
}

// sharedMarks yields the two marks of each id that both fingerprints have.
func (f *Fingerprint) sharedMarks(other *Fingerprint) iter.Seq2[taskMark, taskMark] {
	return func(yield func(a, b taskMark) bool) {
		for a, b := f.marks, other.marks; len(a) > 0 && len(b) > 0; {
			switch {
			case a[0].id < b[0].id:
				a = a[1:]
			case a[0].id > b[0].id:
				b = b[1:]
			case !yield(a[0], b[0]):
				return
			default:
				a, b = a[1:], b[1:]
			}
		}
	}
}

// A nameHasher hashes each stem once, however many tasks have it.
type nameHasher struct {
	symbols *graph.Symbols
	stems   map[graph.StringID]hashedStem
}

type hashedStem struct {
	stem, whole uint32
	suffixed    bool // a coroutine has lent its thread a suffix, and the serial is the coroutine's
}

func (h nameHasher) hash(name graph.Name) (stem, whole uint32) {
	hashed, known := h.stems[name.Stem]
	if !known {
		text, _, suffixed := strings.Cut(h.symbols.String(name.Stem), " @")
		bare := strings.TrimRight(text, digits)
		serial, _ := strconv.Atoi(text[len(bare):]) // It is zero if there is none.
		hashed = hashedStem{hash(bare), hash(bare) + 2*uint32(serial), suffixed}
		h.stems[name.Stem] = hashed
	}
	if serial, numbered := name.Serial(); numbered && !hashed.suffixed {
		return hashed.stem, hashed.whole + 2*uint32(serial)
	}
	return hashed.stem, hashed.whole
}

// counterKey leaves out the runtime's frames, which a profile's text hides and its protobuf has.
func counterKey(symbols *graph.Symbols, stack graph.StackID) uint32 {
	return hashFrames(symbols, slices.DeleteFunc(slices.Clone(symbols.Stack(stack)), func(frame graph.FrameID) bool {
		return strings.HasPrefix(symbols.Function(frame), "runtime.") || strings.HasPrefix(symbols.Function(frame), "internal/runtime/")
	}), true)
}

func hashFrames(symbols *graph.Symbols, frames []graph.FrameID, withLines bool) uint32 {
	const mixer = 0x9e3779b1
	var sum uint32
	for _, frame := range frames {
		if sum = sum*mixer + hash(symbols.Function(frame)); withLines {
			sum += 2 * uint32(symbols.Frame(frame).Line)
		}
	}
	return sum
}

func hash(text string) uint32 {
	if text == "" {
		return 0
	}
	return uint32(xxhash.Sum64String(text)) | 1
}

// differ reports whether two values are both known and not the same.
func differ[T comparable](a, b T) bool {
	var unknown T
	return a != unknown && b != unknown && a != b
}

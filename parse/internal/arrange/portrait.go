package arrange

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"taskdump/graph"
)

const (
	maxMarkedID = 1024 // Low ids are those that two processes both use, and they keep a portrait small.

	// Containers number their processes from 1, so a low pid is the same in every replica.
	maxContainerPID = 100

	heapRegionBits = 38         // One Go heap does not spread over more than two such regions.
	minHeapAddress = 1 << 36    // Globals lie below.
	maxHeapAddress = 0x7e << 40 // C's memory lies above.
)

// A portrait is the little of a dump that tells its process from another.
type portrait struct {
	path, format string
	family       graph.Family
	pid          int
	cut          bool
	program      string   // the file of main.main
	heap         []uint64 // the regions that heap addresses lie in
	marks        []mark   // by id
}

// A mark describes one goroutine or thread by what stays the same all its life. Zero is unknown.
type mark struct {
	id, parent uint32
	origin     uint32 // a hash of a goroutine's creator, or of a thread's outermost frames
	stem, name uint32 // hashes
	cpuMillis  uint32
	receiver   uint32 // the low half of the address of the outermost object that it works on
}

func portray(piece Piece) *portrait {
	p := &portrait{path: piece.Path, format: piece.Format, family: piece.Runtime.Family, pid: piece.Runtime.PID, cut: len(piece.Problems) > 0}
	s, symbols := piece.Newest(), piece.Symbols
	if s == nil {
		return p
	}
	origins := make([]uint32, len(s.Groups))
	for i, group := range s.Groups {
		origins[i] = origin(symbols, group.Shape)
		for _, frame := range outermost(symbols.Stack(group.Stack)) {
			if symbols.Function(frame) == "main.main" && !p.cut {
				p.program = symbols.Frame(frame).File
			}
		}
	}
	receivers := map[graph.TaskIndex]uint32{}
	for _, receiver := range s.Receivers {
		if p.noteHeap(receiver.Address) {
			receivers[receiver.Task] = uint32(receiver.Address)
		}
	}
	for i, task := range s.Tasks {
		kind := s.Groups[task.Group].Kind
		if kind == graph.Goroutine {
			p.noteHeap(task.Awaits)
		}
		if task.ID == 0 || task.ID > maxMarkedID || kind == graph.Coroutine {
			continue
		}
		m := mark{id: uint32(task.ID), origin: origins[task.Group]}
		if !s.Groups[task.Group].Flags.Has(graph.System) { // A compiler thread starts afresh under its old id.
			m.cpuMillis = task.CPUMillis
		}
		if kind == graph.Goroutine {
			m.parent, m.receiver = uint32(task.Parent), receivers[graph.TaskIndex(i)]
		} else {
			name, _, _ := strings.Cut(symbols.Name(task.Name), " @") // A coroutine lends its thread a suffix.
			m.name, m.stem = hash(name), hash(strings.TrimRight(name, "0123456789"))
		}
		p.marks = append(p.marks, m)
	}
	slices.SortStableFunc(p.marks, func(a, b mark) int { return cmp.Compare(a.id, b.id) })
	return p
}

func (p *portrait) noteHeap(address graph.Address) bool {
	const maxRegions = 8
	if address < minHeapAddress || address >= maxHeapAddress {
		return false
	}
	if region := uint64(address) >> heapRegionBits; len(p.heap) < maxRegions && !slices.Contains(p.heap, region) {
		p.heap = append(p.heap, region)
	}
	return true
}

func origin(symbols *graph.Symbols, shape graph.Shape) uint32 {
	var frames []graph.FrameID
	if shape.Kind == graph.Goroutine {
		frames = symbols.Stack(shape.Creator)
	} else if !shape.Flags.Has(graph.Truncated) {
		frames = outermost(symbols.Stack(shape.Stack))
	}
	var functions string
	for _, frame := range frames {
		functions += symbols.Function(frame)
	}
	return hash(functions)
}

func outermost(frames []graph.FrameID) []graph.FrameID { return frames[max(len(frames)-3, 0):] }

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

// shared yields the two marks of each id that both portraits have.
func (p *portrait) shared(other *portrait) iter.Seq2[mark, mark] {
	return func(yield func(a, b mark) bool) {
		for a, b := p.marks, other.marks; len(a) > 0 && len(b) > 0; {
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

func runtimeConflict(a, b *graph.Process) string {
	const firstPlainVersion = 9 // Older dumps give the version of the VM in one format and of the JDK in another.
	x, y := a.Runtime, b.Runtime
	switch {
	case differ(x.Family, y.Family):
		return "they run on different runtimes"
	case differ(x.PID, y.PID):
		return "their pids differ"
	case differ(x.Major, y.Major), x.Major >= firstPlainVersion && differ(release(x.Version), release(y.Version)):
		return "their JDK versions differ"
	case a.Crash != nil && b.Crash != nil:
		return "each has a crash of its own"
	}
	return ""
}

// release returns the leading numbers of a version, which all formats spell alike.
func release(version string) string {
	return strings.TrimSuffix(version, strings.TrimLeft(version, "0123456789."))
}

func (p *portrait) conflict(other *portrait) string {
	switch {
	case p.path == other.path && p.format == other.format:
		return "the file holds several runs"
	case differ(p.program, other.program):
		return "they are different programs"
	case len(p.heap) > 0 && len(other.heap) > 0 && !p.sharesHeap(other):
		return "their heaps lie at different addresses"
	case p.family == graph.Go:
		return p.goroutineConflict(other)
	case p.pid > maxContainerPID && p.pid == other.pid:
		return ""
	}
	return p.threadConflict(other)
}

func (p *portrait) sharesHeap(other *portrait) bool {
	return slices.ContainsFunc(p.heap, func(a uint64) bool {
		return slices.ContainsFunc(other.heap, func(b uint64) bool { return max(a, b)-min(a, b) <= 1 })
	})
}

func (p *portrait) goroutineConflict(other *portrait) string {
	// A dump that is cut can spoil the creator of its last goroutine, so one difference is not enough.
	differences := 0
	for a, b := range p.shared(other) {
		if differ(a.origin, b.origin) || differ(a.parent, b.parent) {
			if differences++; differences > 1 || !p.cut && !other.cut {
				return "the same goroutine id has different creators"
			}
		}
	}
	return ""
}

// threadConflict cannot go by a changed name alone, since servers rename a thread for each request.
func (p *portrait) threadConflict(other *portrait) string {
	var rose, fell bool
	var renamed []mark
	strangers := 0
	for a, b := range p.shared(other) {
		if differ(a.cpuMillis, b.cpuMillis) {
			rose, fell = rose || b.cpuMillis > a.cpuMillis, fell || b.cpuMillis < a.cpuMillis
		}
		if !differ(a.stem, b.stem) {
			continue
		}
		if p.format == other.format && differ(a.origin, b.origin) {
			strangers++
		} else {
			renamed = append(renamed, a)
		}
	}
	if rose && fell {
		return "some threads' CPU time would have run backwards"
	}
	// A name that only one thread has would not move to another id. One that says what a thread is doing does.
	if len(renamed) > 0 {
		ours, theirs := p.nameCounts(), other.nameCounts()
		for _, a := range renamed {
			if ours[a.name] == 1 && theirs[a.name] == 1 {
				strangers++
			}
		}
	}
	if strangers >= 2 {
		return "the same thread ids have different names"
	}
	return ""
}

func (p *portrait) nameCounts() map[uint32]int {
	counts := map[uint32]int{}
	for _, m := range p.marks {
		counts[m.name]++
	}
	return counts
}

// kinship says what two dumps share that two replicas of a program would not.
func (p *portrait) kinship(other *portrait) string {
	const (
		enoughObjects, enoughThreads = 8, 3
		tellingMillis                = 20 // Threads that never did any work have the same CPU time everywhere.
	)
	switch {
	case differ(p.family, other.family), differ(p.pid, other.pid):
		return ""
	case p.pid > maxContainerPID && p.pid == other.pid:
		return fmt.Sprintf("they have the same pid, %d", p.pid)
	case p.family == graph.Go && !p.sharesHeap(other):
		return ""
	}
	objects, moved, threads := map[uint32]bool{}, 0, 0
	for a, b := range p.shared(other) {
		switch {
		case differ(a.receiver, b.receiver):
			moved++
		case a.receiver != 0 && b.receiver != 0:
			objects[a.receiver] = true
		case a.cpuMillis >= tellingMillis && a.cpuMillis == b.cpuMillis:
			threads++
		}
		if moved > enoughObjects+len(objects) {
			return ""
		}
	}
	randomHeap := len(p.heap) > 0 && !slices.ContainsFunc(p.heap, func(region uint64) bool { return graph.Address(region << heapRegionBits).InFixedHeap() })
	switch {
	case len(objects) >= enoughObjects && moved*10 <= len(objects), randomHeap && len(objects) > moved:
		return "the same goroutines work on the same addresses"
	case threads >= enoughThreads:
		return "the same threads have used the same CPU time"
	}
	return ""
}

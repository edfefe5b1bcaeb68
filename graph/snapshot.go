package graph

import "time"

// A GroupID is an index into [Snapshot.Groups].
type GroupID uint32

// A TaskID is the runtime's name for a task: a goroutine id, a Java thread id, a coroutine id or
// hash. Coroutines and threads number themselves apart. Zero means that the dump gives none.
type TaskID uint64

// A TaskIndex is an index into [Snapshot.Tasks].
type TaskIndex uint32

// An Address identifies a lock, channel or other resource within one snapshot. Zero is unknown.
type Address uint64

// InFixedHeap reports whether a Go address lies where every heap begins before Go 1.26: on most
// machines, on arm64, or on macOS with arm64. Two processes can well share such an address.
func (a Address) InFixedHeap() bool {
	start := a >> 38 << 38
	return start == 0xc000000000 || start == 0x4000000000 || start == 0x14000000000
}

// A PoolID is an index into [Snapshot.Pools]. Zero is no pool.
type PoolID uint32

// A Snapshot is the tasks of one process at one moment.
type Snapshot struct {
	Sources  []string  // the inputs that it was read from
	Time     time.Time // zero if unknown; a time printed without a zone is read as UTC
	Evidence Evidence

	// Partial says that tasks are or may be missing, as from a cut file. Its stacks are evidence; its
	// counts, and the absence of a task, are not. A problem of its input gives the cause.
	Partial bool

	// VMThread is the same in all dumps of one run of a JVM, and differs between runs. Both are zero if unknown.
	VMThread uint64
	Uptime   time.Duration

	Groups []Group
	Tasks  []Task // in the dump's order; profiles have none

	Pools     []Pool     // empty, or with a zero entry first
	Holdings  []Holding  // the locks that the dump says are held
	Mounts    []Mount    // which carrier each mounted virtual thread is on
	Receivers Receivers  // for the first few goroutines of each group
	Labels    []Labelled // for profiles; tasks carry their labels as their name
	Targets
}

// A Group is the tasks of a snapshot that share one shape.
type Group struct {
	Shape
	Count          int
	MinAge, MaxAge Seconds // the range of the tasks' Age, in which zero is unknown
}

// Seconds is a duration in the few bytes that a task can afford.
type Seconds uint32

// Duration converts s.
func (s Seconds) Duration() time.Duration { return time.Duration(s) * time.Second }

// A Task is one goroutine, thread or coroutine. It holds no pointers, so a million of them cost
// the collector nothing.
type Task struct {
	ID        TaskID
	Parent    TaskID  // the goroutine that started it, the owner of its scope, or its parent job
	Awaits    Address // the lock or channel that it waits on; for a read-write lock, the same for all waiters
	Group     GroupID
	Pool      PoolID
	Name      Name
	Age       Seconds // how long it has waited, by the runtime's estimate; zero if unknown
	CPUMillis uint32  // the CPU time that it has used
	Elapsed   float32 // the seconds since it was started; zero if unknown

	RuntimeState RuntimeState
}

// A Pool is a thread container: an executor, a fork-join pool or a structured scope.
type Pool struct {
	Class   StringID // such as java.util.concurrent.ThreadPoolExecutor
	Address Address
}

// A Holding is the stated edge from a lock to its owner.
type Holding struct {
	Lock  Address
	Class StringID
	Task  TaskIndex
	Frame FrameID // the frame that took the lock, if known
}

// A Mount is the stated edge from a virtual thread to its carrier.
type Mount struct {
	Task, Carrier TaskID
}

// Labelled counts the tasks of a group that carry one set of profiler labels.
type Labelled struct {
	Group  GroupID
	Labels StringID
	Count  int
}

// Total returns the number of tasks.
func (s *Snapshot) Total() int {
	total := 0
	for i := range s.Groups {
		if group := &s.Groups[i]; !group.Flags.Has(Guest) {
			total += group.Count
		}
	}
	return total
}

// A Builder adds tasks to a snapshot and keeps its groups in step.
type Builder struct {
	*Snapshot
	first  []GroupID // by stack, its first group plus one; few stacks have another
	others index
}

// NewBuilder starts an empty snapshot.
func NewBuilder(evidence Evidence) *Builder {
	return &Builder{Snapshot: &Snapshot{Evidence: evidence}}
}

// Group returns the id of the group with this shape. The caller must then add a task or a count to it.
func (b *Builder) Group(shape Shape) GroupID {
	b.first = reach(b.first, shape.Stack)
	switch first := &b.first[shape.Stack]; {
	case *first == 0:
		*first = GroupID(len(b.Groups) + 1)
	case b.Groups[*first-1].Shape == shape:
		return *first - 1
	default:
		if id, added := b.others.intern(hashShape(shape), len(b.Groups), func(id uint32) bool { return b.Groups[id].Shape == shape }); !added {
			return GroupID(id)
		}
	}
	b.Groups = push(b.Groups, Group{Shape: shape})
	return GroupID(len(b.Groups) - 1)
}

// AddTask adds one task to the group task.Group.
func (b *Builder) AddTask(task Task) TaskIndex {
	group := &b.Groups[task.Group]
	if group.Count == 0 || task.Age < group.MinAge {
		group.MinAge = task.Age
	}
	group.MaxAge = max(group.MaxAge, task.Age)
	group.Count++
	b.Tasks = push(b.Tasks, task)
	return TaskIndex(len(b.Tasks) - 1)
}

// AddCount adds tasks that the format does not list one by one.
func (b *Builder) AddCount(group GroupID, count int) { b.Groups[group].Count += count }

// AddPool adds a thread container.
func (b *Builder) AddPool(pool Pool) PoolID {
	if len(b.Pools) == 0 {
		b.Pools = append(b.Pools, Pool{})
	}
	b.Pools = append(b.Pools, pool)
	return PoolID(len(b.Pools) - 1)
}

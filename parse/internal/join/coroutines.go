package join

import (
	"cmp"
	"strings"

	"taskdump/graph"
)

// mountCoroutines joins a thread dump and a coroutine dump. A coroutine and the thread that runs
// it become one task, which has the coroutine's identity and the thread's stack.
func mountCoroutines(symbols *graph.Symbols, threads, coroutines *graph.Snapshot) *graph.Snapshot {
	builder := graph.NewBuilder(threads.Evidence | coroutines.Evidence)
	t, c := newCopier(threads, builder), newCopier(coroutines, builder)
	m := matcher{symbols: symbols, threads: t, coroutines: c, coroutineOf: map[int]int{}, matched: make([]bool, len(coroutines.Tasks))}
	// The dumps are not taken at once, so a thread may have gone on to a coroutine that the other dump
	// shows suspended. Those that it shows running come first, or one thread would count twice.
	m.byName(func(shape graph.Shape) bool { return shape.Hold != graph.HoldsNothing })
	m.byFrames()
	m.byName(func(graph.Shape) bool { return true })

	unlisted := c.unlisted()
	m.unlistedByFrames(unlisted)
	for i := range threads.Tasks {
		task, shape := t.task(i), t.shape(i)
		if index, ok := m.coroutineOf[i]; ok {
			coroutine := c.task(index)
			task.ID, task.Parent, task.Pool = coroutine.ID, coroutine.Parent, cmp.Or(task.Pool, coroutine.Pool)
			shape = mounted(c.shape(index), shape)
		} else if group, ok := m.nameless[i]; ok {
			task.ID, task.Parent = 0, 0
			shape = mounted(c.Groups[group].Shape, shape)
		}
		t.add(i, task, shape)
	}
	for i := range coroutines.Tasks {
		if !m.matched[i] {
			c.copy(i)
		}
	}
	for group, count := range unlisted {
		addCount(builder, c.Groups[group].Shape, count)
	}
	t.copyUnlisted()
	t.copyEdges()
	builder.Mounts = threads.Mounts
	return builder.Snapshot
}

func mounted(coroutine, thread graph.Shape) graph.Shape {
	const ofTheStack = graph.Timed | graph.Truncated | graph.Stale | graph.Unstarted
	shape := thread
	shape.Kind, shape.Creator, shape.Origin = graph.Coroutine, coroutine.Creator, coroutine.Stack
	shape.Flags = coroutine.Flags&^ofTheStack | thread.Flags&ofTheStack
	if thread.Kind != graph.VirtualThread {
		shape.Hold = graph.HoldsWorker
	}
	return shape
}

// A matcher finds the coroutine that each thread runs.
type matcher struct {
	symbols             *graph.Symbols
	threads, coroutines *copier

	coroutineOf map[int]int // the index of a thread's coroutine
	nameless    map[int]int // the group of a thread's coroutine, if the dump only counts it
	matched     []bool      // by the index of a coroutine

	free     map[uint64][]int           // the threads that are still unmatched, by their frames above resumeWith
	prefixes map[graph.StackID][]uint64 // for each stack, the keys of its first 1, 2, ... frames
}

// byName uses the suffix " @name#id" that a thread bears in debug mode while it runs a coroutine.
func (m *matcher) byName(wanted func(coroutine graph.Shape) bool) {
	threadOf := map[graph.TaskID]int{}
	for i, task := range m.threads.Tasks {
		stem := m.symbols.String(task.Name.Stem)
		_, taken := m.coroutineOf[i]
		if id, ok := task.Name.Serial(); ok && !taken && strings.HasSuffix(stem, "#") && strings.Contains(stem, " @") {
			threadOf[graph.TaskID(id)] = i
		}
	}
	for i, task := range m.coroutines.Tasks {
		if thread, ok := threadOf[task.ID]; ok && !m.matched[i] && wanted(m.coroutines.shape(i)) {
			m.coroutineOf[thread], m.matched[i] = i, true
			delete(threadOf, task.ID)
		}
	}
}

// byFrames matches running coroutines, whose stacks begin with their thread's frames above resumeWith.
func (m *matcher) byFrames() {
	m.free, m.prefixes = map[uint64][]int{}, map[graph.StackID][]uint64{}
	keys := make([]uint64, len(m.threads.Groups))
	for i, group := range m.threads.Groups {
		if prefixes := m.prefixKeys(m.aboveResume(group.Stack)); len(prefixes) > 0 && !group.Flags.Has(graph.Guest) {
			keys[i] = prefixes[len(prefixes)-1]
		}
	}
	for i, task := range m.threads.Tasks {
		if _, taken := m.coroutineOf[i]; !taken && keys[task.Group] != 0 {
			m.free[keys[task.Group]] = append(m.free[keys[task.Group]], i)
		}
	}
	for i := range m.coroutines.Tasks {
		if m.matched[i] {
			continue
		}
		if thread, ok := m.claim(m.coroutines.shape(i)); ok {
			m.coroutineOf[thread], m.matched[i] = i, true
		}
	}
}

// unlistedByFrames does the same for coroutines that are only counted, and takes them off the counts.
func (m *matcher) unlistedByFrames(counts []int) {
	m.nameless = map[int]int{}
	for group := range counts {
		for counts[group] > 0 {
			thread, ok := m.claim(m.coroutines.Groups[group].Shape)
			if !ok {
				break
			}
			m.nameless[thread] = group
			counts[group]--
		}
	}
}

// claim takes the free thread that shares the most frames with a running coroutine.
func (m *matcher) claim(shape graph.Shape) (thread int, ok bool) {
	if shape.Hold == graph.HoldsNothing && shape.Stack == 0 || len(m.free) == 0 {
		return 0, false
	}
	prefixes, known := m.prefixes[shape.Stack]
	if !known {
		frames := m.symbols.Stack(shape.Stack)
		if shape.Hold != graph.HoldsNothing || m.onVirtualThread(frames) {
			prefixes = m.prefixKeys(frames)
			m.prefixes[shape.Stack] = prefixes
		}
	}
	for i := len(prefixes) - 1; i >= 0; i-- {
		if threads := m.free[prefixes[i]]; len(threads) > 0 {
			m.free[prefixes[i]] = threads[1:]
			return threads[0], true
		}
	}
	return 0, false
}

// onVirtualThread tells a running coroutine whose thread is unmounted from a suspended one.
func (m *matcher) onVirtualThread(frames []graph.FrameID) bool {
	return len(frames) > 0 && strings.HasPrefix(m.symbols.Function(frames[0]), "java.lang.VirtualThread.")
}

// aboveResume returns the frames that a thread's coroutine shows too, or nil if it runs none.
func (m *matcher) aboveResume(stack graph.StackID) []graph.FrameID {
	frames := m.symbols.Stack(stack)
	for i, frame := range frames {
		if strings.HasSuffix(m.symbols.Function(frame), ".BaseContinuationImpl.resumeWith") {
			return frames[:max(i-1, min(i, 1))] // The coroutine dump may drop the bridge to the suspend function.
		}
	}
	return nil
}

// prefixKeys hashes ever longer runs of functions, without those that only some formats print.
func (m *matcher) prefixKeys(frames []graph.FrameID) []uint64 {
	const prime = 1099511628211
	var keys []uint64
	key := uint64(1)
	for _, frame := range frames {
		function := m.symbols.Function(frame)
		if strings.Contains(function, "$$Lambda") || strings.HasPrefix(function, "java.lang.invoke.") {
			continue
		}
		key = key*prime + uint64(m.symbols.FunctionID(frame))
		keys = append(keys, key)
	}
	return keys
}

// adoptParents gives coroutines the parents that a job tree states.
func adoptParents(base, tree *graph.Snapshot) *graph.Snapshot {
	parents := make(map[graph.TaskID]graph.TaskID, len(tree.Tasks))
	for _, job := range tree.Tasks {
		if job.ID != 0 && job.Parent != 0 {
			parents[job.ID] = job.Parent
		}
	}
	for i, task := range base.Tasks {
		if parent, ok := parents[task.ID]; ok && base.Groups[task.Group].Kind == graph.Coroutine {
			base.Tasks[i].Parent = parent
			base.Evidence |= tree.Evidence
		}
	}
	return base
}

package join

import (
	"cmp"
	"math/bits"
	"slices"

	"taskdump/graph"
)

// byLockDetail puts first the dump whose records say more of states, locks and CPU time.
func byLockDetail(a, b *graph.Snapshot) (first, second *graph.Snapshot) {
	detail := func(s *graph.Snapshot) int {
		return bits.OnesCount32(uint32(s.Evidence & (graph.CPUTimes | graph.MonitorOwners | graph.LockOwners)))
	}
	// A dump without virtual threads was taken at a safepoint, so its records agree with each other.
	atomic := func(s *graph.Snapshot) bool { return !s.Evidence.Has(graph.AllVirtualThreads) }
	if detail(b) > detail(a) || detail(b) == detail(a) && atomic(b) && !atomic(a) {
		return b, a
	}
	return a, b
}

// unite returns the union of two lists of tasks. A task's stack, wait and locks come from one dump,
// the first if it has a say: mixing two instants could show a cycle that never existed.
func unite(symbols *graph.Symbols, first, second *graph.Snapshot) *graph.Snapshot {
	builder := graph.NewBuilder(first.Evidence | second.Evidence)
	a, b := newCopier(first, builder), newCopier(second, builder)
	counterparts := findCounterparts(first, second)
	translateAddresses(symbols, first, second, counterparts)

	replaced := make([]bool, len(second.Tasks))
	for i := range first.Tasks {
		counterpart, ok := counterparts[i]
		switch {
		case !ok:
			a.copy(i)
		case !a.shape(i).Flags.Has(graph.Guest):
			task, other := a.task(i), b.task(counterpart)
			task.ID, task.Parent = cmp.Or(task.ID, other.ID), cmp.Or(task.Parent, other.Parent)
			task.Pool, task.CPUMillis = cmp.Or(task.Pool, other.Pool), cmp.Or(task.CPUMillis, other.CPUMillis)
			task.Elapsed = cmp.Or(task.Elapsed, other.Elapsed)
			a.add(i, task, a.shape(i))
			replaced[counterpart] = true
		}
	}
	for i := range second.Tasks {
		if !replaced[i] {
			b.copy(i)
		}
	}
	// Tasks that are only counted cannot be matched, so those of one dump stand for both.
	if first.Total()-len(first.Tasks) >= second.Total()-len(second.Tasks) {
		a.copyUnlisted()
	} else {
		b.copyUnlisted()
	}
	a.copyEdges()
	held := make(map[graph.Address]bool, len(builder.Holdings))
	for _, holding := range builder.Holdings {
		held[holding.Lock] = true
	}
	second.Holdings = slices.DeleteFunc(second.Holdings, func(h graph.Holding) bool { return held[h.Lock] })
	b.copyEdges()
	builder.Mounts = uniteMounts(builder.Snapshot, second.Mounts, first.Mounts)
	return builder.Snapshot
}

// findCounterparts maps the index of a task in a to its index in b. Where one of the formats has no ids,
// platform threads are matched by name.
func findCounterparts(a, b *graph.Snapshot) map[int]int {
	byID := make(map[graph.TaskID][]int, len(a.Tasks))
	byName := map[graph.Name][]int{}
	for i, task := range a.Tasks {
		if task.ID != 0 {
			byID[task.ID] = append(byID[task.ID], i)
		}
		if a.Groups[task.Group].Kind == graph.PlatformThread {
			byName[task.Name] = append(byName[task.Name], i)
		}
	}
	counterparts := map[int]int{}
	var unmatched []int
	for i, task := range b.Tasks {
		if same := byID[task.ID]; len(same) > 0 {
			counterparts[same[0]], byID[task.ID] = i, same[1:]
		} else if b.Groups[task.Group].Kind == graph.PlatformThread {
			unmatched = append(unmatched, i)
		}
	}
	for _, i := range unmatched {
		name := b.Tasks[i].Name
		for len(byName[name]) > 0 {
			candidate := byName[name][0]
			byName[name] = byName[name][1:]
			if _, taken := counterparts[candidate]; !taken {
				counterparts[candidate] = i
				break
			}
		}
	}
	return counterparts
}

// translateAddresses renames the locks of b to those of a. One format names a lock by its address
// and another by its hash, so only a thread that does the same with it in both can link the two.
func translateAddresses(symbols *graph.Symbols, a, b *graph.Snapshot, counterparts map[int]int) {
	names := map[graph.Address]graph.Address{}
	for i, task := range a.Tasks {
		counterpart, ok := counterparts[i]
		if !ok || task.Awaits == 0 || b.Tasks[counterpart].Awaits == 0 {
			continue
		}
		if x, y := a.Groups[task.Group], b.Groups[b.Tasks[counterpart].Group]; x.Wait == y.Wait && x.Object == y.Object {
			names[b.Tasks[counterpart].Awaits] = task.Awaits
		}
	}
	type heldLock struct {
		task            int
		class, function graph.StringID
	}
	heldLocks := map[heldLock]graph.Address{}
	for _, h := range a.Holdings {
		if counterpart, ok := counterparts[int(h.Task)]; ok {
			heldLocks[heldLock{counterpart, h.Class, symbols.FunctionID(h.Frame)}] = h.Lock
		}
	}
	for _, h := range b.Holdings {
		if lock, ok := heldLocks[heldLock{int(h.Task), h.Class, symbols.FunctionID(h.Frame)}]; ok {
			names[h.Lock] = cmp.Or(names[h.Lock], lock)
		}
	}
	for i, task := range b.Tasks {
		b.Tasks[i].Awaits = cmp.Or(names[task.Awaits], task.Awaits)
	}
	for i, h := range b.Holdings {
		b.Holdings[i].Lock = cmp.Or(names[h.Lock], h.Lock)
	}
}

// uniteMounts keeps one mount for each carrier and task, and none that the task's record denies.
func uniteMounts(s *graph.Snapshot, lists ...[]graph.Mount) []graph.Mount {
	all := slices.Concat(lists...)
	settled := make(map[graph.TaskID]bool, 2*len(all))
	for _, mount := range all {
		settled[mount.Task] = false
	}
	for _, task := range s.Tasks {
		if _, mounted := settled[task.ID]; mounted && s.Groups[task.Group].Hold == graph.HoldsNothing {
			settled[task.ID] = true
		}
	}
	var mounts []graph.Mount
	for _, mount := range all {
		if !settled[mount.Task] && !settled[mount.Carrier] {
			settled[mount.Task], settled[mount.Carrier] = true, true
			mounts = append(mounts, mount)
		}
	}
	return mounts
}

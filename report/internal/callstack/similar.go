package callstack

import (
	"math/bits"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/threshold"
)

// Representatives returns, for each stack, the one to judge its tasks by. That bounds the work for a process with a
// vast number of distinct stacks. Stacks are similar if they wait on the same line, start in the same function and
// pass the same frames of the catalog. The commonest stands for the others, except for those that a diagnosis may
// rest on: the ones that must be kept, the other common ones, and the rare ones with a function that the rest lack.
func (r *Reader) Representatives(tasks []int32, keep []bool) []graph.StackID {
	facts := r.frameFacts()
	representatives := make([]graph.StackID, len(tasks))
	uses := make([]int32, r.functions) // how often the stacks of one set have each function
	var used []int32
	for _, similar := range r.similarStacks(facts) {
		commonest := similar[0]
		for _, id := range similar {
			if tasks[id] > tasks[commonest] {
				commonest = id
			}
			for _, frame := range r.symbols.Stack(id) {
				function := facts[frame].function
				if uses[function]++; uses[function] == 1 {
					used = append(used, function)
				}
			}
		}
		isRare := func(function int32) bool { return uses[function] <= threshold.Few }
		anyRare, rare := slices.ContainsFunc(used, isRare), 0
		for _, id := range similar {
			switch representatives[id] = id; {
			case keep[id], tasks[id] >= threshold.LongQueue:
			case anyRare && rare < threshold.MaxCandidates && slices.ContainsFunc(r.symbols.Stack(id), func(frame graph.FrameID) bool { return isRare(facts[frame].function) }):
				rare++
			default:
				representatives[id] = commonest
			}
		}
		for _, function := range used {
			uses[function] = 0
		}
		used = used[:0]
	}
	return representatives
}

// A frameFact is the little that is needed of each frame of each stack, in few enough bytes to stay in the CPU's cache.
type frameFact struct {
	function       int32
	plumbing, site bool
	runtime, known bool // known says that the catalog or the name gives the function a role
}

func (r *Reader) frameFacts() []frameFact {
	facts := make([]frameFact, len(r.frames))
	for id := range facts {
		f := r.frames[id].Func
		facts[id] = frameFact{
			function: f.serial, plumbing: f.IsPlumbing(), site: f.InApp() && !f.IsHelper(), runtime: f.IsRuntime(),
			known: f.IsHandler || f.IsMain || f.IsInitializer || r.matcher.HasRole(graph.FrameID(id)),
		}
	}
	return facts
}

// similarStacks sorts all stacks into sets of similar ones.
func (r *Reader) similarStacks(facts []frameFact) [][]graph.StackID {
	var sets [][]graph.StackID
	places := map[uint64]int{}
	for id := range graph.StackID(r.symbols.Stacks()) {
		key := similarityKey(r.symbols.Stack(id), facts)
		place, seen := places[key]
		if !seen {
			place, places[key], sets = len(sets), len(sets), append(sets, nil)
		}
		sets[place] = append(sets[place], id)
	}
	return sets
}

func similarityKey(stack []graph.FrameID, facts []frameFact) uint64 {
	var key uint64
	var entry int32
	calls := 0
	for _, frame := range stack {
		f := facts[frame]
		if calls < threshold.CallerDepth {
			if key = mix(key, uint64(frame)); f.site {
				calls = threshold.CallerDepth
			} else if !f.plumbing {
				calls++
			}
		} else if f.known {
			key = mix(key, uint64(f.function)<<32)
		}
		if !f.runtime {
			entry = f.function
		}
	}
	return mix(key, uint64(entry)<<32)
}

// mix is one step of wyhash. A hash.Hash would cost more than all the rest.
func mix(key, value uint64) uint64 {
	high, low := bits.Mul64(key^value^0xa0761d6478bd642f, 0xe7037ed1a0b428db)
	return high ^ low
}

package jfr

import (
	"cmp"
	"maps"
	"slices"

	"taskdump/graph"
)

// A family is the threads of one kind, name stem and creator.
type family struct {
	kind    graph.TaskKind
	stem    string
	creator graph.StackID
}

// An openThread has started and, so far, not ended.
type openThread struct {
	startedAt int64
	family    uint32 // an index into tracker.families
	last      graph.StackID
}

// A lifetimeTracker matches the starts and ends of one JVM's threads across chunks. It keeps nothing of a
// thread that has ended but a count.
type lifetimeTracker struct {
	families []family // in order of first appearance
	ended    []int    // for each family
	older    []int    // for each family, the ends that had no start
	index    map[family]uint32
	open     map[graph.TaskID]openThread

	// early is the ends in the last chunk that had no start, and the family whose older they were
	// counted in. Around a change of chunks, a start can be written after its end.
	early map[graph.TaskID]uint32
}

func newLifetimeTracker() lifetimeTracker {
	return lifetimeTracker{index: map[family]uint32{}, open: map[graph.TaskID]openThread{}}
}

// needsStacks reports whether the tracker can have any use for the stacks of l.
func (l *threadLife) needsStacks() bool { return l.creator != 0 || l.last != 0 && !l.ended }

// stacksOf lists the stacks of the lives that need them, in order. As part of a recording they
// follow it into another symbol table.
func stacksOf(lives []threadLife) (stacks []graph.Lifetime) {
	for i := range lives {
		if l := &lives[i]; l.needsStacks() {
			stacks = append(stacks, graph.Lifetime{Creator: l.creator, Stack: l.last})
		}
	}
	return stacks
}

// add takes in the threads of the next chunk, with their [stacksOf] in the process's symbols.
func (c *lifetimeTracker) add(s *summary, stacks []graph.Lifetime) {
	early := map[graph.TaskID]uint32{}
	for _, l := range s.lives {
		if l.needsStacks() {
			l.creator, l.last, stacks = stacks[0].Creator, stacks[0].Stack, stacks[1:]
		}
		if l.id == 0 {
			continue
		}
		thread, known := c.open[l.id]
		starts := l.started && !known && !s.hidesEnds(l.kind)
		if starts {
			thread = openThread{startedAt: l.startedAt, family: c.familyOf(family{l.kind, s.stems.String(l.stem), l.creator})}
		}
		switch {
		case !known && !starts:
			if l.ended {
				number := c.familyOf(family{l.kind, s.stems.String(l.stem), 0})
				early[l.id] = number
				c.older[number]++
			}
		case l.ended || c.claimEnd(c.early, l.id) || c.claimEnd(early, l.id):
			c.ended[thread.family]++
			if known {
				delete(c.open, l.id)
			}
		default:
			thread.last = cmp.Or(l.last, thread.last)
			c.open[l.id] = thread
		}
	}
	c.early = early
}

// claimEnd reports whether a thread's end was seen before its start. If so, it was no older thread.
func (c *lifetimeTracker) claimEnd(early map[graph.TaskID]uint32, id graph.TaskID) bool {
	number, ok := early[id]
	if ok {
		c.older[number]--
		delete(early, id)
	}
	return ok
}

func (c *lifetimeTracker) familyOf(f family) uint32 {
	number, ok := c.index[f]
	if !ok && len(c.families) >= maxFamilies {
		f.stem = ""
		number, ok = c.index[f]
	}
	if !ok {
		number = uint32(len(c.families))
		c.families, c.index[f] = append(c.families, f), number
		c.ended, c.older = append(c.ended, 0), append(c.older, 0)
	}
	return number
}

// lifetimes gives one entry for each family's ended threads and those never seen waiting, and one
// for each stack at which some of its open threads were last seen.
func (c *lifetimeTracker) lifetimes(symbols *graph.Symbols, r *graph.Recording, known *facts) []graph.Lifetime {
	// A place is a family in the high half and a stack in the low, so places sort by family.
	places := map[uint64]*graph.Lifetime{}
	entry := func(number uint32, last graph.StackID) *graph.Lifetime {
		place, f := uint64(number)<<32|uint64(last), c.families[number]
		if places[place] == nil {
			places[place] = &graph.Lifetime{Kind: f.kind, Creator: f.creator, Stack: last}
		}
		return places[place]
	}
	for number, ended := range c.ended {
		if ended > 0 {
			entry(uint32(number), 0).Ended = ended
		}
		if older := c.older[number]; older > 0 {
			entry(uint32(number), 0).EndedOlder = older
		}
	}
	start, quarter := r.Start.UnixNano(), max(int64(r.Window)/4, 1)
	for _, thread := range c.open {
		l := entry(thread.family, thread.last)
		l.Open++
		l.OpenByQuarter[min(max((thread.startedAt-start)/quarter, 0), 3)]++
	}
	var all []graph.Lifetime
	for _, place := range slices.Sorted(maps.Keys(places)) {
		if l := places[place]; known.showsLives(l.Kind) {
			l.Name = symbols.InternString(c.families[place>>32].stem)
			all = append(all, *l)
		}
	}
	return all
}

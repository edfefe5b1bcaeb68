package view

import (
	"slices"
	"strings"
	"taskdump/graph"
)

// A Clue is a reason to think that one task holds what another waits for. Most dumps name no
// holder, so it has to be read from where the two are in the code. A greater clue is stronger.
type Clue uint8

// The clues.
const (
	NoClue       Clue = iota
	SameType          // it is in another method of the waiters' type
	CameFirst         // it and a fixed few like it began to wait before all the rest
	SameCaller        // it came through a function that the waiters are still in, and has got further
	Nested            // a method of the waiters' type is among its callers
	SameReceiver      // it is in a method of the very object that holds the lock
	KnownUse          // the catalog knows its frames as those of a holder
	PastTheWait       // it is in the function where the rest wait, but past that point
	Stated            // the dump says so
)

func (c Clue) String() string {
	return [...]string{
		"no holder is visible",
		"it is busy in another method of the same type",
		"a fixed few began to wait there before all the rest",
		"it shares a caller with the waiters and has got further",
		"it is called from a method of the same type",
		"it is in a method of the object that holds the lock",
		"its stack shows it in use",
		"it is in the same function as the waiters, past the point where they wait",
		"the dump names it as the owner",
	}[c]
}

// callerReach is how far out a shared caller still means something; beyond it lie routers and filters
// that every request passes through.
const callerReach = 4

// Compare returns the strongest clue in the code that a task at other holds what one at waiter wants.
// inlined says that the waiter's line may be that of an inlined call, and so says nothing of order.
func (v *View) Compare(waiter, other *Stack, inlined bool) Clue {
	if len(waiter.Path) == 0 {
		return NoClue
	}
	clue := NoClue
	site := v.facts(waiter.Site)
	for depth, frame := range other.Path {
		facts := v.facts(frame)
		if facts.passes(site, inlined) {
			return PastTheWait
		}
		if site.owner != "" && facts.owner == site.owner && (depth == 0 || !facts.entry) {
			clue = SameType
			if depth > 0 {
				clue = Nested
			}
		}
	}
	for _, caller := range waiter.Path[1:min(len(waiter.Path), callerReach)] {
		wait := v.facts(caller)
		for _, frame := range other.Path {
			if v.facts(frame).passes(wait, false) {
				return max(clue, SameCaller)
			}
		}
	}
	return clue
}

// passes reports whether frame is at or beyond the point of a function that wait is at.
func (v *View) passes(frame, wait graph.FrameID, inlined bool) bool {
	return v.facts(frame).passes(v.facts(wait), inlined)
}

// frameFacts is what a frame's name says of its place in the code.
type frameFacts struct {
	enclosing, owner string
	function         graph.StringID
	line             int
	coroutineBody    bool
	entry            bool // it is in main, which calls or starts everything, and so links no two tasks
}

func (f *frameFacts) passes(wait *frameFacts, inlined bool) bool {
	if f.function == wait.function {
		return inlined || f.line >= wait.line
	}
	// The block of a withContext or withLock is compiled to a function of its own.
	return inlined && f.coroutineBody && !wait.coroutineBody && f.enclosing == wait.enclosing
}

func (v *View) facts(frame graph.FrameID) *frameFacts {
	if facts := v.frameFacts[frame]; facts != nil {
		return facts
	}
	return v.learn(frame)
}

func (v *View) learn(frame graph.FrameID) *frameFacts {
	f, family := v.Symbols.Frame(frame), v.Runtime.Family
	enclosing := Enclosing(family, f.Function)
	v.frameFacts[frame] = &frameFacts{
		enclosing, Owner(family, enclosing), v.Symbols.FunctionID(frame), f.Line, IsCoroutineBody(f.Function), strings.HasSuffix(enclosing, ".main"),
	}
	return v.frameFacts[frame]
}

// The bounds on the search for holders in a dump with a vast number of distinct stacks. The largest
// queues come first and are searched in depth; once the budget is spent, the rest get a quick look.
const (
	maxNeighbours  = 400 // for each function or type
	maxWaiterPaths = 12
	searchBudget   = 20_000 // comparisons of two stacks
	quickLook      = 20     // neighbours, from one path
)

// neighbours returns the busy cohorts that share a function or a type with the waiter's innermost frames.
func (v *View) neighbours(waiter *Cohort, most int) []*Cohort {
	if len(waiter.Path) == 0 {
		return nil
	}
	names := []string{v.facts(waiter.Site).owner}
	for _, frame := range waiter.Path[:min(len(waiter.Path), callerReach)] {
		names = append(names, v.facts(frame).enclosing)
	}
	if v.byName == nil {
		v.indexCode()
	}
	var found []*Cohort
	var seen roll
	for _, name := range names {
		if v.byName[name] == nil {
			continue
		}
		for _, c := range (*v.byName[name])[:min(len(*v.byName[name]), most)] {
			if !seen.has(c) {
				seen.add(c)
				found = append(found, c)
			}
		}
	}
	return found
}

// Beside returns the busy cohorts that share a function or a type with c's innermost frames.
func (v *View) Beside(c *Cohort) Set { return Union(v.neighbours(c, maxNeighbours)) }

// indexCode lists the smallest cohorts under each name first, since holders are few.
func (v *View) indexCode() {
	v.byName = make(map[string]*Set, v.Symbols.Frames())
	lists := make([][2]*Set, v.Symbols.Frames())
	list := func(name string) *Set {
		if v.byName[name] == nil {
			v.byName[name] = &Set{}
		}
		return v.byName[name]
	}
	for _, c := range slices.Backward(v.Cohorts) {
		if c.Idle || c.Flags.Has(graph.Unstarted) {
			continue
		}
		for _, frame := range c.Path {
			if lists[frame][0] == nil {
				lists[frame] = [2]*Set{list(v.facts(frame).enclosing), list(v.facts(frame).owner)}
			}
			for _, listed := range lists[frame] {
				if n := len(*listed); n == 0 || n < maxNeighbours && (*listed)[n-1] != c {
					*listed = append(*listed, c)
				}
			}
		}
	}
	delete(v.byName, "")
}

// A Suspect is a cohort that may hold what some others wait for.
type Suspect struct {
	*Cohort
	Clue Clue
}

// Suspects returns the cohorts outside waiters that the code links to them, each with its best clue.
func (v *View) Suspects(waiters Set) []Suspect {
	isWaiter := waiters.Members()
	var suspects []Suspect
	place := map[*Cohort]int{}
	paths, most := maxWaiterPaths, maxNeighbours
	if v.compared > searchBudget {
		paths, most = 1, quickLook
	}
	for _, waiter := range waiters[:min(len(waiters), paths)] {
		near := v.neighbours(waiter, most)
		v.compared += len(near)
		for _, other := range near {
			if isWaiter(other) {
				continue
			}
			clue := v.Compare(waiter.Stack, other.Stack, waiter.Kind == graph.Coroutine && waiter.Hold == graph.HoldsNothing)
			if i, ok := place[other]; ok {
				suspects[i].Clue = max(suspects[i].Clue, clue)
			} else if clue != NoClue {
				place[other] = len(suspects)
				suspects = append(suspects, Suspect{other, clue})
			}
		}
	}
	return suspects
}

// Busy reports whether the tasks are at work, as opposed to waiting for another task of the process.
func (c *Cohort) Busy() bool { return !c.Parked() || c.Wait.IsIO() || c.Wait == graph.WaitSleep }

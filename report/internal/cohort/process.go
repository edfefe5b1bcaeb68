// Package cohort sorts the tasks of a process into cohorts that can be followed from one snapshot to
// the next, gives each a duty, and knows which tasks belong together: families and worker sets.
package cohort

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/threshold"
)

// A Process is a process as the diagnosis sees it. It is not safe for concurrent use.
type Process struct {
	*graph.Process
	*callstack.Reader

	// Moments are the snapshots in time order, and Now is the last of them. It is empty, not nil, if there are none.
	Moments []*graph.Snapshot
	Now     *graph.Snapshot
	// Cohorts are the tasks of Now, the largest cohort first. Ever goes on with those that have emptied.
	Cohorts, Ever Set
	// Inbound are the cohorts of Ever that wait for clients. Sessions counts the connections among them that may
	// each have tasks of their own; one that is known to wait for its next request has none.
	Inbound  Set
	Sessions int

	cohortOf  [][]*Cohort // by moment and GroupID
	families  []*families // by moment
	workers   map[int][]*Workers
	selectors map[*callstack.Func]bool
}

// Moments returns the snapshots to judge a process by: its own, or else those in its recordings. They
// end at the last that lists the most kinds of task, so that a late jstack does not make every
// virtual thread seem to have gone. A cut dump gives no counts, and is left out if there are others.
func Moments(process *graph.Process) []*graph.Snapshot {
	all := process.Snapshots
	if len(all) == 0 {
		for _, recording := range process.Recordings {
			all = append(all, recording.Snapshots...)
		}
	}
	if whole := slices.DeleteFunc(slices.Clone(all), isCut); len(whole) > 0 && process.Crash == nil {
		all = whole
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

// OtherSeries returns the whole dumps of each other sort whose last one Now does not supersede: it is
// later, or has kinds of task that Now does not list.
func (p *Process) OtherSeries() (all [][]*graph.Snapshot) {
	bySort := map[graph.Evidence][]*graph.Snapshot{}
	for _, s := range p.Snapshots {
		if sort := s.Evidence & graph.AllTasks; !s.Partial && sort != p.Now.Evidence&graph.AllTasks {
			bySort[sort] = append(bySort[sort], s)
		}
	}
	for _, sort := range slices.Sorted(maps.Keys(bySort)) {
		last := bySort[sort][len(bySort[sort])-1]
		unlisted := func(g graph.Group) bool { return !p.Now.Evidence.Has(g.Kind.AllListed()) }
		if !slices.Contains(p.Moments, last) || slices.ContainsFunc(last.Groups, unlisted) {
			all = append(all, bySort[sort])
		}
	}
	return all
}

func isCut(s *graph.Snapshot) bool { return s.Partial }

// Cut returns the cut dumps that are not among the moments.
func (p *Process) Cut() []*graph.Snapshot {
	return slices.DeleteFunc(slices.Clone(p.Snapshots), func(s *graph.Snapshot) bool { return !isCut(s) || slices.Contains(p.Moments, s) })
}

// CutEnds returns how many of those come before the first whole dump or after the last.
func (p *Process) CutEnds() int {
	first := slices.IndexFunc(p.Snapshots, func(s *graph.Snapshot) bool { return !s.Partial })
	if first < 0 {
		return 0
	}
	last := len(p.Snapshots) - 1
	for p.Snapshots[last].Partial {
		last--
	}
	return first + len(p.Snapshots) - 1 - last
}

// New sorts the tasks of some snapshots of a process into cohorts.
func New(process *graph.Process, reader *callstack.Reader, moments []*graph.Snapshot) *Process {
	p := &Process{
		Process: process, Reader: reader, Moments: moments, Now: &graph.Snapshot{},
		cohortOf: make([][]*Cohort, len(moments)), families: make([]*families, len(moments)), workers: map[int][]*Workers{},
	}
	if len(moments) > 0 {
		p.Now = moments[len(moments)-1]
	}
	byShape, representatives := map[graph.Shape]*Cohort{}, p.representatives()
	// The newest snapshot comes first, so that a cohort is described as it is now.
	for moment, snapshot := range slices.Backward(moments) {
		p.cohortOf[moment] = make([]*Cohort, len(snapshot.Groups))
		for id, group := range snapshot.Groups {
			if representatives != nil {
				group.Stack, group.Creator, group.Origin = representatives[group.Stack], representatives[group.Creator], representatives[group.Origin]
			}
			key := group.Shape
			if key.Object = 0; key.Wait == graph.WaitClassInit {
				key.Object = group.Object
			}
			c := byShape[key]
			if c == nil {
				c = p.describe(group)
				c.serial, byShape[key], p.Ever = len(p.Ever), c, append(p.Ever, c)
			}
			p.cohortOf[moment][id] = c
		}
	}
	for moment := range moments {
		p.addHistory(moment)
	}
	p.markAnswers()
	slices.SortFunc(p.Ever, compare)
	p.markInbound()
	p.findSelectors()
	present, _ := slices.BinarySearchFunc(p.Ever, 0, func(c *Cohort, none int) int { return none - c.Count })
	p.Cohorts = slices.Clip(p.Ever[:present])
	return p
}

// representatives returns the stack to judge by in place of each, or nil if all can be judged. A task that is
// stated to hold something keeps its own.
func (p *Process) representatives() []graph.StackID {
	if p.Symbols.Stacks() <= threshold.MaxStacks {
		return nil
	}
	tasks, keep := make([]int32, p.Symbols.Stacks()), make([]bool, p.Symbols.Stacks())
	for _, snapshot := range p.Moments {
		for i := range snapshot.Groups {
			group := &snapshot.Groups[i]
			tasks[group.Stack] = max(tasks[group.Stack], int32(group.Count))
			keep[group.Stack] = keep[group.Stack] || group.Flags.Has(graph.Faulting)
		}
	}
	holds := func(task graph.TaskIndex) { keep[p.Now.Groups[p.Now.Tasks[task].Group].Stack] = true }
	for _, holding := range p.Now.Holdings {
		holds(holding.Task)
	}
	for _, claim := range p.Now.Claims {
		holds(claim.Task)
	}
	return p.Representatives(tasks, keep)
}

func (p *Process) addHistory(moment int) {
	snapshot, cohorts := p.Moments[moment], p.cohortOf[moment]
	for id, c := range cohorts {
		if len(c.History) == 0 || c.History[len(c.History)-1].Moment != moment {
			c.History = append(c.History, Presence{Moment: moment})
		}
		group := &snapshot.Groups[id]
		c.History[len(c.History)-1].Count += group.Count
		if snapshot == p.Now {
			if c.Count == 0 || wholeMinutes(group.MinAge) < c.MinAge {
				c.MinAge = wholeMinutes(group.MinAge)
			}
			c.Count, c.MaxAge, c.Longest = c.Count+group.Count, max(c.MaxAge, wholeMinutes(group.MaxAge)), max(c.Longest, group.MaxAge)
		}
	}
	free := make([]graph.TaskIndex, len(snapshot.Tasks))
	for index := range snapshot.Tasks {
		c := cohorts[snapshot.Tasks[index].Group]
		here := &c.History[len(c.History)-1]
		if here.Tasks == nil {
			size := min(here.Count, len(free))
			here.Tasks, free = free[:0:size], free[size:]
		}
		here.Tasks = append(here.Tasks, graph.TaskIndex(index))
	}
}

// markAnswers corrects the waits that only a function's name made a hand-over. Those who wait for room share one
// condition; threads that each wait on an object of their own have sent something, and wait for its answer.
func (p *Process) markAnswers() {
	for _, c := range p.Ever {
		if c.Purpose != callstack.ForRoom || c.Wait != graph.WaitCondition || c.Count < threshold.Few || c.Is(catalog.BlockingSend) || c.Top.IsRuntime() {
			continue
		}
		objects := map[graph.Address]bool{0: true}
		for _, task := range c.Tasks() {
			objects[p.Now.Tasks[task].Awaits] = true
		}
		if len(objects) > c.Count {
			c.Purpose = callstack.ForReply
		}
	}
}

func wholeMinutes(age graph.Seconds) graph.Seconds { return age - age%60 }

// compare orders cohorts by size and then by their frames, so that the order of a dump decides nothing.
func compare(a, b *Cohort) int {
	if a.Count != b.Count {
		return b.Count - a.Count
	} else if a.Site != b.Site {
		return a.Site.Compare(b.Site)
	}
	for depth := range min(len(a.IDs), len(b.IDs)) {
		if a.IDs[depth] != b.IDs[depth] {
			return a.At(depth).Compare(b.At(depth))
		}
	}
	return cmp.Or(len(a.IDs)-len(b.IDs), cmp.Compare(a.Wait, b.Wait), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Hold, b.Hold),
		cmp.Compare(a.Flags, b.Flags), a.Starter.Compare(b.Starter), a.serial-b.serial)
}

// Where returns the cohorts of Now that pass the test, the largest first.
func (p *Process) Where(test func(*Cohort) bool) Set { return p.Cohorts.Where(test) }

// Last returns the moment of Now.
func (p *Process) Last() int { return len(p.Moments) - 1 }

// Of returns the cohort of a task of Now.
func (p *Process) Of(task graph.TaskIndex) *Cohort { return p.At(p.Last(), task) }

// At returns the cohort of a task of any moment.
func (p *Process) At(moment int, task graph.TaskIndex) *Cohort {
	return p.cohortOf[moment][p.Moments[moment].Tasks[task].Group]
}

// OfGroup returns the cohort of a group of Now.
func (p *Process) OfGroup(group graph.GroupID) *Cohort { return p.cohortOf[p.Last()][group] }

// IsGo reports whether the process is a Go program.
func (p *Process) IsGo() bool { return p.Runtime.Family == graph.Go }

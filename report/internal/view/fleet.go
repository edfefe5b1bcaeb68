package view

import (
	"slices"

	"taskdump/graph"
)

// A Fleet compares each process with its siblings: the other processes that run the same program.
// It is safe for concurrent use once made.
type Fleet struct {
	programs map[string]*program
}

type program struct {
	instances int
	counts    map[place][]int // the count in each instance that has any, in rising order
}

// A place is a site in terms that hold across processes.
type place struct {
	function string
	wait     graph.Wait
}

// A Census is what a fleet needs to know of one process.
type Census struct {
	program string
	counts  map[place]int
}

// Census counts the tasks of Now by place.
func (v *View) Census() Census {
	census := Census{program: v.program(), counts: map[place]int{}}
	for _, c := range v.Cohorts {
		census.counts[v.placeOf(c)] += c.Count
	}
	return census
}

func (v *View) placeOf(c *Cohort) place { return place{v.facts(c.Site).enclosing, c.Wait} }

// program names what a process runs by the path of its main task. It is empty if it lists no tasks.
func (v *View) program() string {
	if !v.Now.Evidence.Has(graph.AllTasks) {
		return ""
	}
	name := v.Runtime.Family.String()
	for _, c := range v.Cohorts {
		if main := v.Find(c.Stack, "main.main", ".main"); main != 0 && c.Count == 1 && c.Kind != graph.Coroutine {
			return name + " " + v.Symbols.Frame(main).File + " " + v.Function(main)
		}
	}
	return name
}

// NewFleet sorts processes into programs.
func NewFleet(censuses []Census) *Fleet {
	f := &Fleet{programs: map[string]*program{}}
	for _, census := range censuses {
		p := f.programs[census.program]
		if p == nil {
			p = &program{counts: map[place][]int{}}
			f.programs[census.program] = p
		}
		p.instances++
		for at, count := range census.counts {
			p.counts[at] = append(p.counts[at], count)
		}
	}
	delete(f.programs, "")
	for _, p := range f.programs {
		for _, counts := range p.counts {
			slices.Sort(counts)
		}
	}
	return f
}

// Siblings is one process's view of its fleet.
type Siblings struct {
	Instances int // the process itself included
	view      *View
	program   *program
}

// Siblings returns the processes that run the same program as v.
func (f *Fleet) Siblings(v *View) Siblings {
	p := f.programs[v.program()]
	if p == nil {
		return Siblings{Instances: 1}
	}
	return Siblings{p.instances, v, p}
}

// Typical returns the median number of tasks that the instances have where c is.
func (s Siblings) Typical(c *Cohort) int {
	if s.program == nil {
		return c.Count
	}
	counts := s.program.counts[s.view.placeOf(c)]
	if i := (s.Instances-1)/2 - (s.Instances - len(counts)); i >= 0 {
		return counts[i]
	}
	return 0
}

package view

import (
	"github.com/cespare/xxhash/v2"

	"taskdump/graph"
)

// A Place is a site in terms that hold across processes: a hash of its function and its wait.
// Places are stored in batch results, so how they are made is part of that format.
type Place uint64

// A Tally is the number of tasks at one place.
type Tally struct {
	Place Place `json:"place"`
	Tasks int   `json:"tasks"`
}

// A Census is what it takes to compare a process with its siblings, which run the same program.
type Census struct {
	Program string        `json:"program"` // empty if the process lists no tasks
	Tasks   map[Place]int `json:"tasks"`
}

// Census counts the tasks of Now by place.
func (v *View) Census() Census {
	census := Census{Program: v.program(), Tasks: map[Place]int{}}
	for _, c := range v.Cohorts {
		census.Tasks[v.placeOf(c)] += c.Count
	}
	return census
}

// Tally counts a set of tasks that are at one place.
func (v *View) Tally(s Set) Tally { return Tally{v.placeOf(s[0]), s.Count()} }

func (v *View) placeOf(c *Cohort) Place {
	return Place(xxhash.Sum64String(v.facts(c.Site).enclosing + "\x00" + c.Wait.String()))
}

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

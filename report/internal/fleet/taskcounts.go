// Package fleet compares a process with its siblings, after each has been diagnosed on its own.
package fleet

import (
	"github.com/cespare/xxhash/v2"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
)

// A Place is a site in terms that hold across processes: a hash of its function and its wait.
// Places are stored in batch results, so how they are made is part of that format.
type Place uint64

// A Tally is the number of tasks at one place.
type Tally struct {
	Place Place `json:"place"`
	Tasks int   `json:"tasks"`
}

// A TaskCounts is what it takes to compare a process with its siblings, which run the same program.
type TaskCounts struct {
	Program string        `json:"program"` // empty if the process lists no tasks
	Tasks   map[Place]int `json:"tasks"`
}

// CountTasks counts the tasks of the newest snapshot by place.
func CountTasks(p *cohort.Process) TaskCounts {
	counts := TaskCounts{Program: Program(p), Tasks: map[Place]int{}}
	for _, c := range p.Cohorts {
		counts.Tasks[placeOf(c)] += c.Count
	}
	return counts
}

func tally(s cohort.Set) Tally { return Tally{placeOf(s[0]), s.Count()} }

func placeOf(c *cohort.Cohort) Place {
	return Place(xxhash.Sum64String(c.Site.Enclosing + "\x00" + c.Wait.String()))
}

// Program names what a process runs by the path of its main task. It is empty if it lists no tasks.
func Program(p *cohort.Process) string {
	if !p.Now.Evidence.Has(graph.AllTasks) {
		return ""
	}
	name := p.Runtime.Family.String()
	for _, c := range p.Cohorts {
		if depth := c.Index(func(f *callstack.Frame) bool { return f.IsMain && !f.IsClosure() }); depth >= 0 && c.Count == 1 && c.Kind != graph.Coroutine {
			return name + " " + c.At(depth).File + " " + c.At(depth).Function
		}
	}
	return name
}

package fleet

import (
	"cmp"
	"slices"
)

// A Population is the sum of the task counts of some processes, in any order. Its size follows the
// places and their distinct counts, not the processes. The zero value is empty.
type Population struct {
	processes int
	bins      map[Place][]bin // by rising count
}

// A bin is how many processes have one count of tasks at a place.
type bin struct{ tasks, processes int }

func byTasks(a, b bin) int { return cmp.Compare(a.tasks, b.tasks) }

// Add counts one more process.
func (p *Population) Add(counts TaskCounts) {
	if p.processes++; p.bins == nil {
		p.bins = make(map[Place][]bin, len(counts.Tasks))
	}
	for place, tasks := range counts.Tasks {
		bins := p.bins[place]
		if i, found := slices.BinarySearchFunc(bins, bin{tasks: tasks}, byTasks); found {
			bins[i].processes++
		} else {
			p.bins[place] = slices.Insert(bins, i, bin{tasks, 1})
		}
	}
}

// Siblings are the processes that one is compared with, itself included.
type Siblings []*Population

// Instances returns their number.
func (s Siblings) Instances() int {
	count := 0
	for _, p := range s {
		count += p.processes
	}
	return count
}

// Typical returns the median number of tasks that they have at a place.
func (s Siblings) Typical(place Place) int {
	var bins []bin
	for _, p := range s {
		bins = append(bins, p.bins[place]...)
	}
	slices.SortFunc(bins, byTasks)
	// Counting from the top leaves out the processes that have no task there.
	above := s.Instances() / 2
	for _, b := range slices.Backward(bins) {
		if above -= b.processes; above < 0 {
			return b.tasks
		}
	}
	return 0
}

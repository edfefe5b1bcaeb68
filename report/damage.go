package report

import (
	"path"
	"slices"
	"strings"
	"time"

	"taskdump/identity"
)

// Damaged reports whether some or all of the file was lost. What is not found may have been in that part.
func (input Input) Damaged() bool { return input.Status == "partial" || input.Status == "failed" }

// A damage is the inputs of a [Part] that were not read whole.
type damage struct {
	partial map[string]bool // by path
	failed  map[string]bool // by folder, since no process has such a file among its sources

	lastFailure time.Time // by the paths
}

func damageOf(inputs []Input) damage {
	d := damage{partial: map[string]bool{}, failed: map[string]bool{}}
	for _, input := range inputs {
		if input.Status == "partial" {
			d.partial[input.Path] = true
		} else if input.Damaged() {
			d.failed[path.Dir(input.Path)] = true
			if at, _ := identity.CutTimes(input.Path); at.After(d.lastFailure) {
				d.lastFailure = at.Time
			}
		}
	}
	return d
}

// touches reports whether a process was diagnosed without some of what was captured for it.
func (d damage) touches(p *Process) bool {
	if len(d.partial)+len(d.failed) == 0 {
		return false
	}
	return slices.ContainsFunc(p.sources(), func(source string) bool {
		lost := d.failed[path.Dir(source)]
		for name := source; name != path.Dir(name); name = path.Dir(name) { // An archive is a folder in the path.
			lost = lost || d.partial[name]
		}
		return lost
	})
}

// mayHaveLost reports whether a finding of a baseline could be in what r could not read. Of a
// fleet, only the files of the finding's own services count.
func (r *Report) mayHaveLost(f *Finding) bool {
	return slices.ContainsFunc(r.Inputs, func(input Input) bool {
		inService := func(service Service) bool {
			return !slices.ContainsFunc(strings.Split(service.Name, "/"), func(name string) bool { return !strings.Contains(input.Path, name) })
		}
		return input.Damaged() && (r.Fleet == nil || len(f.Services) == 0 || slices.ContainsFunc(f.Services, inService))
	})
}

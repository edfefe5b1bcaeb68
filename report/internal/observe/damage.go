package observe

import (
	"path"
	"slices"
	"time"

	"taskdump/identity"
	"taskdump/report/internal/model"
)

// A Damage is the inputs that were not read whole.
type Damage struct {
	partial map[string]bool // by path
	failed  map[string]bool // by folder, since no process has such a file among its sources

	lastFailure time.Time // by the paths
}

// DamageOf picks the damaged inputs.
func DamageOf(inputs []model.Input) Damage {
	d := Damage{partial: map[string]bool{}, failed: map[string]bool{}}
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
func (d Damage) touches(p *model.Process) bool {
	if len(d.partial)+len(d.failed) == 0 {
		return false
	}
	return slices.ContainsFunc(p.Sources(), func(source string) bool {
		lost := d.failed[path.Dir(source)]
		for name := source; name != path.Dir(name); name = path.Dir(name) { // An archive is a folder in the path.
			lost = lost || d.partial[name]
		}
		return lost
	})
}

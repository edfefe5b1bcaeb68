package history

import (
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
)

func (f Frame) family() graph.Family {
	if strings.HasSuffix(f.File, ".go") || strings.HasSuffix(f.File, ".s") {
		return graph.Go
	}
	return graph.JVM
}

// Short returns the function's name for use in a sentence.
func (f Frame) Short() string { return callstack.Short(f.family(), f.Function) }

// Enclosing returns the function's name without the numbering of closures, which differs between builds.
func (f Frame) Enclosing() string { return callstack.Enclosing(f.family(), f.Function) }

// PlaceOf returns the key in [Observation.Places] of the tasks that wait in one way at a site.
func PlaceOf(site Frame, waitsOn string) string { return site.Enclosing() + " " + waitsOn }

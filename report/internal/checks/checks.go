// Package checks finds the faults that need no walk of the wait graph: the runtime's own verdicts,
// ignored cancellation, executors that multiply, and sums over recordings.
package checks

import (
	"slices"

	"taskdump/report/internal/fault"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/waitgraph"
)

// Faults runs every check.
func Faults(g *waitgraph.Graph) []*fault.Fault {
	recorded := newRecordings(g)
	all := slices.Concat(crash(g), neverWakes(g), ignoredCancellation(g), unsharedExecutors(g), neverEnds(g), busyCarriers(g),
		recorded.pins(), recorded.blockedLoops(), recorded.lockDelays(), recorded.runQueue())
	return slices.DeleteFunc(all, func(f *fault.Fault) bool { return f.Level == strain.None })
}

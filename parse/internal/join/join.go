// Package join makes one snapshot of two that show the same moment of one process in different
// formats. A task that both show is counted once.
package join

import (
	"cmp"
	"slices"

	"taskdump/graph"
)

// A Role is what a snapshot can give to a join. Snapshots must be joined in the order of their roles.
type Role uint8

// The roles.
const (
	Goroutines Role = iota
	Threads
	Coroutines
	JobTree // the parents of some coroutines
	Leaks   // the goroutines that are proved stuck
	Fault   // the goroutine that crashed
	Excerpt // a few tasks, which add nothing to a full dump
)

// RoleOf tells a snapshot's role from what it holds.
func RoleOf(s *graph.Snapshot) Role {
	switch {
	case s.Evidence.Has(graph.AllGoroutines):
		return Goroutines
	case s.Evidence.Has(graph.AllPlatformThreads | graph.AllVirtualThreads):
		return Threads
	case s.Evidence.Has(graph.AllCoroutines):
		return Coroutines
	case s.Evidence.Has(graph.LeakVerdicts):
		return Leaks
	case slices.ContainsFunc(s.Groups, func(g graph.Group) bool { return g.Kind == graph.Coroutine }):
		return JobTree
	case slices.ContainsFunc(s.Groups, func(g graph.Group) bool { return g.Kind == graph.Goroutine && g.Flags.Has(graph.Faulting) }):
		return Fault
	}
	return Excerpt
}

// Fits reports whether more can be joined to base.
func Fits(base, more *graph.Snapshot) bool {
	switch RoleOf(more) {
	case Goroutines, Leaks:
		return base.Evidence.Has(graph.AllGoroutines)
	case Fault:
		return base.Evidence.Has(graph.AllGoroutines) && listed(base)
	case Threads, Coroutines:
		return RoleOf(base) == Threads && !base.Evidence.Has(graph.AllCoroutines)
	case JobTree:
		return base.Evidence.Has(graph.AllCoroutines)
	}
	return false
}

// Snapshots joins two snapshots that fit and share symbols. Neither may be used afterwards.
func Snapshots(symbols *graph.Symbols, base, more *graph.Snapshot) *graph.Snapshot {
	var joined *graph.Snapshot
	whole := completeKinds(base) | completeKinds(more)
	switch role := RoleOf(more); {
	case role == Leaks:
		joined = markLeaks(symbols, base, more)
	case role == Fault:
		joined = unite(symbols, more, base)
	case role == JobTree:
		joined = adoptParents(base, more)
	case role == Coroutines:
		joined = mountCoroutines(symbols, base, more)
	case role == Threads && listed(base) && listed(more):
		first, second := byLockDetail(base, more)
		joined = unite(symbols, first, second)
	default:
		joined = richer(base, more)
		adoptLabels(symbols, joined, base)
		adoptLabels(symbols, joined, more)
		whole = completeKinds(joined)
	}
	joined.Partial = joined.Evidence&graph.AllTasks != whole
	sources := slices.Clone(base.Sources)
	for _, source := range more.Sources {
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	joined.Sources, joined.Time = sources, cmp.Or(base.Time, more.Time)
	joined.VMThread, joined.Uptime = cmp.Or(base.VMThread, more.VMThread), cmp.Or(base.Uptime, more.Uptime)
	return joined
}

// completeKinds returns the kinds of task of which s lacks none.
func completeKinds(s *graph.Snapshot) graph.Evidence {
	if s.Partial {
		return 0
	}
	return s.Evidence & graph.AllTasks
}

func listed(s *graph.Snapshot) bool { return len(s.Tasks) > 0 }

// richer picks one of two dumps of the same tasks: the larger if the other is far short of it, as a
// dump that was cut is, then the one that lists single tasks, then a whole one, then the one that
// knows more waits.
func richer(a, b *graph.Snapshot) *graph.Snapshot {
	winner, loser := a, b
	switch {
	case FarApart(a, b):
		if b.Total() > a.Total() {
			winner, loser = b, a
		}
	case listed(a) != listed(b):
		if listed(b) {
			winner, loser = b, a
		}
	case a.Partial != b.Partial:
		if a.Partial {
			winner, loser = b, a
		}
	case a.Evidence.Has(graph.WaitTargets) != b.Evidence.Has(graph.WaitTargets):
		if b.Evidence.Has(graph.WaitTargets) {
			winner, loser = b, a
		}
	case vagueShare(b) < vagueShare(a):
		winner, loser = b, a
	}
	if loser.Evidence.Has(graph.LeakVerdicts) && !winner.Evidence.Has(graph.LeakVerdicts) {
		return loser // The runtime's proof is worth more than any detail.
	}
	return winner
}

// FarApart reports whether two snapshots differ in size by more than two dumps of one moment do.
func FarApart(a, b *graph.Snapshot) bool {
	const systemTasks = 20 // Some formats list the runtime's own tasks and some do not.
	small, large := min(a.Total(), b.Total()), max(a.Total(), b.Total())
	return large > small+small/4+systemTasks
}

func vagueShare(s *graph.Snapshot) float64 {
	vague := 0
	for _, group := range s.Groups {
		if group.Wait == graph.UnknownWait || group.Wait == graph.WaitChannel || group.Wait == graph.WaitParked {
			vague += group.Count
		}
	}
	return float64(vague) / float64(max(s.Total(), 1))
}

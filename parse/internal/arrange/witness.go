package arrange

import (
	"cmp"
	"time"

	"taskdump/graph"
	"taskdump/identity"
)

// A witness is one dump that speaks for a track.
type witness struct {
	*identity.Fingerprint
	in    *file
	taken time.Time // by the dump, or else by its path
}

// newWitness takes a nil snapshot for a recording.
func newWitness(run Piece, snapshot *graph.Snapshot, f *file) witness {
	w := witness{Fingerprint: run.fingerprint(snapshot), in: f}
	if snapshot != nil {
		w.taken = snapshot.Time
	} else if len(run.Recordings) > 0 {
		w.taken = run.Recordings[0].Start
	}
	w.taken = cmp.Or(w.taken, f.Time.Time)
	return w
}

const severalRuns identity.Conflict = "the file holds several runs"

func (t *track) conflict(other *track) identity.Conflict {
	conflict := t.compare(t.latest, other.first, other.format)
	if conflict == "" && (t.first != t.latest || other.first != other.latest) {
		conflict = t.compare(t.first, other.latest, other.format)
	}
	switch {
	case conflict != "" || t.format != other.format:
		return conflict
	case t.latest.in.Path == other.first.in.Path:
		return severalRuns
	}
	return identity.TurnoverConflict(t.first.Fingerprint, t.latest.Fingerprint, other.first.Fingerprint)
}

// compare believes an order only within one format, since each has its own idea of the time zone.
func (t *track) compare(ours, theirs witness, format form) identity.Conflict {
	order := identity.Unordered
	switch {
	case format != t.format:
	case !ours.taken.IsZero() && !theirs.taken.IsZero() && !ours.taken.Equal(theirs.taken):
		if order = identity.TakenFirst; ours.taken.After(theirs.taken) {
			ours, theirs = theirs, ours
		}
	case ours.in.CountsOnTo(theirs.in.Name):
		// Names that have been right so far are as good as times.
		if order = identity.NamedFirst; t.first.in.CountsOnTo(t.latest.in.Name) && !t.latest.Precedes(t.first.Fingerprint) {
			order = identity.TakenFirst
		}
	}
	return ours.Conflict(theirs.Fingerprint, order)
}

// splitRuns cuts a piece wherever its snapshots are not of one run, as in the log of a process that restarted.
func splitRuns(piece Piece) []Piece {
	if len(piece.Snapshots) < 2 {
		return []Piece{piece}
	}
	var runs []*partialRun
	for _, snapshot := range piece.Snapshots {
		var run *partialRun
		if len(runs) > 0 && !snapshot.Evidence.Has(graph.AllTasks) { // An excerpt says too little.
			run = runs[len(runs)-1]
		} else {
			next := witness{Fingerprint: piece.fingerprint(snapshot), taken: snapshot.Time}
			if run = continuedRun(runs, next); run == nil {
				run = &partialRun{}
				runs = append(runs, run)
			}
			run.latest = next
		}
		run.snapshots = append(run.snapshots, snapshot)
	}
	if len(runs) == 1 {
		return []Piece{piece}
	}
	pieces := make([]Piece, len(runs))
	for i, run := range runs {
		process := &graph.Process{Runtime: piece.Runtime, Symbols: piece.Symbols}
		if run.snapshots[len(run.snapshots)-1] == piece.Newest() {
			process = new(*piece.Process)
		}
		process.Snapshots = run.snapshots
		pieces[i] = piece
		pieces[i].Dump = &graph.Dump{Process: process, Format: piece.Format}
	}
	return pieces
}

type partialRun struct {
	snapshots []*graph.Snapshot
	latest    witness
}

// continuedRun returns the last run, unless next is at odds with it or is proved to be of an earlier one.
func continuedRun(runs []*partialRun, next witness) *partialRun {
	var found *partialRun
	for i := len(runs) - 1; i >= max(len(runs)-maxCandidates, 0); i-- {
		earlier, later := runs[i].latest, next
		if !later.taken.IsZero() && later.taken.Before(earlier.taken) {
			earlier, later = later, earlier
		}
		switch {
		case earlier.Conflict(later.Fingerprint, identity.TakenFirst) != "":
		case len(runs) == 1 || earlier.Kinship(later.Fingerprint).Strength > identity.Unproved:
			return runs[i]
		case i == len(runs)-1:
			found = runs[i]
		}
	}
	return found
}

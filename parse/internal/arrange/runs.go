package arrange

import (
	"taskdump/graph"
	"taskdump/identity"
)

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
			next := processFingerprint{Fingerprint: piece.fingerprint(snapshot), taken: snapshot.Time}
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
	latest    processFingerprint
}

// continuedRun returns the last run, unless next is at odds with it or is proved to be of an earlier one.
func continuedRun(runs []*partialRun, next processFingerprint) *partialRun {
	var found *partialRun
	for i := len(runs) - 1; i >= max(len(runs)-maxCandidates, 0); i-- {
		earlier, later := runs[i].latest, next
		if !later.taken.IsZero() && later.taken.Before(earlier.taken) {
			earlier, later = later, earlier
		}
		switch {
		case earlier.Conflict(later.Fingerprint, identity.TakenFirst) != "":
		case len(runs) == 1 || earlier.Similarity(later.Fingerprint).Strength > identity.Unproved:
			return runs[i]
		case i == len(runs)-1:
			found = runs[i]
		}
	}
	return found
}

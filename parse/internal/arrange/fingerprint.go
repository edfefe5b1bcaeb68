package arrange

import (
	"cmp"
	"time"

	"taskdump/graph"
	"taskdump/identity"
)

// A processFingerprint is one dump that speaks for a series.
type processFingerprint struct {
	*identity.Fingerprint
	in    *file
	taken time.Time // by the dump, or else by its path
}

// newProcessFingerprint takes a nil snapshot for a recording.
func newProcessFingerprint(run Piece, snapshot *graph.Snapshot, f *file) processFingerprint {
	w := processFingerprint{Fingerprint: run.fingerprint(snapshot), in: f}
	if snapshot != nil {
		w.taken = snapshot.Time
	} else if len(run.Recordings) > 0 {
		w.taken = run.Recordings[0].Start
	}
	w.taken = cmp.Or(w.taken, f.Time.Time)
	return w
}

const severalRuns identity.Conflict = "the file holds several runs"

func (t *formatSeries) conflict(other *formatSeries) identity.Conflict {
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
func (t *formatSeries) compare(ours, theirs processFingerprint, format form) identity.Conflict {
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

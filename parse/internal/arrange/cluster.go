package arrange

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/identity"
)

// A cluster is dumps that are taken for one run of one process.
type cluster struct {
	process *graph.Process // It has the symbols, but gets its snapshots only at the end.
	series  []*formatSeries
	files   []*file
	tags    map[tag]bool
	serial  int // of its first dump, among all
	writer  string
	named   bool

	from, until time.Time // zero if neither a dump nor a path says when
	listed      int       // single tasks
	countsOnly  int       // the snapshots that keep only their groups

	guessed      bool // two dumps of one format are in it only because nothing speaks against it
	counted      bool // the ordinals in its names are known to count snapshots
	sameBecause  string
	apartBecause identity.Conflict
}

// A tag is something that a cluster has a file of: a path, a content, a folder, or a number in a folder.
type tag struct {
	path, folder, number string
	digest               uint64
}

func timeTag(f *file) tag {
	return tag{folder: path.Dir(f.Path), number: "#" + identity.LastNumber(path.Base(f.Path))}
}

func newCluster(run Piece, f *file, serial int) *cluster {
	t := &formatSeries{format: run.form(), subject: f.subject}
	c := &cluster{process: run.Process, series: []*formatSeries{t}, files: []*file{f}, serial: serial, writer: run.Writer, named: run.Named}
	c.tags = map[tag]bool{{path: f.Path}: true, {digest: f.digest}: true, {folder: path.Dir(f.Path)}: true, timeTag(f): true}
	t.first = newProcessFingerprint(run, run.Newest(), f)
	if t.latest = t.first; len(run.Snapshots) > 1 {
		t.first = newProcessFingerprint(run, run.Snapshots[0], f)
	}
	c.from, c.until = t.first.taken, t.latest.taken
	for _, recording := range run.Recordings {
		recording.Sources = run.sources()
		for _, snapshot := range recording.Snapshots {
			snapshot.Sources = run.sources()
		}
	}
	for _, snapshot := range run.Snapshots {
		snapshot.Sources = run.sources()
		e := &seriesEntry{Snapshot: snapshot, in: f, final: run.Crash != nil && snapshot == run.Newest()}
		if snapshot.Evidence.Has(graph.AllGoroutines) {
			e.highestID = identity.HighestID(snapshot)
		}
		t.entries, c.listed = append(t.entries, e), c.listed+len(snapshot.Tasks)
	}
	c.process.Snapshots = nil
	return c
}

// detail is greater for a cluster that has more by which to tell its process from another.
func (c *cluster) detail() int { return c.series[0].latest.Detail() }

func (c *cluster) keys() []identity.Key {
	var keys []identity.Key
	for _, t := range c.series {
		if keys = append(keys, t.latest.Keys()...); t.first != t.latest {
			keys = append(keys, t.first.Keys()...)
		}
	}
	return keys
}

// conflict says why the content of two clusters is not that of one run; it is empty if it could be.
func (c *cluster) conflict(other *cluster) identity.Conflict {
	for _, ours := range c.series {
		for _, theirs := range other.series {
			if conflict := ours.conflict(theirs); conflict != "" {
				return conflict
			}
		}
	}
	if c.process.Crash != nil && other.process.Crash != nil {
		return identity.Crashed
	}
	return identity.RuntimeConflict(c.process.Runtime, other.process.Runtime)
}

// similarity returns the strongest likeness of two clusters that have no conflict.
func (c *cluster) similarity(other *cluster) identity.Similarity {
	var best identity.Similarity
	for _, ours := range c.series {
		for _, theirs := range other.series {
			if similar := ours.latest.Similarity(theirs.first.Fingerprint); similar.Strength > best.Strength {
				best = similar
			}
		}
	}
	return best
}

// namedApart reports whether two clusters have dumps of one format whose paths name different subjects.
// Dumps of different formats are often named with no thought of each other, but not node1 and node2.
func (c *cluster) namedApart(other *cluster) bool {
	for _, theirs := range other.series {
		for _, ours := range c.series {
			a, b := ours.subject, theirs.subject
			// A name that says nothing is believed to match only where the tasks could have shown otherwise.
			nameless := (a.name == "" || b.name == "") && ours.latest.Detail() > 0 && theirs.first.Detail() > 0
			byOrdinal := differ(a.ordinal, b.ordinal) && !c.counted && len(theirs.entries) > 0
			if ours.format.name == theirs.format.name && (a.folder != b.folder || a.name != b.name && !nameless || byOrdinal) ||
				a.name != b.name && identity.NumberedAlike(a.name, b.name) {
				return true
			}
		}
	}
	return false
}

// near reports whether a dump is of c's own format, or else was taken with c's dumps. One that was not
// may be of another run, and must not take the place of this run's dump in that format.
func (c *cluster) near(dump *cluster) bool {
	switch {
	case c.sharesFormat(dump):
		return true
	case differ(c.files[0].Subject, dump.files[0].Subject), differ(c.files[0].Ordinal, dump.files[0].Ordinal) && !c.counted:
		return false
	case !c.from.IsZero() && !dump.from.IsZero():
		return c.spans(dump, differentTasksWithin)
	}
	return c.tags[tag{folder: path.Dir(dump.files[0].Path)}]
}

func (c *cluster) spans(dump *cluster, slack time.Duration) bool {
	return !c.from.IsZero() && dump.from.After(c.from.Add(-slack)) && dump.from.Before(c.until.Add(slack))
}

// affinity ranks the clusters that could take a dump, by how near to theirs its path and its time are.
func (c *cluster) affinity(dump *cluster) []int {
	f := dump.files[0]
	return []int{
		rank(c.files[0].subject == f.subject),
		rank(identity.LastNumber(path.Base(f.Path)) != "" && c.tags[timeTag(f)]),
		rank(c.spans(dump, sameTasksWithin)),
		rank(c.tags[tag{folder: path.Dir(f.Path)}]),
		commonPrefix(c.files[len(c.files)-1].Path, f.Path),
	}
}

// rank lets false sort before true.
func rank(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func commonPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func (c *cluster) sharesContent(other *cluster) bool {
	return slices.ContainsFunc(other.files, func(f *file) bool { return f.digest != 0 && c.tags[tag{digest: f.digest}] })
}

func (c *cluster) sharesFormat(other *cluster) bool {
	return slices.ContainsFunc(other.series, func(t *formatSeries) bool { return c.seriesOf(t.format) != nil })
}

func (c *cluster) seriesOf(format form) *formatSeries {
	if i := slices.IndexFunc(c.series, func(t *formatSeries) bool { return t.format == format }); i >= 0 {
		return c.series[i]
	}
	return nil
}

func (c *cluster) absorb(other *cluster, similar identity.Similarity) {
	for _, theirs := range other.series {
		for _, e := range theirs.entries {
			other.process.Snapshots = append(other.process.Snapshots, e.Snapshot)
		}
		ours := c.seriesOf(theirs.format)
		if ours == nil {
			c.series = append(c.series, theirs)
			continue
		}
		c.guessed = c.guessed || similar.Strength == identity.Unproved
		c.counted = c.counted || similar.Strength > identity.Unproved && differ(ours.subject.ordinal, theirs.subject.ordinal)
		ours.absorb(theirs)
	}
	c.process.Absorb(other.process)
	c.process.Snapshots = nil
	for _, f := range other.files {
		if !c.tags[tag{path: f.Path}] {
			c.files = append(c.files, f)
		}
	}
	maps.Copy(c.tags, other.tags)
	c.cover(other.from, other.until)
	c.serial, c.writer = min(c.serial, other.serial), cmp.Or(c.writer, other.writer)
	c.guessed, c.listed, c.countsOnly = c.guessed || other.guessed, c.listed+other.listed, c.countsOnly+other.countsOnly
	*other = cluster{}
}

func (c *cluster) cover(from, until time.Time) {
	if !from.IsZero() && (c.from.IsZero() || from.Before(c.from)) {
		c.from = from
	}
	if until.After(c.until) {
		c.until = until
	}
}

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
	tracks  []*track
	files   []*file
	tags    map[tag]bool
	serial  int // of its first dump, among all
	writer  string
	named   bool

	from, until time.Time // zero if neither a dump nor a path says when
	listed      int       // single tasks
	shed        int       // the snapshots that keep only their groups

	guessed      bool // two dumps of one format are in it only because nothing speaks against it
	counted      bool // the ordinals in its names are known to count moments
	sameBecause  string
	apartBecause identity.Conflict
}

// A tag is something that a cluster has a file of: a path, a content, a folder, or a number in a folder.
type tag struct {
	path, folder, number string
	digest               uint64
}

func momentTag(f *file) tag {
	return tag{folder: path.Dir(f.Path), number: "#" + identity.LastNumber(path.Base(f.Path))}
}

// A track is the dumps of a process in one format.
type track struct {
	format  form
	subject subject
	moments []*moment // none for recordings

	// A new dump is compared with the first and the latest. Comparing it with all would make a long series quadratic.
	first, latest witness
}

// A moment is a snapshot and what is known of its place in a series.
type moment struct {
	*graph.Snapshot
	in        *file
	highestID graph.TaskID // of a full goroutine dump; otherwise zero
	final     bool         // the process died with this dump
	joined    bool
}

func newCluster(run Piece, f *file, serial int) *cluster {
	t := &track{format: run.form(), subject: f.subject}
	c := &cluster{process: run.Process, tracks: []*track{t}, files: []*file{f}, serial: serial, writer: run.Writer, named: run.Named}
	c.tags = map[tag]bool{{path: f.Path}: true, {digest: f.digest}: true, {folder: path.Dir(f.Path)}: true, momentTag(f): true}
	t.first = newWitness(run, run.Newest(), f)
	if t.latest = t.first; len(run.Snapshots) > 1 {
		t.first = newWitness(run, run.Snapshots[0], f)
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
		m := &moment{Snapshot: snapshot, in: f, final: run.Crash != nil && snapshot == run.Newest()}
		if snapshot.Evidence.Has(graph.AllGoroutines) {
			m.highestID = identity.HighestID(snapshot)
		}
		t.moments, c.listed = append(t.moments, m), c.listed+len(snapshot.Tasks)
	}
	c.process.Snapshots = nil
	return c
}

// detail is greater for a cluster that has more by which to tell its process from another.
func (c *cluster) detail() int { return c.tracks[0].latest.Detail() }

func (c *cluster) keys() []identity.Key {
	var keys []identity.Key
	for _, t := range c.tracks {
		if keys = append(keys, t.latest.Keys()...); t.first != t.latest {
			keys = append(keys, t.first.Keys()...)
		}
	}
	return keys
}

// conflict says why the content of two clusters is not that of one run; it is empty if it could be.
func (c *cluster) conflict(other *cluster) identity.Conflict {
	for _, ours := range c.tracks {
		for _, theirs := range other.tracks {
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

// kinship returns the strongest likeness of two clusters that have no conflict.
func (c *cluster) kinship(other *cluster) identity.Kinship {
	var best identity.Kinship
	for _, ours := range c.tracks {
		for _, theirs := range other.tracks {
			if kin := ours.latest.Kinship(theirs.first.Fingerprint); kin.Strength > best.Strength {
				best = kin
			}
		}
	}
	return best
}

// namedApart reports whether two clusters have dumps of one format whose paths name different subjects.
// Dumps of different formats are often named with no thought of each other, but not node1 and node2.
func (c *cluster) namedApart(other *cluster) bool {
	for _, theirs := range other.tracks {
		for _, ours := range c.tracks {
			a, b := ours.subject, theirs.subject
			// A name that says nothing is believed to match only where the tasks could have shown otherwise.
			nameless := (a.name == "" || b.name == "") && ours.latest.Detail() > 0 && theirs.first.Detail() > 0
			byOrdinal := differ(a.ordinal, b.ordinal) && !c.counted && len(theirs.moments) > 0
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
		rank(identity.LastNumber(path.Base(f.Path)) != "" && c.tags[momentTag(f)]),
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
	return slices.ContainsFunc(other.tracks, func(t *track) bool { return c.track(t.format) != nil })
}

func (c *cluster) track(format form) *track {
	if i := slices.IndexFunc(c.tracks, func(t *track) bool { return t.format == format }); i >= 0 {
		return c.tracks[i]
	}
	return nil
}

func (c *cluster) absorb(other *cluster, kin identity.Kinship) {
	for _, theirs := range other.tracks {
		for _, m := range theirs.moments {
			other.process.Snapshots = append(other.process.Snapshots, m.Snapshot)
		}
		ours := c.track(theirs.format)
		if ours == nil {
			c.tracks = append(c.tracks, theirs)
			continue
		}
		c.guessed = c.guessed || kin.Strength == identity.Unproved
		c.counted = c.counted || kin.Strength > identity.Unproved && differ(ours.subject.ordinal, theirs.subject.ordinal)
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
	c.guessed, c.listed, c.shed = c.guessed || other.guessed, c.listed+other.listed, c.shed+other.shed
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

func (t *track) absorb(other *track) {
	if t.moments = append(t.moments, other.moments...); t.subject.name == "" {
		t.subject = other.subject
	}
	if other.latest.Detail() >= t.latest.Detail() {
		t.latest = other.latest
	}
}

// A long series keeps single tasks only at its ends, where rules compare them; all of it keeps its groups.
const (
	maxListedTasks = 1 << 20
	keptOldest     = 1
	keptNewest     = 3
)

func (c *cluster) shedTasks() {
	for _, t := range c.tracks {
		if c.listed <= maxListedTasks || len(t.moments) <= keptOldest+keptNewest {
			continue
		}
		t.date()
		t.sort(c.process)
		for _, m := range t.moments[keptOldest : len(t.moments)-keptNewest] {
			if len(m.Tasks) > 0 && c.listed > maxListedTasks {
				c.listed -= len(m.Tasks)
				m.Tasks, m.Holdings, m.Receivers, m.Mounts, m.Targets = nil, nil, graph.Receivers{}, nil, graph.Targets{}
				m.Evidence &^= graph.Identities | graph.Creators | graph.CPUTimes | graph.MonitorOwners | graph.LockOwners | graph.WaitTargets
				c.shed++
			}
		}
	}
}

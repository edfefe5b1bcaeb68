package arrange

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/stamp"
)

// A cluster is dumps that are taken for one process.
type cluster struct {
	process *graph.Process // It has the symbols, but gets its snapshots only at the end.
	tracks  []*track
	paths   []string
	digests []uint64
	writer  string
	named   bool

	subjects map[string]subject // by format

	// A new dump is compared with the first and the latest that show who they are. Comparing it
	// with all would make a long series quadratic.
	first, latest *portrait

	copies                    []string
	sameBecause, apartBecause string
	shed                      int // the snapshots that keep only their groups
}

// A track is the snapshots of a process in one format.
type track struct {
	format  form
	moments []*moment
}

// A form is a format in one encoding. A bundle can hold a profile of one moment in both.
type form struct {
	name     string
	protobuf bool
}

// A moment is a snapshot and what is known of its place in a series.
type moment struct {
	*graph.Snapshot
	path      string
	stage     int
	highestID graph.TaskID // of a full goroutine dump; otherwise zero
	cut       bool
	final     bool // the process died with this dump
}

func newCluster(piece Piece) *cluster {
	c := &cluster{process: piece.Process, paths: []string{piece.Path}, digests: []uint64{piece.Digest}, writer: piece.Writer, named: piece.Named}
	c.subjects = map[string]subject{piece.Format: subjectOf(piece.Path)}
	c.first = portray(piece)
	c.latest = c.first
	for _, recording := range piece.Recordings {
		recording.Sources = []string{piece.Path}
		for _, snapshot := range recording.Snapshots {
			snapshot.Sources = []string{piece.Path}
		}
	}
	if len(piece.Snapshots) == 0 {
		return c
	}
	t := &track{format: form{piece.Format, piece.Protobuf}}
	for _, snapshot := range piece.Snapshots {
		snapshot.Sources = []string{piece.Path}
		if len(piece.Snapshots) == 1 && snapshot.Time.IsZero() {
			snapshot.Time = timeInPath(piece.Path)
		}
		t.moments = append(t.moments, &moment{Snapshot: snapshot, path: piece.Path, stage: stage(piece.Path), highestID: highestGoroutine(snapshot), cut: len(piece.Problems) > 0})
	}
	t.moments[len(t.moments)-1].final = piece.Crash != nil
	c.tracks, c.process.Snapshots = []*track{t}, nil
	return c
}

// timeInPath returns the time in a file's name, or else the time that is its folder's whole name.
func timeInPath(file string) time.Time {
	at, _ := stamp.Cut(path.Base(file))
	if folderTime, rest := stamp.Cut(path.Base(path.Dir(file))); at.IsZero() && rest == "" {
		return folderTime
	}
	return at
}

// continuedBy reports whether next is a further dump of the series of listed tasks that c is.
func (c *cluster) continuedBy(next *cluster) bool {
	return len(c.tracks) == 1 && len(next.tracks) == 1 && c.tracks[0].format == next.tracks[0].format &&
		len(next.tracks[0].moments[0].Tasks) > 0 && c.conflict(next) == ""
}

// conflict says why two clusters of one place are not one process; it is empty if they are.
func (c *cluster) conflict(other *cluster) string {
	reason := c.contentConflict(other)
	if reason == "" && c.namedApart(other) && c.kinship(other) == "" {
		return "their names differ in more than a counter or a time"
	}
	return reason
}

func (c *cluster) contentConflict(other *cluster) string {
	if reason := runtimeConflict(c.process, other.process); reason != "" {
		return reason
	}
	if reason := c.latest.conflict(other.first); reason != "" || c.first == c.latest && other.first == other.latest {
		return reason
	}
	return c.first.conflict(other.latest)
}

// kinship says what proves that two clusters are one process; it is empty if nothing does.
func (c *cluster) kinship(other *cluster) string {
	if c.writer != other.writer && c.writer != "" && other.writer != "" {
		return ""
	}
	reason := c.latest.kinship(other.first)
	copied := func(digest uint64) bool { return digest != 0 && slices.Contains(c.digests, digest) }
	if reason == "" || slices.ContainsFunc(other.digests, copied) || c.contentConflict(other) != "" {
		return ""
	}
	return reason
}

// distinctness is greater for a cluster that has more by which to tell its process from another.
func (c *cluster) distinctness() int {
	return min(len(c.first.marks), 1) + min(c.process.Runtime.PID, 1)
}

func (c *cluster) absorb(other *cluster) {
	for _, t := range other.tracks {
		for _, m := range t.moments {
			other.process.Snapshots = append(other.process.Snapshots, m.Snapshot)
		}
		if i := slices.IndexFunc(c.tracks, func(own *track) bool { return own.format == t.format }); i >= 0 {
			c.tracks[i].moments = append(c.tracks[i].moments, t.moments...)
		} else {
			c.tracks = append(c.tracks, t)
		}
	}
	c.process.Absorb(other.process)
	c.process.Snapshots = nil
	for _, file := range other.paths {
		if !slices.Contains(c.paths, file) {
			c.paths = append(c.paths, file)
		}
	}
	for format, theirs := range other.subjects {
		if c.subjects[format].name == "" {
			c.subjects[format] = theirs
		}
	}
	c.digests = append(c.digests, other.digests...)
	c.copies = append(c.copies, other.copies...)
	c.writer = cmp.Or(c.writer, other.writer)
	c.shed += other.shed
	if len(other.latest.marks) > 0 || len(c.latest.marks) == 0 {
		c.latest = other.latest
	}
	if len(c.first.marks) == 0 {
		c.first = c.latest
	}
	*other = cluster{}
}

// A long series keeps single tasks only at its ends, where rules compare them; all of it keeps its groups.
const (
	maxListedTasks = 1 << 20
	keptOldest     = 1
	keptNewest     = 3
)

func (c *cluster) shedTasks() {
	t := c.tracks[0]
	listed := 0
	for _, m := range t.moments {
		listed += len(m.Tasks)
	}
	if listed <= maxListedTasks || len(t.moments) <= keptOldest+keptNewest {
		return
	}
	t.sort()
	for _, m := range t.moments[keptOldest : len(t.moments)-keptNewest] {
		if len(m.Tasks) > 0 && listed > maxListedTasks {
			listed -= len(m.Tasks)
			m.Tasks, m.Holdings, m.Receivers, m.Mounts = nil, nil, nil, nil
			m.Evidence &^= graph.Identities | graph.Creators | graph.CPUTimes | graph.MonitorOwners | graph.LockOwners
			c.shed++
		}
	}
}

// finish puts the process together.
func (c *cluster) finish(name string) *graph.Process {
	p := c.process
	line := weave(p.Symbols, c.tracks)
	for _, m := range line.moments {
		p.Snapshots = append(p.Snapshots, m.Snapshot)
	}
	var chunks int
	p.Recordings, chunks = mergeChunks(p.Recordings)
	p.Name, p.Writer, p.Grouping = name, strings.TrimSpace(c.writer), c.explain(line, chunks)
	return p
}

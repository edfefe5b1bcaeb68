// Package arrange sorts dumps into processes, and the dumps of each process into a series.
//
// Where a file lies gives the first guess: one folder is one process, unless the names of its
// files tell of several. What the dumps hold can overrule it both ways, and each process says in
// words how it was put together.
package arrange

import (
	"cmp"
	"slices"
	"time"

	"taskdump/graph"
)

// A Piece is one dump, and where it was found.
type Piece struct {
	*graph.Dump
	Path     string // with forward slashes; an archive is a folder in it
	Folder   string // files that share it are taken for one process
	Writer   string // the pod or program that wrote the dump, if a log names it
	Named    bool   // the user named this very file
	Protobuf bool   // it is the binary form of a format that is also printed as text
	Digest   uint64 // of the file's content; zero if unknown
}

// A Sorter takes dumps one at a time, and folds a series together as it grows. The zero value is ready to use.
type Sorter struct {
	places  []*place
	byPlace map[placeKey]*place
}

type placeKey struct{ folder, writer string }

// A place is the dumps that are one process unless their content says otherwise.
type place struct {
	clusters []*cluster
	firsts   map[content]original
	copies   []string
}

type content struct {
	digest  uint64
	format  string
	named   time.Time
	subject string
}

type original struct {
	path    string
	cluster *cluster
}

// Add takes over a dump. The order of the calls decides ties, and the order of the processes.
func (s *Sorter) Add(piece Piece) {
	p := s.place(placeKey{timeless(piece.Folder), piece.Writer})
	key := content{digest: piece.Digest, format: piece.Format}
	if newest := piece.Newest(); newest != nil && newest.Time.IsZero() {
		key.named = timeInPath(piece.Path) // A frozen process prints the same bytes at different times.
		if len(newest.Tasks) == 0 {
			key.subject = subjectOf(piece.Path).name // So do idle replicas, in a profile.
		}
	}
	first, seen := p.firsts[key]
	if seen && first.path != piece.Path {
		if !slices.Contains(p.copies, piece.Path) {
			p.copies = append(p.copies, piece.Path)
			first.cluster.copies = append(first.cluster.copies, piece.Path)
		}
		return
	}
	c := newCluster(piece)
	// Only dumps that list tasks are large. The others wait until every process of the place is known.
	if home := closest(p.clusters, c, (*cluster).continuedBy); home != nil {
		home.absorb(c)
		home.shedTasks()
		c = home
	} else {
		p.clusters = append(p.clusters, c)
	}
	if piece.Digest != 0 && !seen {
		p.firsts[key] = original{piece.Path, c}
	}
}

func (s *Sorter) place(key placeKey) *place {
	p := s.byPlace[key]
	if p == nil {
		if s.byPlace == nil {
			s.byPlace = map[placeKey]*place{}
		}
		p = &place{firsts: map[content]original{}}
		s.byPlace[key], s.places = p, append(s.places, p)
	}
	return p
}

// Processes ends the sorting and returns its result.
func (s *Sorter) Processes() []*graph.Process {
	var clusters []*cluster
	for _, p := range s.places {
		elsewhere := len(clusters)
		for _, c := range p.merge() {
			if home, reason := provenHome(clusters[:elsewhere], c); home != nil {
				home.absorb(c)
				home.sameBecause = reason
			} else {
				clusters = append(clusters, c)
			}
		}
	}
	processes := make([]*graph.Process, len(clusters))
	for i, name := range names(clusters) {
		processes[i] = clusters[i].finish(name)
	}
	return processes
}

// merge unites the clusters of a place wherever nothing speaks against it. Those that can tell
// processes apart go first, so that the others can choose among them.
func (p *place) merge() []*cluster {
	slices.SortStableFunc(p.clusters, func(a, b *cluster) int { return cmp.Compare(b.distinctness(), a.distinctness()) })
	var merged []*cluster
	for _, c := range p.clusters {
		if home := closest(merged, c, func(home, c *cluster) bool { return home.conflict(c) == "" }); home != nil {
			home.absorb(c)
			continue
		}
		if len(merged) > 0 {
			c.apartBecause = merged[0].conflict(c)
			merged[0].apartBecause = cmp.Or(merged[0].apartBecause, c.apartBecause)
		}
		merged = append(merged, c)
	}
	return merged
}

// closest returns, of the homes that accept c, the one whose files are named most like c's.
func closest(homes []*cluster, c *cluster, accepts func(home, c *cluster) bool) *cluster {
	var best *cluster
	bestLikeness := -1
	for _, home := range homes {
		if n := likeness(home.paths[len(home.paths)-1], c.paths[0]); n > bestLikeness && accepts(home, c) {
			best, bestLikeness = home, n
		}
	}
	return best
}

// provenHome finds the cluster of another place that c's content shows to be the same process.
func provenHome(homes []*cluster, c *cluster) (home *cluster, reason string) {
	for _, home := range homes {
		if reason := home.kinship(c); reason != "" {
			return home, reason
		}
	}
	return nil, ""
}

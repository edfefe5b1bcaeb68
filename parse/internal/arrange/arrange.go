// Package arrange sorts dumps into processes, and the dumps of each process into a series, on the
// evidence of package identity.
//
// Where a file lies gives the first guess: one folder is one process, unless the names of its
// files tell of several. What the dumps hold can overrule it both ways. A process says in words
// which guesses went into it, and has a [graph.Doubt] where another is as good.
package arrange

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/identity"
)

// A Piece is one dump, and where it was found.
type Piece struct {
	*graph.Dump
	Path     string   // with forward slashes; an archive is a folder in it
	Rotated  []string // all files of the stream, if Path is the newest of a rotated log
	Archive  string   // the outermost archive that it is in, if any
	Folder   string   // files that share it are taken for one process
	Writer   string   // the pod or program that wrote the dump, if a log names it
	Named    bool     // the user named this very file
	Protobuf bool     // it is the binary form of a format that is also printed as text
	Digest   uint64   // of the file's content; zero if unknown

	alone bool // it is the only snapshot of all
}

// A Sorter takes dumps one at a time, and merges a series as it grows. The zero value is ready to use.
type Sorter struct {
	places    []*place
	byPlace   map[placeKey]*place
	originals originals
	compactor graph.Compactor
	added     int
	first     *Piece // until another comes
}

// Add takes over a dump. The order of the calls decides ties, and the order of the processes.
func (s *Sorter) Add(piece Piece) {
	if s.first == nil && s.added == 0 {
		s.first = &piece
		return
	}
	s.addFirst()
	s.add(piece)
}

func (s *Sorter) addFirst() {
	if first := s.first; first != nil {
		s.first = nil
		s.add(*first)
	}
}

func (s *Sorter) add(piece Piece) {
	found := locate(piece)
	key := placeKey{found.place, piece.Writer}
	if original := s.originals.find(piece, found); original != nil {
		// What else an archive holds belongs with the files that were unpacked from it.
		s.place(placeKey{original.place, piece.Writer}).merge(s.place(key))
		return
	}
	if !piece.alone {
		s.compactor.Compact(piece.Process)
	}
	for _, run := range splitRuns(piece) {
		s.added++
		s.place(key).add(newCluster(run, found, s.added))
	}
}

func (s *Sorter) place(key placeKey) *place {
	p := s.byPlace[key]
	if p == nil {
		if s.byPlace == nil {
			s.byPlace = map[placeKey]*place{}
		}
		p = &place{}
		s.byPlace[key], s.places = p, append(s.places, p)
	}
	for p.mergedInto != nil {
		p = p.mergedInto
	}
	return p
}

// Processes ends the sorting and returns its result.
func (s *Sorter) Processes() []*graph.Process {
	if s.first != nil {
		s.first.alone = len(s.first.Snapshots) == 1
		s.addFirst()
	}
	var elsewhere index[identity.Key]
	for _, p := range s.places {
		p.close()
		p.clusters = slices.DeleteFunc(p.clusters, func(c *cluster) bool { return moveToSameProcess(c, &elsewhere) })
		for _, c := range p.clusters {
			elsewhere.add(c, c.keys()...)
		}
	}
	var instances []*instance
	for _, p := range s.places {
		own := findDoubts(findRestarts(p.clusters))
		slices.SortFunc(own, func(a, b *instance) int { return cmp.Compare(a.clusters[0].serial, b.clusters[0].serial) })
		instances = append(instances, own...)
	}
	nameInstances(instances)
	processes := []*graph.Process{}
	for _, i := range instances {
		processes = append(processes, i.finish()...)
	}
	return processes
}

// moveToSameProcess gives c to a cluster of another place, if its content shows that to be the same process.
func moveToSameProcess(c *cluster, elsewhere *index[identity.Key]) (moved bool) {
	for _, target := range elsewhere.find(c.keys()...) {
		// Folders with the very same file are the user's way to say that there are several.
		if differ(target.writer, c.writer) || target.sharesContent(c) || target.conflict(c) != "" {
			continue
		}
		// A folder for each format is usual. Two with the same format are two processes unless proved one.
		if similar := target.similarity(c); similar.Strength == identity.Proved || similar.Strength == identity.Likely && !target.sharesFormat(c) {
			target.absorb(c, similar)
			target.sameBecause = similar.Reason
			elsewhere.add(target, target.keys()...)
			return true
		}
	}
	return false
}

// differ reports whether two texts are both known and not the same.
func differ(a, b string) bool { return a != "" && b != "" && a != b }

package arrange

import (
	"fmt"

	"taskdump/identity"
)

// originals knows the files that have come by their content, and by where a copy of each might lie.
type originals struct{ byKey map[copyKey]*file }

type copyKey struct {
	digest         uint64
	format, writer string
	relation       relation
	where          string
}

// A relation is a way for one file to be another's copy.
type relation uint8

const (
	beside     relation = iota // in one place, with nothing in their names to tell two moments or replicas
	looseAt                    // the original lies at this path, or in a backup of its folder
	unpackedAt                 // the original is in an archive, and could be unpacked to this path
	archivedAt                 // the original is in an archive of this name, at this path
)

// find returns the file of which a piece's is a copy, and notes that there. It returns nil for an original.
func (o *originals) find(piece Piece, f *file) *file {
	if piece.Digest == 0 {
		return nil
	}
	key := func(r relation, where string) copyKey {
		return copyKey{piece.Digest, piece.Format, piece.Writer, r, where}
	}
	own := []copyKey{key(beside, besideKey(piece, f))}
	sought := []copyKey{own[0]}
	if piece.Archive == "" {
		original := identity.Original(piece.Path)
		own, sought = append(own, key(looseAt, original)), append(sought, key(looseAt, original), key(unpackedAt, original))
	} else {
		paths := identity.UnpackedPaths(piece.Archive, piece.Path)
		own, sought = append(own, key(archivedAt, paths[0])), append(sought, key(archivedAt, paths[0]))
		for _, path := range paths {
			own, sought = append(own, key(unpackedAt, path)), append(sought, key(looseAt, path))
		}
	}
	for _, key := range sought {
		original := o.byKey[key]
		if original == nil || original.Path == f.Path { // One file can give several pieces.
			continue
		}
		if n := len(original.copies); n == 0 || original.copies[n-1] != f.Path {
			original.copies = append(original.copies, f.Path)
		}
		return original
	}
	if o.byKey == nil {
		o.byKey = map[copyKey]*file{}
	}
	for _, key := range own {
		if o.byKey[key] == nil {
			o.byKey[key] = f
		}
	}
	return nil
}

// besideKey has what keeps equal files of one place from being copies. Only a dump that states its
// own time cannot come out the same twice.
func besideKey(piece Piece, f *file) string {
	newest := piece.Newest()
	switch {
	case newest == nil || !newest.Time.IsZero():
		return f.place
	case len(newest.Tasks) > 0: // A frozen process prints the same bytes at different times.
		return fmt.Sprintf("%q %q %v", f.place, f.TimeFolders, f.Time)
	}
	// In a profile so do one that is merely steady, and idle replicas.
	return fmt.Sprintf("%q %q %v %q %q", f.place, f.TimeFolders, f.Time, f.subject, f.Counters)
}

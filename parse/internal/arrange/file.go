package arrange

import (
	"path"

	"taskdump/graph"
	"taskdump/identity"
)

// A file is where some dumps were found.
type file struct {
	*identity.Name
	place   string // the folder that it is grouped by, without times
	subject subject
	digest  uint64
	copies  []string
}

// A subject is what a path says of whose dump it is.
type subject struct {
	folder        string // empty unless the file was named together with those of another folder
	name, ordinal string
}

func locate(piece Piece) *file {
	name := identity.ReadName(piece.Path)
	f := &file{Name: name, place: name.Folder, subject: subject{name: name.Subject, ordinal: name.Ordinal}, digest: piece.Digest}
	if piece.Folder != path.Dir(piece.Path) {
		if f.place = identity.Locate(piece.Folder + "/").Folder; f.place != name.Folder {
			f.subject.folder = name.Folder + "/"
		}
	}
	return f
}

// A form is a format in one encoding. A bundle can hold a profile of one moment in both.
type form struct {
	name     string
	protobuf bool
}

func (p Piece) form() form { return form{p.Format, p.Protobuf} }

func (p Piece) fingerprint(snapshot *graph.Snapshot) *identity.Fingerprint {
	if p.alone { // Nothing will be compared with it.
		snapshot = &graph.Snapshot{}
	}
	return identity.NewFingerprint(p.Process, snapshot, p.Format)
}

func (p Piece) sources() []string {
	if p.Rotated != nil {
		return p.Rotated
	}
	return []string{p.Path}
}

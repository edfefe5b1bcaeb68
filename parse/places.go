package parse

import (
	"context"
	"io/fs"

	"taskdump/graph"
)

// A Place is a file or a folder that is reached through a file system, in which it is ".".
type Place struct {
	Path string // what the result calls it
	FS   fs.FS
}

// Places is [Paths] for a caller that confines what may be opened.
func Places(ctx context.Context, places []Place) (*graph.Incident, error) {
	var sources []source
	for _, p := range places {
		if info, err := fs.Stat(p.FS, "."); err == nil && !info.IsDir() {
			sources = append(sources, source{path: p.Path, named: true, open: func() (fs.File, error) { return p.FS.Open(".") }})
		} else {
			sources = append(sources, listFolder(ctx, p.FS, p.Path)...)
		}
	}
	sources = withoutRepeats(sources)
	placeNamed(sources)
	return readAll(ctx, sources)
}

package mcp

import (
	"context"
	"fmt"

	"taskdump/graph"
	"taskdump/parse"
)

const maxPaths = 1000

// read is [parse.Paths] within the folders.
func (f *Folders) read(ctx context.Context, paths []string) (*graph.Incident, error) {
	if len(paths) == 0 || len(paths) > maxPaths {
		return nil, fmt.Errorf("name from 1 to %d files or folders; list_files shows them", maxPaths)
	}
	places := make([]parse.Place, len(paths))
	for i, given := range paths {
		p, _, err := f.find(given)
		if err != nil {
			return nil, err
		}
		places[i] = parse.Place{Path: p.path(), FS: p}
	}
	return parse.FS(ctx, places...)
}

package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/parse"
)

const maxPaths = 1000

// read is [parse.Paths] within the folders.
func (f *Folders) read(ctx context.Context, paths []string) (*graph.Incident, error) {
	if len(paths) == 0 || len(paths) > maxPaths {
		return nil, fmt.Errorf("name from 1 to %d files or folders; list_files shows them", maxPaths)
	}
	var s selection
	for _, given := range paths {
		p, info, err := f.find(given)
		switch {
		case err != nil:
			return nil, err
		case !info.IsDir():
			s.add(p, true)
		case len(paths) == 1:
			return parse.FS(ctx, p, p.path())
		default:
			if err := s.addFolder(ctx, p); err != nil {
				return nil, err
			}
		}
	}
	return s.read(ctx)
}

// A selection is the files of one call, in the order of the command line's.
type selection struct {
	files  []selected
	seen   map[string]bool
	unread []graph.Input
}

type selected struct {
	place
	named bool
}

func (s *selection) add(p place, named bool) {
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	if !s.seen[p.path()] {
		s.seen[p.path()], s.files = true, append(s.files, selected{p, named})
	}
}

// addFolder takes the files that package parse tries to open, in its order.
func (s *selection) addFolder(ctx context.Context, dir place) error {
	tried, err := parse.FS(ctx, namesOnly{dir}, ".")
	if err != nil {
		return err
	}
	for _, input := range tried.Inputs {
		file := place{dir.folder, path.Join(dir.within, input.Path)}
		if input.Status == graph.Failed {
			s.add(file, false)
		} else {
			input.Path = file.path()
			s.unread = append(s.unread, input)
		}
	}
	return nil
}

// namesOnly is a folder that gives no file's content.
type namesOnly struct{ place }

func (namesOnly) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (n namesOnly) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(n.place, name) }

func (s *selection) read(ctx context.Context) (*graph.Incident, error) {
	names, files := s.streamNames(), map[string]selected{}
	incident, err := parse.Files(ctx, func(yield func(string, io.Reader) bool) {
		for i, file := range s.files {
			content, err := file.Open(".")
			if err != nil {
				problem := graph.Problem{Message: "cannot be read: " + cause(err).Error()}
				s.unread = append(s.unread, graph.Input{Path: file.path(), Status: graph.Failed, Problems: []graph.Problem{problem}})
				continue
			}
			files[names[i]] = file
			more := yield(names[i], content)
			if _ = content.Close(); !more { // Nothing was written.
				return
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for i := range incident.Inputs {
		if file, ok := files[incident.Inputs[i].Path]; ok {
			incident.Inputs[i].Path, incident.Inputs[i].Named = file.path(), file.named
		}
	}
	incident.Inputs = append(incident.Inputs, s.unread...)
	return incident, nil
}

// streamNames puts the named files into the first one's folder, since [parse.Files] groups by
// folder, unless two have one base name. The way to each stays in its name, as it can hold a time.
func (s *selection) streamNames() []string {
	names := make([]string, len(s.files))
	var named []int
	for i, file := range s.files {
		if names[i] = file.path(); file.named {
			named = append(named, i)
		}
	}
	bases := make([]string, len(named))
	for i, at := range named {
		bases[i] = path.Base(names[at])
	}
	if slices.Sort(bases); len(slices.Compact(bases)) < len(named) {
		return names
	}
	if !slices.ContainsFunc(named, func(at int) bool { return path.Dir(names[at]) != path.Dir(names[named[0]]) }) {
		return names
	}
	shared := path.Dir(names[named[0]])
	for _, at := range named {
		names[at] = path.Join(shared, strings.ReplaceAll(names[at], "/", "›"))
	}
	return names
}

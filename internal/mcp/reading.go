package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"taskdump/graph"
	"taskdump/parse"
)

const maxPaths = 1000

// read is [parse.Paths] within the folders, except that files named from different folders are
// grouped by their folders.
func (f *Folders) read(ctx context.Context, paths []string) (*graph.Incident, error) {
	if len(paths) == 0 || len(paths) > maxPaths {
		return nil, fmt.Errorf("name from 1 to %d files or folders; list_files shows them", maxPaths)
	}
	s := selection{named: map[string]bool{}}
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
	files  []place
	named  map[string]bool // by path, for every file
	unread []graph.Input
}

func (s *selection) add(p place, named bool) {
	before, seen := s.named[p.path()]
	if s.named[p.path()] = before || named; !seen {
		s.files = append(s.files, p)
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
	incident, err := parse.Files(ctx, func(yield func(string, io.Reader) bool) {
		for _, file := range s.files {
			content, err := file.Open(".")
			if err != nil {
				problem := graph.Problem{Message: "cannot be read: " + cause(err).Error()}
				s.unread = append(s.unread, graph.Input{Path: file.path(), Status: graph.Failed, Problems: []graph.Problem{problem}})
				continue
			}
			more := yield(file.path(), content)
			if _ = content.Close(); !more { // Nothing was written.
				return
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for i := range incident.Inputs {
		incident.Inputs[i].Named = s.named[incident.Inputs[i].Path]
	}
	incident.Inputs = append(incident.Inputs, s.unread...)
	return incident, nil
}

package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/parse"
)

// Read is [parse.Paths] for paths of which some may be s3:// URLs. A URL names an object, or a prefix
// that is read like a folder.
func Read(ctx context.Context, paths []string, stdin io.Reader) (*graph.Incident, error) {
	if !slices.ContainsFunc(paths, IsURL) {
		return parse.Paths(ctx, paths, stdin)
	}
	var local []string
	var named []File
	all := &graph.Incident{}
	add := func(part *graph.Incident, err error) error {
		if err == nil {
			all.Inputs, all.Processes = append(all.Inputs, part.Inputs...), append(all.Processes, part.Processes...)
		}
		return err
	}
	seen := map[string]bool{}
	for _, location := range paths {
		if !IsURL(location) {
			local = append(local, location)
			continue
		}
		store, err := openS3(location)
		if err != nil {
			return nil, err
		}
		if seen[store.String()] {
			continue
		}
		seen[store.String()] = true
		objects, err := listAll(ctx, store)
		switch _, key := Split(location); {
		case len(objects) > 0:
			err = add(parse.FS(ctx, parse.Place{Path: store.String(), FS: newTree(ctx, store, objects)}))
		case key != "":
			// One may be allowed to read an object though not to list, so that failure is not told.
			parent := &s3{store.client, store.bucket, strings.TrimSuffix(store.prefix, key+"/")}
			named, err = append(named, File{location, parent, Object{Key: key}}), nil
		case err == nil:
			err = fmt.Errorf("%s: no objects have this prefix", location)
		}
		if err != nil {
			return nil, err
		}
	}
	objects, _, err := ReadFiles(ctx, named)
	if err := add(objects, err); err != nil {
		return nil, err
	}
	Rename(all, strings.NewReplacer(scheme, scheme, "s3:/", scheme)) // Paths are cleaned as they are read.
	if len(local) > 0 {
		err = add(parse.Paths(ctx, local, stdin))
	}
	return all, err
}

func listAll(ctx context.Context, store Store) ([]Object, error) {
	var objects []Object
	for object, err := range store.List(ctx, "") {
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// A File is an object, and the name under which it is to be read.
type File struct {
	Name  string
	Store Store
	Object
}

// ReadFiles is [parse.Files] for objects. It also reports whether any could not be read to its
// end, which says nothing about its content and may pass.
func ReadFiles(ctx context.Context, files []File) (incident *graph.Incident, troubled bool, err error) {
	var unopened []graph.Input
	incident, err = parse.Files(ctx, func(yield func(parse.File, io.Reader) bool) {
		for _, file := range files {
			content, err := file.Store.Open(ctx, file.Key)
			if err != nil {
				unopened, troubled = append(unopened, unopenable(file.Name, err)), true
				continue
			}
			var failed bool
			more := yield(parse.File{Path: file.Name}, watch(content, &failed))
			_ = content.Close() // Nothing was written.
			if !more || ctx.Err() != nil {
				return
			}
			troubled = troubled || failed
		}
	})
	if err != nil {
		return nil, false, err
	}
	incident.Inputs = append(incident.Inputs, unopened...)
	return incident, troubled, nil
}

func unopenable(name string, err error) graph.Input {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return graph.Input{Path: name, Named: true, Status: graph.Failed, Problems: []graph.Problem{{Message: "cannot be read: " + err.Error()}}}
}

// watch notes when reading fails. A file that can seek still can, which a zip archive needs.
func watch(r io.Reader, failed *bool) io.Reader {
	if file, ok := r.(seekable); ok {
		return struct {
			io.Reader
			seekable
		}{watched{r, failed}, file}
	}
	return watched{r, failed}
}

type seekable interface {
	io.ReaderAt
	io.Seeker
}

type watched struct {
	io.Reader
	failed *bool
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil && err != io.EOF {
		*w.failed = true
	}
	return n, err
}

// Rename changes the paths wherever an incident tells of them.
func Rename(incident *graph.Incident, names *strings.Replacer) {
	each := func(texts []string) []string {
		var renamed []string
		for _, text := range texts {
			renamed = append(renamed, names.Replace(text))
		}
		return renamed
	}
	for i := range incident.Inputs {
		incident.Inputs[i].Path = names.Replace(incident.Inputs[i].Path)
	}
	for _, p := range incident.Processes {
		p.Name, p.Grouping = names.Replace(p.Name), each(p.Grouping)
		for _, snapshot := range p.Snapshots {
			snapshot.Sources = each(snapshot.Sources)
		}
		for _, recording := range p.Recordings {
			recording.Sources = each(recording.Sources)
		}
	}
}

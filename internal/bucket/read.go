package bucket

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync/atomic"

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
			named, err = append(named, File{Name: location, Store: parent, Object: Object{Key: key}}), nil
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
	restoreScheme(all)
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
	Found bool // it was found under a prefix, and not named itself
}

// ReadFiles is [parse.Listed] for objects. It also reports whether any could not be read to its
// end, which says nothing about its content and may pass.
func ReadFiles(ctx context.Context, files []File) (incident *graph.Incident, readFailed bool, err error) {
	listed := make([]parse.File, len(files))
	for i, file := range files {
		if listed[i] = (parse.File{Path: file.Name, Found: file.Found}); file.Found {
			listed[i].Folder = path.Dir(file.Name)
		}
	}
	var failed atomic.Bool
	incident, err = parse.Listed(ctx, listed, func(i int) (io.ReadCloser, error) {
		content, err := files[i].Store.Open(ctx, files[i].Key)
		if err != nil {
			failed.Store(true)
			return nil, err
		}
		return noteFailures(content, &failed), nil
	})
	return incident, failed.Load(), err
}

// noteFailures notes when reading fails. A file that can seek still can, which a zip archive needs.
func noteFailures(r io.ReadCloser, failed *atomic.Bool) io.ReadCloser {
	if file, ok := r.(seekable); ok {
		return struct {
			io.ReadCloser
			seekable
		}{failureNoter{r, failed}, file}
	}
	return failureNoter{r, failed}
}

type seekable interface {
	io.ReaderAt
	io.Seeker
}

type failureNoter struct {
	io.ReadCloser
	failed *atomic.Bool
}

func (w failureNoter) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	if err != nil && err != io.EOF {
		w.failed.Store(true)
	}
	return n, err
}

// restoreScheme mends the paths of an incident, which lose a slash as they are cleaned.
func restoreScheme(incident *graph.Incident) {
	names := strings.NewReplacer(scheme, scheme, "s3:/", scheme)
	mend := func(texts []string) {
		for i, text := range texts {
			texts[i] = names.Replace(text)
		}
	}
	for i := range incident.Inputs {
		incident.Inputs[i].Path = names.Replace(incident.Inputs[i].Path)
	}
	all := slices.Clone(incident.Processes)
	for _, p := range incident.Processes {
		if d := p.Doubt; d != nil && (p == d.Whole || p == d.Parts[0]) {
			all = append(append(all, d.Whole), d.Parts...)
		}
	}
	for _, p := range all {
		p.Name = names.Replace(p.Name)
		for _, snapshot := range p.Snapshots {
			mend(snapshot.Sources)
		}
		for _, recording := range p.Recordings {
			mend(recording.Sources)
		}
	}
}

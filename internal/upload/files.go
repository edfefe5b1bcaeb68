package upload

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"taskdump/graph"
	"taskdump/parse"
)

// A Bundle is what an upload sends. It gives the same bytes each time, so it can be sent again.
type Bundle struct {
	parts []part

	// LeftOut is the files that cannot or must not be sent.
	LeftOut []Omission

	// NoDump counts the files of folders that are not sent because they hold no dump.
	NoDump int
}

// An Omission is a file that is not sent, and why.
type Omission struct {
	Path, Cause string
	Named       bool // the user named this very path
}

// A part is one file of an upload.
type part struct {
	parse.File
	content
}

// Gather lists files and folders as "taskdump analyze" does. The path "-" stands for stdin, which
// like any other pipe is read to its end here.
func Gather(ctx context.Context, paths []string, stdin io.Reader) (*Bundle, error) {
	files, err := parse.List(ctx, paths)
	if err != nil {
		return nil, err
	}
	var roots []string
	for _, given := range paths {
		if root, err := resolve(given); err == nil { // List has told of the others.
			roots = append(roots, root)
		}
	}
	b := &Bundle{}
	for _, f := range files {
		p, err := part{File: f}, f.Err
		switch {
		case err != nil:
		case f.Found:
			p.content, err = pinFound(ctx, f.Local, roots)
		default:
			p.content, err = takeNamed(f.Local, stdin)
		}
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		switch {
		case errors.Is(err, errNoDump):
			b.NoDump++
		case err != nil:
			b.LeftOut = append(b.LeftOut, Omission{f.Path, err.Error(), !f.Found})
		default:
			b.parts = append(b.parts, p)
		}
	}
	return b, ctx.Err()
}

// Empty reports whether there is nothing to send.
func (b *Bundle) Empty() bool { return len(b.parts) == 0 }

// Names reports whether a path in the report is that of a file that the user named.
func (b *Bundle) Names(path string) bool {
	return slices.ContainsFunc(b.parts, func(p part) bool { return p.Path == path && !p.Found })
}

func takeNamed(name string, stdin io.Reader) (content, error) {
	if name == "-" {
		return hold(stdin)
	}
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		return pin(name)
	}
	return holdFile(name)
}

func resolve(name string) (string, error) {
	name, err := filepath.EvalSymlinks(name)
	if err != nil || filepath.IsAbs(name) {
		return name, err
	}
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(here + "/" + name) // The working folder may be reached by a link.
}

var errNoDump = errors.New("it holds no dump")

// pinFound refuses a link that leads out of all that was named, and a file that holds no dump, such as
// a key or a heap dump: to name a folder is not to ask for those.
func pinFound(ctx context.Context, name string, roots []string) (file, error) {
	target, err := resolve(name)
	if err != nil {
		return file{}, err
	}
	if !slices.ContainsFunc(roots, func(root string) bool {
		inside, err := filepath.Rel(root, target)
		return err == nil && filepath.IsLocal(inside)
	}) {
		return file{}, errors.New("it is a link out of the folder, which is sent only if it is named")
	}
	f, err := pin(target)
	if err != nil || f.size == 0 { // An empty file tells of a capture that failed.
		return f, err
	}
	return f, f.checkForDump(ctx)
}

// glance is how much of a file is tried first. Most dumps show in it, and are spared a whole reading.
const glance = 256 << 10

func (f file) checkForDump(ctx context.Context) error {
	source, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer source.Close()
	read, err := parse.Reader(ctx, f.path, io.NewSectionReader(source, 0, min(f.size, glance)))
	if err == nil && len(read.Processes) == 0 && f.size > glance {
		read, err = parse.Reader(ctx, f.path, source)
	}
	if err == nil && !slices.ContainsFunc(read.Inputs, func(input graph.Input) bool { return input.Status != graph.Skipped }) {
		return errNoDump
	}
	return err
}

package mcp

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"taskdump/report/redact"
)

// Folders are all that a server can read. Each goes by its base name, with which its paths begin.
type Folders struct {
	all      []*folder
	standIns redact.StandIns // of every reply, so that a redacted path in one can be asked for in the next
}

type folder struct {
	name     string
	absolute string
	root     *os.Root // Neither a link nor a rename during a call leads out of it.
}

// OpenFolders opens at least one folder.
func OpenFolders(dirs []string) (*Folders, error) {
	if len(dirs) == 0 {
		return nil, errors.New("name at least one folder that the assistant may read")
	}
	f := &Folders{}
	for _, dir := range dirs {
		if err := f.add(dir); err != nil {
			f.Close()
			return nil, err
		}
	}
	return f, nil
}

func (f *Folders) add(dir string) error {
	// An empty argument, such as a variable that is not set, must not stand for the working folder.
	if info, err := os.Stat(dir); err != nil {
		return fmt.Errorf("%q: %w", dir, cause(err))
	} else if !info.IsDir() {
		return fmt.Errorf("%q is not a folder", dir)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(absolute)
	if err != nil {
		return err
	}
	base := filepath.Base(absolute)
	if filepath.Dir(absolute) == absolute {
		base = "root"
	} else if base != filepath.Base(redact.WithoutHome(absolute)) {
		base = "home" // It is the user's name.
	}
	name := base
	for n := 2; slices.Contains(f.names(), name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	f.all = append(f.all, &folder{name, absolute, root})
	return nil
}

// Close releases the folders.
func (f *Folders) Close() {
	for _, folder := range f.all {
		_ = folder.root.Close() // Nothing was written.
	}
}

func (f *Folders) names() []string {
	names := make([]string, len(f.all))
	for i, folder := range f.all {
		names[i] = folder.name
	}
	return names
}

// find returns the file or folder that the assistant names.
func (f *Folders) find(given string) (place, fs.FileInfo, error) {
	p, err := f.locate(given)
	if err != nil {
		return place{}, nil, fmt.Errorf("%q: %w; this server reads only files under %s (see list_files)", redact.Credentials(given), err, strings.Join(f.names(), ", "))
	}
	info, err := p.usable(".")
	if errors.Is(err, fs.ErrNotExist) {
		p = p.unredacted(&f.standIns)
		info, err = p.usable(".")
	}
	if err != nil {
		return place{}, nil, fmt.Errorf("%q: %w", given, cause(err))
	}
	return p, info, nil
}

// locate looks only at the text of a path, so that its refusals say nothing of what lies outside.
func (f *Folders) locate(given string) (place, error) {
	slashed := filepath.ToSlash(given)
	switch {
	case given == "":
		return place{}, errors.New("the path is empty")
	case given == "-":
		return place{}, errors.New("standard input carries the protocol")
	case strings.Contains(given, "://"):
		return place{}, errors.New("it is a URL")
	case slices.Contains(strings.Split(slashed, "/"), ".."):
		return place{}, errors.New(`a path cannot hold ".."`)
	}
	first, rest, _ := strings.Cut(path.Clean(slashed), "/")
	for _, folder := range f.all {
		if first == folder.name {
			return place{folder, path.Clean(rest)}, nil
		}
		if inside, err := filepath.Rel(folder.absolute, given); err == nil && filepath.IsLocal(inside) {
			return place{folder, filepath.ToSlash(inside)}, nil
		}
	}
	if len(f.all) == 1 && filepath.IsLocal(given) {
		return place{f.all[0], path.Clean(slashed)}, nil
	}
	return place{}, errors.New("it is outside the folders that are served")
}

package mcp

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"taskdump/report/redact"
)

// A place is a file or folder under one of the folders, and the file system that begins there.
type place struct {
	folder *folder
	within string
}

func (p place) path() string { return path.Join(p.folder.name, p.within) }

// unredacted returns the place whose redacted path is p's, so that any path in a reply can be asked for.
func (p place) unredacted(standIns *redact.StandIns) place {
	found := place{p.folder, "."}
	for name := range strings.SplitSeq(p.within, "/") {
		if _, err := found.Stat(name); err != nil {
			entries, _ := fs.ReadDir(found, ".") // If it cannot be listed, the name stays and is not found.
			if i := slices.IndexFunc(entries, func(entry fs.DirEntry) bool {
				return path.Base(standIns.Path(path.Join(found.path(), entry.Name()))) == name
			}); i >= 0 {
				name = entries[i].Name()
			}
		}
		found.within = path.Join(found.within, name)
	}
	return found
}

func (p place) Stat(name string) (fs.FileInfo, error) {
	return p.folder.root.Stat(path.Join(p.within, name))
}

// usable refuses what could block a reader for good.
func (p place) usable(name string) (fs.FileInfo, error) {
	info, err := p.Stat(name)
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil, errors.New("it is a pipe, socket or device")
	}
	return info, err
}

// Open does not wait, even for a pipe that has just taken a file's place.
func (p place) Open(name string) (fs.File, error) {
	if _, err := p.usable(name); err != nil {
		return nil, err
	}
	file, err := p.folder.root.OpenFile(path.Join(p.within, name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// cause drops the system call and its path, which is not the one that the assistant knows.
func cause(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		return withPath.Err
	}
	return err
}

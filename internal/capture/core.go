package capture

import (
	"context"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"taskdump/parse/memory"
	"taskdump/parse/memory/inspect"
)

// Cores picks the core files out of some paths, with the executable that they need, and returns the other paths.
func Cores(paths []string) (targets []Target, rest []string, err error) {
	var executables []string
	for _, path := range paths {
		switch elfKind(path) {
		case elf.ET_CORE:
			targets = append(targets, Target{name: filepath.ToSlash(filepath.Clean(path)), core: path})
		case elf.ET_EXEC, elf.ET_DYN:
			executables = append(executables, path)
		default:
			rest = append(rest, path)
		}
	}
	switch {
	case len(targets) == 0:
		return nil, paths, nil
	case len(executables) != 1:
		return nil, nil, fmt.Errorf("%s is a core; name one executable beside it, the Go program that the process ran", targets[0].name)
	}
	for i := range targets {
		targets[i].executable = executables[0]
	}
	return targets, rest, nil
}

func elfKind(path string) elf.Type {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // To look into a pipe would use it up.
		return elf.ET_NONE
	}
	file, err := os.Open(path)
	if err != nil {
		return elf.ET_NONE
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	head, _ := io.ReadAll(io.LimitReader(file, inspect.HeadSize))
	return inspect.Kind(head)
}

// isLive reports whether the target is a running process, and not a core.
func (t Target) isLive() bool { return t.core == "" }

// A coreFile is a Go process that has been written to disk. It has one moment to give.
type coreFile struct {
	unwatched
	Target
}

func (c coreFile) snapshot(ctx context.Context, m *moment) error {
	core, err := os.Open(c.core)
	if err != nil {
		return err
	}
	defer func() { _ = core.Close() }() // Nothing was written.
	executable, err := os.Open(c.executable)
	if err != nil {
		return err
	}
	defer func() { _ = executable.Close() }()
	file, err := inspect.Core(ctx, core, executable)
	if err != nil {
		return err
	}
	if info, err := core.Stat(); err == nil {
		file.Time = info.ModTime().UTC()
	}
	return m.saveMemory(file)
}

const memoryFile = "goroutines.jsonl"

func (m *moment) saveMemory(file *memory.File) error {
	content := file.Reader()
	defer func() { _ = content.Close() }() // Closing a pipe cannot fail.
	return m.save(memoryFile, content)
}

// unwatched is for a source that has nothing but snapshots.
type unwatched struct{}

func (unwatched) watch(context.Context) error { return nil }

func (unwatched) finish(context.Context, *moment, ending) error { return nil }

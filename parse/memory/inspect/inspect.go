// Package inspect reads the goroutines of a Go process out of its memory, live or in a core file. It needs
// no symbols, and never has the process stopped. All that it relies on is private to the runtime, so it
// refuses the releases and architectures that it has not been tested on.
//
// Memory may be torn or corrupt. Every read is bounded, and one that fails gives zeros, which no check passes.
package inspect

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/parse/memory"
)

// A Program is a Go program that has been found in an address space.
type Program struct {
	space   Space
	release string // of Go
	build   string // the program's own release
	*module
	layout  *layout
	allgs   uint64 // the address of the runtime's list of goroutines
	reasons uint64 // and that of its names for waits

	frozen  bool        // it is a core, in which nothing moves
	threads []registers // of a core
}

// ErrNotGo says that an address space holds no Go runtime.
var ErrNotGo = errors.New("no Go runtime was found in it")

// Open finds the runtime in the writable segments of an amd64 program's files.
func Open(space Space, segments []Range) (*Program, error) {
	for _, segment := range segments {
		version, build, err := findVersion(space, segment)
		if err != nil {
			return nil, err
		}
		if version != "" {
			return open(space, version, build, segments)
		}
	}
	return nil, ErrNotGo
}

func open(space Space, version, build string, segments []Range) (*Program, error) {
	release, minor, err := supported(version)
	if err != nil {
		return nil, err
	}
	p := &Program{space: space, release: release, build: build}
	if p.module, err = findModule(space, segments, minor); err != nil {
		return nil, err
	}
	if p.layout, err = p.findLayout(); err != nil {
		return nil, err
	}
	if err := p.findGlobals(); err != nil {
		return nil, err
	}
	return p, nil
}

// Read returns the goroutines that a traceback would list. now is the process's monotonic clock, or zero
// if that is unknown.
func (p *Program) Read(ctx context.Context, now time.Duration) (*memory.File, error) {
	addresses, err := p.listGoroutines()
	if err != nil {
		return nil, err
	}
	c := newGoroutineReader(p, len(addresses))
	if err := c.take(ctx, addresses); err != nil {
		return nil, err
	}
	if len(c.file.Goroutines) == 0 {
		return nil, errors.New("none of its goroutines could be read")
	}
	c.date(now)
	c.linkSockets()
	if err := c.settleClaims(); err != nil {
		return nil, err
	}
	return c.file, nil
}

// date works out how long each goroutine has waited. The first collection to find it waiting stamps it with the
// end of the collection before, which may be long before the wait began. So the seconds count from the next stamp
// that any goroutine has; whole minutes count from its own, as in a dump. Without a clock, the latest stands in for now.
func (c *goroutineReader) date(now time.Duration) {
	stamps := slices.Sorted(maps.Keys(c.stamps))
	if now == 0 && len(stamps) > 0 {
		now = stamps[len(stamps)-1]
	}
	for i, note := range c.notes {
		if note.since <= 0 || note.since >= now {
			continue
		}
		waited := (now - note.since).Truncate(time.Minute)
		if next, _ := slices.BinarySearch(stamps, note.since+1); next < len(stamps) {
			waited = max(waited, now-stamps[next])
		}
		c.file.Goroutines[i].Waited = graph.Seconds(waited / time.Second)
	}
}

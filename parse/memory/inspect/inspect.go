// Package inspect reads the goroutines of a Go process out of its memory, live or in a core file. It needs
// no symbols, and never has the process stopped. All that it relies on is private to the runtime, so it
// refuses the releases and architectures that it has not been tested on.
//
// Memory may be torn or corrupt. Every read is bounded, and one that fails gives zeros, which no check passes.
package inspect

import (
	"context"
	"errors"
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

// date works out how long each goroutine has waited. Without a clock, the latest stamp that a
// collection has left stands in for the present, so the ages are still lower bounds.
func (c *goroutineReader) date(now time.Duration) {
	if now == 0 {
		now = c.latestStamp
	}
	for i, note := range c.notes {
		if note.since > 0 && note.since < now {
			c.file.Goroutines[i].Waited = graph.Seconds((now - note.since) / time.Second)
		}
	}
}

package pprof

import "taskdump/graph"

// A run is one life of the program, with what has been worked out about its stacks.
type run struct {
	*graph.Dump
	readings []reading
	byKey    map[path]int // an index into readings, by goroutine.key
	frames   []graph.FrameID
}

// A reading is all that follows from an entry's sites and status.
type reading struct {
	shape   graph.Shape
	awaited addressRule
}

func newRun() *run {
	return &run{Dump: graph.NewDump(formatTraceback, graph.Go), byKey: map[path]int{}}
}

const maxReadings = 1 << 13

// read interns a goroutine's stacks, unless one like it came before.
func (r *run) read(g *goroutine) reading {
	key := g.key()
	if at, known := r.byKey[key]; known {
		return r.readings[at]
	}
	r.frames = r.frames[:0]
	for i := range g.calls {
		r.frames = append(r.frames, g.calls[i].site.intern(r.Symbols))
	}
	shape := g.status.Shape(r.Symbols, r.Symbols.InternStack(r.frames))
	if g.creator != nil {
		g.creator.intern(r.Symbols)
		shape.Creator = g.creator.alone
	}
	r.frames = r.frames[:0]
	for _, s := range g.origin {
		r.frames = append(r.frames, s.intern(r.Symbols))
	}
	if shape.Origin = r.Symbols.InternStack(r.frames); g.truncated {
		shape.Flags |= graph.Truncated
	}
	if len(r.readings) == maxReadings {
		r.readings = r.readings[:0]
		clear(r.byKey)
	}
	fresh := reading{shape: shape, awaited: findAddress(g, shape.Wait)}
	r.byKey[key], r.readings = len(r.readings), append(r.readings, fresh)
	return fresh
}

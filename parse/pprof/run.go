package pprof

import "taskdump/graph"

// A run is one life of the program, with what has been worked out about its stacks.
type run struct {
	*graph.Dump
	readings map[path]*reading // by goroutine.key
	frames   []graph.FrameID
}

// A reading is all that follows from an entry's sites and status.
type reading struct {
	shape   graph.Shape
	awaited addressRule

	group   graph.GroupID
	groupIn *moment // the moment of which that is a group
}

func newRun() *run {
	return &run{Dump: graph.NewDump(formatTraceback, graph.Go), readings: map[path]*reading{}}
}

const maxReadings = 1 << 15

// read interns a goroutine's stacks, unless one like it came before.
func (r *run) read(g *goroutine) *reading {
	key := g.key()
	if known := r.readings[key]; known != nil {
		return known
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
		clear(r.readings)
	}
	fresh := &reading{shape: shape, awaited: findAddress(g, shape.Wait)}
	r.readings[key] = fresh
	return fresh
}

package pprof

import "taskdump/graph"

// A run is one life of the program, with what has been worked out about its stacks.
type run struct {
	*graph.Dump
	readings map[readingKey]reading
	frames   []graph.FrameID
}

type readingKey struct {
	stack  graph.StackID
	status status
}

// A reading is all that follows from a stack and a status.
type reading struct {
	shape   graph.Shape
	awaited addressRule
}

func newRun() *run {
	return &run{Dump: graph.NewDump(formatTraceback, graph.Go), readings: map[readingKey]reading{}}
}

const maxReadings = 1 << 15

// read interns a goroutine's stacks, and returns its shape and the address that it waits on.
func (r *run) read(g *goroutine) (graph.Shape, graph.Address) {
	frames := r.frames[:0]
	for i := range g.calls {
		frames = append(frames, g.calls[i].site.intern(r.Symbols))
	}
	r.frames = frames
	key := readingKey{r.Symbols.InternStack(frames), g.status}
	known, ok := r.readings[key]
	if !ok {
		if len(r.readings) == maxReadings {
			clear(r.readings)
		}
		known.shape = g.status.shape(r.Symbols, key.stack)
		known.awaited = findAddress(g, known.shape.Wait)
		r.readings[key] = known
	}
	shape := known.shape
	if g.creator != nil {
		g.creator.intern(r.Symbols)
		shape.Creator = g.creator.alone
	}
	if len(g.origin) > 0 {
		shape.Origin = r.internOrigin(g.origin)
	}
	if g.truncated {
		shape.Flags |= graph.Truncated
	}
	return shape, known.awaited.apply(g)
}

func (r *run) internOrigin(sites []*site) graph.StackID {
	r.frames = r.frames[:0]
	for _, s := range sites {
		r.frames = append(r.frames, s.intern(r.Symbols))
	}
	return r.Symbols.InternStack(r.frames)
}

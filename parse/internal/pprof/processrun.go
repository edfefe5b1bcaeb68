package pprof

import "taskdump/graph"

// A processRun is one life of the program, with what has been worked out about its stacks.
type processRun struct {
	*graph.Dump
	shapes []stackShape
	byKey  map[stackHash]int // an index into readings, by goroutine.key
	frames []graph.FrameID
}

// A stackShape is all that follows from an entry's frames and status.
type stackShape struct {
	shape   graph.Shape
	awaited addressRule
}

func newProcessRun() *processRun {
	return &processRun{Dump: graph.NewDump(formatTraceback, graph.Go), byKey: map[stackHash]int{}}
}

const maxShapes = 1 << 13

// read interns a goroutine's stacks, unless one like it came before.
func (r *processRun) read(g *goroutine) stackShape {
	key := g.key()
	if at, known := r.byKey[key]; known {
		return r.shapes[at]
	}
	r.frames = r.frames[:0]
	for i := range g.calls {
		r.frames = append(r.frames, g.calls[i].frame.intern(r.Symbols))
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
	if len(r.shapes) == maxShapes {
		r.shapes = r.shapes[:0]
		clear(r.byKey)
	}
	fresh := stackShape{shape: shape, awaited: findAddress(g, shape.Wait)}
	r.byKey[key], r.shapes = len(r.shapes), append(r.shapes, fresh)
	return fresh
}

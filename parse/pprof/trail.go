package pprof

// trails foresee the rest of a stack from its first frames. Checking a foreseen frame costs half as
// much as looking one up.
type trails struct {
	byPath  *[1 << 12]trail // nil until the dump has proved large
	entries int

	// The first point of the open entry from which no trail led.
	lostPath  path
	lostDepth int
}

// A trail is the sites that followed one path, down to the creator.
type trail struct {
	path  path
	sites []*site
}

const entriesBeforeTrails = 1000

func (t *trails) at(p path) *trail { return &t.byPath[p%path(len(t.byPath))] }

// after returns the sites that are likely to follow g's frames so far.
func (t *trails) after(g *goroutine) []*site {
	switch {
	case t.byPath == nil:
	case t.at(g.path).path == g.path:
		return t.at(g.path).sites
	case t.lostDepth == 0:
		t.lostPath, t.lostDepth = g.path, len(g.calls)
	}
	return nil
}

// leave notes the way that a whole entry took.
func (t *trails) leave(g *goroutine) {
	if t.entries++; t.entries == entriesBeforeTrails {
		t.byPath = new([len(t.byPath)]trail)
	}
	if t.lostDepth > 0 && t.lostDepth <= len(g.calls) {
		known := t.at(t.lostPath)
		known.path, known.sites = t.lostPath, known.sites[:0]
		for _, c := range g.calls[t.lostDepth:] {
			known.sites = append(known.sites, c.site)
		}
		known.sites = append(known.sites, g.creator)
	}
	t.lostDepth = 0
}

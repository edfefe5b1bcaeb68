package inspect

// A goroutine that is running has no saved stack pointer to unwind from. But its outer frames lie still, and a
// return address tells the size of its frame, so the frames can be chained from the outside in. Nothing marks
// where the live ones end: the innermost may be calls that have just returned.

// A link is a word of a stack that may be a return address into the frame above it.
type link struct {
	*site
	sp     uint64 // of that frame
	length int    // of the longest chain of frames from it inwards
	end    *link  // the innermost of those
}

// estimate is nil if no chain of frames starts at the top of the stack.
func (c *goroutineReader) estimate(s *goroutineRead) *trace {
	l, bounds := &c.layout.g, c.bounds(s.g)
	size := min(bounds.End-bounds.Start, maxStack) &^ (word - 1)
	base := bounds.End - size
	stack, labels := fetch(c.space, base, size), ""
	if set := s.g.u64(l.labels); set != 0 {
		labels = c.labelText(set)
	}
	if now := fetch(c.space, s.address, l.size); now.u64(l.id) != s.g.u64(l.id) || c.bounds(now) != bounds {
		return nil
	} else if now.u64(l.labels) == s.g.u64(l.labels) {
		s.labels = labels
	}
	below := map[uint64][]*link{} // by the stack pointer of the frame that would have called them
	for at := uint64(0); at < uint64(len(stack)); at += word {
		if found := c.siteAt(siteKey{pc: stack.u64(at)}); found != nil && found.size > word {
			here := &link{site: found, sp: base + at + word, length: 1}
			if here.end = here; len(below[here.sp]) > 0 {
				here.extend(longest(below[here.sp], c.calleeAt(found.pc)))
			}
			below[here.sp+found.size] = append(below[here.sp+found.size], here)
		}
	}
	outermost := longest(below[s.g.u64(l.top)], c.unlessWrapper(c.functionAt(s.g.u64(l.start))))
	if outermost == nil {
		return nil
	}
	s.sp, s.start, s.stack = outermost.end.sp, outermost.end.siteKey, stack.from(outermost.end.sp-base)
	return c.traceOf(s)
}

func (l *link) extend(inner *link) {
	if inner != nil {
		l.length, l.end = inner.length+1, inner.end
	}
}

// longest picks among the links that lie in a function, or among all if that is nil.
func longest(links []*link, in *function) (best *link) {
	for _, l := range links {
		if (in == nil || in.entry <= l.pc && l.pc < in.end) && (best == nil || l.length > best.length) {
			best = l
		}
	}
	return best
}

// calleeAt returns the function that was called before a return address, if the instruction names it.
func (m *module) calleeAt(pc uint64) *function {
	const directCall, callSize = 0xe8, 5
	code := m.bytes(pc-callSize, callSize)
	target := pc + uint64(int32(code.u32(1)))
	if code.u8(0) != directCall || !m.text.has(target) {
		return nil
	}
	if f := m.functionAt(target); f != nil && f.entry == target {
		return m.unlessWrapper(f)
	}
	return nil
}

// unlessWrapper is nil for a wrapper, which may jump on to another function and leave no frame.
func (m *module) unlessWrapper(f *function) *function {
	if f == nil || f.id() == m.wrapperID {
		return nil
	}
	return f
}

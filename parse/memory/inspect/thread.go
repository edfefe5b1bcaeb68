package inspect

// registers are where a thread was.
type registers struct{ pc, sp uint64 }

// traceOnThread finds a goroutine that was running when a core was written. Its thread may have been in the
// goroutine itself, in a signal handler or on the system stack, so the first place that unwinds whole is taken.
func (c *goroutineReader) traceOnThread(s *goroutineRead) *trace {
	l := c.layout
	thread := fetch(c.space, s.g.u64(l.g.thread), l.thread.size)
	var places []registers
	signalStack := c.bounds(fetch(c.space, thread.u64(l.thread.signalStack), l.g.size))
	// In a container the runtime knows its threads by other ids than the core does, but no two share a stack.
	for _, at := range c.threads {
		if c.bounds(s.g).has(at.sp) {
			places = append(places, at)
		} else if signalStack.has(at.sp) {
			places = append(places, c.interruptions(Range{at.sp, signalStack.End}, s)...)
		}
	}
	interrupted := len(places)
	places = append(places, registers{thread.u64(l.thread.vdsoPC), thread.u64(l.thread.vdsoSP)}, registers{s.start.pc, s.sp})
	for i, at := range places {
		if bounds := c.bounds(s.g); bounds.has(at.sp) {
			s.sp, s.start, s.stack = at.sp, siteKey{at.pc, i < interrupted}, fetch(c.space, at.sp, min(bounds.End-at.sp, maxStack))
			if t := c.traceOf(s); t != nil && (!t.truncated || len(t.frames) == maxFrames) {
				return t
			}
		}
	}
	return nil
}

// interruptions returns the places in a goroutine that the kernel has saved on a signal stack, outermost first.
// It saves the instruction pointer right after the stack pointer.
func (c *goroutineReader) interruptions(used Range, s *goroutineRead) (places []registers) {
	const maxSignalStack, maxPlaces = 1 << 20, 16
	size := min(used.End-used.Start, maxSignalStack) &^ (word - 1)
	saved := fetch(c.space, used.End-size, size)
	for i := uint64(len(saved)) / word; i > 1 && len(places) < maxPlaces; i-- {
		if at := (registers{pc: saved.word(i - 1), sp: saved.word(i - 2)}); c.bounds(s.g).has(at.sp) && c.text.has(at.pc) {
			places = append(places, at)
		}
	}
	return places
}

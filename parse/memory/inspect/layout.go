package inspect

// A layout is where the runtime's structs have their fields. Their type descriptors, which the collector
// needs, say so even in a stripped program.
type layout struct {
	g struct {
		size, low, high, deferred, thread, sp, pc, self, syscallSP, syscallPC, top uint64
		status, id, since, reason, locked, parent, creator, start, waiting, labels uint64
	}
	thread   struct{ size, signalStack, vdsoSP, vdsoPC uint64 }
	waiter   struct{ size, goroutine, next, channel uint64 }
	channel  struct{ size, length, capacity, closed, element, timer, senders, receivers uint64 }
	deferred struct{ size, sp, closure, next uint64 }
	poll     struct{ size, descriptor, reader, writer, readDeadline, writeDeadline uint64 } // zero in a program that polls nothing
}

// The offsets in a type descriptor.
const (
	typeFlagsAt   = 20
	typeKindAt    = 23
	typeNameAt    = 40
	typeElementAt = 48 // of a pointer
	typeFieldsAt  = 56
	typeSize      = 80

	kindMask   = 31
	kindStruct = 25
	extraStar  = 2

	maxStruct = 16 << 10
	maxFields = 256
)

// A structure is a struct type. Asking it for a field that it lacks sets *lacking.
type structure struct {
	*module
	size    uint64
	fields  map[string]field
	lacking *bool
}

type field struct{ descriptor, offset uint64 }

func (m *module) structure(descriptor uint64, lacking *bool) structure {
	const fieldSize = 3 * word
	header := m.bytes(descriptor, typeSize)
	s := structure{m, header.word(0), map[string]field{}, lacking}
	if header.u8(typeKindAt)&kindMask != kindStruct || s.size > maxStruct {
		*lacking = true
		return s
	}
	for i := range min(header.u64(typeFieldsAt+word), maxFields) {
		entry := m.bytes(header.u64(typeFieldsAt)+i*fieldSize, fieldSize)
		s.fields[m.name(entry.word(0))] = field{entry.word(1), entry.word(2)}
	}
	return s
}

func (s structure) offset(name string) uint64 {
	f, ok := s.fields[name]
	*s.lacking = *s.lacking || !ok
	return f.offset
}

func (s structure) inner(name string) structure {
	return s.structure(s.fields[name].descriptor, s.lacking)
}

func (s structure) pointee(name string) structure {
	return s.structure(s.bytes(s.fields[name].descriptor, typeSize).u64(typeElementAt), s.lacking)
}

func (m *module) name(address uint64) string {
	c := cursor{image: m.image, address: address + 1}
	length := c.varint()
	return string(m.bytes(c.address, min(length, maxName)))
}

func (m *module) nameOf(descriptor block) string {
	name := m.name(m.types.Start + uint64(descriptor.u32(typeNameAt)))
	if descriptor.u8(typeFlagsAt)&extraStar != 0 && name != "" {
		return name[1:]
	}
	return name
}

// typeName is empty for an address that is not among the program's types, such as a type made by package reflect.
func (m *module) typeName(descriptor uint64) string {
	name, ok := m.typeNames[descriptor]
	if !ok && m.types.has(descriptor) {
		name = m.nameOf(m.bytes(descriptor, typeSize))
		m.typeNames[descriptor] = name
	}
	return name
}

func (m *module) findLayout() (*layout, error) {
	l := &layout{}
	var channel uint64
	hasGoroutine := false
	err := scan(m.space, m.types, func(address uint64, rest block) bool {
		if rest.u8(typeKindAt)&kindMask != kindStruct || rest.word(0) > maxStruct || !m.types.has(rest.u64(typeFieldsAt)) {
			return false
		}
		// A program's own package may be called runtime too.
		lacking := false
		switch name := m.nameOf(rest); {
		case name == "runtime.g" && !hasGoroutine:
			l.readGoroutine(m.structure(address, &lacking))
			hasGoroutine = !lacking
		case name == "runtime.hchan" && channel == 0:
			if l.readChannel(m.structure(address, &lacking)); !lacking {
				channel = address
			}
		case name == "runtime.pollDesc" && l.poll.size == 0:
			if l.readPoll(m.structure(address, &lacking)); lacking {
				l.poll.size = 0
			}
		}
		return hasGoroutine && channel != 0 && l.poll.size != 0
	})
	if err == nil && (!hasGoroutine || channel == 0) {
		err = missing("description of a goroutine")
	}
	return l, err
}

func (l *layout) readGoroutine(s structure) {
	g, stack, saved := &l.g, s.offset("stack"), s.inner("sched")
	g.low, g.high, g.top = stack, stack+word, s.offset("stktopsp")
	g.sp, g.pc, g.self = s.offset("sched")+saved.offset("sp"), s.offset("sched")+saved.offset("pc"), s.offset("sched")+saved.offset("g")
	g.syscallSP, g.syscallPC, g.deferred, g.thread = s.offset("syscallsp"), s.offset("syscallpc"), s.offset("_defer"), s.offset("m")
	g.status, g.id, g.since, g.reason = s.offset("atomicstatus"), s.offset("goid"), s.offset("waitsince"), s.offset("waitreason")
	g.locked, g.parent, g.creator, g.start = s.offset("lockedm"), s.offset("parentGoid"), s.offset("gopc"), s.offset("startpc")
	g.waiting, g.labels, g.size = s.offset("waiting"), s.offset("labels"), s.size

	m := s.pointee("m")
	l.thread.size, l.thread.signalStack = m.size, m.offset("gsignal")
	l.thread.vdsoSP, l.thread.vdsoPC = m.offset("vdsoSP"), m.offset("vdsoPC")

	w := s.pointee("waiting")
	l.waiter.size, l.waiter.goroutine, l.waiter.next, l.waiter.channel = w.size, w.offset("g"), w.offset("waitlink"), w.offset("c")
	// From Go 1.26 it is a pair, whose first word the search for leaks can hide.
	if s.bytes(w.fields["c"].descriptor, word).word(0) == 2*word {
		l.waiter.channel += word
	}

	d := s.pointee("_defer")
	l.deferred.size, l.deferred.sp, l.deferred.closure, l.deferred.next = d.size, d.offset("sp"), d.offset("fn"), d.offset("link")
}

func (l *layout) readChannel(s structure) {
	c := &l.channel
	c.size, c.length, c.capacity, c.closed, c.element = s.size, s.offset("qcount"), s.offset("dataqsiz"), s.offset("closed"), s.offset("elemtype")
	c.senders, c.receivers = s.offset("sendq"), s.offset("recvq") // Each queue begins with its first waiter.
	c.timer = s.fields["timer"].offset                            // Zero before Go 1.23.
}

func (l *layout) readPoll(s structure) {
	p := &l.poll
	p.size, p.descriptor, p.reader, p.writer = s.size, s.offset("fd"), s.offset("rg"), s.offset("wg")
	p.readDeadline, p.writeDeadline = s.offset("rd"), s.offset("wd")
}

package inspect

import (
	"math"

	"taskdump/graph"
	"taskdump/parse/memory"
)

// maxCases bounds the channels that are read of one select.
const maxCases = 1 << 10

// readChannels follows each goroutine's list of waiters, which has one for each channel of its wait.
func (b *batch) readChannels() {
	l := b.layout
	for i := range b.reads {
		if s := &b.reads[i]; s.isParked() {
			s.waiter = s.g.u64(l.g.waiting)
		}
	}
	askWaiter := func(s *goroutineRead) {
		if s.waiter != 0 && len(s.channels) < maxCases {
			b.ask(s, s.waiter, l.waiter.size)
		}
	}
	takeWaiter := func(s *goroutineRead, _ uint64, waiter block) {
		s.tearUnless(waiter.u64(l.waiter.goroutine) == s.address)
		// A semaphore's waiter has no channel, and is linked to those of other goroutines.
		s.waiter = 0
		if channel := waiter.u64(l.waiter.channel); channel != 0 {
			s.channels, s.waiter = append(s.channels, memory.Channel{Address: graph.Address(channel)}), waiter.u64(l.waiter.next)
		}
	}
	for more := true; more; {
		more = b.gather(askWaiter, takeWaiter)
	}
	b.describeChannels()
}

// describeChannels reads each channel of the batch once.
func (b *batch) describeChannels() {
	l := &b.layout.channel
	if b.channels == nil {
		b.channels = map[graph.Address]block{}
	}
	clear(b.channels)
	b.gather(func(s *goroutineRead) {
		for _, c := range s.channels {
			if _, asked := b.channels[c.Address]; !asked {
				b.channels[c.Address] = nil
				b.ask(s, uint64(c.Address), l.size)
			}
		}
	}, func(_ *goroutineRead, address uint64, channel block) { b.channels[graph.Address(address)] = channel })
	for _, s := range b.reads {
		for i := range s.channels {
			c := &s.channels[i]
			data := b.channels[c.Address]
			c.Length, c.Capacity = uint32(min(data.u64(l.length), math.MaxUint32)), uint32(min(data.u64(l.capacity), math.MaxUint32))
			c.Element, c.Closed, c.Timer = b.typeName(data.u64(l.element)), data.u32(l.closed) != 0, l.timer != 0 && data.u64(l.timer) != 0
			c.Senders = data.u64(l.senders) != 0 && data.u64(l.receivers) == 0
		}
	}
}

// lockOf returns the lock, WaitGroup or Cond that a goroutine waits on, or zero.
func lockOf(s *goroutineRead, t *trace) graph.Address {
	if field := s.stack.u64(t.lock); t.lock != 0 && s.isParked() && field > t.lockField {
		return graph.Address(field - t.lockField)
	}
	return 0
}

// socketOf is nil unless the poll descriptor says that this very goroutine waits on it.
func (b *batch) socketOf(s *goroutineRead, t *trace) *memory.Socket {
	l := &b.layout.poll
	if t.poll == 0 || !s.isParked() {
		return nil
	}
	poll := fetch(b.space, s.stack.u64(t.poll), l.size)
	descriptor := int(int32(poll.u64(l.descriptor)))
	switch s.address {
	case poll.u64(l.reader):
		return &memory.Socket{Descriptor: descriptor, Deadline: poll.u64(l.readDeadline) != 0}
	case poll.u64(l.writer):
		return &memory.Socket{Descriptor: descriptor, Deadline: poll.u64(l.writeDeadline) != 0, Writing: true}
	}
	return nil
}

// objectOf returns what may tie a wait on a channel to another goroutine's wait on a socket: for the one, the
// receiver of the method that waits; for the other, that of the method that it was started for.
func objectOf(s *goroutineRead, t *trace) uint64 {
	switch {
	case len(t.methods) == 0:
		return 0
	case t.poll != 0:
		return s.stack.u64(t.methods[len(t.methods)-1].argument())
	case len(s.channels) > 0 && t.methods[0].shown == t.shown[0]:
		return s.stack.u64(t.methods[0].argument())
	}
	return 0
}

// linkSockets gives a caller the socket of its connection. Clients such as net/http's read that in a goroutine
// of their own, and hand the answer over on a channel.
func (c *goroutineReader) linkSockets() {
	all := c.file.Goroutines
	readers := map[uint64]*memory.Goroutine{} // nil where an object has several
	for i, note := range c.notes {
		if g := &all[i]; g.Socket != nil && !g.Socket.Writing && note.object != 0 {
			if _, several := readers[note.object]; several {
				g = nil
			}
			readers[note.object] = g
		}
	}
	for i, note := range c.notes {
		if reader := readers[note.object]; reader != nil && len(all[i].Channels) > 0 {
			all[i].Socket = new(*reader.Socket)
			all[i].Socket.Through = reader.ID
		}
	}
}

package inspect

import (
	"bytes"

	"taskdump/graph"
	"taskdump/parse/memory"
)

// The statuses of a goroutine.
const (
	statusIdle      = 0
	statusRunnable  = 1
	statusRunning   = 2
	statusSyscall   = 3
	statusWaiting   = 4
	statusDead      = 6
	statusCopying   = 8
	statusPreempted = 9
	statusLeaked    = 10
	statusDeadExtra = 11

	scanBit = 0x1000
)

const (
	batchSize     = 256
	maxStack      = 2 << 20 // of one goroutine; its outer frames are lost past this
	maxBatchBytes = 8 << 20
)

// An outcome is how the read of one goroutine went.
type outcome uint8

const (
	steady    outcome = iota
	hidden            // it is dead, or the runtime's own
	unsound           // it is no goroutine
	running           // so its saved registers are stale
	torn              // it changed between the first and the last read
	postponed         // the batch had no room for its stack
)

// A goroutineRead is one read of one goroutine. Its blocks last until the next batch is read.
type goroutineRead struct {
	address uint64
	outcome outcome
	g       block
	status  uint32
	start   siteKey
	sp      uint64
	stack   block // from sp on

	waiter   uint64 // the next to read of those by which it waits on channels
	channels []memory.Channel
	labels   string
}

// A batch reads many goroutines with few system calls, in memory that it uses again.
type batch struct {
	*Program
	reads    []goroutineRead
	pieces   []Piece
	owners   []*goroutineRead // of the pieces
	arena    []byte
	starts   map[uint64]origin
	channels map[graph.Address]block
	err      error
}

// ask adds a piece to the next gathering.
func (b *batch) ask(s *goroutineRead, address, size uint64) {
	if uint64(cap(b.arena)-len(b.arena)) < size {
		b.arena = make([]byte, 0, max(2*uint64(cap(b.arena)), size))
	}
	start := len(b.arena)
	b.arena = b.arena[:start+int(size)]
	b.pieces, b.owners = append(b.pieces, Piece{address, b.arena[start:]}), append(b.owners, s)
}

// gather asks for pieces of each steady goroutine, reads them all, and hands them over. It reports whether there were any.
func (b *batch) gather(ask func(*goroutineRead), take func(s *goroutineRead, address uint64, data block)) bool {
	b.pieces, b.owners = b.pieces[:0], b.owners[:0]
	for i := range b.reads {
		if s := &b.reads[i]; s.outcome == steady {
			ask(s)
		}
	}
	if len(b.pieces) == 0 || b.err != nil {
		return false
	}
	if b.err = b.space.Gather(b.pieces); b.err != nil {
		return false
	}
	for i, piece := range b.pieces {
		take(b.owners[i], piece.Address, piece.Data)
	}
	return true
}

// read reads each goroutine, its stack and what it waits on, and then checks that it has not moved.
func (b *batch) read(addresses []uint64) error {
	b.reads, b.arena = b.reads[:0], b.arena[:0]
	for _, address := range addresses {
		b.reads = append(b.reads, goroutineRead{address: address})
	}
	askGoroutine := func(s *goroutineRead) { b.ask(s, s.address, b.layout.g.size) }
	b.gather(askGoroutine, b.takeGoroutine)
	b.gather(b.askStack, func(s *goroutineRead, _ uint64, stack block) { s.stack = stack })
	b.readChannels()
	b.readLabels()
	if b.frozen {
		return b.err
	}
	b.gather(func(s *goroutineRead) {
		// A goroutine loses its stamp as soon as it runs, so that one is proof enough.
		if s.g.u64(b.layout.g.since) == 0 {
			b.ask(s, s.sp, uint64(len(s.stack)))
		}
	}, func(s *goroutineRead, _ uint64, stack block) { s.tearUnless(bytes.Equal(stack, s.stack)) })
	b.gather(askGoroutine, func(s *goroutineRead, _ uint64, g block) { s.tearUnless(b.unmoved(s, g)) })
	return b.err
}

func (s *goroutineRead) tearUnless(sound bool) {
	if !sound {
		s.outcome = torn
	}
}

func (b *batch) takeGoroutine(s *goroutineRead, _ uint64, g block) {
	l := &b.layout.g
	s.g, s.status = g, g.u32(l.status)&^scanBit
	s.sp, s.start.pc = g.u64(l.sp), g.u64(l.pc)
	if sp := g.u64(l.syscallSP); sp != 0 {
		s.sp, s.start.pc = sp, g.u64(l.syscallPC)
	}
	switch {
	case g == nil || s.status > statusDeadExtra:
		s.outcome = unsound
	case s.status == statusIdle, s.status == statusDead, s.status == statusDeadExtra:
		s.outcome = hidden
	case g.u64(l.self) != s.address && s.status != statusRunning:
		s.outcome = unsound
	case b.originOf(s) == runtimeOwn:
		s.outcome = hidden
	case s.status == statusRunning:
		s.outcome = running
	case s.status == statusCopying:
		s.outcome = torn
	}
}

func (b *batch) bounds(g block) Range { return Range{g.u64(b.layout.g.low), g.u64(b.layout.g.high)} }

func (b *batch) askStack(s *goroutineRead) {
	switch bounds := b.bounds(s.g); {
	case !bounds.has(s.sp):
		s.outcome = torn
	case len(b.arena) > maxBatchBytes:
		s.outcome = postponed
	default:
		b.ask(s, s.sp, min(bounds.End-s.sp, maxStack))
	}
}

func (b *batch) unmoved(s *goroutineRead, now block) bool {
	l := &b.layout.g
	for _, field := range [...]uint64{l.id, l.sp, l.pc, l.syscallSP, l.high, l.waiting, l.labels, l.deferred} {
		if now.u64(field) != s.g.u64(field) {
			return false
		}
	}
	since := s.g.u64(l.since)
	return now.u32(l.status)&^scanBit == s.status && (since == 0 || since == now.u64(l.since))
}

func (s *goroutineRead) isParked() bool { return s.status == statusWaiting || s.status == statusLeaked }

// peek returns some bytes that may lie in the goroutine's stack or outside it.
func (b *batch) peek(s *goroutineRead, address, size uint64) block {
	if b.bounds(s.g).has(address) {
		return s.stack.from(address - s.sp)
	}
	return fetch(b.space, address, size)
}

// An origin says whose a goroutine is, by the function in which it started.
type origin uint8

const (
	programOwn origin = iota
	runtimeOwn
	finalizer // the program's only while it runs the program's code
)

func (b *batch) originOf(s *goroutineRead) origin {
	pc := s.g.u64(b.layout.g.start)
	known, ok := b.starts[pc]
	if ok {
		return known
	}
	if start := b.siteAt(siteKey{pc: pc}); start != nil {
		switch start.name {
		case "runtime.main", "runtime.corostart":
		case "runtime.runfinq", "runtime.runFinalizers", "runtime.runCleanups":
			known = finalizer
		default:
			if isRuntime(start.name) {
				known = runtimeOwn
			}
		}
	}
	b.starts[pc] = known
	return known
}

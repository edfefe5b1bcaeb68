package inspect

import (
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
	"taskdump/parse/memory"
)

const (
	// Holders are rare, so only the first goroutines with one trace are searched, and the others only for the
	// deferred releases that one of those had.
	searchedPerTrace  = 256
	maxPossibleClaims = 1 << 20 // past this, variables are read no more
	maxListedDefers   = 1 << 10

	closureSize = 3 * word // its code, and as much as is read of what it has captured
)

// A possibleClaim is an address that a goroutine may have a claim on. It becomes one if any goroutine waits there.
type possibleClaim struct {
	address   graph.Address
	frame     int32
	goroutine uint32
	basis     graph.Basis
}

// A deferral is what the code of a deferred closure does with the first value that it has captured.
type deferral struct {
	basis graph.Basis
	sound bool // the code is a function's
}

var releases = map[string]graph.Basis{
	"sync.(*Mutex).Unlock":          graph.DeferredUnlock,
	"internal/sync.(*Mutex).Unlock": graph.DeferredUnlock,
	"sync.(*RWMutex).Unlock":        graph.DeferredUnlock,
	"sync.(*RWMutex).RUnlock":       graph.DeferredRUnlock,
	"sync.(*WaitGroup).Done":        graph.DeferredDone,
}

func (m *module) deferralAt(code uint64) deferral {
	d, ok := m.deferrals[code]
	if ok || !m.text.has(code) {
		return d
	}
	if f := m.functionAt(code); f != nil && f.entry == code {
		name, _ := strings.CutSuffix(f.name(), "-fm") // A method value, as in "return mu.Unlock".
		if datum := f.datum(wrappedData); datum != 0 {
			if wrapped := m.functionAt(m.text.Start + uint64(m.u32(datum))); wrapped != nil {
				name = wrapped.name()
			}
		}
		d = deferral{releases[name], true}
	}
	m.deferrals[code] = d
	return d
}

func (c *goroutineReader) notePossibleClaims(s *goroutineRead, t *trace, goroutine int) {
	searched := t.seen <= searchedPerTrace && len(c.possibleClaims) < maxPossibleClaims
	if t.seen > searchedPerTrace && !t.releases {
		return
	}
	released := c.releasedBy(s, t)
	note := func(address uint64, f frame, basis graph.Basis) {
		if address != 0 && address != released && f.shown >= 0 && (searched || basis != graph.LiveVariable) {
			c.possibleClaims = append(c.possibleClaims, possibleClaim{graph.Address(address), int32(f.shown), uint32(goroutine), basis})
		}
	}
	c.eachDeferred(s, t, func(closure block, f frame) {
		if d := c.deferralAt(closure.word(0)); !d.sound {
			return
		} else if c.types.has(closure.word(1)) { // It is an interface's method table, and the value follows.
			note(closure.word(2), f, graph.LiveVariable)
		} else {
			note(closure.word(1), f, d.basis)
			t.releases = t.releases || d.basis != graph.LiveVariable
		}
	})
	for i := 0; searched && i < len(t.frames); i++ {
		f := t.frames[i]
		for _, slot := range f.pointers {
			note(s.stack.u64(f.offset+slot), f, graph.LiveVariable)
		}
	}
}

// releasedBy returns the lock that Cond.Wait has let go of, although its caller may have deferred the Unlock.
func (c *goroutineReader) releasedBy(s *goroutineRead, t *trace) uint64 {
	switch awaited := uint64(lockOf(s, t)); {
	case !t.inCondWait:
		return 0
	case t.lockField == golang.CondNotifyList:
		return fetch(c.space, awaited, 2*word).word(1) // Cond.L is an interface.
	default:
		return awaited // It is taking the lock back.
	}
}

// eachDeferred visits the calls that a goroutine has deferred and not yet run.
func (c *goroutineReader) eachDeferred(s *goroutineRead, t *trace, visit func(closure block, f frame)) {
	for _, f := range t.deferring {
		pending := s.stack.u8(f.offset + f.deferBits)
		for bit, slot := range f.deferSlots {
			if pending>>bit&1 != 0 {
				visit(c.peek(s, s.stack.u64(f.offset+slot), closureSize), f)
			}
		}
	}
	l, frames := &c.layout.deferred, t.frames
	for next, count := s.g.u64(c.layout.g.deferred), 0; next != 0 && count < maxListedDefers; count++ {
		record := c.peek(s, next, l.size)
		at := slices.IndexFunc(frames, func(f frame) bool { return s.sp+f.offset == record.u64(l.sp) })
		if at < 0 {
			return
		}
		frames, next = frames[at:], record.u64(l.next)
		visit(c.peek(s, record.u64(l.closure), closureSize), frames[0])
	}
}

// settleClaims keeps the possible claims to what some goroutine waits on. Of a select, only channels with a buffer count:
// the others mostly carry news that need not come.
func (c *goroutineReader) settleClaims() error {
	all := c.file.Goroutines
	wanted := make(map[graph.Address]bool, len(c.possibleClaims)) // Most goroutines wait, and few give possible claims.
	for _, l := range c.possibleClaims {
		wanted[l.address] = false
	}
	want := func(address graph.Address) {
		if _, ok := wanted[address]; ok {
			wanted[address] = true
		}
	}
	for i := range all {
		want(all[i].Lock)
		for _, channel := range all[i].Channels {
			if len(all[i].Channels) == 1 || channel.Capacity > 0 && !channel.Timer {
				want(channel.Address)
			}
		}
	}
	var holders []uint32
	for _, l := range c.possibleClaims {
		g := &all[l.goroutine]
		if !wanted[l.address] || l.basis == graph.LiveVariable && (waitsOn(g, l.address) || hasClaim(g, l.address)) {
			continue
		}
		g.Claims = append(g.Claims, memory.Claim{Resource: l.address, Basis: l.basis.String(), Frame: int(l.frame)})
		if l.basis >= graph.DeferredRUnlock && g.Lock != 0 {
			holders = append(holders, l.goroutine)
		}
	}
	return c.confirm(slices.Compact(holders))
}

func waitsOn(g *memory.Goroutine, address graph.Address) bool {
	return g.Lock == address || slices.ContainsFunc(g.Channels, func(c memory.Channel) bool { return c.Address == address })
}

func hasClaim(g *memory.Goroutine, address graph.Address) bool {
	return slices.ContainsFunc(g.Claims, func(c memory.Claim) bool { return c.Resource == address })
}

// confirm reads again the holders that wait for a lock themselves. Goroutines are read at different moments,
// so a cycle among them may never have been there all at once, unless each is still as it was.
func (c *goroutineReader) confirm(holders []uint32) error {
	for _, index := range holders {
		g := &c.file.Goroutines[index]
		if err := c.read([]uint64{c.notes[index].address}); err != nil {
			return err
		}
		s := &c.reads[0]
		if s.outcome != steady || graph.TaskID(s.g.u64(c.layout.g.id)) != g.ID {
			continue
		}
		t := c.traceOf(s)
		if t == nil || lockOf(s, t) != g.Lock || !slices.Equal(t.shown, c.file.Stacks[g.Stack].Frames) {
			continue
		}
		c.eachDeferred(s, t, func(closure block, _ frame) {
			for i := range g.Claims {
				claim := &g.Claims[i]
				claim.Confirmed = claim.Confirmed || claim.Resource == graph.Address(closure.word(1))
			}
		})
	}
	return nil
}

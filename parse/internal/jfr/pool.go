package jfr

import (
	"math/bits"
	"math/rand/v2"
)

// A constant is one entry of a pool.
type constant struct {
	key    uint64
	offset uint32 // where its value is in the chunk; zero marks a free slot

	// resolved is the result of [pool.resolve] plus one, or zero until there is one.
	resolved uint32
}

// A pool finds the constants of one type by key. Nearly every event needs a look-up, and a busy
// chunk has tens of thousands of threads and stacks, so this is a flat table rather than a map.
// A nil pool is empty.
type pool struct {
	slots []constant // a power of two of them, at most three quarters in use
	used  int
	shift int
	seed  uint64 // random, so that no file can make its keys collide
}

// maxKeptSlots keeps one vast chunk from slowing all that follow it.
const maxKeptSlots = 1 << 17

// reset empties p, and returns it.
func (p *pool) reset() *pool {
	if len(p.slots) > maxKeptSlots {
		p.slots = nil
	}
	clear(p.slots)
	p.used, p.seed = 0, rand.Uint64()|1
	p.reserve(1)
	return p
}

// slot returns the slot that has or would get key. Keys are handed out and used in runs, so four
// neighbours share a cache line.
func (p *pool) slot(key uint64) *constant {
	high, low := bits.Mul64(key>>2^p.seed, p.seed)
	for at := int((high^low)*spread>>p.shift&^3 | key&3); ; at = (at + 1) & (len(p.slots) - 1) {
		if slot := &p.slots[at]; slot.offset == 0 || slot.key == key {
			return slot
		}
	}
}

// find returns nil if there is no such key.
func (p *pool) find(key uint64) *constant {
	if p != nil {
		if slot := p.slot(key); slot.offset != 0 {
			return slot
		}
	}
	return nil
}

// offset returns zero if there is no such key.
func (p *pool) offset(key uint64) uint64 {
	if found := p.find(key); found != nil {
		return uint64(found.offset)
	}
	return 0
}

// resolve returns the number that interpret gives a constant, which is asked only once. It is zero
// if there is no such key.
func (p *pool) resolve(key uint64, interpret func(*constant) int) uint32 {
	found := p.find(key)
	if found == nil {
		return 0
	}
	if found.resolved == 0 {
		found.resolved = uint32(interpret(found)) + 1
	}
	return found.resolved - 1
}

// all yields the constants in no particular order.
func (p *pool) all(yield func(*constant) bool) {
	for i := range p.slots {
		if p.slots[i].offset != 0 && !yield(&p.slots[i]) {
			return
		}
	}
}

func (p *pool) add(key uint64, offset int) {
	p.reserve(1)
	slot := p.slot(key)
	if slot.offset == 0 {
		p.used++
	}
	*slot = constant{key: key, offset: uint32(offset)}
}

// reserve makes room for n more constants.
func (p *pool) reserve(n int) {
	need := (p.used + n) * 4 / 3
	if need < len(p.slots) {
		return
	}
	old, size := p.slots, max(bits.Len(uint(need)), 4)
	p.slots, p.shift = make([]constant, 1<<size), 64-size
	for _, entry := range old {
		if entry.offset != 0 {
			*p.slot(entry.key) = entry
		}
	}
}

// spread is 2^64 divided by the golden ratio: multiplying by it moves close keys far apart.
const spread = 0x9e3779b97f4a7c15

// cacheSlots is the size of the small caches that stand in front of costlier look-ups.
const (
	cacheBits  = 12
	cacheSlots = 1 << cacheBits
)

func cacheSlot(key uint64) uint64 { return key * spread >> (64 - cacheBits) }

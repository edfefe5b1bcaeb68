package graph

import (
	"math/bits"
	"math/rand/v2"
)

// An index finds the id of a value by its hash, among values that the caller keeps in a slice. A map
// would hold each value a second time, and take several times as long to fill. The zero value is empty.
type index struct {
	slots []slot // a power of two of them, of which a quarter at least are free
	used  int
}

type slot struct {
	hash uint32
	id   uint32 // plus one; zero if the slot is free
}

// intern returns the id of the value that has this hash and that is accepts. If there is none, it
// files next under the hash, and the caller must store the value under that id.
func (x *index) intern(hash uint64, next int, is func(id uint32) bool) (id uint32, added bool) {
	if x.slots == nil {
		x.grow()
	}
	for at, mask := uint32(hash), uint32(len(x.slots)-1); ; at++ {
		switch s := &x.slots[at&mask]; {
		case s.id == 0:
			*s = slot{uint32(hash), uint32(next) + 1}
			if x.used++; 4*x.used > 3*len(x.slots) {
				x.grow()
			}
			return uint32(next), true
		case s.hash == uint32(hash) && is(s.id-1):
			return s.id - 1, false
		}
	}
}

func (x *index) grow() {
	old := x.slots
	x.slots = make([]slot, max(2*len(old), 16))
	mask := uint32(len(x.slots) - 1)
	for _, s := range old {
		if s.id != 0 {
			at := s.hash
			for x.slots[at&mask].id != 0 {
				at++
			}
			x.slots[at&mask] = s
		}
	}
}

// secret keeps an input from choosing values whose hashes collide.
var secret = [2]uint64{rand.Uint64(), rand.Uint64()}

// mix hashes two words. For a few ids it is several times as fast as package maphash.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^secret[0], b^secret[1])
	return high ^ low
}

func pair[A, B ~uint32](a A, b B) uint64 { return uint64(a)<<32 | uint64(b) }

func hashStack(frames []FrameID) uint64 {
	hash := uint64(len(frames))
	for ; len(frames) >= 4; frames = frames[4:] {
		hash = mix(pair(frames[0], frames[1]), pair(frames[2], frames[3])^hash)
	}
	for _, frame := range frames {
		hash = mix(uint64(frame), hash)
	}
	return mix(hash, 0)
}

func hashShape(s Shape) uint64 {
	state := pair(uint32(s.Wait)|uint32(s.Kind)<<8|uint32(s.Hold)<<16, uint32(s.Flags))
	return mix(mix(pair(s.Stack, s.Creator), pair(s.Origin, s.Object)), state)
}

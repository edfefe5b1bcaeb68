package java

import (
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"taskdump/graph"
)

// A Key stands for a piece of text. It is a seeded hash, and never zero.
type Key uint64

var keySeed = rand.Uint64()

// KeyOf returns the key of text.
func KeyOf(text []byte) Key { return Key(max(xxh3.HashSeed(text, keySeed), 1)) }

// The bounds of a memo, which come to about 7 MB.
const (
	maxMemoEntries = 1 << 16
	maxMemoFrames  = 1 << 20

	// Past this many entries, frames are kept only for text that comes a second time.
	eagerMemoEntries = 1 << 12
)

// A Memo remembers which frames a piece of text was parsed to, and starts afresh when it is full.
// The zero value is ready for use.
type Memo struct {
	slots  []memoSlot // a power of two of them, half free; a map takes four times as long for a line
	used   int
	frames []graph.FrameID
	seen   recentKeys
}

type memoSlot struct {
	key            Key
	from, to, note uint32
}

// slot returns the slot that has key, or the free one where it belongs.
func (m *Memo) slot(key Key) *memoSlot {
	for at := key; ; at++ {
		if s := &m.slots[at&Key(len(m.slots)-1)]; s.key == key || s.key == 0 {
			return s
		}
	}
}

// Get returns what was put under key. The frames are valid until the next Put.
func (m *Memo) Get(key Key) (frames []graph.FrameID, note int, ok bool) {
	if m.used == 0 {
		return nil, 0, false
	}
	s := m.slot(key)
	return m.frames[s.from:s.to], int(s.note), s.key == key
}

// Put offers the memo frames, and a small number of the caller's own.
func (m *Memo) Put(key Key, frames []graph.FrameID, note int) {
	if len(frames) > 0 && m.used >= eagerMemoEntries && !m.seen.again(key) {
		return
	}
	if m.used >= maxMemoEntries || len(m.frames) >= maxMemoFrames {
		clear(m.slots)
		m.used, m.frames = 0, m.frames[:0]
	}
	if old := m.slots; 2*m.used >= len(old) {
		m.slots = make([]memoSlot, max(2*len(old), 64))
		for _, s := range old {
			if s.key != 0 {
				*m.slot(s.key) = s
			}
		}
	}
	from := len(m.frames)
	m.frames, m.used = append(m.frames, frames...), m.used+1
	*m.slot(key) = memoSlot{key, uint32(from), uint32(len(m.frames)), uint32(note)}
}

// recentKeys remembers most of the recent keys. The zero value has none.
type recentKeys struct{ recent *[1 << 15]uint32 }

// again notes key, and reports whether it seems to have come before.
func (s *recentKeys) again(key Key) bool {
	if s.recent == nil {
		s.recent = new([len(s.recent)]uint32)
	}
	slot, mark := &s.recent[key%Key(len(s.recent))], uint32(key>>32)
	again := *slot == mark
	*slot = mark
	return again
}

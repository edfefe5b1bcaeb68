package java

import (
	"hash/maphash"

	"taskdump/graph"
)

// The bounds of a memo, which come to about 8 MB.
const (
	maxMemoEntries = 1 << 16
	maxMemoFrames  = 1 << 20
)

// A Memo remembers which frames a piece of text was parsed to. It keeps only a seeded 64-bit hash
// of the text, and starts afresh when it is full. The zero value is ready for use.
type Memo struct {
	seed    maphash.Seed
	entries map[Key]memoEntry
	frames  []graph.FrameID
}

// A Key stands for a piece of text in one [Memo].
type Key uint64

type memoEntry struct{ from, to, note uint32 }

// Key returns the key of text.
func (m *Memo) Key(text []byte) Key {
	if m.entries == nil {
		m.seed, m.entries = maphash.MakeSeed(), map[Key]memoEntry{}
	}
	return Key(maphash.Bytes(m.seed, text))
}

// Get returns what was put under key. The frames are valid until the next Put.
func (m *Memo) Get(key Key) (frames []graph.FrameID, note int, ok bool) {
	entry, ok := m.entries[key]
	return m.frames[entry.from:entry.to], int(entry.note), ok
}

// Put remembers frames, and a small number of the caller's own.
func (m *Memo) Put(key Key, frames []graph.FrameID, note int) {
	if len(m.entries) >= maxMemoEntries || len(m.frames) >= maxMemoFrames {
		clear(m.entries)
		m.frames = m.frames[:0]
	}
	from := len(m.frames)
	m.frames = append(m.frames, frames...)
	m.entries[key] = memoEntry{uint32(from), uint32(len(m.frames)), uint32(note)}
}

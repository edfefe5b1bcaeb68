package inspect

import (
	"bytes"
	"encoding/binary"
)

const (
	word     = 8
	pageSize = 4 << 10
)

// A Space is the memory of a process.
type Space interface {
	// Gather fills the pieces, and sets the Data of one that cannot be read to nil. It fails
	// only if nothing can be read any more.
	Gather(pieces []Piece) error
}

// A Piece is some bytes of a [Space].
type Piece struct {
	Address uint64
	Data    []byte
}

// A Range is the addresses from Start up to End.
type Range struct{ Start, End uint64 }

func (r Range) has(address uint64) bool { return r.Start <= address && address < r.End }

// A block is bytes that were read. Past its end, it is all zeros.
type block []byte

func (b block) from(offset uint64) block { return b[min(offset, uint64(len(b))):] }

func (b block) u8(offset uint64) uint8 {
	if offset >= uint64(len(b)) {
		return 0
	}
	return b[offset]
}

func (b block) u32(offset uint64) uint32 {
	if b = b.from(offset); len(b) < 4 {
		return 0
	}
	return binary.LittleEndian.Uint32(b)
}

func (b block) u64(offset uint64) uint64 {
	if b = b.from(offset); len(b) < word {
		return 0
	}
	return binary.LittleEndian.Uint64(b)
}

// word returns the word with an index.
func (b block) word(index uint64) uint64 { return b.u64(index * word) }

// fetch is nil if the bytes cannot be read. If that is because the process has gone, a later Gather says so.
func fetch(space Space, address, size uint64) block {
	piece := []Piece{{address, make([]byte, size)}}
	if space.Gather(piece) != nil {
		return nil
	}
	return piece[0].Data
}

const (
	maxScan   = 1 << 30
	scanStep  = 256 << 10
	scanReach = 512 // how far past a word of a scan its visitor may look
)

// scan offers the bytes from each word of a range on, until found accepts them or a part cannot be read.
func scan(space Space, r Range, found func(address uint64, rest block) bool) error {
	buffer := make([]byte, scanStep+scanReach)
	for start := r.Start; r.has(start) && start-r.Start < maxScan; start += scanStep {
		piece := []Piece{{start, buffer[:min(r.End-start, uint64(len(buffer)))]}}
		if err := space.Gather(piece); err != nil || piece[0].Data == nil {
			return err
		}
		for at := 0; at < min(len(piece[0].Data), scanStep); at += word {
			if found(start+uint64(at), piece[0].Data[at:]) {
				return nil
			}
		}
	}
	return nil
}

// An image is the memory that never changes: code, tables and types. It keeps the pages that it has read.
type image struct {
	space Space
	pages map[uint64]block
}

const (
	maxPages = 4 << 10
	maxName  = 4 << 10
)

// rest returns the bytes from an address to the end of its page.
func (m *image) rest(address uint64) block {
	start := address &^ (pageSize - 1)
	page, ok := m.pages[start]
	if !ok {
		if len(m.pages) == maxPages {
			clear(m.pages)
		}
		page = fetch(m.space, start, pageSize)
		m.pages[start] = page
	}
	return page.from(address - start)
}

// bytes returns fewer than size only if no more can be read.
func (m *image) bytes(address, size uint64) block {
	all := m.rest(address)
	for more := all; len(more) > 0 && uint64(len(all)) < size; {
		more = m.rest(address + uint64(len(all)))
		all = append(all[:len(all):len(all)], more...)
	}
	return all[:min(uint64(len(all)), size)]
}

func (m *image) u32(address uint64) uint32 { return m.bytes(address, 4).u32(0) }

func (m *image) cString(address uint64) string {
	text, _, ended := bytes.Cut(m.rest(address), []byte{0})
	if !ended {
		text, _, _ = bytes.Cut(m.bytes(address, maxName), []byte{0})
	}
	return string(text)
}

// A cursor reads the varints of an image.
type cursor struct {
	*image
	address uint64
	ahead   block
}

func (c *cursor) varint() uint64 {
	if len(c.ahead) < binary.MaxVarintLen32 {
		if c.ahead = c.rest(c.address); len(c.ahead) < binary.MaxVarintLen32 {
			c.ahead = c.bytes(c.address, binary.MaxVarintLen32)
		}
	}
	value, size := binary.Uvarint(c.ahead)
	size = max(size, 0)
	c.address, c.ahead = c.address+uint64(size), c.ahead[size:]
	return value
}

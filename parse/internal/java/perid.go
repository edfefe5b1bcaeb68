package java

import "taskdump/graph"

// PerID keeps what has been worked out about each string, frame or stack of a symbol table. It starts
// afresh with another table. The zero value is ready for use.
type PerID[ID ~uint32, T any] struct {
	symbols *graph.Symbols
	slots   []perIDSlot[T]
}

type perIDSlot[T any] struct {
	value T
	known bool
}

// Get returns the value of an id, calling read only the first time.
func (p *PerID[ID, T]) Get(symbols *graph.Symbols, id ID, read func(*graph.Symbols, ID) T) T {
	if p.symbols != symbols {
		p.symbols, p.slots = symbols, nil
	}
	if int(id) >= len(p.slots) {
		p.slots = append(p.slots, make([]perIDSlot[T], int(id)+1)...)
	}
	slot := &p.slots[id]
	if !slot.known {
		*slot = perIDSlot[T]{read(symbols, id), true}
	}
	return slot.value
}

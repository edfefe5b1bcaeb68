package graph

import (
	"strings"
)

// A Compactor makes processes smaller that have been read and must now be held, as those of a fleet
// are. Their strings come to share memory. The zero value is ready for use.
type Compactor struct {
	strings map[string]string
}

// Compact frees what only the reading of p needed. It changes no value and no id.
func (c *Compactor) Compact(p *Process) {
	for _, s := range p.Snapshots {
		s.Groups, s.Tasks = shrink(s.Groups), shrink(s.Tasks)
		s.Receivers.packed, s.Receivers.starts = shrink(s.Receivers.packed), shrink(s.Receivers.starts)
	}
	s := p.Symbols
	if c.strings == nil {
		c.strings = map[string]string{}
	}
	for id, text := range s.strings {
		shared, ok := c.strings[text]
		if !ok {
			shared = strings.Clone(text) // It may be a part of a longer line.
			c.strings[shared] = shared
		}
		s.strings[id] = shared
	}
	s.strings, s.frames, s.stacks = shrink(s.strings), shrink(s.frames), shrink(s.stacks)
	s.indexes = nil
}

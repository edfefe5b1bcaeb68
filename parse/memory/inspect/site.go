package inspect

import "taskdump/parse/memory"

// A site is all that the tables say of a frame at one pc. Offsets are from the frame's stack pointer.
type site struct {
	siteKey
	serial uint32
	size   uint64 // with the return address; the arguments follow
	calls  []call // innermost first; all but the last are inlined
	name   string // of the last
	top    bool   // nothing has called it
	caller *site  // the one that it was last seen to have, which saves most look-ups

	hasArgument bool     // the first argument is a word, and is up to date
	pointers    []uint64 // the slots that hold live pointers
	deferBits   uint64
	deferSlots  []uint64 // of the closures, by bit
}

type siteKey struct {
	pc          uint64
	interrupted bool // pc is the next instruction to run, not a return address
}

type call struct {
	memory.Frame
	wrapper bool
}

const (
	maxInlined   = 256
	maxFrameBits = 1 << 16
	maxDefers    = 8 // in a frame that keeps them in slots
)

// siteAt is nil for a pc outside the executable's Go code.
func (m *module) siteAt(key siteKey) *site {
	if s, ok := m.sites[key]; ok || !m.text.has(key.pc) {
		return s
	}
	s := m.newSite(key)
	m.sites[key] = s
	return s
}

func (m *module) newSite(key siteKey) *site {
	f := m.functionAt(key.pc)
	if f == nil {
		return nil
	}
	size := f.valueAt(f.record.u32(funcFrameSizeAt), key.pc)
	if size < 0 {
		return nil
	}
	s := &site{siteKey: key, serial: uint32(len(m.sites)), size: uint64(size) + word, name: f.name(), top: f.record.u8(funcFlagsAt)&topFrameFlag != 0}
	pc := key.pc
	if !key.interrupted && pc > f.entry {
		pc--
	}
	s.calls, s.hasArgument = f.callsAt(pc), f.hasArgument(pc)
	variablesEnd := max(uint64(size), word) - word // The caller's frame pointer lies above them.
	if size > 0 {
		s.deferBits, s.deferSlots = f.deferSlots(variablesEnd)
	}
	if !key.interrupted { // Only calls have stack maps.
		index := uint64(max(f.lookUp(stackMapTable, pc), 0))
		locals, count := f.stackMap(localMapsData, index)
		s.addPointers(locals, variablesEnd-count*word)
		arguments, _ := f.stackMap(argumentMapsData, index)
		s.addPointers(arguments, s.size)
	}
	return s
}

func (f *function) callsAt(pc uint64) (calls []call) {
	const entrySize, nameAt, callerAt = 16, 4, 8
	add := func(name string, id uint8) {
		file, line := f.position(pc)
		calls = append(calls, call{memory.Frame{Function: name, File: file, Line: line}, id == f.wrapperID})
	}
	for tree := f.datum(inlineTreeData); tree != 0 && len(calls) < maxInlined; {
		index := f.lookUp(inlineTable, pc)
		if index < 0 {
			break
		}
		entry := f.bytes(tree+uint64(index)*entrySize, entrySize)
		add(f.cString(f.names+uint64(entry.u32(nameAt))), entry.u8(0))
		pc = f.entry + uint64(entry.u32(callerAt))
	}
	add(f.name(), f.id())
	return calls
}

// hasArgument is false where a traceback puts a question mark after the first argument.
func (f *function) hasArgument(pc uint64) bool {
	if first := f.bytes(f.datum(argumentsData), 2); first.u8(0) != 0 || first.u8(1) != word {
		return false
	}
	live, index := f.datum(liveArgumentsData), f.lookUp(argumentTable, pc)
	return live == 0 || index <= 0 || f.bytes(live, 1).u8(0) > 0 || f.bytes(live+uint64(index), 1).u8(0)&1 != 0
}

// stackMap returns a bit for each of count words.
func (f *function) stackMap(datum uint8, index uint64) (bits block, count uint64) {
	const headerSize = 8
	maps := f.datum(datum)
	header := f.bytes(maps, headerSize)
	if count = uint64(header.u32(4)); index >= uint64(header.u32(0)) || count > maxFrameBits {
		return nil, 0
	}
	size := (count + 7) / 8
	return f.bytes(maps+headerSize+index*size, size), count
}

func (s *site) addPointers(bits block, start uint64) {
	for i := range uint64(8 * len(bits)) {
		if bits[i/8]>>(i%8)&1 != 0 {
			s.pointers = append(s.pointers, start+i*word)
		}
	}
}

// deferSlots returns where a frame keeps its deferred calls, if it has them in slots and not in a list.
func (f *function) deferSlots(variablesEnd uint64) (bits uint64, slots []uint64) {
	c := cursor{image: f.image, address: f.datum(deferData)}
	if c.address == 0 {
		return 0, nil
	}
	bits = variablesEnd - c.varint()
	if f.minor < adjacentDefersRelease {
		slots = make([]uint64, min(c.varint(), maxDefers))
		for i := range slots {
			slots[len(slots)-1-i] = variablesEnd - c.varint()
		}
		return bits, slots
	}
	first := variablesEnd - c.varint()
	for i := range uint64(maxDefers) {
		slots = append(slots, first+i*word)
	}
	return bits, slots
}

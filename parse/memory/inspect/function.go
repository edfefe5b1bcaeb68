package inspect

import "sort"

// A function is an entry in the runtime's table of functions.
type function struct {
	*module
	entry, end uint64
	address    uint64 // of its record
	record     block
}

// The offsets in runtime._func.
const (
	funcNameAt      = 4
	funcFrameSizeAt = 16
	funcFileAt      = 20
	funcLineAt      = 24
	funcTablesAt    = 28
	funcUnitAt      = 32
	funcIDAt        = 40
	funcFlagsAt     = 41
	funcDataAt      = 43
	funcSize        = 44

	topFrameFlag = 1
)

// A function's tables of values by pc.
const (
	stackMapTable = 1
	inlineTable   = 2
	argumentTable = 3
)

// A function's data.
const (
	argumentMapsData  = 0
	localMapsData     = 1
	inlineTreeData    = 3
	deferData         = 4
	argumentsData     = 5
	liveArgumentsData = 6
	wrappedData       = 7
)

const indexEntrySize = 8

func (m *module) function(i uint64) *function {
	pair := m.bytes(m.index+i*indexEntrySize, 2*indexEntrySize)
	f := &function{
		module: m, address: m.records + uint64(pair.u32(4)),
		entry: m.text.Start + uint64(pair.u32(0)), end: m.text.Start + uint64(pair.u32(indexEntrySize)),
	}
	f.record = m.bytes(f.address, funcSize)
	return f
}

// functionAt is nil for a pc outside the executable's Go code.
func (m *module) functionAt(pc uint64) *function {
	after := sort.Search(int(m.functions), func(i int) bool {
		return m.text.Start+uint64(m.u32(m.index+uint64(i)*indexEntrySize)) > pc
	})
	if after == 0 {
		return nil
	}
	if f := m.function(uint64(after - 1)); pc < f.end {
		return f
	}
	return nil
}

// named finds a function of the runtime, which the linker puts near the front.
func (m *module) named(name string) *function {
	const furthest = 1 << 16
	for i := range min(m.functions, furthest) {
		if f := m.function(i); len(f.record) == 0 {
			break
		} else if f.name() == name {
			return f
		}
	}
	return nil
}

func (f *function) name() string { return f.cString(f.names + uint64(f.record.u32(funcNameAt))) }

func (f *function) id() uint8 { return f.record.u8(funcIDAt) }

// valueAt looks up pc in the table at an offset. It is -1 if the table has no value for it.
func (f *function) valueAt(table uint32, pc uint64) int32 {
	const maxSteps = 1 << 18
	c := cursor{image: f.image, address: f.pcTables + uint64(table)}
	value, end := int32(-1), f.entry
	for step := 0; table != 0 && step < maxSteps; step++ {
		change := uint32(c.varint())
		if change == 0 && step > 0 {
			break
		}
		value += int32(-(change & 1) ^ change>>1)
		if end += c.varint(); pc < end {
			return value
		}
	}
	return -1
}

func (f *function) lookUp(table uint32, pc uint64) int32 {
	if table >= f.record.u32(funcTablesAt) {
		return -1
	}
	return f.valueAt(f.u32(f.address+funcSize+4*uint64(table)), pc)
}

// datum returns the address of one of the function's data, or zero.
func (f *function) datum(index uint8) uint64 {
	if index >= f.record.u8(funcDataAt) {
		return 0
	}
	offset := f.u32(f.address + funcSize + 4*(uint64(f.record.u32(funcTablesAt))+uint64(index)))
	if offset == ^uint32(0) {
		return 0
	}
	return f.funcData + uint64(offset)
}

func (f *function) position(pc uint64) (file string, line int) {
	number := f.valueAt(f.record.u32(funcFileAt), pc)
	offset := f.u32(f.units + 4*(uint64(f.record.u32(funcUnitAt))+uint64(number)))
	if number < 0 || offset == ^uint32(0) {
		return "?", 0
	}
	return f.cString(f.files + uint64(offset)), max(int(f.valueAt(f.record.u32(funcLineAt), pc)), 0)
}

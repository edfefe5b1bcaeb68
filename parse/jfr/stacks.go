package jfr

import (
	"bytes"
	"cmp"

	"taskdump/graph"
)

// The bits of a method's modifiers that matter.
const (
	synchronizedBit = 0x20
	nativeBit       = 0x100
)

// A method is what is known of one method key.
type method struct {
	function     graph.StringID
	initializes  graph.StringID // its class, if it is a class initializer
	synchronized bool
	native       bool
	hidden       bool // thread dumps leave it out
}

// A stack is what is known of one stack key.
type stack struct {
	id          graph.StackID
	holder      graph.FrameID  // the innermost synchronized method
	outerHolder graph.FrameID  // the same, leaving out the top frame
	initializes graph.StringID // the class of the innermost class initializer
	native      bool           // a native method lies below the top frame
}

// A stackTable resolves the stack, method and class keys of one chunk, each once and only on demand.
type stackTable struct {
	*constants
	symbols *graph.Symbols
	stacks  map[uint64]stack
	methods map[uint64]method
	classes map[uint64]graph.StringID

	// A chunk gives one stack thousands of keys, so stacks are also remembered by their bytes.
	byBytes map[string]stack
	frames  []graph.FrameID
}

func newStackTable(k *constants) *stackTable {
	return &stackTable{
		constants: k,
		symbols:   graph.NewSymbols(),
		stacks:    map[uint64]stack{},
		methods:   map[uint64]method{},
		classes:   map[uint64]graph.StringID{},
		byBytes:   map[string]stack{},
	}
}

func (s *stackTable) byKey(key uint64) stack {
	known, ok := s.stacks[key]
	if !ok {
		known = s.resolve(key)
		s.stacks[key] = known
	}
	return known
}

func (s *stackTable) resolve(key uint64) stack {
	r, t := s.lookUp(stackType, key)
	frames := t.field(colFrames)
	if frames == nil || !frames.array || frames.encoding != asStruct {
		return stack{}
	}
	c := s.at(r[colFrames])
	end := c
	end.skipField(frames, 0)
	encoded := s.data[c.at:end.at]
	known, ok := s.byBytes[string(encoded)]
	if !ok {
		known = s.readFrames(&c, frames.class)
		s.byBytes[string(encoded)] = known
	}
	return known
}

func (s *stackTable) readFrames(c *cursor, frameType *class) (result stack) {
	s.frames = s.frames[:0]
	var r row
	for range min(c.count(), maxFrames) {
		c.read(frameType.fields, &r)
		m, top := s.method(r[colMethod]), len(s.frames) == 0
		result.native = result.native || m.native && !top
		if m.hidden || m.function == 0 {
			continue
		}
		line := max(int(int32(r[colLine])), 0)
		frame := s.symbols.InternFrame(m.function, 0, line)
		s.frames = append(s.frames, frame)
		result.initializes = cmp.Or(result.initializes, m.initializes)
		if m.synchronized {
			if result.holder = cmp.Or(result.holder, frame); !top {
				result.outerHolder = cmp.Or(result.outerHolder, frame)
			}
		}
	}
	result.id = s.symbols.InternStack(s.frames)
	return result
}

func (s *stackTable) method(key uint64) method {
	m, ok := s.methods[key]
	if ok {
		return m
	}
	r, t := s.lookUp(methodType, key)
	owner, name := s.className(r[colType]), string(s.name(t, &r, colName))
	function := name
	if owner != 0 { // Async-profiler's C frames have no class.
		function = s.symbols.String(owner) + "." + name
	}
	if underEveryThread(function) {
		m.hidden = true
	} else {
		m = method{
			function:     s.symbols.InternString(function),
			synchronized: r[colModifiers]&synchronizedBit != 0,
			native:       r[colModifiers]&nativeBit != 0,
			hidden:       r[colHidden] != 0,
		}
	}
	if name == "<clinit>" {
		m.initializes = owner
	}
	s.methods[key] = m
	return m
}

// underEveryThread reports whether function is plumbing that thread dumps hide and JFR may not.
// One of these is native, and pins nothing.
func underEveryThread(function string) bool {
	switch function {
	case "java.lang.Thread.runWith", "jdk.internal.vm.Continuation.enterSpecial",
		"jdk.internal.vm.Continuation.enter", "jdk.internal.vm.Continuation.enter0":
		return true
	}
	return false
}

// className returns the name of a class with dots, as thread dumps spell it.
func (s *stackTable) className(key uint64) graph.StringID {
	id, ok := s.classes[key]
	if !ok {
		r, t := s.lookUp(classType, key)
		id = s.internClass(s.name(t, &r, colName))
		s.classes[key] = id
	}
	return id
}

func (s *stackTable) internClass(name []byte) graph.StringID {
	return s.symbols.InternBytes(bytes.ReplaceAll(name, []byte("/"), []byte(".")))
}

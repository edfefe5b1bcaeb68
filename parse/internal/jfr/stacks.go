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
// An unknown key gives the zero value.
type stackTable struct {
	*constants
	symbols                          *graph.Symbols
	stackType, methodType, classType *class

	stacks  []stack
	methods []method
	recent  [cacheSlots]frame // a chunk repeats a few thousand frames millions of times
	frames  []graph.FrameID
}

// A frame is a call site: a method key and a line, and what they stand for.
type frame struct {
	key  uint64
	line int32
	id   graph.FrameID // zero if it is left out of stacks
	method
}

func newStackTable(k *constants) *stackTable {
	s := &stackTable{
		constants: k, symbols: graph.NewSymbols(),
		stackType: k.pooled(stackType), methodType: k.pooled(methodType), classType: k.pooled(classType),
	}
	s.stacks, s.methods = make([]stack, 1, 1+s.stackType.pool.used), make([]method, 1)
	return s
}

func (s *stackTable) byKey(key uint64) stack {
	index := s.stackType.pool.resolve(key, func(entry *constant) int {
		s.stacks = append(s.stacks, s.readStack(entry))
		return len(s.stacks) - 1
	})
	return s.stacks[index]
}

func (s *stackTable) readStack(entry *constant) (result stack) {
	frames := s.stackType.field(colFrames)
	if frames == nil || !frames.array || frames.encoding != asStruct {
		return stack{}
	}
	var r row
	s.load(s.stackType, entry, &r)
	c := s.at(r[colFrames])
	s.frames = s.frames[:0]
	for range min(c.count(), maxFrames) {
		c.read(frames.class.fields, &r)
		f, top := s.frame(r[colMethod], max(int32(r[colLine]), 0)), len(s.frames) == 0
		result.native = result.native || f.native && !top
		if f.id == 0 {
			continue
		}
		s.frames = append(s.frames, f.id)
		if result.initializes == 0 {
			result.initializes = f.initializes
		}
		if f.synchronized {
			if result.holder = cmp.Or(result.holder, f.id); !top {
				result.outerHolder = cmp.Or(result.outerHolder, f.id)
			}
		}
	}
	result.id = s.symbols.InternStack(s.frames)
	return result
}

func (s *stackTable) frame(key uint64, line int32) *frame {
	f := &s.recent[cacheSlot(key+uint64(line)<<40)]
	if f.key != key || f.line != line || f.function == 0 {
		if *f = (frame{key: key, line: line, method: s.method(key)}); f.function != 0 && !f.hidden {
			f.id = s.symbols.InternFrame(f.function, 0, int(line))
		}
	}
	return f
}

func (s *stackTable) method(key uint64) method {
	index := s.methodType.pool.resolve(key, func(entry *constant) int {
		s.methods = append(s.methods, s.readMethod(entry))
		return len(s.methods) - 1
	})
	return s.methods[index]
}

func (s *stackTable) readMethod(entry *constant) method {
	var r row
	s.load(s.methodType, entry, &r)
	owner, name := s.className(r[colType]), string(s.name(s.methodType, &r, colName))
	function := name
	if owner != 0 { // Async-profiler's C frames have no class.
		function = s.symbols.String(owner) + "." + name
	}
	m := method{function: s.symbols.InternString(function), hidden: true}
	if underEveryThread(function) {
		return m
	}
	m.synchronized, m.native = r[colModifiers]&synchronizedBit != 0, r[colModifiers]&nativeBit != 0
	if m.hidden = r[colHidden] != 0; name == "<clinit>" {
		m.initializes = owner
	}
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
	return graph.StringID(s.classType.pool.resolve(key, func(entry *constant) int {
		var r row
		s.load(s.classType, entry, &r)
		return int(s.internClass(s.name(s.classType, &r, colName)))
	}))
}

func (s *stackTable) internClass(name []byte) graph.StringID {
	return s.symbols.InternBytes(bytes.ReplaceAll(name, []byte("/"), []byte(".")))
}

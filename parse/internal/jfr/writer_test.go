package jfr

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"time"
)

// testTypes declares the types of a written chunk: a name, then fields as name:type, where * marks
// a key and [] an array. Ids and field orders are deliberately not the JDK's.
var testTypes = []string{
	"long", "boolean", "double", stringType,
	symbolType + " string:java.lang.String",
	classType + " name:*jdk.types.Symbol",
	groupType + " name:java.lang.String",
	threadType + " virtual:boolean group:*jdk.types.ThreadGroup javaThreadId:long javaName:java.lang.String",
	methodType + " hidden:boolean modifiers:long name:*jdk.types.Symbol type:*java.lang.Class",
	"jdk.types.StackFrame lineNumber:long method:*jdk.types.Method bytecodeIndex:long",
	stackType + " frames:[]jdk.types.StackFrame truncated:boolean",
	"test.Loop self:test.Loop",
	"test.Other startTime:long load:double",
	"jdk.VirtualThreadPinned eventThread:*java.lang.Thread stackTrace:*jdk.types.StackTrace duration:long startTime:long",
	"jdk.VirtualThreadSubmitFailed startTime:long stackTrace:*jdk.types.StackTrace exceptionMessage:java.lang.String",
	"jdk.VirtualThreadStart startTime:long eventThread:*java.lang.Thread javaThreadId:long",
	"jdk.VirtualThreadEnd startTime:long eventThread:*java.lang.Thread javaThreadId:long",
	"jdk.SocketRead startTime:long duration:long eventThread:*java.lang.Thread stackTrace:*jdk.types.StackTrace " +
		"host:java.lang.String address:java.lang.String port:long bytesRead:long",
	"jdk.ThreadDump startTime:long result:java.lang.String",
	"jdk.ActiveSetting startTime:long id:long name:java.lang.String value:java.lang.String",
	"jdk.JVMInformation startTime:long jvmArguments:java.lang.String pid:long jvmStartTime:long jvmVersion:java.lang.String",
	"jdk.CPUInformation startTime:long hwThreads:long",
	"jdk.ContainerConfiguration startTime:long effectiveCpuCount:long",
}

func typeID(name string) uint64 {
	return 100 + uint64(slices.IndexFunc(testTypes, func(t string) bool { return t == name || strings.HasPrefix(t, name+" ") }))
}

func uints(values ...uint64) (out []byte) {
	for _, v := range values {
		n := 0
		for ; v >= 0x80 && n < 8; n++ {
			out, v = append(out, byte(v)|0x80), v>>7
		}
		out = append(out, byte(v))
	}
	return out
}

func str(s string) []byte { return append(uints(utf8String, uint64(len(s))), s...) }

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

const chunkLength = 10 * time.Second

// ticks run at 2.5 GHz, from a JVM that started at the epoch.
func ticks(d time.Duration) uint64 { return uint64(d) / 2 * 5 }

// A writer makes one chunk. Constants go into a checkpoint at each flush, after the events that use them.
type writer struct {
	from       time.Duration // since the epoch
	data       []byte
	pools      [][]byte
	checkpoint int
	keys       uint64
}

func newWriter(from time.Duration) *writer {
	w := &writer{from: from, data: make([]byte, headerSize)}
	w.record(metadataRecord, testMetadata())
	return w
}

func testMetadata() []byte {
	var words []string
	word := func(s string) uint64 {
		if !slices.Contains(words, s) {
			words = append(words, s)
		}
		return uint64(slices.Index(words, s))
	}
	element := func(tag string, children int, attributes ...string) []byte {
		out := uints(word(tag), uint64(len(attributes)/2))
		for _, a := range attributes {
			out = append(out, uints(word(a))...)
		}
		return append(out, uints(uint64(children))...)
	}
	id := func(name string) string { return strconv.FormatUint(typeID(name), 10) }
	tree := append(element("root", 1), element("metadata", len(testTypes))...)
	for _, declaration := range testTypes {
		parts := strings.Fields(declaration)
		tree = append(tree, element("class", len(parts)-1, "name", parts[0], "id", id(parts[0]))...)
		for _, part := range parts[1:] {
			name, kind, _ := strings.Cut(part, ":")
			attributes := []string{"name", name, "class", id(strings.TrimLeft(kind, "*[]"))}
			switch kind[0] {
			case '*':
				attributes = append(attributes, "constantPool", "true")
			case '[':
				attributes = append(attributes, "dimension", "1")
			}
			tree = append(tree, element("field", 0, attributes...)...)
		}
	}
	out := uints(0, 0, 1, uint64(len(words)))
	for _, s := range words {
		out = append(out, str(s)...)
	}
	return append(out, tree...)
}

func (w *writer) record(id uint64, parts ...[]byte) {
	body := append(uints(id), slices.Concat(parts...)...)
	if n := len(body) + 4; n > 0x7f {
		w.data = append(w.data, byte(n)|0x80, byte(n>>7)|0x80, byte(n>>14)|0x80, byte(n>>21))
	} else {
		w.data = append(w.data, byte(len(body)+1))
	}
	w.data = append(w.data, body...)
}

func (w *writer) event(name string, at time.Duration, parts ...[]byte) {
	w.record(typeID(name), uints(ticks(at)), slices.Concat(parts...))
}

func (w *writer) constant(name string, parts ...[]byte) uint64 {
	w.keys++
	w.pools = append(w.pools, append(uints(typeID(name), 1, w.keys), slices.Concat(parts...)...))
	return w.keys
}

func (w *writer) symbol(s string) uint64 { return w.constant(symbolType, str(s)) }

func (w *writer) thread(id uint64, name string) uint64 {
	return w.constant(threadType, uints(1, 0, id), str(name))
}

// stack takes functions as "pkg/Class.method", innermost first.
func (w *writer) stack(functions ...string) uint64 {
	frames := uints(uint64(len(functions)))
	for i, function := range functions {
		class, name, _ := strings.Cut(function, ".")
		method := w.constant(methodType, uints(0, 0, w.symbol(name), w.constant(classType, uints(w.symbol(class)))))
		frames = append(frames, uints(uint64(10+i), method, 0)...)
	}
	return w.constant(stackType, frames, uints(0))
}

func (w *writer) pin(thread, stack uint64, at, length time.Duration) {
	w.record(typeID("jdk.VirtualThreadPinned"), uints(thread, stack, ticks(length), ticks(at)))
}

// read records a socket read of 30 ms. The host is encoded already, since it can be a key.
func (w *writer) read(stack uint64, host []byte, address string, port uint64) {
	w.event("jdk.SocketRead", w.from, uints(ticks(30*time.Millisecond), 0, stack), host, str(address), uints(port, 1))
}

func (w *writer) started(id uint64, name string, at time.Duration) {
	w.event("jdk.VirtualThreadStart", at, uints(w.thread(id, name), id))
}

func (w *writer) ended(id uint64, at time.Duration) {
	w.event("jdk.VirtualThreadEnd", at, uints(w.thread(id, ""), id))
}

func (w *writer) setting(event, name, value string) {
	w.event("jdk.ActiveSetting", w.from, uints(typeID(event)), str(name), str(value))
}

func (w *writer) jvm(pid uint64) {
	w.event("jdk.JVMInformation", w.from, str("-Dpassword=hunter2"), uints(pid, 1), str("21.0.4+7"))
}

func (w *writer) flush() {
	at, delta := len(w.data), 0
	if w.checkpoint != 0 {
		delta = w.checkpoint - at
	}
	w.record(checkpointRecord, uints(0, 0, uint64(delta), 1, uint64(len(w.pools))), slices.Concat(w.pools...))
	w.checkpoint, w.pools = at, nil
}

func (w *writer) bytes() []byte {
	w.flush()
	if _, err := binary.Encode(w.data, binary.BigEndian, header{
		Magic: [4]byte([]byte(magic)), Major: 2, Minor: 1, Size: uint64(len(w.data)),
		LastCheckpoint: uint64(w.checkpoint), Metadata: headerSize, StartNanos: epoch.Add(w.from).UnixNano(),
		Duration: chunkLength, StartTicks: int64(ticks(w.from)), TicksPerSecond: int64(ticks(time.Second)),
	}); err != nil {
		panic(err)
	}
	return w.data
}

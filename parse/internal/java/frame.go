package java

import (
	"bytes"
	"math"
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// CreationMarker is the function of the artificial frame that parts a coroutine's own stack from
// the stack that created it. Older spellings of the marker are read as this one.
const CreationMarker = "_COROUTINE._CREATION._"

// A frameParts is the parts of a frame's text.
type frameParts struct {
	function, file []byte
	line           int
}

// parseFrame reads the frame at the front of a trimmed line. The tail is whatever else is on the
// line, such as a log message that was written before the dump's last line had ended.
func parseFrame(line []byte) (s frameParts, tail []byte, ok bool) {
	line, marked := bytes.CutPrefix(line, []byte("at "))
	if after, found := bytes.CutPrefix(bytes.TrimLeft(line, "\b "), []byte("(Coroutine creation stacktrace")); found {
		_, tail, _ = bytes.Cut(after, []byte(")"))
		return frameParts{function: []byte(CreationMarker)}, tail, true
	}
	if after, found := bytes.CutPrefix(line, []byte("- ")); found {
		return parseForcedFrame(after)
	}
	if s, tail, ok = splitFrame(line, marked); !ok {
		return frameParts{}, nil, false
	}
	// Logging libraries name the jar after each frame.
	if bytes.HasPrefix(tail, []byte(" ~[")) || bytes.HasPrefix(tail, []byte(" [")) && tail[len(tail)-1] == ']' {
		tail = nil
	}
	return s, bytes.TrimSpace(tail), true
}

// splitFrame reads "function(location)". Unless something has marked the text as a frame, it must
// look like nothing else: Kotlin allows spaces and brackets in names, but so does prose.
func splitFrame(frame []byte, marked bool) (s frameParts, tail []byte, ok bool) {
	const maxBrackets = 3
	for from, tries := 0, 0; tries < maxBrackets; tries++ {
		before, after, opened := bytes.Cut(frame[from:], []byte("("))
		location, rest, closed := bytes.Cut(after, []byte(")"))
		function := bytes.TrimSpace(frame[:from+len(before)])
		if !opened || !closed || !isFunction(function, marked) {
			break
		}
		if inner := bytes.IndexByte(location, '('); inner >= 0 { // OpenJ9 adds "(Compiled Code)".
			location, rest = location[:inner], bytes.TrimPrefix(rest, []byte(")"))
		}
		if file, line, valid := parseLocation(location); valid {
			if ok && !bytes.ContainsRune(function, ' ') { // JRockit prints the method's descriptor.
				function = s.function
			}
			return frameParts{function, file, line}, rest, true
		}
		if !marked {
			break
		}
		if !ok {
			s, tail, ok = frameParts{function: function}, rest, true
		}
		from = len(frame) - len(rest)
	}
	return s, tail, ok
}

func isFunction(name []byte, marked bool) bool {
	first, _, spaced := bytes.Cut(name, []byte(" "))
	if spaced && !marked {
		return false
	}
	return bytes.IndexByte(first, '.') > 0 && first[0]-'0' > 9 && name[len(name)-1] != '.' &&
		(marked || !bytes.ContainsAny(name, `"=:,[{`))
}

// parseLocation reads what stands between a frame's brackets.
func parseLocation(location []byte) (file []byte, line int, ok bool) {
	file = location[bytes.LastIndexByte(location, '/')+1:]
	if colon := bytes.LastIndexByte(file, ':'); colon >= 0 {
		digits, negative := bytes.CutPrefix(file[colon+1:], []byte("-"))
		number, rest, numbered := text.Uint(digits, 10)
		if !numbered || len(rest) > 0 {
			return nil, 0, false
		}
		if file, ok = file[:colon], true; !negative && number <= math.MaxInt32 {
			line = int(number)
		}
	}
	switch string(file) {
	case "Native Method", "Native method", "Unknown Source", "unavailable", "<generated>":
		return nil, 0, true
	}
	return file, line, ok || bytes.IndexByte(file, '.') > 0 && bytes.IndexByte(file, ' ') < 0
}

// parseForcedFrame reads a frame of jstack -F, "a.B.c(int) @bci=4, line=12 (Compiled frame)".
func parseForcedFrame(frame []byte) (s frameParts, tail []byte, ok bool) {
	function, rest, _ := bytes.Cut(frame, []byte("("))
	if !bytes.Contains(rest, []byte(") @bci=")) || !isFunction(function, false) {
		return frameParts{}, nil, false
	}
	_, digits, _ := bytes.Cut(rest, []byte(", line="))
	line, _, _ := text.Uint(digits, 10)
	return frameParts{function: function, line: int(min(line, math.MaxInt32))}, nil, true
}

// appendFunction appends the name without its loader, its module and a hidden class's address,
// and with dots between the packages.
func appendFunction(out, name []byte) []byte {
	dot := max(bytes.LastIndexByte(name, '.'), 0)
	class, method := name[:dot], name[dot:]
	slash := bytes.LastIndexByte(class, '/')
	if slash >= 0 && slash+1 < len(class) && class[slash+1]-'0' <= 9 {
		class = class[:slash]
		slash = bytes.LastIndexByte(class, '/')
	}
	// Slashes part packages only in a name that has no other way of parting them.
	if bytes.ContainsAny(class, ".@") || bytes.Contains(class, []byte("//")) {
		class = class[slash+1:]
	}
	for _, c := range class {
		if c == '/' {
			c = '.'
		}
		out = append(out, c)
	}
	return append(out, method...)
}

// isHidden reports whether the JVM leaves function out of stack traces. Only some formats do, and
// the same stack must come out the same from all of them.
func isHidden(function []byte) bool {
	switch string(function) {
	case "java.lang.Thread.runWith", "java.lang.VirtualThread.runWith",
		"java.lang.VirtualThread$VThreadContinuation$1.run",
		"jdk.internal.vm.Continuation.enter", "jdk.internal.vm.Continuation.enter0",
		"jdk.internal.vm.Continuation.enterSpecial",
		"jdk.internal.reflect.DirectMethodHandleAccessor.invokeImpl":
		return true
	}
	if class, ok := bytes.CutPrefix(function, []byte("java.lang.invoke.")); ok {
		return bytes.HasPrefix(class, []byte("LambdaForm")) || bytes.Contains(class, []byte("$Holder."))
	}
	return bytes.Contains(function, []byte("$$Lambda"))
}

// isRoot reports whether function is one that threads start in, so that no frame can follow it.
func isRoot(function string) bool {
	switch function {
	case "java.lang.Thread.run", "java.lang.VirtualThread.run", "java.util.concurrent.ForkJoinWorkerThread.run",
		"java.lang.ref.Reference$ReferenceHandler.run", "kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.run":
		return true
	}
	return false
}

// mayBeRoot also accepts functions that threads often start in, but that a launcher can call.
func mayBeRoot(function string) bool {
	return isRoot(function) || strings.HasSuffix(function, "Thread.run") || strings.HasSuffix(function, ".main")
}

// Frames interns frames from their text.
type Frames struct {
	Symbols *graph.Symbols
	name    []byte
}

// Intern returns the frame of a function as any format spells it, or zero if the JVM hides it.
func (f *Frames) Intern(function, file []byte, line int) graph.FrameID {
	if f.name = appendFunction(f.name[:0], function); isHidden(f.name) {
		return 0
	}
	return f.Symbols.InternFrame(f.Symbols.InternBytes(f.name), f.Symbols.InternBytes(file), line)
}

// Element is [Frames.Intern] for text that is known to be one printed StackTraceElement.
func (f *Frames) Element(element []byte) (frame graph.FrameID, ok bool) {
	s, _, ok := splitFrame(element, true)
	if !ok {
		return 0, false
	}
	return f.Intern(s.function, s.file, s.line), true
}

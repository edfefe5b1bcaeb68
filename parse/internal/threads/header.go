package threads

import (
	"bytes"
	"cmp"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// A header is the first line of a thread in jstack's format or one of its dialects.
type header struct {
	name      []byte
	id        graph.TaskID
	nativeID  uint64
	hexID     uint64 // the value of tid, whose meaning depends on the dialect
	cpuMillis uint32
	elapsed   time.Duration
	state     state
	awaits    []byte // the rest of the line, from the object that it waits on

	evidence     graph.Evidence // what a dump with such headers can show
	hotSpot      bool           // the JVM itself printed it, and will end the dump with a mark
	inObjectWait bool           // HotSpot says that it is in a wait
}

// threadMXBeanEvidence is what any dump that was made through ThreadMXBean can show.
const threadMXBeanEvidence = graph.MonitorOwners | graph.LockOwners

func parseHeader(line []byte) (header, bool) {
	if !hasPrefix(line, `"`) {
		if h, ok := parseForcedHeader(line); ok {
			return h, true
		}
		return parseCrashlyticsHeader(line)
	}
	// A name can have quotes in it, and so can what follows it. It ends where the fields begin.
	for end := 1; ; end++ {
		next := bytes.Index(line[end:], []byte(`" `))
		if next < 0 {
			return header{}, false
		}
		end += next
		fields := bytes.TrimLeft(line[end+1:], " ")
		if hasPrefix(fields, "#", "daemon ", "prio=", "os_prio=", "cpu=", "Id=", "id=", "tid=", "- Thread t@") {
			h := header{name: line[1:end]}
			return h, h.readFields(fields)
		}
	}
}

// readFields reports whether there were enough known fields for the line to be a header.
func (h *header) readFields(fields []byte) bool {
	known := 0
	for len(fields) > 0 && h.awaits == nil {
		word, rest := cutWord(fields)
		switch {
		case h.readField(word):
			known++
		case hasPrefix(word, "t@"):
			h.id, h.evidence, known = decimalID(word[len("t@"):]), threadMXBeanEvidence, known+2
		case hasPrefix(fields, "waiting for monitor entry"):
			h.state = blocked
		case string(word) == "runnable":
			h.state = runnable
		case string(word) == "Object.wait()":
			h.inObjectWait = true
		case string(word) == "on" && h.state != unstated:
			h.awaits = bytes.TrimPrefix(rest, []byte("lock="))
		case hasPrefix(fields, "(not attached)"):
			known++
		case h.state == unstated:
			// Android has dozens of states for the runtime's own waits.
			if hasPrefix(word, "Waiting") {
				word = word[:len("Waiting")]
			}
			if h.state = parseState(bytes.TrimPrefix(word, []byte("state="))); h.state != unstated {
				known++
			}
		}
		fields = rest
	}
	return known >= 2
}

func (h *header) readField(word []byte) bool {
	if digits, ok := cutPrefix(word, "#"); ok {
		h.id = decimalID(digits)
		return h.id != 0
	}
	key, value, _ := bytes.Cut(word, []byte("="))
	switch string(key) {
	case "Id", "id":
		h.id, h.evidence = decimalID(value), threadMXBeanEvidence
		return h.id != 0
	case "tid":
		// HotSpot's is an address, which reads as zero; Android's is the id.
		if h.id == 0 {
			h.id = decimalID(value)
			h.hexID, _, _ = parseHex(value)
		}
	case "nid":
		if string(value) == "NA" { // IntelliJ's debugger, which gives the Java id as tid and sees only monitors.
			h.id, h.evidence = cmp.Or(h.id, graph.TaskID(h.hexID)), h.evidence|graph.MonitorOwners
			break
		}
		h.nativeID, _, _ = parseHex(value)
		// IntelliJ copies HotSpot's header, with zeros.
		if h.hotSpot, h.evidence = h.nativeID != 0, h.evidence|graph.MonitorOwners; !h.hotSpot {
			h.evidence |= threadMXBeanEvidence
		}
	case "cpu":
		millis, _, _ := text.Uint(value, 10)
		h.cpuMillis, h.evidence = clamp(millis), h.evidence|graph.CPUTimes
	case "elapsed":
		h.elapsed = parseElapsed(value)
	case "prio", "os_prio":
	default:
		return false
	}
	return len(value) > 0
}

func decimalID(b []byte) graph.TaskID {
	id, _, _ := text.Uint(b, 10)
	return graph.TaskID(id)
}

// parseForcedHeader reads jstack -F's "Thread 4711: (state = BLOCKED)". The number is the native
// id, and the state is the VM's, to which any thread that is stopped at a safepoint is blocked.
func parseForcedHeader(line []byte) (h header, ok bool) {
	rest, ok := cutPrefix(line, "Thread ")
	if !ok {
		return h, false
	}
	number, state, ok := bytes.Cut(rest, []byte(": (state = "))
	if h.nativeID, rest, _ = text.Uint(bytes.TrimPrefix(number, []byte("t@")), 10); !ok || len(rest) > 0 {
		return h, false
	}
	if h.name = line[:len("Thread ")+len(number)]; hasPrefix(state, "IN_") {
		h.state = runnable
	}
	return h, true
}

// parseCrashlyticsHeader reads "main (blocked):tid=1 systid=4711 | waiting to lock <0x1f> ...".
func parseCrashlyticsHeader(line []byte) (h header, ok bool) {
	if hasPrefix(line, "at ") {
		return h, false
	}
	front, fields, ok := bytes.Cut(line, []byte("):tid="))
	open := bytes.LastIndex(front, []byte(" ("))
	if !ok || open < 0 || !bytes.Contains(fields, []byte(" systid=")) {
		return h, false
	}
	word, _ := cutWord(front[open+len(" ("):])
	if len(word) > 0 {
		h.state = parseState(append(bytes.ToUpper(word[:1]), word[1:]...))
	}
	h.name, h.id, h.awaits = front[:open], decimalID(fields), after(fields, "waiting to lock ")
	return h, h.id != 0
}

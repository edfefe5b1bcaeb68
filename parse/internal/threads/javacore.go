package threads

import (
	"bytes"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/java"
	"taskdump/parse/internal/rejoin"
	"taskdump/parse/internal/text"
)

// javacoreFormat is OpenJ9's dump, in which a tag starts each line.
var javacoreFormat = text.Format{
	Keywords: []string{"0SECTION", "3XMTHREADINFO"},
	Opens: func(line []byte) bool {
		tag, rest := cutTag(line)
		return string(tag) == "0SECTION" && bytes.HasSuffix(rest, []byte("subcomponent dump routine")) ||
			string(tag) == "3XMTHREADINFO" && hasPrefix(rest, `"`)
	},
	Syntax: []*rejoin.Syntax{javacoreSyntax, java.FrameSyntax},
	New: func() text.Parser {
		p := &javacoreParser{}
		p.init("javacore", '"', func([]byte) bool { return false })
		return p
	},
}

// cutTag splits a line into its tag, such as 4XESTACKTRACE, and the rest. The tag is nil if the
// line has none.
func cutTag(line []byte) (tag, rest []byte) {
	line = bytes.TrimSpace(line)
	rest = line
	for len(rest) > 0 && (rest[0]-'0' <= 9 || rest[0]-'A' <= 'Z'-'A') {
		rest = rest[1:]
	}
	tag = line[:len(line)-len(rest)]
	if string(tag) != "NULL" && (len(tag) < 4 || tag[0] > '9' || tag[1] < 'A') {
		return nil, line
	}
	return tag, bytes.TrimSpace(rest)
}

type javacoreParser struct {
	listing
	titled   bool                    // the dump's first section was seen, so its last one is due
	vmThread uint64                  // the address of the open thread's J9VMThread
	ids      map[uint64]graph.TaskID // the threads so far, by that address
	owners   []javacoreOwner
}

type javacoreOwner struct {
	lock     lock
	vmThread uint64
}

// Take implements [text.Parser].
func (p *javacoreParser) Take(window []byte) int {
	taken := 0
	for taken < len(window) {
		line, length := text.Line(window[taken:])
		tag, rest := cutTag(line)
		if tag == nil && len(rest) > 0 {
			break
		}
		if !p.inThread || !p.threadLine(tag, rest) {
			p.dumpLine(tag, rest)
		}
		taken += length
	}
	return taken
}

func (p *javacoreParser) dumpLine(tag, rest []byte) {
	switch string(tag) {
	case "0SECTION":
		p.endThread(p.addThread)
		if hasPrefix(rest, "TITLE") {
			p.finish()
			p.titled = true
		} else if hasPrefix(rest, "Javadump End") {
			p.titled = false
			p.finish()
			p.dump.Ended = true
		}
	case "1TIDATETIME":
		const layout = "2006/01/02 at 15:04:05"
		if stamp := bytes.TrimSpace(after(rest, "Date:")); len(stamp) >= len(layout) {
			p.preamble.time, _ = time.Parse(layout, string(stamp[:len(layout)]))
		}
	case "1CIJAVAVERSION":
		if p.preamble.version = bytes.Clone(after(rest, "JRE ")); !hasPrefix(p.preamble.version, "1.") {
			if _, major := java.Version(after(rest, "(build ")); major != 0 {
				p.preamble.version = bytes.Clone(after(rest, "(build "))
			}
		}
	case "1CIPROCESSID":
		p.preamble.pid, _ = numberAfter(rest, "ID: ")
	case "3LKMONOBJECT":
		p.open()
		held, rest := parseLock(p.dump.Symbols, rest)
		p.ownedByVMThread(held, rest)
	case "3XMTHREADINFO":
		p.header(rest)
	}
}

func (p *javacoreParser) open() {
	if p.snapshot == nil {
		p.beginDump(threadMXBeanEvidence)
		p.ids, p.owners = map[uint64]graph.TaskID{}, nil
	}
}

func (p *javacoreParser) header(line []byte) {
	p.open()
	if p.endThread(p.addThread); p.titled || len(p.snapshot.Tasks) > 0 {
		p.snapshot.Evidence |= graph.AllPlatformThreads
	}
	name, fields, named := cutQuoted(line)
	p.vmThread, _, _ = parseHex(after(fields, "J9VMThread:"))
	if _, repeated := p.ids[p.vmThread]; repeated && p.vmThread != 0 {
		return // The thread that asked for the dump can be listed twice.
	}
	if !named {
		p.beginThread(0, line, graph.PlatformThread)
		return
	}
	p.beginThread(p.makeUpID(name, p.vmThread), name, graph.PlatformThread)
	switch letters, _, _ := bytes.Cut(after(fields, "state:"), []byte(",")); string(letters) {
	case "R":
		p.thread.state = runnable
	case "B":
		p.thread.state = blocked
	case "CW", "MW", "P", "S":
		p.thread.state = waiting
	case "Z":
		p.thread.state = terminated
	}
}

func (p *javacoreParser) threadLine(tag, rest []byte) bool {
	t, symbols := &p.thread, p.dump.Symbols
	switch string(tag) {
	case "4XESTACKTRACE":
		if p.scanner.Take(rest) == 0 {
			p.scanner.Damaged = true
		}
	case "5XESTACKTRACE":
		held, _ := parseLock(symbols, after(rest, "entered lock: "))
		t.held = append(t.held, heldLock{held, p.scanner.Last()})
	case "3XMJAVALTHREAD":
		if id, _, ok := parseHex(after(rest, "getId:")); ok {
			t.ID = graph.TaskID(id)
		}
	case "3XMCPUTIME":
		if seconds, fraction, ok := text.Uint(after(rest, "total: "), 10); ok && len(fraction) >= len(".000") {
			millis, _, _ := text.Uint(fraction[1:len(".000")], 10)
			t.CPUMillis = clamp(seconds*1000 + millis)
			p.snapshot.Evidence |= graph.CPUTimes
		}
	case "3XMTHREADBLOCK":
		if t.waitMode = notified; hasPrefix(rest, "Parked") {
			t.waitMode = parking
		}
		t.awaited, rest = parseLock(symbols, after(rest, " on: "))
		p.ownedByVMThread(t.awaited, rest)
	default:
		return false
	}
	return true
}

func (p *javacoreParser) ownedByVMThread(held lock, rest []byte) {
	if vmThread, _, ok := parseHex(after(rest, "(J9VMThread:")); ok {
		p.owners = append(p.owners, javacoreOwner{held, vmThread})
	}
}

func (p *javacoreParser) addThread(t *thread) {
	p.ids[p.vmThread] = t.ID
	p.add(t)
}

func (p *javacoreParser) finish() {
	lacksEnd := ""
	if p.titled {
		lacksEnd = "the dump ends before its last section"
		p.open()
	}
	if p.inThread {
		p.ids[p.vmThread] = p.thread.ID
	}
	for _, o := range p.owners {
		p.locks.claim(o.lock, owner{id: p.ids[o.vmThread]})
	}
	p.endDump(p.addThread, lacksEnd)
	p.titled, p.owners = false, nil
}

// Close implements [text.Parser].
func (p *javacoreParser) Close() []*graph.Dump {
	p.finish()
	return p.close()
}

package threads

import (
	"bytes"

	"taskdump/graph"
	"taskdump/parse/internal/java"
	"taskdump/parse/internal/rejoin"
	"taskdump/parse/internal/text"
)

// plainFormat is the text that jcmd's Thread.dump_to_file writes.
var plainFormat = text.Format{
	Keywords: []string{"#1", "#2", "#3", "#4", "#5", "#6", "#7", "#8", "#9"},
	Opens: func(line []byte) bool {
		_, ok := parsePlainHeader(bytes.TrimSpace(line))
		return ok
	},
	Syntax: []*rejoin.Syntax{java.FrameSyntax},
	New: func() text.Parser {
		p := &plainParser{}
		p.init("jvm-plain", '#', p.line)
		p.Ahead = java.NewAhead(p.scanner, parsePlainHeader, p.header)
		return p
	},
}

type plainHeader struct {
	id    graph.TaskID
	name  []byte
	kind  graph.TaskKind
	state state
}

// parsePlainHeader reads `#21 "name" virtual WAITING time`, of which the last three are optional.
func parsePlainHeader(line []byte) (h plainHeader, ok bool) {
	id, rest, ok := cutPlainID(line)
	if !ok {
		return h, false
	}
	if h.name, rest, ok = cutQuoted(rest); !ok {
		return h, false
	}
	if rest, ok = cutPrefix(rest, " virtual"); ok {
		h.kind = graph.VirtualThread
	}
	word, at := cutWord(bytes.TrimPrefix(rest, []byte(" ")))
	h.id, h.state = id, parseState(word)
	return h, len(rest) == 0 || h.state != unstated && bytes.IndexByte(at, ' ') < 0
}

func cutPlainID(line []byte) (id graph.TaskID, rest []byte, ok bool) {
	if len(line) == 0 || line[0] != '#' {
		return 0, nil, false
	}
	number, rest, ok := text.Uint(line[1:], 10)
	if !ok || !hasPrefix(rest, ` "`) {
		return 0, nil, false
	}
	return graph.TaskID(number), rest[1:], true
}

type plainParser struct {
	listing
	*java.Ahead[plainHeader]
	headed     bool // the dump's first lines were seen
	unfinished bool // a header has begun, and its end has not come
}

func (p *plainParser) line(line []byte) bool {
	line = bytes.TrimSpace(line)
	if header, ok := parsePlainHeader(line); ok {
		p.header(&header)
		return true
	}
	if _, _, ok := cutPlainID(line); ok {
		p.endEntry()
		p.brokenName, p.unfinished = append(p.brokenName[:0], line...), true
		return true
	}
	if header, ok := parsePlainHeader(p.rejoin(line)); ok {
		p.unfinished = false
		p.header(&header)
		return true
	}
	return p.lockLine(line) || p.preamble.read(line)
}

func (p *plainParser) header(h *plainHeader) {
	headed := p.preamble.version != nil
	if p.snapshot == nil || headed || p.repeatsFirst(h.id) {
		p.finish()
		p.beginDump(0)
		p.headed = headed
	}
	if len(p.brokenName) == 0 {
		p.scanner.NoteHeader()
	}
	p.endEntry()
	if p.headed || len(p.snapshot.Tasks) > 0 {
		p.snapshot.Evidence |= graph.AllPlatformThreads | graph.AllVirtualThreads
	}
	if h.kind == graph.UnknownKind {
		h.kind = graph.PlatformThread
	}
	p.beginThread(h.id, h.name, h.kind)
	p.thread.state = h.state
}

// repeatsFirst reports whether the list starts over, in dumps that have lost their first lines.
func (p *plainParser) repeatsFirst(id graph.TaskID) bool {
	return len(p.snapshot.Tasks) > 0 && p.snapshot.Tasks[0].ID == id
}

func (p *plainParser) endEntry() {
	p.scanner.Damaged, p.unfinished = p.scanner.Damaged || p.unfinished, false
	p.endThread(p.addFromFile)
}

func (p *plainParser) finish() {
	if p.unfinished {
		p.endEntry()
	}
	lacksEnd := ""
	if (p.headed || p.oldestThreads.fromStart) && !p.scanner.Whole() {
		lacksEnd = cutInStack
	}
	if p.snapshot != nil && p.scanner.Mixed(p.snapshot.Tasks) {
		java.LoseToMixing(p.dump, p.snapshot.Snapshot)
	}
	if !p.headed {
		p.checkStart()
	}
	p.endDump(p.addFromFile, lacksEnd)
}

// Close implements [text.Parser].
func (p *plainParser) Close() []*graph.Dump {
	p.finish()
	return p.close()
}

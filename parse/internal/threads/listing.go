package threads

import (
	"bytes"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/java"
	"taskdump/parse/internal/text"
)

// A listing is what the text formats share that print a header, then frames and lock lines, for
// each thread.
type listing struct {
	dumpBuilder
	scanner       *java.Scanner
	thread        thread
	inThread      bool
	oldestThreads oldestThreads

	preamble   preamble
	brokenName []byte // the lines so far of a header whose name has a line end in it
}

// A preamble is the bare lines that come before a dump's first recognizable one.
type preamble struct {
	pid     uint64
	time    time.Time
	version []byte
}

func (l *listing) init(format string, headerByte byte, line func([]byte) bool) {
	l.dumpBuilder = newDumpBuilder(format)
	l.scanner = java.NewScanner(l.dump.Symbols, headerByte, line)
}

// read takes a line that is a process id, a time or, after both, a version. They come in that order.
func (p *preamble) read(line []byte) bool {
	number, rest, ok := text.Uint(line, 10)
	if !ok {
		return false
	}
	if len(rest) == 0 && (p.time.IsZero() || p.version != nil) || string(rest) == ":" {
		*p = preamble{pid: number}
		return true
	}
	if at, rest, ok := java.Time(line); ok {
		if len(rest) > 0 {
			return false
		}
		if !p.time.IsZero() {
			*p = preamble{}
		}
		p.time = at
		return true
	}
	if p.time.IsZero() || p.version != nil || bytes.IndexByte(line, ' ') >= 0 {
		*p = preamble{}
		return false
	}
	p.version = bytes.Clone(line)
	return true
}

// beginDump opens a snapshot of the process that the preamble describes.
func (l *listing) beginDump(evidence graph.Evidence) {
	l.identify(l.preamble.pid, l.preamble.version)
	l.scanner.Use(l.dump.Symbols)
	l.begin(evidence, l.preamble.time)
	l.preamble, l.oldestThreads = preamble{}, oldestThreads{}
}

func (l *listing) beginThread(id graph.TaskID, name []byte, kind graph.TaskKind) {
	l.noteOldest(name)
	l.thread.reset()
	l.thread.ID, l.thread.Name, l.thread.kind = id, l.dump.Symbols.InternName(name), kind
	l.inThread, l.preamble, l.brokenName = true, preamble{}, l.brokenName[:0]
	l.scanner.Begin()
}

// endThread hands the open thread, if there is one, to add.
func (l *listing) endThread(add func(*thread)) {
	if l.inThread {
		l.thread.stack = l.dump.Symbols.InternStack(l.scanner.Stack)
		if l.scanner.Damaged && !l.scanner.Whole() {
			l.thread.flags |= graph.Truncated
		}
		add(&l.thread)
	}
	if l.scanner.Damaged {
		l.lose("a line is cut short")
	}
	l.inThread, l.scanner.Damaged = false, false
	l.scanner.End()
}

// endDump ends the open snapshot. If lacksEnd is not empty, the dump is cut and it says how that shows.
func (l *listing) endDump(add func(*thread), lacksEnd string) {
	cut := lacksEnd != "" && l.snapshot != nil && !l.scanner.Damaged
	if cut && l.inThread && !l.scanner.Whole() {
		l.thread.flags |= graph.Truncated
	}
	l.endThread(add)
	if cut && len(l.snapshot.Tasks) > 0 {
		l.lose(lacksEnd)
	}
	if runtime := &l.dump.Runtime; runtime.Major == 0 {
		runtime.Version, runtime.Major = java.Version([]byte(l.scanner.Version))
	}
	l.end()
}

const cutInStack = "the dump ends within a stack"

// maxBrokenName bounds the header that is put together from several lines.
const maxBrokenName = 1 << 10

// rejoin returns line behind the earlier lines of a header that has not ended, if there are any.
func (l *listing) rejoin(line []byte) []byte {
	if len(l.brokenName) == 0 || len(l.brokenName)+len(line) > maxBrokenName {
		l.brokenName = l.brokenName[:0]
		return nil
	}
	l.brokenName = append(append(l.brokenName, '\n'), line...)
	return l.brokenName
}

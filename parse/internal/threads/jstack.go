package threads

import (
	"bytes"
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/java"
	"taskdump/parse/internal/rejoin"
	"taskdump/parse/internal/text"
	"taskdump/parse/socketline"
)

// jstackFormat is what jstack, Thread.print and SIGQUIT write, and what imitates them: VisualVM,
// ThreadInfo.toString, Spring's actuator, IntelliJ, Android and jstack -F.
var jstackFormat = text.Format{
	Keywords: []string{jstackBanner, androidBanner, androidThreads, "prio=", "tid=", `" id=`, " Id=", "cpu=", `" #`, "- Thread t@", ": (state = "},
	Opens: func(line []byte) bool {
		line = bytes.TrimSpace(line)
		_, ok := parseHeader(line)
		return ok || isJstackBanner(line) || isAndroidBanner(line) || hasPrefix(line, androidThreads)
	},
	Syntax: []*rejoin.Syntax{jstackSyntax, java.FrameSyntax},
	New: func() text.Parser {
		p := &jstackParser{}
		p.init("jstack", '"', p.line)
		p.Ahead = java.NewAhead(p.scanner, parseHeader, p.header)
		return p
	},
}

const (
	jstackBanner   = "Full thread dump"
	androidBanner  = "----- pid "
	androidThreads = "DALVIK THREADS"
)

func isJstackBanner(line []byte) bool {
	rest, ok := cutPrefix(line, jstackBanner)
	return ok && (string(rest) == ":" || bytes.Contains(rest, []byte("VM")))
}

func isAndroidBanner(line []byte) bool {
	return hasPrefix(line, androidBanner) && bytes.HasSuffix(line, []byte(" -----"))
}

type jstackParser struct {
	listing
	*java.Ahead[header]
	dumpProgress
	entry
	android preamble // its runtime prints pages of statistics between this and the threads
}

// dumpProgress is what is known of the open dump.
type dumpProgress struct {
	bannered    bool
	hotSpot     bool // the JVM itself printed it
	wantsEnd    bool // its dialect has an end mark
	ended       bool // no more threads belong to it
	seen        map[graph.TaskID]bool
	fullList    bool // it has a thread that every JVM has exactly one of
	awaited     lock // in the deadlock report, the lock whose owner comes next
	threadCount threadCount
}

// entry is what is known of the open thread beyond its record.
type entry struct {
	vmThread      bool // so far it has neither a Java id nor a Java state
	inObjectWait  bool
	stated        bool // it has had the line with its state
	synchronizers bool // the lines are those of its ownable synchronizers
}

func (p *jstackParser) line(line []byte) bool {
	if line = bytes.TrimSpace(line); hasPrefix(line, "at ") {
		return false
	}
	h, ok := parseHeader(line)
	if !ok {
		h, ok = parseHeader(p.rejoin(line))
	}
	if ok {
		p.header(&h)
		return true
	}
	if line[0] == '"' && bytes.Count(line, []byte(`"`)) == 1 {
		p.brokenName = append(p.brokenName[:0], line...)
	}
	return p.inThread && p.threadLine(line) || p.dumpLine(line) || p.preamble.read(line)
}

func (p *jstackParser) dumpLine(line []byte) bool {
	switch {
	case isJstackBanner(line):
		p.finish()
		p.preamble.version = bytes.TrimPrefix(after(line, "VM "), []byte("("))
		p.beginDump(graph.AllPlatformThreads)
		p.bannered = true
	case isAndroidBanner(line):
		p.finish()
		p.android.pid, _ = numberAfter(line, androidBanner)
		p.android.time, _, _ = java.Time(after(line, " at "))
	case hasPrefix(line, androidThreads):
		p.finish()
		p.preamble, p.android = p.android, preamble{}
		p.beginDump(graph.AllPlatformThreads | graph.MonitorOwners)
		p.bannered, p.wantsEnd = true, true
	case p.snapshot == nil:
		return false
	case hasPrefix(line, "_java_thread_list="):
		p.threadCount.stated, _ = numberAfter(line, " length=")
	case hasPrefix(line, "JNI global ref", "----- end ", "Found one Java-level deadlock", "<EndOfDump>"):
		p.endThread(p.addThread)
		p.ended = true
	case hasPrefix(line, "---------- Coroutine dump"):
		p.endThread(p.addThread)
		p.ended = true
		return false
	default:
		return p.ended && p.deadlockLine(line)
	}
	return true
}

// deadlockLine reads the JVM's own deadlock report, which without -l is alone in naming the owners
// of ReentrantLocks. The stacks that it repeats belong to no open thread, and so are passed over.
func (p *jstackParser) deadlockLine(line []byte) bool {
	symbols := p.dump.Symbols
	if rest, ok := cutPrefix(line, "waiting for ownable synchronizer "); ok {
		p.awaited, _ = parseLock(symbols, rest)
	} else if hasPrefix(line, "waiting to lock monitor ") {
		p.awaited, _ = parseLock(symbols, after(line, "(object "))
	} else if hasPrefix(line, "which is held by ") {
		p.locks.claim(p.awaited, parseOwner(symbols, line))
		p.awaited = lock{}
	} else {
		return false
	}
	return true
}

func (p *jstackParser) header(h *header) {
	if p.snapshot == nil || p.ended || p.startsOver(h) {
		p.finish()
		p.preamble.version = nil
		p.beginDump(0)
	}
	p.endThread(p.addThread)
	if p.snapshot.Evidence |= h.evidence; len(p.snapshot.Tasks) > 0 {
		p.snapshot.Evidence |= graph.AllPlatformThreads
	}
	p.hotSpot = p.hotSpot || h.hotSpot
	p.threadCount.add(h)
	p.fullList = p.fullList || string(h.name) == referenceHandler || string(h.name) == "Signal Dispatcher"
	p.entry = entry{vmThread: h.hotSpot && h.id == 0, inObjectWait: h.inObjectWait}
	if h.id == 0 {
		h.id = p.makeUpID(h.name, h.nativeID)
	}
	if !p.bannered {
		if p.seen == nil {
			p.seen = map[graph.TaskID]bool{}
		}
		p.seen[h.id] = true
	}
	p.beginThread(h.id, h.name, graph.PlatformThread)
	p.thread.state, p.thread.CPUMillis, p.thread.Elapsed = h.state, h.cpuMillis, float32(h.elapsed.Seconds())
	p.scanner.Damaged = p.scanner.Unended
	if len(h.awaits) > 0 {
		p.await(h.awaits)
	}
	p.noteRun(h)
}

// startsOver reports whether h opens the next dump, in a dialect that marks neither start nor end.
func (p *jstackParser) startsOver(h *header) bool {
	if p.bannered || h.id != 0 {
		return p.seen[h.id]
	}
	if len(p.snapshot.Tasks) == 0 {
		return false
	}
	// Without a native id two threads can be alike, but not in both the first place and a later list.
	return p.snapshot.Tasks[0].ID == nameID(h.name, h.nativeID, 0) && (h.nativeID != 0 || p.fullList)
}

func (p *jstackParser) threadLine(line []byte) bool {
	t := &p.thread
	if rest, ok := cutPrefix(line, "java.lang.Thread.State: "); ok {
		if p.stated {
			p.loseHeader()
			return true
		}
		word, rest := cutWord(rest)
		t.state, p.vmThread, p.stated = parseState(word), false, true
		if object, ok := cutPrefix(rest, "on "); ok {
			p.await(object)
		}
		return true
	}
	if rest, ok := cutPrefix(line, "- "); ok && p.synchronizers {
		if held, _ := parseLock(p.dump.Symbols, rest); held.address != 0 {
			t.held = append(t.held, heldLock{lock: held})
		}
		return true
	}
	switch {
	case hasPrefix(line, "Locked ownable synchronizers", "Locked synchronizers", "Number of locked synchronizers"):
		p.synchronizers = true
		p.snapshot.Evidence |= graph.LockOwners
		p.scanner.End()
	case hasPrefix(line, socketline.Mark):
		p.socketLine(line)
	case hasPrefix(line, "Carrying virtual thread #"):
		p.carry(decimalID(after(line, "#")))
	case hasPrefix(line, "Mounted virtual thread "):
		p.mount(line)
	case hasPrefix(line, "on ") && len(p.scanner.Stack) == 0 && bytes.IndexByte(line, '@') > 0:
		p.await(line[len("on "):])
	case hasPrefix(line, "owned by "):
		p.ownedBy(line)
	case hasPrefix(line, "waiting for ") && bytes.Contains(line, []byte(debuggerRelease)):
		p.awaitRelease(line[len("waiting for "):])
	case hasPrefix(line, "blocks ") && len(p.scanner.Stack) == 0: // The waiter's own entry says more.
	case p.hotSpot && text.IsEllipsis(line): // In other dialects it is the tool's own, and stands for frames.
		p.lose("lines are left out of it or after it")
		if !p.scanner.Whole() {
			t.flags |= graph.Truncated
		}
	case string(line) == "...", hasPrefix(line, "Incompatible thread state"):
		t.flags |= graph.Truncated
	case hasPrefix(line, "| "):
		p.androidDetails(line)
	default:
		return p.lockLine(line) || hasPrefix(line, "(in native)", "(suspended)", "(no managed stack frames)",
			"native: #", "No compile task", "Compiling: ") || line[0] == '#' && bytes.Contains(line, []byte(" pc "))
	}
	return true
}

// loseHeader ends the open thread at a line that is another's, so that their stacks do not mix.
func (p *jstackParser) loseHeader() {
	if !p.scanner.Whole() {
		p.thread.flags |= graph.Truncated
	}
	p.endThread(p.addThread)
	p.lose("the next thread has lost its first line, or " + text.Mixed)
}

const debuggerRelease = " to release lock on "

// awaitRelease reads what follows "waiting for" in an export of IntelliJ's debugger: the owner's
// name, and its monitor. A thread in Object.wait has the line too, if another holds that monitor.
func (p *jstackParser) awaitRelease(line []byte) {
	name, object, _ := bytes.Cut(line, []byte(debuggerRelease))
	t := &p.thread
	if t.waitMode = notified; t.state == blocked {
		t.waitMode = entering
	}
	p.await(object)
	p.locks.claim(t.awaited, owner{name: p.dump.Symbols.InternName(name)})
}

func (p *jstackParser) carry(guest graph.TaskID) {
	p.thread.flags |= graph.Carrier
	p.snapshot.Mounts = append(p.snapshot.Mounts, graph.Mount{Task: guest, Carrier: p.thread.ID})
}

// mount ends a carrier's own frames, and opens the virtual thread that is printed below them.
func (p *jstackParser) mount(line []byte) {
	carrier, id := p.thread.ID, decimalID(line[bytes.LastIndexByte(line, '#')+1:])
	name, _, _ := cutQuoted(after(line, " thread "))
	if last := len(p.snapshot.Mounts) - 1; last >= 0 && p.snapshot.Mounts[last].Task == id {
		p.snapshot.Mounts = p.snapshot.Mounts[:last] // The guest's own record states it again.
	}
	if p.thread.kind == graph.PlatformThread {
		p.thread.flags |= graph.Carrier
	}
	p.endThread(p.addThread)
	p.beginThread(id, name, graph.VirtualThread)
	p.thread.carrier, p.thread.flags, p.entry = carrier, graph.Guest, entry{}
}

// androidDetails reads the CPU time, which is given in clock ticks.
func (p *jstackParser) androidDetails(line []byte) {
	user, _ := numberAfter(line, " utm=")
	system, _ := numberAfter(line, " stm=")
	if hertz, _ := numberAfter(line, " HZ="); hertz > 0 {
		p.thread.CPUMillis = clamp((user + system) * 1000 / hertz)
		p.snapshot.Evidence |= graph.CPUTimes
	}
}

func (p *jstackParser) addThread(t *thread) {
	switch {
	case p.vmThread && t.stack == 0 && !t.flags.Has(graph.Truncated):
		t.ID, t.state, t.flags = 0, unstated, graph.System
	case p.inObjectWait && t.state == runnable && t.waitMode == unknownMode && t.stack != 0 &&
		!p.facts.of(p.dump.Symbols, t.stack).inObjectWait:
		// Before HotSpot named the class, this contradiction was the only sign of such a wait.
		t.waitMode = initializing
	}
	p.add(t)
}

func (p *jstackParser) finish() {
	if open := p.snapshot; open != nil {
		if p.hotSpot && !p.bannered {
			p.checkStart()
		}
		p.checkThreadCount()
		damaged := open.Partial
		p.endDump(p.addThread, p.lacksEnd())
		// A cut among the VM's own threads, which come last, takes none of the program's.
		open.Partial = open.Partial && (damaged || !p.threadCount.vmThreads) && !p.threadCount.complete()
		p.dump.Ended = p.ended || p.threadCount.vmThreads
	}
	p.dumpProgress = dumpProgress{}
}

// lacksEnd says how it shows that the open dump is cut, if it does.
func (p *jstackParser) lacksEnd() string {
	switch jdk := p.dump.Runtime.Major; {
	case p.ended, p.threadCount.lastOfOldJDK && 0 < jdk && jdk < firstEndMarkJDK:
	case p.wantsEnd, p.hotSpot && (p.bannered || p.oldestThreads.fromStart):
		return "the dump ends before its last line"
	case p.scanner.Whole():
	case p.bannered:
		return cutInStack
	case p.fullList && len(p.scanner.Stack) > 0 && !strings.HasSuffix(p.dump.Symbols.Function(p.scanner.Last()), ".run"):
		return cutInStack // A few pasted threads may end anywhere, but not a tool's whole list.
	}
	return ""
}

// Close implements [text.Parser].
func (p *jstackParser) Close() []*graph.Dump {
	p.finish()
	return p.close()
}

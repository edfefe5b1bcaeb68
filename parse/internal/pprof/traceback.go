package pprof

import (
	"bytes"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// A part is the place in a traceback that the next line would continue.
type part uint8

const (
	outside     part = iota // before the first goroutine
	inStack                 // after a header
	afterEntry              // after a goroutine's creator
	inAncestors             // after `[originating from goroutine 7]:`
)

const (
	maxFrames = 1 << 16 // of one goroutine; the runtime prints about a hundred
	maxCName  = 512

	// maxBannerGap is the number of foreign lines after which a banner is taken for a log line that
	// has nothing to do with a later dump. A panic's message can have many lines.
	maxBannerGap = 200
)

// The damage that more than one kind of line can show.
const (
	linesMissing = "lines are missing from it or after it, or " + text.Mixed
	cutMidLine   = "the dump is cut in the middle of a line"
	cutMidEntry  = "the dump ends before this goroutine does"
	tooDeep      = "it has more than 65,536 frames" // Only this loses no goroutine.
)

// A tracebackParser turns lines into goroutines. Blank lines and indentation mean nothing to it,
// so an entry ends only where the next one starts. A lexer gives it the regular start of each entry, and
// it reads all else line by line.
type tracebackParser struct {
	*text.Ahead[entry]
	lex      text.Lexer[entry] // for what is not lexed ahead
	lexed    entry
	frames   frameCache // of the frames that a lexer has left
	splitter dumpSplitter

	part      part
	goroutine *goroutine
	open      openFrame

	offset, entryOffset int // the bytes that were taken before the line at hand, and before the open entry

	banner     *banner // read, and not yet followed by a goroutine
	nextThread bool    // the last line was the rule between the threads of GOTRACEBACK=crash
	signalled  bool    // the last banner was a signal's, so registers follow
	foreign    int     // the lines declined since the last one that was taken
	declined   []byte  // the last of them, which could be the name of a C function
}

func newTracebackParser() *tracebackParser {
	return &tracebackParser{Ahead: text.NewAhead(newLexer), lex: newLexer(), frames: frameCache{}, goroutine: &goroutine{}}
}

func opensTraceback(line []byte) bool {
	line = bytes.TrimSpace(line)
	if _, ok := parseHeader(line, nil); ok {
		return true
	}
	// A creator shows that a fragment starts in the middle of a goroutine.
	_, parent, ok := parseCreator(line)
	return ok && parent != 0 || parseBanner(line) != nil
}

// Take implements [text.Parser].
func (p *tracebackParser) Take(window []byte) int {
	taken, before := 0, p.offset
	for taken < len(window) {
		rest := window[taken:]
		e, length := p.Lexed(rest)
		if e == nil {
			e, length = &p.lexed, p.lex(rest, &p.lexed)
		}
		if p.offset = before + taken; length > 0 {
			p.beginEntry(e, rest)
		} else {
			var line []byte
			if line, length = text.Line(rest); !p.takeLine(line, rest[length-1] != '\n') {
				break
			}
		}
		taken += length
	}
	p.goroutine.copyArguments()
	p.offset = before + taken
	return taken
}

// takeLine reports whether a line is the traceback's. An unended line is the last of its stream.
func (p *tracebackParser) takeLine(raw []byte, unended bool) bool {
	line := bytes.TrimSpace(raw)
	if len(line) == 0 {
		return true
	}
	if string(line) == "runtime stack:" { // It is a thread's stack, as goroutine 0 is.
		p.beginEntry(&entry{}, nil)
		return true
	}
	if p.takeFrameLine(raw, line, unended) || p.takeMark(line) || p.takeBanner(line) {
		p.foreign = 0
		return true
	}
	if unended && p.foreign == 0 && (startsHeader(line) || p.part == inStack && !p.goroutine.endsInMain()) {
		p.goroutine.damage = cutMidLine
	}
	if p.foreign++; p.foreign > maxBannerGap {
		p.banner = nil
	}
	p.declined = append(p.declined[:0], line[:min(len(line), maxCName)]...)
	return false
}

// startsHeader reports whether line could be what a cut left of a header.
func startsHeader(line []byte) bool {
	_, _, numbered := numberAfter(line, "goroutine ", 10)
	return numbered || bytes.HasPrefix([]byte("goroutine"), line)
}

func (p *tracebackParser) beginEntry(e *entry, text []byte) {
	p.dropOpenFrame()
	p.endEntry()
	g := p.goroutine
	g.begin(e, text)
	g.banner, g.apart = p.banner, p.foreign > 0
	p.part, p.banner, p.nextThread, p.foreign = inStack, nil, false, 0
	if g.creator != nil {
		p.part = afterEntry
	}
}

// endEntry hands the goroutine that was being read to the dumpSplitter.
func (p *tracebackParser) endEntry() {
	g := p.goroutine
	if p.part != outside {
		if len(g.calls) == 0 && !g.unavailable && !g.isWhole() {
			g.truncated, g.damage = true, "its frames are missing, or "+text.Mixed
		}
		g.size = p.offset - p.entryOffset
		p.goroutine = p.splitter.add(g)
	}
	p.open.text, p.entryOffset = p.open.text[:0], p.offset
}

// takeMark reads the lines that stand for frames that are not there, or that divide an entry.
func (p *tracebackParser) takeMark(line []byte) bool {
	g := p.goroutine
	switch {
	case hasPrefix(line, "Goroutine "), hasPrefix(line, "[Goroutine "):
		return hasSuffix(line, " on top of the stack:")
	case p.part == outside:
		return false
	case hasPrefix(line, "[originating from goroutine "):
		if id, _, _ := numberAfter(line, "[originating from goroutine ", 10); g.parent == 0 && p.part != inAncestors {
			g.parent = graph.TaskID(id)
		}
		p.part = inAncestors
	case string(line) == "goroutine running on other thread; stack unavailable":
		g.unavailable = true
	case string(line) == "...additional frames elided...":
		g.truncated = g.truncated || p.part == inStack
	case isElision(line), hasPrefix(line, "non-Go function at pc="):
	case text.IsEllipsis(line) && p.foreign == 0:
		g.damage = linesMissing
		g.truncated = g.truncated || p.part == inStack && !g.endsInMain()
	default:
		return false
	}
	return true
}

// takeBanner reads the lines that come before and after the goroutines of a dying process.
func (p *tracebackParser) takeBanner(line []byte) bool {
	if b := parseBanner(line); b != nil {
		// Of banners in a row, such as a panic during a panic, the first is the cause.
		if p.banner == nil || p.foreign > 0 {
			p.banner, b.further = b, p.nextThread && b.signal
		}
		p.banner.signal = p.banner.signal || b.signal
		p.signalled, p.nextThread = p.banner.signal, false
		return true
	}
	if p.signalled && string(line) == "-----" {
		p.nextThread = true
		return true
	}
	if p.signalled && isRegister(line) {
		p.goroutine.last = true
		return true
	}
	return p.banner != nil && p.banner.take(line)
}

// Close implements [text.Parser].
func (p *tracebackParser) Close() []*graph.Dump {
	if g := p.goroutine; p.part != outside && g.damage == "" {
		if p.part != afterEntry && len(p.open.text) > 0 && p.foreign <= 1 || p.part == inStack && !g.isWhole() {
			g.truncated, g.damage = p.part == inStack, cutMidEntry
		}
	}
	p.endEntry()
	return p.splitter.close()
}

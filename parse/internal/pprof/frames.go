package pprof

import (
	"bytes"
	"cmp"

	"taskdump/graph"
)

// An openFrame is the first line of a frame whose location has not come yet.
type openFrame struct {
	text     []byte // as in frame.call; empty if no frame is open
	argument graph.Address
	inlined  bool
}

// takeFrameLine reads either line of a frame.
func (p *tracebackParser) takeFrameLine(raw, line []byte, unended bool) bool {
	indent := cap(raw) - cap(line)
	if function, parent, ok := parseCreator(line); ok {
		switch p.part {
		case inStack:
			p.goroutine.parent = parent
		case outside:
			p.splitter.headless = true
		}
		p.dropOpenFrame()
		p.open = openFrame{text: append(p.open.text[:0], raw[:indent+len(createdBy)+len(function)]...)}
		return true
	}
	if p.part == outside && len(p.open.text) == 0 {
		return false
	}
	if length, ok := splitCall(line); ok {
		// Past an entry's end, a frame after foreign lines is some other tool's.
		if p.foreign > 0 && (p.part == afterEntry || p.goroutine.endsInMain() && !hasPrefix(line, "runtime.")) {
			return false
		}
		p.dropOpenFrame()
		arguments := line[length:]
		p.open = openFrame{
			text:     append(p.open.text[:0], raw[:indent+length]...),
			argument: firstArgument(arguments),
			inlined:  hasPrefix(arguments, "..."),
		}
		return true
	}
	if string(line) == "non-Go function" {
		p.open = openFrame{text: append(p.open.text[:0], "non-Go function("...)}
		return true
	}
	return p.takeLocation(cutRegisters(raw), unended)
}

// dropOpenFrame notes a frame whose location never came.
func (p *tracebackParser) dropOpenFrame() {
	if len(p.open.text) > 0 && p.part == inStack {
		p.goroutine.damage = linesMissing
	}
}

func isIndented(line []byte) bool { return line[0] == '\t' || line[0] == ' ' }

func (p *tracebackParser) takeLocation(raw []byte, unended bool) bool {
	if len(p.open.text) == 0 {
		l, ok := parseLocation(bytes.TrimSpace(raw))
		switch {
		case ok && l.native && p.foreign > 0 && p.part == inStack && !hasSuffix(raw, string(p.declined)):
			// The name of a C function looks like any text until its location follows. A line can be offered twice.
			p.open = openFrame{text: append(append(p.open.text, p.declined...), '(')}
		case ok && p.part == inStack && !p.goroutine.endsInMain() && (l.hasOffset || isIndented(raw)), ok && l.hasOffset && p.foreign == 0:
			p.goroutine.damage = linesMissing
			return true
		default:
			return false
		}
	}
	s := p.frames.find(p.open.text, raw)
	if s == nil {
		return false
	}
	if unended && !s.hasOffset && !p.open.inlined {
		p.goroutine.damage = cutMidLine
	}
	p.addFrame(s)
	p.open.text = p.open.text[:0]
	return true
}

func (p *tracebackParser) addFrame(s *printedFrame) {
	g := p.goroutine
	switch {
	case p.part == outside:
	case p.part == afterEntry:
		g.damage = linesMissing
	case p.part == inStack && s.creates:
		g.creator, p.part = s, afterEntry
	case len(g.calls)+len(g.origin) >= maxFrames:
		g.truncated, g.damage = true, cmp.Or(g.damage, tooDeep)
	case p.part == inAncestors:
		g.origin = append(g.origin, s)
	default:
		g.copyArguments()
		g.push(call{frame: s})
		g.arguments = append(g.arguments, p.open.argument)
	}
}

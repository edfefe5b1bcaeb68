package pprof

import (
	"bytes"
	"cmp"

	"taskdump/graph"
)

// An openFrame is the first line of a frame whose location has not come yet.
type openFrame struct {
	text     []byte // as in site.call; empty if no frame is open
	argument graph.Address
	inlined  bool
}

// takeKnownFrames passes over the frames from offset at that have been parsed before.
func (p *tracebackParser) takeKnownFrames(window []byte, at int) int {
	g := p.goroutine
	for len(g.calls) < maxFrames {
		s, length := p.recall(window[at:])
		if s == nil {
			break
		}
		if p.foreign = 0; !s.creates {
			g.push(call{site: s, at: at + len(s.call)})
			if at, s, length = g.follow(p.trails.after(g), window, at+length); s == nil {
				continue
			}
		}
		parent, _, _ := numberAfter(window[at+len(s.call):], inGoroutine, 10)
		g.creator, g.parent, p.part = s, graph.TaskID(parent), afterEntry
		p.trails.leave(g)
		return at + length
	}
	return at
}

// follow takes the foreseen frames for as long as they come, and returns where it stopped. If that
// is at the foreseen creator, it returns that too, with the length of its lines.
func (g *goroutine) follow(foreseen []*site, window []byte, at int) (_ int, creator *site, length int) {
	calls, path := g.calls, g.path
	for _, s := range foreseen[:min(len(foreseen), maxFrames-len(calls))] {
		if length = s.match(window[at:]); length == 0 {
			break
		} else if s.creates {
			creator = s
			break
		}
		calls, path, at = append(calls, call{site: s, at: at + len(s.call)}), path.then(s.serial), at+length
	}
	g.calls, g.path = calls, path
	return at, creator, length
}

// recall returns the known site whose two lines are at the front of window, and their length.
func (p *tracebackParser) recall(window []byte) (*site, int) {
	first := bytes.IndexByte(window, '\n')
	second := bytes.IndexByte(window[first+1:], '\n')
	if first < 0 || second <= 0 {
		return nil, 0
	}
	location := window[first+1:][:second]
	if location[second-1] == '\r' {
		location = location[:second-1]
	}
	if p.registers {
		location = cutRegisters(location)
	}
	return p.sites.recall(window[:first], location), first + second + 2
}

// takeFrameLine reads either line of a frame.
func (p *tracebackParser) takeFrameLine(raw, line []byte, unended bool) bool {
	indent := cap(raw) - cap(line)
	if function, parent, ok := parseCreator(line); ok {
		switch p.part {
		case inStack:
			p.goroutine.parent = parent
		case outside:
			p.history.headless = true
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
	location := cutRegisters(raw)
	p.registers = p.registers || len(location) < len(raw)
	return p.takeLocation(location, unended)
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
	split := len(p.open.text)
	p.open.text = append(p.open.text, raw...)
	s := p.sites.find(p.open.text, split)
	if s == nil {
		p.open.text = p.open.text[:split]
		return false
	}
	if unended && !s.hasOffset && !p.open.inlined {
		p.goroutine.damage = cutMidLine
	}
	p.addFrame(s)
	p.open.text = p.open.text[:0]
	return true
}

func (p *tracebackParser) addFrame(s *site) {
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
		g.push(call{site: s, argument: p.open.argument})
	}
}

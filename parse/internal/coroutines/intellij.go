package coroutines

import (
	"bytes"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// intelliJFormat is the tree that follows the threads in the dumps of IntelliJ's IDEs.
var intelliJFormat = text.Format{
	Keywords: []string{intelliJBanner, stateMark},
	Opens: func(line []byte) bool {
		n, ok := parseNode(line)
		return ok && n.state != noState || isIntelliJBanner(line)
	},
	Syntax: syntax,
	New: func() text.Parser {
		p := &intelliJParser{}
		p.init("intellij-coroutines", p.line)
		return p
	},
}

const (
	sectionMark    = "---------- "
	intelliJBanner = sectionMark + "Coroutine dump "
)

func isIntelliJBanner(line []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(line), []byte(intelliJBanner))
}

// parseNode reads `-[x3 of] "name":Class{Active}, state: SUSPENDED [context]`.
func parseNode(line []byte) (n node, ok bool) {
	n.indent, line = cutIndent(line)
	if line, ok = bytes.CutPrefix(line, []byte("-")); !ok {
		return n, false
	}
	n.copies = 1
	if digits, multiplied := bytes.CutPrefix(line, []byte("[x")); multiplied {
		if n.copies, line, ok = text.Uint(digits, 10); !ok || n.copies == 0 {
			return n, false
		}
		line = bytes.TrimPrefix(line, []byte(" of]"))
	}
	if line, ok = bytes.CutPrefix(line, []byte(" ")); !ok {
		return n, false
	}
	end := jobEnd(line)
	if rest, stated := bytes.CutPrefix(line[end:], []byte(stateMark)); stated {
		n.state, _ = cutState(rest)
	}
	n.job = parseJob(line[:end])
	return n, n.status != noStatus || n.state != noState
}

// jobEnd returns where the job's text ends. Both its name and the context after it can hold
// anything, other jobs included.
func jobEnd(line []byte) int {
	from := 0
	if bytes.HasPrefix(line, []byte(`"`)) {
		from = max(bytes.Index(line, []byte(`":`)), 0)
	}
	end := len(line)
	for _, mark := range [...]string{stateMark, " ["} {
		if at := bytes.Index(line[from:end], []byte(mark)); at >= 0 {
			end = from + at
		}
	}
	return end
}

type intelliJParser struct {
	tree
	flat bool // this tree is known to have lost its indentation
}

// Take implements [text.Parser].
func (p *intelliJParser) Take(window []byte) int { return p.scanner.Take(window) }

func (p *intelliJParser) line(line []byte) bool {
	if isIntelliJBanner(line) {
		p.beginTree(graph.AllCoroutines)
		p.flat = false
		return true
	}
	n, ok := parseNode(line)
	if p.snapshot == nil && n.state != noState {
		p.beginTree(0)
	}
	switch indent, rest := cutIndent(line); {
	case p.snapshot == nil:
		return false
	case bytes.HasPrefix(rest, []byte(sectionMark)):
		p.endDump()
		p.dump.Ended = true
		return false
	case bytes.HasPrefix(rest, []byte("at ")):
		p.checkIndent(indent)
		return false
	case !ok && !bytes.HasPrefix(rest, []byte("- ")) && !bytes.HasPrefix(rest, []byte("-[x")):
		return false
	}
	// Within a tree a job can print itself in any way, and still has children.
	n.copies = max(n.copies, 1)
	cut := p.scanner.Unended && !bytes.HasSuffix(line, []byte("]")) && !bytes.HasSuffix(line, []byte("}")) &&
		(n.state == noState || bytes.Contains(line, []byte(" [")))
	if n.state == noState && n.status != noStatus && n.isCoroutine() {
		n.state = unprobed
	}
	p.add(n)
	p.scanner.Damaged = cut
	return true
}

// checkIndent notices a frame that stands no deeper than its job. Only the indentation says whose
// child a job is, and so by how much it is multiplied.
func (p *intelliJParser) checkIndent(frame int) {
	first := p.copies > 0 && len(p.scanner.Stack) == 0
	if first && !p.flat && frame <= p.path[len(p.path)-1].indent {
		p.flat, p.snapshot.Partial = true, true
		p.dump.Lose("", "the coroutine tree has lost its indentation, so parents are unknown and counts may be too low; use the file that the IDE wrote")
	}
}

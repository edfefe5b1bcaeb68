package coroutines

import (
	"bytes"

	"taskdump/graph"
	"taskdump/parse/internal/java"
	"taskdump/parse/internal/text"
)

// jobTreeFormat is what DebugProbes.printJob and printScope print: a line for each job, with no
// more than the top frame.
var jobTreeFormat = text.Format{
	Keywords: []string{continuationMark, "{Active}", "{Completing}", "{Cancelling}"},
	Opens: func(line []byte) bool {
		n, _, ok := parseJobLine(line)
		return ok && (n.state != noState || n.status == active || n.status == completing || n.status == cancelling)
	},
	Syntax: syntax,
	New: func() text.Parser {
		p := &jobTreeParser{}
		p.init("job-tree", func([]byte) bool { return false })
		return p
	},
}

const continuationMark = ", continuation is "

func parseJobLine(line []byte) (n node, frame []byte, ok bool) {
	n.indent, line = cutIndent(line)
	line, rest, continued := bytes.Cut(line, []byte(continuationMark))
	if !continued && !bytes.HasSuffix(line, []byte("}")) {
		return n, nil, false
	}
	n.job, n.copies = parseJob(line), 1
	n.state, rest = cutState(rest)
	frame, located := bytes.CutPrefix(rest, []byte(" at line "))
	// Anything before the job is a log's prefix or another format's mark.
	bare := len(n.class) > 0 && !bytes.ContainsAny(n.class, " \t[]") && (line[0] == '"' || bytes.HasPrefix(line, n.class))
	return n, frame, bare && n.status != noStatus && (!continued || n.state != noState && located)
}

type jobTreeParser struct {
	tree
	root []byte // the first line of the open tree

	afterScope bool // the last job was no coroutine, and so is likely to have children
	belowScope bool // a coroutine has followed such a job
	nested     bool // some job stood deeper than another
}

// Take implements [text.Parser].
func (p *jobTreeParser) Take(window []byte) int {
	taken := 0
	for taken < len(window) {
		line, length := text.Line(window[taken:])
		if n, frame, ok := parseJobLine(line); ok {
			p.node(line, n, frame)
		} else if _, rest := cutIndent(line); len(rest) > 0 {
			if window[taken+length-1] != '\n' && (rest[0] == '"' || bytes.Contains(rest, []byte("Coroutine{"))) {
				p.scanner.Damaged = true
			}
			break
		}
		taken += length
	}
	return taken
}

func (p *jobTreeParser) node(line []byte, n node, frame []byte) {
	// Nothing parts one tree from the next, but a job cannot be in the same tree twice.
	if p.snapshot == nil || p.seen[n.id] > 0 || n.state == noState && bytes.Equal(line, p.root) {
		rootless := p.snapshot != nil && len(p.path) > 0 && n.indent > p.path[0].indent
		if p.beginTree(0); rootless {
			java.LoseToMixing(p.dump, p.snapshot.Snapshot)
		}
		p.root = append(p.root[:0], line...)
	}
	p.add(n)
	p.nested = p.nested || len(p.path) > 1
	p.belowScope = p.belowScope || p.afterScope && n.state != noState
	if p.afterScope = n.state == noState; p.afterScope || string(frame) == "null" {
		return
	}
	p.open.flags |= graph.Truncated
	id, ok := p.scanner.Element(frame)
	if p.scanner.Damaged = !ok; id != 0 {
		p.scanner.Stack = append(p.scanner.Stack, id)
	}
}

// Close implements [text.Parser]. A job that some program has merely logged is no dump.
func (p *jobTreeParser) Close() []*graph.Dump {
	dumps := p.tree.Close()
	if len(p.dump.Snapshots) == 0 {
		return nil
	}
	if p.nested {
		return dumps
	}
	for _, snapshot := range p.dump.Snapshots {
		snapshot.Evidence &^= graph.Creators
	}
	// Coroutines alone may all stand at the margin, since coroutineScope prints no line of its own.
	if p.belowScope {
		p.dump.Lose("", "the job tree has lost its indentation, so parents are unknown; save it straight to a file, or paste it in a code block")
	}
	return dumps
}

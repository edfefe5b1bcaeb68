package pprof

import (
	"bytes"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
	"taskdump/parse/internal/text"
)

// A printedRecord is a record of a text profile: its first line, and the details that follow at once.
type printedRecord struct {
	record
	timed   bool
	pcs     []uint64
	labels  []byte
	details []*profileFrame
}

// newRecordLexer returns the lexer of text profiles.
func newRecordLexer() text.Lexer[printedRecord] {
	frames := profileFrames{}
	return func(window []byte, r *printedRecord) int {
		line, at := text.Line(window)
		counts, timed, pcs, ok := parseCounts(bytes.TrimSpace(line))
		if !ok {
			return 0
		}
		*r = printedRecord{counts, timed, appendPCs(r.pcs[:0], pcs), r.labels[:0], r.details[:0]}
		for at < len(window) && len(r.details) < maxFrames {
			line, length := text.Line(window[at:])
			if frame := frames.find(line); frame != nil {
				r.details = append(r.details, frame)
			} else if labels, ok := parseLabelLine(line, r.labels); ok && len(r.labels) == 0 {
				r.labels = labels
			} else {
				break
			}
			at += length
		}
		return at
	}
}

func appendPCs(pcs []uint64, list []byte) []uint64 {
	for len(pcs) < maxFrames {
		pc, rest, ok := numberAfter(list, " 0x", 16)
		if !ok {
			break
		}
		pcs, list = append(pcs, pc), rest
	}
	return pcs
}

// trimDetail takes the mark and the white space off a line below a record's first.
func trimDetail(line []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(bytes.TrimSpace(line), []byte("#")))
}

// parseLabelLine appends the labels of `# labels: {"k":"v"}`.
func parseLabelLine(line, labels []byte) (_ []byte, ok bool) {
	set, ok := cutPrefix(trimDetail(line), "labels: ")
	if ok {
		labels, _, ok = appendLabels(labels, set)
	}
	return labels, ok
}

// A profileFrame is a line such as `#  0x6bbe88  pkg.F+0x88  dir/file.go:16`, or a program counter alone.
type profileFrame struct {
	pc             uint64
	named          bool
	function, file string
	line           int

	// No lexer uses these.
	symbols *graph.Symbols // the table that id is in
	id      graph.FrameID
}

func (f *profileFrame) intern(symbols *graph.Symbols) graph.FrameID {
	if f.symbols != symbols {
		f.symbols, f.id = symbols, golang.InternFrame(symbols, f.function, f.file, f.line)
	}
	return f.id
}

// profileFrames saves parsing a line twice. It starts afresh when it is full.
type profileFrames map[string]*profileFrame

// find returns the frame that line is, or nil.
func (known profileFrames) find(line []byte) *profileFrame {
	if f := known[string(line)]; f != nil {
		return f
	}
	pc, rest, ok := numberAfter(trimDetail(line), "0x", 16)
	if !ok {
		return nil
	}
	f := &profileFrame{pc: pc, named: len(rest) > 0}
	if f.named {
		function, rest, _ := bytes.Cut(rest, []byte("+0x"))
		_, rest, ok := text.Uint(rest, 16)
		file, number, rest, found := splitFileLine(bytes.TrimSpace(rest))
		if !ok || !found || len(rest) > 0 {
			return nil
		}
		f.function, f.file, f.line = string(bytes.TrimSpace(function)), string(file), number
	}
	if len(known) == maxCachedFrames {
		clear(known)
	}
	known[string(line)] = f
	return f
}

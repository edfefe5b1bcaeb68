package text

import (
	"bytes"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/stamp"
)

const (
	// patience is how many foreign lines in a row a parser is still offered. After that the log is
	// only searched for clues, which is many times faster.
	patience = 300

	maxPieces = 3 // foreign lines after one of a dump that are suspected of being its rows

	blankRun = 4 // Taking no more bytes than this is no sign of life: they may be blank lines.
)

// A router hands the bare lines of one writer to the parser whose format opened last.
type router struct {
	*pass
	writer   string
	handedOn bool // a writer has taken it over
	late     bool // its writer came after the guesses were settled

	readings []*reading // by format
	current  *reading
	credit   int // what is left of its patience
	order    orderCheck
}

// A reading is one parser at work, and the times at which the log shows it to have been so.
type reading struct {
	Parser
	timed      TimedParser // the same, if it is one
	clock      []byte      // the last that was parsed
	clocksRead int
	latest     time.Time
	bursts     []time.Time // when each run of lines began
}

func (r *router) warm() bool { return r.credit > 0 }

// reads reports whether lines are being offered to this format's parser.
func (r *router) reads(format int) bool { return r.warm() && r.current == r.readings[format] }

// open makes a format the current one, and offers it the lines that came before its first.
func (r *router) open(format int, preamble [][]byte) {
	if r.readings[format] == nil {
		r.readings[format] = &reading{Parser: r.formats[format].New()}
		r.readings[format].timed, _ = r.readings[format].Parser.(TimedParser)
	}
	r.current, r.credit = r.readings[format], patience
	for _, line := range preamble {
		r.current.Take(line)
	}
}

// take offers lines that were logged at the time that clock starts with, and returns the rest.
func (r *router) take(window, clock []byte) []byte {
	if r.current.timed != nil {
		r.current.timed.LoggedAt(clock)
	}
	n := r.current.Take(window)
	r.order.observe(r.pass, window[:n])
	if n > blankRun {
		r.credit = patience
		r.taken += n
		r.current.noteTime(clock)
	}
	return window[n:]
}

func (r *router) drop(line []byte) {
	if r.warm() {
		r.declined = r.declined || r.credit == patience
		r.broken = r.broken || r.credit > patience-maxPieces && r.grammar.IsPiece(line) && bytes.HasSuffix(line, newline)
		r.credit--
		r.order.observe(r.pass, line)
	}
}

func (r *router) close() []*graph.Dump {
	var all []*graph.Dump
	for _, reading := range r.readings {
		if reading != nil {
			dumps := reading.Close()
			reading.date(dumps)
			all = append(all, dumps...)
		}
	}
	r.order.judge(r.pass)
	return all
}

func (r *reading) noteTime(clock []byte) {
	const (
		gap       = 2 * time.Second // One dump is written without a pause as long as this.
		maxClocks = 10_000
	)
	if len(clock) == 0 || r.clocksRead == maxClocks || sameSecond(clock, r.clock) {
		return
	}
	r.clock = append(r.clock[:0], clock...)
	r.clocksRead++
	if at, _ := stamp.Cut(string(clock)); !at.IsZero() {
		if at.Sub(r.latest) > gap {
			r.bursts = append(r.bursts, at)
		}
		r.latest = at
	}
}

func sameSecond(a, b []byte) bool {
	const length = len("2006-01-02T15:04:05")
	return bytes.Equal(a[:min(len(a), length)], b[:min(len(b), length)])
}

// date gives the log's times to snapshots that have none, if it is clear which is whose.
func (r *reading) date(dumps []*graph.Dump) {
	var snapshots []*graph.Snapshot
	for _, dump := range dumps {
		snapshots = append(snapshots, dump.Snapshots...)
	}
	if len(r.bursts) == 0 || len(snapshots) > 1 && len(snapshots) != len(r.bursts) {
		return
	}
	for i, snapshot := range snapshots {
		if snapshot.Time.IsZero() {
			snapshot.Time = r.bursts[i]
		}
	}
}

// An orderCheck notices a log that runs newest line first. In every format a blank line comes
// before a task's header; in such a log it comes after.
type orderCheck struct {
	lines             int
	last              []byte // the last line, unless it was blank
	blankBeforeLast   bool
	forward, backward int
}

const linesChecked = 400

func (o *orderCheck) observe(p *pass, lines []byte) {
	const maxHeader = 2 << 10
	for len(lines) > 0 && o.lines < linesChecked {
		line, length := Line(lines)
		lines = lines[length:]
		blank := isBlank(line)
		if len(o.last) > 0 && blank != o.blankBeforeLast && o.lines > 1 && p.opens(o.last, allFormats) >= 0 {
			if blank {
				o.backward++
			} else {
				o.forward++
			}
		}
		if o.blankBeforeLast, o.last = len(o.last) == 0, o.last[:0]; !blank {
			o.last = append(o.last, line[:min(len(line), maxHeader)]...)
		}
		if o.lines++; o.lines == linesChecked {
			o.judge(p)
		}
	}
}

func (o *orderCheck) judge(p *pass) {
	p.reversed = p.reversed || o.backward >= 2 && o.backward > 4*o.forward
}

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

package text

import (
	"bytes"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/stamp"
)

const (
	// maxForeignLines is how many foreign lines in a row a parser is still offered. After that the log is
	// only searched for keywords, which is many times faster.
	maxForeignLines = 300

	maxPieces = 3 // foreign lines after one of a dump that are suspected of being its rows

	blankRun = 4 // Taking no more bytes than this is no sign of life: they may be blank lines.
)

// A router hands the bare lines of one writer to the parser whose format opened last.
type router struct {
	*pass
	writer   string
	handedOn bool // a writer has taken it over
	late     bool // its writer came after the guesses were settled

	parsers     []*runningParser // by format
	current     *runningParser
	foreignLeft int // what is left of its patience
	order       orderCheck
}

// A runningParser is one parser at work, and the times at which the log shows it to have been so.
type runningParser struct {
	Parser
	timed      TimedParser // the same, if it is one
	clock      []byte      // the last that was parsed
	clocksRead int
	latest     time.Time
	bursts     []time.Time // when each run of lines began
}

func (r *router) active() bool { return r.foreignLeft > 0 }

// reads reports whether lines are being offered to this format's parser.
func (r *router) reads(format int) bool { return r.active() && r.current == r.parsers[format] }

// open makes a format the current one, and offers it the lines that came before its first.
func (r *router) open(format int, preamble [][]byte) {
	if r.parsers[format] == nil {
		r.parsers[format] = &runningParser{Parser: r.formats[format].New()}
		r.parsers[format].timed, _ = r.parsers[format].Parser.(TimedParser)
	}
	r.current, r.foreignLeft = r.parsers[format], maxForeignLines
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
		r.foreignLeft = maxForeignLines
		r.taken += n
		r.current.noteTime(clock)
	}
	return window[n:]
}

func (r *router) drop(line []byte) {
	if r.active() {
		r.declined = r.declined || r.foreignLeft == maxForeignLines
		r.broken = r.broken || r.foreignLeft > maxForeignLines-maxPieces && r.grammar.IsPiece(line) && bytes.HasSuffix(line, newline)
		r.foreignLeft--
		r.order.observe(r.pass, line)
	}
}

func (r *router) close() []*graph.Dump {
	var all []*graph.Dump
	for _, runningParser := range r.parsers {
		if runningParser != nil {
			dumps := runningParser.Close()
			runningParser.date(dumps)
			all = append(all, dumps...)
		}
	}
	r.order.judge(r.pass)
	return all
}

func (r *runningParser) noteTime(clock []byte) {
	const (
		gap       = 2 * time.Second // One dump is written without a pause as long as this.
		maxClocks = 10_000
	)
	if len(clock) == 0 || r.clocksRead == maxClocks || sameSecond(clock, r.clock) {
		return
	}
	r.clock = append(r.clock[:0], clock...)
	r.clocksRead++
	if at, _, _ := stamp.Find(string(clock)); !at.IsZero() {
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
func (r *runningParser) date(dumps []*graph.Dump) {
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

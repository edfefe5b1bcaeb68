package coroutines

import (
	"bytes"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/java"
	"taskdump/parse/internal/text"
)

// probesFormat is what DebugProbes.dumpCoroutines prints, on request or when a test times out.
var probesFormat = text.Format{
	Keywords: []string{probesBanner, stateMark, timedOutKeyword, uncompletedKeyword},
	Opens: func(line []byte) bool {
		line = bytes.TrimSpace(line)
		_, bannered := parseBanner(line)
		_, state, _ := parseEntry(line)
		return bannered || state != noState || parseTimeout(line) != nil
	},
	Syntax: syntax,
	New: func() text.Parser {
		p := &probesParser{}
		p.init("coroutines", p.line)
		p.Ahead = java.NewAhead(p.scanner, parseHeader, p.entry)
		return p
	},
}

const (
	probesBanner = "Coroutines dump "
	entryMark    = "Coroutine "
	stateMark    = ", state: "
)

func parseBanner(line []byte) (time.Time, bool) {
	stamp, found := bytes.CutPrefix(line, []byte(probesBanner))
	if !found {
		return time.Time{}, false
	}
	at, _, ok := java.Time(stamp)
	return at, ok
}

// parseEntry reads "Coroutine JOB, state: STATE". The state is noState if line is something else.
func parseEntry(line []byte) (j job, s state, tail []byte) {
	line, found := bytes.CutPrefix(line, []byte(entryMark))
	for end := len(line); found && s == noState; {
		if end = bytes.LastIndexByte(line[:end], ','); end < 0 {
			break
		}
		if rest, marked := bytes.CutPrefix(line[end:], []byte(stateMark)); marked {
			if s, tail = cutState(rest); s != noState {
				j = parseJob(line[:end])
			}
		}
	}
	return j, s, tail
}

// A header is the first line of an entry.
type header struct {
	job
	state state
}

func parseHeader(line []byte) (header, bool) {
	job, state, tail := parseEntry(line)
	return header{job, state}, state != noState && len(tail) == 0
}

type probesParser struct {
	dumpBuilder
	*java.Ahead[header]
}

func (p *probesParser) line(line []byte) bool {
	if line = bytes.TrimSpace(line); bytes.HasPrefix(line, []byte("at ")) {
		return false
	}
	if job, state, tail := parseEntry(line); state != noState {
		p.entry(&header{job, state})
		// The dump has no last line end, so whatever is printed next can follow on the same line.
		if at, ok := parseBanner(tail); ok {
			p.begin(graph.AllCoroutines, at)
		}
		return true
	}
	if at, ok := parseBanner(line); ok {
		p.begin(graph.AllCoroutines, at)
		return true
	}
	if crash := parseTimeout(line); crash != nil {
		p.endCoroutine()
		p.dump.Crash = mergeTimeouts(p.dump.Crash, crash)
		return true
	}
	if isBrokenEntry(line) {
		p.scanner.Damaged = true
		p.endCoroutine()
		return true
	}
	return false
}

func (p *probesParser) entry(h *header) {
	// Dumps that have lost their banners still start over with their oldest coroutine.
	if p.snapshot == nil || p.snapshot.Time.IsZero() && len(p.snapshot.Tasks) > 0 && h.id != 0 && p.snapshot.Tasks[0].ID == h.id {
		p.begin(0, time.Time{})
	}
	p.scanner.NoteHeader()
	if p.beginCoroutine(h.job, h.state, 1); len(p.snapshot.Tasks) > 0 && !p.snapshot.Evidence.Has(graph.AllCoroutines) {
		p.snapshot.Evidence, p.snapshot.Partial = p.snapshot.Evidence|graph.AllCoroutines, true
		java.LoseOnce(p.dump, "the start of the dump is missing, so it may list only some of the coroutines")
	}
}

func (p *probesParser) begin(evidence graph.Evidence, at time.Time) {
	p.checkMixing()
	p.beginDump(evidence|graph.Identities, at)
}

func (p *probesParser) checkMixing() {
	if p.snapshot != nil && p.scanner.Mixed(p.snapshot.Tasks) {
		java.LoseToMixing(p.dump, p.snapshot.Snapshot)
	}
}

// Close implements [text.Parser].
func (p *probesParser) Close() []*graph.Dump {
	p.checkMixing()
	return p.dumpBuilder.Close()
}

// isBrokenEntry reports whether line is the first part of an entry's header, rather than prose.
func isBrokenEntry(line []byte) bool {
	rest, found := bytes.CutPrefix(line, []byte(entryMark))
	if !found {
		return len(line) > 1 && bytes.HasPrefix([]byte(entryMark), line)
	}
	return rest[0] == '"' || bytes.IndexByte(rest, ' ') < 0 || bytes.Contains(rest, []byte("}@"))
}

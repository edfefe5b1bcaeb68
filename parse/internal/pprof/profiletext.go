package pprof

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// A profileParser reads debug=1 profiles.
type profileParser struct {
	*text.Ahead[printedRecord]
	lex   text.Lexer[printedRecord] // for what is not lexed ahead
	lexed printedRecord
	known profileFrames // those that a lexer has left

	dumps   []*graph.Dump // one for each format
	profile *textProfile  // nil before the first

	open   bool     // a record is being read
	record record   // that record
	pcs    []uint64 // its program counters
	nextPC int      // the index of the first that no frame has matched
	frames []graph.FrameID
}

func newProfileParser() *profileParser {
	return &profileParser{Ahead: text.NewAhead(newRecordLexer), lex: newRecordLexer(), known: profileFrames{}}
}

func opensProfile(line []byte) bool {
	line = bytes.TrimSpace(line)
	if _, _, ok := parseTitle(line); ok {
		return true
	}
	_, _, _, ok := parseCounts(line)
	return ok
}

// parseTitle reads the first line of a profile. The format is empty for a type of no interest.
func parseTitle(line []byte) (format string, total uint64, ok bool) {
	switch string(line) {
	case "--- contention:":
		return FormatBlock, 0, true
	case "--- mutex:":
		return FormatMutex, 0, true
	}
	space := bytes.IndexByte(line, ' ')
	total, rest, ok := numberAfter(line[max(space, 0):], " profile: total ", 10)
	// Any other mark in the name is the end of a prefix, such as a quote or a fence.
	if !ok || len(rest) > 0 || bytes.ContainsFunc(line[:space], isNoPartOfName) {
		return "", 0, false
	}
	switch string(line[:space]) {
	case "goroutine":
		format = FormatGoroutine
	case "goroutineleak":
		format = FormatLeak
	}
	return format, total, true
}

func isNoPartOfName(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_./-", r)
}

// parseCounts reads the first line of a record: `COUNT @ 0x1 0x2`, or `CYCLES COUNT @ 0x1 0x2`.
func parseCounts(line []byte) (r record, timed bool, pcs []byte, ok bool) {
	count, rest, ok := text.Uint(line, 10)
	if !ok {
		return r, false, nil, false
	}
	if second, after, found := numberAfter(rest, " ", 10); found {
		r.cycles, count, rest, timed = count, second, after, true
	}
	r.Count, r.hidden = int64(min(count, 1<<62)), -1
	pcs, ok = cutPrefix(rest, " @")
	return r, timed, pcs, ok && hasPrefix(pcs, " 0x")
}

// Take implements [text.Parser].
func (p *profileParser) Take(window []byte) (taken int) {
	for taken < len(window) {
		r, length := p.Lexed(window[taken:])
		if r == nil {
			r, length = &p.lexed, p.lex(window[taken:], &p.lexed)
		}
		if length > 0 {
			p.startRecord(r)
		} else {
			var line []byte
			if line, length = text.Line(window[taken:]); !p.takeLine(bytes.TrimSpace(line)) {
				break
			}
		}
		taken += length
	}
	return taken
}

func (p *profileParser) takeLine(line []byte) bool {
	if len(line) == 0 || p.open && p.takeDetail(line) {
		return true
	}
	if format, total, ok := parseTitle(line); ok {
		p.startProfile(format)
		p.profile.total = total
		return true
	}
	if p.profile == nil {
		return false
	}
	if number, _, ok := numberAfter(line, "cycles/second=", 10); ok {
		p.profile.cyclesPerSecond = number
		return true
	}
	if number, _, ok := numberAfter(line, "sampling period=", 10); ok {
		p.profile.period = number
		return true
	}
	// A goroutine that has not started can have no program counter at all.
	if count, rest, ok := text.Uint(line, 10); ok && string(rest) == " @" {
		p.startRecord(&printedRecord{record: record{Sample: Sample{Count: int64(min(count, maxCount))}}})
		return true
	}
	return false
}

func (p *profileParser) startProfile(format string) {
	p.endProfile()
	p.profile = &textProfile{}
	if format == "" {
		return
	}
	at := slices.IndexFunc(p.dumps, func(d *graph.Dump) bool { return d.Format == format })
	if at < 0 {
		at, p.dumps = len(p.dumps), append(p.dumps, graph.NewDump(format, graph.Go))
	}
	p.profile.dump = p.dumps[at]
}

func (p *profileParser) startRecord(r *printedRecord) {
	if !p.endRecord() && !p.profile.gapped {
		p.profile.gapped = true
		p.profile.dump.Lose("", "lines are missing from a stack, or "+text.Mixed)
	}
	if p.profile == nil {
		// Without its first lines, a record of delays has neither a meaning nor a unit.
		if r.timed {
			p.startProfile("")
		} else {
			p.startProfile(FormatGoroutine)
		}
		p.profile.headless = true
	}
	p.open, p.record, p.pcs, p.nextPC, p.frames = true, r.record, append(p.pcs[:0], r.pcs...), 0, p.frames[:0]
	copy(p.record.firstPC[:], p.pcs)
	if p.profile.dump == nil {
		return
	}
	p.record.Labels = p.profile.dump.Symbols.InternBytes(r.labels)
	for _, frame := range r.details {
		p.addFrame(frame)
	}
}

// takeDetail reads the labels or a frame of the open record.
func (p *profileParser) takeDetail(line []byte) bool {
	dump := p.profile.dump
	if labels, ok := parseLabelLine(line, nil); ok {
		if dump != nil {
			p.record.Labels = dump.Symbols.InternBytes(labels)
		}
		return true
	}
	if dump == nil {
		_, _, ok := numberAfter(trimDetail(line), "0x", 16)
		return ok
	}
	frame := p.known.find(line)
	if frame != nil {
		p.addFrame(frame)
	}
	return frame != nil
}

func (p *profileParser) addFrame(frame *profileFrame) {
	if frame.named && len(p.frames) < maxFrames {
		p.frames, p.profile.named = append(p.frames, frame.intern(p.profile.dump.Symbols)), true
	}
	// The list has return addresses, which lie just after the calls that the frames name.
	for i, listed := range p.pcs[p.nextPC:min(p.nextPC+maxWaitDepth, len(p.pcs))] {
		if listed == frame.pc+1 || listed == frame.pc {
			if p.nextPC == 0 && len(p.frames) <= 1 {
				p.record.hidden = i
			}
			p.nextPC += i + 1
			break
		}
	}
}

// endRecord reports whether the record has a frame for each program counter. The last of a whole
// stack, runtime.goexit, is never printed.
func (p *profileParser) endRecord() (whole bool) {
	open := p.open
	if p.open = false; !open || p.profile.dump == nil {
		return true
	}
	p.record.Stack = p.profile.dump.Symbols.InternStack(p.frames)
	if len(p.pcs) <= 1 && len(p.frames) == 0 {
		p.record.hidden = 0
	}
	whole = p.nextPC >= len(p.pcs)-1 || p.nextPC == 0 && len(p.frames) > 0
	p.record.Truncated = !whole || p.nextPC == len(p.pcs) && len(p.pcs) >= ShallowestLimit
	if records := p.profile.records; len(records) == cap(records) {
		p.profile.records = slices.Grow(records, len(records)) // Doubling leaves less garbage.
	}
	p.profile.records = append(p.profile.records, p.record)
	return whole
}

func (p *profileParser) endProfile() {
	whole := p.endRecord()
	if t := p.profile; t != nil && t.dump != nil {
		if !whole {
			t.dump.Lose("", "the profile ends in the middle of a stack")
		}
		if t.dump.Format == FormatBlock || t.dump.Format == FormatMutex {
			t.addDelays()
		} else {
			t.addGoroutines()
		}
	}
}

// Close implements [text.Parser].
func (p *profileParser) Close() []*graph.Dump {
	p.endProfile()
	return slices.DeleteFunc(p.dumps, func(d *graph.Dump) bool {
		return len(d.Snapshots)+len(d.Recordings)+len(d.Problems) == 0
	})
}

package jfr

import (
	"bytes"
	"math"
	"time"

	"taskdump/graph"
)

// Times beyond these can only come from damage, and would overflow later sums.
const (
	latestStart = math.MaxInt64 / 4 * 3 // nanoseconds since 1970, in the year 2189
	longestSpan = 10 * 365 * 24 * time.Hour
)

// A summary is what one chunk says. It does not refer to the chunk's bytes.
type summary struct {
	number int
	losses []string

	// process has symbols of its own and one recording. It is nil if the chunk is unreadable.
	process *graph.Process
	peers   []string // for each of the recording's waits
	events  map[string]int64
	facts
	clockZero time.Time // when the JVM's tick counter was zero

	lives []threadLife
	stems *graph.Symbols
	dumps []embeddedDump
}

// A decoder turns one chunk into its summary.
type decoder struct {
	*chunk
	constants
	nanosPerTick float64
	lastEnd      int64 // of any decoded event, in nanoseconds since 1970

	stacks  *stackTable
	threads *threadTable
	waits   *waitTable
	facts   facts
	dumps   []dumpEvent
	last    [eventTypes]lastEvent
}

func summarize(c *chunk) *summary {
	s := &summary{number: c.number}
	if d, checkpoints := newDecoder(c); d != nil {
		// Checkpoints are known to start records, so damage ends at the next one.
		from := headerSize
		for _, to := range append(checkpoints, len(c.data)) {
			d.readEvents(from, to)
			from = to
		}
		d.finish(s)
		sparePools.Put(d.pools)
	}
	s.losses = c.losses
	return s
}

// newDecoder returns nil if the chunk has no usable metadata.
func newDecoder(c *chunk) (_ *decoder, checkpoints []int) {
	if len(c.data) == 0 {
		return nil, nil
	}
	var types *schema
	parts := c.chunkLayout()
	if parts.metadata != 0 {
		var record cursor
		record.open(c.data, parts.metadata, len(c.data))
		types = readSchema(record)
	}
	if types == nil {
		c.lose("its metadata is missing or corrupt, so none of its events can be read")
		return nil, nil
	}
	d := &decoder{chunk: c, constants: constants{c.data, types, sparePools.Get().(*poolSet)}, nanosPerTick: 1e9 / float64(c.TicksPerSecond)}
	if !d.index(parts.checkpoints) {
		c.lose("some of its stacks and names are corrupt, or too many")
	}
	d.stacks = newStackTable(&d.constants)
	d.threads = newThreadTable(&d.constants)
	d.waits = newWaitTable(d.stacks)
	return d, parts.checkpoints
}

// readEvents reads the records between two offsets, up to the first that is damaged.
func (d *decoder) readEvents(from, to int) {
	var c cursor
	for at := from; at < to; at = len(c.data) {
		id, ok := c.open(d.chunk.data, at, to)
		if !ok && d.cut() && to == len(d.chunk.data) {
			return
		}
		if ok && id <= checkpointRecord {
			continue
		}
		t := d.schema.class(id)
		if ok && t == nil && d.cut() {
			continue // Its type was declared in the part that is missing.
		}
		if ok = ok && t != nil && t.name != ""; ok && t.event != counted {
			ok = d.readEvent(&c, t)
		}
		if !ok {
			d.lose("some of its events are corrupt; those up to the next checkpoint are missing")
			return
		}
		t.events++
	}
}

// A lastEvent is what the previous event of one type came to. A thread tends to wait in one place
// many times running, and then only the times need decoding.
type lastEvent struct {
	class  *class
	values row
	rest   []byte // its wanted fields after the times; nil unless it is a wait
	thread uint32
	wait   *sum
}

// readEvent takes in one event, and reports whether it is plausible.
func (d *decoder) readEvent(c *cursor, t *class) bool {
	last := &d.last[t.event]
	if last.class != t {
		*last = lastEvent{class: t}
	}
	r := &last.values
	c.read(t.times, r)
	rest := c.data[c.at:]
	repeats := len(last.rest) > 0 && bytes.HasPrefix(rest, last.rest)
	if !repeats {
		c.readUpTo(t.wanted[len(t.times):], r)
	}
	offset := float64(int64(r[colStartTime])-d.StartTicks) * d.nanosPerTick
	length := float64(int64(r[colDuration])) * d.nanosPerTick
	if c.broken || math.Abs(offset) > float64(longestSpan) || math.Abs(length) > float64(longestSpan) {
		last.rest = nil
		return false
	}
	start, duration := d.StartNanos+int64(offset), max(time.Duration(length), 0)
	end := start + int64(duration)
	d.lastEnd = max(d.lastEnd, end)
	if !t.event.isWait() {
		d.event(t, r, start)
		return true
	}
	if !repeats {
		last.thread = d.threads.index(r[colEventThread])
		last.wait = d.waits.of(t, r, d.threads.lives[last.thread].kind)
		if r[colCarrier] != 0 {
			d.threads.named[r[colCarrier]] = true
		}
		if len(t.wanted) > 0 && t.wanted[len(t.wanted)-1].scalar() { // Otherwise the cursor has not passed it all.
			last.rest = rest[:len(rest)-len(c.data[c.at:])]
			if t.event.isSocket() {
				last.wait = d.waits.withPeer(last.wait, t, r, c)
			}
		}
	}
	last.wait.Observe(time.Unix(0, start), duration)
	d.threads.lives[last.thread].seen(last.wait.Stack, end)
	return true
}

// event takes in an event that is not a wait.
func (d *decoder) event(t *class, r *row, start int64) {
	switch t.event {
	case submitFailed:
		d.waits.of(t, r, graph.VirtualThread).Count++
	case virtualStart:
		thread := d.threads.virtual(r)
		thread.started, thread.startedAt = true, start
	case virtualEnd:
		d.threads.virtual(r).ended = true
	case platformStart:
		thread := d.threads.byKey(r[colThread])
		thread.started, thread.startedAt, thread.creator = true, start, d.stacks.byKey(r[colStackTrace]).id
	case platformEnd:
		d.threads.byKey(r[colThread]).ended = true
	case threadDump:
		d.dumps = keepFirstAndLast(append(d.dumps, dumpEvent{start, t, r[colResult]}))
	default:
		d.facts.read(&d.constants, t, r)
	}
}

func (d *decoder) finish(s *summary) {
	recording := &graph.Recording{
		Start:    time.Unix(0, d.StartNanos).UTC(),
		Window:   d.Duration,
		Carriers: d.threads.carriers(),
	}
	recording.Waits, s.peers = d.waits.all()
	// The header of a cut chunk speaks for more than is left.
	if seen := time.Duration(d.lastEnd - d.StartNanos); seen > 0 && (d.Duration == 0 || d.cut() && seen < d.Duration) {
		recording.Window = seen
	}
	s.lives, s.stems = d.threads.lives[1:], d.threads.stems
	recording.Lifetimes = stacksOf(s.lives)
	s.process = &graph.Process{Runtime: d.facts.runtime, Symbols: d.stacks.symbols, Recordings: []*graph.Recording{recording}}
	s.clockZero = recording.Start.Add(-time.Duration(float64(d.StartTicks) * d.nanosPerTick))
	s.dumps = d.dumpTexts(d.dumps)

	s.events = map[string]int64{}
	for _, t := range d.schema.byID {
		if t.events > 0 {
			s.events[t.name] += t.events
			d.facts.settings[t.event].occurred = true
		}
	}
	s.facts = d.facts
}

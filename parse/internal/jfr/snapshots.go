package jfr

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/text"
	"taskdump/parse/internal/threads"
)

const (
	// maxDumps is how many of a recording's thread dumps are kept: the first and the last few.
	maxDumps = 4

	// One chunk ends with a dump and the next begins with one. Those are one moment, not a series.
	minDumpGap = time.Second
)

// A dumpEvent is a thread dump that is still inside its chunk.
type dumpEvent struct {
	at     int64 // nanoseconds since 1970
	class  *class
	result uint64
}

// An embeddedDump is the text of a thread dump. Only those that are kept to the end are parsed.
type embeddedDump struct {
	at   int64
	text []byte
}

func (d dumpEvent) time() int64    { return d.at }
func (d embeddedDump) time() int64 { return d.at }

// keepFirstAndLast reduces dumps, in place, to those that are worth keeping, in time order.
func keepFirstAndLast[D interface{ time() int64 }](dumps []D) []D {
	slices.SortStableFunc(dumps, func(a, b D) int { return cmp.Compare(a.time(), b.time()) })
	kept := dumps[:0]
	for _, dump := range dumps {
		if len(kept) == 0 || dump.time()-kept[len(kept)-1].time() >= int64(minDumpGap) {
			kept = append(kept, dump)
		}
	}
	if len(kept) > maxDumps {
		kept = append(kept[:1], kept[len(kept)-maxDumps+1:]...)
	}
	clear(dumps[len(kept):])
	return kept
}

// dumpTexts copies the texts of dumps out of the chunk.
func (k *constants) dumpTexts(events []dumpEvent) (dumps []embeddedDump) {
	for _, event := range events {
		result := k.text(event.class, &row{colResult: event.result}, colResult, maxChunkSize)
		dumps = append(dumps, embeddedDump{event.at, bytes.Clone(result)})
	}
	return dumps
}

// snapshots parses the dumps into the symbols of process.
func snapshots(dumps []embeddedDump, process *graph.Process) []*graph.Snapshot {
	all := &graph.Process{Symbols: process.Symbols}
	for _, dump := range dumps {
		// Reading from memory cannot fail.
		parsed, _ := text.Read(bytes.NewReader(dump.text), threads.Formats...)
		if len(parsed) > 0 && len(parsed[0].Snapshots) > 0 {
			parsed[0].Snapshots = parsed[0].Snapshots[:1]
			parsed[0].Snapshots[0].Time = time.Unix(0, dump.at).UTC()
			all.Absorb(parsed[0].Process)
		}
	}
	process.Absorb(&graph.Process{Symbols: process.Symbols, Runtime: all.Runtime})
	return all.Snapshots
}

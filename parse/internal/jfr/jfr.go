// Package jfr reads Java Flight Recorder files.
//
// A file is a run of chunks, and each chunk describes its own types. Nothing here assumes a layout:
// types and fields are found by name. Every event is counted, but only the few listed in events.go
// are decoded, and of those only the fields listed in row.go, because a recording also holds the
// environment, command lines and host names.
//
// A splitter cuts the stream into chunks. Each chunk is reduced to a summary, several at once, and
// the summaries are merged in file order into one recording for each JVM.
package jfr

import (
	"bytes"
	"io"
	"runtime"
	"sync"

	"taskdump/graph"
)

const format = "jfr"

// Limits on what a file may declare. All are far above what real recordings need.
const (
	maxChunkSize = 1 << 30 // the JDK starts a new chunk after 12 MB, async-profiler after 100 MB
	maxOverruns  = 64      // chunks that run into the next one; each costs a second look at its bytes
	maxNesting   = 16      // levels of metadata elements, and of values inside values
	maxMetadata  = 1 << 20 // strings, and elements, in the metadata of one chunk
	maxConstants = 1 << 22 // threads, stacks or other constants of one type in one chunk, and its checkpoints
	maxFrames    = 1 << 14 // frames kept of one stack; the JDK records at most 2,048
	maxName      = 1 << 10 // characters kept of a name
	maxFamilies  = 10_000  // thread families that are told apart; further ones lose their name
)

// Chunks are decoded side by side within these bounds. A larger chunk is decoded alone.
const (
	maxChunksInFlight = 3
	maxBytesInFlight  = 48 << 20
)

// Is reports whether head is the start of a recording.
func Is(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// Read returns one dump, with one recording, for each JVM whose chunks r holds. Damage is reported
// in [graph.Dump.Problems]; if nothing at all could be read, the one dump has no recording. The
// error is r's own, and comes with all that was read before it.
func Read(r io.Reader) ([]*graph.Dump, error) {
	var (
		chunks  = newSplitter(r)
		jvms    jvmSorter
		running []job
		held    int // the bytes of the running jobs
		spare   []byte
	)
	width := min(runtime.GOMAXPROCS(0), maxChunksInFlight)
	for more := true; more; {
		var c *chunk
		if c, more = chunks.next(spare); more {
			running, held, spare = append(running, start(c)), held+len(c.data), nil
		}
		for len(running) > 0 && (!more || len(running) >= width || held > maxBytesInFlight) {
			oldest := running[0]
			jvms.add(oldest.summary())
			running[0] = job{}
			running, held, spare = running[1:], held-len(oldest.buffer), oldest.buffer
		}
	}
	return jvms.dumps(), chunks.source.err
}

// A job is a chunk that is being decoded. Its buffer can be reused once the summary has arrived.
type job struct {
	buffer  []byte
	summary func() *summary
}

func start(c *chunk) job {
	return job{c.data, inBackground(func() *summary { return summarize(c) })}
}

// inBackground starts work. A panic in it comes on the goroutine that waits, where it can be recovered.
func inBackground(work func() *summary) (wait func() *summary) {
	wait = sync.OnceValue(work)
	go func() {
		defer func() { _ = recover() }() // Every call of wait panics again.
		wait()
	}()
	return wait
}
